//! Inclusive ranges of cells.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Cell, Each, cast};

/// The cells, or samples, from `min` to `max` inclusive. It is empty when inverted on any axis.
///
/// ```
/// use redig::space::Region;
///
/// let line = Region::new([i64::MIN, 0, 0], [i64::MAX, 0, 0]);
/// assert_eq!(line.volume(), 1 << 64);
/// assert!(Region::new([1, 0, 0], [0, 9, 9]).is_empty());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Region {
    /// The lowest cell.
    pub min: Cell,
    /// The highest cell.
    pub max: Cell,
}

impl Region {
    /// The most cells that one operation may span.
    pub const MAX_CELLS: u128 = 1 << 26;

    /// One that holds no cell.
    pub(crate) const EMPTY: Region = Region { min: Cell([1; 3]), max: Cell([0; 3]) };

    /// The region between two cells, as given.
    pub fn new(min: impl Into<Cell>, max: impl Into<Cell>) -> Self {
        Self { min: min.into(), max: max.into() }
    }

    /// Whether it holds no cell.
    #[inline]
    pub fn is_empty(&self) -> bool {
        (0..3).any(|axis| self.min.0[axis] > self.max.0[axis])
    }

    /// The number of cells along each axis, up to 2^64.
    #[inline]
    pub fn extent(&self) -> [u128; 3] {
        self.max.minus(self.min).each(|span| u128::try_from(span + 1).unwrap_or(0))
    }

    /// The number of cells, saturating.
    #[inline]
    pub fn volume(&self) -> u128 {
        let extent = self.extent();
        match extent.each(u32::try_from) {
            [Ok(x), Ok(y), Ok(z)] => u128::from(u64::from(x) * u64::from(y)) * u128::from(z),
            _ => extent.into_iter().fold(1, u128::saturating_mul),
        }
    }

    /// Whether it holds `cell`.
    #[inline]
    pub fn contains(&self, cell: Cell) -> bool {
        (0..3).all(|axis| (self.min.0[axis]..=self.max.0[axis]).contains(&cell.0[axis]))
    }

    /// The cells in both.
    #[must_use]
    #[inline]
    pub fn intersection(&self, other: &Region) -> Region {
        Region {
            min: Cell([0, 1, 2].each(|axis| self.min.0[axis].max(other.min.0[axis]))),
            max: Cell([0, 1, 2].each(|axis| self.max.0[axis].min(other.max.0[axis]))),
        }
    }

    /// The smallest region around two that are not empty.
    #[must_use]
    pub fn hull(&self, other: &Region) -> Region {
        Region {
            min: Cell([0, 1, 2].each(|axis| self.min.0[axis].min(other.min.0[axis]))),
            max: Cell([0, 1, 2].each(|axis| self.max.0[axis].max(other.max.0[axis]))),
        }
    }

    /// The region with `below` cells added before it and `above` after it, stopping at the ends of i64.
    #[must_use]
    #[inline]
    pub fn grown(&self, below: i64, above: i64) -> Region {
        Region {
            min: Cell(self.min.0.each(|axis| axis.saturating_sub(below))),
            max: Cell(self.max.0.each(|axis| axis.saturating_add(above))),
        }
    }

    pub(crate) fn moved(&self, by: [i128; 3]) -> Region {
        Region { min: self.min.plus(by), max: self.max.plus(by) }
    }

    /// Every cell: x fastest, then y, then z.
    pub fn cells(&self) -> impl Iterator<Item = Cell> + use<> {
        let (first, last) = (self.min.0[0], self.max.0[0]);
        self.rows().flat_map(move |Cell([_, y, z])| (first..=last).map(move |x| Cell([x, y, z])))
    }

    /// The first cell of each run along x, in the order of [`cells`](Self::cells).
    pub(crate) fn rows(&self) -> impl Iterator<Item = Cell> + use<> {
        let Region { min: Cell(min), max: Cell(max) } = *self;
        // An axis that is inverted must not leave the others to spin through 2^64 empty rows.
        let layers = (min[2]..=max[2]).take(if self.is_empty() { 0 } else { usize::MAX });
        layers.flat_map(move |z| (min[1]..=max[1]).map(move |y| Cell([min[0], y, z])))
    }

    /// Where each of its [`rows`](Self::rows) starts among the cells of a region that holds it.
    #[inline]
    pub(crate) fn starts_in(&self, outer: &Region) -> impl Iterator<Item = usize> + use<> {
        let side = |region: &Region, axis: usize| {
            cast::index(region.max.0[axis].abs_diff(region.min.0[axis])).saturating_add(1)
        };
        let (height, width, outer_height) = (side(self, 1), side(outer, 0), side(outer, 1));
        let (rows, mut next) =
            if self.is_empty() { (0, 0) } else { (height * side(self, 2), outer.index(self.min)) };
        let mut y = 0;
        (0..rows).map(move |_| {
            let start = next;
            (y, next) = (y + 1, next + width);
            if y == height {
                (y, next) = (0, next + width * (outer_height - height));
            }
            start
        })
    }

    /// The place of one of its cells in the order of [`cells`](Self::cells), for a region that fits in
    /// memory.
    #[inline]
    pub fn index(&self, cell: Cell) -> usize {
        let span = |axis: usize| self.max.0[axis].abs_diff(self.min.0[axis]) + 1;
        let offset = |axis: usize| cell.0[axis].abs_diff(self.min.0[axis]);
        cast::index(offset(0) + span(0) * (offset(1) + span(1) * offset(2)))
    }
}

impl From<Cell> for Region {
    fn from(cell: Cell) -> Self {
        Self { min: cell, max: cell }
    }
}

impl fmt::Display for Region {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} to {}", self.min, self.max)
    }
}
