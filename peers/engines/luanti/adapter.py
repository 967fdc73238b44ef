"""Luanti as a whole engine. Each argument is a setting of the server, as NAME=VALUE, or `without=MAPGEN`.

The mod in game/mods/adapter answers the calls. This starts, restarts and kills its server.
"""

import json
import math
import sys
import tempfile
from pathlib import Path
from typing import Any

import server

Json = dict[str, Any]

CLEAR = ["glass", "leaves", "lamp", "water"]
MAPGENS = ["v7", "v5", "valleys", "carpathian", "fractal", "v6"]
DECLARES = {
    "surface": "cubes",
    "materials": [
        {"name": name, "opaque": name not in CLEAR, "pickable": name != "water"} for name in ["stone", "dirt", *CLEAR]
    ],
    "ops": ["block", "fill", "write", "load", "unload", "frame", "save", "crash", "reopen", "probe", "ray"],
    # Not `empty`: sunlight would reach the bottom of what is generated, where Luanti guesses it too.
    "terrains": ["flat", "own"],
    "chunks": [16],
    "needs_load": True,
    # One layer of map chunks. Luanti guesses the sunlight from what is above until that is generated.
    "columns": [-16, 31],
    "workers": True,
    # Light crosses into a map block only once its neighbour is loaded.
    "margin": 1,
    "fades": {"day": 1, "night": 1},
    "bad_numbers": False,
    "region": 1 << 17,
    # The map ends at 31,000, and rays are in f32.
    "range": 30000,
    "tolerance": {"distance": 0.02},
}
HELLO = {"protocol": 1, "stages": ["whole"], "declares": DECLARES, "batches": True}


def map_settings(world: Json) -> Json:
    ground = world["origin"][1] + math.ceil(world["height"]) - 1
    mapgen = MAPGENS[world["seed"] % len(MAPGENS)]
    terrains: dict[str, Json] = {
        "flat": {
            "mg_name": "flat",
            "mg_flags": "light,nocaves,nodungeons",
            "mgflat_ground_level": ground,
            "water_level": -100,
        },
        "own": {"mg_name": "v7" if f"without={mapgen}" in sys.argv else mapgen},
    }
    names = ",".join(material["name"] for material in world["materials"])
    return {**terrains[world["terrain"]], "fixed_map_seed": world["seed"], "redig_materials": names, "chunksize": 3}


class World:
    def __init__(self, world: Json) -> None:
        self.folder = tempfile.TemporaryDirectory(prefix="redig-luanti-")
        self.settings = map_settings(world) | dict(setting.split("=", 1) for setting in sys.argv[1:])
        self.loads: list[bytes] = []
        self.start()

    def start(self) -> None:
        self.server = server.start(Path(self.folder.name), [server.HERE / "game/mods/adapter"], self.settings)

    def ask(self, line: bytes) -> bytes:
        assert self.server.stdin and self.server.stdout
        self.server.stdin.write(line)
        self.server.stdin.flush()
        return self.server.stdout.readline() or sys.exit(f"the server ended with status {self.server.wait()}")

    def kill(self) -> None:
        self.server.kill()
        self.server.communicate()

    def answer(self, line: bytes, op: Json) -> bytes:
        if "load" in op or "unload" in op:
            self.loads.append(line)
        if "crash" in op:
            self.kill()
            self.loads = []
        elif "reopen" in op:
            # At the end of its input, the mod shuts the server down.
            self.server.communicate()
        else:
            return self.ask(line)
        self.start()
        for load in self.loads:
            self.ask(load)
        return self.ask(b'{"whole.apply": {"op": {"settle": {}}}}\n')


def main() -> None:
    world = None
    try:
        for line in sys.stdin.buffer:
            reply = b'{"unsupported": true}\n'
            match json.loads(line):
                case {"hello": _}:
                    reply = json.dumps({"ok": HELLO}).encode() + b"\n"
                case {"new": {"world": header}}:
                    if world:
                        world.kill()
                    world, reply = World(header), b"{}\n"
                case {"whole.apply": {"op": op}} if world:
                    reply = world.answer(line, op)
                case {"whole.read": _} if world:
                    reply = world.ask(line)
            sys.stdout.buffer.write(reply)
            sys.stdout.buffer.flush()
    finally:
        if world:
            world.kill()


if __name__ == "__main__":
    main()
