"""The level that is used when none is given: vaulted halls with pillars and stepped daises, joined
by corridors. Like a game's level, it has about 10,000 triangles of very unequal sizes."""
from itertools import product

import numpy as np

from .common import Array, Mesh, Rng, columns, seeded

HALLS = 3, 4
PITCH = 24.0  # between the centres of halls, metres
WALL_HEIGHT = 5.0
DOOR_HALF_WIDTH, DOOR_HEIGHT = 2.0, 3.5
PANEL = 3.0  # the longest side of a flat surface's quads
HALF_SIZES = 6.0, 10.0  # the least and the most, of a hall


def _sheet(grid: Array) -> Mesh:
    """The quads of a grid of points, facing along the first direction crossed with the second."""
    number = np.arange(grid.shape[0] * grid.shape[1]).reshape(grid.shape[:2])
    a, b, c, d = number[:-1, :-1], number[1:, :-1], number[1:, 1:], number[:-1, 1:]
    return Mesh(grid.reshape(-1, 3), np.stack([a, b, c, a, c, d], -1).reshape(-1, 3))


def _panel(corner: Array, first: Array, second: Array) -> Mesh:
    u, v = (
        np.linspace(0, 1, 1 + int(np.ceil(np.linalg.norm(side) / PANEL)))[:, None] * side
        for side in (first, second)
    )
    return _sheet(corner + u[:, None] + v)


def _up(height: float) -> Array:
    return np.array([0, height, 0])


def _lathe(centre: Array, profile: list[tuple[float, float]], sides: int) -> Mesh:
    """Turns (radius, height) points, listed from the bottom up, about the vertical."""
    angle = np.linspace(0, 2 * np.pi, sides + 1)
    ring = columns(np.cos(angle), 0 * angle, np.sin(angle))
    return _sheet(np.array([centre + radius * ring + _up(height) for radius, height in profile]))


def _wall(middle: Array, along: Array, half_length: float, has_door: bool) -> list[Mesh]:
    start = middle - along * half_length
    if not has_door:
        return [_panel(start, along * 2 * half_length, _up(WALL_HEIGHT))]
    side, jamb = along * (half_length - DOOR_HALF_WIDTH), along * DOOR_HALF_WIDTH
    return [
        _panel(start, side, _up(WALL_HEIGHT)),
        _panel(middle + jamb, side, _up(WALL_HEIGHT)),
        _panel(middle - jamb + _up(DOOR_HEIGHT), 2 * jamb, _up(WALL_HEIGHT - DOOR_HEIGHT)),
    ]


def _vault(centre: Array, half: Array) -> Mesh:
    u, v = np.meshgrid(np.linspace(-1, 1, 9), np.linspace(-1, 1, 9), indexing="ij")
    height = WALL_HEIGHT + 3 * np.sqrt((1 - u * u) * (1 - v * v))
    return _sheet(centre + np.stack([u * half[0], height, v * half[2]], -1))


def _furniture(rng: Rng, centre: Array, half: Array) -> list[Mesh]:
    pillar = [(0.7, 0), (0.7, 0.6), (0.45, 0.8), (0.4, 5.5), (0.9, 7.6)]
    parts = [
        _lathe(centre + half * (x, 0, z), pillar, 12) for x, z in product((-0.55, 0.55), repeat=2)
    ]
    if rng.random() < 0.5:
        steps = [(3.0 - 0.5 * (k // 2), 0.15 * ((k + 1) // 2)) for k in range(6)]
        parts.append(_lathe(centre, [*steps, (0.01, 0.45)], 16))
    return parts


def _corridor(start: Array, run: Array, across: Array) -> list[Mesh]:
    corner, width, height = (
        start - across * DOOR_HALF_WIDTH,
        across * 2 * DOOR_HALF_WIDTH,
        _up(DOOR_HEIGHT),
    )
    return [
        _panel(corner, run, width),
        _panel(corner + height, width, run),
        _panel(corner, height, run),
        _panel(corner + width, run, height),
    ]


def dungeon() -> Mesh:
    rng = seeded(0)
    halves = rng.uniform(*HALF_SIZES, (*HALLS, 3)) * (1, 0, 1)
    parts = []
    for i, k in np.ndindex(*HALLS):
        centre, half = PITCH * np.array([i, 0, k]), halves[i, k]
        parts += [
            _panel(centre - half, half * (0, 0, 2), half * (2, 0, 0)),
            _vault(centre, half),
            *_furniture(rng, centre, half),
        ]
        for di, dk in (1, 0), (0, 1), (-1, 0), (0, -1):
            out, along = np.array([di, 0, dk]), np.array([-dk, 0, di])
            has_door = 0 <= i + di < HALLS[0] and 0 <= k + dk < HALLS[1]
            parts += _wall(centre + out * half, along, abs(along @ half), has_door)
            if has_door and di + dk > 0:
                parts += _corridor(
                    centre + out * half, out * (PITCH - half - halves[i + di, k + dk]), -along
                )
    firsts = np.cumsum([0] + [len(part.vertices) for part in parts])
    triangles = np.concatenate([part.triangles + first for part, first in zip(parts, firsts)])
    vertices, welded = np.unique(
        np.concatenate([part.vertices for part in parts]).round(4) + 0.0,
        axis=0,
        return_inverse=True,
    )
    return Mesh(vertices, welded.ravel()[triangles])
