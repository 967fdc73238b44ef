"""scikit-image's `marching_cubes`, with its default method, as the mesher. An argument names a finding to work around."""

import base64
import json
import sys
from typing import Any

import numpy as np
from skimage.measure import marching_cubes

HELLO = {
    "protocol": 1,
    "stages": ["mesher"],
    "declares": {"halo": 0, "bad_numbers": False},
    "batches": True,
    "packed": True,
}


def packed(items: Any, kind: str) -> str:
    return base64.b64encode(np.asarray(items, dtype=kind).tobytes()).decode()


def mesh(samples: dict[str, Any]) -> dict[str, object]:
    shape = [high - low + 1 for low, high in zip(samples["min"], samples["max"], strict=True)]
    volume = np.frombuffer(base64.b64decode(samples["values"]), dtype="<f4").reshape(shape, order="F").copy()
    # It raises an error where there is no surface.
    if not volume.min() <= 0 < volume.max():
        return {"positions": [], "normals": [], "indices": []}
    if "zero-sample-hole" in sys.argv:
        volume[volume == 0] = -1e-20
    positions, faces, normals, _ = marching_cubes(volume, 0, gradient_direction="ascent")  # type: ignore[no-untyped-call]
    # At a saddle the gradient is rightly zero, and any normal will do.
    normals[~normals.any(axis=1)] = (0, 1, 0)
    return {"positions": packed(positions, "<f4"), "normals": packed(normals, "<f4"), "indices": packed(faces, "<u4")}


for line in sys.stdin:
    match json.loads(line):
        case {"hello": _}:
            print(json.dumps({"ok": HELLO}), flush=True)
        case {"mesher.mesh": {"samples": samples}}:
            print(json.dumps({"ok": mesh(samples)}), flush=True)
        case _:
            print(json.dumps({"unsupported": True}), flush=True)
