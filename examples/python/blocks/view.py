"""Which chunks to load and unload around the camera."""

import functools
import math
from dataclasses import dataclass

from bugs import Bug
from grid import SIZE, Chunk, Point, between, chunk_of, moved


def offset(chunk: Chunk, camera: Point, share: float = 0.5) -> list[float]:
    """From the camera to a chunk's centre."""
    return [(own + share) * SIZE - at for own, at in zip(chunk, camera, strict=True)]


@dataclass(frozen=True)
class View:
    radius: float
    keep: float

    def drops(self, chunk: Chunk, camera: Point) -> bool:
        if Bug.VIEW_FLICKERS.is_on:
            return math.hypot(*offset(chunk, camera, 0)) > self.keep
        distance = max(map(abs, offset(chunk, camera)))
        return distance > self.keep and not (Bug.JUMP_KEEPS_CHUNKS.is_on and distance > self.keep + 2 * SIZE)


@functools.lru_cache(maxsize=64)
def wanted(view: View, camera: Point) -> list[Chunk]:
    home = chunk_of((math.floor(camera[0]), math.floor(camera[1]), math.floor(camera[2])))
    reach = math.ceil(view.radius / SIZE)
    around = between(moved(home, -reach + 2 * Bug.VIEW_ONE_SHORT.is_on), moved(home, reach))
    return [chunk for chunk in around if math.hypot(*offset(chunk, camera)) <= view.radius]
