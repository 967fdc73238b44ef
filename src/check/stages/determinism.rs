//! `determinism`: a second run of the log, on fresh stages, gives the same result at every call of a stage.
//!
//! It does not see what differs only between processes, machines or threads.
//!
//! Catches `drain-state-left-over`.

use crate::check::{prelude::*, run::second_run};

#[derive(Default)]
pub(crate) struct Determinism {}

impl Check for Determinism {
    fn conclude(&mut self, cx: &mut RerunContext<'_>) -> Called<()> {
        let log = || cx.mirror.steps.iter().map(|step| (step.at.line, step.op.clone()));
        let codes = [Code::DeterminismResult, Code::DeterminismDigests];
        second_run::compare(cx, cx.setup, &log, codes, "in a second run")
    }
}
