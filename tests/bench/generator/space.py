"""Bodies that fly around the demo's space, at the speeds of the demo's slower ones.

They start the same in every tessellation, and then bounce off its own walls: a coarse mesh cuts
corners by up to 80 cm, so paths that fit one would run deep through another."""
from pathlib import Path

import numpy as np
from scipy.spatial import cKDTree

from .bodies import Bodies, bounced, tumbles
from .common import DT, Mesh, columns, face_normals, sample_surface, seeded, unit

BODIES = 300
GRAVITY = 5
SETTLING_TICKS = 60  # left out, since all start well clear of the walls
SAMPLE_SPACING = 0.2
WALL_RANGE = 1.5  # more than any body reaches


def space(folder: Path, walls: Mesh, coarsest: Mesh, level: str, ticks: int) -> None:
    rng = seeded(7)
    bodies = Bodies(rng, BODIES)
    start = rng.integers(len(coarsest.triangles), size=BODIES)
    position = coarsest.vertices[coarsest.triangles[start]].mean(1) + face_normals(coarsest)[
        start
    ] * rng.uniform(2, 5, (BODIES, 1))
    velocity = unit(rng.normal(size=(BODIES, 3))) * rng.uniform(4, 15, (BODIES, 1))
    rotation, spin = tumbles(rng, BODIES)

    samples, triangle = sample_surface(walls, SAMPLE_SPACING)
    tree, normals = cKDTree(samples, balanced_tree=False), face_normals(walls)[triangle]
    poses = []
    for _ in range(SETTLING_TICKS + ticks + 1):
        rotation = spin * rotation
        velocity[:, 1] -= GRAVITY * DT
        position += velocity * DT
        distance, nearest = tree.query(position, distance_upper_bound=WALL_RANGE)
        near = np.isfinite(distance)
        nearest[~near] = 0
        height = ((position - samples[nearest]) * normals[nearest]).sum(1)
        reach = bodies.reach(bodies.core_points(rotation), normals[nearest])
        velocity = bounced(velocity, normals[nearest], near & (height < reach))
        poses.append(columns(position, rotation.as_quat()))
    bodies.write(folder, "arena", np.array(poses[SETTLING_TICKS:]), level=level)
