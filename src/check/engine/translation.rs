//! `translation`, of a whole engine: the log, moved by whole chunks with its origin, ends with the same voxels, lists and
//! drawing.

use super::again::{self, Comparison};
use crate::check::{common::variations::Moves, prelude::*};

#[derive(Default)]
pub(crate) struct Translation;

impl Check for Translation {
    fn conclude(&mut self, cx: &mut RerunContext<'_>) -> Called<()> {
        let Some(end) = again::end(cx) else { return Ok(()) };
        let is_rounded = |step: &LoggedOp| match step.op.form() {
            Some(Form::Brush(brush)) => Form::Brush(brush)
                .ends()
                .iter()
                .flat_map(|at| at.0)
                .any(|axis| (axis.fraction() * 8.0).fract() != 0.0),
            _ => false,
        };
        if cx.engine.declaration().range.is_some() && cx.mirror.steps.iter().any(is_rounded) {
            return cx.out.skip(
                "brush positions that an engine with a `range` may round differently when they are moved",
            );
        }
        let (moves, steps) = (Moves::new(cx), &cx.mirror.steps);
        if moves.is_held {
            cx.out.sampled("the log cannot move along every axis");
        }
        for &shift in &moves.shifts {
            let how = &format!("when the log is moved by {shift:?}");
            let log = moves.log(steps, shift).filter(|(_, op)| op.class() != Class::SceneQuery);
            let ways = ["as logged", "when moved"].map(str::to_owned);
            let comparison = Comparison { how, ways, codes: [Code::TranslationResult; 4] };
            comparison.judge(&Moves::world(cx.setup, shift), log, &end, cx)?;
            if cx.rerun.is_over(!cx.out.violations.is_empty()) {
                break;
            }
        }
        Ok(())
    }
}
