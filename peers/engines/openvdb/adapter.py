"""OpenVDB's `convertToQuads` as the mesher."""

import base64
import functools
import json
import os
import sys
from typing import Any

import numpy as np
import pyopenvdb  # type: ignore[import-not-found]

HALO = 2
SHIFT = 2
DECLARES = {"halo": HALO, "surface": "dual", "bad_numbers": False}
HELLO = {"protocol": 1, "stages": ["mesher"], "declares": DECLARES, "batches": True, "packed": True}


def packed(items: Any, kind: str) -> str:
    return base64.b64encode(np.asarray(items, dtype=kind).tobytes()).decode()


def quads_of(volume: Any) -> Any:
    """The four corners of each quad, counted from the chunk's lowest sample."""
    # Most chunks have no surface, and a call takes most of a campaign's time.
    if (volume < 0).all() or (volume > 0).all():
        return np.zeros((0, 4, 3))
    grid = pyopenvdb.FloatGrid(background=1e9)
    # A grid that touches zero would have eight root nodes, and take four times as long.
    grid.copyFromArray(np.ascontiguousarray(volume, dtype="<f4"), ijk=(SHIFT, SHIFT, SHIFT))
    points, quads = grid.convertToQuads(isovalue=0)
    return points[quads].astype(float) - SHIFT - HALO


@functools.lru_cache(4096)
def own_quads(inside: bytes, size: int) -> Any:
    """OpenVDB meshes a whole grid, and a chunk keeps the quads around the edges that start at its own cells.

    A vertex may round into the next cell, so its cell is taken from a mesh of the signs alone, which has the same quads.
    """
    signs = np.where(np.frombuffer(inside, dtype=bool), -1, 1).reshape(size, size, size)
    start = np.floor(quads_of(signs)).max(axis=1, initial=-HALO)
    return ((start >= 0) & (start < size - 2 * HALO - 1)).all(axis=1)


def mesh(samples: dict[str, Any]) -> dict[str, object]:
    shape = [high - low + 1 for low, high in zip(samples["min"], samples["max"], strict=True)]
    # A level set is below zero inside.
    volume = -np.frombuffer(base64.b64decode(samples["values"]), dtype="<f4").reshape(shape, order="F")
    corners = quads_of(volume)[own_quads((volume < 0).tobytes(), shape[0])]
    triangles = corners[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3, 3)
    # It gives no normals.
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    normals[~normals.any(axis=1)] = (0, 1, 0)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    return {
        "positions": packed(triangles, "<f4"),
        "normals": packed(normals.repeat(3, axis=0), "<f4"),
        "indices": packed(np.arange(3 * len(triangles)), "<u4"),
    }


# Its threads take most of the time on a grid this small, and it counts the cores once, at its first call.
cores = os.sched_getaffinity(0)
os.sched_setaffinity(0, [min(cores)])
quads_of(np.arange(-4, 4).reshape(2, 2, 2))
os.sched_setaffinity(0, cores)

for line in sys.stdin:
    match json.loads(line):
        case {"hello": _}:
            print(json.dumps({"ok": HELLO}), flush=True)
        case {"mesher.mesh": {"samples": samples}}:
            print(json.dumps({"ok": mesh(samples)}), flush=True)
        case _:
            print(json.dumps({"unsupported": True}), flush=True)
