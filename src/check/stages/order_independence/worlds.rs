//! Other ways through the whole pipeline, which must settle to the same world.

use std::collections::BTreeSet;

use crate::{check::prelude::*, numeric::Random};

fn changes_the_world(op: &Op) -> bool {
    !op.is_query() && op.class() != Class::Object
}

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
    let steps = &cx.mirror.steps;
    let places = orders::rearranged(steps.len(), stretches, Some(0));
    let moved = places.iter().enumerate().filter(|(at, place)| at != *place);
    let (from, to): (Vec<_>, Vec<_>) =
        moved.map(|(at, place)| (steps[at].at.line, steps[*place].at.line)).unzip();
    if from.is_empty() {
        return Ok(());
    }
    let kept =
        places.iter().map(|place| &steps[*place]).filter(|step| !step.refused && changes_the_world(&step.op));
    let log: Vec<_> = kept.map(|step| (step.at.line, step.op.clone())).collect();
    let ways = [from, to].map(|order| format!("after {}", orders::lines(order)));
    judge_settled(Code::OrderEdits, &log, "with commuting edits in another order", ways, cx)
}

/// The schedule depends on nothing that comes later in the log, and opens with a slow job that a quick one overtakes.
/// So two operations are enough to show most faults of ordering, and a shrinker need keep no others for luck.
pub(super) fn judge_schedule(cx: &mut RerunContext<'_>) -> Called<()> {
    let (mut random, mut opening) = (Random::new(0), [3, 0].into_iter());
    let camera = |near: Position, random: &mut Random| {
        Op::from(Camera::new(near.plus([(); 3].map(|()| random.below(129) as f64 - 64.0))))
    };
    let frame = |random: &mut Random| {
        let (chunks, delay) = (random.pick(&[0, 1, 3, 8, 32]), random.pick(&[0, 0, 1, 3]));
        Op::Frame(Frame { chunks, delay, upload: random.pick(&[0, 4096, 1 << 20, 1 << 20]) })
    };
    let mut log = vec![(1, camera(cx.setup.header().origin.into(), &mut random))];
    for step in cx.mirror.steps.iter().filter(|step| !step.refused && changes_the_world(&step.op)) {
        let op = if let Op::Camera(logged) = step.op {
            camera(logged.at, &mut random)
        } else if step.op.class() == Class::Schedule {
            frame(&mut random)
        } else {
            step.op.clone()
        };
        log.push((step.at.line, op));
        let next = match opening.next() {
            Some(delay) => Some(Frame::default().chunks(32).delay(delay).into()),
            None => (random.below(4) == 0).then(|| frame(&mut random)),
        };
        log.extend(next.map(|frame| (step.at.line, frame)));
    }
    log.push((cx.out.at.line, Op::Settle));
    log.retain(|(_, op)| cx.engine.declaration().lacks(op, &cx.setup.hexes()).is_none());
    let ways = ["as logged", "with those"].map(str::to_owned);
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
