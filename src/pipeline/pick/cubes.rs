//! Rays against cubes.
//!
//! A ray crosses the lattice's planes in an order that is worked out in integers. So a tie is a tie and nothing else is,
//! however far the ray goes, and the walk can begin at any chunk without taking the steps before it.

use std::cmp::Ordering;

use ethnum::U256;
use glam::DVec3;

use crate::{
    log::{Palette, Ray},
    pipeline::geometry::scaled,
    space::{Cell, Coord, Each},
    stage::{CubeHit, Cubes},
};

const ONE: i128 = 1 << Coord::FRACTION_BITS;

/// The first solid, pickable cube of `chunks` that a ray enters. Through an edge or a corner it steps along x, then y,
/// then z. A ray that starts inside such a cube hits it at 0.
///
/// ```
/// use redig::{log::{Palette, Ray}, pipeline::pick, space::{Cell, Chunk, Region}, stage::Cubes};
///
/// let corner = Cubes::new(Chunk([1, 1, 0]), Region::new([2, 2, 0], [3, 3, 1]), vec![1; 8]).unwrap();
/// let ray = Ray::new([0.0, 0.0, 0.5], [1.0, 1.0, 0.0]);
/// let hit = pick::cast_cubes(&ray, &[corner], &Palette::default()).unwrap();
/// assert_eq!((hit.cell, hit.before), (Cell([2, 2, 0]), Some(Cell([2, 1, 0]))));
/// ```
pub fn cast_cubes(ray: &Ray, chunks: &[Cubes], palette: &Palette) -> Option<CubeHit> {
    let walk = Walk::new(ray)?;
    let is_hit = |material: u16| material != 0 && palette.get(material).is_none_or(|own| own.pickable);
    let mut visits = Vec::from_iter(chunks.iter().filter_map(|cubes| walk.visit(cubes)));
    visits.sort_by_key(|visit| visit.entry);
    visits.into_iter().find_map(|visit| walk.through(visit, is_hit)).filter(|hit| hit.distance <= ray.max)
}

/// The ray's passing through one plane.
#[derive(Clone, Copy)]
struct Crossing {
    axis: usize,
    /// How far the plane lies from the ray's start along that axis, times 2^52, and the ray's rate along it.
    apart: i128,
    rate: f64,
}

impl Ord for Crossing {
    fn cmp(&self, other: &Self) -> Ordering {
        compare_products((self.apart, other.rate), (other.apart, self.rate)).then(self.axis.cmp(&other.axis))
    }
}

impl PartialOrd for Crossing {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Crossing {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Crossing {}

/// Exactly, for integers from 0 to 2^120 and factors above zero.
fn compare_products(a: (i128, f64), b: (i128, f64)) -> Ordering {
    let [rough_a, rough_b] = [a, b].each(|(whole, factor)| whole as f64 * factor);
    if (rough_a - rough_b).abs() > 1e-12 * rough_a.max(rough_b) + 1e-290 {
        return rough_a.total_cmp(&rough_b);
    }
    // As floats of 256 bits: the exponent, and the mantissa with its top bit set.
    let [a, b] = [a, b].each(|(whole, factor)| {
        let (fraction, exponent) = libm::frexp(factor);
        let mantissa = fraction.to_bits() & ((1 << 52) - 1) | 1 << 52;
        let product = U256::new(whole.cast_unsigned()) * U256::from(mantissa);
        let zeros = product.leading_zeros();
        (whole != 0).then(|| (exponent - zeros.cast_signed(), product << zeros))
    });
    a.cmp(&b)
}

/// A ray's way into a chunk. Steps count the planes that it has crossed along each axis.
struct Visit<'a> {
    cubes: &'a Cubes,
    /// `None` if it starts there.
    entry: Option<Crossing>,
    /// The first and the last step within the chunk.
    steps: [(i128, i128); 3],
}

struct Walk {
    start: Cell,
    /// Of the ray's start within that cell, times 2^52.
    fraction: [i128; 3],
    dir: [f64; 3],
    signs: [i128; 3],
}

impl Walk {
    fn new(ray: &Ray) -> Option<Self> {
        let dir = scaled(ray.dir)?;
        Some(Self {
            start: ray.from.cell()?,
            fraction: ray.from.0.each(|axis| axis.fixed().unwrap_or(0) & (ONE - 1)),
            dir,
            signs: dir.each(|rate| i128::from(rate > 0.0) - i128::from(rate < 0.0)),
        })
    }

    /// The crossing that makes so many steps along an axis, unless the ray never moves along that.
    fn crossing(&self, axis: usize, step: i128) -> Option<Crossing> {
        let apart = match self.signs[axis] {
            0 => return None,
            1 => step * ONE - self.fraction[axis],
            _ => (step - 1) * ONE + self.fraction[axis],
        };
        Some(Crossing { axis, apart, rate: self.dir[axis].abs() })
    }

    fn visit<'a>(&self, cubes: &'a Cubes) -> Option<Visit<'a>> {
        let (low, high) = (cubes.cells().min.minus(self.start), cubes.cells().max.minus(self.start));
        let steps = [0, 1, 2].each(|axis| {
            if self.signs[axis] < 0 { (-high[axis], -low[axis]) } else { (low[axis], high[axis]) }
        });
        let is_reached = |axis: usize| steps[axis].1 >= 0 && (self.signs[axis] != 0 || steps[axis].0 <= 0);
        let entries =
            (0..3).filter(|axis| steps[*axis].0 > 0).filter_map(|axis| self.crossing(axis, steps[axis].0));
        (0..3).all(is_reached).then(|| Visit { cubes, entry: entries.max(), steps })
    }

    fn through(
        &self,
        Visit { cubes, mut entry, steps }: Visit<'_>,
        is_hit: impl Fn(u16) -> bool,
    ) -> Option<CubeHit> {
        let mut taken = steps.each(|(first, _)| first.max(0));
        loop {
            let next = (0..3).filter_map(|axis| self.crossing(axis, taken[axis] + 1)).min()?;
            // Until the ray has come within the chunk on every axis, the others only catch up.
            if Some(next) > entry {
                let cell = self.start.plus([0, 1, 2].each(|axis| taken[axis] * self.signs[axis]));
                if is_hit(cubes.get(cell)?) {
                    return Some(self.hit(cell, entry));
                }
                entry = Some(next);
            }
            taken[next.axis] += 1;
            if taken[next.axis] > steps[next.axis].1 {
                return None;
            }
        }
    }

    fn hit(&self, cell: Cell, entry: Option<Crossing>) -> CubeHit {
        let Some(Crossing { axis, apart, rate }) = entry else { return CubeHit::new(0.0, cell, None) };
        let along = Coord::from_fixed(apart).to_f64();
        let distance = if apart == 0 { 0.0 } else { along * (DVec3::from(self.dir).length() / rate) };
        let back = [0, 1, 2].each(|other| if other == axis { -self.signs[axis] } else { 0 });
        CubeHit::new(distance, cell, Some(cell.plus(back)))
    }
}
