//! A smooth surface, made by any method and at any levels of detail, against the samples of its own engine.
//!
//! Places are offsets from the lowest cell that was read.

mod coarse;
mod counts;
mod edges;
mod facing;
mod judge;
mod lines;

use std::collections::BTreeSet;

use glam::{DVec3, IVec3};

use rustc_hash::FxHashMap;

use self::counts::Counts;
use crate::{
    invariant::Code,
    oracle::{
        rays::{self, Triangle},
        surface::{self, Flaw},
    },
    space::{Cell, Chunk, Each, Grid, Position, Region, cast},
    stage::{Declaration, DrawnMesh, Patch, Setup, Surface},
};

/// A sample this near zero has a surface so near it, or so small, that a mesher may treat it as either side.
const NEAR_ZERO: f64 = 0.01;
/// The level that a chunk with no mesh is taken to have at least, in an engine with levels.
const UNSEEN_LEVEL: u8 = 2;
const MAX_LEVEL: u8 = 6;
/// How many triangles may be listed for the average cell. Stray vertices can put every triangle in every cell.
const MAX_OVERLAP: usize = 64;

fn flaw<T>(code: Code, at: DVec3, expected: impl ToString, actual: impl ToString) -> Result<T, Flaw> {
    Err(Flaw { code, at: at.into(), expected: expected.to_string(), actual: actual.to_string() })
}

fn around(centre: IVec3, reach: i32) -> impl Iterator<Item = IVec3> {
    between(centre - reach, centre + reach)
}

fn between(low: IVec3, high: IVec3) -> impl Iterator<Item = IVec3> + Clone {
    let next = move |&IVec3 { x, y, z }: &IVec3| match () {
        () if x < high.x => Some(IVec3::new(x + 1, y, z)),
        () if y < high.y => Some(IVec3::new(low.x, y + 1, z)),
        () => (z < high.z).then(|| IVec3::new(low.x, low.y, z + 1)),
    };
    std::iter::successors(low.cmple(high).all().then_some(low), next)
}

struct Facet<'a> {
    corners: Triangle,
    vertices: [usize; 3],
    drawn: &'a DrawnMesh,
    is_skirt: bool,
}

impl Facet<'_> {
    fn level(&self) -> u8 {
        self.drawn.level.unwrap_or(0).min(MAX_LEVEL)
    }

    fn centre(&self) -> DVec3 {
        self.corners.iter().sum::<DVec3>() / 3.0
    }
}

pub(crate) struct Scene<'a> {
    patch: &'a Patch,
    declared: &'a Declaration,
    grid: Grid,
    extent: IVec3,
    /// How many samples lie around the patch's own cells.
    pad: i32,
    tolerance: f64,
    /// For each sample: 1 in the solid, -1 in the air, and 0 near zero. `None` if nothing is asked of it.
    signs: Vec<Option<i8>>,
    counts: Counts,
    facets: Vec<Facet<'a>>,
    /// The places of the facets whose boxes touch each cell.
    by_cell: FxHashMap<IVec3, Vec<usize>>,
    /// How many places that would have, if it had room for all.
    listed: usize,
    /// Of each chunk that a mesh lies in or beside, and of any other.
    levels: FxHashMap<Chunk, u8>,
    unseen_level: u8,
}

