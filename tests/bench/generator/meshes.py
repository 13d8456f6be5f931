"""Meshes from the project's C code, through collide-bench-mesh."""
import subprocess
from pathlib import Path

import numpy as np

from .common import Array, Mesh


def _run(tool: Path, *arguments: str) -> bytes:
    return subprocess.run([tool, *arguments], stdout=subprocess.PIPE, check=True).stdout


def _read(tool: Path, *arguments: str) -> Mesh:
    data = _run(tool, *arguments)
    vertex_count, triangle_count = np.frombuffer(data, np.uint32, 2).tolist()
    vertices = np.frombuffer(data, np.float32, 3 * vertex_count, 8)
    triangles = np.frombuffer(data, np.uint32, 3 * triangle_count, 8 + vertices.nbytes)
    return Mesh(vertices.reshape(-1, 3).astype(float), triangles.reshape(-1, 3).astype(int))


def level_file(tool: Path, path: Path) -> Mesh:
    return _read(tool, "file", str(path))


def demo_space(tool: Path, triangles: int) -> Mesh:
    return _read(tool, "space", str(triangles))


def patches(tool: Path, path: Path | None, stand_in: str) -> Array:
    """Bicubic Bézier patches from a file, or else the generated `pot` or `cup`. They are rounded as
    a workload rounds them."""
    data = _run(tool, "patches", str(path)) if path else _run(tool, stand_in)
    return np.frombuffer(data, np.float64).astype(np.float32).astype(float).reshape(-1, 4, 4, 3)
