"""The game: its chunks, its edits, and the work that frames do."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from bugs import Bug
from grid import AIR, GLASS, LEAVES, SIDES, SIZE, Cell, Chunk, Point, add, between, chunk_of, chunks_in, index_of, moved
from light import REACH, light_of
from mesh import Mesh, mesh_of
from terrain import Generator, Terrain, tree_of
from view import View, wanted

BLAST_REACH = 2
Disk = dict[Chunk, bytes]


@dataclass
class Job:
    chunk: Chunk
    mesh: Mesh
    due: int


def take(queue: dict[Chunk, None], count: int) -> list[Chunk]:
    taken = list(queue)[:count]
    for chunk in taken:
        del queue[chunk]
    return taken


class Game:
    """All of it but `disk` is lost in a crash."""

    def __init__(self, terrain: Terrain, disk: Disk, camera: Point) -> None:
        self.generator = Generator(terrain)
        self.disk = disk
        self.camera = camera
        self.view: View | None = None
        self.blocks: dict[Chunk, bytearray] = {}
        self.light: dict[Chunk, bytes] = {}
        self.meshes: dict[Chunk, Mesh] = {}
        self.unsaved: set[Chunk] = set()
        self.history: list[dict[Cell, int]] = []
        # Sets that keep their order.
        self.to_load: dict[Chunk, None] = {}
        self.to_light: dict[Chunk, None] = {}
        self.to_mesh: dict[Chunk, None] = {}
        self.jobs: list[Job] = []
        self.frames = 0

    def stored(self, chunk: Chunk) -> bytearray:
        return bytearray(self.disk[chunk]) if chunk in self.disk else self.generator.make(chunk)

    def block(self, cell: Cell) -> int:
        return (self.blocks.get(chunk_of(cell)) or self.stored(chunk_of(cell)))[index_of(cell)]

    def dirty(self, queue: dict[Chunk, None], chunks: Iterable[Chunk]) -> None:
        queue.update(dict.fromkeys(filter(self.blocks.__contains__, chunks)))

    def put(self, cell: Cell, material: int, *, is_undo: bool = False) -> None:
        chunk = chunk_of(cell)
        if chunk not in self.blocks:
            blocks = self.stored(chunk)
            blocks[index_of(cell)] = material
            self.disk[chunk] = bytes(blocks)
            return
        self.blocks[chunk][index_of(cell)] = material
        if not (is_undo and Bug.UNDO_NOT_SAVED.is_on):
            self.unsaved.add(chunk)
        self.dirty(self.to_light, chunks_in(moved(cell, -REACH), moved(cell, REACH)))
        if Bug.BORDER_NOT_DIRTIED.is_on:
            self.dirty(self.to_mesh, [chunk])
        elif Bug.CORNER_NOT_DIRTIED.is_on:
            self.dirty(self.to_mesh, (chunk_of(add(cell, side)) for side in SIDES))
        else:
            self.dirty(self.to_mesh, chunks_in(moved(cell, -1), moved(cell, 1)))

    def edit(self, cells: Iterable[Cell], material: int) -> None:
        self.history.append({cell: self.block(cell) for cell in cells})
        for cell in self.history[-1]:
            self.put(cell, material)

    def fill(self, low: Cell, high: Cell, material: int) -> None:
        is_short = Bug.FILL_STOPS_SHORT.is_on and high[0] > low[0]
        self.edit(between(low, add(high, (-is_short, 0, 0))), material)

    def blast(self, centre: Cell) -> None:
        """Clears a ball, in which only glass is left standing."""
        reach = BLAST_REACH + Bug.BLAST_TOO_WIDE.is_on
        near = (
            cell for cell in between(moved(centre, -reach), moved(centre, reach)) if math.dist(cell, centre) <= reach
        )
        self.edit((cell for cell in near if self.block(cell) != GLASS), AIR)

    def undo(self) -> None:
        for cell, material in (self.history.pop() if self.history else {}).items():
            self.put(cell, material, is_undo=True)

    def store(self, chunk: Chunk) -> None:
        if chunk in self.unsaved:
            self.unsaved.remove(chunk)
            self.disk[chunk] = bytes(self.blocks[chunk])

    def save(self) -> None:
        for chunk in list(self.unsaved):
            if not (Bug.SAVE_SKIPS_BUSY.is_on and chunk in self.to_mesh):
                self.store(chunk)

    def request(self, chunks: Iterable[Chunk]) -> None:
        self.to_load.update((chunk, None) for chunk in chunks if chunk not in self.blocks)

    def load(self, chunk: Chunk) -> None:
        if chunk in self.blocks:
            return
        self.blocks[chunk], self.light[chunk] = self.stored(chunk), bytes(SIZE**3)
        around = list(between(moved(chunk, -1), moved(chunk, 1)))
        self.dirty(self.to_light, [chunk] if Bug.LIGHT_STOPS_AT_BORDER.is_on else around)
        self.dirty(self.to_mesh, [chunk] if Bug.LATE_NEIGHBOUR.is_on else around)
        if Bug.LEAVES_REPLACE_EDITS.is_on and chunk not in self.disk:
            for cell, material in tree_of(self.generator.terrain, chunk[0], chunk[2]):
                if material == LEAVES and chunk_of(cell) in self.blocks:
                    self.put(cell, material)

    def unload(self, chunk: Chunk) -> None:
        self.to_load.pop(chunk, None)
        if chunk not in self.blocks:
            return
        if Bug.UNLOAD_DROPS_EDITS.is_on and chunk in self.to_mesh:
            self.unsaved.discard(chunk)
        self.store(chunk)
        for table in (self.blocks, self.light, self.meshes, self.to_light, self.to_mesh):
            table.pop(chunk, None)
        if not Bug.UNLOAD_KEEPS_JOB.is_on:
            self.jobs = [job for job in self.jobs if job.chunk != chunk]
        around = list(between(moved(chunk, -1), moved(chunk, 1)))
        self.dirty(self.to_light, around)
        self.dirty(self.to_mesh, around)

    def stream(self) -> None:
        if view := self.view:
            for chunk in [chunk for chunk in [*self.blocks, *self.to_load] if view.drops(chunk, self.camera)]:
                self.unload(chunk)
            self.request(wanted(view, self.camera))

    def work(self, budget: int, delay: int) -> None:
        """Loading comes first, since each chunk that loads has its neighbours lit and meshed again."""
        self.frames += 1
        for chunk in take(self.to_load, budget):
            self.load(chunk)
        if not self.to_load:
            for chunk in take(self.to_light, budget):
                light = light_of(chunk, self.blocks)
                self.light[chunk] = bytes(map(max, light, self.light[chunk])) if Bug.LIGHT_STAYS.is_on else light
            for chunk in take(self.to_mesh, budget):
                self.start_job(chunk, delay)
        self.meshes.update((job.chunk, job.mesh) for job in self.jobs if job.due <= self.frames)
        self.jobs = [job for job in self.jobs if job.due > self.frames]

    def start_job(self, chunk: Chunk, delay: int) -> None:
        if not Bug.STALE_JOB_WINS.is_on:
            self.jobs = [job for job in self.jobs if job.chunk != chunk]
        if Bug.MESH_DROPPED_EARLY.is_on:
            self.meshes.pop(chunk, None)
        self.jobs.append(Job(chunk, mesh_of(chunk, self.blocks), self.frames + delay))

    def frame(self, budget: int, delay: int) -> None:
        self.stream()
        self.work(budget if Bug.BUDGET_ASKED_FIRST.is_on else max(budget, 1), delay)

    def settle(self) -> None:
        self.stream()
        self.work(len(self.blocks) + len(self.to_load), 0)
        self.meshes.update((job.chunk, job.mesh) for job in sorted(self.jobs, key=lambda job: job.due))
        self.jobs = []
