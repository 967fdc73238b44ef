"""Connects a block game to redig. Make the functions of `Game` call your engine, and run `redig doctor`."""

import itertools
import json
import sys
from collections.abc import Iterator
from typing import Any

Cell = tuple[int, int, int]
Json = dict[str, Any]
# Four corners, anticlockwise as seen from the air, and a material.
Quad = tuple[list[Cell], str]

CHUNK = 16
MATERIALS: list[Json] = [{"name": "stone"}, {"name": "glass", "opaque": False}]
DECLARES = {
    "surface": "cubes",
    "materials": MATERIALS,
    "chunks": [CHUNK],
    # Add "own" to test the terrain that your engine generates.
    "terrains": ["empty"],
    "ops": ["block", "fill", "load", "unload"],
    # redig loads a chunk before editing it.
    "needs_load": True,
    "bad_numbers": False,
    "range": 1_000_000,
    "region": 8192,
}


class Game:
    """A placeholder for your engine. y is up, and cell c is the cube from c to c + 1."""

    def __init__(self, world: Json) -> None:
        """Creates a world that shares no state with the last one. `world` has the terrain and the seed."""
        self.blocks: dict[Cell, dict[Cell, str]] = {}
        self.loaded: set[Cell] = set()

    def load(self, chunk: Cell) -> None:
        """The chunk may already be loaded."""
        self.loaded.add(chunk)

    def unload(self, chunk: Cell) -> None:
        """The chunk might not be loaded. Its edits must survive until it is loaded again."""
        self.loaded.discard(chunk)

    def set_block(self, cell: Cell, material: str) -> None:
        self.blocks.setdefault(chunk_of(cell), {})[cell] = material

    def settle(self) -> None:
        """Runs frames until no chunk is waiting to be loaded or meshed."""

    def get_block(self, cell: Cell) -> str | None:
        """Returns None if the cell is not loaded. Must not load any chunk."""
        chunk = chunk_of(cell)
        return self.blocks.get(chunk, {}).get(cell, "air") if chunk in self.loaded else None

    def quads(self, chunk: Cell) -> Iterator[Quad]:
        """The quads now drawn for a chunk, in world coordinates. Return your existing mesh, and do not remesh."""
        blocks = self.blocks.get(chunk, {}) if chunk in self.loaded else {}
        for (x, y, z), material in blocks.items():
            for (dx, dy, dz), corners in SIDES.items() if material != "air" else []:
                if self.get_block((x + dx, y + dy, z + dz)) != "stone":
                    yield [(x + a, y + b, z + c) for a, b, c in corners], material


SIDES = {
    (1, 0, 0): [(1, 0, 0), (1, 1, 0), (1, 1, 1), (1, 0, 1)],
    (-1, 0, 0): [(0, 0, 0), (0, 0, 1), (0, 1, 1), (0, 1, 0)],
    (0, 1, 0): [(0, 1, 0), (0, 1, 1), (1, 1, 1), (1, 1, 0)],
    (0, -1, 0): [(0, 0, 0), (1, 0, 0), (1, 0, 1), (0, 0, 1)],
    (0, 0, 1): [(0, 0, 1), (1, 0, 1), (1, 1, 1), (0, 1, 1)],
    (0, 0, -1): [(0, 0, 0), (0, 1, 0), (1, 1, 0), (1, 0, 0)],
}

# The rest is redig's protocol: one JSON line per request and response. Print other output to standard error.


def chunk_of(cell: Cell) -> Cell:
    return cell[0] // CHUNK, cell[1] // CHUNK, cell[2] // CHUNK


def each(region: Json, size: int = 1, pad: int = 0) -> Iterator[Cell]:
    """The cells of a region, with x varying fastest. Given a chunk size, the region's chunks."""
    xs, ys, zs = (
        range((low - pad) // size, (high + pad) // size + 1)
        for low, high in zip(region["min"], region["max"], strict=True)
    )
    return ((x, y, z) for z, y, x in itertools.product(zs, ys, xs))


def apply(game: Game, op: Json) -> Json:
    """Runs one operation. To support another, such as `ray`, add it here and to `ops`."""
    match op:
        case {"block": {"cell": [x, y, z], "material": material}}:
            game.set_block((x, y, z), material)
        case {"fill": fill}:
            for cell in each(fill):
                game.set_block(cell, fill["material"])
        case {"load": region}:
            for chunk in each(region, CHUNK):
                game.load(chunk)
        case {"unload": region}:
            for chunk in each(region, CHUNK):
                game.unload(chunk)
        case {"settle": _}:
            game.settle()
    return {}


def mesh(game: Game, chunk: Cell, numbers: dict[str | None, int]) -> Json:
    origin = [CHUNK * axis for axis in chunk]
    quads = list(game.quads(chunk))
    return {
        "origin": origin,
        "positions": [[x - origin[0], y - origin[1], z - origin[2]] for corners, _ in quads for x, y, z in corners],
        "indices": [4 * quad + corner for quad in range(len(quads)) for corner in (0, 1, 2, 0, 2, 3)],
        "material": [numbers[material] for _, material in quads for _ in range(4)],
    }


def main() -> None:
    for line in sys.stdin:
        reply: Json = {"ok": None}
        match json.loads(line):
            case {"hello": _}:
                reply["ok"] = {"protocol": 1, "stages": ["whole"], "declares": DECLARES}
            case {"new": {"world": world}}:
                game = Game(world)
                # Air is 0, and the world's materials are numbered from 1.
                names = ["air"] + [material["name"] for material in world["materials"]]
                numbers: dict[str | None, int] = {name: number for number, name in enumerate(names)}
            case {"whole.apply": {"op": op}}:
                reply["ok"] = apply(game, op)
            case {"whole.read": {"region": region}}:
                reply["ok"] = {"material": [numbers.get(game.get_block(cell)) for cell in each(region)]}
            case {"whole.drawn": {"region": region}}:
                reply["ok"] = [mesh(game, chunk, numbers) for chunk in each(region, CHUNK, 1)]
            case _:
                reply = {"unsupported": True}
        print(json.dumps(reply), flush=True)


if __name__ == "__main__":
    main()
