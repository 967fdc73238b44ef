//! Densities as multiples of 2^-16 in an i64, which holds ten billion edits of full strength.

use crate::space::cast;

pub(super) const ONE: i64 = 1 << 16;
/// The density of terrain and blocks far from the surface.
pub(super) const FULL: i64 = 8 * ONE;
/// The largest `base` value, which leaves the sum's range to the edits.
const MAX_BASE: f64 = 1e9;

/// The nearest value, symmetrically about zero.
pub(super) fn round(value: f64) -> i64 {
    cast::truncate(value * ONE as f64 + 0.5_f64.copysign(value))
}

/// The nearest value with the same sign, so that rounding never turns solid terrain to air.
pub(super) fn round_terrain(value: f64) -> i64 {
    let rounded = round(value.clamp(-MAX_BASE, MAX_BASE));
    if rounded == 0 { i64::from(value > 0.0) - i64::from(value < 0.0) } else { rounded }
}

pub(super) fn to_f64(value: i64) -> f64 {
    value as f64 / ONE as f64
}

pub(super) fn to_f32(value: i64) -> f32 {
    value as f32 / ONE as f32
}
