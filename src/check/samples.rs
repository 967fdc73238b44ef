//! Comparing samples bit for bit.

use super::{Place, violation::Finding};
use crate::{
    space::Cell,
    stage::{Hasher, Samples, Stage},
};

pub(super) fn hash(samples: &Samples) -> u64 {
    Hasher::default().singles(samples.values()).finish()
}

/// The first sample at which two reads of one region differ, and its place among their values.
pub(super) fn first_unequal(a: &Samples, b: &Samples) -> Option<(Cell, usize)> {
    let at = a.values().iter().zip(b.values()).position(|(a, b)| a != b)?;
    Some((a.region().cells().nth(at)?, at))
}

pub(super) fn first_difference(right: &Samples, actual: &Samples, message: &str) -> Option<Finding> {
    let (sample, at) = first_unequal(right, actual)?;
    Some(Finding::new(Stage::Diff, Place::Cell(sample), message, right.values()[at], actual.values()[at]))
}
