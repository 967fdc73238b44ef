//! Which edits may move, and the orders to try.

use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::{
    check::run::LoggedOp,
    log::{Class, Edit, Form, MaterialName, Mode, Op, listed},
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
    /// With the material that it names.
    Brush(Mode, Option<MaterialName>),
    Blocks(bool, Option<MaterialName>),
    /// Each is a kind of its own, known by its place among the steps.
    Write(usize),
}

impl Kind {
    fn of(op: &Op, step: usize) -> Option<Self> {
        let material = op.edit().filter(Edit::sets_material).and_then(Edit::material);
        Some(match op.form().filter(|_| !matches!(op, Op::Tool(_)))? {
            Form::Brush(brush) => Kind::Brush(brush.effect.mode, material),
            Form::Blocks { solid, .. } => Kind::Blocks(solid, material),
            Form::Write(_) => Kind::Write(step),
        })
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Movable {
    /// Its place among the steps.
    pub step: usize,
    /// The samples that it can change.
    pub reach: Region,
    /// A number for its [`Kind`].
    kind: usize,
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
    let undone = accepted.filter_map(|(at, step)| step.op.field_op()?.track(&mut active, |_| at));
    // After a crash, an `undo` may take back any edit before it.
    let last_undo = steps.iter().rposition(|step| step.op == Op::Undo).unwrap_or(0);
    let crash = steps[..last_undo].iter().rposition(|step| step.op == Op::Crash).unwrap_or(0);
    undone.chain((0..crash).filter(|at| steps[*at].op.is_edit())).collect()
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
    let mut kinds = FxHashMap::default();
    for (at, LoggedOp { op, bounds, .. }) in steps.iter().enumerate().filter(|(_, step)| !step.refused) {
        match (Kind::of(op, at).filter(|_| !undone.contains(&at)), bounds) {
            (Some(kind), Ok(Some(bounds))) => {
                let kind = *kinds.entry(kind).or_insert(at);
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

/// Of the edits so far in one place: the highest level with its kind, and the highest of any other kind.
#[derive(Clone, Copy, Default)]
struct Highest {
    of_all: Option<(usize, usize)>,
    of_others: Option<usize>,
}

impl Highest {
    fn other_than(&self, kind: usize) -> Option<usize> {
        self.of_all.and_then(|(level, own)| if own == kind { self.of_others } else { Some(level) })
    }

    fn raise(&mut self, level: usize, kind: usize) {
        if self.of_all.is_none_or(|(highest, _)| level > highest) {
            *self = Self { of_all: Some((level, kind)), of_others: self.other_than(kind) };
        } else if self.of_all.is_some_and(|(_, own)| own != kind) {
            self.of_others = self.of_others.max(Some(level));
        }
    }
}

/// A level for each edit, above that of every earlier edit that it may not commute with. Any order that goes up the
/// levels is then legal. Edits of more than one sample are compared a block of samples at a time, which can only forbid more.
fn levels(edits: &[Movable]) -> Vec<usize> {
    // For each block: of the edits of many samples, and of those of one.
    let mut by_block: FxHashMap<Chunk, [Highest; 2]> = FxHashMap::default();
    let mut by_sample: FxHashMap<Cell, Highest> = FxHashMap::default();
    let level = |&Movable { reach, kind, .. }: &Movable| {
        let is_single = reach.min == reach.max;
        let same_sample = by_sample.get(&reach.min).filter(|_| is_single);
        let blocks = BLOCKS.chunks(reach).filter_map(|block| by_block.get(&block));
        let earlier = blocks.flat_map(|both| &both[..if is_single { 1 } else { 2 }]).chain(same_sample);
        let level = earlier.filter_map(|highest| highest.other_than(kind)).max().map_or(0, |below| below + 1);
        for block in BLOCKS.chunks(reach) {
            by_block.entry(block).or_default()[usize::from(is_single)].raise(level, kind);
        }
        if is_single {
            by_sample.entry(reach.min).or_default().raise(level, kind);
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
    let lines = Vec::from_iter(lines);
    format!("{} {}", if lines.len() == 1 { "line" } else { "lines" }, listed(lines, 16))
}
