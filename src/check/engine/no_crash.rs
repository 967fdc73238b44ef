//! `no-crash`: no stage panics, in the replay or in any run that another check makes. The replay stops there.
//!
//! An abort, a hang and runaway memory are caught only of an engine in another process. Settling that never ends
//! is `no-livelock`'s.
//!
//! Catches `mesh-scratch-overflow`.

use crate::check::prelude::*;

#[derive(Default)]
pub(crate) struct NoCrash {}

impl Check for NoCrash {
    fn observe(&mut self, event: &Event<'_>, cx: &mut Context<'_>) -> Called<()> {
        if let Event::Ended { .. } = event {
            cx.out.judge(None);
        }
        Ok(())
    }
}
