//! The division of cells into chunks.

use std::collections::BTreeSet;

use super::{Cell, Chunk, Each, Region, cast};

/// Cubic chunks of one size.
///
/// ```
/// use redig::space::{Cell, Chunk, Grid};
///
/// let grid = Grid::new(16).unwrap();
/// assert_eq!(grid.chunk_of(Cell([-1, 0, 16])), Chunk([-1, 0, 1]));
/// assert_eq!(grid.origin(Chunk([-1, 0, 1])), Cell([-16, 0, 16]));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    size: i64,
}

impl Grid {
    /// Chunks of `size` cells a side, for any size from 2 to 64.
    pub const fn new(size: u32) -> Option<Grid> {
        if size >= 2 && size <= 64 { Some(Grid { size: size as i64 }) } else { None }
    }

    /// Cells along a chunk's side.
    pub fn size(self) -> i64 {
        self.size
    }

    /// The chunk that holds a cell.
    #[inline]
    pub fn chunk_of(self, cell: Cell) -> Chunk {
        match self.size.cast_unsigned().is_power_of_two() {
            true => Chunk(cell.0.each(|axis| axis >> self.size.trailing_zeros())),
            false => Chunk(cell.0.each(|axis| axis.div_euclid(self.size))),
        }
    }

    /// A chunk's lowest cell, stopping at the ends of i64.
    #[inline]
    pub fn origin(self, chunk: Chunk) -> Cell {
        Cell(chunk.0.each(|axis| axis.saturating_mul(self.size)))
    }

    /// A chunk's cells, stopping at the ends of i64.
    #[inline]
    pub fn cells(self, chunk: Chunk) -> Region {
        // Nearly always, nothing can overflow.
        if chunk.0.iter().fold(0, |all, axis| all | axis.unsigned_abs()) < 1 << 56 {
            let min = chunk.0.each(|axis| axis * self.size);
            return Region::new(min, min.each(|axis| axis + self.size - 1));
        }
        let last = |axis: i64| cast::saturate((i128::from(axis) + 1) * i128::from(self.size) - 1);
        Region { min: self.origin(chunk), max: Cell(chunk.0.each(last)) }
    }

    /// The samples that a mesher reads for a chunk, with `halo` more on every side.
    #[inline]
    pub fn samples(self, chunk: Chunk, halo: u8) -> Region {
        self.cells(chunk).grown(halo.into(), i64::from(halo) + 1)
    }

    /// The chunks that hold a region's cells, lazily and in ascending order.
    #[inline]
    pub fn chunks(self, region: Region) -> impl Iterator<Item = Chunk> + use<> {
        let (Chunk(min), Chunk(max)) = (self.chunk_of(region.min), self.chunk_of(region.max));
        let mut next = (!region.is_empty()).then_some(min);
        std::iter::from_fn(move || {
            let [x, y, z] = next?;
            next = match (x < max[0], y < max[1], z < max[2]) {
                (.., true) => Some([x, y, z + 1]),
                (_, true, _) => Some([x, y + 1, min[2]]),
                (more, ..) => more.then(|| [x + 1, min[1], min[2]]),
            };
            Some(Chunk([x, y, z]))
        })
    }

    /// Those of `chunks` that hold a region's cells, in the time that the smaller of the two takes.
    pub(crate) fn among(self, chunks: &BTreeSet<Chunk>, region: Region) -> Vec<Chunk> {
        if self.count(region) <= chunks.len() as u128 {
            self.chunks(region).filter(|chunk| chunks.contains(chunk)).collect()
        } else {
            chunks
                .iter()
                .copied()
                .filter(|chunk| !self.cells(*chunk).intersection(&region).is_empty())
                .collect()
        }
    }

    /// How many chunks hold a region's cells, saturating.
    #[inline]
    pub fn count(self, region: Region) -> u128 {
        if region.is_empty() {
            0
        } else {
            Region::new(self.chunk_of(region.min).0, self.chunk_of(region.max).0).volume()
        }
    }
}
