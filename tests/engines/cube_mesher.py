"""A mesher of cubes: `redig fuzz --engine "python3 tests/engines/cube_mesher.py [CHOICE...] [MISTAKE]"`.

Plainly it draws two triangles for each face that can be seen. It stays right with any of the choices.
"""

import functools
import itertools
import json
import math
import random
import sys
from collections.abc import Iterator
from typing import Any

Cell = tuple[int, ...]
Point = tuple[float, ...]
Json = dict[str, Any]
Polygon = tuple[list[Point], Point, int]  # Anticlockwise corners, a normal and a material.

CHOICES = {
    "greedy": "merges faces into rectangles",
    "other-diagonal": "cuts a quad the other way",
    "fan": "cuts a quad into four round its centre",
    "t-junctions": "cuts a quad into three, with a vertex a third of the way along the diagonal",
    "shared": "triangles share equal vertices",
    "shuffled": "triangles come in no order",
    "normals": "gives normals",
    "ao": "gives an attribute that counts the solid cells round a vertex",
    "upper": "the upper chunk draws the faces between two",
    "lower": "the lower chunk draws them",
    "hidden": "draws hidden faces too",
    "inner-glass": "draws the faces between two cubes of glass",
    "halo-0": "sees no neighbour, so draws each of its faces on the border; not with `upper` or `lower`",
    "halo-2": "asks for more than it reads",
    "slabs": "draws what is no cube as a half box, not as crossed quads",
    "palette": "knows only its own materials",
    "one-material": "declares no palette, and gives no materials",
    "chunk-8": "has one chunk size",
}
MISTAKES = {
    "draws-nothing": "every mesh is empty",
    "twin-missing": "one triangle of a quad is drawn twice, and the other not at all",
    "bow-tie": "the two triangles of a quad are cut along different diagonals",
    "half-covered": "the top of a cube has one triangle",
    "off-by-one": "a face that looks up an axis is drawn at the low end of its cube",
    "centred": "a cube is drawn round its sample",
    "wrong-material": "materials count from 0",
    "reversed-normals": "normals point into the cube",
    "clockwise": "triangles are wound the other way",
    "back-faces": "each face is drawn from both sides",
    "glass-hides": "any cube hides a face",
    "merges-materials": "with `greedy`, a rectangle grows over any material",
    "border-twice": "both chunks draw the faces between them",
    "border-never": "neither does",
    "tall-plants": "a plant reaches out of its cell",
}
PALETTE = [
    {"name": "stone"},
    {"name": "dirt"},
    {"name": "glass", "opaque": False},
    {"name": "water", "opaque": False, "pickable": False},
    {"name": "fern", "opaque": False, "cube": False},
]
WORDS = set(sys.argv[1:])
HALO = 0 if "halo-0" in WORDS else 2 if "halo-2" in WORDS else 1
SIDES = list(itertools.product(range(3), (-1, 1)))


def declares() -> Json:
    declared: Json = {"surface": "cubes", "halo": HALO, "region": 4096}
    declared["chunks"] = [8] if "chunk-8" in WORDS else [2, 3, 4, 5]
    declared["ops"] = ["sphere", "box", "block", "fill", "write", "base", "undo", "clear", "load", "unload"]
    declared["ops"] += ["frame", "camera", "ray", "pick", "overlap", "cull"]
    declared["modes"] = ["add", "union", "subtract", "paint"]
    if "palette" in WORDS:
        declared["materials"] = PALETTE
    elif "one-material" not in WORDS:
        declared["any_material"] = True
    return declared


def rotate(point: tuple, axis: int) -> tuple:
    """Moves the first coordinate to `axis`, and keeps the handedness."""
    return point[-axis:] + point[:-axis]


def quad(axis: int, step: int, plane: float, low: Point, high: Point, material: int) -> Polygon:
    ring = [low, (high[0], low[1]), high, (low[0], high[1])]
    return [rotate((plane, u, v), axis) for u, v in ring[::step]], rotate((step, 0, 0), axis), material


def rectangles(faces: dict[Cell, int]) -> Iterator[tuple[Cell, Cell, int]]:
    """Covers the faces in one plane, and empties `faces`."""

    def joins(at: Cell, material: int) -> bool:
        return "greedy" in WORDS and at in faces and (faces[at] == material or "merges-materials" in WORDS)

    while faces:
        (u, v), material = min(faces.items())
        end_u, end_v = u + 1, v + 1
        while joins((u, end_v), material):
            end_v += 1
        while all(joins((end_u, row), material) for row in range(v, end_v)):
            end_u += 1
        for at in itertools.product(range(u, end_u), range(v, end_v)):
            del faces[at]
        yield (u, v), (end_u, end_v), material


def plant(cell: Cell, material: int) -> Iterator[Polygon]:
    if "slabs" in WORDS:
        for axis, step in SIDES:
            low, high = (rotate(corner, -axis) for corner in (cell, (cell[0] + 1, cell[1] + 0.5, cell[2] + 1)))
            yield quad(axis, step, high[0] if step > 0 else low[0], low[1:], high[1:], material)
        return
    x, y, z = cell
    top = y + (1.25 if "tall-plants" in WORDS else 1)
    for (near, far), step in itertools.product(((0, 1), (1, 0)), (1, -1)):
        ring = [(x, y, z + near), (x + 1, y, z + far), (x + 1, top, z + far), (x, top, z + near)]
        yield ring[::step], (step * (near - far) * math.sqrt(0.5), 0, step * math.sqrt(0.5)), material


