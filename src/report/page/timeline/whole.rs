//! A whole engine's own terrain, cut into the chunks that a page shows.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::{Source, Timeline};
use crate::{
    report::page::view_model::Slice,
    space::{Cell, Chunk, Each, Grid, Position, Region, cast},
    stage::{Called, DrawnMesh, Event, Look, Mesh, Occasion, Patch, Samples, Shows, Stages},
};

/// Where the meshes of a track come from.
#[derive(Clone, Copy, Default, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(in crate::report::page) enum Terrain {
    /// The stages. Beside a whole engine, those are the reference's.
    #[default]
    Stages,
    /// A whole engine's voxels, through the reference mesher.
    Voxels,
    /// A whole engine's own meshes.
    Drawn,
    /// Nowhere: a whole engine shows no voxels, and the reference's are not its own.
    Unknown,
}

impl Source {
    /// Its terrain, or the next best that a whole engine shows.
    pub(super) fn terrain_among(&self, shows: Shows) -> Terrain {
        match (shows.voxels, self.has_own_ground) {
            (false, true) => Terrain::Unknown,
            (false, false) => Terrain::Stages,
            (true, _) if self.terrain == Terrain::Drawn && !shows.meshes => Terrain::Voxels,
            (true, _) => self.terrain,
        }
    }
}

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

/// The samples of a region, with each cell read at the place in the patch's lists that `find` gives.
fn samples(patch: &Patch, region: Region, find: impl Fn(Cell) -> Option<usize>) -> Option<Samples> {
    let places = Vec::from_iter(region.cells().map(find));
    // A world of cubes need not have densities.
    let density =
        |at: usize| patch.density.get(at).copied().unwrap_or(if patch.solid[at] { 1.0 } else { -1.0 });
    let samples = Samples::new(region, places.iter().map(|at| at.map_or(f32::NAN, density)).collect())?;
    if patch.material.is_empty() {
        return Some(samples);
    }
    samples.with_materials(places.iter().map(|at| at.map_or(0, |at| patch.material[at])).collect())
}

fn loaded_place(patch: &Patch, cell: Cell) -> Option<usize> {
    patch.read.contains(cell).then(|| patch.read.index(cell)).filter(|at| patch.loaded[*at])
}

/// Whether the engine must draw a chunk. It need not at the rim that its `margin` leaves, or where nothing asks it to load.
fn is_due(patch: &Patch, chunk: Chunk, grid: Grid) -> bool {
    let cells = grid.cells(chunk);
    if patch.is_all_loaded(cells) {
        patch.places(cells).all(|(_, at)| patch.inside[at])
    } else {
        patch.asked.contains(&chunk)
    }
}

/// Gives whether that changes the set.
fn set_member(set: &mut BTreeSet<Chunk>, chunk: Chunk, is_member: bool) -> bool {
    if is_member { set.insert(chunk) } else { set.remove(&chunk) }
}

impl Timeline<'_> {
    /// The reference mesher's meshes of the chunks that are loaded.
    fn mesh_voxels(&self, patch: &Patch, stages: &mut Stages) -> Called<BTreeMap<Chunk, Mesh>> {
        let grid = self.setup.grid();
        let mut meshes = BTreeMap::new();
        for chunk in grid.chunks(patch.cells).filter(|chunk| patch.is_all_loaded(grid.cells(*chunk))) {
            // The chunk's border is repeated into what is not loaded, so that no wall appears there.
            let Region { min, max } = grid.cells(chunk);
            let inside =
                |cell: Cell| Cell([0, 1, 2].each(|axis| cell.0[axis].clamp(min.0[axis], max.0[axis])));
            let find = |cell: Cell| loaded_place(patch, cell).or_else(|| loaded_place(patch, inside(cell)));
            if let Some(samples) = samples(patch, self.setup.samples(chunk, stages.halo), find) {
                meshes.insert(chunk, stages.mesher.mesh(chunk, &samples)?);
            }
        }
        meshes.retain(|_, mesh| !mesh.is_empty());
        Ok(meshes)
    }

    /// The engine's own samples where the page's slice is, if the look covers its middle.
    fn slice_of(&self, look: &Look) -> Option<Slice> {
        let region = self.slices.shown?;
        let middle = region.cells().nth(cast::index(region.volume() / 2))?;
        let patch = look.patches.iter().find(|patch| patch.cells.contains(middle))?;
        Some(Slice::new(None, &samples(patch, region, |cell| loaded_place(patch, cell))?))
    }

    /// Takes a look in, and adds what has changed to the step of its operation, which has been cut already.
    pub(super) fn show(&mut self, look: &Look, stages: &mut Stages) -> Called<()> {
        let grid = self.setup.grid();
        for patch in look.patches.iter().filter(|_| look.is_settled() || look.occasion == Occasion::Frame) {
            let is_drawn = self.track.terrain == Terrain::Drawn;
            let mut meshes = if is_drawn { by_chunk(patch, grid) } else { self.mesh_voxels(patch, stages)? };
            for chunk in grid.chunks(patch.cells) {
                let (mesh, is_loaded) = (meshes.remove(&chunk), patch.is_all_loaded(grid.cells(chunk)));
                let changes = [
                    set_member(&mut self.state.loaded, chunk, is_loaded),
                    set_member(&mut self.due, chunk, is_due(patch, chunk, grid)),
                    self.state.drawn.get(&chunk).map(|old| &**old) != mesh.as_ref(),
                ];
                if changes.contains(&true) {
                    self.since.chunks.insert(chunk);
                    self.state.follow(&Event::Drawn { chunk, mesh: mesh.map(Into::into).as_ref() });
                }
            }
        }
        if self.track.steps.last().is_some_and(|step| step.ordinal == self.now.ordinal) {
            let changed = std::mem::take(&mut self.since.chunks);
            let rows = self.rows(changed);
            let slice = self.slice_of(look);
            if let Some(step) = self.track.steps.last_mut() {
                step.chunks.extend(rows);
                step.slice = slice;
            }
        }
        Ok(())
    }
}
