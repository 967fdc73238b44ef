//! The crate's only narrowing conversions. Each saturates, so none can wrap.
#![allow(clippy::cast_possible_truncation)]

/// Drops the fraction. NaN becomes 0.
#[inline(always)]
pub(crate) fn truncate(value: f64) -> i64 {
    value as i64
}

/// The nearest integer, ties to even. NaN becomes 0.
#[inline(always)]
pub(crate) fn round(value: f64) -> i128 {
    value.round_ties_even() as i128
}

/// The nearest f32, with one zero in place of two.
#[inline(always)]
pub(crate) fn single(value: f64) -> f32 {
    value as f32 + 0.0
}

#[inline(always)]
pub(crate) fn saturate(value: i128) -> i64 {
    value.clamp(i64::MIN.into(), i64::MAX.into()) as i64
}

#[inline(always)]
pub(crate) const fn narrow(value: i64) -> i32 {
    if value as i32 as i64 == value {
        value as i32
    } else if value < 0 {
        i32::MIN
    } else {
        i32::MAX
    }
}

/// For indexing: what does not fit is out of any slice's bounds.
#[inline(always)]
pub(crate) fn index(value: impl TryInto<usize>) -> usize {
    value.try_into().unwrap_or(usize::MAX)
}

/// For places in an array that are kept in 32 bits.
#[inline(always)]
pub(crate) fn place(index: usize) -> u32 {
    index.try_into().unwrap_or(u32::MAX)
}
