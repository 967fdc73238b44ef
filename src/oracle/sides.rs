//! The six sides of a cube.

use std::fmt;

use crate::space::{Cell, Each};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Side {
    pub axis: usize,
    /// 1 or -1.
    pub sign: i8,
}

impl Side {
    pub(crate) fn all() -> impl Iterator<Item = Side> {
        (0..3).flat_map(|axis| [-1, 1].map(|sign| Side { axis, sign }))
    }

    pub(crate) fn step(self) -> [i8; 3] {
        [0, 1, 2].each(|axis| if axis == self.axis { self.sign } else { 0 })
    }

    /// The cell that this side of another looks at.
    pub(crate) fn of(self, cell: Cell) -> Cell {
        cell.plus(self.step())
    }

    pub(crate) fn opposite(self) -> Side {
        Side { sign: -self.sign, ..self }
    }
}

impl fmt::Display for Side {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", if self.sign > 0 { '+' } else { '-' }, ['x', 'y', 'z'][self.axis])
    }
}
