//! Comparing samples and meshes bit for bit, and the borders at which meshes meet.

use std::collections::BTreeSet;

use crate::{
    check::{Code, Place, run::Finding},
    log::Palette,
    space::{Cell, Chunk},
    stage::{Mesh, Samples},
};

/// The first sample at which two reads of one region differ, and what each has there.
pub(crate) fn first_unequal(a: &Samples, b: &Samples, palette: &Palette) -> Option<(Cell, [String; 2])> {
    let differs = |(a, b): (&f32, &f32)| a != b;
    // A pass that never ends early is done in vectors.
    if !a.values().iter().zip(b.values()).fold(false, |any, pair| any | differs(pair)) {
        let change = *b.channel_changes(a).first()?;
        return Some((change.0, changed_values(change, [a, b], palette)));
    }
    let at = a.values().iter().zip(b.values()).position(differs)?;
    Some((a.region().cells().nth(at)?, [a, b].map(|samples| samples.values()[at].to_string())))
}

/// What two reads have at a sample whose material or channel differs.
pub(crate) fn changed_values(
    (sample, name, values): (Cell, &str, [f32; 2]),
    reads: [&Samples; 2],
    palette: &Palette,
) -> [String; 2] {
    match reads.map(|samples| samples.material(sample)) {
        [Some(a), Some(b)] if a != b => [a, b].map(|number| palette.describe(number)),
        _ => values.map(|value| format!("{name} {value}")),
    }
}

pub(crate) fn first_difference(
    code: Code,
    right: &Samples,
    actual: &Samples,
    palette: &Palette,
) -> Option<Finding> {
    let (sample, [expected, found]) = first_unequal(right, actual, palette)?;
    Some(Finding::new(code, Place::Cell(sample), expected, found).reaching(right.region()))
}

pub(crate) fn same_mesh(a: &Mesh, b: &Mesh) -> bool {
    a == b || a.digest() == b.digest()
}

/// The faces that some chunks have with others, each once: the lower chunk, and the axis across the face.
pub(crate) fn borders_of(chunks: &BTreeSet<Chunk>) -> BTreeSet<(Chunk, usize)> {
    let mut borders = BTreeSet::new();
    for (chunk, axis) in itertools::iproduct!(chunks, 0..3) {
        let mut below = *chunk;
        below.0[axis] -= 1;
        borders.extend([(below, axis), (*chunk, axis)]);
    }
    borders
}
