//! Vector helpers that the tree and the picker share.

use glam::DVec3;

use crate::{
    log::Ray,
    space::{Aabb, Position},
};

/// The unit vector along a finite one of any length but zero.
pub(crate) fn unit(vector: impl Into<DVec3>) -> Option<DVec3> {
    let vector = vector.into();
    // Scaled first, since the square of 1e200 or 1e-200 is no f64.
    let scaled = vector / vector.abs().max_element();
    Some(scaled / scaled.length()).filter(|unit| unit.is_finite())
}

/// A finite vector that is not zero, times the power of two that brings its longest axis to between 1 and 2.
pub(crate) fn scaled(vector: [f64; 3]) -> Option<[f64; 3]> {
    let longest = DVec3::from(vector).abs().max_element();
    let exponent = 1 - libm::frexp(longest).1;
    (DVec3::from(vector).is_finite() && longest > 0.0)
        .then(|| vector.map(|axis| libm::scalbn(axis, exponent)))
}

/// The ray with a direction of length 1.
pub(crate) fn normalized(ray: &Ray) -> Option<Ray> {
    Some(Ray::new(ray.from, unit(ray.dir)?.into()).max(ray.max))
}

/// The point at a distance along a ray whose direction has length 1.
pub(crate) fn point(ray: &Ray, distance: f64) -> Position {
    ray.from.plus(ray.dir.map(|axis| axis * distance))
}

/// The distances along a ray that are left by a series of clips.
#[derive(Clone, Copy)]
pub(crate) struct Stretch {
    pub enter: f64,
    pub exit: f64,
}

impl Stretch {
    pub(crate) fn up_to(exit: f64) -> Self {
        Self { enter: 0.0, exit }
    }

    /// Keeps the distances `t` at which `rate · t <= limit`. A zero rate is never divided by.
    pub(crate) fn below(self, rate: f64, limit: f64) -> Option<Self> {
        let Self { mut enter, mut exit } = self;
        if rate.is_nan() || limit.is_nan() || (rate == 0.0 && limit < 0.0) {
            return None;
        } else if rate > 0.0 {
            exit = exit.min(limit / rate);
        } else if rate < 0.0 && limit / rate > enter {
            enter = limit / rate;
        }
        (enter <= exit).then_some(Self { enter, exit })
    }

    /// Keeps the distances `t` at which `low <= rate · t <= high`.
    #[inline]
    pub(crate) fn between(self, rate: f64, low: f64, high: f64) -> Option<Self> {
        if !(rate.is_normal() && low <= high && self.enter <= self.exit) {
            return self.below(rate, high)?.below(-rate, -low);
        }
        // The same, with no branch on the direction, which no processor can foresee.
        let (a, b) = (low / rate, high / rate);
        let (near, far) = (if a < b { a } else { b }, if a > b { a } else { b });
        let enter = if near > self.enter { near } else { self.enter };
        let exit = if far < self.exit { far } else { self.exit };
        (enter <= exit).then_some(Self { enter, exit })
    }
}

/// Where a ray enters a box that is padded by more than rounding can move either. Rays in a face touch it.
pub(crate) fn entry(ray: &Ray, bounds: &Aabb) -> Option<f64> {
    let (min, max) = (bounds.min.minus(ray.from), bounds.max.minus(ray.from));
    let pad = |side: f64| 1e-9 + 1e-12 * side.abs();
    let clip = |stretch: Stretch, axis: usize| {
        stretch.between(ray.dir[axis], min[axis] - pad(min[axis]), max[axis] + pad(max[axis]))
    };
    (0..3).try_fold(Stretch::up_to(ray.max), clip).map(|stretch| stretch.enter)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ray_enters_a_box_where_its_six_clips_say() {
        let (rates, sides) = ([0.0, -0.0, 1.0, -0.6, 1e-310, -1e-300], [-2.0, 0.0, 3.0, f64::MAX, f64::NAN]);
        let mut hits = 0;
        for number in 0..6 * 6 * 5 * 5 * 5 * 2 {
            let rate = |step: usize| rates[number / step % 6];
            let side = |step: usize| sides[number / step % 5];
            let (min, max) = ([side(36), -1.0, side(900)], [side(180), 1.0, 4.0]);
            let ray = Ray::new([0; 3], [rate(1), rate(6), 0.8]).max([2.0, 1e308][number / 4500]);
            let pad = |side: f64| 1e-9 + 1e-12 * side.abs();
            let clipped = (0..3).try_fold(Stretch::up_to(ray.max), |stretch, axis| {
                let (rate, low, high) =
                    (ray.dir[axis], min[axis] - pad(min[axis]), max[axis] + pad(max[axis]));
                stretch.below(rate, high)?.below(-rate, -low)
            });
            let found = entry(&ray, &Aabb::new(min, max));
            assert_eq!(found, clipped.map(|stretch| stretch.enter), "{ray:?} {min:?} {max:?}");
            hits += usize::from(found.is_some());
        }
        assert!(hits > 500, "{hits}");
    }
}
