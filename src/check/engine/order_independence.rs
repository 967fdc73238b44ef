//! `order-independence`, of a whole engine: commuting edits in another order, and other frames, end with the same voxels,
//! lists and drawing. If it shows none, other orders give the same densities to probes.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::again::{self, Comparison};
use crate::{
    check::{Invariant, common::variations, prelude::*},
    oracle::voxels::has_formula,
};

/// Probes go to the middles of this many edits of a stretch.
const PROBED_EDITS: usize = 8;

#[derive(Default)]
pub(crate) struct OrderIndependence;

/// What was probed at the end of each stretch.
fn run(
    stretches: &[Stretch],
    choice: Option<usize>,
    cx: &mut RerunContext<'_>,
) -> Called<Vec<(usize, Cell, Option<f64>)>> {
    let (steps, mut probed) = (&cx.mirror.steps, Vec::new());
    cx.out.variation = choice.map(|_| "with commuting edits in another order".to_owned());
    let mut instance = cx.rerun.start(cx.setup)?;
    let mut apply =
        |line: u64, op: &Op| instance.apply(line, op, &mut |_, _, _| Ok(())).map(Result::unwrap_or_default);
    let mut ends = stretches.iter().enumerate().peekable();
    for (at, place) in orders::rearranged(steps.len(), stretches, choice).into_iter().enumerate() {
        let step = &steps[place];
        cx.out.at = step.at;
        if !step.refused && !step.op.is_query() {
            apply(step.at.line, &step.op)?;
        }
        let Some((nth, stretch)) =
            ends.next_if(|(_, stretch)| stretch.edits.last().is_some_and(|last| last.step == at))
        else {
            continue;
        };
        let middles = stretch
            .edits
            .iter()
            .rev()
            .take(PROBED_EDITS)
            .filter_map(|edit| steps[edit.step].op.form()?.ends()[0].cell());
        for cell in middles.flat_map(|middle| Region::from(middle).grown(0, 1).cells()).unique() {
            let probe = Probe::new(cell).into();
            if cx.engine.declaration().lacks(&probe, &cx.setup.hexes()).is_none() {
                probed.push((nth, cell, apply(step.at.line, &probe)?.density));
            }
        }
    }
    Ok(probed)
}

/// The log with its work done at once, and that in words. It opens with a slow job that a quick one overtakes. No more
/// depends on an operation's place in the log, so the log shrinks well, and is easy to try by hand.
fn rescheduled(cx: &RerunContext<'_>) -> (Vec<(u64, Op)>, String) {
    let mut delays = [3, 0].into_iter().filter(|_| cx.engine.declaration().takes(Kind::Frame));
    let (mut log, mut words) = (Vec::new(), Vec::new());
    let steps =
        cx.mirror.steps.iter().filter(|step| !step.refused && variations::changes_the_world(&step.op));
    for LoggedOp { at, op, .. } in steps.filter(|step| !matches!(step.op, Op::Frame(_) | Op::Settle)) {
        let delay = delays.next();
        let work = delay.map_or(Op::Settle, |delay| Frame::default().chunks(32).delay(delay).into());
        log.extend([(at.line, op.clone()), (at.line, work)]);
        if let Some(delay) = delay {
            words.push(format!("a frame of 32 chunks and a delay of {delay} after line {}", at.line));
        }
    }
    if log.len() > 2 * words.len() {
        words.push(format!("a `settle` after each {}line", if words.is_empty() { "" } else { "later " }));
    }
    log.push((cx.out.at.line, Op::Settle));
    (log, format!("with {}", words.join(", then ")))
}

fn in_another_order(ways: [String; 2]) -> Comparison<'static> {
    let codes = [Code::OrderSample, Code::OrderSample, Code::OrderEdits, Code::OrderEdits];
    Comparison { how: "with commuting edits in another order", ways, codes }
}

fn judge_shown(stretches: &[Stretch], cx: &mut RerunContext<'_>) -> Called<()> {
    let Some(end) = again::end(cx) else { return Ok(()) };
    let reordered =
        variations::reordered(&cx.mirror.steps, stretches).map(|(log, ways)| (log, in_another_order(ways)));
    let how = "when the frames are scheduled differently";
    let (log, schedule) = rescheduled(cx);
    let ways = ["as logged".to_owned(), schedule];
    // Near what is not loaded, a tool finds the terrain finished or not, as the frames have it.
    let may_wait = cx.engine.declaration().margin > 0 && !has_formula(cx.setup) && cx.mirror.has_used_tool;
    if may_wait {
        cx.out.sampled("other frame schedules, after a `tool` on terrain that waits for its neighbours");
    }
    // Stale light is the same bug whichever of the two runs has it, and so has the same code.
    let codes = match cx.out.is_selected(Invariant::Freshness) {
        true => [Code::OrderSchedule, Code::FreshnessList, Code::FreshnessAttribute, Code::OrderSchedule],
        false => [Code::OrderSchedule; 4],
    };
    let rescheduled = (!may_wait).then_some((log, Comparison { how, ways, codes }));
    for (log, comparison) in reordered.into_iter().chain(rescheduled) {
        comparison.judge(cx.setup, log, &end, cx)?;
    }
    Ok(())
}

