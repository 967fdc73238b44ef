//! What all the edits of a tile do to whatever terrain lies under them.
//!
//! Any series of sums, minima and maxima is one clamp and one sum. So a tile that keeps those takes a new terrain at the
//! same cost under any number of edits.

use std::array;

use super::{
    brush::SampleEffect,
    values::{SAMPLES, Values},
};

#[derive(Clone, Debug)]
pub(super) struct NetEffect {
    /// The terrain of each sample is clamped between two of these, and then its sum is added.
    bounds: [[i64; 2]; SAMPLES],
    sums: [i64; SAMPLES],
}

impl NetEffect {
    pub(super) fn none() -> Self {
        Self { bounds: [[i64::MIN, i64::MAX]; SAMPLES], sums: [0; SAMPLES] }
    }

    /// Takes in the effects of one more edit. Returns the places and old values of the bounds that it overwrote.
    pub(super) fn apply(
        &mut self,
        effects: impl Iterator<Item = (usize, SampleEffect<i64>)>,
    ) -> Vec<(usize, i64)> {
        let mut overwritten = Vec::new();
        for (at, effect) in effects {
            if let SampleEffect::Add(amount) = effect {
                self.sums[at] += amount;
                continue;
            }
            let on_terrain = effect.map(|value| value - self.sums[at]);
            for (side, bound) in self.bounds[at].iter_mut().enumerate() {
                let old = std::mem::replace(bound, on_terrain.on(*bound));
                if old != *bound {
                    overwritten.push((2 * at + side, old));
                }
            }
        }
        overwritten
    }

    /// Takes back the newest edit.
    pub(super) fn undo(
        &mut self,
        effects: impl Iterator<Item = (usize, SampleEffect<i64>)>,
        overwritten: &[(usize, i64)],
    ) {
        for (at, effect) in effects {
            if let SampleEffect::Add(amount) = effect {
                self.sums[at] -= amount;
            }
        }
        for &(place, old) in overwritten {
            self.bounds.as_flattened_mut()[place] = old;
        }
    }

    /// The densities that it makes of a terrain.
    pub(super) fn on(&self, terrain: &Values) -> Values {
        let mut density = terrain.clone();
        for start in (0..SAMPLES).step_by(8) {
            let row = terrain.run::<8>(start);
            let edited = |x: usize| {
                let [low, high] = self.bounds[start + x];
                row[x].max(low).min(high) + self.sums[start + x]
            };
            density.set::<8>(start, array::from_fn(edited));
        }
        density
    }
}
