//! What a whole engine shows of some regions at one moment.

use std::collections::BTreeSet;

use super::{Channels, DrawnMesh};
use crate::{
    log::View,
    space::{Cell, Chunk, Position, Region, cast},
};

/// A tool that goes too far is seen so many cells past its bounds.
pub(crate) const TOOL_MARGIN: i64 = 2;

/// Which of `whole.read` and `whole.drawn` an engine has. Meshes are of no use without voxels to hold them to.
#[derive(Clone, Copy, Default)]
pub(crate) struct Shows {
    pub voxels: bool,
    pub meshes: bool,
}

/// When a look is taken, and so what it covers.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Occasion {
    /// After a `settle`: what has been touched since the last.
    Settle,
    /// After the settle that ends the log: all that it has touched.
    End,
    /// After a `frame`: what has been touched since the last `settle`.
    Frame,
    /// After a settled ray or pick: the cubes or the meshes along it.
    Ray,
    /// After a `tool`: the voxels that it can have changed.
    Tool,
}

pub(crate) struct Look {
    pub occasion: Occasion,
    pub patches: Vec<Patch>,
    /// With the camera.
    pub view: Option<(View, Position)>,
    /// Whether a chunk with no mesh may be at a coarse level of detail. That is not known before any mesh is drawn.
    pub has_levels: Option<bool>,
    /// Whether regions were left out, for their size.
    pub is_partial: bool,
}

impl Look {
    pub(crate) fn is_settled(&self) -> bool {
        matches!(self.occasion, Occasion::Settle | Occasion::End)
    }

    pub(crate) fn regions(&self) -> Vec<Region> {
        self.patches.iter().map(|patch| patch.cells).collect()
    }
}

/// One region of a look.
#[derive(Clone)]
pub(crate) struct Patch {
    /// The cells that it is of. They are whole chunks, but for a tool's.
    pub cells: Region,
    /// Those and two or more on every side. Each list has an item for each of these, or is empty.
    pub read: Region,
    pub loaded: Vec<bool>,
    /// Whether a cell is loaded, at least the engine's `margin` inside what is, and not among coarse cubes.
    pub inside: Vec<bool>,
    /// With 0 for air.
    pub material: Vec<u16>,
    pub density: Vec<f32>,
    pub solid: Vec<bool>,
    pub lists: Channels,
    /// Every mesh that reaches into `read`, unless the engine shows none.
    pub meshes: Option<Vec<DrawnMesh>>,
    /// The chunks of `cells` that must be loaded once the engine has settled.
    pub asked: BTreeSet<Chunk>,
}

/// What is known of one loaded cell.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Voxel {
    pub solid: bool,
    pub material: Option<u16>,
    pub density: Option<f64>,
}

impl Patch {
    /// That of an item of its lists, if it is loaded.
    pub(crate) fn voxel(&self, at: usize) -> Option<Voxel> {
        let density = self.density.get(at).copied().map(f64::from);
        self.loaded[at].then(|| Voxel {
            solid: self.solid[at],
            material: self.material.get(at).copied(),
            density,
        })
    }

    /// The cells of a part of `read`, each with its place in the lists.
    pub(crate) fn places(&self, part: Region) -> impl Iterator<Item = (Cell, usize)> + use<> {
        let part = part.intersection(&self.read);
        let width = cast::index(part.extent()[0]);
        part.rows().zip(part.starts_in(&self.read)).flat_map(move |(Cell([x, y, z]), start)| {
            (0..width).map(move |step| (Cell([x + step as i64, y, z]), start + step))
        })
    }

    pub(crate) fn is_all_loaded(&self, part: Region) -> bool {
        let is_loaded =
            |start: usize| !self.loaded[start..][..cast::index(part.extent()[0])].contains(&false);
        part.intersection(&self.read) == part && part.starts_in(&self.read).all(is_loaded)
    }
}
