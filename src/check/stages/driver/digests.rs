//! The digests, worked out plainly from their definition.

use std::collections::BTreeSet;

use crate::{check::prelude::*, numeric::Hasher, oracle::field::BLOCKS};

/// Those of a log with more blocks of samples, or more vertices, are left to `determinism`.
const MAX_BLOCKS: usize = 256;
const MAX_VERTICES: usize = 1 << 14;

fn of_terrain(setup: &Setup) -> u64 {
    let header = setup.header();
    let start = |kind: u8| Hasher::default().int(kind);
    let mut hasher = match header.terrain {
        Terrain::Empty => start(0),
        Terrain::Flat => start(1).reals([header.height]),
        Terrain::Hills => start(2).reals([header.height]).int(header.seed),
        Terrain::Caves => start(3).reals([header.height]).int(header.seed),
        Terrain::Own => start(4).int(header.seed),
    };
    if header.has_materials() && header.terrain != Terrain::Empty {
        hasher = hasher.int(setup.material_hash(1));
    }
    if header.is_cubes() { hasher.bytes(b"cubes") } else { hasher }.finish()
}

/// The sum of a hash for the terrain, and one for each density and material that differs from it.
pub(super) fn of_field(cx: &mut Context<'_>) -> Called<Option<u64>> {
    let edits = cx.mirror.edits.iter().filter_map(|(_, bounds)| *bounds);
    let bounds = edits.chain(cx.mirror.bases.iter().map(|(_, bounds)| *bounds));
    let mut blocks = BTreeSet::new();
    for block in bounds.flat_map(|bounds| BLOCKS.chunks(bounds)) {
        if blocks.insert(block) && blocks.len() > MAX_BLOCKS {
            return Ok(None);
        }
    }
    let (mut bare, mut sum) = ((cx.engine.field)(cx.setup)?, of_terrain(cx.setup));
    for cells in blocks.into_iter().map(|block| BLOCKS.cells(block)) {
        let (now, before) = (cx.stages.field.samples(cells)?, bare.samples(cells)?);
        let at = |cell: Cell| Hasher::default().ints(cell.minus(cx.setup.header().origin));
        for (cell, (now, _)) in cells
            .cells()
            .zip(now.values().iter().zip(before.values()))
            .filter(|(_, (now, before))| now != before)
        {
            sum = sum.wrapping_add(at(cell).reals([f64::from(*now)]).finish());
        }
        for (cell, name, _) in now.channel_changes(&before) {
            let material = cx.setup.material_hash(now.material(cell).unwrap_or(0));
            sum = sum.wrapping_add(at(cell).bytes(name.as_bytes()).int(material).finish());
        }
    }
    Ok(Some(sum))
}

/// The sum of a hash for each mesh that is drawn.
pub(super) fn of_meshes(cx: &Context<'_>) -> Option<u64> {
    let hashes = cx.state.drawn.iter().map(|(chunk, mesh)| {
        let offset = cx.setup.grid().origin(*chunk).minus(cx.setup.header().origin);
        Hasher::default().ints(offset).int(mesh.digest_with(|number| cx.setup.material_hash(number))).finish()
    });
    let vertices: usize = cx.state.drawn.values().map(|mesh| mesh.positions.len()).sum();
    (vertices <= MAX_VERTICES).then(|| hashes.fold(0, u64::wrapping_add))
}
