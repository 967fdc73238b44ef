//! The order in which a scene is judged, and what each triangle and each crossed edge must be by itself.

use std::collections::BTreeSet;

use glam::{DVec3, IVec3};
use itertools::iproduct;

use super::{Facet, Scene, around, between, flaw};
use crate::{
    invariant::Code,
    oracle::surface::{self, Flaw},
    space::Position,
};

impl Scene<'_> {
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
        plain
            .chunk_by(|a, b| std::ptr::eq(a.drawn, b.drawn))
            .try_for_each(|mesh| Self::judge_normals(mesh).and_then(|()| self.judge_directions(mesh)))
    }

    fn judge_tangle(&self) -> Result<(), Flaw> {
        for facet in self.facets.iter().filter(|facet| !facet.is_skirt) {
            let furthest = facet.corners.iter().map(|corner| corner.abs().max_element()).fold(0.0, f64::max);
            if furthest > 65536.0 {
                let actual = format!("a triangle with a vertex {furthest:.1e} cells away");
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
            // The hems of two skirts may meet, and so not be open.
            let may_be_skirt = || {
                self.declared.skirts
                    && facet.corners.iter().any(|corner| self.is_in_a_chunk_face(&[*corner], stray.max(1.0)))
            };
            if around(centre, 2).all(|sample| self.place(sample).is_some_and(|at| !self.patch.loaded[at]))
                && !may_be_skirt()
            {
                return flaw(Code::SeamsUnloaded, facet.centre(), "no triangle", "one");
            }
            let Some(signs) = places.iter().map(|at| self.signs[*at]).collect::<Option<Vec<_>>>() else {
                continue;
            };
            if signs.iter().all(|sign| *sign == signs[0] && *sign != 0) {
                if signs[0] > 0 && may_be_skirt() {
                    continue;
                }
                let side = if signs[0] > 0 { "solid" } else { "air" };
                let mesh =
                    facet.drawn.level.map_or(String::new(), |level| format!(", in a mesh of level {level}"));
                let actual = format!("a vertex among samples that are all {side}{mesh}");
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
