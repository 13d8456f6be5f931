"""Two shapes, one of which orbits the other: convex hulls, and knots."""
from pathlib import Path

import numpy as np
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation

from .common import Array, Mesh, Rng, columns, ellipsoid_hull, seeded, unit, write

TUBE_RADIUS = 0.12
# Rings and sides, by the number of triangles.
KNOTS = {500: (50, 5), 1000: (100, 5), 5000: (250, 10), 50_000: (1000, 25)}


def orbit(rng: Rng, steps: int) -> tuple[Array, Rotation]:
    """Directions and orientations that each turn by about a degree a step."""
    angle = np.radians(np.arange(steps))[:, None]

    def turn(rate: float) -> Rotation:
        return Rotation.from_rotvec(angle * rate * unit(rng.normal(size=3)))

    ring = columns(np.cos(angle), 0 * angle, np.sin(angle))
    return turn(0.0937).apply(ring), turn(0.2713) * turn(0.9519)


def _write_pair(folder: Path, kind: str, a: Mesh, b: Mesh, poses: Array) -> None:
    write(
        folder,
        kind,
        {
            "a_vertices": a.vertices,
            "a_triangles": a.triangles,
            "b_vertices": b.vertices,
            "b_triangles": b.triangles,
            "poses": poses,
        },
        steps=len(poses),
    )


def track(folder: Path, vertices: int, steps: int) -> None:
    rng = seeded(2)
    direction, rotation = orbit(rng, steps)
    a, b = (
        ellipsoid_hull(rng, vertices, axes) for axes in np.array([(1, 0.7, 0.5), (0.6, 1, 0.8)])
    )
    _write_pair(folder, "track", a, b, columns(2.05 * direction, rotation.as_quat()))


def _knot_curve(t: Array) -> Array:
    r = (2 + np.cos(3 * t)) / 3
    return columns(r * np.cos(2 * t), np.sin(3 * t) / 3, r * np.sin(2 * t))


def _knot(rings: int, sides: int) -> Mesh:
    t, s = (np.linspace(0, 2 * np.pi, k, endpoint=False) for k in (rings, sides))
    centre = _knot_curve(t)
    tangent = unit(_knot_curve(t + 1e-4) - centre)
    u = unit(np.cross(tangent, (0, 1, 0)))[:, None]
    v = np.cross(tangent[:, None], u)
    vertices = centre[:, None] + TUBE_RADIUS * (u * np.cos(s)[:, None] + v * np.sin(s)[:, None])
    a = np.arange(rings * sides).reshape(rings, sides)
    b, c, d = np.roll(a, -1, 1), np.roll(a, (-1, -1), (0, 1)), np.roll(a, -1, 0)
    return Mesh(vertices.reshape(-1, 3), np.stack([a, b, c, a, c, d], -1).reshape(-1, 3))


def _crossing_radius(direction: Array, rotation: Rotation) -> float:
    """The orbit's radius at which the knots cross in about a third of the steps."""
    curve = _knot_curve(np.linspace(0, 2 * np.pi, 150, endpoint=False))
    tree, turned = cKDTree(curve), curve @ rotation.as_matrix().transpose(0, 2, 1)
    near, far = 1.0, 2.5
    for _ in range(10):
        radius = (near + far) / 2
        gap = tree.query(turned + radius * direction[:, None], distance_upper_bound=1)[0].min(1)
        near, far = (radius, far) if np.mean(gap < 1.9 * TUBE_RADIUS) > 1 / 3 else (near, radius)
    return radius


def concave(folder: Path, triangles: int, steps: int) -> None:
    direction, rotation = orbit(seeded(3), steps)
    knot, position = _knot(*KNOTS[triangles]), _crossing_radius(direction, rotation) * direction
    _write_pair(folder, "concave", knot, knot, columns(position, rotation.as_quat()))
