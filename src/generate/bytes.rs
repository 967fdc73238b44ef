//! Logs from a fuzzer's bytes.

use arbitrary::{Arbitrary, Unstructured};

use super::{
    Generator,
    dice::{Dice, Source},
    script::Script,
};
use crate::log::Op;

impl Source for Unstructured<'_> {
    fn under(&mut self, bound: u64) -> u64 {
        self.int_in_range(0..=bound - 1).unwrap_or(0)
    }
}

impl Generator {
    /// The log that some bytes choose, in place of a seed. It ends when they do, if that is sooner.
    ///
    /// The same bytes may choose another log in the next release, so keep logs, not bytes: see
    /// [`Mutator`](super::Mutator).
    pub fn from_bytes(&self, bytes: &mut Unstructured<'_>) -> Vec<Op> {
        let mut script = Script::new(self, &mut Dice(bytes));
        let mut ops = Vec::new();
        while (ops.is_empty() || !bytes.is_empty())
            && let Some(op) = script.next(&mut Dice(bytes))
        {
            ops.push(op);
        }
        ops
    }
}

/// A log of the default profile, for code that takes any [`Arbitrary`] type.
///
/// ```
/// use arbitrary::Unstructured;
/// use redig::{generate::ArbitraryLog, replay::Replay};
///
/// let ArbitraryLog(ops) = Unstructured::new(&[7; 300]).arbitrary()?;
/// assert!(Replay::default().run_ops("bytes", ops)?.passed());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct ArbitraryLog(pub Vec<Op>);

impl<'a> Arbitrary<'a> for ArbitraryLog {
    fn arbitrary(bytes: &mut Unstructured<'a>) -> arbitrary::Result<Self> {
        Ok(Self(Generator::default().from_bytes(bytes)))
    }
}
