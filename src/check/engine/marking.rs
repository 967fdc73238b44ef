//! `marking`, of a whole engine: it dirties all the chunks that the reference does.

use super::{
    claims::{Larger, compare_dirty},
    comparing::{has_its_meshes, is_usable},
};
use crate::check::prelude::*;

#[derive(Default)]
pub(crate) struct Marking;

impl Check for Marking {
    fn observe(&mut self, event: &Event<'_>, cx: &mut Context<'_>) -> Called<()> {
        if let Event::Answered { op, answer, right, .. } = *event
            && right.dirty.is_some()
            && is_usable([answer, right], answer.dirty.is_some(), true, cx)
            && has_its_meshes(cx)
        {
            cx.out.judge(compare_dirty(right, answer, Larger::Answer).map(|(_, expected, actual)| {
                let message = format!(
                    "the `{}` can change a chunk's mesh, but did not mark that chunk dirty",
                    op.name()
                );
                Finding::new(Code::MarkingMesh, place(op), expected, actual)
                    .message(message)
                    .symptom(Symptom::Downstream)
            }));
        }
        Ok(())
    }
}
