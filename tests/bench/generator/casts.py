"""Rays and sweeps from places where a player could be."""
from pathlib import Path

import numpy as np

from .arena import BASE_TILES
from .common import CAPSULE, columns, headings, seeded, write
from .tile import Tile, UnfitLevel

EYE_HEIGHT = 1.7
SWEEP_SHAPES = 16


def rays(folder: Path, tile: Tile, n: int) -> None:
    rng = seeded(4)
    origin = tile.spots(rng, n, 0.4) + (0, EYE_HEIGHT, 0) + rng.choice(tile.offsets(BASE_TILES), n)
    write(
        folder,
        "rays",
        {"casts": columns(origin, headings(rng, n, 25), rng.uniform(1, 100, n))},
        level=f"level_{BASE_TILES}",
        count=n,
    )


def sweeps(folder: Path, tile: Tile, kind: int, n: int) -> None:
    """Draws twice as many starts as are needed, and keeps those that are clear of the level."""
    rng, capsule = seeded(5, kind), kind == CAPSULE
    size = np.zeros((SWEEP_SHAPES, 3))
    size[:, 0] = rng.uniform(0.3 if capsule else 0.1, 0.5, SWEEP_SHAPES)
    size[:, 1] = rng.uniform(0.4, 0.6, SWEEP_SHAPES) if capsule else 0
    shape = rng.integers(0, SWEEP_SHAPES, 2 * n)
    radius, half = size[shape, 0], size[shape, 1]
    origin = tile.spots(rng, 2 * n, 0.4)
    origin[:, 1] += radius + half + rng.uniform(0.07, 0.5 if capsule else 1.5, 2 * n)
    along = np.outer(np.linspace(-1, 1, 7 if capsule else 1), (0, 1, 0))
    axis = origin[:, None] + half[:, None, None] * along
    gap = tile.surface.query(axis, distance_upper_bound=0.6)[0].min(1)
    free = np.flatnonzero(gap > radius + 0.06)[:n]
    if len(free) < n:
        raise UnfitLevel("most of the level's floor has no room for a player")
    origin = origin[free] + rng.choice(tile.offsets(BASE_TILES), n)
    casts = columns(origin, headings(rng, n, 25), rng.uniform(0.1, 5, n))
    write(
        folder,
        "sweeps",
        {
            "shape_kind": np.full(SWEEP_SHAPES, kind),
            "shape_size": size,
            "cast_shape": shape[free],
            "casts": casts,
        },
        level=f"level_{BASE_TILES}",
        count=n,
    )
