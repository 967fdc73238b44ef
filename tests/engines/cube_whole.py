"""A whole block game: `redig fuzz --engine "python3 tests/engines/cube_whole.py [CHOICE...] [MISTAKE]"`.

It has no meshes: rays walk through its blocks, and break ties along z, then y, then x.
"""

import itertools
import json
import math
import sys
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

Cell = tuple[int, ...]
Json = dict[str, Any]

CHOICES = {
    "unloaded": "rays hit blocks that are not loaded too",
    "terse": "a hit has only its `cell` and `normal`",
    "slabs": "what is no cube fills the lower half of its cell",
}
MISTAKES = {
    "fill-stops-short": "a fill leaves out its highest x",
    "block-keeps-material": "a block over a solid one changes nothing",
    "ground-too-low": "the ground lacks its top layer",
    "ray-ignores-edits": "rays see the bare terrain",
    "through-glass": "only what is opaque stops a ray",
    "normal-inward": "a hit's normal points along the ray",
    "before-is-above": "`before` is always on top of the cube",
    "hits-first-material": "every hit names the first material",
    "point-is-centre": "a hit's point is the middle of its cube",
    "chunk-truncates": "a hit's chunk is rounded towards zero",
}
DECLARES = {
    "surface": "cubes",
    "any_material": True,
    "ops": ["block", "fill", "probe", "ray", "load"],
    "terrains": ["flat", "empty"],
    "chunks": [2, 3, 4, 5, 8],
    "range": 1 << 20,  # Points are written as floats.
    "region": 4096,
    "bad_numbers": False,
}
WORDS = set(sys.argv[1:])


def cells(low: Sequence[int], high: Sequence[int]) -> Iterator[Cell]:
    return itertools.product(*(range(a, b + 1) for a, b in zip(low, high)))


def walk(start: list[Fraction], direction: list[Fraction]) -> Iterator[tuple[Fraction, Fraction, Cell, Cell | None]]:
    """When the ray enters and leaves each cell, that cell, and the one before."""
    cell = tuple(map(math.floor, start))
    due = {a: (cell[a] + (direction[a] > 0) - start[a]) / direction[a] for a in (2, 1, 0) if direction[a]}
    enter, before = Fraction(0), None
    while True:
        axis = min(due, key=due.__getitem__)
        yield enter, due[axis], cell, before
        enter, before = due[axis], cell
        cell = (*cell[:axis], cell[axis] + (1 if direction[axis] > 0 else -1), *cell[axis + 1 :])
        due[axis] += 1 / abs(direction[axis])


