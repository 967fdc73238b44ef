//! The parts of a log that a replay did not judge.

use serde::Serialize;

use crate::log::{Reader, named};

/// A part of the log that was not replayed, or not judged.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Gap {
    /// Why not.
    pub kind: GapKind,
    /// Where it starts, or 0 if that is not known.
    pub line: u64,
    /// What was left out.
    pub message: String,
    /// Whether it keeps the replay from passing.
    pub incomplete: bool,
}

named! {
    /// Why a part of a log was not judged.
    pub enum GapKind "gap" {
        Cut "cut" "the last record is cut off";
        Salvaged "salvaged" "the log is damaged, and only the part before the damage was read";
        Until "until" "the replay was told to end early";
        Stopped "stopped" "the replay could not continue after a waived violation";
        Unjudged "unjudged"
            "a whole engine did not return a field that an `expect` names, or had not settled";
        Stalled "stalled" "a `settle` was abandoned with work still pending";
        Custom "custom" "the engine does not support `custom` operations";
    }
}

impl Gap {
    /// One that the user has asked for, or that no verdict depends on.
    pub(super) fn new(kind: GapKind, line: u64, message: impl Into<String>) -> Self {
        Self { kind, line, message: message.into(), incomplete: false }
    }

    pub(super) fn incomplete(self) -> Self {
        Self { incomplete: true, ..self }
    }

    pub(crate) fn until(line: u64) -> Self {
        let message = format!("what follows line {line} was not replayed");
        Self::new(GapKind::Until, line.saturating_add(1), message)
    }

    /// What a reader has left out at the end of a log that is wanted up to the line `until`.
    pub(crate) fn at_the_end(reader: &Reader<'_>, until: u64) -> Option<Self> {
        let error = reader.cut_off().or(reader.damage())?;
        let (line, why) = (error.line().unwrap_or(0), error.message());
        Some(if line > until {
            Self::until(until)
        } else if reader.cut_off().is_none() {
            let message = format!("the log is damaged here, and the rest was skipped: {why}");
            Self::new(GapKind::Salvaged, line, message)
        } else if reader.cut_an_expect() {
            Self::new(GapKind::Cut, line, format!("an `expect` is cut off, and was not checked: {why}"))
                .incomplete()
        } else {
            Self::new(GapKind::Cut, line, format!("the last record is cut off, and was skipped: {why}"))
        })
    }
}
