//! The reference marker, which dirties exactly the chunks whose mesh can change.

use super::admit;
use crate::{
    log::Refusal,
    space::{Cell, Chunk, Grid, Region},
    stage::{Change, Counts, Marked, Marker},
};

const WAS_SOLID: u8 = 1;
const IS_SOLID: u8 = 2;
const CHANGED: u8 = 4;
const FLIPPED: u8 = 8;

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
        let [width, height, _] = change.before.extent();
        let corners = [0, 1, width, width + 1].map(|corner| [corner, corner + width * height]);
        let halo = i64::from(change.halo);
        let change_near = |cell: Cell| {
            let near = Region::from(cell).grown(halo, halo + 1).intersection(&held);
            near.cells().any(|sample| flags[held.index(sample)] & CHANGED != 0)
        };

        let counted = change.region.intersection(&change.cells);
        let mut counts = Counts {
            cells: total(counted.volume()),
            chunks: total(self.grid.count(counted)),
            ..Counts::default()
        };
        let mut chunks = Vec::new();
        let any_changed = flags.iter().any(|flags| flags & CHANGED != 0);
        for chunk in self.grid.chunks(change.cells).filter(|_| any_changed) {
            let cells = self.grid.cells(chunk).intersection(&change.cells);
            let mut dirty = false;
            for row in cells.rows() {
                for (at, x) in (held.index(row)..).zip(cells.min.0[0]..=cells.max.0[0]) {
                    let corners = corners.as_flattened().iter().map(|corner| flags[at + corner]);
                    let (any, all) =
                        corners.fold((0, u8::MAX), |(any, all), flags| (any | flags, all & flags));
                    let surface = (any ^ all) & (WAS_SOLID | IS_SOLID) != 0;
                    let (changed, flipped) = (any & CHANGED != 0, any & FLIPPED != 0);
                    let cell = Cell([x, row.0[1], row.0[2]]);
                    if changed && counted.contains(cell) {
                        counts.value_changed += 1;
                        counts.output_changed += u64::from(surface);
                        counts.sign_changed += u64::from(flipped);
                        counts.swept += u64::from(flipped && !surface);
                    }
                    dirty = dirty || (surface && (changed || change_near(cell)));
                }
            }
            if dirty {
                chunks.push(chunk);
                counts.chunks_changed += 1;
                counts.chunks += u64::from(cells.intersection(&counted).is_empty());
            }
        }
        Marked { chunks, counts: Some(counts) }
    }
}

fn flags(old: f32, new: f32) -> u8 {
    let (was_solid, is_solid) = (old > 0.0, new > 0.0);
    let flag = |set: bool, flag: u8| if set { flag } else { 0 };
    flag(was_solid, WAS_SOLID)
        | flag(is_solid, IS_SOLID)
        | flag(old != new, CHANGED)
        | flag(was_solid != is_solid, FLIPPED)
}

fn total(count: u128) -> u64 {
    count.try_into().unwrap_or(u64::MAX)
}
