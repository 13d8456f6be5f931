"""A teapot, and something that orbits it: as patches for Collide, and as triangles for a peer."""
import math
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d, uniform_filter1d
from scipy.spatial import cKDTree

from .common import BOX, SPHERE, Array, Mesh, columns, seeded, unit, write
from .pairs import orbit

TOLERANCE = 1e-4
LEAST_GAP = 0.05
SMOOTHING_STEPS = 15
PRIMITIVES = {"sphere": (SPHERE, (0.5, 0, 0)), "box": (BOX, (0.5, 0.3, 0.4))}


class TeaSet(NamedTuple):
    pot: Array
    cup: Array


def _grid(patch: Array, u_steps: int, v_steps: int) -> Array:
    def basis(steps: int) -> Array:
        t = np.linspace(0, 1, steps + 1)
        return columns((1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t * t * (1 - t), t**3)

    u, v = basis(u_steps), basis(v_steps)
    points: Array = np.einsum("ui,vk,ikx->uvx", u, v, patch, optimize=True)
    return points


def _error(patch: Array, u_steps: int, v_steps: int) -> float:
    """How far the surface is from each triangle's plane, half way along the triangle's edges."""
    fine = _grid(patch, 2 * u_steps, 2 * v_steps)

    def at(u: int, v: int) -> Array:
        return fine[u::2, v::2][:u_steps, :v_steps]

    worst = 0.0
    for corner, middles in ((2, 0), [(1, 0), (2, 1), (1, 1)]), ((0, 2), [(0, 1), (1, 2), (1, 1)]):
        normal = unit(np.cross(at(*corner) - at(0, 0), at(2, 2) - at(0, 0)))
        for middle in middles:
            worst = max(worst, np.abs(((at(*middle) - at(0, 0)) * normal).sum(-1)).max())
    return worst


def _fewest_steps(patch: Array) -> tuple[int, int]:
    """The smallest even grid that is good to TOLERANCE, among those of a few proportions."""
    grids = []
    for aspect in 2 ** np.arange(-2.5, 3, 0.5):
        u, v = 16 * math.sqrt(aspect), 16 / math.sqrt(aspect)
        while (error := _error(patch, math.ceil(u), math.ceil(v))) > TOLERANCE and u * v < 1e6:
            factor = min(max(math.sqrt(error / TOLERANCE), 1.02), 2)
            u, v = u * factor, v * factor
        grids.append((error > TOLERANCE, math.ceil(u) * math.ceil(v), math.ceil(u), math.ceil(v)))
    return min(grids)[2:]


def tessellate(patches: Array) -> Mesh:
    vertices, triangles, count = [], [], 0
    for patch in patches:
        u, v = _fewest_steps(patch)
        index = count + np.arange((u + 1) * (v + 1)).reshape(u + 1, v + 1)
        a, b, c, d = index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]
        vertices.append(_grid(patch, u, v).reshape(-1, 3))
        triangles.append(np.stack([a, b, c, a, c, d], -1).reshape(-1, 3))
        count += index.size
    mesh = Mesh(np.concatenate(vertices), np.concatenate(triangles))
    a, b, c = mesh.vertices[mesh.triangles].transpose(1, 0, 2)
    has_area = np.linalg.norm(np.cross(b - a, c - a), axis=1) > 1e-14
    return Mesh(mesh.vertices, mesh.triangles[has_area])


def _poses(pot: Mesh, reach: float, steps: int) -> Array:
    """An orbit on which a ball of radius `reach` stays just clear of the pot, and rises smoothly
    over its handle and spout."""
    direction, rotation = orbit(seeded(9), steps)
    tree, middle = cKDTree(pot.vertices[::16]), np.median(pot.vertices, axis=0)
    radius = np.full(steps, np.linalg.norm(pot.vertices - middle, axis=1).max() + reach + 1)
    for _ in range(30):
        radius -= tree.query(middle + radius[:, None] * direction)[0] - reach - LEAST_GAP
    radius = uniform_filter1d(maximum_filter1d(radius, SMOOTHING_STEPS), SMOOTHING_STEPS)
    return columns(middle + radius[:, None] * direction, rotation.as_quat())


def curved(folder: Path, tea_set: TeaSet, pot: Mesh, mover: str, steps: int) -> None:
    """`pot` is the tessellation of the set's, which all three workloads share."""
    arrays = {"a_patches": tea_set.pot, "a_vertices": pot.vertices, "a_triangles": pot.triangles}
    if mover in PRIMITIVES:
        kind, size = PRIMITIVES[mover]
        arrays |= {"shape_kind": np.array([kind]), "shape_size": np.array([size], float)}
        reach = math.hypot(*size)
    else:
        corners = tea_set.cup.reshape(-1, 3)
        centred = tea_set.cup - (corners.min(0) + corners.max(0)) / 2
        cup = tessellate(centred)
        arrays |= {"b_patches": centred, "b_vertices": cup.vertices, "b_triangles": cup.triangles}
        reach = np.linalg.norm(cup.vertices, axis=1).max()
    write(folder, "curved", {**arrays, "poses": _poses(pot, reach, steps)}, steps=steps)