class World:
    def __init__(self, settings: Json) -> None:
        self.settings = settings
        self.materials = {material["name"]: material for material in settings["materials"]}
        self.first = settings["materials"][0]["name"]
        self.ground = settings["origin"][1] + Fraction(settings["height"]) - ("ground-too-low" in WORDS)
        self.blocks: dict[Cell, str] = {}
        self.loaded: set[Cell] = set()

    def chunk(self, cell: Sequence[int]) -> Cell:
        return tuple(c // self.settings["chunk"] for c in cell)

    def terrain(self, cell: Cell) -> str:
        return self.first if self.settings["terrain"] == "flat" and cell[1] < self.ground else "air"

    def material(self, cell: Cell) -> str:
        return self.blocks.get(cell) or self.terrain(cell)

    def fill(self, low: Cell, high: Cell, material: str) -> None:
        self.blocks |= dict.fromkeys(cells(low, high), material)
        if self.settings["autoload"]:
            self.loaded.update(cells(self.chunk([c - 1 for c in low]), self.chunk([c + 1 for c in high])))

    def stops(self, name: str) -> bool:
        if name == "air" or ("through-glass" in WORDS and not self.materials[name]["opaque"]):
            return False
        return self.materials[name]["pickable"]

    def ray(self, ray: Json) -> Json:
        start = [Fraction(s) for s in ray["from"]]
        direction = [Fraction(float(d)) for d in ray["dir"]]
        longest = max(map(abs, direction))
        direction = [d / longest for d in direction]
        length = math.hypot(*direction)
        signs = [(d > 0) - (d < 0) for d in direction]
        last = [max((chunk[a] * signs[a] for chunk in self.loaded), default=0) for a in range(3)]
        for time, leave, cell, before in walk(start, direction):
            past = any(c * sign > end for c, sign, end in zip(self.chunk(cell), signs, last))
            if past or time * length > float(ray["max"]):
                break
            name = self.terrain(cell) if "ray-ignores-edits" in WORDS else self.material(cell)
            if not self.stops(name) or not ("unloaded" in WORDS or self.chunk(cell) in self.loaded):
                continue
            normal = before and [b - c for b, c in zip(before, cell)]
            above = start[1] + time * direction[1] - cell[1] - Fraction(1, 2)
            if "slabs" in WORDS and not self.materials[name]["cube"] and above > 0:
                if above + (leave - time) * direction[1] > 0:
                    continue
                time -= above / direction[1]
                normal, before = [0, 1, 0], (cell[0], cell[1] + 1, cell[2])
                if time * length > float(ray["max"]):
                    break
            point = [float(s + time * d) for s, d in zip(start, direction)]
            hit = {"distance": time * length, "point": point, "chunk": self.chunk(cell), "material": name}
            hit |= {"cell": cell, "before": before, "normal": normal}
            return {"hit": True} | self.told(hit)
        return {"hit": False}

    def told(self, hit: Json) -> Json:
        """The hit as this variant answers it."""
        x, y, z = hit["cell"]
        if "normal-inward" in WORDS and hit["normal"]:
            hit["normal"] = [-part for part in hit["normal"]]
        if "before-is-above" in WORDS:
            hit["before"] = (x, y + 1, z)
        if "hits-first-material" in WORDS:
            hit["material"] = self.first
        if "point-is-centre" in WORDS:
            hit["point"] = (x + 0.5, y + 0.5, z + 0.5)
        if "chunk-truncates" in WORDS:
            hit["chunk"] = [int(c / self.settings["chunk"]) for c in (x, y, z)]
        fields = ("cell", "normal") if "terse" in WORDS else hit
        return {field: hit[field] for field in fields if hit[field] is not None}

    def apply(self, kind: str, op: Json) -> Json:
        match kind:
            case "block":
                cell = tuple(op["cell"])
                material = op["material"] if op["solid"] else "air"
                if "block-keeps-material" in WORDS and op["solid"] and self.material(cell) != "air":
                    material = self.material(cell)
                self.fill(cell, cell, material)
            case "fill":
                x, y, z = op["max"]
                self.fill(op["min"], (x - ("fill-stops-short" in WORDS), y, z), op["material"])
            case "load":
                self.loaded.update(cells(self.chunk(op["min"]), self.chunk(op["max"])))
            case "probe":
                material = self.material(tuple(op["cell"]))
                return {"solid": material != "air", "material": material}
            case "ray":
                return self.ray(op)
        return {}


def main() -> None:
    if not WORDS <= {*CHOICES, *MISTAKES}:
        words = "\n".join(f"  {name:<21} {what}" for name, what in (CHOICES | MISTAKES).items())
        sys.exit(f"usage: cube_whole.py [CHOICE...] [MISTAKE]\n{words}")
    worlds: dict[int, World] = {}
    for line in sys.stdin:
        reply: Json = {"ok": None}
        match json.loads(line, parse_float=str):  # A position has more digits than a float.
            case {"hello": _}:
                reply = {"ok": {"protocol": 1, "stages": ["whole"], "declares": DECLARES}}
            case {"reset": _}:
                worlds.clear()
            case {"new": {"id": instance, "world": settings}}:
                worlds[instance] = World(settings)
            case {"whole.apply": {"id": instance, "op": op}}:
                reply = {"ok": worlds[instance].apply(*op.popitem())}
            case _:
                reply = {"unsupported": True}
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
