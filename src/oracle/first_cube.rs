//! The one pick of cubes that the reference may give, by a walk in exact rationals.

use num_bigint::BigInt;

use super::exact::{self, BITS};
use crate::{log::Ray, space::Cell};

/// The size of a finite number, times 2^1075.
fn magnitude(value: f64) -> BigInt {
    let (exponent, fraction) = (value.to_bits() >> 52 & 0x7ff, value.to_bits() & ((1 << 52) - 1));
    BigInt::from(fraction | u64::from(exponent > 0) << 52) << exponent.max(1)
}

/// The cells of a ray that has no end, each with the one before it. Through an edge or a corner it steps along x, then
/// y, then z, and a point in a plane belongs to the cell above.
pub(crate) fn cells(ray: &Ray) -> impl Iterator<Item = (Cell, Option<Cell>)> + use<> {
    let (dir, one) = (ray.dir, BigInt::from(1) << BITS);
    let rates = dir.map(magnitude);
    let shared = rates.iter().filter_map(BigInt::trailing_zeros).min().unwrap_or(0);
    let rates = rates.map(|rate| rate >> shared);
    let start = ray.from.cell();
    // How far the next plane is along each axis.
    let mut apart = [0, 1, 2].map(|axis| {
        let within =
            exact::of_coord(ray.from.0[axis]) - (BigInt::from(start.map_or(0, |cell| cell.0[axis])) << BITS);
        if dir[axis] > 0.0 { &one - within } else { within }
    });
    std::iter::successors(start.map(|cell| (cell, None)), move |&(before, _)| {
        let moving = (0..3).filter(|axis| dir[*axis] != 0.0);
        let axis = moving.min_by(|a, b| (&apart[*a] * &rates[*b]).cmp(&(&apart[*b] * &rates[*a])))?;
        apart[axis] += &one;
        let mut cell = before;
        cell.0[axis] = cell.0[axis].checked_add(if dir[axis] > 0.0 { 1 } else { -1 })?;
        Some((cell, Some(before)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_corner_is_passed_along_x_then_y_then_z_and_a_plane_belongs_to_the_cell_above() {
        let walk =
            |from: [f64; 3], dir| Vec::from_iter(cells(&Ray::new(from, dir)).take(4).map(|(cell, _)| cell.0));
        assert_eq!(walk([0.5; 3], [1e-300; 3]), [[0, 0, 0], [1, 0, 0], [1, 1, 0], [1, 1, 1]]);
        assert_eq!(
            walk([0.0, 0.0, -0.25], [-1.0, 0.0, 0.5]),
            [[0, 0, -1], [-1, 0, -1], [-1, 0, 0], [-2, 0, 0]]
        );
    }
}
