//! The camera, in its own space: x to the right, y up, z ahead.

use glam::{DMat3, DVec3};

use crate::{
    log::Camera,
    space::{Aabb, Position},
};

pub(crate) struct View {
    camera: Camera,
    to_view: DMat3,
    /// The screen's distance from the eye, in pixels.
    focal: f64,
}

pub(crate) fn direction(vector: [f64; 3]) -> Option<DVec3> {
    let largest = vector.iter().fold(0.0, |largest: f64, axis| largest.max(axis.abs()));
    (DVec3::from(vector) / largest).try_normalize()
}

impl View {
    /// `None` for a camera so extreme, or so nearly along its `up`, that rounding decides what it sees.
    pub(crate) fn new(camera: &Camera) -> Option<View> {
        let (ahead, up) = (direction(camera.look)?, direction(camera.up)?);
        let up = match up.reject_from_normalized(ahead).length() {
            2e-6.. => up,
            ..5e-7 if ahead.z.abs() < 0.899 => DVec3::NEG_Z,
            ..5e-7 if ahead.z.abs() > 0.901 => DVec3::Y,
            _ => return None,
        };
        let up = up.reject_from_normalized(ahead).normalize().reject_from_normalized(ahead).normalize();
        let focal = camera.size[1] / 2.0 / libm::tan(camera.fov * std::f64::consts::PI / 360.0);
        let moderate =
            [focal, camera.size[0], camera.size[1]].iter().all(|value| (1e-50..1e50).contains(value))
                && camera.fov < 179.999;
        moderate.then(|| View {
            camera: *camera,
            to_view: DMat3::from_cols(ahead.cross(up), up, ahead).transpose(),
            focal,
        })
    }

    /// The pixel that a direction from the eye goes through. NaN if it goes backwards.
    pub(crate) fn pixel(&self, dir: DVec3) -> [f64; 2] {
        let (seen, [width, height]) = (self.to_view * dir, self.camera.size);
        let scale = if seen.z > 0.0 { self.focal / seen.z } else { f64::NAN };
        [width / 2.0 + seen.x * scale, height / 2.0 - seen.y * scale]
    }

    /// The angle, in radians while it is small, between a unit direction and the line through a pixel.
    pub(crate) fn angle_off(&self, dir: DVec3, [x, y]: [f64; 2]) -> Option<f64> {
        let [width, height] = self.camera.size;
        Some(direction([x - width / 2.0, height / 2.0 - y, self.focal])?.distance(self.to_view * dir))
    }

    /// Whether all of a box lies well beyond one side of the frustum.
    pub(crate) fn surely_misses(&self, bounds: &Aabb) -> bool {
        let ends = [bounds.min, bounds.max].map(|end| DVec3::from(end.minus(self.camera.at)));
        let corners =
            (0..8).map(|corner: usize| DVec3::from([0, 1, 2].map(|axis| ends[corner >> axis & 1][axis])));
        let margin = 1e-3 * (1.0 + ends[0].abs().max(ends[1].abs()).max_element());
        let is_beyond = |axis: usize, sign: f64| {
            let mut normal = DVec3::Z * self.camera.size[axis] / 2.0;
            normal[axis] = sign * self.focal;
            corners.clone().all(|corner| normal.normalize().dot(self.to_view * corner) < -margin)
        };
        margin < 1e3 && [0, 1].into_iter().any(|axis| is_beyond(axis, 1.0) || is_beyond(axis, -1.0))
    }

    /// Whether a box reaches into the frustum by more than rounding and `slack`: some of its surface is left after
    /// clipping, or it holds the frustum's middle.
    pub(crate) fn surely_sees(&self, bounds: &Aabb, slack: f64) -> bool {
        let offset = |point: Position| DVec3::from(point.minus(self.camera.at));
        let (min, max, Camera { near, far, size: [width, height], .. }) =
            (offset(bounds.min), offset(bounds.max), self.camera);
        let margin = slack + 1e-6 + 1e-9 * min.abs().max(max.abs()).max_element();
        let middle = self.to_view.row(2) * (near / 2.0 + far / 2.0);
        if (middle - min).min(max - middle).min_element() > margin {
            return true;
        }
        let sides = [
            [self.focal, 0.0, width],
            [-self.focal, 0.0, width],
            [0.0, self.focal, height],
            [0.0, -self.focal, height],
        ];
        let [a, b, c, d] = sides.map(|[x, y, extent]| (DVec3::new(x, y, extent / 2.0).normalize(), 0.0));
        let planes = [(DVec3::Z, near), (DVec3::NEG_Z, -far), a, b, c, d];
        let corners: [DVec3; 8] = std::array::from_fn(|corner| {
            self.to_view * DVec3::from([0, 1, 2].map(|axis| [min, max][corner >> axis & 1][axis]))
        });
        let depth = |(normal, level): (DVec3, f64), point: DVec3| normal.dot(point) - level - margin;
        if margin > 1e100
            || planes.iter().any(|plane| corners.iter().all(|corner| depth(*plane, *corner) < 0.0))
        {
            return false;
        }
        let faces = [[0, 1, 3, 2], [4, 5, 7, 6], [0, 1, 5, 4], [2, 3, 7, 6], [0, 2, 6, 4], [1, 3, 7, 5]];
        faces.iter().any(|face| {
            let polygon = face.map(|corner| corners[corner]).to_vec();
            !planes.iter().fold(polygon, |left, plane| clip(&left, |point| depth(*plane, point))).is_empty()
        })
    }
}

/// The part of a polygon where `depth` is not below zero.
fn clip(polygon: &[DVec3], depth: impl Fn(DVec3) -> f64) -> Vec<DVec3> {
    let mut kept = Vec::new();
    for (&from, &to) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        let (a, b) = (depth(from), depth(to));
        if a >= 0.0 {
            kept.push(from);
        }
        if (a >= 0.0) != (b >= 0.0) {
            kept.push(from + (to - from) * (a / (a - b)));
        }
    }
    kept
}
