//! The operations that change the field, and the frames that show it.

use super::{
    Kind,
    dice::Dice,
    op_generator::{OpGenerator, recall},
};
use crate::{
    log::{AIR, Base, Block, Brush, Cuboid, Edit, Effect, Fill, Form, Frame, Limits, Mode, Op, Shape},
    space::{Cell, Position, Region},
};

/// More is refused.
const MOST_STRENGTH: f64 = 10_000.0;

impl OpGenerator {
    /// The largest brush that the log usually has.
    fn brush_size(&self) -> i64 {
        (self.chunk() / 2).clamp(2, 4)
    }

    /// A radius or a half extent, often at the limit on those or just beside it.
    fn reach(&self, dice: &mut Dice<'_>) -> f64 {
        if self.radius_limit > 0.0 && dice.one_in(2) {
            // The least that is past the limit, as far as the engine says that it can tell.
            let past = (self.radius_limit + 2.0 * self.style.declared.tolerance.distance).next_up();
            return dice.pick(&[self.radius_limit, past, self.radius_limit / 2.0]);
        }
        self.size(self.brush_size(), dice)
    }

    fn strength(&self, dice: &mut Dice<'_>) -> f64 {
        let strength = match dice.under(8) {
            0..3 => 10.0 * dice.sign(),
            // These move the surface and flip no sample, or round to nothing.
            3 => dice.sign() * dice.pick(&[0.25, 0.01, 1e-5, 0.0]),
            4 => dice.sign() * dice.pick(&[8.0, 16.0, 100.0]),
            _ => self.number(-20, 20, dice),
        };
        let strength = (strength * self.style.force).clamp(-MOST_STRENGTH, MOST_STRENGTH);
        self.spoil(strength, dice)
    }

    /// Now and then, an earlier edit of that kind or its opposite.
    pub(super) fn repeated(&self, kind: Kind, dice: &mut Dice<'_>) -> Option<Op> {
        let edit = recall(&self.edits, dice)?
            .0
            .filter(|edit| Kind::of(&(*edit).into()) == Some(kind) && dice.one_in(5))?;
        Some(if dice.one_in(2) { edit } else { opposite(edit) }.into())
    }

