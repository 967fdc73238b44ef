//! One log in the making.

use std::collections::VecDeque;

use super::{
    Generator, Profile,
    dice::Dice,
    op_generator::{OpGenerator, has_large_cubes},
    play::Player,
    style::Bulk,
};
use crate::{
    log::{Op, Terrain},
    space::Region,
    stage::Setup,
};

const PLAY_LENGTH: u64 = 100;
/// A log that ends by picking what it has built does so in this many operations.
const INSPECTION: u64 = 6;

enum Writer {
    OpGenerator(Box<OpGenerator>),
    Player(Player),
}

/// Never ends by itself. `length` says where its log does.
pub(super) struct Script {
    writer: Writer,
    generator: Generator,
    setup: Setup,
    ready: VecDeque<Op>,
    pub length: u64,
    written: u64,
    /// Where that begins. It is as if the user had given no length, so that a longer log starts as a shorter one.
    inspects_at: Option<u64>,
}

impl Script {
    pub(super) fn new(generator: &Generator, dice: &mut Dice<'_>) -> Self {
        let (writer, mut opening, length) = if let Some(recording) = &generator.recording {
            let (op_generator, opening) = recording.opening(generator, dice);
            let length = op_generator.style.length(op_generator.setup.header().chunk, dice);
            (Writer::OpGenerator(Box::new(op_generator)), opening, length)
        } else if generator.profile == Profile::Play {
            let (player, opening) = Player::new(&generator.declared, dice);
            (Writer::Player(player), opening, PLAY_LENGTH)
        } else {
            let style = generator.style(generator.profile, dice);
            let mut world = style.world(dice);
            if style.bulk == Bulk::Mesh && generator.declared.terrains.contains(&Terrain::Empty) {
                world.terrain = Terrain::Empty;
            }
            let length = style.length(world.chunk, dice);
            let mut op_generator =
                OpGenerator::new(Setup::new(world).expect("a rolled world is possible"), style, dice);
            let opening = opening(&op_generator, dice);
            opening.iter().for_each(|op| op_generator.note(op));
            (Writer::OpGenerator(Box::new(op_generator)), opening, length)
        };
        let Some(Op::World(world)) = opening.first() else {
            unreachable!("an opening starts with its world")
        };
        let setup = Setup::new((**world).clone()).expect("a rolled world is possible");
        let recorded = generator.recording.as_ref().map_or(0, |_| opening.len() as u64);
        opening.retain(|op| recorded > 0 || generator.allows(op, &setup));
        Self {
            writer,
            generator: generator.clone(),
            setup,
            ready: opening.into(),
            length: generator.ops.unwrap_or(length).saturating_add(recorded),
            written: 0,
            inspects_at: (length >= 2 * INSPECTION).then(|| recorded + length - INSPECTION + 1),
        }
    }

    fn offer(&mut self, ops: Vec<Op>) {
        self.ready.extend(ops.into_iter().filter(|op| self.generator.allows(op, &self.setup)));
    }

    pub(super) fn next(&mut self, dice: &mut Dice<'_>) -> Op {
        self.written += 1;
        match &mut self.writer {
            Writer::OpGenerator(op_generator)
                if op_generator.style.inspects && self.inspects_at == Some(self.written) =>
            {
                let rays = (1..INSPECTION).map(|_| op_generator.ray_at_edit(dice));
                let ops = Vec::from_iter([Op::Settle].into_iter().chain(rays));
                self.offer(ops);
            }
            _ if !self.ready.is_empty() => {}
            Writer::OpGenerator(op_generator) => {
                if op_generator.style.streams && op_generator.chunk() <= 16 && dice.one_in(6) {
                    self.ready
                        .extend(op_generator.moment(&|op| self.generator.allows(op, &self.setup), dice));
                }
                if let Some(op) = self.ready.pop_front() {
                    return op;
                }
                let op = op_generator.any(dice);
                op_generator.note(&op);
                return op;
            }
            Writer::Player(player) => {
                let turn = player.turn(dice);
                self.offer(turn);
            }
        }
        // A player's whole turn may be of kinds that are ruled out.
        self.ready.pop_front().unwrap_or_else(|| {
            let style = self.generator.style(Profile::Swarm, dice);
            OpGenerator::new(self.setup.clone(), style, dice).any(dice)
        })
    }
}

/// The world, and most often some ground to work on.
fn opening(op_generator: &OpGenerator, dice: &mut Dice<'_>) -> Vec<Op> {
    let (grid, chunk) = (op_generator.setup.grid(), op_generator.chunk());
    let own = grid.cells(grid.chunk_of(op_generator.home));
    let mut ops = vec![op_generator.setup.header().clone().into()];
    let home = op_generator.home;
    let around = |reach: [i64; 3]| {
        Op::Load(op_generator.with_margin(Region::new(home.plus(reach.map(|axis| -axis)), home.plus(reach))))
    };
    if op_generator.style.bulk == Bulk::Mesh || (chunk >= 4 && dice.one_in(40)) {
        ops.extend(op_generator.slabs(own, dice.between(8, 10).min(chunk / 2)));
        ops.extend([Op::Load(own), Op::Settle]);
    } else if op_generator.style.backlog {
        ops.push(around([3 * chunk, 1, 3 * chunk]));
    } else if has_large_cubes(&op_generator.setup) {
        ops.push(Op::Load(Region::from(home).grown(1, 0)));
        if dice.one_in(2) {
            ops.push(Op::Settle);
        }
    } else if !dice.one_in(3) {
        ops.push(if chunk > 16 { Op::Load(own) } else { around([chunk / 2 + 1, 2, chunk / 2 + 1]) });
        if !dice.one_in(4) {
            ops.push(Op::Settle);
        }
    }
    ops
}
