"""One quad for each face that can be seen, with ambient occlusion at its corners."""

import functools
import operator
from collections.abc import Mapping
from dataclasses import dataclass, field

from bugs import Bug
from grid import AIR, OPAQUE, SIDES, SIZE, Cell, Chunk, add, between, chunk_of, index_of, moved

UNLOADED = 255
PADDED = SIZE + 2
STRIDES = (1, PADDED, PADDED**2)
MISSING = bytes([UNLOADED]) * SIZE**3
AROUND = list(between((-1, -1, -1), (1, 1, 1)))
# Takes a chunk's cells and one more on every side, x fastest, from the joined lists of the 27 chunks around it.
PAD = operator.itemgetter(
    *(
        AROUND.index(chunk_of((x, y, z))) * SIZE**3 + index_of((x, y, z))
        for z, y, x in between((-1, -1, -1), (SIZE, SIZE, SIZE))
    )
)


@dataclass
class Mesh:
    positions: list[Cell] = field(default_factory=list)
    indices: list[int] = field(default_factory=list)
    material: list[int] = field(default_factory=list)
    ao: list[int] = field(default_factory=list)


def mesh_of(chunk: Chunk, blocks: Mapping[Chunk, bytearray]) -> Mesh:
    if not any(blocks[chunk]):
        return Mesh()
    around = b"".join(blocks.get(near, MISSING) for near in between(moved(chunk, -1), moved(chunk, 1)))
    return build(bytes(PAD(around)))


def hides(material: int) -> bool:
    return material != AIR and (material in OPAQUE or material == UNLOADED or Bug.GLASS_HIDES.is_on)


def corners(cell: Cell, side: Cell) -> list[tuple[Cell, int, int]]:
    """Anticlockwise. With each go the steps to the two cells that shade it, from the cell in front of the face."""
    axis = next(axis for axis in range(3) if side[axis])
    u, v = (axis + 1) % 3, (axis + 2) % 3
    result = []
    for du, dv in [(0, 0), (1, 0), (1, 1), (0, 1)][:: side[axis]]:
        offset = {axis: int(side[axis] > 0), u: du, v: dv}
        result.append(
            (add(cell, (offset[0], offset[1], offset[2])), (2 * du - 1) * STRIDES[u], (2 * dv - 1) * STRIDES[v])
        )
    return result


def place(cell: Cell) -> int:
    return sum((offset + 1) * stride for offset, stride in zip(cell, STRIDES, strict=True))


FACES = {
    place(cell): [(place(add(cell, side)), corners(cell, side)) for side in SIDES]
    for cell in between((0, 0, 0), (SIZE - 1, SIZE - 1, SIZE - 1))
}


@functools.lru_cache(maxsize=4096)
def build(padded: bytes) -> Mesh:
    """`padded` has the chunk's cells, and one more on every side."""
    mesh, dark = Mesh(), [material in OPAQUE for material in padded]
    for at, faces in FACES.items():
        if padded[at] == AIR:
            continue
        for front, quad in faces:
            if padded[front] == padded[at] or hides(padded[front]):
                continue
            mesh.indices += [len(mesh.positions) + corner for corner in (0, 1, 2, 0, 2, 3)]
            for position, u, v in quad:
                mesh.positions.append(position)
                mesh.material.append(padded[at])
                mesh.ao.append(3 - dark[front + u] - dark[front + v] - dark[front + u + v])
    return mesh
