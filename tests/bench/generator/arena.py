"""Bodies that wander over the level's floor, about half of them scraping it."""
from pathlib import Path

import numpy as np

from .bodies import Bodies, bounced, tumbles
from .common import DT, Array, Rng, columns, headings, seeded
from .tile import Tile

BASE_TILES = 25
BODIES_PER_TILE = 500
BODIES_PER_WORLD = 100
CLIMB = 3.3  # metres a second


def tiles_for(bodies: int) -> int:
    return max(bodies // BODIES_PER_TILE, BASE_TILES)


def _wander(rng: Rng, tile: Tile, bodies: Bodies, offset: Array, ticks: int) -> Array:
    n = len(offset)
    position = tile.spots(rng, n, 0.8)
    velocity = headings(rng, n, 0) * rng.uniform(0.5, 5, (n, 1))
    rotation, spin = tumbles(rng, n)
    lift = np.where(rng.random(n) < 0.47, -rng.uniform(0.005, 0.03, n), rng.uniform(0.2, 1.2, n))
    poses = np.empty((ticks + 1, n, 7), np.float32)
    for t in range(ticks + 1):
        rotation = spin * rotation
        points = bodies.core_points(rotation)
        cells = tile.cells(position)
        away = tile.away[cells]
        velocity = bounced(velocity, away, tile.room[cells] < bodies.reach(points, away))
        position += velocity * DT
        floor = tile.floor[tile.cells(position[:, None] + points)]
        rise = (floor - points[..., 1]).max(1) + bodies.radius + lift - position[:, 1]
        position[:, 1] += np.clip(rise, -CLIMB * DT, CLIMB * DT) if t else rise
        poses[t] = columns(position + offset, rotation.as_quat())
    return poses


def arena(folder: Path, tile: Tile, n: int, ticks: int) -> None:
    rng = seeded(1, n)
    bodies = Bodies(rng, n)
    offset = tile.offsets(tiles_for(n))[np.arange(n) % (n // BODIES_PER_TILE)]
    poses = _wander(rng, tile, bodies, offset, ticks)
    bodies.write(folder, "arena", poses, level=f"level_{tiles_for(n)}")


def worlds(folder: Path, tile: Tile, count: int, ticks: int) -> None:
    """Each run of BODIES_PER_WORLD bodies is a world of its own, and keeps to one tile."""
    rng, n = seeded(6), count * BODIES_PER_WORLD
    bodies = Bodies(rng, n)
    offset = tile.offsets(BASE_TILES)[np.arange(n) // BODIES_PER_WORLD % BASE_TILES]
    poses = _wander(rng, tile, bodies, offset, ticks)
    bodies.write(folder, "worlds", poses, level=f"level_{BASE_TILES}", worlds=count)
