//! What a `crash` of an engine in stages must restore. The checks start anew at one, so they cannot keep this.

use crate::{log::Op, stage::Event};

/// Counts of the operations that the field has accepted.
#[derive(Default)]
pub(crate) struct Saves {
    accepted: usize,
    saved: usize,
    /// Of the latest crash. `restored` is `None` until it has made new stages.
    pub due: usize,
    pub restored: Option<usize>,
}

impl Saves {
    #[expect(clippy::wildcard_enum_match_arm, reason = "over events")]
    pub(super) fn follow(&mut self, event: &Event<'_>) {
        match *event {
            Event::Decided { verdict: Ok(()), .. } | Event::Customized { taken: true } => self.accepted += 1,
            Event::Began(Op::Crash) => (self.due, self.restored) = (self.saved, None),
            Event::Restarted => (self.accepted, self.restored) = (0, Some(0)),
            Event::Restoring(_) => self.restored = self.restored.map(|restored| restored + 1),
            Event::Ended { op: Op::Save | Op::Reopen | Op::Crash, .. } => self.saved = self.accepted,
            _ => {}
        }
    }
}
