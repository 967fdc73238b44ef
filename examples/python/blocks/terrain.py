"""The generator: flat ground, nothing, or hills with trees."""

import functools
import math
import random
from collections.abc import Iterator
from dataclasses import dataclass

from bugs import Bug
from grid import LEAVES, SIZE, STONE, WOOD, Cell, Chunk, add, between, chunk_of, index_of, moved, origin_of

TRUNK = 2


@dataclass(frozen=True)
class Terrain:
    kind: str
    seed: int
    top: int
    """The y of the highest layer of flat ground."""

    def height(self, x: int, z: int) -> int:
        if self.kind != "own":
            return self.top
        return self.top + round(math.sin(x / 3 + self.seed) + math.cos(z / 4 + self.seed))

    def tree(self, x: int, z: int, dice: random.Random) -> list[tuple[Cell, int]]:
        """The blocks of the tree that stands in one column of chunks. Its leaves may hang over into the next."""
        x, z = x * SIZE + dice.randrange(SIZE), z * SIZE + dice.randrange(SIZE)
        foot = (x, self.height(x, z) + 1, z)
        crown = [(add(foot, offset), LEAVES) for offset in between((-1, TRUNK, -1), (1, TRUNK, 1))]
        return crown + [(cell, WOOD) for cell in between(foot, add(foot, (0, TRUNK - 1, 0)))]


@functools.lru_cache(maxsize=4096)
def tree_of(terrain: Terrain, x: int, z: int) -> list[tuple[Cell, int]]:
    return terrain.tree(x, z, random.Random(f"{terrain.seed} {x} {z}")) if terrain.kind == "own" else []


@functools.lru_cache(maxsize=4096)
def ground(terrain: Terrain, chunk: Chunk) -> bytes:
    blocks, low = bytearray(SIZE**3), origin_of(chunk)
    if terrain.kind != "empty":
        for x, y, z in between(low, moved(low, SIZE - 1)):
            if y <= terrain.height(x, z):
                blocks[index_of((x, y, z))] = STONE
    return bytes(blocks)


class Generator:
    def __init__(self, terrain: Terrain) -> None:
        self.terrain = terrain
        self.shared = random.Random(terrain.seed)

    def trees_near(self, chunk: Chunk) -> Iterator[tuple[Cell, int]]:
        if self.terrain.kind != "own" or not -SIZE - 1 < chunk[1] * SIZE - self.terrain.top <= TRUNK + 3:
            return
        for x, _, z in between(add(chunk, (-1, 0, -1)), add(chunk, (1, 0, 1))):
            if Bug.TREES_SHARE_RANDOM.is_on:
                yield from self.terrain.tree(x, z, self.shared)
            else:
                yield from tree_of(self.terrain, x, z)

    def make(self, chunk: Chunk) -> bytearray:
        """Each chunk works out its neighbours' trees for itself, so the order of loading does not matter."""
        blocks = bytearray(ground(self.terrain, chunk))
        for cell, material in self.trees_near(chunk):
            if chunk_of(cell) == chunk:
                blocks[index_of(cell)] = material
        return blocks
