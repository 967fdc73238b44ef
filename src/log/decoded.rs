//! What the decoder of either encoding hands to the reader.

use super::{Op, error::Problem};

/// What a decoder found next.
#[expect(clippy::large_enum_variant, reason = "nearly every one is an operation")]
pub(super) enum Decoded {
    Op(u64, Op),
    /// The input ends within a record.
    CutOff(Problem, Lost),
    End,
}

/// What a record that was cut off is, as far as it can be read.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Lost {
    Expect,
    Other,
}
