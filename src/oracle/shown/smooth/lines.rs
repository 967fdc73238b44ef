//! Along a line of samples, the surface is crossed once from the solid to the air, whatever it does in between.

use std::collections::BTreeSet;

use glam::{DVec2, DVec3, IVec3};
use itertools::Itertools;

use super::{Facet, Scene, between, flaw};
use crate::{invariant::Code, oracle::surface::Flaw};

/// Beside the lattice, where no vertex lies. A line may slip between two meshes by rounding, but not both do.
const OFFSETS: [[f64; 2]; 2] = [[0.0131, 0.0293], [-0.0217, 0.0089]];

fn surfaces(sum: i32) -> String {
    match sum.abs() {
        0 => "no surface".to_owned(),
        1 => "one surface".to_owned(),
        count => format!("{count} surfaces that face the same way"),
    }
}

impl Scene<'_> {
    /// Those around a stretch of a line.
    fn facets_near(&self, [from, to]: [IVec3; 2], reach: i32) -> impl Iterator<Item = &Facet<'_>> {
        let facets = between(from - reach, to + reach).filter_map(|cell| self.by_cell.get(&cell)).flatten();
        facets.map(|facet| &self.facets[*facet])
    }

    /// The sign of a sample that no right surface can put on the other side.
    fn deep_sign(&self, sample: IVec3) -> Option<i8> {
        let sign = self.sign(sample).filter(|sign| *sign != 0)?;
        let level = self.level(sample);
        let reach = if self.is_exact(level) { 1 } else { (1 << level) + 1 };
        let [solid, air, _] = self.counts.all(sample - reach, sample + reach);
        (solid || air).then_some(sign)
    }

    /// For each triangle on a stretch of a line, 1 if it looks along it, and else -1.
    fn crossings(&self, [from, to]: [IVec3; 2], axis: usize, offset: [f64; 2]) -> Vec<i8> {
        let (u, v) = ((axis + 1) % 3, (axis + 2) % 3);
        let mut start = from.as_dvec3();
        (start[u], start[v]) = (start[u] + offset[0], start[v] + offset[1]);
        let cells = between(start.floor().as_ivec3(), start.floor().as_ivec3() + to - from);
        let mut facets = Vec::from_iter(cells.filter_map(|cell| self.by_cell.get(&cell)).flatten().copied());
        facets.sort_unstable();
        facets.dedup();
        let crossing = |facet: usize| {
            let corners = self.facets[facet].corners.map(|corner| corner - start);
            let [a, b, c] = corners.map(|corner| DVec2::new(corner[u], corner[v]));
            let weights = DVec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
            let sign =
                if weights.min_element() > 0.0 { 1 } else { (weights.max_element() < 0.0).then_some(-1)? };
            let along = weights.dot(corners.map(|corner| corner[axis]).into()) / weights.element_sum();
            (0.0..f64::from(to[axis] - from[axis])).contains(&along).then_some(sign)
        };
        facets.into_iter().filter_map(crossing).collect()
    }

    /// `signs` are those of its ends.
    fn judge_stretch(
        &self,
        ends @ [from, to]: [IVec3; 2],
        axis: usize,
        signs: [i8; 2],
        is_settled: bool,
    ) -> Result<(), Flaw> {
        let right = i32::from(signs[0] - signs[1]) / 2;
        let all = OFFSETS.map(|offset| self.crossings(ends, axis, offset));
        let sums = all.each_ref().map(|crossings| crossings.iter().map(|sign| i32::from(*sign)).sum::<i32>());
        if sums.contains(&right) {
            return Ok(());
        }
        let middle = (from + to).as_dvec3() / 2.0;
        let is_bare = || {
            !between(from, to)
                .any(|sample| self.is_near(sample.as_dvec3(), f64::from(1 << self.level(sample))))
        };
        let levels =
            BTreeSet::from_iter(self.facets_near(ends, 1 << self.unseen_level.min(2)).map(Facet::level));
        let stray = f64::from(1 << levels.last().copied().unwrap_or(0));
        let is_at_a_face =
            between(from, to).any(|sample| self.is_in_a_chunk_face(&[sample.as_dvec3()], stray));
        // A line can go through a crack that a skirt hides, or that pending work will close.
        let may_crack = (self.declared.skirts && is_at_a_face)
            || self.facets_near(ends, 1).any(|facet| facet.is_skirt)
            || !is_settled;
        let (code, actual) = match sums[0] {
            0 if may_crack && is_bare() => (Code::SeamsMissing, "no surface".to_owned()),
            _ if may_crack => return Ok(()),
            sum if is_at_a_face && levels.len() > 1 => {
                let levels = levels.iter().join(" and ");
                (Code::SeamsCrack, format!("{} where meshes of levels {levels} do not meet", surfaces(sum)))
            }
            0 => (Code::SeamsMissing, "no surface".to_owned()),
            sum if sum == -right => (Code::SeamsInsideOut, "a surface that faces the solid".to_owned()),
            sum if sum * right > 1 => (Code::SeamsDoubled, surfaces(sum)),
            sum => (Code::SeamsHole, surfaces(sum)),
        };
        let [from, to] = ends.map(|end| self.cell(end));
        let expected =
            if right == 0 { "a closed surface, or none," } else { "one surface that faces the air" };
        flaw(code, middle, format!("{expected} between the samples {from} and {to}"), actual)
    }

    /// Says whether any line leads from the solid to the air.
    pub(super) fn judge_lines(&self, is_settled: bool) -> Result<bool, Flaw> {
        let deep = Vec::from_iter(between(IVec3::ZERO, self.extent - 1).map(|sample| self.deep_sign(sample)));
        let deep_sign = |sample: IVec3| deep[self.place(sample)?];
        let mut any = false;
        let mut crack = None;
        for from in self.own_samples() {
            let Some(first) = deep_sign(from) else { continue };
            for (axis, step) in
                IVec3::AXES.into_iter().enumerate().filter(|(_, step)| deep_sign(from + *step).is_none())
            {
                let is_known = |sample: &IVec3| self.is_known(*sample, (1 << self.level(*sample)) + 1);
                let line = (0..).map(|nth| from + nth * step).take_while(is_known);
                if let Some((to, last)) = line.skip(1).find_map(|to| Some((to, deep_sign(to)?))) {
                    any |= first != last;
                    match self.judge_stretch([from, to], axis, [first, last], is_settled) {
                        // Near a chunk's face, a mesh that is doubled or missing looks like a crack too.
                        Err(flaw) if flaw.code == Code::SeamsCrack => _ = crack.get_or_insert(flaw),
                        verdict => verdict?,
                    }
                }
            }
        }
        crack.map_or(Ok(any), Err)
    }
}
