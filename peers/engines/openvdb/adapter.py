"""OpenVDB's `convertToQuads` as the mesher."""

import base64
import json
import sys
from typing import Any

import numpy as np
import pyopenvdb  # type: ignore[import-not-found]

HALO = 2
DECLARES = {"halo": HALO, "surface": "dual", "bad_numbers": False}
HELLO = {"protocol": 1, "stages": ["mesher"], "declares": DECLARES, "batches": True, "packed": True}


def packed(items: Any, kind: str) -> str:
    return base64.b64encode(np.asarray(items, dtype=kind).tobytes()).decode()


def mesh(samples: dict[str, Any]) -> dict[str, object]:
    shape = [high - low + 1 for low, high in zip(samples["min"], samples["max"], strict=True)]
    # A level set is below zero inside.
    volume = -np.frombuffer(base64.b64decode(samples["values"]), dtype="<f4").reshape(shape, order="F")
    grid = pyopenvdb.FloatGrid(background=1e9)
    grid.copyFromArray(np.ascontiguousarray(volume))
    points, quads = grid.convertToQuads(isovalue=0)
    corners = points[quads].astype(float) - HALO
    # It meshes a whole grid. The chunk keeps the quads around the edges that start at its own cells.
    cells = np.floor(corners)
    start = cells.max(axis=1, initial=-HALO)
    corners = corners[((start >= 0) & (start < shape[0] - 2 * HALO - 1)).all(axis=1)]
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


for line in sys.stdin:
    match json.loads(line):
        case {"hello": _}:
            print(json.dumps({"ok": HELLO}), flush=True)
        case {"mesher.mesh": {"samples": samples}}:
            print(json.dumps({"ok": mesh(samples)}), flush=True)
        case _:
            print(json.dumps({"unsupported": True}), flush=True)
