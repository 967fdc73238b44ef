//! Among loaded cells, each edge of a triangle is met by another triangle's.

use std::collections::BTreeMap;

use glam::DVec3;

use super::{Scene, flaw};
use crate::{
    invariant::Code,
    oracle::surface::Flaw,
    space::{Each, Position, cast},
};

/// Vertices are taken to so many steps a cell, to pair most edges quickly.
const STEPS: f64 = 4096.0;

fn distance(point: DVec3, [from, to]: [DVec3; 2]) -> f64 {
    let share = ((point - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0);
    point.distance(from.lerp(to, share))
}

impl Scene<'_> {
    pub(super) fn judge_open_edges(&self) -> Result<(), Flaw> {
        // For each pair of vertices: how many edges lead from the first, how many back, and the coarsest level.
        let mut edges: BTreeMap<[[i64; 3]; 2], ([u32; 2], u8)> = BTreeMap::new();
        for facet in &self.facets {
            let [a, b, c] =
                facet.corners.each(|corner| (corner * STEPS).round().to_array().each(cast::truncate));
            for (from, to) in [(a, b), (b, c), (c, a)].into_iter().filter(|(from, to)| from != to) {
                let (counts, level) = edges.entry([from.min(to), from.max(to)]).or_default();
                counts[usize::from(from > to)] += 1;
                *level = facet.level().max(*level);
            }
        }
        let unpaired = edges.into_iter().filter(|(_, ([there, back], _))| there != back);
        let open = Vec::from_iter(unpaired.map(|(ends, ([there, back], level))| {
            let [a, b] = ends.each(|end| DVec3::from(end.each(|axis| axis as f64 / STEPS)));
            (if there > back { [a, b] } else { [b, a] }, there.max(back) > 1, level)
        }));

        let reach = 2.0 * self.tolerance + 2.0 / STEPS;
        for &(ends @ [from, to], is_doubled, level) in &open {
            let middle = from.midpoint(to);
            let sample = middle.floor().as_ivec3();
            let stray = 1 << level.max(self.level(sample));
            let is_hidden = self.declared.skirts && self.is_in_a_chunk_face(&ends, f64::from(stray));
            if !self.is_own(sample)
                || from.distance(to) <= 2.0 * reach
                || is_hidden
                || !self.is_loaded_around(sample, stray + 1)
            {
                continue;
            }
            // Two short edges may meet one long one.
            let meets = |(other, ..): &([DVec3; 2], bool, u8)| {
                (other[1] - other[0]).dot(to - from) < 0.0 && distance(middle, *other) <= reach
            };
            if !open.iter().any(meets) {
                let [from, to] = ends.map(|end| Position::from(self.patch.read.min).plus(end.to_array()));
                let (code, actual) = match is_doubled {
                    true => (Code::SeamsDoubled, "two on one side"),
                    false if self.is_in_a_chunk_face(&ends, f64::from(stray)) => {
                        (Code::SeamsCrack, "an open edge")
                    }
                    false => (Code::SeamsHole, "an open edge"),
                };
                return flaw(
                    code,
                    middle,
                    format!("one triangle on each side of the edge from {from} to {to}"),
                    actual,
                );
            }
        }
        Ok(())
    }
}
