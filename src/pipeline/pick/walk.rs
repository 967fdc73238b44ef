//! The hexes under a ray, in order.

use glam::DVec3;

use crate::{
    log::Ray,
    pipeline::geometry::{normalized, point},
    space::{Hex, HexGrid, Position},
    stage::Crossing,
};

/// Three linear measures of an `[x, z]` offset, one towards each of the first three neighbours. A hex is
/// where all three lie within ±1 of its centre's.
pub(crate) fn measures(hexes: &HexGrid, x: f64, z: f64) -> [f64; 3] {
    let [dx, dz] = hexes.spacing();
    let (across, along) = (1.5 * x / dx, z / dz);
    [across + along, 2.0 * along, along - across]
}

/// A ray's way through one hex prism.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Passage {
    /// The hex, and the distances along the ray.
    pub crossing: Crossing,
    /// Where the ray enters the prism, or starts.
    pub entry: Position,
    /// Where it leaves, or ends.
    pub exit: Position,
}

/// A lazy iterator over the prisms that a ray crosses. Every step moves forward along the ray, so it ends for
/// vertical rays and for rays along edges or through corners. It also ends where hexes pass i64.
///
/// ```
/// use redig::{log::Ray, pipeline::pick::HexWalk, space::Hex, stage::Setup};
///
/// let ray = Ray::new([0, 5, 0], [0.0, 0.0, 1.0]).max(1e18);
/// let second = HexWalk::new(&Setup::default().hexes(), &ray).nth(1).unwrap();
/// assert_eq!(second.crossing.hex, Hex([0, 1]));
/// assert_eq!([second.entry, second.exit], [[0, 5, 4].into(), [0, 5, 12].into()]);
/// ```
#[derive(Clone, Debug)]
pub struct HexWalk {
    ray: Ray,
    hex: Option<Hex>,
    entered: f64,
    /// The measures of the ray's start from the first hex's centre, and their rates along the ray.
    start: [f64; 3],
    rates: [f64; 3],
    /// The measures of the current hex's centre, which are whole numbers.
    centre: [f64; 3],
}

impl HexWalk {
    /// The walk of a ray. One without a direction or a length crosses nothing.
    pub fn new(hexes: &HexGrid, ray: &Ray) -> Self {
        let unit = normalized(ray).filter(|ray| ray.max >= 0.0);
        let first = unit.and_then(|_| hexes.hex_at(ray.from)).and_then(|hex| Some((hex, hexes.centre(hex)?)));
        let ray = unit.unwrap_or(*ray);
        let [x, _, z] = first.map_or([0.0; 3], |(_, centre)| ray.from.minus(centre));
        let (start, rates) = (measures(hexes, x, z), measures(hexes, ray.dir[0], ray.dir[2]));
        Self { ray, hex: first.map(|(hex, _)| hex), entered: 0.0, start, rates, centre: [0.0; 3] }
    }
}

impl Iterator for HexWalk {
    type Item = Passage;

    fn next(&mut self) -> Option<Passage> {
        let hex = self.hex.take()?;
        // A rate that is only rounding, as along an edge, must not decide the side.
        let noise = 1e-15 * DVec3::from(self.rates).abs().max_element();
        let exits = (0..3).filter(|&k| self.rates[k].abs() > noise).map(|k| {
            let distance = (self.centre[k] + self.rates[k].signum() - self.start[k]) / self.rates[k];
            (distance, if self.rates[k] > 0.0 { k } else { k + 3 })
        });
        let leaving =
            exits.min_by(|a, b| a.0.total_cmp(&b.0)).filter(|(distance, _)| *distance < self.ray.max);
        let crossing = Crossing {
            hex,
            enter: self.entered,
            exit: leaving.map_or(self.ray.max, |(distance, _)| distance.max(self.entered) + 0.0),
        };
        if let Some((_, side)) = leaving {
            let [q, r] = Hex::STEPS[side].map(|step| step as f64);
            self.centre = (DVec3::from(self.centre) + DVec3::new(2.0 * q + r, q + 2.0 * r, r - q)).into();
            (self.hex, self.entered) = (hex.neighbour(side), crossing.exit);
        }
        Some(Passage {
            crossing,
            entry: point(&self.ray, crossing.enter),
            exit: point(&self.ray, crossing.exit),
        })
    }
}