/// Edits that are later undone leave nothing to compare at the log's end. So the longest stretch in which one meets
/// another edit is run up to its own end, in two orders.
fn judge_undone(undone: &BTreeSet<usize>, cx: &mut RerunContext<'_>) -> Called<()> {
    let steps = &cx.mirror.steps;
    let meets_another = |stretch: &Stretch| {
        stretch.edits.iter().tuple_windows().any(|(first, second)| {
            !first.reach.intersection(&second.reach).is_empty()
                && (undone.contains(&first.step) || undone.contains(&second.step))
        })
    };
    let mut stretches = orders::stretches(steps, &BTreeSet::new());
    let all = stretches
        .iter()
        .filter(|stretch| stretch.edits.iter().any(|edit| undone.contains(&edit.step)))
        .count();
    stretches.retain(meets_another);
    if all > usize::from(!stretches.is_empty()) {
        cx.out.sampled("edits that are later undone, and were not reordered");
    }
    let stretch = stretches.into_iter().max_by_key(|stretch| stretch.edits.len());
    let Some((stretch, end)) = stretch.zip(again::end(cx)) else { return Ok(()) };
    let steps = &steps[..=stretch.edits[stretch.edits.len() - 1].step];
    let Some((other, ways)) = variations::reordered(steps, &[stretch]) else { return Ok(()) };
    let kept = steps.iter().filter(|step| !step.refused && variations::changes_the_world(&step.op));
    let logged = Vec::from_iter(kept.map(|step| (step.at.line, step.op.clone())));
    let settle = [(steps[steps.len() - 1].at.line, Op::Settle)];
    let (how, logged) = (
        "with the log cut short after edits that are later undone",
        logged.into_iter().chain(settle.clone()),
    );
    let first = again::start(cx.setup, how, logged, &end.regions(), cx)?;
    let Some(shown) = first.map(|(_, look)| look) else { return Ok(()) };
    in_another_order(ways).judge(cx.setup, other.into_iter().chain(settle), &shown, cx)
}

impl Check for OrderIndependence {
    fn conclude(&mut self, cx: &mut RerunContext<'_>) -> Called<()> {
        let steps = &cx.mirror.steps;
        let undone = orders::undone(steps);
        let stretches = orders::stretches(steps, &undone);
        if cx.mirror.shows.voxels {
            judge_shown(&stretches, cx)?;
            return if undone.is_empty() { Ok(()) } else { judge_undone(&undone, cx) };
        } else if !cx.engine.declaration().takes(Kind::Probe) {
            return cx.out.skip("the whole engine has no `whole.read` or `probe`");
        } else if !cx.mirror.whole.is_certain() {
            return cx.out.skip(AFTER_CRASH);
        } else if cx.engine.declaration().needs_load && cx.mirror.whole.has_viewed {
            return cx.out.skip("runs in which the view has not loaded an edit's cells");
        }
        let choices = stretches.iter().map(|stretch| stretch.orders.len()).max().unwrap_or(0);
        let logged = if choices > 0 { run(&stretches, None, cx)? } else { return Ok(()) };
        if logged.iter().all(|(.., density)| density.is_none()) {
            return cx.out.skip("the engine's probes return no density");
        }
        cx.out.sampled("only the samples at the centres of edits are compared");
        for choice in 0..choices {
            let other = run(&stretches, Some(choice), cx)?;
            let finding = logged.iter().zip(other).find_map(|(&(nth, cell, first), (.., second))| {
                let (first, second) =
                    first.zip(second).filter(|(a, b)| a != b && !(a.is_nan() && b.is_nan()))?;
                let Stretch { edits, orders } = &stretches[nth];
                let lines = |order: &mut dyn Iterator<Item = usize>| {
                    orders::lines(order.map(|edit| steps[edits[edit].step].at.line))
                };
                let expected = format!("{first} after {}", lines(&mut (0..edits.len())));
                let actual = match orders.get(choice) {
                    Some(order) => format!("{second} after {}", lines(&mut order.iter().copied())),
                    None => format!("{second} after earlier edits in another order"),
                };
                cx.out.at = steps[edits.last()?.step].at;
                Some(Finding::new(Code::OrderSample, Place::Cell(cell), expected, actual))
            });
            if finding.is_some() {
                return cx.out.conclude(finding);
            }
            cx.out.judge(None);
        }
        Ok(())
    }
}
