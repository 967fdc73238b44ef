//! A whole engine's own meshes, cut into the chunks that a page shows.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::Timeline;
use crate::{
    space::{Chunk, Each, Grid, Position, cast},
    stage::{DrawnMesh, Event, Look, Mesh, Occasion, Patch},
};

pub(super) const OWN_MESHES: &str = "The engine is whole. The meshes are its own, as they were seen after a settle or a \
                                     frame. The slice, the tree and the charts are the reference's.";
pub(super) const NO_MESHES: &str = "The engine is whole, and shows no meshes. The terrain is the reference's, and only the answers are the engine's.";

/// Whether it says what has become of a chunk.
pub(super) fn is_of_chunks(event: &Event<'_>) -> bool {
    use Event::*;
    matches!(
        event,
        Loaded(_) | Unloaded(_) | Pushed(_) | Taken { .. } | Started { .. } | Pooled { .. } | Drawn { .. }
    )
}

/// Each triangle goes to the chunk that lies just behind its centre.
fn by_chunk(patch: &Patch, grid: Grid) -> BTreeMap<Chunk, Mesh> {
    let mut meshes: BTreeMap<Chunk, Mesh> = BTreeMap::new();
    for DrawnMesh { origin, mesh, .. } in patch.meshes.iter().flatten() {
        let mut places = FxHashMap::default();
        for corners in mesh.indices.as_chunks::<3>().0.iter().map(|corners| corners.each(cast::index)) {
            let [Some(a), Some(b), Some(c)] =
                corners.each(|at| mesh.positions.get(at).copied().map(glam::Vec3::from))
            else {
                continue;
            };
            let behind = (a + b + c) / 3.0 - 0.01 * (b - a).cross(c - a).normalize_or_zero();
            let Some(cell) = Position::from(*origin).plus(behind.as_dvec3().to_array()).cell() else {
                continue;
            };
            if !patch.cells.contains(cell) {
                continue;
            }
            let chunk = grid.chunk_of(cell);
            let (own, offset) = (meshes.entry(chunk).or_default(), origin.minus(grid.origin(chunk)));
            for vertex in corners {
                let place = *places.entry((chunk, vertex)).or_insert_with(|| {
                    own.positions.push([0, 1, 2].each(|axis| {
                        cast::single(f64::from(mesh.positions[vertex][axis]) + offset[axis] as f64)
                    }));
                    own.material.extend(mesh.material.get(vertex));
                    cast::place(own.positions.len() - 1)
                });
                own.indices.push(place);
            }
        }
    }
    // Of several meshes in a chunk, only some may have had materials.
    meshes
        .values_mut()
        .filter(|mesh| mesh.material.len() != mesh.positions.len())
        .for_each(|mesh| mesh.material.clear());
    meshes
}

impl Timeline<'_> {
    /// Takes a look in, and adds what has changed to the step of its operation, which has been cut already.
    pub(super) fn show(&mut self, look: &Look) {
        let grid = self.setup.grid();
        for patch in look.patches.iter().filter(|_| look.is_settled() || look.occasion == Occasion::Frame) {
            let mut meshes = by_chunk(patch, grid);
            for chunk in grid.chunks(patch.cells) {
                let (mesh, is_loaded) = (meshes.remove(&chunk), patch.is_all_loaded(grid.cells(chunk)));
                let was_loaded = if is_loaded {
                    !self.state.loaded.insert(chunk)
                } else {
                    self.state.loaded.remove(&chunk)
                };
                if was_loaded != is_loaded || self.state.drawn.get(&chunk).map(|old| &**old) != mesh.as_ref()
                {
                    self.since.chunks.insert(chunk);
                    self.state.follow(&Event::Drawn { chunk, mesh: mesh.map(Into::into).as_ref() });
                }
            }
        }
        if self.track.steps.last().is_some_and(|step| step.ordinal == self.now.ordinal) {
            let changed = std::mem::take(&mut self.since.chunks);
            let rows = self.rows(changed);
            self.track.steps.last_mut().into_iter().for_each(|step| step.chunks.extend(&rows));
        }
    }
}
