//! Mutation and crossover of whole logs, for a coverage-guided fuzzer.

use std::collections::BTreeSet;

use super::{
    Generator, Kind, Meter, aim::bad_number, dice::Dice, op_generator::OpGenerator, style::declared_world,
};
use crate::{
    log::{self, Edit, Encoding, Header, MaterialList, Number, Op, Reader, Writer},
    numeric::Random,
    space::Coord,
    stage::Setup,
};

/// A fuzzer's inputs only grow, and its speed falls with them, so a log ends where it reaches either of these.
const MAX_OPS: usize = 96;
pub(super) const MAX_PRICE: f64 = 400_000.0;

/// Mutates logs in the binary encoding, an operation or a number at a time.
///
/// The bytes mean the same in every release, so a corpus survives an upgrade and `redig replay` opens a crash
/// file as it is. Whatever goes in, what comes out is a log that can be read, holds only the generator's kinds
/// and is quick to replay, or else is empty because `max_len` has no room for a `world`.
///
/// ```
/// use redig::{generate::{Generator, Mutator}, log::Reader};
///
/// let mutator = Mutator::new(Generator::default());
/// let first = mutator.mutate(b"", 4096, 1);
/// let child = mutator.cross(&first, &mutator.mutate(&first, 4096, 2), 4096, 3);
/// assert!(Reader::new(&child[..], "child").all(|record| record.is_ok()));
/// ```
#[derive(Clone, Debug)]
pub struct Mutator {
    generator: Generator,
}

/// A log with its `world` held apart, so that it stays first.
pub(super) struct Body {
    pub setup: Setup,
    pub ops: Vec<Op>,
}

impl Body {
    pub(super) fn change(&mut self, generator: &Generator, dice: &mut Dice<'_>) {
        let (len, at) = (self.ops.len(), dice.index(self.ops.len() + 1));
        let mut op_generator =
            OpGenerator::new(self.setup.clone(), generator.style(generator.profile, dice), dice);
        self.ops[..at].iter().for_each(|op| op_generator.note(op));
        let run = at..len.min(at + dice.pick(&[1, 1, 2, 4, 16]));
        match (dice.under(16), self.ops.get_mut(at)) {
            (0, Some(op))
                if let Some(mut edit) = op.edit().filter(Edit::sets_material)
                    && let Some(name) = op_generator.material(dice) =>
            {
                *edit.material_mut() = Some(name);
                *op = edit.into();
            }
            (0..4, Some(op)) => tweak(op, op_generator.chunk(), dice),
            (4, Some(op))
                if let Some(kind) = Kind::of(op).filter(|kind| generator.kinds().contains(kind)) =>
            {
                *op = op_generator.op(kind, dice)
            }
            (5..8, Some(_)) => drop(self.ops.drain(run)),
            (8, Some(_)) => self.ops.swap(at, dice.index(len)),
            (9, Some(_)) => {
                let step = dice.each(|dice| i128::from(dice.pick(&[0, 0, 1, -2, 3, op_generator.chunk()])));
                let copy = Vec::from_iter(self.ops[run].iter().map(|op| op.shifted(step)));
                let to = dice.index(len + 1);
                self.ops.splice(to..to, copy);
            }
            (10, _) => self.rehouse(other_world(&op_generator, dice)),
            _ => {
                for at in at..at + dice.pick(&[1, 1, 2, 4]) {
                    let op = op_generator.any(dice);
                    op_generator.note(&op);
                    self.ops.insert(at, op);
                }
            }
        }
    }

    /// Moves the log to another world, unless that is impossible.
    fn rehouse(&mut self, world: Header) {
        let Ok(setup) = Setup::new(world) else { return };
        let shift = setup.header().origin.minus(self.setup.header().origin);
        self.ops.iter_mut().for_each(|op| *op = op.shifted(shift));
        self.setup = setup;
    }

    /// A game's whole palette can leave no room for operations. Then it keeps the first and those that are named.
    fn world(&self, max_len: usize) -> Header {
        let mut world = self.setup.header().clone();
        if let Some(materials) = &mut world.materials
            && postcard::to_stdvec(materials).is_ok_and(|bytes| bytes.len() > max_len / 2)
        {
            let mut named = BTreeSet::from([materials[0].name.clone()]);
            for op in &self.ops {
                named.extend(op.edit().and_then(|edit| edit.material()).map(|name| name.to_string()));
                if let Op::Base(samples) | Op::Write(samples) = op {
                    named.extend(samples.material.iter().flat_map(MaterialList::names).map(str::to_owned));
                }
            }
            materials.retain(|material| named.contains(&material.name));
        }
        world
    }

    /// Leaves out what passes a limit, and what the generator would not make.
    fn encode(&self, generator: &Generator, max_len: usize) -> Vec<u8> {
        let mut writer = Writer::new(Vec::new(), Encoding::Binary).expect("memory takes a header");
        let (mut meter, mut spent, mut kept) = (Meter::new(&self.setup), 0.0, 0);
        // One chunk may cost more than the whole allowance, and should not be out of reach for that.
        let allowance = MAX_PRICE + meter.meshing(2.0);
        let affordable = self.ops.iter().filter(|op| generator.allows(op, &self.setup)).filter(|op| {
            let fits = spent + meter.price(op) <= allowance;
            spent += if fits { meter.add(op) } else { 0.0 };
            fits
        });
        for op in [&self.world(max_len).into()].into_iter().chain(affordable.take(MAX_OPS)) {
            // What no reader would take, such as a material that this world lacks, is refused here, with nothing written.
            if writer.write(op).is_ok() && writer.output().len() <= max_len {
                kept = writer.output().len();
            }
        }
        writer.output()[..kept].to_vec()
    }
}

