//! `determinism`, of a whole engine: the same answer to every operation in a second run, but for the order of lists
//! and for what it is free to choose, and the same voxels, lists and drawing at the end.

use super::again::{self, Comparison};
use crate::{check::prelude::*, oracle::shown::difference, stage::FORESEEN};

const HOW: &str = "in a second run";

#[derive(Default)]
pub(crate) struct Determinism {
    /// One for each step, as JSON, in which NaN equals itself.
    answers: Vec<Option<String>>,
}

/// One text for all answers that mean the same.
fn json(answer: &Answer, declared: &Declaration) -> String {
    let mut answer = match answer.hit {
        Some(false) => Answer { refused: answer.refusal(), ..Answer::default().hit(false) },
        _ => Answer { refused: answer.refusal(), ..answer.clone() },
    };
    answer.dirty.take_if(|_| declared.workers);
    if let Some(Dirty::Chunks(chunks)) = &mut answer.dirty {
        chunks.sort_unstable();
    }
    answer.chunks.as_deref_mut().unwrap_or_default().sort_unstable();
    answer.keys.as_deref_mut().unwrap_or_default().sort_unstable();
    serde_json::to_string(&answer).unwrap_or_default()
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
            self.answers.push((!is_free && state.is_certain()).then(|| json(answer, cx.declared())));
        }
        Ok(())
    }

    fn conclude(&mut self, cx: &mut RerunContext<'_>) -> Called<()> {
        cx.out.variation = Some(HOW.to_owned());
        let mut instance = cx.rerun.start(cx.setup)?;
        let (steps, end) = (&cx.mirror.steps, again::end(cx));
        for (nth, (LoggedOp { at, op, .. }, first)) in steps.iter().zip(&self.answers).enumerate() {
            if nth % FORESEEN == 0 {
                steps[nth..].iter().take(FORESEEN).for_each(|step| instance.foresee(&step.op));
                if let Some(end) = end.as_ref().filter(|_| steps.len() - nth <= FORESEEN) {
                    instance.foresee_look(&end.regions());
                }
            }
            cx.out.at = *at;
            let second = json(
                &instance.apply(at.line, op, &mut |_, _, _| Ok(()))?.unwrap_or_default(),
                cx.engine.declaration(),
            );
            if let Some(first) = first.as_ref().filter(|first| **first != second) {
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
