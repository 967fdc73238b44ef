//! What is drawn, and the leaves that stand for it in the tree.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use rustc_hash::FxHashMap;

use super::tops::Tops;
use crate::{
    log::Key,
    pipeline::pick::surface_at,
    space::{Aabb, Cell, Chunk, Grid, Position, Region, cast},
    stage::{Called, Candidate, Event, Handle, LeafId, Mesh, Observer, Owner, Stages},
};

/// So many tops are kept, and one more for each so many bytes of meshes.
const KEPT_TOPS: usize = 4096;
const BYTES_FOR_A_TOP: u64 = 512;

struct Drawn {
    mesh: Arc<Mesh>,
    handle: Handle,
    bounds: Aabb,
}

pub(super) struct Scene {
    grid: Grid,
    drawn: BTreeMap<Chunk, Drawn>,
    /// The drawn chunks as `[x, z, y]`, to find those above one another.
    stacked: BTreeSet<[i64; 3]>,
    tops: Tops,
    pub bytes: u64,
    /// How many drawn chunks have each coordinate, on each axis.
    occupied: [BTreeMap<i64, usize>; 3],
    ids: FxHashMap<Owner, LeafId>,
    leaves: FxHashMap<LeafId, (Owner, Aabb)>,
    ids_made: u64,
    /// The boxes that the tree has yet to hear of.
    stale: BTreeMap<Owner, Option<Aabb>>,
}

impl Scene {
    pub(super) fn new(grid: Grid) -> Self {
        let (drawn, stacked, tops, occupied, ids, leaves, stale) = Default::default();
        Self { grid, drawn, stacked, tops, bytes: 0, occupied, ids, leaves, ids_made: 0, stale }
    }

    /// The box around the chunks that are drawn.
    pub(super) fn hull(&self) -> Option<Aabb> {
        let [x, y, z] =
            self.occupied.each_ref().map(|counts| counts.keys().next().zip(counts.keys().next_back()));
        let ends = [x?, y?, z?];
        let [min, max] = [ends.map(|(min, _)| *min), ends.map(|(_, max)| max.saturating_add(1))]
            .map(|corner| self.grid.origin(Chunk(corner)));
        Some(Aabb::new(min, max))
    }

    /// Returns the handle of the mesh that this replaces.
    pub(super) fn draw(&mut self, chunk: Chunk, mesh: Arc<Mesh>, handle: Handle) -> Option<Handle> {
        let (bounds, [x, y, z]) = (mesh.bounds(self.grid.origin(chunk)), chunk.0);
        self.tops.forget_near(chunk);
        self.bytes += mesh.bytes();
        self.stale.insert(Owner::Chunk(chunk), Some(bounds));
        if let Some(replaced) = self.drawn.insert(chunk, Drawn { mesh, handle, bounds }) {
            self.bytes -= replaced.mesh.bytes();
            return Some(replaced.handle);
        }
        self.stacked.insert([x, z, y]);
        self.occupied.iter_mut().zip(chunk.0).for_each(|(counts, at)| *counts.entry(at).or_default() += 1);
        None
    }

    pub(super) fn undraw(&mut self, chunk: Chunk) -> Option<Handle> {
        let (drawn, [x, y, z]) = (self.drawn.remove(&chunk)?, chunk.0);
        self.tops.forget_near(chunk);
        self.stacked.remove(&[x, z, y]);
        self.bytes -= drawn.mesh.bytes();
        for (counts, at) in self.occupied.iter_mut().zip(chunk.0) {
            let left = counts.remove(&at).map(|count| count - 1).filter(|left| *left > 0);
            counts.extend(left.map(|left| (at, left)));
        }
        self.stale.insert(Owner::Chunk(chunk), None);
        Some(drawn.handle)
    }

    pub(super) fn place(&mut self, key: &Key, bounds: Option<Aabb>) {
        self.stale.insert(Owner::Key(key.clone()), bounds);
    }

