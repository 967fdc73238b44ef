//! `translation`: the log, moved by whole chunks with its origin, gives the same result at every call of a
//! stage. It is moved to two opposite corners of the world, and to where f32, i32 chunks and f64 run out.
//!
//! It does not move the log along an axis on which any coordinate would stop being legal or declared, nor does it move
//! operations that are refused for their own numbers.
//!
//! Catches `diff-positions-f32`, `mark-chunk-32-bits` and `drain-float-distance`, in logs that never leave
//! the origin.

use crate::check::{common::variations::Moves, prelude::*, run::second_run};

#[derive(Default)]
pub(crate) struct Translation {}

impl Check for Translation {
    fn conclude(&mut self, cx: &mut RerunContext<'_>) -> Called<()> {
        let (moves, steps) = (Moves::new(cx), &cx.mirror.steps);
        if moves.is_held {
            cx.out.sampled("the log cannot move along every axis");
        }
        for &shift in &moves.shifts {
            if cx.rerun.is_over(!cx.out.violations.is_empty()) {
                break;
            }
            let codes = [Code::TranslationResult, Code::TranslationDigests];
            let how = format!("when the log is moved by {shift:?}");
            second_run::compare(
                cx,
                &Moves::world(cx.setup, shift),
                &|| moves.log(steps, shift),
                codes,
                &how,
            )?;
        }
        Ok(())
    }
}
