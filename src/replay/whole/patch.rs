//! Reading one region of a whole engine.

use std::collections::BTreeSet;

use glam::DVec3;

use super::WholeRun;
use crate::{
    log::clipped,
    space::{Cell, Chunk, Grid, Position, Region, cast},
    stage::{Called, Channels, DrawnMesh, Occasion, Patch, Shows, Stage, Voxels, calls::Upcoming},
};

/// The most cells in one call, unless the engine declares fewer.
const MAX_READ: u64 = 1 << 17;
const KEPT_PATCHES: usize = 8;

/// Parts of a region of at most so many cells, whose lists add up to its own.
fn parts(region: Region, most: u64) -> Vec<Region> {
    let [width, height, _] = region.extent().map(cast::index);
    let rows = (cast::index(most) / width).max(1);
    let (rows, layers) = (rows.min(height), (rows / height).max(1));
    let Region { min: Cell(min), max: Cell(max) } = region;
    let starts = itertools::iproduct!((min[2]..=max[2]).step_by(layers), (min[1]..=max[1]).step_by(rows));
    let part = |(z, y): (i64, i64)| {
        Region::new(
            [min[0], y, z],
            [max[0], y.saturating_add(rows as i64 - 1), z.saturating_add(layers as i64 - 1)],
        )
    };
    starts.map(|start| part(start).intersection(&region)).collect()
}

/// Adds the items of one part, which starts at `start`. A list that earlier parts lacked is filled up.
fn extend<T: Copy>(list: &mut Vec<T>, start: usize, more: &[Option<T>], missing: T) {
    if !more.is_empty() {
        list.resize(start, missing);
        list.extend(more.iter().map(|item| item.unwrap_or(missing)));
    }
}

/// Cubes at a coarse level of detail may look like anything, and a chunk that draws nothing may be at one. So nothing is
/// asked of a chunk in which no mesh of the finest level has its origin or a triangle.
pub(super) fn leave_out_coarse(patch: &mut Patch, grid: Grid) {
    let Some(meshes) = &patch.meshes else { return };
    let (mut fine, mut coarse) = (BTreeSet::new(), BTreeSet::new());
    for DrawnMesh { origin, mesh, level } in meshes {
        let chunks = if *level > Some(0) { &mut coarse } else { &mut fine };
        chunks.insert(grid.chunk_of(*origin));
        for corners in mesh.indices.as_chunks::<3>().0 {
            let corners = corners.iter().filter_map(|corner| mesh.positions.get(cast::index(*corner)));
            let centre = corners.map(|corner| DVec3::from(corner.map(f64::from))).sum::<DVec3>() / 3.0;
            let chunk =
                |by: f64| Some(grid.chunk_of(Position::from(*origin).plus((centre + by).into()).cell()?));
            // A face between two chunks may be either's.
            chunks.extend(chunk(-0.01).filter(|below| Some(*below) == chunk(0.01)));
        }
    }
    for chunk in grid.chunks(patch.read).filter(|chunk| !fine.contains(chunk) || coarse.contains(chunk)) {
        patch.places(grid.cells(chunk)).for_each(|(_, at)| patch.inside[at] = false);
    }
}

impl WholeRun {
    pub(super) fn patches(&mut self, regions: &[Region], occasion: Occasion) -> Called<Vec<Patch>> {
        let shows = self.shows()?;
        // Rays in a row most often pass through the same chunks.
        let kept = if occasion == Occasion::Ray { &self.ray_patches[..] } else { &[] };
        let known = Vec::from_iter(
            regions.iter().map(|cells| kept.iter().find(|patch| patch.cells == *cells).cloned()),
        );
        let unknown = regions.iter().zip(&known).filter(|(_, known)| known.is_none());
        self.begin_look(&Vec::from_iter(unknown.map(|(cells, _)| *cells)), occasion);
        let patches = regions.iter().zip(known);
        patches.map(|(cells, known)| known.map_or_else(|| self.patch(*cells, occasion, shows), Ok)).collect()
    }

    /// Sends ahead what `patch` will ask.
    pub(super) fn send_look(&self, regions: &[Region], occasion: Occasion) {
        for cells in regions {
            let (around, wanted) = self.wanted(*cells, occasion, self.shows.unwrap_or_default());
            if wanted.meshes {
                self.calls.send_ahead(Upcoming::Read("whole.drawn", around));
            }
            for part in self.parts(around).into_iter().filter(|_| wanted.voxels) {
                self.calls.send_ahead(Upcoming::Read("whole.read", part));
            }
        }
    }

    fn parts(&self, region: Region) -> Vec<Region> {
        parts(region, self.declared.region.map_or(MAX_READ, |most| most.min(MAX_READ)))
    }

    /// The cells to ask about, and what to ask.
    fn wanted(&self, cells: Region, occasion: Occasion, shows: Shows) -> (Region, Shows) {
        let is_cubes = self.setup.header().is_cubes();
        let wanted = match occasion {
            Occasion::Ray => Shows { voxels: is_cubes, meshes: shows.meshes && !is_cubes },
            Occasion::Tool => Shows { meshes: false, ..shows },
            Occasion::Settle | Occasion::End | Occasion::Frame => shows,
        };
        // A coarse surface is required only where it has room on both sides. Looks at the end must all have one size.
        let may_be_coarse =
            self.has_levels && !is_cubes && matches!(occasion, Occasion::Frame | Occasion::Settle);
        let pad = if may_be_coarse { 8 } else { 2 };
        (cells.grown(pad, pad), wanted)
    }

