//! One bit a sample, so that a row without a crossing costs a few instructions.

use glam::Vec4;

use crate::space::cast;

/// Buffers that serve one chunk after another.
#[derive(Clone, Debug, Default)]
pub(super) struct Signs {
    words: Vec<u32>,
    rows: Vec<u128>,
}

impl Signs {
    /// The solid samples of each row inside a halo of one, y fastest, unless all of them are alike.
    pub(super) fn rows(&mut self, values: &[f32], [width, height, depth]: [usize; 3]) -> Option<&[u128]> {
        let (whole, rest) = values.as_chunks::<32>();
        let mut last = [0.0; 32];
        last[..rest.len()].copy_from_slice(rest);
        self.words.clear();
        self.words.extend(whole.iter().map(solid));
        self.words.extend([solid(&last), 0, 0]);

        let full = (1 << (width - 2)) - 1;
        self.rows.clear();
        for z in 1..depth - 1 {
            self.rows.extend((1..height - 1).map(|y| {
                let first = 1 + width * (y + height * z);
                // A row has at most 65 samples, so three words hold it.
                let words = self.words[first / 32..][..3].iter();
                words.rfold(0, |bits, word| bits << 32 | u128::from(*word)) >> (first % 32) & full
            }));
        }
        let alike = |bits: u128| self.rows.iter().all(|row| *row == bits);
        (!alike(0) && !alike(full)).then_some(&self.rows)
    }
}

fn solid(values: &[f32; 32]) -> u32 {
    let fours = values.as_chunks().0.iter();
    fours.rfold(0, |bits, four| bits << 4 | Vec4::from_array(*four).cmpgt(Vec4::ZERO).bitmask())
}

pub(super) fn set_bits(mut bits: u128) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| cast::index(bits.trailing_zeros()));
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_of_every_width_match_a_plain_comparison() {
        let kinds = [1.0, 0.0, -0.0, f32::NAN, 1e-45, -1.0, f32::INFINITY];
        let mut signs = Signs::default();
        for width in 4..=67 {
            let values: Vec<f32> = (0..width * 20).map(|at| kinds[(at * at + at / 5) % 7]).collect();
            let row = |y: usize, z: usize| {
                (0..width - 2).map(|x| u128::from(values[x + 1 + width * (y + 4 * z)] > 0.0) << x).sum()
            };
            let plain: Vec<u128> = (1..4).flat_map(|z| [row(1, z), row(2, z)]).collect();
            assert_eq!(signs.rows(&values, [width, 4, 5]), Some(&plain[..]), "{width}");
            for alike in [1.0, 0.0] {
                assert_eq!(signs.rows(&vec![alike; width * 20], [width, 4, 5]), None);
            }
        }
    }
}
