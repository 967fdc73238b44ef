//! Coordinates as integers that cannot overflow.

use num_bigint::BigInt;
use num_integer::Integer;

use crate::space::{Cell, Chunk, Coord, Each, Position, Region, cast};

pub(crate) const BITS: u32 = 52;

/// A finite number times 2^52, to the nearest integer.
pub(crate) fn of_real(value: f64) -> BigInt {
    if value.abs() < 1e18 {
        return cast::round(value * (1_u64 << BITS) as f64).into();
    }
    let (exponent, mantissa) = (value.to_bits() >> 52 & 0x7ff, value.to_bits() & ((1 << 52) - 1) | 1 << 52);
    (BigInt::from(mantissa) << (exponent - 1023)) * if value < 0.0 { -1 } else { 1 }
}

/// A finite coordinate times 2^52.
pub(crate) fn of_coord(coord: Coord) -> BigInt {
    coord.fixed().map_or_else(|| of_real(coord.to_f64()), BigInt::from)
}

/// The chunk of a cell.
pub(crate) fn chunk_of(size: i64, cell: Cell) -> Chunk {
    Chunk(cell.0.each(|axis| Integer::div_floor(&axis, &size)))
}

/// The chunks of a region that is not empty, as a region of chunk coordinates.
pub(crate) fn chunk_range(size: i64, region: Region) -> Region {
    Region::new(chunk_of(size, region.min).0, chunk_of(size, region.max).0)
}

/// Those chunks, one by one.
pub(crate) fn chunks(size: i64, region: Region) -> impl Iterator<Item = Chunk> {
    chunk_range(size, region).cells().map(|Cell(chunk)| Chunk(chunk))
}

/// The offset of a chunk's centre from a point, times 2^52.
fn to_centre(size: i64, point: Position, chunk: Chunk) -> [BigInt; 3] {
    [0, 1, 2]
        .map(|axis| (((BigInt::from(chunk.0[axis]) * 2 + 1) * size) << (BITS - 1)) - of_coord(point.0[axis]))
}

/// A number that is `Large` only if it has to be, so that the order is numeric.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Natural {
    Small(u128),
    Large(BigInt),
}

/// The squared distance from a point to a chunk's centre, times 2^104.
pub(crate) fn squared_distance(size: i64, point: Position, chunk: Chunk) -> Natural {
    let small = (0..3).try_fold(0_u128, |sum, axis| {
        let centre = ((2 * i128::from(chunk.0[axis]) + 1) * i128::from(size)).checked_mul(1 << (BITS - 1))?;
        sum.checked_add(centre.abs_diff(point.0[axis].fixed()?).checked_pow(2)?)
    });
    small.map(Natural::Small).unwrap_or_else(|| {
        let sum: BigInt = to_centre(size, point, chunk).iter().map(|offset| offset * offset).sum();
        u128::try_from(&sum).map_or(Natural::Large(sum), Natural::Small)
    })
}

/// The same distance in cells, within a few parts in 10^16 of itself or of the chunk size.
pub(crate) fn rough_distance(size: i64, point: Position, chunk: Chunk) -> f64 {
    let corner = Position::from(chunk.0.each(|axis| axis.saturating_mul(size)));
    let offsets = corner.minus(point).map(|offset| offset + size as f64 / 2.0);
    offsets.iter().map(|offset| offset * offset).sum::<f64>().sqrt()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn distances_keep_their_order_where_128_bits_run_out() {
        let point = Position::from([0.25, -3.5, 1e-9]);
        let steps = [0, 1, 146, 147, 148, 255, 256, 257, 1 << 40, i64::MAX];
        let chunks = steps.into_iter().flat_map(|step| [[step, 0, 0], [-step, step, step]].map(Chunk));
        let plain = |chunk| to_centre(16, point, chunk).iter().map(|offset| offset * offset).sum::<BigInt>();
        for (a, b) in itertools::iproduct!(chunks.clone(), chunks) {
            let order = squared_distance(16, point, a).cmp(&squared_distance(16, point, b));
            assert_eq!(order, plain(a).cmp(&plain(b)), "{a} and {b}");
        }
    }
}
