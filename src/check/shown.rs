//! What a whole engine shows, as hashes. Only what the log has asked for counts, and nothing that an engine may choose.

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    numeric::Hasher,
    oracle::{shown::Drawing, surface},
    space::{Cell, Chunk, cast},
    stage::{Declaration, Digests, Look, Patch, Setup, WholeState},
};

/// Lists, attributes and vertices count to so many steps, since the order of a sum may move their last bits.
const STEPS: f64 = 256.0;

fn rounded(value: f32) -> i64 {
    cast::truncate((f64::from(value) * STEPS).round())
}

/// The cells that count, each with its place in the lists.
pub(crate) fn cells<'a>(patch: &'a Patch, setup: &'a Setup) -> impl Iterator<Item = (Cell, usize)> + 'a {
    let all = patch.asked.iter().flat_map(|chunk| patch.places(setup.grid().cells(*chunk)));
    all.filter(|(_, at)| patch.inside[*at])
}

/// A hash for each chunk of its required faces, or of its vertices.
pub(crate) fn drawn(
    patch: &Patch,
    setup: &Setup,
    declared: &Declaration,
    with_attributes: bool,
) -> BTreeMap<Chunk, u64> {
    let mut hashes = BTreeMap::new();
    let Some(Drawing { columns, rows }) = Drawing::new(patch, setup, surface::tolerance(declared)) else {
        return hashes;
    };
    let is_asked = |cell: Cell| patch.asked.contains(&setup.grid().chunk_of(cell));
    for ((cell, side), rows) in rows
        .into_iter()
        .filter(|((cell, side), _)| is_asked(*cell) && side.is_none_or(|side| is_asked(side.of(*cell))))
    {
        let start = Hasher::default()
            .ints(cell.minus(setup.header().origin))
            .ints(side.iter().flat_map(|side| side.step()));
        let hash = |row: &Vec<f32>| {
            let material =
                u16::try_from(cast::truncate(row[0].into())).ok().map(|number| setup.material_hash(number));
            let others = columns
                .iter()
                .zip(row)
                .skip(1)
                .filter(|(name, value)| value.is_finite() && (with_attributes || *name == "position"));
            others
                .fold(start.ints(material), |hash, (name, value)| {
                    hash.bytes(name.as_bytes()).int(rounded(*value))
                })
                .finish()
        };
        let sum: &mut u64 = hashes.entry(setup.grid().chunk_of(cell)).or_default();
        *sum = BTreeSet::from_iter(rows.iter().map(hash)).into_iter().fold(*sum, u64::wrapping_add);
    }
    hashes
}

/// `None` if it is not known what counts.
pub(super) fn digests(
    look: &Look,
    state: &WholeState,
    setup: &Setup,
    declared: &Declaration,
) -> Option<Digests> {
    let (grid, mut digests) = (setup.grid(), Digests { field: 0, mesh: 0 });
    // A crash may have kept or lost an edit, and light can show that from afar.
    let lost = BTreeSet::from_iter(state.lost.iter().flat_map(|bounds| grid.chunks(bounds.grown(2, 2))));
    for patch in &look.patches {
        for (cell, at) in cells(patch, setup).filter(|(cell, _)| !lost.contains(&grid.chunk_of(*cell))) {
            let hash = Hasher::default()
                .ints(cell.minus(setup.header().origin))
                .singles(patch.density.get(at..=at).unwrap_or_default());
            let hash = hash.ints(patch.material.get(at).map(|number| setup.material_hash(*number)));
            let lists = patch.lists.iter().filter(|_| lost.is_empty());
            let hash =
                lists.fold(hash, |hash, (name, list)| hash.bytes(name.as_bytes()).int(rounded(list[at])));
            digests.field = digests.field.wrapping_add(hash.finish());
        }
        let meshes = drawn(patch, setup, declared, lost.is_empty())
            .into_iter()
            .filter(|(chunk, _)| !lost.contains(chunk));
        digests.mesh = meshes.fold(digests.mesh, |sum, (_, hash)| sum.wrapping_add(hash));
    }
    (!state.is_unknown && !look.is_partial).then_some(digests)
}
