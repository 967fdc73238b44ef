//! `refusal`, of a whole engine: it refuses what the reference does, and for the same reason if it gives one.

use super::claims::same_verdict;
use crate::check::prelude::*;

#[derive(Default)]
pub(crate) struct Refusal;

impl Check for Refusal {
    fn observe(&mut self, event: &Event<'_>, cx: &mut Context<'_>) -> Called<()> {
        let Event::Answered { op, answer, right: &Answer { refused: Some(right), .. }, .. } = *event else {
            return Ok(());
        };
        if cx.mirror.whole.is_unknown && op.is_edit() {
            return cx.out.skip(AFTER_CRASH);
        }
        let actual = answer.refused.unwrap_or(right);
        cx.out.conclude((!same_verdict(right, actual)).then(|| wrong_verdict(op, place(op), right, actual)))
    }
}
