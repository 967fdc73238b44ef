//! Between redig's exact places and the f32 that the trees take.

use redig::{
    log::{Kind, Ray},
    space::{Aabb, Coord, Position},
    stage::{Declaration, Tolerance},
};

/// How far from zero a ray may start, for f32 to place it. It may be twice as long.
pub(super) const REACH: u32 = 4096;
/// Within that reach, f32 values are at most 0.001 apart, and a slab test rounds about five times.
pub(super) const TOLERANCE: f64 = 0.01;

/// The lowest corner and the highest.
pub(super) type Corners = [[f32; 3]; 2];

/// What every tree declares. There is no range: rounding outward loses no overlap, however far out.
pub(super) fn declaration() -> Declaration {
    use Kind::*;
    // Meshes come and go in batches, which `leaf` lines do not. A tree knows nothing of their size, so they are small.
    Declaration::default()
        .ops(&[Leaf, Overlap, Ray, Block, Load, Unload])
        .chunks(&[2, 3, 4])
        .tolerance(Tolerance::default().distance(TOLERANCE))
}

fn nearest(place: Coord) -> f32 {
    (place.to_f64() as f32).clamp(f32::MIN, f32::MAX)
}

/// The least f32 box around a valid one. It ends where f32 does, so that no crate is given an infinity.
pub(super) fn outward(bounds: &Aabb) -> Corners {
    let exact = |value: f32| Coord::from(f64::from(value));
    let down = |place| {
        Some(nearest(place)).filter(|near| exact(*near) <= place).unwrap_or(nearest(place).next_down())
    };
    let up =
        |place| Some(nearest(place)).filter(|near| exact(*near) >= place).unwrap_or(nearest(place).next_up());
    [bounds.min.0.map(down), bounds.max.0.map(up)]
        .map(|corner| corner.map(|axis| axis.clamp(f32::MIN, f32::MAX)))
}

/// All that an f32 box stands for: a side at the end of f32 holds whatever lies beyond.
pub(super) fn exact([min, max]: Corners) -> Aabb {
    let widen = |end: f32, beyond: f64| move |axis: f32| if axis == end { beyond } else { axis.into() };
    Aabb::new(min.map(widen(f32::MIN, f64::MIN)), max.map(widen(f32::MAX, f64::MAX)))
}

/// A ray that f32 can place within the tolerance.
pub(super) struct Segment {
    pub from: [f32; 3],
    pub dir: [f32; 3],
    pub max: f32,
}

impl Segment {
    /// Of a ray that is too far out or too long, gives the box to ask for instead.
    pub(super) fn new(ray: &Ray) -> Result<Self, Aabb> {
        let reach = f64::from(REACH);
        if ray.max <= 2.0 * reach && ray.from.0.iter().all(|axis| axis.to_f64().abs() <= reach) {
            let (from, dir) = (ray.from.0.map(nearest), ray.dir.map(|axis| axis as f32));
            return Ok(Self { from, dir, max: (ray.max as f32).next_up() });
        }
        let point = |at: Position| Aabb::new(at, at);
        Err(point(ray.from).union(&point(ray.from.plus(ray.dir.map(|axis| axis * ray.max.min(1e300))))))
    }
}