    fn patch(&mut self, cells: Region, occasion: Occasion, shows: Shows) -> Called<Patch> {
        let (around, wanted) = self.wanted(cells, occasion, shows);
        let mut patch = Patch {
            cells,
            read: if wanted.voxels { around } else { Region::EMPTY },
            loaded: Vec::new(),
            inside: Vec::new(),
            material: Vec::new(),
            density: Vec::new(),
            solid: Vec::new(),
            lists: Channels::new(),
            meshes: wanted.meshes.then(|| self.calls.drawn(around)).transpose()?,
            asked: self.setup.grid().among(&self.state.asked, cells).into_iter().collect(),
        };
        if wanted.voxels {
            self.parts(around).into_iter().try_for_each(|part| self.read_into(&mut patch, part))?;
            self.complete(&mut patch);
            self.apply_margin(&mut patch, occasion);
        }
        if occasion == Occasion::Ray {
            self.ray_patches.truncate(KEPT_PATCHES - 1);
            self.ray_patches.insert(0, patch.clone());
        }
        Ok(patch)
    }

    fn read_into(&mut self, patch: &mut Patch, part: Region) -> Called<()> {
        let Voxels { material, density, lists } = self.calls.read(part)?;
        let (start, count) = (patch.loaded.len(), cast::index(part.volume()));
        let reject = |problem: String| Err(self.calls.reject(Stage::Diff, "whole.read", &problem));
        let lengths = lists.iter().map(|(name, list)| (&**name, list.len()));
        let lengths =
            Vec::from_iter(lengths.chain([("material", material.len()), ("density", density.len())]));
        if let Some((name, length)) = lengths.iter().find(|(_, length)| ![0, count].contains(length)) {
            return reject(format!("gave {length} values of `{}` for {count} cells", clipped(name, 48)));
        }
        let has_material = Vec::from_iter(material.iter().map(Option::is_some));
        let has_density = Vec::from_iter(density.iter().map(Option::is_some));
        let (name, needed, other) = match self.setup.header().is_cubes() {
            true => ("material", has_material, has_density),
            false => ("density", has_density, has_material),
        };
        if needed.is_empty() && (other.is_empty() || other.contains(&true)) {
            return reject(format!("gave no `{name}`, which this world needs"));
        }
        patch.loaded.extend(if needed.is_empty() { other } else { needed });
        extend(&mut patch.material, start, &material, 0);
        extend(&mut patch.density, start, &density, f32::NAN);
        for (name, list) in lists {
            extend(patch.lists.entry(name).or_default(), start, &list, f32::NAN);
        }
        Ok(())
    }

    /// Works out what follows from the lists that were read.
    fn complete(&self, patch: &mut Patch) {
        let count = patch.loaded.len();
        for list in patch.lists.values_mut().chain([&mut patch.density]).filter(|list| !list.is_empty()) {
            list.resize(count, f32::NAN);
        }
        patch.lists.retain(|_, list| !list.is_empty());
        if self.setup.header().is_cubes() {
            patch.material.resize(count, 0);
            patch.solid = patch.material.iter().map(|material| *material != 0).collect();
            // Some engines give a list of nulls for one that they lack.
            patch.density.truncate(if patch.density.iter().all(|density| density.is_nan()) {
                0
            } else {
                count
            });
        } else {
            patch.density.resize(count, f32::NAN);
            patch.solid = patch.density.iter().map(|density| *density > 0.0).collect();
            patch.material.resize(if patch.material.is_empty() { 0 } else { count }, 0);
            patch
                .material
                .iter_mut()
                .zip(&patch.solid)
                .for_each(|(material, solid)| *material *= u16::from(*solid));
        }
    }

    fn apply_margin(&self, patch: &mut Patch, occasion: Occasion) {
        let grid = self.setup.grid();
        patch.inside = patch.loaded.clone();
        let reach = i64::from(self.declared.margin) * grid.size();
        if reach == 0 {
            return;
        }
        let seen = BTreeSet::from_iter(
            grid.chunks(patch.read).filter(|chunk| patch.is_all_loaded(grid.cells(*chunk))),
        );
        // A tool may come before the neighbours have had their effect.
        let is_tool = occasion == Occasion::Tool;
        // An engine with `columns` has the whole column of each chunk that it was asked for.
        let unit = |Chunk([x, y, z]): Chunk| (x, self.declared.columns.is_none().then_some(y), z);
        let mut near = patch.read.grown(reach, reach);
        if let Some([low, high]) = self.declared.columns {
            (near.min.0[1], near.max.0[1]) = (low, high);
        }
        let asked = grid.among(&self.state.asked, near).into_iter();
        let asked =
            BTreeSet::from_iter(asked.filter(|chunk| !is_tool || self.state.is_steady(*chunk)).map(unit));
        let is_loaded = |chunk: Chunk| asked.contains(&unit(chunk)) || (!is_tool && seen.contains(&chunk));
        for chunk in grid.chunks(patch.read) {
            let mut around = grid.cells(chunk).grown(reach, reach);
            if let Some([low, high]) = self.declared.columns {
                around =
                    around.intersection(&Region::new([i64::MIN, low, i64::MIN], [i64::MAX, high, i64::MAX]));
            }
            if !grid.chunks(around).all(is_loaded) {
                patch.places(grid.cells(chunk)).for_each(|(_, at)| patch.inside[at] = false);
            }
        }
    }
}
