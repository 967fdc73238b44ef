//! Every other order, on fresh fields.

use std::collections::BTreeSet;

use crate::{check::prelude::*, oracle::field::BLOCKS};

/// A field that is part of the way through the log in one choice of orders.
struct Run {
    field: Box<dyn calls::FieldCalls>,
    places: Vec<usize>,
    done: usize,
}

impl Run {
    fn new(stretches: &[Stretch], choice: Option<usize>, cx: &mut RerunContext<'_>) -> Called<Self> {
        cx.out.variation = choice.map(|_| "with commuting edits in another order".to_owned());
        let places = orders::rearranged(cx.mirror.steps.len(), stretches, choice);
        Ok(Self { field: (cx.engine.field)(cx.setup)?, places, done: 0 })
    }

    /// Runs to the end of a stretch. False if an edit that was accepted is now refused, which voids the order.
    fn finish(&mut self, stretch: &Stretch, cx: &mut RerunContext<'_>) -> Called<bool> {
        let end = stretch.edits.last().map_or(0, |last| last.step + 1);
        let places = &self.places[std::mem::replace(&mut self.done, end)..end];
        for step in places.iter().map(|place| &cx.mirror.steps[*place]).filter(|step| !step.refused) {
            cx.out.at = step.at;
            if let Op::Custom(custom) = &step.op {
                supported(self.field.custom(custom))?;
            } else if let Some(op) = step.op.field_op()
                && self.field.decide(op)?.is_err()
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Of each block that a stretch reaches.
    fn hashes(&mut self, stretch: &Stretch) -> Called<Vec<(Chunk, u64)>> {
        let blocks: BTreeSet<Chunk> =
            stretch.edits.iter().flat_map(|edit| BLOCKS.chunks(edit.reach)).collect();
        let mut hashes = Vec::new();
        for some in Vec::from_iter(blocks).chunks(self.field.calls_at_once()) {
            let read =
                self.field.samples_of_all(&Vec::from_iter(some.iter().map(|block| BLOCKS.cells(*block))))?;
            hashes.extend(some.iter().zip(read).map(|(block, samples)| (*block, samples.fingerprint())));
        }
        Ok(hashes)
    }
}

/// Says whether all orders agree. It stops at the first that does not.
pub(super) fn judge(stretches: &[Stretch], cx: &mut RerunContext<'_>) -> Called<bool> {
    let (mut logged, mut right) = (Run::new(stretches, None, cx)?, Vec::new());
    while let Some(stretch) = stretches.get(right.len())
        && logged.finish(stretch, cx)?
    {
        right.push(logged.hashes(stretch)?);
    }
    drop(logged);
    for _ in stretches.iter().filter(|stretch| !stretch.is_exhaustive()) {
        cx.out.sampled("sequences of more than four edits, tried only reversed and in three shuffles");
    }
    for choice in 0..stretches.iter().map(|stretch| stretch.orders.len()).max().unwrap_or(0) {
        let mut run = Run::new(stretches, Some(choice), cx)?;
        for (at, stretch) in stretches.iter().enumerate().filter(|(_, stretch)| choice < stretch.orders.len())
        {
            if at >= right.len() || !run.finish(stretch, cx)? {
                cx.out.sampled("orders in which the field refused an edit that it had accepted");
                break;
            }
            if let Some(((block, _), _)) =
                run.hashes(stretch)?.into_iter().zip(&right[at]).find(|(own, right)| own != *right)
            {
                let finding =
                    explain(&stretches[..=at], choice, &run.field.samples(BLOCKS.cells(block))?, cx)?;
                cx.out.judge(Some(finding));
                return Ok(false);
            }
            cx.out.judge(None);
        }
    }
    Ok(true)
}

/// The same for the stretches before `end` that have an `undone` edit, each in runs of its own.
pub(super) fn judge_undone(undone: &BTreeSet<usize>, end: usize, cx: &mut RerunContext<'_>) -> Called<bool> {
    if undone.is_empty() {
        return Ok(true);
    }
    // Each replays the log from its start, so they may take this many steps in all.
    let mut steps_left = 1024 + 2 * cx.mirror.steps.len();
    for mut stretch in orders::stretches(&cx.mirror.steps, &BTreeSet::new()) {
        if stretch.edits[0].step >= end || !stretch.edits.iter().any(|edit| undone.contains(&edit.step)) {
            continue;
        }
        let steps = stretch.edits[stretch.edits.len() - 1].step;
        let Some(left) = steps_left.checked_sub(steps) else {
            cx.out.sampled("edits in a long log that are later undone, and were not reordered");
            continue;
        };
        steps_left = left;
        if stretch.orders.len() > 1 {
            cx.out.sampled("sequences with an edit that is later undone, which were reordered only once");
            stretch.orders.truncate(1);
        }
        if !judge(&[stretch], cx)? {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Finds the sample that differs after the last of `stretches`, and the two orders of the edits that reach
/// it.
fn explain(
    stretches: &[Stretch],
    choice: usize,
    other: &Samples,
    cx: &mut RerunContext<'_>,
) -> Called<Finding> {
    let stretch = &stretches[stretches.len() - 1];
    let mut run = Run::new(stretches, None, cx)?;
    run.finish(stretch, cx)?;
    let unequal = first_unequal(&run.field.samples(other.region())?, other, cx.setup.palette());
    let (sample, values) =
        unequal.unwrap_or((other.region().min, ["one value", "another"].map(str::to_owned)));
    let orders = [&Vec::from_iter(0..stretch.edits.len()), &stretch.orders[choice]];
    let lines = |wanted: &dyn Fn(Region) -> bool| {
        orders.map(|order| {
            let edits = order.iter().map(|edit| stretch.edits[*edit]).filter(|edit| wanted(edit.reach));
            Vec::from_iter(edits.map(|edit| cx.mirror.steps[edit.step].at))
        })
    };
    let [first, second] = match lines(&|reach| reach.contains(sample)) {
        // The sample depends on edits that do not reach it.
        [first, second] if first == second => lines(&|_| true),
        differing => differing,
    };
    cx.out.at = first.last().copied().unwrap_or(cx.out.at);
    let [expected, actual] = [(&values[0], first), (&values[1], second)]
        .map(|(value, order)| format!("{value} after {}", orders::lines(order.iter().map(|at| at.line))));
    Ok(Finding::new(Code::OrderSample, Place::Cell(sample), expected, actual))
}
