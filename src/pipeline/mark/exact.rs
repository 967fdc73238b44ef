//! The reference marker for marching cubes, which dirties exactly the chunks whose mesh can change.

use std::{collections::BTreeSet, ops::Range};

use fearless_simd::{Simd, prelude::*};

use crate::{
    admit,
    log::Refusal,
    numeric::simd::vectorized,
    pipeline::bits::{self, Bits},
    space::{Chunk, Grid, Region, cast},
    stage::{Change, Counts, Marked, Marker},
};

// The sets of cells in `ExactMarker::cells`.
const NEAR_CHANGE: usize = 0;
const SURFACE: usize = 1;
const HELD: usize = 2;
const COUNTED: usize = 3;

/// Marks a chunk when one of its cells is on the surface, before or after, and a sample within the mesher's
/// halo of that cell changed; or when a material or a channel changed in a sample that it reads. It may name such a chunk twice.
///
/// ```
/// use redig::{log::Block, pipeline::{diff::DiffLayer, mark::ExactMarker}, space::{Chunk, Region}};
/// use redig::stage::{Change, Marker, Setup};
///
/// let setup = Setup::default();
/// let mut layer = DiffLayer::new(&setup);
/// let around = Region::new([12, 1, 1], [20, 9, 9]);
/// let before = layer.samples(around).unwrap();
/// layer.apply(Block::new([16, 5, 5], true))?;
/// let after = layer.samples(around).unwrap();
///
/// let marked = ExactMarker::new(setup.grid()).compare(&Change::new(&before, &after, 1));
/// assert_eq!(marked.chunks, [Chunk([0, 0, 0]), Chunk([1, 0, 0])]);
/// assert_eq!(marked.counts.unwrap().output_changed, 8);
/// # Ok::<(), redig::log::Refusal>(())
/// ```
#[derive(Clone, Debug)]
pub struct ExactMarker {
    grid: Grid,
    /// The samples that were solid, were air, are solid, are air, changed and flipped. Then the cells with such a
    /// corner.
    flags: Bits<6>,
    cells: Bits<4>,
}

impl ExactMarker {
    /// A marker for chunks of that size.
    pub fn new(grid: Grid) -> Self {
        Self { grid, flags: Bits::default(), cells: Bits::default() }
    }

    /// Says whether any sample changed.
    #[inline(always)]
    fn flag<S: Simd>(&mut self, simd: S, before: &[f32], after: &[f32]) -> bool {
        self.flags.reset(before.len());
        let mut any = 0;
        for (word, flags) in self.flags.0.iter_mut().enumerate() {
            let (old, new) = (bits::load(simd, before, word), bits::load(simd, after, word));
            let (was, is) = (bits::solid(old), bits::solid(new));
            let same = [
                old[0].simd_eq(new[0]),
                old[1].simd_eq(new[1]),
                old[2].simd_eq(new[2]),
                old[3].simd_eq(new[3]),
            ];
            let changed = !bits::pack(same);
            *flags = [was, !was, is, !is, changed, was ^ is];
            any |= changed;
        }
        any != 0
    }

    /// Adds to `counts`, and leaves in `NEAR_CHANGE` the cells that dirty their chunks.
    #[inline(always)]
    fn judge_cells(&mut self, change: &Change<'_>, counted: Region, counts: &mut Counts) {
        let (held, [width, height, _]) = (change.before.region(), change.before.extent());
        let strides = [1, width, width * height];
        self.flags.join_corners(strides);
        self.cells.reset(change.before.values().len());
        for (set, cells) in [(HELD, held.grown(0, -1)), (COUNTED, counted)] {
            rows(cells, held).for_each(|row| self.cells.insert(set, row));
        }
        for (cells, flags) in self.cells.0.iter_mut().zip(&self.flags.0) {
            let [was_solid, was_air, is_solid, is_air, changed, flipped] = *flags;
            let surface = was_solid & was_air | is_solid & is_air;
            let count = |bits: u64| u64::from((bits & cells[COUNTED]).count_ones());
            counts.value_changed += count(changed);
            counts.output_changed += count(changed & surface);
            counts.sign_changed += count(flipped);
            counts.swept += count(flipped & !surface);
            (cells[NEAR_CHANGE], cells[SURFACE]) = (changed & cells[HELD], surface);
        }

        // A cell at a time, so that the last sample of each row, which is no cell, keeps the rows apart.
        for stride in (0..change.halo).flat_map(|_| strides) {
            for word in 0..self.cells.0.len() {
                let more = self.cells.ahead(word, stride)[NEAR_CHANGE];
                self.cells.0[word][NEAR_CHANGE] |= more & self.cells.0[word][HELD];
            }
            for word in (0..self.cells.0.len()).rev() {
                let more = self.cells.behind(word, stride)[NEAR_CHANGE];
                self.cells.0[word][NEAR_CHANGE] |= more & self.cells.0[word][HELD];
            }
        }
        self.cells.0.iter_mut().for_each(|cells| cells[NEAR_CHANGE] &= cells[SURFACE]);
    }
}

impl Marker for ExactMarker {
    fn cover(&mut self, region: Region) -> Result<Vec<Chunk>, Refusal> {
        admit::region(region).map(|()| self.grid.chunks(region).collect())
    }

    /// # Panics
    ///
    /// If `before` and `after` are not the same samples.
    fn compare(&mut self, change: &Change<'_>) -> Marked {
        let held = change.before.region();
        assert_eq!(held, change.after.region(), "a change compares the same samples");
        let counted = change.region.intersection(&change.cells);
        let mut counts = Counts {
            cells: total(counted.volume()),
            chunks: total(self.grid.count(counted)),
            ..Counts::default()
        };
        let mut chunks = channel_readers(self.grid, change);
        if !vectorized!(simd => self.flag(simd, change.before.values(), change.after.values())) {
            return Marked { chunks, counts: Some(counts) };
        }
        vectorized!(_ => self.judge_cells(change, counted, &mut counts));
        for chunk in self.grid.chunks(change.cells) {
            let own = self.grid.cells(chunk).intersection(&change.cells);
            if rows(own, held).any(|row| self.cells.any(NEAR_CHANGE, row)) {
                chunks.push(chunk);
                counts.chunks_changed += 1;
                counts.chunks += u64::from(own.intersection(&counted).is_empty());
            }
        }
        Marked { chunks, counts: Some(counts) }
    }
}

/// The chunks that read a sample whose material or channels changed, since a mesher may make anything of those.
pub(super) fn channel_readers(grid: Grid, change: &Change<'_>) -> Vec<Chunk> {
    let halo = i64::from(change.halo);
    let readers =
        |(sample, _, _)| grid.chunks(Region::from(sample).grown(halo + 1, halo).intersection(&change.cells));
    Vec::from_iter(BTreeSet::from_iter(
        change.after.channel_changes(change.before).into_iter().flat_map(readers),
    ))
}

/// The places of the rows of `part`, among those of `held`.
#[inline(always)]
fn rows(part: Region, held: Region) -> impl Iterator<Item = Range<usize>> {
    let width = cast::index(part.extent()[0]);
    part.starts_in(&held).map(move |start| start..start + width)
}

fn total(count: u128) -> u64 {
    count.try_into().unwrap_or(u64::MAX)
}
