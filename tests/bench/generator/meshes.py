"""Meshes from the project's C code, through collide-bench-mesh."""
import subprocess
from pathlib import Path

import numpy as np

from .common import Mesh


def _read(tool: Path, *arguments: str) -> Mesh:
    data = subprocess.run([tool, *arguments], stdout=subprocess.PIPE, check=True).stdout
    vertex_count, triangle_count = np.frombuffer(data, np.uint32, 2).tolist()
    vertices = np.frombuffer(data, np.float32, 3 * vertex_count, 8)
    triangles = np.frombuffer(data, np.uint32, 3 * triangle_count, 8 + vertices.nbytes)
    return Mesh(vertices.reshape(-1, 3).astype(float), triangles.reshape(-1, 3).astype(int))


def level_file(tool: Path, path: Path) -> Mesh:
    return _read(tool, "file", str(path))


def demo_space(tool: Path, triangles: int) -> Mesh:
    return _read(tool, "space", str(triangles))
