//! A smooth surface, made by any method and at any levels of detail, against the samples of its own engine.
//!
//! Places are offsets from the lowest cell that was read.

mod coarse;
mod counts;
mod edges;
mod facing;
mod lines;

use std::collections::BTreeSet;

use glam::{DVec3, IVec3};
use itertools::iproduct;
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

    /// Of a settled engine.
    pub(crate) fn judge(&self) -> Result<(), Flaw> {
        let meshes = || self.patch.meshes.iter().flatten();
        for drawn in meshes() {
            let origin = DVec3::from(Position::from(drawn.origin).minus(self.patch.read.min.into()));
            let moved = |found: Flaw| Flaw { at: (origin + DVec3::from(found.at)).into(), ..found };
            surface::well_formed_anywhere(&drawn.mesh).map_err(moved)?;
        }
        let own = || {
            self.facets
                .iter()
                .filter(|facet| self.is_own(facet.centre().floor().as_ivec3()) && !facet.is_skirt)
        };
        own().try_for_each(|facet| self.judge_facet(facet))?;
        if self.is_too_tangled() {
            return self.judge_tangle();
        }
        self.judge_crossed_edges()?;
        let fine = Vec::from_iter(own().filter(|facet| facet.level() == 0));
        fine.chunk_by(|a, b| std::ptr::eq(a.drawn, b.drawn)).try_for_each(|mesh| self.judge_winding(mesh))?;
        self.judge_lines(true)?;
        self.judge_coarse()?;
        self.judge_open_edges()?;
        let plain = Vec::from_iter(
            own().filter(|facet| !facet.drawn.mesh.normals.is_empty() && self.is_plain(facet)),
        );
        plain.chunk_by(|a, b| std::ptr::eq(a.drawn, b.drawn)).try_for_each(Self::judge_normals)
    }

    fn judge_tangle(&self) -> Result<(), Flaw> {
        for facet in self.facets.iter().filter(|facet| !facet.is_skirt) {
            let furthest = facet.corners.iter().map(|corner| corner.abs().max_element()).fold(0.0, f64::max);
            if furthest > 65536.0 {
                let actual = format!("a triangle with one {furthest:.1e} cells away");
                return flaw(
                    Code::SeamsOffSurface,
                    DVec3::splat(self.pad.into()),
                    "vertices where the density crosses zero",
                    actual,
                );
            }
            self.judge_facet(facet)?;
        }
        Ok(())
    }

    /// Looks only for surface that is missing, as while work is pending. Says whether any is required.
    pub(crate) fn judge_missing(&self) -> Result<bool, Flaw> {
        if self.is_too_tangled() {
            return Ok(false);
        }
        Ok(self.judge_crossed_edges()? | self.judge_lines(false)? | self.judge_coarse()?)
    }

    /// It lies where the samples cross zero, and its vertices have the materials of solid samples there.
    fn judge_facet(&self, facet: &Facet<'_>) -> Result<(), Flaw> {
        let stray =
            if self.is_exact(facet.level()) { 0.0 } else { f64::from(1 << facet.level()) } + self.tolerance;
        for (point, vertex) in facet.corners.into_iter().zip(facet.vertices) {
            let samples = || between((point - stray).floor().as_ivec3(), (point + stray).ceil().as_ivec3());
            let Some(places) = samples().map(|sample| self.place(sample)).collect::<Option<Vec<_>>>() else {
                continue;
            };
            let centre = facet.centre().floor().as_ivec3();
            if around(centre, 2).all(|sample| self.place(sample).is_some_and(|at| !self.patch.loaded[at])) {
                return flaw(Code::SeamsUnloaded, facet.centre(), "no triangle", "one");
            }
            let Some(signs) = places.iter().map(|at| self.signs[*at]).collect::<Option<Vec<_>>>() else {
                continue;
            };
            if signs.iter().all(|sign| *sign == signs[0] && *sign != 0) {
                // The hems of two skirts may meet, and so not be open.
                let is_at_rim =
                    || facet.corners.iter().any(|corner| self.is_in_a_chunk_face(&[*corner], stray));
                if self.declared.skirts && signs[0] > 0 && is_at_rim() {
                    continue;
                }
                let side = if signs[0] > 0 { "solid" } else { "air" };
                let mesh =
                    facet.drawn.level.map_or(String::new(), |level| format!(", in a mesh of level {level}"));
                let actual = format!("one among samples that are all {side}{mesh}");
                return flaw(Code::SeamsOffSurface, point, "vertices where the density crosses zero", actual);
            }
            let near = Vec::from_iter(places.iter().filter_map(|at| self.patch.material.get(*at).copied()));
            if let Some(material) = facet.drawn.mesh.material.get(vertex)
                && !signs.contains(&0)
                && !near.is_empty()
                && (*material == 0 || !near.contains(material))
            {
                let solid = BTreeSet::from_iter(near.into_iter().filter(|own| *own != 0));
                return flaw(
                    Code::SeamsMaterial,
                    point,
                    format!("one of the materials {solid:?}"),
                    format!("material {material}"),
                );
            }
        }
        Ok(())
    }

    /// At the finest level, each edge between a solid sample and air has a triangle near it. Says whether there is any.
    fn judge_crossed_edges(&self) -> Result<bool, Flaw> {
        let mut any = false;
        for (sample, axis) in iproduct!(self.own_samples(), IVec3::AXES) {
            let is_crossed = self.sign(sample).zip(self.sign(sample + axis)).is_some_and(|(a, b)| a * b < 0);
            if !is_crossed || !self.is_fine(sample, axis) || !self.is_known(sample, 2) {
                continue;
            }
            any = true;
            let middle = sample.as_dvec3() + axis.as_dvec3() / 2.0;
            if !self.is_near(middle, if self.is_exact(0) { 0.5 } else { 1.5 } + self.tolerance) {
                let expected = format!("a triangle between this sample and {}", self.cell(sample + axis));
                return flaw(Code::SeamsMissing, sample.as_dvec3(), expected, "none");
            }
        }
        Ok(any)
    }
}
