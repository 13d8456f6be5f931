"""The moving bodies of every arena: their shapes and their tumbling."""
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from .common import BOX, CAPSULE, DT, HULL, SPHERE, Array, Rng, ellipsoid_hull, seeded, unit, write


def _shape_table() -> tuple[dict[str, Array], Array, Array]:
    """The table's arrays, and each shape as 32 core points and a radius."""
    rng = seeded(1)
    kind = np.repeat([HULL, BOX, SPHERE, CAPSULE], [64, 64, 64, 128])
    size, radius, core = np.zeros((len(kind), 3)), np.zeros(len(kind)), np.zeros((len(kind), 32, 3))
    hull_triangles = []
    for i, half in enumerate(rng.uniform(0.25, 1, len(kind))):
        axes = half * np.r_[1, rng.uniform(0.5, 1, 2)]
        if kind[i] == HULL:
            core[i], triangles = ellipsoid_hull(rng, 32, axes)
            hull_triangles.append(triangles)
        elif kind[i] == BOX:
            size[i] = axes * 0.75
            core[i] = size[i] * ((np.arange(32)[:, None] >> np.arange(3) & 1) * 2 - 1)
        else:
            radius[i] = half * (rng.uniform(0.3, 0.5) if kind[i] == CAPSULE else 1)
            size[i] = radius[i], half - radius[i], 0
            core[i, :, 1] = size[i, 1] * (-1) ** np.arange(32)
    table = {
        "shape_kind": kind,
        "shape_size": size,
        "hull_vertices": core[kind == HULL],
        "hull_triangles": np.array(hull_triangles),
    }
    return table, core, radius


class Bodies:
    def __init__(self, rng: Rng, n: int) -> None:
        self._table, core, radius = _shape_table()
        self._shape = rng.permutation(np.arange(n) * len(core) // n)
        self._core: Array = core[self._shape]
        self.radius: Array = radius[self._shape]

    def write(self, folder: Path, kind: str, poses: Array, **fields: object) -> None:
        write(
            folder,
            kind,
            {**self._table, "body_shape": self._shape, "poses": poses},
            **fields,
            bodies=len(self._shape),
            ticks=len(poses) - 1,
            dt=DT
        )

    def core_points(self, rotation: Rotation) -> Array:
        points: Array = self._core @ rotation.as_matrix().transpose(0, 2, 1)
        return points

    def reach(self, points: Array, normal: Array) -> Array:
        """How far each body sticks out against its `normal`."""
        reach: Array = self.radius - (points @ normal[..., None]).min((1, 2))
        return reach


def tumbles(rng: Rng, n: int) -> tuple[Rotation, Rotation]:
    """Orientations, and the turn that each makes in a tick."""
    rotation = Rotation.from_quat(rng.normal(size=(n, 4)))
    spin = unit(rng.normal(size=(n, 3))) * rng.uniform(0.5, 3, (n, 1)) * DT
    return rotation, Rotation.from_rotvec(spin)


def bounced(velocity: Array, normal: Array, touching: Array) -> Array:
    approach = np.minimum((velocity * normal).sum(1), 0)
    reflected: Array = velocity - normal * (2 * approach * touching)[:, None]
    return reflected