impl Mutator {
    /// New operations, and whole new logs, come from `generator`.
    pub fn new(generator: Generator) -> Self {
        Self { generator }
    }

    /// A log like `log`, of at most `max_len` bytes. The same arguments give the same bytes.
    pub fn mutate(&self, log: &[u8], max_len: usize, seed: u64) -> Vec<u8> {
        let dice = &mut Dice(&mut Random::new(seed));
        let mut body = self.decode(log);
        if body.ops.is_empty() || dice.one_in(16) {
            return self.gather(self.generator.log(dice.under(u64::MAX))).encode(&self.generator, max_len);
        }
        for _ in 0..dice.pick(&[1, 1, 2, 4]) {
            body.change(&self.generator, dice);
        }
        body.encode(&self.generator, max_len)
    }

    /// The start of `first` and the end of `second`, or a run of `second` inside `first`, in the world of `first`.
    pub fn cross(&self, first: &[u8], second: &[u8], max_len: usize, seed: u64) -> Vec<u8> {
        let dice = &mut Dice(&mut Random::new(seed));
        let (mut body, mut donor) = (self.decode(first), self.decode(second));
        donor.rehouse(body.setup.header().clone());
        let (at, from) = (dice.index(body.ops.len() + 1), dice.index(donor.ops.len().max(1)));
        let (end, count) = if dice.one_in(2) { (body.ops.len(), MAX_OPS) } else { (at, 1 + dice.index(8)) };
        body.ops.splice(at..end, donor.ops.into_iter().skip(from).take(count));
        body.encode(&self.generator, max_len)
    }

    /// As much as can be read: a fuzzer cuts long seeds off.
    fn decode(&self, log: &[u8]) -> Body {
        self.gather(Reader::new(log, "input").map_while(|record| Some(record.ok()?.op)))
    }

    /// Claims have no kind, and so are dropped: after any change they may be wrong.
    fn gather(&self, ops: impl Iterator<Item = Op>) -> Body {
        let (world, mut ops) = log::split(ops);
        ops.retain(|op| Kind::of(op).is_some_and(|kind| self.generator.kinds.contains(&kind)));
        let mut body = Body { setup: Setup::new(world).unwrap_or_default(), ops };
        let dice = &mut Dice(&mut Random::new(0));
        body.rehouse(declared_world(body.setup.header().clone(), &self.generator.declared, dice));
        body
    }
}

/// The generator's world, with one thing about it rolled again.
fn other_world(op_generator: &OpGenerator, dice: &mut Dice<'_>) -> Header {
    let (mut world, rolled) = (op_generator.setup.header().clone(), op_generator.style.world(dice));
    match dice.under(8) {
        0 => world.chunk = rolled.chunk,
        1 => (world.terrain, world.seed) = (rolled.terrain, rolled.seed),
        2 => world.height = rolled.height,
        3 => world.autoload = !world.autoload,
        4 => (world.hex, world.inset) = (rolled.hex, rolled.inset),
        5 => world.origin = rolled.origin,
        6 => (world.surface, world.materials) = (rolled.surface, rolled.materials.or(world.materials)),
        _ => world.origin.0[dice.index(3)] = op_generator.style.landmark(world.chunk, dice),
    }
    declared_world(world, &op_generator.style.declared, dice)
}

fn tweak(op: &mut Op, chunk: i64, dice: &mut Dice<'_>) {
    let step = dice.pick(&[1, -1]) * dice.pick(&[1, 1, 2, chunk]);
    let nudge = dice.sign() * dice.pick(&[1.0, 0.5, 0.1, 1e-9, 1e-15]);
    let real = |value: f64, plain: f64, dice: &mut Dice<'_>| match dice.under(8) {
        0 => plain,
        1 => -value,
        2 => value * dice.pick(&[2.0, 0.5, 1000.0, 0.001]),
        3 => value.round(),
        4 => bad_number(dice),
        _ => value + nudge,
    };
    if let Op::Base(base) | Op::Write(base) = op
        && !base.density.is_empty()
        && !dice.one_in(4)
    {
        let at = dice.index(base.density.len());
        return base.density[at] = real(base.density[at], 0.0, dice);
    }
    let mut numbers = op.numbers();
    if numbers.is_empty() {
        return;
    }
    match numbers.swap_remove(dice.index(numbers.len())) {
        Number::Real(value, plain) => *value = real(*value, plain, dice),
        Number::Coord(_, value) => {
            *value = match dice.under(8) {
                0 => value.cell().map_or(Coord::default(), Coord::from),
                1 => value.plus(bad_number(dice)),
                2..5 => value.plus(step),
                _ => value.plus(nudge),
            }
        }
        Number::Cell(_, value) | Number::Hex(value) if dice.one_in(8) => {
            *value = dice.pick(&[i64::MIN, i64::MAX])
        }
        Number::Cell(_, value) | Number::Hex(value) => *value = value.saturating_add(step),
        Number::Count(value, plain) => {
            *value =
                dice.pick(&[0, plain, *value / 2, value.saturating_mul(2), value.saturating_add_signed(step)])
        }
    }
}
