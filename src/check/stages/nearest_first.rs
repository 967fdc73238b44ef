//! `nearest-first`: a frame takes only queued chunks, each once, no more than its budget allows, in order of
//! exact distance and then coordinate, with none nearer left behind; and the rest stay queued.
//!
//! It allows a frame to take fewer than its budget. With a long backlog, the search for a nearer chunk is
//! made only on as many frames as keeps the total linear.
//!
//! Catches `drain-drops-remainder`, `drain-insertion-ties` and `drain-cached-priorities`.

use crate::{
    check::prelude::*,
    oracle::exact::{rough_distance, squared_distance},
};

#[derive(Default)]
pub(crate) struct NearestFirst {
    budget: ScanBudget,
}

impl NearestFirst {
    fn judge_order(
        &mut self,
        camera: Position,
        budget: u64,
        taken: &[Chunk],
        cx: &mut Context<'_>,
    ) -> Option<Finding> {
        let (size, queued) = (cx.chunk_size(), &cx.state.queued);
        if let Some(chunk) = taken.iter().find(|chunk| !queued.contains(chunk)) {
            return Some(Finding::new(Code::TakenUnqueued, Place::Chunk(*chunk), "a queued chunk", chunk));
        }
        if taken.len() as u64 > budget.max(1) {
            let expected = format!("at most {} chunks", budget.max(1));
            return Some(Finding::new(Code::TakenBudget, Place::Op(cx.out.at.op), expected, taken.len()));
        }
        let key = |chunk: Chunk| (squared_distance(size, camera, chunk), chunk);
        let out_of_turn = |due: Chunk, took: Chunk| {
            let [expected, actual] = [due, took]
                .map(|chunk| format!("{chunk}, at a distance of {:.3}", rough_distance(size, camera, chunk)));
            Finding::new(Code::TakenOrder, Place::Chunk(took), expected, actual)
                .detail(format!(", with the camera at {camera}"))
                .values([Some(Value::Chunk(due)), None])
                .evidence(|evidence| evidence.camera = Some(camera))
        };
        // An engine with a tolerance may take chunks in any order that its rounding could give.
        let slack = cx.slack();
        let plainly = |due: Chunk, took: Chunk| {
            slack == 0.0
                || (rough_distance(size, camera, due) + slack) * (1.0 + 1e-12)
                    < rough_distance(size, camera, took)
        };
        let mut keys: Vec<_> = taken.iter().map(|chunk| key(*chunk)).collect();
        if let Some(pair) = keys.windows(2).find(|pair| pair[0] > pair[1] && plainly(pair[1].1, pair[0].1)) {
            return Some(out_of_turn(pair[1].1, pair[0].1));
        }
        keys.sort();
        if let Some(pair) = keys.windows(2).find(|pair| pair[0] == pair[1]) {
            return Some(Finding::new(Code::TakenTwice, Place::Chunk(pair[0].1), "once", "twice"));
        }
        self.budget.add(256 * (taken.len() + 1));
        let last = keys.last()?;
        if !self.budget.spend(queued.len()) {
            cx.out.sampled("frames on which a long backlog was not searched for a nearer chunk");
            return None;
        }
        // Floats only rule out what is plainly further.
        let reach = (rough_distance(size, camera, last.1) + 1.0) * (1.0 + 1e-12);
        let near = queued.iter().filter(|chunk| rough_distance(size, camera, **chunk) <= reach);
        let untaken = near.map(|chunk| key(*chunk)).filter(|other| keys.binary_search(other).is_err());
        let skipped = untaken.filter(|other| other < last && plainly(other.1, last.1)).min()?;
        Some(out_of_turn(skipped.1, keys[keys.partition_point(|taken| *taken < skipped)].1))
    }
}

/// `skipped` is a chunk that the frame has passed over.
fn judge_rest(taken: &[Chunk], skipped: Option<Chunk>, cx: &mut Context<'_>) -> Called<Option<Finding>> {
    let (rest, waiting) = (cx.state.queued.len().saturating_sub(taken.len()), cx.stages.queue.waiting()?);
    Ok((rest != waiting).then(|| {
        let left = skipped.or(cx.state.queued.iter().copied().find(|chunk| !taken.contains(chunk)));
        let place = left.map_or(Place::Op(cx.out.at.op), Place::Chunk);
        let message = match waiting < rest {
            true => "the queue has lost a chunk that was pushed: it was not taken, and is no longer waiting",
            false => "the queue holds more chunks than were pushed and not taken",
        };
        Finding::new(Code::TakenRest, place, format!("{rest} waiting"), format!("{waiting} waiting"))
            .message(message)
    }))
}

impl Check for NearestFirst {
    fn observe(&mut self, event: &Event<'_>, cx: &mut Context<'_>) -> Called<()> {
        let Event::Taken { camera, budget, chunks } = *event else { return Ok(()) };
        if chunks.is_empty() && cx.state.queued.is_empty() {
            return Ok(());
        }
        let finding = match self.judge_order(camera, budget, chunks, cx) {
            None => judge_rest(chunks, None, cx)?,
            // A chunk that was never kept cannot be taken in its turn.
            Some(late)
                if let Some(Value::Chunk(due)) = late.violation.evidence.expected
                    && !chunks.contains(&due) =>
            {
                judge_rest(chunks, Some(due), cx)?.or(Some(late))
            }
            finding => finding,
        };
        cx.out.conclude(finding)
    }
}
