//! The reference marker, which dirties exactly the chunks whose mesh can change.

use super::admit;
use crate::{
    log::Refusal,
    space::{Cell, Chunk, Grid, Region, cast},
    stage::{Change, Counts, Marked, Marker},
};

// What a sample is. A cell has the flags of all its corners.
const WAS_SOLID: u8 = 1;
const IS_SOLID: u8 = 2;
const WAS_AIR: u8 = WAS_SOLID << 2;
const IS_AIR: u8 = IS_SOLID << 2;
const CHANGED: u8 = 16;
const FLIPPED: u8 = 32;

/// Marks a chunk when one of its cells is on the surface, before or after, and a sample within the mesher's
/// halo of that cell changed.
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
}

impl ExactMarker {
    /// A marker for chunks of that size.
    pub fn new(grid: Grid) -> Self {
        Self { grid }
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
        let flags: Vec<u8> = change
            .before
            .values()
            .iter()
            .zip(change.after.values())
            .map(|(old, new)| flags(*old, *new))
            .collect();
        let counted = change.region.intersection(&change.cells);
        let mut counts = Counts {
            cells: total(counted.volume()),
            chunks: total(self.grid.count(counted)),
            ..Counts::default()
        };
        if flags.iter().fold(0, |all, flags| all | flags) & CHANGED == 0 {
            return Marked { chunks: Vec::new(), counts: Some(counts) };
        }
        let [width, height, _] = change.before.extent();
        let cells = spread(&spread(&spread(&flags, 1), width), width * height);
        for row in rows(&cells, counted, held) {
            for &cell in row {
                let (changed, flipped, surface) =
                    (cell & CHANGED != 0, cell & FLIPPED != 0, on_surface(cell));
                counts.value_changed += u64::from(changed);
                counts.output_changed += u64::from(changed & surface);
                counts.sign_changed += u64::from(flipped);
                counts.swept += u64::from(flipped & !surface);
            }
        }

        let halo = i64::from(change.halo);
        let changed_in = |samples: Region| {
            rows(&flags, samples.intersection(&held), held).flatten().any(|sample| sample & CHANGED != 0)
        };
        let is_dirty = |own: Region| {
            let near_change = |(row, Cell([first, y, z])): (&[u8], Cell)| {
                let mut surface = row.iter().zip(first..).filter(|(cell, _)| on_surface(**cell));
                surface.any(|(_, x)| changed_in(Region::from(Cell([x, y, z])).grown(halo, halo + 1)))
            };
            // Most chunks are settled by one of the first two, which are far cheaper.
            rows(&cells, own, held).flatten().any(|cell| cell & CHANGED != 0 && on_surface(*cell))
                || changed_in(own.grown(halo, halo + 1))
                    && rows(&cells, own, held).zip(own.rows()).any(near_change)
        };
        let mut chunks = Vec::new();
        for chunk in self.grid.chunks(change.cells) {
            let own = self.grid.cells(chunk).intersection(&change.cells);
            if is_dirty(own) {
                chunks.push(chunk);
                counts.chunks_changed += 1;
                counts.chunks += u64::from(own.intersection(&counted).is_empty());
            }
        }
        Marked { chunks, counts: Some(counts) }
    }
}

fn flags(old: f32, new: f32) -> u8 {
    let (was_solid, is_solid) = (old > 0.0, new > 0.0);
    (if was_solid { WAS_SOLID } else { WAS_AIR })
        | (if is_solid { IS_SOLID } else { IS_AIR })
        | (u8::from(old != new) * CHANGED)
        | (u8::from(was_solid != is_solid) * FLIPPED)
}

/// Whether a cell has both solid and air corners, before or after.
fn on_surface(cell: u8) -> bool {
    cell & cell >> 2 & (WAS_SOLID | IS_SOLID) != 0
}

/// Each place's flags with those of the place `stride` on.
fn spread(flags: &[u8], stride: usize) -> Vec<u8> {
    flags.iter().zip(flags.get(stride..).unwrap_or_default()).map(|(near, far)| near | far).collect()
}

/// The rows of `part`, out of flags that are laid out as `held`.
fn rows(flags: &[u8], part: Region, held: Region) -> impl Iterator<Item = &[u8]> {
    let width = cast::index(part.extent()[0]);
    part.starts_in(&held).map(move |start| &flags[start..][..width])
}

fn total(count: u128) -> u64 {
    count.try_into().unwrap_or(u64::MAX)
}
