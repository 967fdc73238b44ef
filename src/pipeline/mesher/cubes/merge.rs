//! Merging the faces of one side into quads.
//!
//! Faces are taken in the order of the samples, whatever their side. That visits each layer line by line, as greedy
//! meshing does, and needs no transposing.

use fearless_simd::{Simd, prelude::*, u8x16, u16x16};

use super::{
    cells::{Cells, join},
    quads::{Quad, Side},
};
use crate::space::{Each, cast};

/// Buffers that serve one side after another.
#[derive(Clone, Debug, Default)]
pub(super) struct Merger {
    faces: Vec<u64>,
    /// The words that have any.
    words: Vec<usize>,
    /// Right only for those words.
    occlusion: Vec<[u8; 64]>,
    quads: Vec<Quad>,
}

impl Merger {
    #[inline(always)]
    pub(super) fn merge<S: Simd>(
        &mut self,
        simd: S,
        cells: &Cells,
        materials: &[u16],
        side: Side,
    ) -> &[Quad] {
        let [row, rows, _] = cells.extent;
        let [across, up, out] = side.axes.each(|axis| [1, row, row * rows][axis]);
        let out = if side.positive { out.cast_signed() } else { -out.cast_signed() };
        cells.faces(out, &mut self.faces);

        // Each is written and only some are counted, since no branch on them could be foreseen.
        self.words.resize(self.faces.len(), 0);
        let mut count = 0;
        for (word, bits) in self.faces.iter().enumerate() {
            self.words[count] = word;
            count += usize::from(*bits != 0);
        }
        let words = &self.words[..count];
        self.occlusion.resize(if cells.has_shades() { self.faces.len() } else { 0 }, [0; 64]);
        if cells.has_shades() {
            for &word in words {
                self.occlusion[word] = cells.occlusion(simd, word, out, [across, up]);
            }
        }

        let occlusion = self.occlusion.as_flattened();
        let mut left = Unmerged { faces: &mut self.faces, materials, occlusion, across };
        self.quads.clear();
        for &word in words {
            while left.faces[word] != 0 {
                let first = 64 * word + cast::index(left.faces[word].trailing_zeros());
                let look @ (material, occlusion) = left.look(first);
                // The halo has no faces, so every run ends there at the latest.
                let width = left.run(simd, first, look, 64);
                left.take(first, width);
                let mut height = 1;
                while left.run(simd, first + height * up, look, width) >= width {
                    left.take(first + height * up, width);
                    height += 1;
                }
                let [first, row, rows] = [first, row, rows].each(cast::place);
                let cell = [first % row, first / row % rows, first / row / rows];
                let cell = cell.each(|padded| (padded - 1).to_le_bytes()[0]);
                let size = [width, height].each(|cells| cells.to_le_bytes()[0]);
                self.quads.push(Quad { cell, size, occlusion, material });
            }
        }
        &self.quads
    }
}

/// What two faces must share to merge: their material and their occlusion.
type Look = (u16, u8);

/// The faces that are in no quad yet.
struct Unmerged<'a> {
    faces: &'a mut [u64],
    materials: &'a [u16],
    /// Empty without occlusion.
    occlusion: &'a [u8],
    /// The step from one to the next in a line.
    across: usize,
}

impl Unmerged<'_> {
    #[inline(always)]
    fn look(&self, at: usize) -> Look {
        (self.materials[at], self.occlusion.get(at).copied().unwrap_or(u8::MAX))
    }

    /// How many in a line have a look. It may stop counting at `enough`.
    #[inline(always)]
    fn run<S: Simd>(&self, simd: S, first: usize, look: Look, enough: usize) -> usize {
        let (mut count, mut at) = (0, first);
        // Sixteen at once spare the branch at the end of a run, which cannot be foreseen.
        while self.across == 1
            && let Some(materials) = self.materials[at..].first_chunk()
        {
            let mut alike = u16x16::load_array_ref(simd, materials).simd_eq(look.0).to_bitmask();
            if let Some(occlusion) = self.occlusion.get(at..at + 16) {
                alike &= u8x16::from_slice(simd, occlusion).simd_eq(look.1).to_bitmask();
            }
            let faces = join(self.faces[at / 64], self.faces[at / 64 + 1], at % 64);
            let run = cast::index((alike & faces).trailing_ones());
            (count, at) = (count + run, at + run);
            if run < 16 {
                return count;
            }
        }
        while count < enough && (self.faces[at / 64] >> (at % 64) & 1 == 1) & (self.look(at) == look) {
            (count, at) = (count + 1, at + self.across);
        }
        count
    }

    #[inline(always)]
    fn take(&mut self, first: usize, count: usize) {
        if self.across == 1 {
            let bits = u64::MAX >> (64 - count);
            self.faces[first / 64] ^= bits << (first % 64);
            self.faces[first / 64 + 1] ^= bits >> 1 >> (63 - first % 64);
        } else {
            for at in (0..count).map(|step| first + step * self.across) {
                self.faces[at / 64] ^= 1 << (at % 64);
            }
        }
    }
}
