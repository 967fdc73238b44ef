//! Logs that start as a given one does, or as a mutation of it.

use super::{
    Generator, Meter,
    dice::Dice,
    mutate::{Body, MAX_PRICE},
    op_generator::OpGenerator,
};
use crate::{
    log::{self, Header, Op, Sequence},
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
        let (world, ops) = log::split(log);
        Self { world, ops }
    }

    /// The start of a log, and what writes its rest. A third are the whole recording, a sixth its start, and a half
    /// a mutation of either.
    pub(super) fn opening(&self, generator: &Generator, dice: &mut Dice<'_>) -> (OpGenerator, Vec<Op>) {
        let kept = if dice.one_in(3) { dice.index(self.ops.len() + 1) } else { self.ops.len() };
        let setup = Setup::new(self.world.clone()).unwrap_or_default();
        let mut body = Body { setup, ops: self.ops[..kept].to_vec() };
        let (is_mutated, mut allowance) = (dice.one_in(2), MAX_PRICE);
        if is_mutated {
            let mut meter = Meter::new(&body.setup);
            allowance += 2.0 * body.ops.iter().map(|op| meter.add(op).max(0.0)).sum::<f64>();
            for _ in 0..dice.pick(&[1, 2, 4, 8]) {
                body.change(generator, dice);
            }
        }

        let mut style = generator.style(generator.profile, dice);
        style.cubes = body.setup.header().is_cubes();

        let mut opening = vec![Op::from(body.setup.header().clone())];
        let mut sequence = Sequence::default();
        _ = sequence.accept(&opening[0]);
        let mut writer = OpGenerator::new(body.setup, style, dice);
        for op in body.ops {
            let price = writer.price(&op);
            let is_result = matches!((opening.last(), &op), (Some(Op::Tool(_)), Op::Write(_)));
            if !is_mutated
                || (price <= allowance && (is_result || writer.can_send(&op)) && sequence.accept(&op).is_ok())
            {
                allowance -= price.max(0.0);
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
