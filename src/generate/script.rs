//! One log in the making.

use std::collections::VecDeque;

use super::{
    Generator, Profile,
    dice::Dice,
    op_generator::{OpGenerator, has_large_cubes},
    play::Player,
    run::Run,
};
use crate::{log::Op, space::Region, stage::Setup};

const PLAY_LENGTH: u64 = 100;

enum Writer {
    OpGenerator(Box<OpGenerator>),
    Player(Player),
}

pub(super) struct Script {
    writer: Writer,
    generator: Generator,
    setup: Setup,
    ready: VecDeque<Op>,
    /// How many more operations it gives, where that is fixed.
    left: Option<u64>,
    /// How many operations have been rolled, not counting a burst and looks.
    rolled: u64,
    /// After how many of those comes the burst, and the end. A log of a given length goes on past that end, so that
    /// a longer log starts as a shorter one.
    burst_at: Option<u64>,
    end_at: Option<u64>,
}

impl Script {
    pub(super) fn new(generator: &Generator, dice: &mut Dice<'_>) -> Self {
        let (writer, mut opening) = if let Some(recording) = &generator.recording {
            let (op_generator, opening) = recording.opening(generator, dice);
            (Writer::OpGenerator(Box::new(op_generator)), opening)
        } else if generator.profile == Profile::Play {
            let (player, opening) = Player::new(&generator.declared, dice);
            (Writer::Player(player), opening)
        } else {
            let style = generator.style(generator.profile, dice);
            let setup = Setup::new(style.world(dice)).expect("a rolled world is possible");
            let mut op_generator = OpGenerator::new(setup, style, dice);
            let opening = opening(&op_generator, dice);
            opening.iter().for_each(|op| op_generator.note(op));
            (Writer::OpGenerator(Box::new(op_generator)), opening)
        };
        let Some(Op::World(world)) = opening.first() else {
            unreachable!("an opening starts with its world")
        };
        let setup = Setup::new((**world).clone()).expect("a rolled world is possible");
        let recorded = generator.recording.as_ref().map_or(0, |_| opening.len() as u64);
        opening.retain(|op| recorded > 0 || generator.allows(op, &setup));
        let (length, fixed) = match &writer {
            Writer::OpGenerator(writer) => (writer.style.length(setup.header().chunk, dice), generator.ops),
            Writer::Player(_) => (PLAY_LENGTH, generator.ops.or(Some(PLAY_LENGTH))),
        };
        Self {
            writer,
            generator: generator.clone(),
            setup,
            ready: opening.into(),
            left: fixed.map(|ops| ops.saturating_add(recorded)),
            rolled: 0,
            burst_at: Some(dice.under(length)),
            end_at: Some(length),
        }
    }

    pub(super) fn next(&mut self, dice: &mut Dice<'_>) -> Option<Op> {
        if let Some(left) = &mut self.left {
            *left = left.checked_sub(1)?;
        }
        while self.ready.is_empty() && (self.end_at.is_some() || self.left.is_some()) {
            let turn = self.turn(dice);
            self.ready.extend(turn);
        }
        self.ready.pop_front()
    }

    /// The next few operations. Only a burst and the end may give none.
    fn turn(&mut self, dice: &mut Dice<'_>) -> Vec<Op> {
        let allows = &|op: &Op| self.generator.allows(op, &self.setup);
        let op_generator = match &mut self.writer {
            Writer::OpGenerator(op_generator) => op_generator,
            Writer::Player(player) => {
                let mut turn = player.turn(dice);
                turn.retain(allows);
                // A player's whole turn may be of kinds that are ruled out.
                if turn.is_empty() {
                    let style = self.generator.style(Profile::Swarm, dice);
                    turn.push(OpGenerator::new(self.setup.clone(), style, dice).any(dice));
                }
                return turn;
            }
        };
        let mut run = Run { op_generator, allows, ops: Vec::new() };
        if let Some(burst) = self.burst_at.take_if(|at| *at <= self.rolled).and(run.op_generator.style.burst)
        {
            run.burst(burst, dice);
        } else if self.end_at.take_if(|at| *at <= self.rolled).is_some() {
            run.inspect(dice);
        } else {
            let (style, is_small) = (&run.op_generator.style, run.op_generator.chunk() <= 16);
            if is_small && style.streams && dice.one_in(6) {
                run.moment(dice);
            } else if is_small && style.cubes && !style.declared.fades.is_empty() && dice.one_in(60) {
                run.room(dice);
            } else if is_small
                && !style.backlog
                && !style.looks.is_empty()
                && style.crowd.is_none()
                && dice.one_in(100)
            {
                run.look_twice(dice);
            }
            if run.ops.is_empty() {
                let op = run.op_generator.any(dice);
                run.op_generator.note(&op);
                run.ops.push(op);
            }
            self.rolled += run.ops.len() as u64;
            run.look_after(dice);
        }
        run.ops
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
    if op_generator.style.backlog {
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
