//! Boxes against a frustum.

use glam::DVec3;

use crate::{space::Aabb, stage::Frustum};

/// One bit for each plane that a box may still cross.
pub(crate) const ALL_PLANES: u8 = 0b11_1111;

/// The lowest and highest value of `axis · p` over a box, widened by more than rounding can move them.
pub(crate) fn shadow(frustum: &Frustum, bounds: &Aabb, axis: DVec3) -> (f64, f64) {
    along(from_eye(frustum, bounds), axis)
}

fn from_eye(frustum: &Frustum, bounds: &Aabb) -> [DVec3; 2] {
    [bounds.min.minus(frustum.eye).into(), bounds.max.minus(frustum.eye).into()]
}

fn along([min, max]: [DVec3; 2], axis: DVec3) -> (f64, f64) {
    let (min, max) = (axis * min, axis * max);
    let (low, high) = (min.min(max), min.max(max));
    (
        low.element_sum() - 1e-13 * low.abs().element_sum(),
        high.element_sum() + 1e-13 * high.abs().element_sum(),
    )
}

/// Of the planes in `mask`, those that the box crosses, or `None` if it lies wholly outside one.
pub(crate) fn crossed(frustum: &Frustum, bounds: &Aabb, mask: u8) -> Option<u8> {
    if mask == 0 {
        return Some(0);
    }
    let (mut crossed, corners) = (mask, from_eye(frustum, bounds));
    for (index, &[x, y, z, offset]) in
        frustum.planes.iter().enumerate().filter(|(index, _)| mask >> index & 1 == 1)
    {
        let (low, high) = along(corners, DVec3::new(x, y, z));
        if high + offset < 0.0 {
            return None;
        }
        crossed &= !(u8::from(low + offset >= 0.0) << index);
    }
    Some(crossed)
}

/// Whether a box that crosses several planes still misses the frustum, past an edge or a corner. Two convex
/// solids that no face parts are parted, if at all, along the cross product of two edges.
pub(super) fn passes_by(frustum: &Frustum, bounds: &Aabb) -> bool {
    let corners = frustum.corners.map(DVec3::from);
    let edges =
        [corners[4], corners[5], corners[6], corners[7], corners[5] - corners[4], corners[7] - corners[4]];
    let crossings =
        edges.into_iter().flat_map(|edge| DVec3::AXES.map(|axis| axis.cross(edge.normalize_or_zero())));
    corners.iter().all(|corner| corner.abs().max_element() < 1e150)
        && DVec3::AXES.into_iter().chain(crossings).any(|axis| {
            let (low, high) = shadow(frustum, bounds, axis);
            let along = corners.map(|corner| (corner.dot(axis), 1e-13 * corner.abs().element_sum()));
            along.iter().all(|(at, error)| at + error < low)
                || along.iter().all(|(at, error)| at - error > high)
        })
}
