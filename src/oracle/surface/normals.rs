//! Where the normals of a smooth mesh may point, whether they come from the samples or from the triangles.

use std::collections::BTreeMap;

use glam::{DVec3, IVec3};
use itertools::{Itertools, iproduct};

use super::{Flaw, flaw, wide};
use crate::{
    invariant::Code,
    oracle::rays,
    space::Each,
    stage::{Mesh, Samples},
};

/// How far each axis of a normal may be from one that is right.
pub(crate) const SLACK: f64 = 0.25;
/// A mesh is wrong only with this many wrong normals, since one may be made of triangles that a neighbour draws.
pub(crate) const MANY: usize = 3;
/// So many normals of a mesh that do not fit their own cell are held to the samples around it.
pub(crate) const MAX_SUSPECTS: usize = 256;
/// Two vertices that are nearer than this, in cells, are one.
const SAME_PLACE: f64 = 1e-3;
/// In radians: two normals that differ by less shade alike.
pub(crate) const SAME_ANGLE: f64 = 0.09;

/// For each axis, the range of some vectors. Any mean of them lies within it.
#[derive(Clone, Copy)]
pub(crate) struct Ranges {
    low: DVec3,
    high: DVec3,
}

impl Ranges {
    pub(crate) const EMPTY: Self = Self { low: DVec3::INFINITY, high: DVec3::NEG_INFINITY };

    pub(crate) fn add(&mut self, axis: usize, value: f64) {
        self.low[axis] = self.low[axis].min(value);
        self.high[axis] = self.high[axis].max(value);
    }

    /// Whether some multiple of a normal lies within it, give or take `slack`.
    pub(crate) fn allows(&self, normal: DVec3, slack: f64) -> bool {
        let (mut least, mut most) = (0.0, f64::INFINITY);
        // Each pair says that `rate` times the multiple is at least `bound`.
        let limits =
            (0..3).flat_map(|k| [(slack + normal[k], self.low[k]), (slack - normal[k], -self.high[k])]);
        for (rate, bound) in limits {
            if rate >= 0.0 {
                least = (bound / rate).max(least);
            } else {
                most = (bound / rate).min(most);
            }
        }
        least <= most
    }
}

/// How much the density falls from each sample to the next, between two corners that count from the lowest sample.
fn falls(samples: &Samples, low: IVec3, high: IVec3) -> Ranges {
    let side = samples.extent()[0];
    let within = |axis: i32| usize::try_from(axis).unwrap_or(0).min(side - 1);
    let (low, high) = (low.to_array().each(within), high.to_array().each(within));
    let (values, mut ranges) = (samples.values(), Ranges::EMPTY);
    let strides = [1, side, side * side];
    for axis in 0..3 {
        let [u, v] = [(axis + 1) % 3, (axis + 2) % 3];
        for place in low[axis]..high[axis] {
            let (mut least, mut most) = (f64::INFINITY, f64::NEG_INFINITY);
            for row in low[v]..high[v] + 1 {
                for column in low[u]..high[u] + 1 {
                    let at = place * strides[axis] + column * strides[u] + row * strides[v];
                    let fall = f64::from(values[at]) - f64::from(values[at + strides[axis]]);
                    // Quicker than `min` and `max`, and a NaN is passed over all the same.
                    least = if fall < least { fall } else { least };
                    most = if fall > most { fall } else { most };
                }
            }
            // A central difference that is clamped at the last sample comes out at half.
            let share = if place == 0 || place + 2 == side { 0.5 } else { 1.0 };
            ranges.low[axis] = ranges.low[axis].min(least).min(least * share);
            ranges.high[axis] = ranges.high[axis].max(most).max(most * share);
        }
    }
    ranges
}

/// The corners of a mesh's triangles at a place: each vertex's number, and its triangle's normal if that has an area.
fn corners_at(mesh: &Mesh, place: DVec3) -> Vec<(usize, Option<DVec3>)> {
    let mut found = Vec::new();
    for (indices, triangle) in mesh.indices.as_chunks::<3>().0.iter().zip(mesh.triangles()) {
        let triangle = triangle.each(wide);
        for (index, _) in indices.iter().zip(triangle).filter(|(_, at)| at.abs_diff_eq(place, SAME_PLACE)) {
            found.push((crate::space::cast::index(*index), rays::normal(triangle)));
        }
    }
    found
}

/// Whether a normal may be a mean of the triangles at its vertex, or is of no triangle at all.
fn goes_with_triangles(mesh: &Mesh, vertex: usize, slack: f64) -> bool {
    let corners = corners_at(mesh, wide(mesh.positions[vertex]));
    let mut ranges = Ranges::EMPTY;
    for (_, front) in &corners {
        let Some(front) = front else { return true };
        (0..3).for_each(|axis| ranges.add(axis, front[axis]));
    }
    corners.iter().all(|(own, _)| *own != vertex) || ranges.allows(wide(mesh.normals[vertex]), slack)
}

/// A mesher that makes no normals must still give some. Nobody would choose one that points down.
pub(crate) fn are_placeholders(mesh: &Mesh) -> bool {
    mesh.normals.iter().all_equal_value().is_ok_and(|normal| normal[1] > -0.9)
}

