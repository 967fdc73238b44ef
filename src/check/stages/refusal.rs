//! `refusal`: each operation is accepted or refused, with the first reason that applies, as wide integers and
//! a plain sum of volumes say. The spent budget equals that sum, and a refused edit changes no sample.
//!
//! It accepts either verdict where a volume meets its limit within rounding. Of a refused edit it compares
//! only the samples within 8 cells of its centre; `field` sees the rest when they are read.
//!
//! Catches `diff-refusal-spends` and `diff-box-wrong-radius`.

use crate::{
    check::prelude::*,
    oracle::{refusal::BudgetModel, view::View},
};

#[derive(Default)]
pub(crate) struct Refusal {
    budget: BudgetModel,
    /// The answers that are right for the running operation.
    right: Vec<Refused>,
    is_edit: bool,
    /// The samples around an edit that may be refused.
    before: Option<Samples>,
}

impl Refusal {
    fn begin(&mut self, op: &Op, cx: &mut Context<'_>) -> Called<()> {
        self.budget.rule = cx.declared().volume;
        self.budget.slack = cx.slack();
        self.is_edit = op.is_edit();
        self.right = match (cx.mirror.bounds, op.form()) {
            (Ok(_), Some(edit)) => self.budget.verdicts(&edit).iter().map(Refused::from).collect(),
            (verdict, _) => vec![Refused::from(&verdict)],
        };
        // A pixel's direction can overflow, and is then as invalid as an infinite one.
        if let Op::Pick(pick) = op
            && (View::new(&cx.mirror.camera).is_none() || pick.pixel.iter().any(|axis| axis.abs() > 1e200))
        {
            self.right.push(Refused::Because(crate::log::Refusal::Invalid));
        }
        let refusable = op.form().filter(|_| self.right != [Refused::No]);
        let around = refusable.and_then(|edit| edit.ends()[0].cell()).filter(|cell| cell.in_world());
        self.before =
            around.map(|cell| cx.stages.field.samples(Region::from(cell).grown(8, 8))).transpose()?;
        Ok(())
    }

    fn judge(&mut self, op: &Op, actual: Refused, cx: &mut Context<'_>) -> Called<()> {
        if !self.right.contains(&actual) {
            let place = op.form().map_or(Place::Op(op.name()), |edit| Place::Point(edit.ends()[0]));
            return cx.out.conclude(Some(wrong_verdict(op, place, self.right[0], actual)));
        }
        if let Some(before) = self.before.take().filter(|_| actual != Refused::No)
            && let Some(finding) = first_difference(
                Code::RefusalChanged,
                &before,
                &cx.stages.field.samples(before.region())?,
                cx.setup.palette(),
            )
        {
            return cx.out.conclude(Some(finding));
        }
        if op.stage() != Stage::Diff || !cx.declared().ops.contains(&Kind::Limits) {
            return cx.out.conclude(None);
        }
        let ((right, doubt), spent) = (self.budget.spent(), cx.stages.field.spent()?);
        // An edit that should have been refused may have no volume to speak of.
        let adds_up = spent.edits == right.edits
            && ((spent.volume - right.volume).abs() <= doubt || !right.volume.is_finite());
        cx.out.conclude((!adds_up).then(|| {
            let [expected, actual] =
                [right, spent].map(|spent| format!("edits {}, volume {:.4}", spent.edits, spent.volume));
            Finding::new(Code::RefusalBudget, Place::Op(op.name()), expected, actual)
                .detail(format!(" after the `{}`", op.name()))
        }))
    }
}

impl Check for Refusal {
    #[expect(clippy::wildcard_enum_match_arm, reason = "over events")]
    fn observe(&mut self, event: &Event<'_>, cx: &mut Context<'_>) -> Called<()> {
        match *event {
            Event::Began(op) => self.begin(op, cx)?,
            Event::Decided { op, verdict: Ok(()) } => self.budget.accept(op),
            // The edit is active whatever the marker says, so no answer shows this.
            Event::Covered { region, chunks: &Err(reason) }
                if self.is_edit && cx.mirror.legal_bounds().is_some() =>
            {
                let actual = Refused::Because(reason);
                cx.out.judge(Some(Finding::new(
                    Code::RefusalCover,
                    Place::Region(region),
                    Refused::No,
                    actual,
                )));
            }
            // Whether the hex really is past i64 is for `hex-picking` to say.
            Event::Located { hex: None, .. } => {
                self.right = vec![Refused::Because(crate::log::Refusal::OutOfWorld)]
            }
            Event::Ended { op, answer } if let Some(actual) = answer.refused => self.judge(op, actual, cx)?,
            _ => {}
        }
        Ok(())
    }
}
