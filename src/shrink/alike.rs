//! Simplifies all the operations of one kind at once, where a failure needs many of them.

use itertools::Itertools;

use super::{
    numbers::variants,
    shapes::plainer,
    trial::{Draft, Trial},
};
use crate::log::{Kind, Op};

/// Fewer are soon simplified one at a time.
const MANY: usize = 8;
/// No operation has more plainer forms, or more numbers.
const MOST_FORMS: usize = 6;
const MOST_NUMBERS: usize = 12;

/// Says whether anything became simpler.
pub(super) fn run(trial: &mut Trial<'_>) -> bool {
    let counts = trial.draft.ops.iter().filter_map(Kind::of).counts();
    let origin = trial.draft.world.origin;
    let mut changed = false;
    for kind in Kind::ALL.iter().filter(|kind| counts.get(kind).is_some_and(|count| *count >= MANY)) {
        changed |= (0..MOST_FORMS).any(|nth| replace(trial, *kind, |op| plainer(op).into_iter().nth(nth)));
        changed |= replace(trial, *kind, |op| {
            let mut edit = op.edit().filter(|edit| edit.sets_material() && edit.material().is_some())?;
            *edit.material_mut() = None;
            Some(edit.into())
        });
        for which in 0..MOST_NUMBERS {
            let has_it = |op: &&Op| which < (*op).clone().numbers().len();
            changed |= replace(trial, *kind, |op| {
                variants(Some(op).filter(has_it)?, which, origin).into_iter().next()
            });
        }
    }
    changed
}

/// Tries each operation of a kind as `simpler` has it, if that changes more than one.
fn replace(trial: &mut Trial<'_>, kind: Kind, simpler: impl Fn(&Op) -> Option<Op>) -> bool {
    let own = trial.draft.ops.iter().enumerate().filter(|(_, op)| Kind::of(op) == Some(kind));
    let changes = Vec::from_iter(own.filter_map(|(at, op)| Some((at, simpler(op)?))));
    changes.len() > 1
        && trial.simplify(|draft: &mut Draft| changes.into_iter().for_each(|(at, op)| draft.ops[at] = op))
}