    /// Tells the tree of every box that changed, valid or not.
    pub(super) fn refresh(&mut self, stages: &mut Stages, see: Observer<'_>) -> Called<()> {
        if self.stale.is_empty() {
            return Ok(());
        }
        let mut changes = Vec::new();
        for (owner, bounds) in std::mem::take(&mut self.stale) {
            let known = self.ids.get(&owner).copied();
            let id = known.unwrap_or(LeafId(self.ids_made));
            self.ids_made += u64::from(known.is_none());
            if let Some(bounds) = bounds.filter(Aabb::is_valid) {
                self.ids.entry(owner.clone()).or_insert(id);
                self.leaves.insert(id, (owner.clone(), bounds));
            } else {
                self.ids.remove(&owner);
                self.leaves.remove(&id);
            }
            changes.push((id, owner, bounds));
        }
        let removed: Vec<LeafId> =
            changes.iter().filter(|(.., bounds)| bounds.is_none()).map(|(id, ..)| *id).collect();
        let put: Vec<(LeafId, Aabb)> =
            changes.iter().filter_map(|(id, _, bounds)| Some((*id, (*bounds)?))).collect();
        stages.tree.remove(&removed)?;
        stages.tree.put(&put)?;
        see(&Event::Refreshed(&changes), stages)
    }

    /// In no order.
    pub(super) fn leaves(&self) -> impl Iterator<Item = (LeafId, Aabb)> {
        self.leaves.iter().map(|(id, (_, bounds))| (*id, *bounds))
    }

    /// What some leaves stand for, ascending and each once. Leaves that no longer exist are passed over.
    pub(super) fn owners(&self, leaves: &[LeafId]) -> BTreeSet<&Owner> {
        leaves.iter().filter_map(|id| Some(&self.leaves.get(id)?.0)).collect()
    }

    pub(super) fn candidate(&self, chunk: Chunk) -> Option<Candidate<'_>> {
        let Drawn { mesh, bounds, .. } = self.drawn.get(&chunk)?;
        Some(Candidate { chunk, origin: self.grid.origin(chunk), bounds: *bounds, mesh })
    }

    pub(super) fn handle(&self, chunk: Chunk) -> Option<Handle> {
        Some(self.drawn.get(&chunk)?.handle)
    }

    pub(super) fn candidates(&self) -> impl Iterator<Item = Candidate<'_>> {
        self.drawn.keys().filter_map(|chunk| self.candidate(*chunk))
    }

    /// The highest drawn point straight above or below another, and the indices of the meshes that it is sought in.
    pub(super) fn top(&mut self, point: Position) -> (Option<Position>, usize) {
        let Position([x, _, z]) = point;
        let Some((cell_x, cell_z)) = x.cell().zip(z.cell()) else { return (None, 0) };
        let chunk = self.grid.chunk_of(Cell([cell_x, 0, cell_z]));
        if let Some((height, indices)) = self.tops.get(chunk, [x, z]) {
            return (height.map(|y| Position([x, y, z])), indices);
        }
        let mut indices = 0;
        let stack = self.stack(cell_x, cell_z).inspect(|candidate| indices += candidate.mesh.indices.len());
        let top = surface_at(point, stack);
        if indices > 0 {
            let most = KEPT_TOPS + cast::index(self.bytes / BYTES_FOR_A_TOP);
            self.tops.insert(chunk, [x, z], (top.map(|top| top.0[1]), indices), most);
        }
        (top, indices)
    }

    /// The meshes that can lie straight above or below a cell, on either side of a border.
    fn stack(&self, x: i64, z: i64) -> impl Iterator<Item = Candidate<'_>> {
        let cells = Region::new([x, 0, z], [x, 0, z]).grown(1, 1);
        let columns = self.grid.chunks(cells).filter(|chunk| chunk.0[1] == 0);
        let stacks =
            columns.flat_map(|Chunk([x, _, z])| self.stacked.range([x, z, i64::MIN]..=[x, z, i64::MAX]));
        stacks.filter_map(|&[x, z, y]| self.candidate(Chunk([x, y, z])))
    }
}
