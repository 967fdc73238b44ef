"""A closed surface has open edges when a sample equals the level."""

from collections import Counter

import numpy as np
from skimage.measure import marching_cubes


def open_edges(volume: np.ndarray) -> int:
    positions, faces, _, _ = marching_cubes(np.pad(volume, 1, constant_values=-1), 0)  # type: ignore[no-untyped-call]
    corners = [[tuple(positions[index]) for index in face] for face in faces]
    edges = Counter(frozenset((face[at], face[at - 1])) for face in corners for at in range(3))
    return sum(count % 2 for edge, count in edges.items() if len(edge) == 2)


random = np.random.default_rng(1)
volumes = random.integers(-1, 2, (100, 3, 3, 3)).astype(np.float32)
with_holes = sum(open_edges(volume) > 0 for volume in volumes)
assert with_holes > 0 and not any(open_edges(np.where(volume == 0, -0.01, volume)) for volume in volumes)
print(f"{with_holes} of 100 volumes of -1, 0 and 1 have a hole, and none does with -0.01 for 0")
