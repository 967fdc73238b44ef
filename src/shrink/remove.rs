//! Takes operations out. A long log is slow to replay, so the guesses that leave least come first.

use std::collections::{BTreeSet, HashMap};

use itertools::Itertools;

use super::trial::{LONG, Trial};
use crate::{
    generate::Kind,
    log::{Class, Op},
    space::Grid,
};

/// Up to this length, the guesses are not worth making.
const SHORT: usize = 12;
/// So many alike removals in turn must fail before any is passed over.
const PATIENCE: u32 = 3;

/// Ends when no single operation can go, or in a log that stays long, none of those that were tried.
pub(super) fn run(trial: &mut Trial<'_>) {
    if trial.draft.ops.len() > SHORT {
        let _ = keep_the_end(trial) || keep_the_nearest(trial);
        drop_kinds(trial);
    }
    while drop_runs(trial) || trial.backtracks() {}
}

/// Tries only the operations that are `wanted`. An `undo` goes with its edit, or it would take back another.
fn keep(trial: &mut Trial<'_>, wanted: impl Fn(usize, &Op) -> bool) -> bool {
    let mut active = Vec::new();
    let kept = trial.draft.ops.iter().enumerate().map(|(at, op)| {
        let wanted = wanted(at, op);
        let undone = op.field_op().and_then(|op| op.track(&mut active, |_| wanted));
        wanted && undone.unwrap_or(true)
    });
    trial.keep(&Vec::from_iter(kept))
}

fn doubling(below: usize) -> impl Iterator<Item = usize> {
    (0..usize::BITS).map(|power| 1 << power).take_while(move |count| *count < below)
}

/// Most failures come of the last few operations.
fn keep_the_end(trial: &mut Trial<'_>) -> bool {
    let len = trial.draft.ops.len();
    doubling(len / 16).any(|count| keep(trial, |at, _| at >= len - count))
}

/// Or of those near the same place, however long ago.
fn keep_the_nearest(trial: &mut Trial<'_>) -> bool {
    let point = Grid::new(trial.draft.world.chunk).and_then(|grid| trial.violation().place.point(grid));
    let Some(centre) = point.or_else(|| trial.trigger()?.place()) else { return false };
    let distance = |op: &Op| {
        // A region reaches far from its first corner.
        let place = op.place().filter(|_| op.class() != Class::Chunks)?;
        Some(place.minus(centre).into_iter().map(f64::abs).fold(0.0, f64::max))
    };
    let distances: Vec<Option<f64>> = trial.draft.ops.iter().map(distance).collect();
    let sorted: Vec<f64> = distances.iter().flatten().copied().sorted_by(f64::total_cmp).collect();
    let mut radii = doubling(sorted.len() / 4).map(|count| sorted[count]).dedup();
    radii.any(|radius| keep(trial, |at, _| distances[at].is_none_or(|distance| distance <= radius)))
}

/// The last operation is most often the one that shows the failure, so it stays whatever its kind.
fn drop_kinds(trial: &mut Trial<'_>) {
    let mut drop = |unwanted: &dyn Fn(&Op) -> bool| {
        let len = trial.draft.ops.len();
        // For a few operations, a replay of all the others costs too much.
        let worth_it = trial.draft.ops.iter().filter(|op| unwanted(op)).count() > len / 8;
        worth_it && keep(trial, |at, op| at + 1 == len || !unwanted(op))
    };
    drop(&Op::is_edit);
    drop(&|op| matches!(op, Op::Frame(_) | Op::Settle));
    drop(&|op| op.is_query() || matches!(op, Op::Camera(_)));
    Kind::ALL.iter().for_each(|kind| _ = drop(&|op| Kind::of(op) == Some(*kind)));
}

/// Halves, then quarters, and so on down to single operations, each from the end back.
fn drop_runs(trial: &mut Trial<'_>) -> bool {
    let (before, mut size) = (trial.draft.ops.len(), trial.draft.ops.len());
    loop {
        size = size.min(trial.draft.ops.len()).div_ceil(2);
        let mut end = trial.draft.ops.len();
        // A failure that needs many operations needs each of them as little as the next, so alike runs are tried
        // ever more seldom. This counts those that have stayed since the last removal, by their kinds.
        let mut stayed: HashMap<BTreeSet<Option<Kind>>, u32> = HashMap::new();
        while end > 0 && !trial.stopped() {
            let run = end.saturating_sub(size)..end;
            let count =
                stayed.entry(trial.draft.ops[run.clone()].iter().map(Kind::of).collect()).or_default();
            *count += 1;
            let is_due = *count <= PATIENCE || count.is_power_of_two() || run.start == 0;
            // A refused edit is no `undo`'s, so single operations go without that guess.
            let has_gone = match size {
                _ if trial.draft.ops.len() > LONG && !is_due => false,
                1 => trial.keep(&Vec::from_iter((0..trial.draft.ops.len()).map(|at| at != run.start))),
                _ => keep(trial, |at, _| !run.contains(&at)),
            };
            if has_gone {
                stayed.clear();
            }
            end = run.start.min(trial.draft.ops.len());
        }
        if size <= 1 {
            return trial.draft.ops.len() < before;
        }
    }
}

/// Tries one `reopen` for an `unload` and the `load` after it, since both store a chunk and read it back.
pub(super) fn fuse(trial: &mut Trial<'_>) -> bool {
    (1..trial.draft.ops.len()).any(|at| {
        matches!(trial.draft.ops[at - 1..=at], [Op::Unload(_), Op::Load(_)])
            && trial.simplify(|draft| drop(draft.ops.splice(at - 1..=at, [Op::Reopen])))
    })
}

/// Tries what single removals cannot reach in a short log, and says whether anything went. An edit and its `undo`
/// can go only together, and a few operations may fail by themselves though no path of failing logs leads to them.
pub(super) fn leap(trial: &mut Trial<'_>) -> bool {
    let len = trial.draft.ops.len();
    let most = if len <= SHORT { 3 } else { 2 };
    let few = (1..=most).filter(|count| count + 2 < len).flat_map(|count| (0..len).combinations(count));
    let all_but_two = (0..len).combinations(len.saturating_sub(2)).take_while(|_| (2..=SHORT).contains(&len));
    len <= LONG
        && few.chain(all_but_two).any(|kept| {
            trial.simplify(|draft| draft.ops = kept.iter().map(|at| draft.ops[*at].clone()).collect())
        })
}
