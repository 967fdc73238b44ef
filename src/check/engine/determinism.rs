//! `determinism`, of a whole engine: the same answer to every operation in a second run, but for the order of lists
//! and for what it is free to choose, and the same voxels, lists and drawing at the end.

use std::sync::Arc;

use glam::DVec3;

use super::again::{self, Comparison};
use crate::{
    check::prelude::*,
    oracle::shown::difference,
    stage::{FORESEEN, WholeState},
};

const HOW: &str = "in a second run";

#[derive(Default)]
pub(crate) struct Determinism {
    /// One for each step, as JSON, in which NaN equals itself.
    answers: Vec<Option<String>>,
}

/// The chunk of a hit, if the answer says enough.
fn chunk_hit(op: &Op, answer: &Answer, grid: Grid) -> Option<Chunk> {
    let along = || {
        let Op::Ray(ray) = op else { return None };
        Some(ray.from.plus((DVec3::from(ray.dir).try_normalize()? * answer.distance?).into()))
    };
    let cell = || answer.cell.or_else(|| answer.point.or_else(along)?.cell());
    answer.chunk.or_else(|| Some(grid.chunk_of(cell()?))).filter(|_| answer.hit != Some(false))
}

/// One text for all answers that mean the same. `None` for a hit in a chunk that workers may or may not have loaded.
fn json(op: &Op, answer: &Answer, state: &WholeState, grid: Grid, declared: &Declaration) -> Option<String> {
    let is_certain = |chunk: &Chunk| !declared.workers || state.asked.contains(chunk);
    if !chunk_hit(op, answer, grid).iter().all(is_certain) {
        return None;
    }
    let mut answer = match answer.hit {
        Some(false) => Answer { refused: answer.refusal(), ..Answer::default().hit(false) },
        _ => Answer { refused: answer.refusal(), ..answer.clone() },
    };
    answer.dirty.take_if(|_| declared.workers);
    if let Some(Dirty::Chunks(chunks)) = &mut answer.dirty {
        chunks.sort_unstable();
    }
    if let Some(chunks) = &mut answer.chunks {
        chunks.retain(is_certain);
        chunks.sort_unstable();
    }
    answer.keys.as_deref_mut().unwrap_or_default().sort_unstable();
    serde_json::to_string(&answer).ok()
}

impl Check for Determinism {
    fn observe(&mut self, event: &Event<'_>, cx: &mut Context<'_>) -> Called<()> {
        if let Event::Answered { op, answer, settled, .. } = *event {
            let (state, workers) = (&cx.mirror.whole, cx.declared().workers);
            let moves = cx.setup.palette().materials().iter().any(|material| material.moves);
            let is_free = match op.class() == Class::SceneQuery {
                true => !settled || (workers && (moves || state.has_viewed)),
                false => op.is_query() && workers && moves,
            };
            let text = json(op, answer, state, cx.setup.grid(), cx.declared());
            self.answers.push(text.filter(|_| !is_free && state.is_certain()));
        }
        Ok(())
    }

    fn conclude(&mut self, cx: &mut RerunContext<'_>) -> Called<()> {
        cx.out.variation = Some(HOW.to_owned());
        let mut instance = cx.rerun.start(cx.setup)?;
        let (steps, end) = (&cx.mirror.steps, again::end(cx));
        let declared = Arc::new(cx.engine.declaration().clone());
        let mut state = WholeState::new(cx.setup, declared.clone());
        for (nth, (LoggedOp { at, op, refused, bounds }, first)) in
            steps.iter().zip(&self.answers).enumerate()
        {
            if nth % FORESEEN == 0 {
                steps[nth..].iter().take(FORESEEN).for_each(|step| instance.foresee(&step.op));
                if let Some(end) = end.as_ref().filter(|_| steps.len() - nth <= FORESEEN) {
                    instance.foresee_look(&end.regions());
                }
            }
            cx.out.at = *at;
            let second = instance.apply(at.line, op, &mut |_, _, _| Ok(()))?.unwrap_or_default();
            if !refused {
                state.follow_loading(op, bounds.ok().flatten());
            }
            if let (Some(first), Some(second)) =
                (first, json(op, &second, &state, cx.setup.grid(), &declared))
                && *first != second
            {
                let [expected, actual] = [first, &second].map(|answer| clipped(answer, 200));
                let finding = Finding::new(Code::DeterminismResult, place(op), expected, actual)
                    .message(format!("the `{}` returns a different answer in a second run", op.name()));
                return cx.out.conclude(Some(finding.stage(op.stage()).symptom(Symptom::Result)));
            }
        }
        cx.out.judge(None);
        let Some(end) = end else { return Ok(()) };
        let ways = ["in the first run", "in the second"].map(str::to_owned);
        let second = instance.look(&end.regions())?;
        let found = difference([&end, &second], cx.setup, cx.engine.declaration());
        Comparison { how: HOW, ways, codes: [Code::DeterminismResult; 4] }.conclude(found, cx);
        Ok(())
    }
}
