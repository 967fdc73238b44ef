//! What a change did, counted one cell at a time, and which chunks a region has.

use std::collections::{BTreeMap, BTreeSet};

use super::exact::{chunk_of, chunk_range};
use crate::{
    space::{Cell, Chunk, Region},
    stage::{Change, Counts, Samples},
};

fn corners(samples: &Samples, Cell([x, y, z]): Cell) -> [f32; 8] {
    let (first, [width, height, _]) = (samples.region().index(Cell([x, y, z])), samples.extent());
    std::array::from_fn(|corner| {
        samples.values()[first + corner % 2 + corner / 2 % 2 * width + corner / 4 * width * height]
    })
}

fn on_surface(corners: [f32; 8]) -> bool {
    (1..8).contains(&corners.iter().filter(|density| **density > 0.0).count())
}

pub(crate) struct Recount {
    pub counts: Counts,
    /// The same, without the unmarked chunks in which no corner of a cell on the surface changed.
    pub lean_counts: Counts,
    /// Each chunk whose mesher reads a changed sample, with one such sample.
    pub readers: BTreeMap<Chunk, Cell>,
    /// Those of them in which a cell on the surface reads one.
    pub changed: BTreeSet<Chunk>,
}

pub(crate) fn recount(size: i64, change: &Change<'_>, marked: &[Chunk]) -> Recount {
    let (held, halo) = (change.before.region(), i64::from(change.halo));
    let differs: Vec<bool> =
        change.before.values().iter().zip(change.after.values()).map(|(old, new)| old != new).collect();
    let mut readers = BTreeMap::new();
    let mut last_range = None;
    for (sample, _) in held.cells().zip(&differs).filter(|(_, differs)| **differs) {
        let cells = Region::from(sample).grown(halo + 1, halo).intersection(&change.cells);
        let range = (!cells.is_empty()).then(|| chunk_range(size, cells));
        for Cell(chunk) in range.filter(|_| range != last_range).iter().flat_map(Region::cells) {
            readers.entry(Chunk(chunk)).or_insert(sample);
        }
        last_range = range;
    }

    let (mut counts, mut changed, mut lean) = (Counts::default(), BTreeSet::new(), BTreeSet::new());
    for cell in change.cells.cells().filter(|_| !readers.is_empty()) {
        let (old, new) = (corners(change.before, cell), corners(change.after, cell));
        let surface = on_surface(old) || on_surface(new);
        if change.region.contains(cell) {
            let flipped = old.iter().zip(new).any(|(old, new)| (*old > 0.0) != (new > 0.0));
            counts.value_changed += u64::from(old != new);
            counts.output_changed += u64::from(old != new && surface);
            counts.sign_changed += u64::from(flipped);
            counts.swept += u64::from(flipped && !surface);
        }
        if surface && old != new {
            lean.insert(chunk_of(size, cell));
        }
        if surface && !changed.contains(&chunk_of(size, cell)) {
            let mut read = Region::from(cell).grown(halo, halo + 1).intersection(&held).cells();
            changed.extend(read.any(|sample| differs[held.index(sample)]).then(|| chunk_of(size, cell)));
        }
    }
    let counted = change.cells.intersection(&change.region);
    lean.extend(marked.iter().filter(|chunk| changed.contains(chunk)));
    counts.cells = counted.volume().try_into().unwrap_or(u64::MAX);
    let [counts, lean_counts] = [&changed, &lean].map(|changed| {
        let mut chunks = changed.clone();
        if !counted.is_empty() {
            chunks.extend(chunk_range(size, counted).cells().map(|Cell(chunk)| Chunk(chunk)));
        }
        Counts { chunks: chunks.len() as u64, chunks_changed: changed.len() as u64, ..counts }
    });
    Recount { counts, lean_counts, readers, changed }
}

/// The first chunk of a legal region that is not among `chunks`.
pub(crate) fn missing(size: i64, region: Region, chunks: &[Chunk]) -> Option<Chunk> {
    let range = chunk_range(size, region);
    let mut seen = vec![false; usize::try_from(range.volume()).ok()?];
    chunks
        .iter()
        .map(|chunk| Cell(chunk.0))
        .filter(|chunk| range.contains(*chunk))
        .for_each(|chunk| seen[range.index(chunk)] = true);
    range.cells().nth(seen.iter().position(|seen| !seen)?).map(|Cell(chunk)| Chunk(chunk))
}

/// The first of `chunks` that is nowhere near a region. A generous marker may add neighbours, but no more.
pub(crate) fn stray(size: i64, region: Option<Region>, chunks: &[Chunk]) -> Option<Chunk> {
    let near = region.map(|region| chunk_range(size, region.grown(64, 64)));
    chunks.iter().copied().find(|chunk| near.is_none_or(|near| !near.contains(Cell(chunk.0))))
}
