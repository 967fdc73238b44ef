"""A picker of cubes: `redig fuzz --engine "python3 tests/engines/cube_picker.py [CHOICE...] [MISTAKE]"`.

Plainly it walks from cell to cell in exact fractions, and breaks ties along x, then y, then z.
"""

import itertools
import json
import math
import struct
import sys
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

Cell = tuple[int, ...]
Json = dict[str, Any]
Step = tuple[Any, Cell, Cell | None]  # How many times `dir` the ray has gone, the cell, and the one before.

ORDERS = ["".join(order) for order in itertools.permutations("xyz")]
CHOICES = {
    **dict.fromkeys(ORDERS, "breaks ties in this order"),
    "below": "a point in a plane of the lattice belongs to the cell below",
    "f64": "adds up its steps in doubles, near zero",
    "f32": "adds them up in singles, nearer still",
    "boxes": "tests the ray against the box of every cube, and a touch is a hit",
    "open-boxes": "the same, but it must go in",
    "short": "misses a cube at exactly `max`",
    "past-plants": "passes what is no cube",
}
MISTAKES = {
    "never-hits": "every ray misses",
    "truncates": "the first cell is rounded towards zero",
    "no-length": "the distance is in lengths of `dir`",
    "ignores-max": "it hits beyond `max`",
    "through-glass": "only what is opaque stops it",
    "stops-at-water": "anything solid stops it",
    "diagonal-steps": "at a tie it steps along several axes at once",
    "before-is-cell": "`before` is the cube itself",
    "before-is-behind": "`before` is on the cube's far side",
    "cell-is-before": "`cell` is the one before the cube",
    "to-centre": "the distance is to the cube's centre",
    "no-before": "it leaves `before` out",
}
WORDS = set(sys.argv[1:])
AXES = ["xyz".index(name) for name in next((order for order in ORDERS if order in WORDS), "xyz")]


def declares() -> Json:
    declared: Json = {"surface": "cubes", "any_material": True, "chunks": [2, 3, 4, 5, 8], "region": 4096}
    declared["ops"] = ["sphere", "block", "fill", "write", "undo", "load", "unload", "frame", "camera", "ray", "pick"]
    if "f64" in WORDS:
        declared |= {"range": 1 << 20, "tolerance": {"distance": 1e-6}}
    if "f32" in WORDS:
        declared |= {"range": 256, "tolerance": {"distance": 0.01}}
    return declared


def number(value: Any) -> Any:
    """Rounds to the type that this picker reckons in."""
    if "f32" in WORDS:
        return struct.unpack("f", struct.pack("f", value))[0] if abs(value) < 3e38 else math.inf
    return float(value) if "f64" in WORDS else value


def moved(cell: Cell, axis: int, step: int) -> Cell:
    return (*cell[:axis], cell[axis] + step, *cell[axis + 1 :])


def walk(start: list[Any], direction: list[Any], cubes: set[Cell]) -> Iterator[Step]:
    """The cubes on the ray in order, by Amanatides and Woo's walk."""
    cell = tuple(math.ceil(s) - 1 if "below" in WORDS else math.floor(s) for s in start)
    if "truncates" in WORDS:
        cell = tuple(map(int, start))
    steps = {axis: 1 if direction[axis] > 0 else -1 for axis in AXES if direction[axis]}
    due = {a: number(number(cell[a] + (steps[a] > 0) - start[a]) / direction[a]) for a in steps}
    last = {a: max(cube[a] * steps[a] for cube in cubes) for a in steps}
    time, before = 0, None
    while all(cell[a] * steps[a] <= last[a] for a in steps):
        if cell in cubes:
            yield time, cell, before
        time, before = min(due.values()), cell
        tied = [axis for axis in steps if due[axis] == time]
        for axis in tied if "diagonal-steps" in WORDS else tied[:1]:
            cell = moved(cell, axis, steps[axis])
            due[axis] = number(due[axis] + number(1 / abs(direction[axis])))


def boxes(start: list[Any], direction: list[Any], cubes: set[Cell]) -> Iterator[Step]:
    """The cubes on the ray in no order, by a slab test of each."""
    for cube in cubes:
        enter, leave, before = 0, math.inf, None
        for axis in AXES:
            low, rate = cube[axis] - start[axis], direction[axis]
            if rate:
                near, far = sorted((low / rate, (low + 1) / rate))
                if near > enter:
                    enter, before = near, moved(cube, axis, -1 if rate > 0 else 1)
                leave = min(leave, far)
            elif not low <= 0 <= low + 1:
                leave = -1
        if enter < leave or (enter == leave and "open-boxes" not in WORDS):
            yield enter, cube, before


def stops(material: Json) -> bool:
    if "past-plants" in WORDS and not material["cube"]:
        return False
    if "through-glass" in WORDS and not material["opaque"]:
        return False
    return material["pickable"] or "stops-at-water" in WORDS


def cast(ray: Json, chunks: list[Json], palette: list[Json]) -> Json | None:
    cubes = set()
    for chunk in chunks:
        xs, ys, zs = (range(low, high + 1) for low, high in zip(chunk["min"], chunk["max"]))
        cells = zip(itertools.product(zs, ys, xs), chunk["material"], strict=True)
        cubes |= {cell[::-1] for cell, material in cells if material and stops(palette[material - 1])}
    if not cubes or "never-hits" in WORDS:
        return None
    start = [number(Fraction(s)) for s in ray["from"]]
    direction = [number(Fraction(float(d))) for d in ray["dir"]]
    if WORDS & {"boxes", "open-boxes"}:
        first = min(boxes(start, direction, cubes), key=lambda step: step[:2], default=None)
    else:
        first = next(walk(start, direction, cubes), None)
    if first is None:
        return None
    time, cell, before = first
    distance = number(float(time) * math.hypot(*direction))
    limit = math.inf if "ignores-max" in WORDS else float(ray["max"])
    if distance > limit or (distance == limit and "short" in WORDS):
        return None
    hit = {"distance": distance, "cell": cell, "before": before}
    if "no-length" in WORDS:
        hit["distance"] = float(time)
    if "to-centre" in WORDS:
        hit["distance"] = math.hypot(*(c - s + 0.5 for c, s in zip(cell, start)))
    if "before-is-cell" in WORDS:
        hit["before"] = cell
    if "before-is-behind" in WORDS and before:
        hit["before"] = [2 * c - b for c, b in zip(cell, before)]
    if "cell-is-before" in WORDS and before:
        hit["cell"] = before
    if "no-before" in WORDS:
        del hit["before"]
    return hit


def main() -> None:
    if not WORDS <= {*CHOICES, *MISTAKES}:
        words = "\n".join(f"  {name:<18} {what}" for name, what in (CHOICES | MISTAKES).items())
        sys.exit(f"usage: cube_picker.py [CHOICE...] [MISTAKE]\n{words}")
    palettes: dict[int, list[Json]] = {}
    for line in sys.stdin:
        reply: Json = {"ok": None}
        match json.loads(line, parse_float=str):  # A position has more digits than a float.
            case {"hello": _}:
                reply = {"ok": {"protocol": 1, "stages": ["picker"], "declares": declares()}}
            case {"reset": _}:
                palettes.clear()
            case {"new": {"id": instance, "world": world}}:
                palettes[instance] = world["materials"]
            case {"picker.cast_cubes": {"id": instance, "ray": ray, "chunks": chunks}}:
                reply = {"ok": cast(ray, chunks, palettes[instance])}
            case _:
                reply = {"unsupported": True}
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
