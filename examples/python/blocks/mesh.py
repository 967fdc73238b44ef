"""One quad for each face that can be seen, with ambient occlusion at its corners."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass, field

from bugs import Bug
from grid import AIR, OPAQUE, SIZE, Chunk, between, copy_region, moved, origin_of

UNLOADED = 255
PADDED = SIZE + 2
STRIDES = (1, PADDED, PADDED**2)


@dataclass
class Mesh:
    positions: list[list[int]] = field(default_factory=list)
    indices: list[int] = field(default_factory=list)
    material: list[int] = field(default_factory=list)
    ao: list[int] = field(default_factory=list)


def mesh_of(chunk: Chunk, blocks: Mapping[Chunk, bytearray]) -> Mesh:
    if not any(blocks[chunk]):
        return Mesh()
    padded = bytearray([UNLOADED]) * PADDED**3
    copy_region(blocks, moved(origin_of(chunk), -1), moved(origin_of(chunk), SIZE), padded)
    return build(bytes(padded))


def hides(material: int) -> bool:
    return material in OPAQUE or material == UNLOADED or (Bug.GLASS_HIDES.is_on and material != AIR)


@functools.lru_cache(maxsize=4096)
def build(padded: bytes) -> Mesh:
    """`padded` has the chunk's cells, and one more on every side."""
    mesh = Mesh()
    for cell in between((0, 0, 0), (SIZE - 1, SIZE - 1, SIZE - 1)):
        at = sum((offset + 1) * stride for offset, stride in zip(cell, STRIDES, strict=True))
        if padded[at] == AIR:
            continue
        for axis, step in [(0, 1), (0, -1), (1, 1), (1, -1), (2, 1), (2, -1)]:
            front = at + step * STRIDES[axis]
            if hides(padded[front]) or padded[front] == padded[at]:
                continue
            first, u, v = len(mesh.positions), (axis + 1) % 3, (axis + 2) % 3
            for du, dv in [(0, 0), (1, 0), (1, 1), (0, 1)][::step]:
                corner = list(cell)
                corner[axis] += step > 0
                corner[u] += du
                corner[v] += dv
                along_u, along_v = (2 * du - 1) * STRIDES[u], (2 * dv - 1) * STRIDES[v]
                shade = sum(padded[front + offset] in OPAQUE for offset in (along_u, along_v, along_u + along_v))
                mesh.positions.append(corner)
                mesh.material.append(padded[at])
                mesh.ao.append(3 - shade)
            mesh.indices += [first + corner for corner in (0, 1, 2, 0, 2, 3)]
    return mesh
