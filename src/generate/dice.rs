//! The one source of choices, behind which stands a seed or a fuzzer's bytes.

use crate::{numeric::Random, space::cast};

/// Zero must be the plainest choice, since a fuzzer's bytes give nothing else once they run out.
pub(super) trait Source {
    /// A number below `bound`, which is not zero.
    fn under(&mut self, bound: u64) -> u64;
}

impl Source for Random {
    fn under(&mut self, bound: u64) -> u64 {
        Random::under(self, bound)
    }
}

pub(super) struct Dice<'a>(pub &'a mut dyn Source);

impl Dice<'_> {
    pub(super) fn under(&mut self, bound: u64) -> u64 {
        self.0.under(bound)
    }

    pub(super) fn index(&mut self, len: usize) -> usize {
        cast::index(self.under(len as u64))
    }

    pub(super) fn one_in(&mut self, times: u64) -> bool {
        self.under(times) == times - 1
    }

    /// Both ends are included.
    pub(super) fn between(&mut self, low: i64, high: i64) -> i64 {
        low.wrapping_add_unsigned(self.under(high.abs_diff(low).saturating_add(1)))
    }

    /// From `low` to below `high`, with a full mantissa.
    pub(super) fn real(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * (self.under(1 << 53) as f64 / (1_u64 << 53) as f64)
    }

    /// A power of two from 2^`low` to 2^`high`, or a number next to it.
    pub(super) fn near_power(&mut self, low: i64, high: i64) -> i64 {
        (1 << self.between(low, high)) + self.pick(&[0, 1, 1, -1])
    }

    pub(super) fn sign(&mut self) -> f64 {
        self.pick(&[1.0, -1.0])
    }

    pub(super) fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.index(choices.len())]
    }

    /// Some weight must be above zero.
    pub(super) fn weighted<T: Copy>(&mut self, choices: &[(T, u64)]) -> T {
        let mut left = self.under(choices.iter().map(|(_, weight)| weight).sum());
        let chosen =
            choices.iter().find(|(_, weight)| left.checked_sub(*weight).map(|rest| left = rest).is_none());
        chosen.expect("the roll is below the sum").0
    }

    /// A random part of `all` that is not empty.
    pub(super) fn some_of<T: Copy>(&mut self, all: &[T]) -> Vec<T> {
        let some: Vec<T> = all.iter().copied().filter(|_| !self.one_in(2)).collect();
        if some.is_empty() { all.to_vec() } else { some }
    }

    /// One, two or all three.
    pub(super) fn some_axes(&mut self) -> impl Iterator<Item = usize> + use<> {
        let axes = 1 + self.under(7);
        (0..3).filter(move |axis| axes >> axis & 1 == 1)
    }

    pub(super) fn each<T, const N: usize>(&mut self, mut roll: impl FnMut(&mut Self) -> T) -> [T; N] {
        std::array::from_fn(|_| roll(self))
    }
}
