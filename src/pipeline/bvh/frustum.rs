//! Boxes against a frustum.

use glam::DVec3;

use super::node::lanes;
use crate::{space::Aabb, stage::Frustum};

/// One bit for each plane that a box may still cross.
pub(crate) const ALL_PLANES: u8 = 0b11_1111;

#[inline(always)]
fn from_eye(frustum: &Frustum, bounds: &Aabb) -> [DVec3; 2] {
    [bounds.min.minus(frustum.eye).into(), bounds.max.minus(frustum.eye).into()]
}

/// The lowest and highest value of `axis · p` over a box, widened by more than rounding can move them.
#[inline(always)]
fn along([min, max]: [DVec3; 2], axis: DVec3) -> (f64, f64) {
    let (min, max) = (axis * min, axis * max);
    let (low, high) = (min.min(max), min.max(max));
    (
        low.element_sum() - 1e-13 * low.abs().element_sum(),
        high.element_sum() + 1e-13 * high.abs().element_sum(),
    )
}

/// Of the planes in `mask`, those that the box crosses, or `None` if it lies wholly outside one.
#[inline(always)]
pub(crate) fn crossed(frustum: &Frustum, bounds: &Aabb, mask: u8) -> Option<u8> {
    let (mut crossed, mut is_outside, corners) = (mask, false, from_eye(frustum, bounds));
    for index in lanes(mask.into()) {
        let [x, y, z, offset] = frustum.planes[index];
        let (low, high) = along(corners, DVec3::new(x, y, z));
        is_outside |= high + offset < 0.0;
        crossed &= !(u8::from(low + offset >= 0.0) << index);
    }
    (!is_outside).then_some(crossed)
}

/// The axes besides its normals that can part a box from a frustum, each with the frustum's own shadow on it. Two
/// convex solids that no face parts are parted, if at all, along the cross product of two edges.
pub(super) struct Partings(Vec<(DVec3, f64, f64)>);

impl Partings {
    pub(super) fn new(frustum: &Frustum) -> Self {
        let corners = frustum.corners.map(DVec3::from);
        if !corners.iter().all(|corner| corner.abs().cmplt(DVec3::splat(1e150)).all()) {
            return Self(Vec::new());
        }
        let [.., a, b, c, d] = corners;
        let edges = [a, b, c, d, b - a, d - a].map(DVec3::normalize_or_zero);
        let crossings = edges.into_iter().flat_map(|edge| DVec3::AXES.map(|axis| axis.cross(edge)));
        let errors = corners.map(|corner| 1e-13 * corner.abs().element_sum());
        let shade = |axis: DVec3| {
            corners.iter().zip(errors).fold((axis, f64::MAX, f64::MIN), |(_, low, high), (corner, error)| {
                (axis, low.min(corner.dot(axis) - error), high.max(corner.dot(axis) + error))
            })
        };
        Self(DVec3::AXES.into_iter().chain(crossings).map(shade).collect())
    }

    /// Whether a box that crosses several planes still misses the frustum, past an edge or a corner.
    pub(super) fn part(&self, frustum: &Frustum, bounds: &Aabb) -> bool {
        let corners = from_eye(frustum, bounds);
        self.0.iter().any(|&(axis, least, most)| {
            let (low, high) = along(corners, axis);
            most < low || least > high
        })
    }
}
