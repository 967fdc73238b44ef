"""A ray picker for redig: `redig fuzz --engine "python3 examples/python/picker.py"`."""

import json
import math
import sys
from collections.abc import Iterator, Sequence
from typing import TypedDict

Vector = Sequence[float]
Ray = TypedDict("Ray", {"from": Vector, "dir": Vector, "max": float})


class Mesh(TypedDict):
    positions: list[Vector]
    indices: list[int]


class Candidate(TypedDict):
    chunk: list[int]
    origin: list[int]
    mesh: Mesh


class Hit(TypedDict):
    distance: float
    point: Vector
    normal: Vector
    chunk: list[int]


# Positions are read as floats, which are only exact enough near zero.
HELLO = {"protocol": 1, "stages": ["picker"], "declares": {"range": 4096, "tolerance": {"distance": 1e-6}}}

# Triangles are widened by this share, or a ray could slip between two through their common edge.
OVERLAP = 1e-7


def minus(a: Vector, b: Vector) -> Vector:
    return (a[0] - b[0], a[1] - b[1], a[2] - b[2])


def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Vector, b: Vector) -> Vector:
    return (a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0])


def hits(ray: Ray, candidate: Candidate) -> Iterator[Hit]:
    start, direction = minus(ray["from"], candidate["origin"]), ray["dir"]
    corners = [candidate["mesh"]["positions"][index] for index in candidate["mesh"]["indices"]]
    for a, b, c in zip(corners[::3], corners[1::3], corners[2::3], strict=True):
        ab, ac, offset = minus(b, a), minus(c, a), minus(start, a)
        normal, swept = cross(ab, ac), cross(offset, direction)
        rate, area = -dot(normal, direction), math.hypot(*normal)
        if abs(rate) <= 1e-6 * area:
            continue
        u, v, distance = dot(ac, swept) / rate, -dot(ab, swept) / rate, dot(offset, normal) / rate
        if min(u, v, 1 - u - v) >= -OVERLAP and 0 <= distance <= ray["max"]:
            yield Hit(
                distance=distance,
                point=[at + distance * along for at, along in zip(ray["from"], direction, strict=True)],
                normal=[axis / area for axis in normal],
                chunk=candidate["chunk"],
            )


def cast(ray: Ray, candidates: list[Candidate]) -> Hit | None:
    found = (hit for candidate in candidates for hit in hits(ray, candidate))
    return min(found, key=lambda hit: hit["distance"], default=None)


def main() -> None:
    for line in sys.stdin:
        reply: dict[str, object]
        match json.loads(line):
            case {"hello": _}:
                reply = {"ok": HELLO}
            case {"picker.cast": {"ray": ray, "candidates": candidates}}:
                reply = {"ok": cast(ray, candidates)}
            case _:
                # It keeps no state, so it needs not even `new`.
                reply = {"unsupported": True}
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
