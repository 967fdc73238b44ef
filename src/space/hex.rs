//! Exact conversion between points and hexes.

use super::{Cell, Coord, Hex, Position, cast};

const SPACING_BITS: u32 = 32;
const WIDEN: u32 = Coord::FRACTION_BITS - SPACING_BITS;

/// Flat-topped hexes: the centre of `[q, r]` lies at `x = dx·q`, `z = dz·(r + q/2)` from an origin.
///
/// ```
/// use redig::space::{Cell, Hex, HexGrid};
///
/// let hexes = HexGrid::new(Cell([0, 0, 0]), [7.0, 8.0]).unwrap();
/// assert_eq!(hexes.hex_at([3.25, 0.0, 3.25].into()), Some(Hex([1, 0])));
/// assert_eq!(hexes.centre(Hex([1, 0])), Some([7, 0, 4].into()));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HexGrid {
    origin: Cell,
    /// `dx` and `dz` times 2^32.
    spacing: [i128; 2],
}

impl HexGrid {
    /// Hexes spaced `[dx, dz]` apart, each from 1 to 4096 and rounded to a multiple of 2^-32.
    pub fn new(origin: Cell, spacing: [f64; 2]) -> Option<HexGrid> {
        let legal = spacing.iter().all(|step| (1.0..=4096.0).contains(step));
        legal.then(|| HexGrid {
            origin,
            spacing: spacing.map(|step| cast::round(step * (1_u64 << SPACING_BITS) as f64)),
        })
    }

    /// `[dx, dz]`, as rounded.
    pub fn spacing(&self) -> [f64; 2] {
        self.spacing.map(|step| step as f64 / (1_u64 << SPACING_BITS) as f64)
    }

    /// The hex that cube rounding gives for a point, unless it lies past i64. Ties go to the lowest x, then
    /// z.
    pub fn hex_at(&self, point: Position) -> Option<Hex> {
        let from_origin =
            |axis: usize| Some(point.0[axis].fixed()? - Coord::from(self.origin.0[axis]).fixed()?);
        let (x, z) = (from_origin(0)?, from_origin(2)?);
        let [dx, dz] = self.spacing;
        let half_row = dz << (WIDEN - 1);
        // The nearest hex of column `q`, and the distance along z to its centre.
        let nearest_in = |q: i128| {
            let z = z - half_row * q.rem_euclid(2);
            let row = (z + half_row - 1).div_euclid(2 * half_row);
            (row - q.div_euclid(2), (z - row * 2 * half_row).abs())
        };
        let (left, across) = (x.div_euclid(dx << WIDEN), x.rem_euclid(dx << WIDEN));
        // With both distances in spacings, the left column's hex is the nearer when 3·across + 2·along <= 2.
        let along = nearest_in(left).1;
        let q = left + i128::from(3 * across * dz + 2 * along * dx > (2 * dx * dz) << WIDEN);
        Some(Hex([q.try_into().ok()?, nearest_in(q).0.try_into().ok()?]))
    }

    /// A hex's centre, level with the origin, unless it is too far out for a [`Coord`] to be exact.
    pub fn centre(&self, Hex([q, r]): Hex) -> Option<Position> {
        let [dx, dz] = self.spacing;
        let x = (dx << WIDEN).checked_mul(q.into())?;
        let z = (dz << (WIDEN - 1)).checked_mul(2 * i128::from(r) + i128::from(q))?;
        let centre = Position::from(self.origin).plus([x, 0, z].map(Coord::from_fixed));
        [x, z]
            .into_iter()
            .map(Coord::from_fixed)
            .chain(centre.0)
            .all(|axis| axis.fixed().is_some())
            .then_some(centre)
    }

    /// The `[x, z]` offsets of the corners from a centre. Side `k` of [`Hex::STEPS`] runs from corner `k` to
    /// `k + 1`.
    pub fn corners(&self) -> [[f64; 2]; 6] {
        let [dx, dz] = self.spacing();
        [[2.0, 0.0], [1.0, 0.5], [-1.0, 0.5], [-2.0, 0.0], [-1.0, -0.5], [1.0, -0.5]]
            .map(|[x, z]| [x * dx / 3.0, z * dz])
    }
}
