"""A ray's walk from cube to cube."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from bugs import Bug
from grid import AIR, Cell, Chunk, Point, chunk_of, index_of


@dataclass
class Hit:
    distance: float
    cell: Cell
    before: Cell | None


def pick(blocks: Mapping[Chunk, bytearray], start: Point, direction: Point, length: float) -> Hit | None:
    rates = [axis / math.hypot(*direction) for axis in direction]
    at = [int(axis) if Bug.RAY_TRUNCATES.is_on else math.floor(axis) for axis in start]

    def leaves(axis: int) -> float:
        return (at[axis] + (rates[axis] > 0) - start[axis]) / rates[axis] if rates[axis] else math.inf

    distance, before = 0.0, None
    while distance <= length:
        cell = (at[0], at[1], at[2])
        if chunk_of(cell) not in blocks:
            break
        if blocks[chunk_of(cell)][index_of(cell)] != AIR:
            return Hit(distance, cell, before)
        axis = min(range(3), key=leaves)
        distance, before = leaves(axis), cell
        at[axis] += 1 if rates[axis] > 0 else -1
    return None
