"""A `field` stage with a channel beside density: each solid block wets its own sample.

With no argument it is a right engine. One argument names a mistake, which changes the channel and never a density.
"""

import json
import sys
from dataclasses import dataclass, field
from typing import Any

Cell = tuple[int, int, int]
Json = dict[str, Any]

MISTAKES = {
    "undo-stays-wet": "undo takes back the block, but not its wetness",
    "reopen-dries": "the save leaves the wetness out",
    "first-is-wetter": "the first block gets more water, so the order of edits shows",
    "short-list": "the channel lacks its last sample",
}
HELLO = {
    "protocol": 1,
    "stages": ["field"],
    "declares": {
        "ops": ["block", "undo", "clear", "reopen", "load", "unload", "frame"],
        "terrains": ["empty"],
        "range": 1 << 40,
        "region": 4096,
        "bad_numbers": False,
    },
}
SOLID, AIR = 8, -8


def sample(region: Json, values: dict[Cell, int], default: int) -> list[int]:
    """A number for each sample of the region: x fastest, then y, then z."""
    xs, ys, zs = (range(low, high + 1) for low, high in zip(region["min"], region["max"], strict=True))
    return [values.get((x, y, z), default) for z in zs for y in ys for x in xs]


@dataclass
class Field:
    """The blocks that stand, oldest first, each with the wetness that its sample had before it."""

    mistake: str | None
    blocks: list[tuple[Cell, int, int]] = field(default_factory=list)
    wet: dict[Cell, int] = field(default_factory=dict)

    def apply(self, block: Json) -> None:
        x, y, z = block["cell"]
        cell = (x, y, z)
        water = 2 if self.mistake == "first-is-wetter" and not self.blocks else 1
        self.blocks.append((cell, SOLID if block["solid"] else AIR, self.wet.get(cell, 0)))
        self.wet[cell] = water if block["solid"] else 0

    def undo(self) -> None:
        if self.blocks:
            cell, _, before = self.blocks.pop()
            if self.mistake != "undo-stays-wet":
                self.wet[cell] = before

    def clear(self) -> None:
        self.blocks.clear()
        self.wet.clear()

    def reopen(self) -> None:
        if self.mistake == "reopen-dries":
            self.wet.clear()

    def read(self, region: Json) -> list[int]:
        return sample(region, {cell: density for cell, density, _ in self.blocks}, AIR)

    def channels(self, region: Json) -> dict[str, list[int]]:
        wet = sample(region, self.wet, 0)
        return {"wet": wet[:-1] if self.mistake == "short-list" else wet}


def answer(fields: dict[int, Field], mistake: str | None, call: str, args: Json) -> Json:
    """The reply to one request."""
    match call:
        case "hello":
            return {"ok": HELLO}
        case "reset":
            fields.clear()
        case "new":
            fields[args["id"]] = Field(mistake)
        case "drop":
            for instance in args["ids"]:
                del fields[instance]
        case "field.apply":
            fields[args["id"]].apply(args["edit"]["block"])
        case "field.undo":
            fields[args["id"]].undo()
        case "field.clear":
            fields[args["id"]].clear()
        case "field.reopen":
            fields[args["id"]].reopen()
        case "field.read":
            return {"ok": fields[args["id"]].read(args["region"])}
        case "field.channels":
            return {"ok": fields[args["id"]].channels(args["region"])}
        case _:
            return {"unsupported": True}
    return {"ok": None}


def main() -> None:
    mistake = sys.argv[1] if len(sys.argv) > 1 else None
    if len(sys.argv) > 2 or mistake not in (None, *MISTAKES):
        sys.exit("usage: wet.py [MISTAKE]\n" + "\n".join(f"  {name:<16} {what}" for name, what in MISTAKES.items()))
    fields: dict[int, Field] = {}
    for line in sys.stdin:
        [(call, args)] = json.loads(line).items()
        print(json.dumps(answer(fields, mistake, call, args)), flush=True)


if __name__ == "__main__":
    main()
