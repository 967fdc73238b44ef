//! `order-independence`: commuting edits in other orders give the same samples, bit for bit, and settle to the
//! same meshes; other frame budgets, delays and cameras settle to the same meshes; and a queue drains in the same
//! order however it was filled.
//!
//! Edits move only within a stretch of the log that has no `undo`, `clear`, `limits`, `unload`, `base`, `reopen`,
//! `custom` or edit that is later undone. Refused edits are left out, so no order changes which edits stand. Of
//! the other orders, one goes through the whole pipeline and the rest through the field alone.
//!
//! Catches `diff-float-sum` and `drain-insertion-ties`.

mod fields;
mod orders;
mod random;
mod worlds;

use super::{Aftermath, Check};

#[derive(Default)]
pub(super) struct OrderIndependence {}

impl Check for OrderIndependence {
    fn conclude(&mut self, cx: &mut Aftermath<'_>) {
        let stretches = orders::stretches(&cx.mirror.steps, cx.setup);
        let agree = fields::judge(&stretches, cx);
        if cx.mirror.stalled {
            cx.out.sampled("the world never settled, so its meshes were not compared");
        } else if !cx.mirror.loaded.is_empty() {
            if agree {
                worlds::judge_edit_order(&stretches, cx);
            }
            worlds::judge_schedule(cx);
            worlds::judge_insertion_order(cx);
        }
    }
}
