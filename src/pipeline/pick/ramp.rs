//! A ray against a triangle between tiles.
//!
//! Such a triangle is a few cells wide and may be any height. Shearing it, as for meshes, would lose its
//! width to rounding, so the ray meets its plane first. A margin at each edge closes the cracks.

use glam::{DVec3, Vec3Swizzles};

use super::triangle::slack;
use crate::{log::Ray, pipeline::geometry::unit};

/// The distance to the hit. Corners are offsets from the start of a ray whose direction has length 1.
pub(super) fn hit(ray: &Ray, corners @ [a, b, c]: [DVec3; 3]) -> Option<f64> {
    let (dir, normal) = (DVec3::from(ray.dir), unit((b - a).cross(c - a))?);
    let nearest = corners.into_iter().min_by(|a, b| a.y.abs().total_cmp(&b.y.abs()))?;
    let distance = normal.dot(nearest) / normal.dot(dir);
    let (point, margin) = (dir * distance, slack(distance.abs().max(a.xz().length())));
    let within = |(from, to): (DVec3, DVec3)| {
        let end = if (point.y - from.y).abs() < (point.y - to.y).abs() { from } else { to };
        unit(to - from).is_some_and(|edge| edge.cross(point - end).dot(normal) >= -margin)
    };
    // The margins alone would reach far past a sharp corner.
    let in_box = (point - a.min(b).min(c)).min(a.max(b).max(c) - point).min_element() >= -margin;
    let reached = distance.is_finite() && (-margin..=ray.max + margin).contains(&distance);
    (reached && in_box && [(a, b), (b, c), (c, a)].into_iter().all(within))
        .then(|| distance.clamp(0.0, ray.max) + 0.0)
}