impl<'a> Scene<'a> {
    /// `is_judged` says whether anything is asked of a loaded sample.
    pub(crate) fn new(
        patch: &'a Patch,
        setup: &Setup,
        declared: &'a Declaration,
        has_levels: bool,
        is_judged: impl Fn(Cell, usize) -> bool,
    ) -> Self {
        let sign = |(cell, at): (Cell, usize)| {
            let density = f64::from(patch.density[at]);
            let is_clear = density.abs() > NEAR_ZERO + declared.tolerance.density;
            (patch.inside[at] && is_judged(cell, at))
                .then_some(i8::from(is_clear) * if density > 0.0 { 1 } else { -1 })
        };
        let extent = patch.read.extent().each(|side| cast::narrow(cast::index(side) as i64)).into();
        let signs = Vec::from_iter(patch.places(patch.read).map(sign));
        let mut scene = Self {
            patch,
            declared,
            grid: setup.grid(),
            extent,
            pad: cast::narrow(patch.cells.min.0[0] - patch.read.min.0[0]),
            tolerance: surface::tolerance(declared),
            counts: Counts::new(extent, &signs),
            signs,
            facets: Vec::new(),
            by_cell: FxHashMap::default(),
            listed: 0,
            levels: FxHashMap::default(),
            unseen_level: if has_levels { UNSEEN_LEVEL } else { 0 },
        };
        patch.meshes.iter().flatten().for_each(|drawn| scene.add(drawn));
        scene
    }

    fn add(&mut self, drawn: &'a DrawnMesh) {
        let origin = DVec3::from(Position::from(drawn.origin).minus(self.patch.read.min.into()));
        let position =
            |vertex: usize| Some(origin + DVec3::from(drawn.mesh.positions.get(vertex)?.each(f64::from)));
        let first = self.facets.len();
        let hem = if self.declared.skirts { edges::on_open_edges(&drawn.mesh) } else { Vec::new() };
        for vertices in drawn.mesh.indices.as_chunks::<3>().0.iter().map(|corners| corners.each(cast::index))
        {
            let [Some(a), Some(b), Some(c)] = vertices.each(position) else { continue };
            let (low, high) = (a.min(b).min(c).floor().as_ivec3(), a.max(b).max(c).floor().as_ivec3());
            if !(a + b + c).is_finite() || high.min_element() < -1 || low.cmpgt(self.extent).any() {
                continue;
            }
            let (low, high) = (low.max(IVec3::NEG_ONE), high.min(self.extent));
            self.listed = self.listed.saturating_add(cast::index((high - low + 1).element_product()));
            if !self.is_too_tangled() {
                for cell in between(low, high) {
                    self.by_cell.entry(cell).or_default().push(self.facets.len());
                }
            }
            // A skirt hangs from the rim of its mesh, in any direction, and ends in an open edge.
            let stray = f64::from(1 << drawn.level.unwrap_or(0).min(MAX_LEVEL)) + self.tolerance;
            let hangs = vertices.iter().any(|vertex| hem.get(*vertex) == Some(&true))
                && [a, b, c].iter().any(|corner| self.is_in_a_chunk_face(&[*corner], stray));
            let is_skirt =
                hangs || (self.declared.skirts && self.is_in_a_chunk_face(&[a, b, c], self.tolerance));
            self.facets.push(Facet { corners: [a, b, c], vertices, drawn, is_skirt });
        }
        if self.unseen_level == 0 {
            return;
        }
        for facet in &self.facets[first..] {
            let (centre, level) = (self.cell(facet.centre().floor().as_ivec3()), facet.level());
            let reach = if level == 0 { 0 } else { 2 << level };
            // A fine mesh may reach into a coarse chunk that draws nothing.
            let is_at_home = self.grid.chunk_of(centre) == self.grid.chunk_of(drawn.origin);
            if level == 0
                && !is_at_home
                && (self.declared.skirts || self.is_in_a_chunk_face(&[facet.centre()], 1.0))
            {
                continue;
            }
            self.unseen_level = self.unseen_level.max(level);
            for chunk in
                self.grid.chunks(Region::from(centre).grown(reach, reach).intersection(&self.patch.read))
            {
                self.levels.entry(chunk).and_modify(|own| *own = level.max(*own)).or_insert(level);
            }
        }
    }

    /// If so, each triangle is judged only by itself.
    pub(crate) fn is_too_tangled(&self) -> bool {
        self.listed > MAX_OVERLAP * self.signs.len()
    }

