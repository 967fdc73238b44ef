//! A chunk of cubes as sets of bits, from which faces are found 64 at a time.

use std::ops::RangeInclusive;

use fearless_simd::{Simd, mask8x64, prelude::*, u8x64, u16x32};

use crate::{
    log::Palette,
    space::{Each, cast},
};

/// The numbers from the first material that is no opaque cube to the last. A field may give a number that the world lacks,
/// which is for `field` to find, and is drawn as an opaque cube.
pub(super) fn unusual(palette: &Palette) -> Option<RangeInclusive<u16>> {
    let numbered = palette.materials().iter().zip(1..);
    let mut numbers = numbered.filter(|(own, _)| !(own.opaque && own.cube)).map(|(_, number)| number);
    let first = numbers.next()?;
    Some(first..=numbers.last().unwrap_or(first))
}

/// A bit for each cell of a chunk and its halo, in the order of the samples.
#[derive(Clone, Debug, Default)]
pub(super) struct Cells {
    pub extent: [usize; 3],
    /// The chunk's own.
    inner: Vec<u64>,
    /// The others have so many empty words at each end, so that every cell has all its neighbours.
    margin: usize,
    solid: Vec<u64>,
    opaque: Vec<u64>,
    /// Opaque, and a whole cube.
    hiding: Vec<u64>,
    /// The same as a byte each, for occlusion. Empty without that.
    shades: Vec<[u8; 64]>,
}

impl Cells {
    pub(super) fn resize(&mut self, extent @ [row, rows, layers]: [usize; 3], occlusion: bool) {
        if (extent, occlusion) == (self.extent, self.has_shades()) {
            return;
        }
        let (words, margin) = ((row * rows * layers).div_ceil(64), (row * rows + row) / 64 + 2);
        let mut inner = vec![0; words + 1];
        for z in 1..layers - 1 {
            for y in 1..rows - 1 {
                let (first, bits) = (1 + row * (y + rows * z), u64::MAX >> (66 - row));
                inner[first / 64] |= bits << (first % 64);
                inner[first / 64 + 1] |= bits >> 1 >> (63 - first % 64);
            }
        }
        inner.truncate(words);
        let [solid, opaque, hiding] = [(); 3].map(|()| vec![0; words + 2 * margin]);
        let shades = vec![[0; 64]; if occlusion { words + 2 * margin } else { 0 }];
        *self = Self { extent, inner, margin, solid, opaque, hiding, shades };
    }

    #[inline(always)]
    pub(super) fn read<S: Simd>(
        &mut self,
        simd: S,
        materials: &[u16],
        palette: &Palette,
        unusual: Option<RangeInclusive<u16>>,
    ) {
        let (whole, rest) = materials.as_chunks::<64>();
        let mut last = [0; 64];
        last[..rest.len()].copy_from_slice(rest);
        for word in 0..self.inner.len() {
            let numbers = whole.get(word).unwrap_or(&last);
            let [low, high] =
                [u16x32::from_slice(simd, &numbers[..32]), u16x32::from_slice(simd, &numbers[32..])];
            let solid = !(low.simd_eq(0).to_bitmask() | high.simd_eq(0).to_bitmask() << 32);
            let (mut opaque, mut hiding, mut unsorted) = (solid, solid, 0);
            if let Some(range) = &unusual {
                let (first, span) = (*range.start(), range.end() - range.start());
                unsorted = (low - first).simd_le(span).to_bitmask()
                    | (high - first).simd_le(span).to_bitmask() << 32;
            }
            while unsorted != 0 {
                let number = numbers[cast::index(unsorted.trailing_zeros())];
                let bits = low.simd_eq(number).to_bitmask() | high.simd_eq(number).to_bitmask() << 32;
                let own = &palette.materials()[usize::from(number) - 1];
                opaque &= if own.opaque { u64::MAX } else { !bits };
                hiding &= if own.opaque && own.cube { u64::MAX } else { !bits };
                unsorted &= !bits;
            }
            let at = self.margin + word;
            (self.solid[at], self.opaque[at], self.hiding[at]) = (solid, opaque, hiding);
            if let Some(shades) = self.shades.get_mut(at) {
                let [lit, dark] = [u8x64::splat(simd, 0), u8x64::splat(simd, 1)];
                *shades = mask8x64::from_bitmask(simd, hiding).select(dark, lit).to_array();
            }
        }
    }

    /// The words of a set, and of it one word on, from the cell that lies `step` from the first.
    #[inline(always)]
    fn shifted<'a>(&self, set: &'a [u64], step: isize) -> (&'a [u64], &'a [u64], usize) {
        let (first, words) = ((64 * self.margin).wrapping_add_signed(step), self.inner.len());
        (&set[first / 64..][..words], &set[first / 64 + 1..][..words], first % 64)
    }

    /// The chunk's cells that show a face to the cell `step` on, and an empty word after them.
    #[inline(always)]
    pub(super) fn faces(&self, step: isize, faces: &mut Vec<u64>) {
        let words = self.inner.len();
        faces.resize(words, 0);
        faces.push(0);
        let (solid, opaque) = (self.shifted(&self.solid, 0).0, self.shifted(&self.opaque, 0).0);
        let (next_solid, next_hiding) = (self.shifted(&self.solid, step), self.shifted(&self.hiding, step));
        for (word, faces) in faces[..words].iter_mut().enumerate() {
            let next = |(low, high, shift): (&[u64], &[u64], usize)| join(low[word], high[word], shift);
            *faces = (solid[word] & !next(next_solid) | opaque[word] & !next(next_hiding)) & self.inner[word];
        }
    }

    pub(super) fn has_shades(&self) -> bool {
        !self.shades.is_empty()
    }

    /// [`Quad::occlusion`](super::quads::Quad) for each face of a word that looks at the cell `out` on, and lies along
    /// the two other steps.
    #[inline(always)]
    pub(super) fn occlusion<S: Simd>(
        &self,
        simd: S,
        word: usize,
        out: isize,
        [across, up]: [usize; 2],
    ) -> [u8; 64] {
        let lowest = (64 * (self.margin + word)).wrapping_add_signed(out) - across - up;
        let (shades, mut all) = (self.shades.as_flattened(), u8x64::splat(simd, 0));
        for (u, v) in [(0, 2), (2, 2), (2, 0), (0, 0)] {
            let [beside, above, corner] =
                [[u, 1], [1, v], [u, v]].each(|[u, v]| &shades[lowest + u * across + v * up..][..64]);
            let (beside, above) = (u8x64::from_slice(simd, beside), u8x64::from_slice(simd, above));
            let dark = beside + above + (u8x64::from_slice(simd, corner) | beside & above);
            all = (all + all) + (all + all) + (dark ^ 3);
        }
        all.to_array()
    }
}

/// The 64 bits of two words from bit `shift` on.
#[inline(always)]
pub(super) fn join(low: u64, high: u64, shift: usize) -> u64 {
    low >> shift | high << 1 << (63 - shift)
}
