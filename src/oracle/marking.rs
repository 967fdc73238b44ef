//! What a change did, counted from the corners of each cell, and which chunks a region has.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

use super::exact::{self, chunk_range};
use crate::{
    space::{Cell, Chunk, Region, cast},
    stage::{Change, Counts, Setup},
};

/// For each sample, how many of the eight corners of the cell that starts there are marked. What it gives at the
/// last sample of an axis means nothing.
fn corner_counts(marked: impl Iterator<Item = bool>, [width, height, _]: [usize; 3]) -> Vec<u8> {
    let add_next = |counts: Vec<u8>, stride: usize| {
        counts.iter().zip(counts.get(stride..).unwrap_or_default()).map(|(own, next)| own + next).collect()
    };
    [1, width, width * height].into_iter().fold(marked.map(u8::from).collect(), add_next)
}

/// Each row of `part`: its first cell, and its places among those of `held`.
fn rows(part: Region, held: Region) -> impl Iterator<Item = (Cell, Range<usize>)> {
    let width = cast::index(part.extent()[0]);
    part.rows().zip(part.starts_in(&held)).map(move |(first, start)| (first, start..start + width))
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
    let pairs = || change.before.values().iter().zip(change.after.values());
    let differs: Vec<bool> = pairs().map(|(old, new)| old != new).collect();
    let first_changed = |samples: Region| {
        rows(samples.intersection(&held), held).find_map(|(Cell([x, y, z]), row)| {
            Some(Cell([x + differs[row].iter().position(|differs| *differs)? as i64, y, z]))
        })
    };
    let own_cells = |Chunk(chunk): Chunk| {
        let end = |offset: i64| {
            chunk.map(|axis| cast::saturate(i128::from(axis) * i128::from(size) + i128::from(offset)))
        };
        Region::new(end(0), end(size - 1)).intersection(&change.cells)
    };
    let mut readers = BTreeMap::new();
    if differs.contains(&true) && !change.cells.is_empty() {
        for chunk in exact::chunks(size, change.cells) {
            let sample = first_changed(own_cells(chunk).grown(halo, halo + 1));
            readers.extend(sample.map(|sample| (chunk, sample)));
        }
    }

    let (mut counts, mut changed, mut lean) = (Counts::default(), BTreeSet::new(), BTreeSet::new());
    let counted = change.cells.intersection(&change.region);
    if !readers.is_empty() {
        let extent = change.before.extent();
        let [was_solid, is_solid] = [change.before, change.after]
            .map(|samples| corner_counts(samples.values().iter().map(|density| *density > 0.0), extent));
        let mixed = |solid: &u8| (1..8).contains(solid);
        let surface: Vec<bool> =
            was_solid.iter().zip(&is_solid).map(|(was, is)| mixed(was) | mixed(is)).collect();
        let altered = corner_counts(differs.iter().copied(), extent);
        let flipped = corner_counts(pairs().map(|(old, new)| (*old > 0.0) != (*new > 0.0)), extent);
        for (_, row) in rows(counted, held) {
            for ((altered, flipped), surface) in
                altered[row.clone()].iter().zip(&flipped[row.clone()]).zip(&surface[row])
            {
                counts.value_changed += u64::from(*altered > 0);
                counts.output_changed += u64::from((*altered > 0) & surface);
                counts.sign_changed += u64::from(*flipped > 0);
                counts.swept += u64::from((*flipped > 0) & !surface);
            }
        }
        for &chunk in readers.keys() {
            let own = own_cells(chunk);
            let reads_change = |cell: Cell| first_changed(Region::from(cell).grown(halo, halo + 1)).is_some();
            if rows(own, held).any(|(_, mut row)| row.any(|at| surface[at] && altered[at] > 0)) {
                lean.insert(chunk);
                changed.insert(chunk);
            } else if rows(own, held).any(|(Cell([x, y, z]), row)| {
                row.zip(x..).any(|(at, x)| surface[at] && reads_change(Cell([x, y, z])))
            }) {
                changed.insert(chunk);
            }
        }
    }
    lean.extend(marked.iter().filter(|chunk| changed.contains(chunk)));
    counts.cells = counted.volume().try_into().unwrap_or(u64::MAX);
    let [counts, lean_counts] = [&changed, &lean].map(|changed| {
        let mut chunks = changed.clone();
        if !counted.is_empty() {
            chunks.extend(exact::chunks(size, counted));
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

/// Each chunk whose mesher reads a sample of which the material or a channel changed, with one such change.
pub(crate) fn list_readers<'a>(
    setup: &Setup,
    change: &Change<'a>,
) -> BTreeMap<Chunk, (Cell, &'a str, [f32; 2])> {
    let halo = i64::from(change.halo);
    // A smooth cell has the next sample for a corner too.
    let below = if setup.header().is_cubes() { halo } else { halo + 1 };
    let mut readers = BTreeMap::new();
    for changed in change.after.channel_changes(change.before) {
        let cells = Region::from(changed.0).grown(below, halo).intersection(&change.cells);
        for chunk in exact::chunks(setup.grid().size(), cells).filter(|_| !cells.is_empty()) {
            readers.entry(chunk).or_insert(changed);
        }
    }
    readers
}
