"""One copy of the level, with a map of its floor's height and of the room to move on it."""
import numpy as np
from scipy import ndimage
from scipy.spatial import cKDTree

from .common import Array, Mesh, Rng, columns, face_normals, sample_surface, unit

CELL = 0.1  # of the floor map, metres
SAMPLE_SPACING = 0.07
NO_FLOOR = 1e3
LEAST_FLOOR_AREA = 50  # square metres, which leaves out ledges and the insides of pillars
MOST_METRES, MOST_AREA = 500, 100_000  # beyond these, the map and the samples take gigabytes


class UnfitLevel(Exception):
    pass


def _check_size(mesh: Mesh) -> None:
    a, b, c = mesh.vertices[mesh.triangles].transpose(1, 0, 2)
    area = np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2
    across = np.ptp(mesh.vertices, axis=0).max()
    if across > MOST_METRES or area > MOST_AREA:
        raise UnfitLevel(
            f"the level is {across:.0f} m across with {area:.0f} m² of surface, "
            f"but the limits are {MOST_METRES} and {MOST_AREA}"
        )


def _with_area(mesh: Mesh) -> Mesh:
    """Coal and FCL find false contacts with a triangle that has no area once it is in floats."""
    a, b, c = mesh.vertices.astype(np.float32).astype(float)[mesh.triangles].transpose(1, 0, 2)
    return Mesh(mesh.vertices, mesh.triangles[np.cross(b - a, c - a).any(axis=1)])


class Tile:
    def __init__(self, level: Mesh) -> None:
        _check_size(level)
        self.mesh = Mesh(level.vertices - (level.vertices.min(0) - (1, 0, 1)), level.triangles)
        self.size: Array = np.ceil(self.mesh.vertices.max(0)) + 1
        points, triangle = sample_surface(self.mesh, SAMPLE_SPACING)
        self.surface = cKDTree(points, balanced_tree=False)
        floor, free = self._map_floor(points, (face_normals(self.mesh)[:, 1] > 0.7)[triangle])
        if not free.any():
            raise UnfitLevel(f"the level has no floor of {LEAST_FLOOR_AREA} m² that faces up (+Y)")
        self.room: Array = ndimage.distance_transform_edt(free, CELL)
        dx, dz = np.gradient(ndimage.gaussian_filter(self.room, 1.5))
        self.away = unit(np.stack([dx, 0 * dx, dz], -1))  # from the nearest wall
        nearest_free = ndimage.distance_transform_edt(~free, return_indices=True)[1]
        self.floor: Array = floor[tuple(nearest_free)]

    def _map_floor(self, points: Array, up: Array) -> tuple[Array, Array]:
        """The height of the lowest floor in each cell, and whether a body may stand there."""
        (i, k), y = self.cells(points), points[:, 1]
        floor = np.full(np.round(self.size[[0, 2]] / CELL).astype(int), NO_FLOOR)
        np.minimum.at(floor, (i[up], k[up]), y[up])
        above = y - floor[i, k]
        step, obstacle = (above > 0) & (above <= 0.5), (above > 0.5) & (above < 3)
        np.maximum.at(floor, (i[step], k[step]), y[step])
        free = (floor < NO_FLOOR) & (ndimage.morphological_gradient(floor, size=3) < 0.6)
        free[i[obstacle], k[obstacle]] = False
        labels, _ = ndimage.label(free)
        return floor, free & (np.bincount(labels.ravel())[labels] * CELL**2 > LEAST_FLOOR_AREA)

    def cells(self, p: Array) -> tuple[Array, Array]:
        i, k = (np.clip(p[..., a] / CELL, 0, self.size[a] / CELL - 1).astype(int) for a in (0, 2))
        return i, k

    def spots(self, rng: Rng, n: int, room: float) -> Array:
        """Random points on the floor, at least `room` from any wall."""
        roomy = np.argwhere(self.room >= room)
        if len(roomy) == 0:
            raise UnfitLevel(f"no place on the level's floor is {room} m from the walls")
        ij = rng.choice(roomy, n)
        xz = (ij + rng.random((n, 2))) * CELL
        return columns(xz[:, 0], self.floor[ij[:, 0], ij[:, 1]], xz[:, 1])

    def offsets(self, tiles: int) -> Array:
        side, k = int(np.ceil(tiles**0.5)), np.arange(tiles)
        offsets: Array = columns(k % side - side / 2, 0 * k, k // side - side / 2) * self.size
        return offsets

    def tiled(self, tiles: int) -> Mesh:
        vertices = self.mesh.vertices + self.offsets(tiles)[:, None]
        triangles = self.mesh.triangles + len(self.mesh.vertices) * np.arange(tiles)[:, None, None]
        return _with_area(Mesh(vertices.reshape(-1, 3), triangles.reshape(-1, 3)))
