//! `order-independence`: commuting edits in other orders give the same samples, bit for bit, and settle to
//! the same meshes; other frame budgets, delays and cameras settle to the same meshes; and a queue drains in
//! the same order however it was filled.
//!
//! Edits move only within a stretch of the log that has no `undo`, `clear`, `limits`, `unload`, `base`, `reopen` or
//! `custom`. Refused edits are left out. Of the other orders, one goes through the whole pipeline and the rest through
//! the field alone. Moving an edit that is later undone changes what the `undo` takes back, so such an order ends with
//! its stretch.
//!
//! Catches `diff-float-sum` and `drain-insertion-ties`.

mod fields;
mod worlds;

use std::collections::BTreeSet;

use crate::check::prelude::*;

const MAX_QUEUED: usize = 512;

#[derive(Default)]
pub(crate) struct OrderIndependence {
    /// The first chunks that were loaded, to fill queues with, and whether there were more.
    chunks: BTreeSet<Chunk>,
    more_chunks: bool,
}

impl Check for OrderIndependence {
    fn observe(&mut self, event: &Event<'_>, _: &mut Context<'_>) -> Called<()> {
        if let Event::Loaded(chunks) = event {
            let room = MAX_QUEUED - self.chunks.len();
            self.chunks.extend(chunks.iter().take(room));
            self.more_chunks |= chunks.len() > room;
        }
        Ok(())
    }

    fn conclude(&mut self, cx: &mut RerunContext<'_>) -> Called<()> {
        let undone = orders::undone(&cx.mirror.steps);
        let stretches = orders::stretches(&cx.mirror.steps, &undone);
        let end = cx.out.at;
        // A field alone cannot crash.
        let crash = cx.mirror.steps.iter().position(|step| step.op == Op::Crash).unwrap_or(usize::MAX);
        let before = stretches.partition_point(|stretch| stretch.edits[0].step < crash);
        let agree = fields::judge(&stretches[..before], cx)? && fields::judge_undone(&undone, crash, cx)?;
        cx.out.at = end;
        if cx.mirror.state.stalled {
            cx.out.sampled("the world never settled, so its meshes were not compared");
        } else if !self.chunks.is_empty() {
            if agree {
                worlds::judge_edit_order(&stretches, cx)?;
            }
            worlds::judge_schedule(cx)?;
            worlds::judge_insertion_order(&self.chunks, cx)?;
            if self.more_chunks {
                cx.out.sampled("the queue's order was compared on the first 512 chunks loaded");
            }
        }
        Ok(())
    }
}
