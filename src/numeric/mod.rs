//! Vector instructions, hashes and random numbers, which give the same bits on every machine.

pub(crate) mod fingerprint;
mod hash;
#[cfg(feature = "replay")]
mod random;
pub(crate) mod simd;

pub(crate) use hash::{Hasher, canonical};
#[cfg(feature = "replay")]
pub(crate) use random::Random;
