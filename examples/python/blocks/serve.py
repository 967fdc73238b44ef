"""A block game, attached whole: `redig fuzz --engine "python3 examples/python/blocks/serve.py [BUG]"`.

This file is the adapter, and all that knows of redig. `--bugs` lists the bugs.
"""

import json
import math
import sys
from typing import Any

import bugs
from game import BLAST_REACH, Disk, Game
from grid import MATERIALS, OPAQUE, SIZE, Cell, Point, chunks_in, copy_region, moved, origin_of
from pick import pick
from terrain import Terrain
from view import View

Json = dict[str, Any]

DECLARES = {
    "surface": "cubes",
    "ops": [
        "block",
        "fill",
        "undo",
        "load",
        "unload",
        "view",
        "camera",
        "frame",
        "save",
        "crash",
        "reopen",
        "probe",
        "ray",
    ],
    "materials": [{"name": name, "opaque": number in OPAQUE} for number, name in enumerate(MATERIALS)][1:],
    "terrains": ["flat", "empty", "own"],
    "tools": [{"name": "blast", "reach": BLAST_REACH}],
    "chunks": [SIZE],
    "bad_numbers": False,
    "region": 1 << 15,
    # Positions are floats.
    "range": 1 << 20,
    "tolerance": {"distance": 1e-6},
}


def cell(value: list[int]) -> Cell:
    return value[0], value[1], value[2]


def point(value: list[float]) -> Point:
    return value[0], value[1], value[2]


class Adapter:
    def __init__(self, world: Json) -> None:
        self.world = world
        # A log may list any part of the palette, in any order, and redig numbers it by that.
        names = ["air"] + [material["name"] for material in world["materials"]]
        self.numbers = bytes(names.index(name) if name in names else 0 for name in MATERIALS).ljust(256, b"\0")
        self.game = self.start({})

    def start(self, disk: Disk) -> Game:
        origin = self.world["origin"]
        top = origin[1] + math.ceil(self.world["height"]) - 1
        return Game(Terrain(self.world["terrain"], self.world["seed"], top), disk, point(origin))

    def apply(self, op: Json) -> Json:
        game = self.game
        match op:
            case {"block": {"cell": at, "material": name}}:
                self.fill(cell(at), cell(at), name)
            case {"fill": {"min": low, "max": high, "material": name}}:
                self.fill(cell(low), cell(high), name)
            case {"tool": {"at": at}}:
                game.blast(cell(at))
            case {"undo": _}:
                game.undo()
            case {"load": {"min": low, "max": high}} if not game.view:
                game.request(chunks_in(cell(low), cell(high)))
            case {"unload": {"min": low, "max": high}} if not game.view:
                for chunk in chunks_in(cell(low), cell(high)):
                    game.unload(chunk)
            case {"view": {"radius": radius, "keep": keep}}:
                game.view = View(radius, keep) if radius else None
            case {"camera": {"at": at}}:
                game.camera = point(at)
            case {"frame": {"chunks": budget, "delay": delay}}:
                game.frame(budget, delay)
            case {"settle": _}:
                game.settle()
            case {"save": _}:
                game.save()
            case {"crash": _}:
                self.game = self.start(game.disk)
            case {"reopen": _}:
                game.save()
                self.game = self.start(game.disk)
                self.game.camera, self.game.view, self.game.history = game.camera, game.view, game.history
                self.game.request([*game.blocks, *game.to_load])
            case {"probe": {"cell": at}}:
                return {"material": MATERIALS[game.block(cell(at))]}
            case {"ray": {"from": start, "dir": direction, "max": length}}:
                hit = pick(game.blocks, point(start), point(direction), length)
                return {"hit": True, **vars(hit)} if hit else {"hit": False}
        return {}

    def fill(self, low: Cell, high: Cell, name: str) -> None:
        if self.world["autoload"] and not self.game.view:
            for chunk in chunks_in(low, high):
                self.game.load(chunk)
        self.game.fill(low, high, MATERIALS.index(name))

    def read(self, low: Cell, high: Cell) -> Json:
        count = math.prod(b - a + 1 for a, b in zip(low, high, strict=True))
        material: list[int | None] = [None] * count
        light = list(material)
        numbered = {chunk: blocks.translate(self.numbers) for chunk, blocks in self.game.blocks.items()}
        copy_region(numbered, low, high, material)
        copy_region(self.game.light, low, high, light)
        return {"material": material, "light": light}

    def drawn(self, low: Cell, high: Cell) -> list[Json]:
        meshes = ((chunk, self.game.meshes.get(chunk)) for chunk in chunks_in(moved(low, -1), moved(high, 1)))
        return [
            {
                "origin": origin_of(chunk),
                "positions": mesh.positions,
                "indices": mesh.indices,
                "material": [self.numbers[material] for material in mesh.material],
                "attributes": {"ao": mesh.ao},
            }
            for chunk, mesh in meshes
            if mesh and mesh.indices
        ]


def serve() -> None:
    adapters: dict[int, Adapter] = {}
    for line in sys.stdin:
        reply: Json = {"ok": None}
        match json.loads(line):
            case {"hello": _}:
                reply["ok"] = {"protocol": 1, "stages": ["whole"], "declares": DECLARES}
            case {"new": {"id": key, "world": world}}:
                adapters = {key: Adapter(world)}
            case {"whole.apply": {"id": key, "op": op}}:
                reply["ok"] = adapters[key].apply(op)
            case {"whole.read": {"id": key, "region": {"min": low, "max": high}}}:
                reply["ok"] = adapters[key].read(cell(low), cell(high))
            case {"whole.drawn": {"id": key, "region": {"min": low, "max": high}}}:
                reply["ok"] = adapters[key].drawn(cell(low), cell(high))
            case _:
                reply = {"unsupported": True}
        print(json.dumps(reply, separators=(",", ":")), flush=True)


def main() -> None:
    known = {bug.word: bug for bug in bugs.Bug}
    if sys.argv[1:] == ["--bugs"]:
        print("\n".join(f"{word:22} {bug.value}" for word, bug in known.items()))
    elif unknown := [word for word in sys.argv[1:] if word not in known]:
        sys.exit(f"there is no bug {unknown[0]!r}; --bugs lists them")
    else:
        bugs.switched_on.update(known[word] for word in sys.argv[1:])
        serve()


if __name__ == "__main__":
    main()
