//! Exact points, and the boxes between them.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Cell, Coord, Each};

/// An exact point. Geometry is done on the small f64 offsets that [`minus`](Self::minus) gives.
///
/// ```
/// use redig::space::{Cell, Position};
///
/// let corner = Position::from(Cell([i64::MAX - 300, 0, 0]));
/// let inside = corner.plus([0.25, 0.5, 0.75]);
/// assert_eq!(inside.minus(corner), [0.25, 0.5, 0.75]);
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Position(pub [Coord; 3]);

impl Position {
    /// Whether no axis is NaN or infinite.
    #[inline]
    pub fn is_finite(self) -> bool {
        self.0.iter().all(|axis| axis.is_finite())
    }

    /// The cell that holds it, if there is one.
    pub fn cell(self) -> Option<Cell> {
        let [x, y, z] = self.0;
        Some(Cell([x.cell()?, y.cell()?, z.cell()?]))
    }

    /// The offset from `other`, rounded once on each axis.
    #[inline]
    pub fn minus(self, other: Position) -> [f64; 3] {
        [0, 1, 2].each(|axis| self.0[axis].minus(other.0[axis]))
    }

    /// The point `offset` away.
    #[must_use]
    #[inline]
    pub fn plus<T: Into<Coord> + Copy>(self, offset: [T; 3]) -> Position {
        Position([0, 1, 2].each(|axis| self.0[axis].plus(offset[axis])))
    }
}

impl<T: Into<Coord>> From<[T; 3]> for Position {
    fn from(axes: [T; 3]) -> Self {
        Self(axes.each(Into::into))
    }
}

impl From<Cell> for Position {
    fn from(cell: Cell) -> Self {
        cell.0.into()
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.0)
    }
}

/// A closed, axis-aligned box. It may be inverted or hold NaN: see [`is_valid`](Self::is_valid).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Aabb {
    /// The lowest corner.
    pub min: Position,
    /// The highest corner.
    pub max: Position,
}

impl Aabb {
    /// The box between two corners, as given.
    pub fn new(min: impl Into<Position>, max: impl Into<Position>) -> Self {
        Self { min: min.into(), max: max.into() }
    }

    /// Whether it is finite and not inverted. A point is a valid box.
    #[inline]
    pub fn is_valid(&self) -> bool {
        self.min.is_finite()
            && self.max.is_finite()
            && (0..3).all(|axis| self.min.0[axis] <= self.max.0[axis])
    }

    /// Whether two valid boxes share a point.
    #[inline]
    pub fn touches(&self, other: &Aabb) -> bool {
        (0..3).all(|axis| self.min.0[axis] <= other.max.0[axis] && other.min.0[axis] <= self.max.0[axis])
    }

    /// Whether this valid box holds all of another.
    #[inline]
    pub fn encloses(&self, other: &Aabb) -> bool {
        // No branch could foresee the side on which a moving box comes out.
        (0..3).fold(true, |all, axis| {
            all & (self.min.0[axis] <= other.min.0[axis]) & (other.max.0[axis] <= self.max.0[axis])
        })
    }

    /// The smallest box around two valid ones.
    #[must_use]
    #[inline]
    pub fn union(&self, other: &Aabb) -> Aabb {
        Aabb {
            min: Position([0, 1, 2].each(|axis| self.min.0[axis].min(other.min.0[axis]))),
            max: Position([0, 1, 2].each(|axis| self.max.0[axis].max(other.max.0[axis]))),
        }
    }

    /// The box with `margin` added on every side.
    #[must_use]
    pub fn grown(&self, margin: f64) -> Aabb {
        Aabb { min: self.min.plus([Coord::from(-margin); 3]), max: self.max.plus([Coord::from(margin); 3]) }
    }
}

impl fmt::Display for Aabb {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} to {}", self.min, self.max)
    }
}
