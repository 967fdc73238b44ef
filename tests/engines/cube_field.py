"""A field with materials, or a marker: `redig fuzz --engine "python3 tests/engines/cube_field.py STAGE [WORD...]"`.

The field keeps its edits in a list, and the samples that it has worked out since the last change.
"""

import itertools
import json
import math
import sys
from collections.abc import Iterator, Sequence
from typing import Any

Cell = tuple[int, ...]
Json = dict[str, Any]
Sample = tuple[float, str]  # A density, and the name of a material.

CHOICES = {
    "field": "it is the field",
    "marker": "it is the marker, and marks the chunks of a changed cube's 26 neighbours",
    "smooth": "the field is of smooth worlds, not of cubes",
    "one-material": "the field declares no palette, and leaves `field.materials` out",
    "six": "the marker knows six neighbours, and says so",
}
MISTAKES = {
    "fill-stops-short": "a fill leaves out its highest x",
    "paint-skips-air": "paint sets only solid samples",
    "air-forgets": "setting air resets the material",
    "undo-keeps-paint": "undo does not take back paint",
    "reopen-sorts-names": "the save numbers the materials by name",
    "base-on-top": "a base lies over the edits",
    "write-z-fastest": "a write is read in the wrong order",
    "blends-cubes": "`evaluate` interpolates between cubes",
    "hides-materials": "it declares a palette, but leaves `field.materials` out",
    "undeclared-six": "the marker knows six neighbours, and does not say so",
    "own-chunk": "the marker marks only the chunk of the cube",
    "solid-only": "the marker does not compare materials",
}
WORDS = set(sys.argv[1:])
AROUND = list(itertools.product((-1, 0, 1), repeat=3))


def declares() -> Json:
    declared: Json = {"chunks": [2, 3, 4, 5], "region": 4096, "any_material": "one-material" not in WORDS}
    declared["surface"] = "marching_cubes" if "smooth" in WORDS else "cubes"
    declared["ops"] = ["sphere", "box", "block", "fill", "write", "base", "undo", "clear", "reopen", "probe"]
    declared["ops"] += ["evaluate", "load", "unload", "frame", "ray"]
    declared["modes"] = ["add", "union", "subtract", "paint"]
    declared["occlusion"] = "six" not in WORDS
    if "field" in WORDS:
        declared |= {"terrains": ["flat", "empty"], "range": 4096, "bad_numbers": False}
    return declared


def clamp(value: float) -> float:
    return max(-8, min(8, value))


def fixed(value: float) -> float:
    """Rounds to 2^-16, so that sums are exact and their order cannot show."""
    return round(value * 65536) / 65536


def cells(low: Sequence[int], high: Sequence[int]) -> Iterator[Cell]:
    """In the order of samples: x fastest."""
    xs, ys, zs = (range(a, b + 1) for a, b in zip(low, high))
    return ((x, y, z) for z in zs for y in ys for x in xs)


def pasted(samples: Json) -> dict[Cell, Sample]:
    """What a `base` or a `write` sets. As a material, "air" leaves the one that was there."""
    places = list(cells(samples["min"], [low + size - 1 for low, size in zip(samples["min"], samples["size"])]))
    if "write-z-fastest" in WORDS:
        places.sort()
    rounded = (d and math.copysign(max(2**-16, fixed(min(abs(d), 1e9))), d) for d in samples["density"])
    return dict(zip(places, zip(rounded, samples.get("material") or itertools.repeat("air"))))


def over(under: Sample, sample: Sample) -> Sample:
    return sample[0], under[1] if sample[1] == "air" and "air-forgets" not in WORDS else sample[1]


def signed_distance(brush: Json, point: Sequence[float]) -> float:
    if "half" not in brush:
        return math.dist(point, brush["at"]) - brush["radius"]
    outside = [abs(p - at) - half for p, at, half in zip(point, brush["at"], brush["half"])]
    return math.hypot(*(max(o, 0) for o in outside)) + min(max(outside), 0)


def brushed(under: Sample, brush: Json, point: Sequence[float]) -> Sample:
    density, material = under
    sd = signed_distance(brush, point)
    match brush["mode"]:
        case "add":
            t = min(1, max(sd, 0) / brush["falloff"] if "half" in brush else 1 + sd / brush["radius"])
            density += fixed(brush["strength"] * (1 - t * t * (3 - 2 * t)))
        case "union" if sd < brush["falloff"]:
            density = max(density, clamp(-sd))
        case "subtract" if sd < brush["falloff"]:
            density = min(density, clamp(sd))
        case "paint" if density <= 0 and "paint-skips-air" in WORDS:
            return under
    if sd < 0 and brush["mode"] in ("union", "paint"):
        material = brush.get("material", material)
    return fixed(density), material


