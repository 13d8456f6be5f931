"""What the generators share: the folder format, the seed and a little geometry."""
import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import ConvexHull

Array = NDArray[Any]
Rng = np.random.Generator

SEED = 1
DT = 1 / 60
SPHERE, CAPSULE, BOX, HULL = range(4)


class Mesh(NamedTuple):
    vertices: Array
    triangles: Array


def seeded(*stream: int) -> Rng:
    return np.random.default_rng([SEED, *stream])


def write(folder: Path, kind: str, arrays: dict[str, Array], **fields: object) -> None:
    """The header goes last, so a folder that has one is complete."""
    folder.mkdir(parents=True, exist_ok=True)
    described = {}
    for key, array in arrays.items():
        dtype = np.dtype("<f4" if array.dtype.kind == "f" else "<u4")
        array.astype(dtype).tofile(folder / f"{key}.bin")
        described[key] = {"dtype": dtype.name, "shape": array.shape}
    header = {"name": folder.name, "kind": kind, "seed": SEED, **fields, "arrays": described}
    (folder / "header.json").write_text(json.dumps(header) + "\n")


def write_level(folder: Path, mesh: Mesh) -> None:
    write(folder, "level", {"vertices": mesh.vertices, "triangles": mesh.triangles})


def unit(v: Array) -> Array:
    scaled: Array = v / np.maximum(np.linalg.norm(v, axis=-1, keepdims=True), 1e-12)
    return scaled


def columns(*parts: Array) -> Array:
    return np.column_stack(parts)


def headings(rng: Rng, n: int, pitch_degrees: float) -> Array:
    """Unit vectors with uniform yaw and normally distributed pitch."""
    yaw, pitch = rng.uniform(0, 2 * np.pi, n), rng.normal(0, np.radians(pitch_degrees), n)
    return columns(np.cos(yaw) * np.cos(pitch), np.sin(pitch), np.sin(yaw) * np.cos(pitch))


def ellipsoid_hull(rng: Rng, n: int, axes: Array) -> Mesh:
    """n well-spread points on an ellipsoid, and their outward-wound triangles."""
    y, angle = 1 - (2 * np.arange(n) + 1) / n, np.arange(n) * np.pi * (3 - 5**0.5)
    points = columns(np.sqrt(1 - y * y) * np.cos(angle), y, np.sqrt(1 - y * y) * np.sin(angle))
    points = unit(points + rng.normal(0, 0.3 / n**0.5, (n, 3))) * axes
    triangles = ConvexHull(points).simplices
    inward = np.linalg.det(points[triangles]) < 0
    triangles[inward] = triangles[inward, ::-1]
    return Mesh(points, triangles)


def sample_surface(mesh: Mesh, spacing: float) -> tuple[Array, Array]:
    """Points all over the mesh, at most `spacing` apart, and the triangle that each lies on."""
    points = []
    for t in mesh.vertices[mesh.triangles]:
        a, b, c = np.roll(t, -np.argmin(np.linalg.norm(t - np.roll(t, -1, 0), axis=1)), 0)
        lengths = np.linalg.norm(b - a), np.linalg.norm([c - a, c - b], axis=1).max()
        u, v = (np.linspace(0, 1, 2 + int(length / spacing)) for length in lengths)
        base = a + u[:, None] * (b - a)
        points.append((base + v[:, None, None] * (c - base)).reshape(-1, 3))
    return np.concatenate(points), np.repeat(np.arange(len(points)), [len(p) for p in points])


def face_normals(mesh: Mesh) -> Array:
    a, b, c = mesh.vertices[mesh.triangles].transpose(1, 0, 2)
    return unit(np.cross(b - a, c - a))
