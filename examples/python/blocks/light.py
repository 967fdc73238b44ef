"""The light of lamps, which spreads through loaded cells that are not opaque."""

from collections.abc import Mapping

from grid import LAMP, OPAQUE, SIDES, SIZE, Cell, Chunk, add, between, chunk_of, index_of, moved, origin_of

BRIGHTEST = 4
REACH = BRIGHTEST - 1


def light_of(chunk: Chunk, blocks: Mapping[Chunk, bytearray]) -> bytes:
    front: set[Cell] = set()
    for near in between(moved(chunk, -1), moved(chunk, 1)):
        if LAMP in blocks.get(near, b""):
            cells = between(origin_of(near), moved(origin_of(near), SIZE - 1))
            front.update(cell for cell in cells if blocks[near][index_of(cell)] == LAMP)

    if not front:
        return bytes(SIZE**3)

    def is_clear(cell: Cell) -> bool:
        own = blocks.get(chunk_of(cell))
        return own is not None and own[index_of(cell)] not in OPAQUE

    light, reached = bytearray(SIZE**3), set(front)
    for level in range(BRIGHTEST, 0, -1):
        for cell in front:
            if chunk_of(cell) == chunk:
                light[index_of(cell)] = level
        front = set(filter(is_clear, {add(cell, side) for cell in front for side in SIDES} - reached))
        reached |= front
    return bytes(light)
