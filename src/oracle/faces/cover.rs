//! How much of a square some triangles cover.

use std::{iter::Sum, ops::AddAssign};

use arrayvec::ArrayVec;
use glam::DVec2;

/// Of an area, where the square's is 1.
const TOLERANCE: f64 = 2e-3;

/// The area that is covered, counting overlaps twice, and its moments about the square's centre. Those are zero for the
/// whole square, so they tell it from one half that is covered twice.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Cover {
    pub area: f64,
    moments: [f64; 4],
}

impl Cover {
    /// Of the square from `-0.5` to `0.5`, by a triangle that runs anticlockwise.
    pub(super) fn of(triangle: [DVec2; 3]) -> Self {
        let square = [(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)].map(DVec2::from);
        let mut polygon = ArrayVec::<DVec2, 32>::from_iter(square);
        for (from, to) in edges(&triangle) {
            let depth = |point: DVec2| (to - from).perp_dot(point - from);
            if polygon.iter().all(|point| depth(*point) >= 0.0) {
                continue;
            }
            let mut inside = ArrayVec::new();
            for (a, b) in edges(&polygon) {
                if depth(a) >= 0.0 {
                    inside.push(a);
                }
                if depth(a) * depth(b) < 0.0 {
                    inside.push(a.lerp(b, depth(a) / (depth(a) - depth(b))));
                }
            }
            polygon = inside;
        }
        // Each edge makes a triangle with the centre.
        let mut cover = Self::default();
        for (a, b) in edges(&polygon) {
            let (area, sum) = (a.perp_dot(b) / 2.0, a + b);
            let squares = (a * a + b * b + sum * sum) / 12.0;
            let product = (a.x * a.y + b.x * b.y + sum.x * sum.y) / 12.0;
            let moments = [sum.x / 3.0, sum.y / 3.0, product, squares.x - squares.y];
            cover += Self { area, moments: moments.map(|moment| area * moment) };
        }
        cover
    }

    /// Whether it is more than rounding leaves beside an edge.
    pub(super) fn is_some(&self) -> bool {
        self.area > 1e-6
    }

    pub(super) fn has_gap(&self) -> bool {
        self.area < 1.0 - TOLERANCE
    }

    pub(super) fn has_overlap(&self) -> bool {
        self.area > 1.0 + TOLERANCE || self.moments.iter().any(|moment| moment.abs() > TOLERANCE)
    }
}

impl AddAssign for Cover {
    fn add_assign(&mut self, other: Cover) {
        self.area += other.area;
        self.moments.iter_mut().zip(other.moments).for_each(|(own, more)| *own += more);
    }
}

fn edges(corners: &[DVec2]) -> impl Iterator<Item = (DVec2, DVec2)> {
    corners.iter().copied().zip(corners.iter().skip(1).chain(corners.first()).copied())
}

impl Sum for Cover {
    fn sum<I: Iterator<Item = Cover>>(covers: I) -> Self {
        covers.fold(Self::default(), |mut sum, cover| {
            sum += cover;
            sum
        })
    }
}
