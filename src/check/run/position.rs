//! How far a run of a log has come.

use crate::stage::Event;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct LogPosition {
    pub line: u64,
    pub op: &'static str,
    /// How many frames have begun.
    pub frame: u64,
}

impl LogPosition {
    pub(super) const START: Self = Self { line: 1, op: "world", frame: 0 };

    pub(super) fn follow(&mut self, line: u64, event: &Event<'_>) {
        self.line = line;
        self.frame += u64::from(matches!(event, Event::FrameBegan));
        if let Event::Began(op) = event {
            self.op = op.name();
        }
    }
}