/// Of a well formed mesh: each normal is a mean of how the density falls around its vertex, or of its triangles.
/// Says whether all were judged.
pub(crate) fn judge(mesh: &Mesh, samples: &Samples, halo: u8, angle: f64) -> Result<bool, Flaw> {
    let (slack, reach) = (SLACK + angle, i32::from(halo.max(1)));
    let last_cell = IVec3::splat(i32::try_from(samples.extent()[0]).unwrap_or(i32::MAX) - 2);
    let in_samples = |vertex: usize| wide(mesh.positions[vertex]) + f64::from(halo);
    let is_suspect = |vertex: &usize| {
        let cell = in_samples(*vertex).as_ivec3().clamp(IVec3::ZERO, last_cell);
        !falls(samples, cell, cell + 1).allows(wide(mesh.normals[*vertex]), slack)
    };
    let around = |vertex: usize| {
        let [low, high] = [-SAME_PLACE, SAME_PLACE].each(|off| (in_samples(vertex) + off).floor().as_ivec3());
        falls(samples, low - reach, high + 1 + reach)
    };
    let is_wrong = |vertex: &usize| {
        !around(*vertex).allows(wide(mesh.normals[*vertex]), slack)
            && !goes_with_triangles(mesh, *vertex, slack)
    };
    let mut suspects = (0..mesh.positions.len()).filter(is_suspect);
    let wrong = suspects.by_ref().take(MAX_SUSPECTS).filter(is_wrong);
    let wrong =
        Vec::from_iter(wrong.unique_by(|vertex| mesh.positions[*vertex].each(f32::to_bits)).take(MANY));
    let Some(&vertex) = wrong.first().filter(|_| wrong.len() == MANY) else {
        return Ok(suspects.next().is_none());
    };
    let (Ranges { low, high }, normal) = (around(vertex), wide(mesh.normals[vertex]));
    let out = (low + high).normalize_or_zero();
    let code = if out.dot(normal) < -0.5 { Code::SeamsNormalSide } else { Code::SeamsNormal };
    let expected = format!(
        "about {} at the vertex {:?}, the direction in which the density falls",
        shown(out),
        mesh.positions[vertex]
    );
    flaw(code, wide(mesh.positions[vertex]).into(), expected, shown(normal))
}

pub(crate) fn shown(normal: DVec3) -> String {
    format!("{:.3?}", (normal + 0.0).to_array())
}

/// A vertex that two chunks draw, as an offset from the lower one, and the normal that each gives it.
pub(crate) struct Mismatch {
    pub at: DVec3,
    pub normals: [DVec3; 2],
}

/// The first vertex at the face between a lower and a higher chunk, on which no normal of the one is like any of the
/// other. A vertex that may stand for several, as one on a sample does, is passed over.
pub(crate) fn mismatch(
    meshes: [&Mesh; 2],
    axis: usize,
    size: f64,
    is_dual: bool,
    angle: f64,
) -> Option<Mismatch> {
    let reach = if is_dual { 1.0 } else { SAME_PLACE };
    let mut by_place: BTreeMap<[i32; 3], (DVec3, [Vec<DVec3>; 2])> = BTreeMap::new();
    for (side, (mesh, face)) in meshes.into_iter().zip([size, 0.0]).enumerate() {
        let near = |(position, _): &(&[f32; 3], &[f32; 3])| (f64::from(position[axis]) - face).abs() <= reach;
        for (position, normal) in mesh.positions.iter().zip(&mesh.normals).filter(near) {
            let at = wide(*position) + DVec3::AXES[axis] * (size - face);
            let on_planes = (at - at.round()).abs().cmplt(DVec3::splat(0.02));
            let is_ambiguous = if is_dual { on_planes.any() } else { on_planes.all() };
            if !is_ambiguous {
                let place = (at * 256.0).round().as_ivec3().into();
                by_place.entry(place).or_insert((at, Default::default())).1[side].push(wide(*normal));
            }
        }
    }
    by_place.into_values().find_map(|(at, [low, high])| {
        let normals = [*low.first()?, *high.first()?];
        let places = [at, at - DVec3::AXES[axis] * size];
        let is_drawn = |(mesh, place): (&Mesh, DVec3)| !corners_at(mesh, place).is_empty();
        let differs =
            iproduct!(&low, &high).all(|(a, b)| a.dot(*b) < a.length() * b.length() * libm::cos(angle));
        (differs && meshes.into_iter().zip(places).all(is_drawn)).then_some(Mismatch { at, normals })
    })
}

/// Whether all the triangles at a place have one normal there, as with smooth shading and no crease.
pub(crate) fn is_smooth_at(mesh: &Mesh, place: DVec3) -> bool {
    let corners = corners_at(mesh, place);
    let normals = Vec::from_iter(corners.iter().filter_map(|(vertex, _)| mesh.normals.get(*vertex)));
    normals.len() >= 3 && normals.iter().all(|normal| wide(**normal).abs_diff_eq(wide(*normals[0]), 1e-3))
}
