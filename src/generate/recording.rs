//! Logs that start as a given one does, or as a mutation of it.

use super::{
    Generator, Meter,
    dice::Dice,
    mutate::{Body, MAX_PRICE},
    op_generator::OpGenerator,
    style::Bulk,
};
use crate::{
    log::{Header, Op, Sequence},
    stage::Setup,
};

#[derive(Debug, PartialEq)]
pub(super) struct Recording {
    world: Header,
    ops: Vec<Op>,
}

impl Recording {
    /// Claims are dropped, since after any change they may be wrong.
    pub(super) fn new(log: impl IntoIterator<Item = Op>) -> Self {
        let mut recording = Self { world: Header::default(), ops: Vec::new() };
        for op in log.into_iter().filter(|op| !op.is_remark()) {
            if let Op::World(world) = op {
                recording.world = *world;
            } else {
                recording.ops.push(op);
            }
        }
        recording
    }

    /// The start of a log, and what writes its rest. A third are the whole recording, a sixth its start, and a half
    /// a mutation of either.
    pub(super) fn opening(&self, generator: &Generator, dice: &mut Dice<'_>) -> (OpGenerator, Vec<Op>) {
        let kept = if dice.one_in(3) { dice.index(self.ops.len() + 1) } else { self.ops.len() };
        let setup = Setup::new(self.world.clone()).unwrap_or_default();
        let mut body = Body { setup, ops: self.ops[..kept].to_vec() };
        let mut meter = Meter::new(&body.setup);
        let mut allowance = MAX_PRICE + 2.0 * body.ops.iter().map(|op| meter.add(op).max(0.0)).sum::<f64>();
        let is_mutated = dice.one_in(2);
        if is_mutated {
            for _ in 0..dice.pick(&[1, 2, 4, 8]) {
                body.change(generator, dice);
            }
        }

        let mut style = generator.style(generator.profile, dice);
        style.cubes = body.setup.header().is_cubes();
        style.bulk = Bulk::None;
        let mut opening = vec![Op::from(body.setup.header().clone())];
        let mut sequence = Sequence::default();
        _ = sequence.accept(&opening[0]);
        let mut meter = Meter::new(&body.setup);
        let mut writer = OpGenerator::new(body.setup, style, dice);
        for op in body.ops {
            let fits = meter.price(&op) <= allowance && writer.can_send(&op) && sequence.accept(&op).is_ok();
            if fits || !is_mutated {
                allowance -= meter.add(&op).max(0.0);
                writer.note(&op);
                opening.push(op);
            }
        }
        // Most often it goes on where the player was.
        let edits = Vec::from_iter(opening.iter().filter(|op| op.is_edit()));
        let edit = if dice.one_in(3) { edits.get(dice.index(edits.len().max(1))) } else { edits.last() };
        if let Some(cell) = edit.and_then(|op| op.place()?.cell()).filter(|cell| cell.in_world()) {
            writer.home = cell;
        }
        (writer, opening)
    }
}
