//! The boxes that the rows of the tree put in and move.

use std::array;

use glam::Vec3;
use redig::space::Aabb;

pub(super) const FRAMES: u32 = 100;

/// Corners on sixteenths of a cell, which every side holds exactly.
pub(super) type Corners = [Vec3; 2];

pub(super) fn exact([min, max]: Corners) -> Aabb {
    Aabb::new(min.as_dvec3().to_array(), max.as_dvec3().to_array())
}

/// Evenly scattered within ±`half`, by the additive recurrence on the generalised golden ratio.
pub(super) fn scatter(number: u32, half: [f64; 3]) -> Vec3 {
    const STEPS: [f64; 3] = [0.819_172_513_396_164_5, 0.671_043_606_703_789_3, 0.549_700_477_901_970_3];
    let unit = |axis: usize| 2.0 * (f64::from(number) * STEPS[axis]).fract() - 1.0;
    array::from_fn(|axis| (unit(axis) * half[axis] * 16.0).round() as f32 / 16.0).into()
}

/// Boxes of 2 to 8 cells a side, in a square that is 64 cells high.
#[derive(Clone, Copy)]
pub(super) struct Scenery {
    pub count: u32,
    pub half_width: f64,
}

impl Scenery {
    pub(super) fn place(self, number: u32) -> Vec3 {
        scatter(number, [self.half_width, 32.0, self.half_width])
    }

    /// Where a leaf is after it has moved so many times, by up to a cell on each axis.
    fn leaf(self, key: u32, moves: u32) -> Corners {
        let min = self.place(key) + scatter(7 * key + 1, [1.0; 3]) * moves as f32;
        [min, min + scatter(13 * key + 2, [3.0; 3]) + 5.0]
    }

    /// Every key, with its box in a side's own type.
    pub(super) fn leaves<B>(self, own: impl Fn(Corners) -> B) -> Vec<(u32, B)> {
        (0..self.count).map(|key| (key, own(self.leaf(key, 0)))).collect()
    }

    /// For each frame, the twentieth of the leaves that move, and where to.
    pub(super) fn frames<B>(self, own: impl Fn(Corners) -> B) -> Vec<Vec<(u32, B)>> {
        let movers = |frame: u32| {
            let keys = (frame % 20..self.count).step_by(20);
            keys.map(|key| (key, own(self.leaf(key, frame / 20 + 1)))).collect()
        };
        (0..FRAMES).map(movers).collect()
    }
}