def triangles(corners: list[Point], normal: Point) -> list[tuple[Point, ...]]:
    a, b, c, d = corners[1:] + corners[:1] if "other-diagonal" in WORDS else corners
    if "twin-missing" in WORDS:
        return [(a, b, c), (a, b, c)]
    if "bow-tie" in WORDS:
        return [(a, b, c), (b, c, d)]
    if "half-covered" in WORDS and normal[1] > 0:
        return [(a, b, c)]
    if "clockwise" in WORDS:
        return [(a, c, b), (a, d, c)]
    if "back-faces" in WORDS:
        return [(a, b, c), (a, c, d), (a, c, b), (a, d, c)]
    if "fan" in WORDS:
        centre = tuple((p + q) / 2 for p, q in zip(a, c))
        return [(a, b, centre), (b, c, centre), (c, d, centre), (d, a, centre)]
    if "t-junctions" in WORDS:
        third = tuple(p + (q - p) / 3 for p, q in zip(a, c))
        return [(a, b, third), (b, c, third), (a, c, d)]
    return [(a, b, c), (a, c, d)]


class Chunk:
    """The solid cells of a chunk and its halo, by offset from its lowest cell."""

    def __init__(self, palette: list[Json], numbers: tuple[int, ...]) -> None:
        self.kinds = dict(enumerate(palette, 1))
        self.size = round(math.cbrt(len(numbers))) - 2 * HALO
        cells = itertools.product(range(-HALO, self.size + HALO), repeat=3)
        self.solid = {cell[::-1]: number for cell, number in zip(cells, numbers, strict=True) if number}

    def shows(self, own: int, other: int | None) -> bool:
        if other is None or "hidden" in WORDS or not self.kinds[other]["cube"]:
            return True
        if self.kinds[other]["opaque"] or "glass-hides" in WORDS:
            return False
        return own != other or "inner-glass" in WORDS

    def owns(self, along: int, plane: int) -> bool:
        if "upper" in WORDS:
            return 0 <= plane < self.size
        if "lower" in WORDS:
            return 0 < plane <= self.size
        if "border-twice" in WORDS:
            return 0 <= plane <= self.size
        if "border-never" in WORDS:
            return 0 < plane < self.size
        return 0 <= along < self.size

    def polygons(self) -> Iterator[Polygon]:
        planes: dict[Cell, dict[Cell, int]] = {}
        for cell, material in self.solid.items():
            if not self.kinds[material]["cube"]:
                if 0 <= min(cell) and max(cell) < self.size:
                    yield from plant(cell, material)
                continue
            for axis, step in SIDES:
                along, u, v = rotate(cell, -axis)
                plane = along + (step > 0 and "off-by-one" not in WORDS)
                if not (0 <= u < self.size and 0 <= v < self.size and self.owns(along, plane)):
                    continue
                if self.shows(material, self.solid.get(rotate((along + step, u, v), axis))):
                    planes.setdefault((axis, step, plane), {})[u, v] = material
        for (axis, step, plane), faces in planes.items():
            for low, high, material in rectangles(faces):
                yield quad(axis, step, plane, low, high, material)

    def occlusion(self, point: Point) -> int:
        return sum(cell in self.solid for cell in itertools.product(*((round(p) - 1, round(p)) for p in point)))


@functools.lru_cache(maxsize=4096)  # Checks mesh the same samples many times.
def mesh(palette: str, numbers: tuple[int, ...]) -> Json:
    chunk = Chunk(json.loads(palette), numbers)
    drawn = [
        [(point, normal, material) for point in triangle]
        for corners, normal, material in chunk.polygons()
        for triangle in triangles(corners, normal)
    ]
    if "shuffled" in WORDS:
        random.shuffle(drawn)
    vertices = [] if "draws-nothing" in WORDS else list(itertools.chain(*drawn))
    indices = list(range(len(vertices)))
    if "shared" in WORDS:
        places: dict[tuple, int] = {}
        indices = [places.setdefault(vertex, len(places)) for vertex in vertices]
        vertices = list(places)
    shift = 0.5 if "centred" in WORDS else 0
    result: Json = {"positions": [[p - shift for p in point] for point, _, _ in vertices], "indices": indices}
    if "one-material" not in WORDS:
        result["material"] = [material - ("wrong-material" in WORDS) for _, _, material in vertices]
    if "normals" in WORDS:
        result["normals"] = [normal for _, normal, _ in vertices]
    if "reversed-normals" in WORDS:
        result["normals"] = [[-part for part in normal] for _, normal, _ in vertices]
    if "ao" in WORDS:
        result["attributes"] = {"ao": [chunk.occlusion(point) for point, _, _ in vertices]}
    return result


def main() -> None:
    if not WORDS <= {*CHOICES, *MISTAKES}:
        words = "\n".join(f"  {name:<18} {what}" for name, what in (CHOICES | MISTAKES).items())
        sys.exit(f"usage: cube_mesher.py [CHOICE...] [MISTAKE]\n{words}")
    palettes: dict[int, str] = {}
    for line in sys.stdin:
        reply: Json = {"ok": None}
        match json.loads(line):
            case {"hello": _}:
                reply = {"ok": {"protocol": 1, "stages": ["mesher"], "declares": declares()}}
            case {"reset": _}:
                palettes.clear()
            case {"new": {"id": instance, "world": world}}:
                palettes[instance] = json.dumps(world["materials"])
            case {"mesher.mesh": {"id": instance, "samples": samples}}:
                reply = {"ok": mesh(palettes[instance], tuple(samples["material"]))}
            case _:
                reply = {"unsupported": True}
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
