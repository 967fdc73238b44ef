//! Which edits may move, and the orders to try.

use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::{
    check::run::LoggedOp,
    log::{Class, Form, Mode, Op, listed},
    numeric::Random,
    oracle::field::BLOCKS,
    space::{Cell, Chunk, Region},
};

/// Up to this many edits are tried in every order.
const EXHAUSTIVE: usize = 4;
const SHUFFLES: usize = 3;

/// Edits of one kind always commute.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Brush(Mode),
    Block(bool),
}

const KINDS: [Kind; 5] = [
    Kind::Brush(Mode::Add),
    Kind::Brush(Mode::Union),
    Kind::Brush(Mode::Subtract),
    Kind::Block(true),
    Kind::Block(false),
];

#[derive(Clone, Copy)]
pub(crate) struct Movable {
    /// Its place among the steps.
    pub step: usize,
    /// The samples that it can change.
    pub reach: Region,
    kind: Kind,
}

impl Movable {
    fn commutes(&self, other: &Movable) -> bool {
        self.kind == other.kind || self.reach.intersection(&other.reach).is_empty()
    }
}

/// Accepted edits with nothing between them that an edit may not cross.
pub(crate) struct Stretch {
    pub edits: Vec<Movable>,
    /// Other orders, as places in `edits`. The first is as near to reversed as may be.
    pub orders: Vec<Vec<usize>>,
}

impl Stretch {
    /// Whether `orders` has every legal order.
    pub(crate) fn is_exhaustive(&self) -> bool {
        self.edits.len() <= EXHAUSTIVE
    }
}

/// The places of the edits that an `undo` takes back. Moving one would change which edits are active.
pub(crate) fn undone(steps: &[LoggedOp]) -> BTreeSet<usize> {
    let mut active = Vec::new();
    let accepted = steps.iter().enumerate().filter(|(_, step)| !step.refused);
    accepted.filter_map(|(at, step)| step.op.field_op()?.track(&mut active, |_| at)).collect()
}

/// Whether edits may not move across it.
fn is_barrier(op: &Op) -> bool {
    use Class::*;
    match op.class() {
        Edit | Field => true,
        Chunks => !matches!(op, Op::Load(_) | Op::Mark(_)),
        World | Schedule | Object | FieldQuery | SceneQuery | Remark => false,
    }
}

/// The stretches that have another order.
pub(crate) fn stretches(steps: &[LoggedOp], undone: &BTreeSet<usize>) -> Vec<Stretch> {
    let mut random = Random::new(steps.len() as u64);
    let (mut stretches, mut edits) = (Vec::new(), Vec::new());
    for (at, LoggedOp { op, bounds, .. }) in steps.iter().enumerate().filter(|(_, step)| !step.refused) {
        match (op.edit().filter(|_| !undone.contains(&at)), bounds) {
            (Some(edit), Ok(Some(bounds))) => {
                let kind = match edit.form() {
                    Form::Brush(brush) => Kind::Brush(brush.effect.mode),
                    Form::Block(block) => Kind::Block(block.solid),
                };
                edits.push(Movable { step: at, reach: bounds.grown(-1, -1), kind });
            }
            _ if is_barrier(op) => stretches.push(stretch(std::mem::take(&mut edits), &mut random)),
            _ => {}
        }
    }
    stretches.push(stretch(edits, &mut random));
    stretches.retain(|stretch| !stretch.orders.is_empty());
    stretches
}

fn stretch(edits: Vec<Movable>, random: &mut Random) -> Stretch {
    let mut orders: Vec<Vec<usize>> = if edits.len() <= EXHAUSTIVE {
        let legal = |order: &Vec<usize>| {
            order.iter().array_combinations().all(|[a, b]| a < b || edits[*a].commutes(&edits[*b]))
        };
        (0..edits.len()).rev().permutations(edits.len()).filter(legal).collect()
    } else {
        let levels = levels(&edits);
        let order = |attempt: usize| {
            let mut order: Vec<usize> = (0..edits.len()).rev().collect();
            if attempt > 0 {
                random.shuffle(&mut order);
            }
            order.sort_by_key(|edit| levels[*edit]);
            order
        };
        (0..=SHUFFLES).map(order).unique().collect()
    };
    orders.retain(|order| !order.is_sorted());
    Stretch { edits, orders }
}

/// A level for each edit, above that of every earlier edit that it may not commute with. Any order that goes
/// up the levels is then legal. Brushes are compared a block of samples at a time, which can only forbid
/// more.
fn levels(edits: &[Movable]) -> Vec<usize> {
    let mut by_block: FxHashMap<(Chunk, Kind), usize> = FxHashMap::default();
    let mut by_sample: FxHashMap<(Cell, Kind), usize> = FxHashMap::default();
    let level = |&Movable { reach, kind, .. }: &Movable| {
        let above = |(block, other): (Chunk, Kind)| match (kind, other) {
            _ if kind == other => None,
            (Kind::Block(_), Kind::Block(_)) => by_sample.get(&(reach.min, other)).copied(),
            _ => by_block.get(&(block, other)).copied(),
        };
        let level = BLOCKS
            .chunks(reach)
            .cartesian_product(KINDS)
            .filter_map(above)
            .max()
            .map_or(0, |below| below + 1);
        let raise = |known: &mut usize| *known = level.max(*known);
        BLOCKS.chunks(reach).for_each(|block| raise(by_block.entry((block, kind)).or_default()));
        if let Kind::Block(_) = kind {
            raise(by_sample.entry((reach.min, kind)).or_default());
        }
        level
    };
    edits.iter().map(level).collect()
}

/// For each place in the log, the step that goes there when every stretch takes its order number `choice`.
pub(crate) fn rearranged(steps: usize, stretches: &[Stretch], choice: Option<usize>) -> Vec<usize> {
    let mut places: Vec<usize> = (0..steps).collect();
    for Stretch { edits, orders } in stretches {
        let order = choice.and_then(|choice| orders.get(choice)).into_iter().flatten();
        edits.iter().zip(order).for_each(|(place, edit)| places[place.step] = edits[*edit].step);
    }
    places
}

/// "lines 2, 3, 4".
pub(crate) fn lines(lines: impl IntoIterator<Item = u64>) -> String {
    format!("lines {}", listed(lines, 16))
}
