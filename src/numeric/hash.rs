//! A hash that is the same on every platform and in every release.

use xxhash_rust::xxh3::xxh3_64_with_seed;

/// Each call chains one xxh3 onto the last.
#[derive(Clone, Copy, Default)]
pub(crate) struct Hasher(u64);

impl Hasher {
    #[inline]
    pub(crate) fn bytes(self, bytes: &[u8]) -> Self {
        Self(xxh3_64_with_seed(bytes, self.0))
    }

    #[inline]
    pub(crate) fn int(self, value: impl Into<i128>) -> Self {
        self.bytes(&value.into().to_le_bytes())
    }

    pub(crate) fn ints<T: Into<i128>>(self, values: impl IntoIterator<Item = T>) -> Self {
        values.into_iter().fold(self, Self::int)
    }

    /// Both zeros hash alike, and so do all NaNs.
    pub(crate) fn reals(self, values: impl IntoIterator<Item = f64>) -> Self {
        self.ints(
            values.into_iter().map(|value| if value.is_nan() { u64::MAX } else { (value + 0.0).to_bits() }),
        )
    }

    /// Both zeros hash alike, and so do all NaNs.
    pub(crate) fn singles(self, values: &[f32]) -> Self {
        // What fits one small block hashes the same in it, and one sample need not clear a large one.
        if values.len() <= 32 { self.in_blocks::<32>(values) } else { self.in_blocks::<256>(values) }
    }

    fn in_blocks<const N: usize>(self, values: &[f32]) -> Self {
        let mut block = [[0; 4]; N];
        values.chunks(block.len()).fold(self, |hasher, values| {
            block.iter_mut().zip(values).for_each(|(bytes, value)| *bytes = canonical(*value).to_le_bytes());
            hasher.bytes(block[..values.len()].as_flattened())
        })
    }

    pub(crate) fn finish(self) -> u64 {
        self.0
    }
}

/// The bits of a number, with one zero and one NaN.
#[inline(always)]
pub(crate) fn canonical(value: f32) -> u32 {
    if value.is_nan() { u32::MAX } else { (value + 0.0).to_bits() }
}
