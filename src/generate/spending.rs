//! What a log has spent of the player's limits. Only an edit that just fits a limit, or just does not, shows that.

use super::{Kind, dice::Dice, run::Run};
use crate::{
    admit::{self, budget::Budget},
    log::{FieldOp, Limits, Op},
};

#[derive(Default)]
pub(super) struct Spending {
    budget: Budget,
    /// As it was before each active edit.
    earlier: Vec<Budget>,
}

impl Spending {
    pub(super) fn note(&mut self, op: &Op) {
        let limits = self.budget.limits;
        match op.field_op() {
            Some(FieldOp::Edit(edit)) => {
                if admit::edit(&edit.form()).and_then(|_| self.budget.allows(&edit.form())).is_ok() {
                    self.earlier.push(self.budget);
                    self.budget.spend(&edit.form());
                }
            }
            Some(FieldOp::Undo) => {
                self.budget = self.earlier.pop().unwrap_or_default();
                self.budget.limits = limits;
            }
            Some(FieldOp::Clear) => {
                self.earlier.clear();
                self.budget.refund_all();
            }
            Some(FieldOp::Limits(given)) if admit::limits(given).is_ok() => self.budget.limits = *given,
            Some(FieldOp::Limits(_) | FieldOp::Base(_)) | None => {}
        }
    }
}

impl Run<'_> {
    /// Sets a limit that the next edit just meets or just passes, makes that edit, and puts the old limits back.
    pub(super) fn edit_at_a_limit(&mut self, dice: &mut Dice<'_>) {
        let writer = &*self.op_generator;
        let edit = writer.op(writer.edit_kind(dice), dice);
        let Some(form) = edit.form().filter(|form| admit::edit(form).is_ok()) else { return };
        // After a crash, a whole engine may have spent anything.
        if writer.style.streams || !writer.style.allowed.contains(&Kind::Limits) {
            return;
        }
        let mut after = writer.spending.budget;
        after.spend(&form);
        let (spent, is_over) = (after.spent(), dice.one_in(3));
        let limits = if dice.one_in(3) {
            Limits::default().edits(spent.edits - u64::from(is_over))
        } else {
            Limits::default()
                .volume((spent.volume * 64.0 + if is_over { -1.0 } else { 2.0 }).floor().max(1.0) / 64.0)
        };
        [limits.into(), edit, after.limits.into()].into_iter().for_each(|op: Op| self.push(op));
    }
}
