"""Cells, chunks and materials."""

import itertools
from collections.abc import Iterator, Mapping, MutableSequence, Sequence
from typing import TypeVar

Cell = tuple[int, int, int]
Chunk = tuple[int, int, int]
Point = tuple[float, float, float]
T = TypeVar("T")

# Small chunks put a border near every edit, and keep Python quick.
SIZE = 4
MATERIALS = ["air", "stone", "glass", "lamp", "wood", "leaves"]
AIR, STONE, GLASS, LAMP, WOOD, LEAVES = range(len(MATERIALS))
OPAQUE = {STONE, LAMP, WOOD}
SIDES: list[Cell] = [(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, 1), (0, 0, -1)]


def add(a: Cell, b: Cell) -> Cell:
    return a[0] + b[0], a[1] + b[1], a[2] + b[2]


def moved(cell: Cell, by: int) -> Cell:
    return cell[0] + by, cell[1] + by, cell[2] + by


def between(low: Cell, high: Cell) -> Iterator[Cell]:
    return itertools.product(range(low[0], high[0] + 1), range(low[1], high[1] + 1), range(low[2], high[2] + 1))


def chunk_of(cell: Cell) -> Chunk:
    return cell[0] // SIZE, cell[1] // SIZE, cell[2] // SIZE


def origin_of(chunk: Chunk) -> Cell:
    return chunk[0] * SIZE, chunk[1] * SIZE, chunk[2] * SIZE


def index_of(cell: Cell) -> int:
    """Its place in its chunk's list: x fastest, then y, then z."""
    return cell[0] % SIZE + SIZE * (cell[1] % SIZE + SIZE * (cell[2] % SIZE))


def chunks_in(low: Cell, high: Cell) -> Iterator[Chunk]:
    is_empty = any(a > b for a, b in zip(low, high, strict=True))
    return iter(()) if is_empty else between(chunk_of(low), chunk_of(high))


def copy_region(chunks: Mapping[Chunk, Sequence[T]], low: Cell, high: Cell, out: MutableSequence[T]) -> None:
    """Fills in those of a region's cells that lie in `chunks`."""
    width, height = high[0] - low[0] + 1, high[1] - low[1] + 1
    for chunk in filter(chunks.__contains__, chunks_in(low, high)):
        (x0, y0, z0), values = origin_of(chunk), chunks[chunk]
        x = max(x0, low[0])
        count = min(x0 + SIZE, high[0] + 1) - x
        for z in range(max(z0, low[2]), min(z0 + SIZE, high[2] + 1)):
            for y in range(max(y0, low[1]), min(y0 + SIZE, high[1] + 1)):
                source = x - x0 + SIZE * (y - y0 + SIZE * (z - z0))
                target = x - low[0] + width * (y - low[1] + height * (z - low[2]))
                out[target : target + count] = values[source : source + count]
