//! Other ways through the whole pipeline, which must settle to the same world.

use std::collections::BTreeSet;

use crate::check::{common::variations, prelude::*};

/// `how` says how the run differs from the log, and `ways` describes the log's own way and this one.
fn judge_settled(
    code: Code,
    log: &[(u64, Op)],
    how: &str,
    ways: [String; 2],
    cx: &mut RerunContext<'_>,
) -> Called<()> {
    let (logged, other) = match cx.run_again(cx.setup, &mut log.iter().cloned(), how, |_, _| {})? {
        None => return Ok(()),
        Some((logged, other)) if logged == other => return cx.out.conclude(None),
        Some(both) => both,
    };
    let CheckedRun { cause, waived } = (cx.check_run)(cx, cx.setup, &mut log.iter().cloned(), u64::MAX)?;
    let finding = |place: Place| {
        Finding::new(code, place, format!("{logged} {}", ways[0]), format!("{other} {}", ways[1]))
    };
    cx.out.conclude(Some(match cause {
        Some(cause) => finding(cause.place)
            .stage(cause.stage)
            .detail(format!(": near line {}, {}", cause.line, cause.message))
            .evidence(|evidence| *evidence = cause.evidence)
            .symptom(Symptom::ViolatedRun),
        None => finding(Place::Op("settle"))
            .stage(if other.field == logged.field { Stage::Drain } else { Stage::Diff })
            .symptom(Symptom::SettledWorld(waived)),
    }))
}

pub(super) fn judge_edit_order(stretches: &[Stretch], cx: &mut RerunContext<'_>) -> Called<()> {
    let Some((log, ways)) = variations::reordered(&cx.mirror.steps, stretches) else { return Ok(()) };
    judge_settled(Code::OrderEdits, &log, "with commuting edits in another order", ways, cx)
}

pub(super) fn judge_schedule(cx: &mut RerunContext<'_>) -> Called<()> {
    let log = variations::rescheduled(cx);
    let ways = ["as logged", "with the changed schedule"].map(str::to_owned);
    judge_settled(Code::OrderSchedule, &log, "with other frame budgets, delays and cameras", ways, cx)
}

/// Fills two queues with the same chunks, in opposite orders.
pub(super) fn judge_insertion_order(chunks: &BTreeSet<Chunk>, cx: &mut RerunContext<'_>) -> Called<()> {
    let camera = cx.mirror.camera.at;
    cx.out.variation = Some("with chunks queued in another order".to_owned());
    let drained = |order: &mut dyn Iterator<Item = &Chunk>| {
        let mut queue = (cx.engine.queue)(cx.setup)?;
        for chunk in order {
            queue.push(&[*chunk])?;
        }
        queue.take(camera, chunks.len() as u64)
    };
    let (up, down) = (drained(&mut chunks.iter())?, drained(&mut chunks.iter().rev())?);
    cx.out.conclude(up.into_iter().zip(down).find(|(up, down)| up != down).map(|(up, down)| {
        let [expected, actual] = [(up, "ascending"), (down, "descending")]
            .map(|(next, order)| format!("{next} next, when queued in {order} order"));
        Finding::new(Code::OrderQueue, Place::Chunk(up), expected, actual)
            .values([None, Some(Value::Chunk(down))])
    }))
}