class Field:
    def __init__(self, world: Json) -> None:
        self.world = world
        self.names = [material["name"] for material in world.get("materials", [{"name": "stone"}])]
        self.base: dict[Cell, Sample] = {}
        self.edits: list[tuple[Json | None, dict[Cell, Sample]]] = []  # A brush, or samples.
        self.known: dict[Cell, Sample] = {}

    def flat(self, point: Sequence[float]) -> float:
        if self.world["terrain"] == "empty":
            return -8
        return clamp(fixed(self.world["height"]) - (point[1] - self.world["origin"][1]))

    def terrain(self, cell: Cell) -> Sample:
        return self.base.get(cell) or (self.flat(cell), self.names[0])

    def edited(self, sample: Sample, cell: Cell, point: Sequence[float]) -> Sample:
        for brush, samples in self.edits:
            if cell in samples:
                sample = over(sample, samples[cell])
            elif brush and math.dist(point, brush["at"]) < brush["reach"]:
                sample = brushed(sample, brush, point)
        return self.base.get(cell, sample) if "base-on-top" in WORDS else sample

    def read(self, region: Json) -> list[Sample]:
        asked = list(cells(region["min"], region["max"]))
        self.known |= {cell: self.edited(self.terrain(cell), cell, cell) for cell in asked if cell not in self.known}
        return [self.known[cell] for cell in asked]

    def evaluate(self, point: Sequence[float]) -> Json:
        low = [math.floor(p) for p in point]
        if not WORDS & {"smooth", "blends-cubes"}:
            point = low
        weights = {c: math.prod(1 - abs(p - a) for p, a in zip(point, c)) for c in cells(low, [a + 1 for a in low])}
        terrain = self.flat(point) + sum(w * (self.terrain(c)[0] - self.flat(c)) for c, w in weights.items())
        density = sum(w * self.edited((terrain, "air"), c, point)[0] for c, w in weights.items())
        return {"density": fixed(density), "offset": fixed(density - terrain)}  # Or `translation` sees the rounding.

    def apply(self, kind: str, edit: Json) -> None:
        if kind in ("sphere", "box"):
            size = math.hypot(*edit["half"]) if kind == "box" else edit["radius"]
            self.edits.append((edit | {"reach": size + edit["falloff"] + 1}, {}))
            return
        low, high = (edit["cell"], edit["cell"]) if kind == "block" else (edit["min"], edit["max"])
        if kind == "fill" and "fill-stops-short" in WORDS:
            high[0] -= 1
        material = edit.get("material", self.names[0] if edit.get("solid", True) else "air")
        self.edits.append((None, dict.fromkeys(cells(low, high), (-8 if material == "air" else 8, material))))

    def answer(self, call: str, args: Json) -> Json:
        if call not in ("field.read", "field.materials"):
            self.known.clear()
        match call:
            case "field.apply":
                self.apply(*args["edit"].popitem())
            case "field.write":
                self.edits.append((None, pasted(args["samples"])))
            case "field.base":
                self.base |= {cell: over(self.terrain(cell), new) for cell, new in pasted(args["base"]).items()}
            case "field.undo":
                brush = self.edits[-1][0] if self.edits else None
                if not (brush and brush["mode"] == "paint" and "undo-keeps-paint" in WORDS):
                    del self.edits[-1:]
            case "field.clear":
                self.edits.clear()
            case "field.reopen":
                if "reopen-sorts-names" in WORDS:
                    self.names.sort()
            case "field.read":
                return {"ok": [density for density, _ in self.read(args["region"])]}
            case "field.materials" if not WORDS & {"one-material", "hides-materials"}:
                numbers = {name: number for number, name in enumerate(self.names, 1)}
                return {"ok": [numbers.get(name, 1) for _, name in self.read(args["region"])]}
            case "field.probe":
                return {"ok": self.evaluate(args["cell"])}
            case "field.evaluate":
                return {"ok": self.evaluate(args["at"])}
            case _:
                return {"unsupported": True}
        return {"ok": None}


class Marker:
    def __init__(self, world: Json) -> None:
        self.size = world["chunk"]

    def answer(self, call: str, args: Json) -> Json:
        if call != "marker.compare":
            return {"unsupported": True}
        reach = 0 if "own-chunk" in WORDS else 1 if WORDS & {"six", "undeclared-six"} else 3
        steps = [step for step in AROUND if sum(map(abs, step)) <= reach]
        before, after = args["before"], args["after"]
        chunks = set()
        for cell, old, new in zip(cells(before["min"], before["max"]), before["material"], after["material"]):
            if bool(old) != bool(new) if "solid-only" in WORDS else old != new:
                chunks |= {tuple((c + s) // self.size for c, s in zip(cell, step)) for step in steps}
        asked = cells(*([c // self.size for c in args["cells"][end]] for end in ("min", "max")))
        return {"ok": {"chunks": [chunk for chunk in asked if chunk in chunks]}}


def main() -> None:
    stages = sorted(WORDS & {"field", "marker"})
    if not stages or not WORDS <= {*CHOICES, *MISTAKES}:
        words = "\n".join(f"  {name:<18} {what}" for name, what in (CHOICES | MISTAKES).items())
        sys.exit(f"usage: cube_field.py field|marker [CHOICE...] [MISTAKE]\n{words}")
    instances: dict[int, Field | Marker] = {}
    for line in sys.stdin:
        [(call, args)] = json.loads(line).items()
        reply: Json = {"ok": None}
        match call:
            case "hello":
                reply = {"ok": {"protocol": 1, "stages": stages, "declares": declares()}}
            case "reset":
                instances.clear()
            case "new":
                instances[args["id"]] = (Field if args["stage"] == "field" else Marker)(args["world"])
            case _:
                reply = instances[args["id"]].answer(call, args) if "id" in args else {"unsupported": True}
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
