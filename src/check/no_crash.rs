//! `no-crash`: no stage panics, in the replay or in any run that another check makes. The replay stops there.
//!
//! An abort, a hang and runaway memory are caught only of an engine in another process. Settling that never ends
//! is `no-livelock`'s.
//!
//! Catches `mesh-scratch-overflow`.

use super::{Check, Context, Findings, Invariant, Place, violation::Finding};
use crate::stage::{
    Event,
    watch::{Cause, Crash},
};

#[derive(Default)]
pub(super) struct NoCrash {}

impl Check for NoCrash {
    fn observe(&mut self, event: &Event<'_>, cx: &mut Context<'_>) {
        if let Event::Ended { .. } = event {
            cx.out.judge(None);
        }
    }
}

/// Gives back the reason of an engine that did not crash, and is only unable to run the log.
pub(super) fn report(
    Crash { stage, cause }: Crash,
    op: &'static str,
    out: &mut Findings,
) -> Result<(), String> {
    let run = out.variation.as_ref().map(|how| format!(" {how}")).unwrap_or_default();
    let finding = match cause {
        Cause::Panic { message, location } => {
            let place = location.map_or(Place::Op(op), Place::Source);
            Finding::new(stage, place, format!("the stage panicked{run}: {message}"), "an answer", "a panic")
        }
        Cause::Lost { loss, message, output } => Finding {
            stderr: output,
            ..Finding::new(
                stage,
                Place::Op(op),
                format!("the engine was lost{run}: {message}"),
                "an answer",
                loss.words(),
            )
        },
        Cause::Unable(reason) => return Err(reason),
    };
    out.invariant = Invariant::NoCrash;
    out.judge(Some(finding));
    Ok(())
}