    fn cell(&self, sample: IVec3) -> Cell {
        self.patch.read.min.plus(sample.to_array())
    }

    fn place(&self, sample: IVec3) -> Option<usize> {
        let is_read = sample.min_element() >= 0 && sample.cmplt(self.extent).all();
        is_read.then(|| cast::index(sample.x + self.extent.x * (sample.y + self.extent.y * sample.z)))
    }

    fn sign(&self, sample: IVec3) -> Option<i8> {
        self.signs[self.place(sample)?]
    }

    fn is_own(&self, sample: IVec3) -> bool {
        sample.min_element() >= self.pad && sample.cmplt(self.extent - self.pad).all()
    }

    fn own_samples(&self) -> impl Iterator<Item = IVec3> + Clone {
        between(IVec3::splat(self.pad), self.extent - self.pad - 1)
    }

    fn is_known(&self, sample: IVec3, reach: i32) -> bool {
        let [.., known] = self.counts.all(sample - reach, sample + reach);
        known
    }

    /// The same of a settled engine, where what lies past the patch is as loaded as the chunks at its edge.
    fn is_loaded_around(&self, sample: IVec3, reach: i32) -> bool {
        let (low, high) = (sample - reach, sample + reach);
        let [.., known] = self.counts.all(low.max(IVec3::ZERO), high.min(self.extent - 1));
        let seen = (cast::narrow(self.grid.size()) - self.pad).max(0);
        known && low.min_element() >= -seen && high.cmplt(self.extent + seen).all()
    }

    /// The coarsest that a mesh near a sample may be.
    fn level(&self, sample: IVec3) -> u8 {
        if self.unseen_level == 0 {
            return 0;
        }
        let chunks = self.grid.chunks(Region::from(self.cell(sample)).grown(2, 2));
        chunks.map(|chunk| self.levels.get(&chunk).copied().unwrap_or(self.unseen_level)).max().unwrap_or(0)
    }

    /// Takes chunks to be at the finest level, unless a mesh says otherwise.
    pub(crate) fn with_fine(mut self, chunks: &BTreeSet<Chunk>) -> Self {
        for chunk in self.grid.among(chunks, self.patch.read) {
            self.levels.entry(chunk).or_insert(0);
        }
        self
    }

    /// Whether each chunk that may own the edge from a sample is at the finest level.
    fn is_fine(&self, sample: IVec3, axis: IVec3) -> bool {
        let below = if self.declared.surface == Surface::Dual { sample - 1 } else { sample - 1 + axis };
        let mut owners = self.grid.chunks(Region::new(self.cell(below), self.cell(sample)));
        self.unseen_level == 0 || owners.all(|chunk| self.levels.get(&chunk) == Some(&0))
    }

    /// Whether the surface at that level goes through each edge between a solid sample and air.
    fn is_exact(&self, level: u8) -> bool {
        self.unseen_level == 0 && level == 0 && self.declared.surface != Surface::Smooth
    }

    fn is_near(&self, point: DVec3, reach: f64) -> bool {
        let cells = between((point - reach).floor().as_ivec3(), (point + reach).floor().as_ivec3());
        let mut facets = cells.filter_map(|cell| self.by_cell.get(&cell)).flatten();
        facets.any(|facet| rays::near(point, self.facets[*facet].corners, reach))
    }

    /// Where the nearest face between chunks lies on an axis.
    fn nearest_face(&self, point: DVec3, axis: usize) -> f64 {
        let (size, pad) = (self.grid.size() as f64, f64::from(self.pad));
        ((point[axis] - pad) / size).round() * size + pad
    }

    /// Whether some points all lie in one face between chunks, where skirts hang.
    fn is_in_a_chunk_face(&self, points: &[DVec3], reach: f64) -> bool {
        (0..3).any(|axis| {
            points.iter().all(|point| (point[axis] - self.nearest_face(points[0], axis)).abs() <= reach)
        })
    }
}
