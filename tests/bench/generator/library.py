"""The workloads of one level, each written when it is first asked for and then kept."""
import hashlib
import shutil
import sys
from functools import cached_property
from pathlib import Path

from . import arena, casts, curved, meshes, pairs, shooter, space
from .common import CAPSULE, SPHERE, Mesh, write_level
from .dungeon import dungeon
from .tile import Tile

COARSEST_SPACE = 500


class Library:
    def __init__(
        self,
        cache: Path,
        mesh_tool: Path,
        level: Path | None,
        scale: float,
        tea_set: tuple[Path | None, Path | None] = (None, None),
    ) -> None:
        """`scale` multiplies the number of ticks, steps, rays and sweeps."""
        self._tool, self._scale = mesh_tool, scale
        self._level = meshes.level_file(mesh_tool, level) if level else dungeon()
        self.level_name = level.name if level else "generated"
        self.level_triangles = len(self._level.triangles)
        self._root = cache / f"{self.level_name}-x{scale:g}"
        self._tea_set = curved.TeaSet(
            meshes.patches(mesh_tool, tea_set[0], "pot"),
            meshes.patches(mesh_tool, tea_set[1], "cup"),
        )
        self.tea_set_name = " and ".join(each.name if each else "generated" for each in tea_set)
        self._drop_if_stale()

    def folder(self, name: str) -> Path:
        folder = self._root / name
        if name.startswith("curved_"):
            digest = hashlib.sha256(b"".join(piece.tobytes() for piece in self._tea_set))
            folder = self._root / f"tea-{digest.hexdigest()[:12]}" / name
        if not (folder / "header.json").exists():
            print(f"Generating {name}", file=sys.stderr)
            self._write(folder)
        return folder

    def _drop_if_stale(self) -> None:
        digest = hashlib.sha256()
        for source in sorted(Path(__file__).parent.glob("*.py")):
            digest.update(source.read_bytes())
        for array in (*self._level, *meshes.demo_space(self._tool, COARSEST_SPACE)):
            digest.update(array.tobytes())
        stamp = self._root / "stamp"
        if not stamp.exists() or stamp.read_text() != digest.hexdigest():
            shutil.rmtree(self._root, ignore_errors=True)
            self._root.mkdir(parents=True)
            stamp.write_text(digest.hexdigest())

    @cached_property
    def _tile(self) -> Tile:
        return Tile(self._level)

    @cached_property
    def _pot(self) -> Mesh:
        return curved.tessellate(self._tea_set.pot)

    def _tile_with_level(self, tiles: int = arena.BASE_TILES) -> Tile:
        self.folder(f"level_{tiles}")
        return self._tile

    def _scaled(self, count: int) -> int:
        return max(2, round(count * self._scale))

    def _write(self, folder: Path) -> None:
        match folder.name.split("_"):
            case ["level", tiles]:
                write_level(folder, self._tile.tiled(int(tiles)))
            case ["arena", bodies]:
                n = int(bodies)
                ticks = self._scaled(120 if n <= 10_000 else 20)
                arena.arena(folder, self._tile_with_level(arena.tiles_for(n)), n, ticks)
            case ["worlds", count]:
                arena.worlds(folder, self._tile_with_level(), int(count), self._scaled(120))
            case ["walls", triangles]:
                write_level(folder, meshes.demo_space(self._tool, int(triangles)))
            case ["space", triangles]:
                walls, coarsest = (
                    meshes.demo_space(self._tool, n) for n in (int(triangles), COARSEST_SPACE)
                )
                level = self.folder(f"walls_{triangles}").name
                space.space(folder, walls, coarsest, level, self._scaled(600))
            case ["track", vertices]:
                pairs.track(folder, int(vertices), self._scaled(20_000))
            case ["concave", triangles]:
                pairs.concave(folder, int(triangles), self._scaled(2000))
            case ["curved", "sphere" | "box" | "cup" as mover]:
                curved.curved(folder, self._tea_set, self._pot, mover, self._scaled(1000))
            case ["shooter"]:
                shooter.shooter(folder, self._tile_with_level(1), self._scaled(640))
            case ["rays"]:
                casts.rays(folder, self._tile_with_level(), self._scaled(200_000))
            case ["sweeps", "capsule" | "sphere" as shape]:
                kind = CAPSULE if shape == "capsule" else SPHERE
                casts.sweeps(folder, self._tile_with_level(), kind, self._scaled(50_000))
            case _:
                raise ValueError(f"there is no workload called {folder.name}")
