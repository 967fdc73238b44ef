//! What a log has spent of the player's limits.

use crate::{
    admit::{self, budget::Budget},
    log::{FieldOp, Op},
};

#[derive(Default)]
pub(super) struct Spending {
    pub budget: Budget,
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
