//! Among loaded cells, each edge of a triangle is met by another triangle's.

use std::collections::BTreeMap;

use glam::DVec3;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Scene, flaw};
use crate::{
    invariant::Code,
    oracle::surface::Flaw,
    space::{Each, Position, cast},
    stage::Mesh,
};

/// Vertices are taken to so many steps a cell, to pair most edges quickly.
const STEPS: f64 = 4096.0;

fn distance(point: DVec3, [from, to]: [DVec3; 2]) -> f64 {
    let share = ((point - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0);
    point.distance(from.lerp(to, share))
}

fn rounded(point: DVec3) -> [i64; 3] {
    (point * STEPS).round().to_array().each(cast::truncate)
}

/// For each vertex of a mesh, whether it lies on an edge that no other triangle of that mesh meets.
pub(super) fn on_open_edges(mesh: &Mesh) -> Vec<bool> {
    let points = Vec::from_iter(mesh.positions.iter().map(|point| rounded(point.each(f64::from).into())));
    let mut balance: FxHashMap<[[i64; 3]; 2], i32> = FxHashMap::default();
    for corners in mesh.indices.as_chunks::<3>().0 {
        let [Some(a), Some(b), Some(c)] = corners.each(|corner| points.get(cast::index(corner))) else {
            continue;
        };
        for (from, to) in [(a, b), (b, c), (c, a)] {
            *balance.entry([*from.min(to), *from.max(to)]).or_default() += from.cmp(to) as i32;
        }
    }
    let open =
        FxHashSet::from_iter(balance.into_iter().filter(|(_, sum)| *sum != 0).flat_map(|(ends, _)| ends));
    points.iter().map(|point| open.contains(point)).collect()
}

/// The triangles that have an edge between two points.
#[derive(Clone, Copy, Default)]
struct Uses {
    /// How many lead from the first point, and how many back.
    counts: [u32; 2],
    coarsest: u8,
    has_skirt: bool,
}

impl Scene<'_> {
    pub(super) fn judge_open_edges(&self) -> Result<(), Flaw> {
        let mut edges: BTreeMap<[[i64; 3]; 2], Uses> = BTreeMap::new();
        for facet in &self.facets {
            let [a, b, c] = facet.corners.each(rounded);
            for (from, to) in [(a, b), (b, c), (c, a)].into_iter().filter(|(from, to)| from != to) {
                let uses = edges.entry([from.min(to), from.max(to)]).or_default();
                uses.counts[usize::from(from > to)] += 1;
                uses.coarsest = uses.coarsest.max(facet.level());
                uses.has_skirt |= facet.is_skirt;
            }
        }
        let unpaired = edges.into_iter().filter(|(_, uses)| uses.counts[0] != uses.counts[1]);
        let open = Vec::from_iter(unpaired.map(|(ends, uses)| {
            let [a, b] = ends.each(|end| DVec3::from(end.each(|axis| axis as f64 / STEPS)));
            (if uses.counts[0] > uses.counts[1] { [a, b] } else { [b, a] }, uses)
        }));

        let reach = 2.0 * self.tolerance + 2.0 / STEPS;
        for &(ends @ [from, to], uses) in &open {
            let middle = from.midpoint(to);
            let sample = middle.floor().as_ivec3();
            let stray = 1 << uses.coarsest.max(self.level(sample));
            let is_at_a_face = self.is_in_a_chunk_face(&ends, f64::from(stray));
            let is_hidden = uses.has_skirt || (self.declared.skirts && is_at_a_face);
            if !self.is_own(sample)
                || from.distance(to) <= 2.0 * reach
                || is_hidden
                || !self.is_loaded_around(sample, stray + 1)
            {
                continue;
            }
            // Two short edges may meet one long one.
            let meets = |(other, ..): &([DVec3; 2], Uses)| {
                (other[1] - other[0]).dot(to - from) < 0.0 && distance(middle, *other) <= reach
            };
            if !open.iter().any(meets) {
                let [from, to] = ends.map(|end| Position::from(self.patch.read.min).plus(end.to_array()));
                let is_doubled = uses.counts.iter().any(|count| *count > 1);
                let is_between_levels = uses.coarsest > 0 && self.is_in_a_chunk_face(&ends, self.tolerance);
                let code = match is_doubled {
                    true if !is_between_levels => Code::SeamsDoubled,
                    _ if is_at_a_face => Code::SeamsCrack,
                    _ => Code::SeamsHole,
                };
                let actual = if is_doubled { "two triangles on one side" } else { "an open edge" };
                let actual = match uses.coarsest {
                    0 => actual.to_owned(),
                    level => format!("{actual}, in a mesh of level {level}"),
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
