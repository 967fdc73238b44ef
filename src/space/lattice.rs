//! Integer coordinates, one type for each lattice so that mixing them does not compile.

use std::{
    fmt,
    hash::{Hash, Hasher},
};

use serde::{Deserialize, Serialize};

use super::{Each, cast};

macro_rules! lattice {
    ($(#[$doc:meta])* $name:ident, $axes:literal) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        #[serde(transparent)]
        pub struct $name(pub [i64; $axes]);

        // An array is compared in vectors, which stalls just after its axes were stored one by one.
        impl PartialEq for $name {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                self.0.iter().zip(&other.0).all(|(own, other)| own == other)
            }
        }

        // An array hashes as its length and a run of bytes, which is slower.
        impl Hash for $name {
            #[inline]
            fn hash<H: Hasher>(&self, state: &mut H) {
                self.0.iter().for_each(|axis| state.write_i64(*axis));
            }
        }

        impl From<[i64; $axes]> for $name {
            fn from(axes: [i64; $axes]) -> Self {
                Self(axes)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{:?}", self.0)
            }
        }
    };
}

lattice! {
    /// A cell, or the sample at its lowest corner. Ordered by x, then y, then z.
    Cell, 3
}

lattice! {
    /// A chunk of a [`Grid`](super::Grid). Ordered by x, then y, then z.
    Chunk, 3
}

lattice! {
    /// A flat-topped hex in axial coordinates `[q, r]`. Their order is that of the centres, by x and then z.
    Hex, 2
}

impl Cell {
    /// How many cells at each end of i64 lie outside the world.
    pub const MARGIN: i64 = 256;

    /// Whether the cell keeps clear of the margin at both ends of every axis.
    pub fn in_world(self) -> bool {
        self.0.iter().all(|axis| (i64::MIN + Self::MARGIN..=i64::MAX - Self::MARGIN).contains(axis))
    }

    /// The cell `offset` away, stopping at the ends of i64.
    pub(crate) fn plus(self, offset: [impl Into<i128> + Copy; 3]) -> Cell {
        Cell([0, 1, 2].each(|axis| cast::saturate(i128::from(self.0[axis]) + offset[axis].into())))
    }

    /// The exact offset from `other`, which can need 65 bits.
    #[inline]
    pub fn minus(self, other: Cell) -> [i128; 3] {
        [0, 1, 2].each(|axis| i128::from(self.0[axis]) - i128::from(other.0[axis]))
    }
}

impl Hex {
    /// The steps to the six neighbours, turning from +x towards +z.
    pub const STEPS: [[i64; 2]; 6] = [[1, 0], [0, 1], [-1, 1], [-1, 0], [0, -1], [1, -1]];

    /// The neighbour across side `side` modulo 6, unless it lies past i64.
    pub fn neighbour(self, side: usize) -> Option<Hex> {
        let [q, r] = Self::STEPS[side % 6];
        Some(Hex([self.0[0].checked_add(q)?, self.0[1].checked_add(r)?]))
    }
}