    /// `shape` is given the brush's place and its size.
    pub(super) fn brush(
        &self,
        dice: &mut Dice<'_>,
        shape: impl FnOnce(Position, f64, &mut Dice<'_>) -> Shape,
    ) -> Op {
        let (at, size, mode) = (self.point(dice), self.reach(dice), dice.pick(&self.style.modes));
        let (strength, falloff) = (self.strength(dice), self.size(2, dice));
        let material = matches!(mode, Mode::Union | Mode::Paint).then(|| self.material(dice)).flatten();
        Edit::from(Brush {
            at,
            shape: shape(at, size, dice),
            effect: Effect { mode, strength, falloff },
            material,
        })
        .into()
    }

    pub(super) fn cuboid(&self, dice: &mut Dice<'_>) -> Op {
        self.brush(dice, |_, size, dice| Shape::Box { half: [size, self.reach(dice), self.reach(dice)] })
    }

    pub(super) fn capsule(&self, dice: &mut Dice<'_>) -> Op {
        self.brush(dice, |at, radius, dice| {
            let to = match dice.under(6) {
                0 => at,
                1 => self.point(dice),
                _ => at.plus(dice.each(|dice| dice.pick(&[0.0, 1.0]) * self.number(-4, 4, dice))),
            };
            Shape::Capsule { to, radius }
        })
    }

    /// The edits, of which an engine may take either, that make those cells solid and few others.
    pub(super) fn solid_box(&self, cells: Region) -> [Op; 2] {
        let span = Position::from(cells.max).minus(cells.min.into());
        let at = Position::from(cells.min).plus(span.map(|side| side / 2.0));
        let brush = Cuboid::new(at).half(span.map(|side| side / 2.0 + 0.5)).falloff(0.25).mode(Mode::Union);
        [Fill::new(cells.min, cells.max).into(), brush.into()]
    }

    pub(super) fn densities(&self, dice: &mut Dice<'_>) -> Base {
        let (grid, cell) = (self.setup.grid(), self.cell(dice));
        let (min, mut size) = if self.chunk() <= 8 && dice.one_in(4) {
            (grid.origin(grid.chunk_of(cell)), [self.chunk() + 1; 3])
        } else {
            (cell, dice.each(|dice| dice.between(1, 4)))
        };
        let (pattern, spoilt) = (dice.under(5), dice.one_in(8));
        let sample = |Cell([x, y, z]): Cell| {
            let density = match pattern {
                // Every face is ambiguous, and the mesh is as large as it can be.
                0 => [1.0, -1.0][usize::from((x + y + z) % 2 == 0)],
                1 => dice.pick(&[0.0, 1.0, -1.0]),
                2 => dice.sign() * dice.pick(&[0.0, 1e-5, 8.0, 1e6]),
                3 => -8.0,
                _ => self.number(-3, 3, dice),
            };
            if spoilt { self.spoil(density, dice) } else { density }
        };
        let density = Region::new([1; 3], size).cells().map(sample).collect();
        if self.style.wild && dice.one_in(16) {
            size[dice.index(3)] = dice.pick(&[0, -1, i64::MAX, i64::MIN, 1 << 32]);
        }
        Base::new(min, size, density)
    }

    pub(super) fn limits(&self, dice: &mut Dice<'_>) -> Limits {
        let mut limits = Limits::default();
        let which = dice.under(8);
        if which & 1 != 0 {
            limits.edits = {
                let large = dice.near_power(4, 32).unsigned_abs();
                dice.pick(&[1, 2, 3, 5, 10, u64::MAX, large])
            };
        }
        if which & 2 != 0 {
            limits.radius = self.size(self.brush_size(), dice);
        }
        if which & 4 != 0 {
            limits.volume = self.spoil(dice.pick(&[1.0, 2.0, 64.0, 216.0, 900.0]), dice);
        }
        limits
    }

    pub(super) fn frame(&self, dice: &mut Dice<'_>) -> Frame {
        // A narrow type makes little or nothing of these.
        let [many, bytes] = dice.each(|dice| (1 << dice.pick(&[8, 16, 31, 32, 53])) + dice.under(2));
        let longest = if dice.one_in(32) { 11 } else { 8 };
        let slow = dice.near_power(4, longest).unsigned_abs();
        let uploads =
            [(1_000_000, 10), (0, 2), (1, 1), (100, 1), (700, 2), (5000, 1), (u64::MAX, 1), (bytes, 1)];
        Frame::default()
            .chunks(dice.weighted(&[
                (8, 5),
                (1, 4),
                (0, 3),
                (2, 2),
                (3, 1),
                (64, 2),
                (u64::MAX, 1),
                (many, 1),
            ]))
            .delay(dice.weighted(&[(0, 16), (1, 4), (2, 4), (3, 4), (7, 3), (slow, 1)]))
            .upload(dice.weighted(&uploads))
    }
}

/// The edit that takes back what one did, or nearly.
pub(super) fn opposite(edit: Edit) -> Edit {
    let mut brush = match edit.form() {
        Form::Brush(brush) => brush,
        Form::Blocks { cells, solid } if let Edit::Block(_) = edit => {
            return Block::new(cells.min, !solid).into();
        }
        Form::Blocks { cells, solid } => {
            return Fill { material: solid.then(|| AIR.into()), ..Fill::new(cells.min, cells.max) }.into();
        }
        Form::Write(_) => return edit,
    };
    match brush.effect.mode {
        Mode::Add => brush.effect.strength = -brush.effect.strength,
        Mode::Union => brush.effect.mode = Mode::Subtract,
        Mode::Subtract => brush.effect.mode = Mode::Union,
        Mode::Paint => {}
    }
    Brush { material: None, ..brush }.into()
}
