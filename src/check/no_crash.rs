//! `no-crash`: no stage panics, in the replay or in any run that another check makes. The replay stops there.
//!
//! In one process it cannot catch an abort, a stack overflow, or a single call that never returns. Settling
//! that never ends is `no-livelock`'s.
//!
//! Catches `mesh-scratch-overflow`.

use super::{Check, Context, Findings, Invariant, Place, violation::Finding};
use crate::stage::{Event, watch::Crash};

#[derive(Default)]
pub(super) struct NoCrash {}

impl Check for NoCrash {
    fn observe(&mut self, event: &Event<'_>, cx: &mut Context<'_>) {
        if let Event::Ended { .. } = event {
            cx.out.judge(None);
        }
    }
}

pub(super) fn report(Crash { stage, message, location }: Crash, op: &'static str, out: &mut Findings) {
    let run = out.variation.as_ref().map(|how| format!(" {how}")).unwrap_or_default();
    out.invariant = Invariant::NoCrash;
    out.judge(Some(Finding::new(
        stage,
        location.map_or(Place::Op(op), Place::Source),
        format!("the stage panicked{run}: {message}"),
        "an answer",
        "a panic",
    )));
}
