//! Comparing samples and meshes bit for bit.

use crate::{
    check::{Code, Place, run::Finding},
    space::Cell,
    stage::{Mesh, Samples},
};

/// The first sample at which two reads of one region differ, and what each has there.
pub(crate) fn first_unequal(a: &Samples, b: &Samples) -> Option<(Cell, [String; 2])> {
    let differs = |(a, b): (&f32, &f32)| a != b;
    // A pass that never ends early is done in vectors.
    if !a.values().iter().zip(b.values()).fold(false, |any, pair| any | differs(pair)) {
        let (sample, name, values) = *b.channel_changes(a).first()?;
        return Some((sample, values.map(|value| format!("{name} {value}"))));
    }
    let at = a.values().iter().zip(b.values()).position(differs)?;
    Some((a.region().cells().nth(at)?, [a, b].map(|samples| samples.values()[at].to_string())))
}

pub(crate) fn first_difference(code: Code, right: &Samples, actual: &Samples) -> Option<Finding> {
    let (sample, [expected, found]) = first_unequal(right, actual)?;
    Some(Finding::new(code, Place::Cell(sample), expected, found).reaching(right.region()))
}

pub(crate) fn same_mesh(a: &Mesh, b: &Mesh) -> bool {
    a == b || a.digest() == b.digest()
}
