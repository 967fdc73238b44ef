//! A brush as a shape and an effect, so that only what depends on the shape has to name each.

use super::{Block, Capsule, Cuboid, Edit, Mode, Sphere};
use crate::space::Position;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Shape {
    Sphere { radius: f64 },
    Box { half: [f64; 3] },
    Capsule { to: Position, radius: f64 },
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Effect {
    pub mode: Mode,
    pub strength: f64,
    pub falloff: f64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Brush {
    pub at: Position,
    pub shape: Shape,
    pub effect: Effect,
}

/// The ways in which an edit can change samples.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Form {
    Brush(Brush),
    Block(Block),
}

impl Brush {
    /// The ends of the segment that its shape lies around.
    pub(crate) fn ends(&self) -> [Position; 2] {
        match self.shape {
            Shape::Sphere { .. } | Shape::Box { .. } => [self.at; 2],
            Shape::Capsule { to, .. } => [self.at, to],
        }
    }

    /// How far its shape reaches from that segment, along each axis.
    pub(crate) fn half(&self) -> [f64; 3] {
        match self.shape {
            Shape::Sphere { radius } | Shape::Capsule { radius, .. } => [radius; 3],
            Shape::Box { half } => half,
        }
    }
}

impl Edit {
    pub(crate) fn form(&self) -> Form {
        let brush = |at, shape, mode, strength, falloff| {
            Form::Brush(Brush { at, shape, effect: Effect { mode, strength, falloff } })
        };
        match *self {
            Edit::Sphere(Sphere { at, radius, strength, falloff, mode }) => {
                brush(at, Shape::Sphere { radius }, mode, strength, falloff)
            }
            Edit::Box(Cuboid { at, half, strength, falloff, mode }) => {
                brush(at, Shape::Box { half }, mode, strength, falloff)
            }
            Edit::Capsule(Capsule { at, to, radius, strength, falloff, mode }) => {
                brush(at, Shape::Capsule { to, radius }, mode, strength, falloff)
            }
            Edit::Block(block) => Form::Block(block),
        }
    }

    pub(crate) fn brush(&self) -> Option<Brush> {
        if let Form::Brush(brush) = self.form() { Some(brush) } else { None }
    }

    /// The brush's mode. A block has none.
    pub fn mode(&self) -> Option<Mode> {
        self.brush().map(|brush| brush.effect.mode)
    }

    /// Its place, and a capsule's other end.
    pub(crate) fn ends(&self) -> [Position; 2] {
        match self.form() {
            Form::Brush(brush) => brush.ends(),
            Form::Block(block) => [block.cell.into(); 2],
        }
    }
}

impl From<Brush> for Edit {
    fn from(Brush { at, shape, effect: Effect { mode, strength, falloff } }: Brush) -> Self {
        match shape {
            Shape::Sphere { radius } => Sphere { at, radius, strength, falloff, mode }.into(),
            Shape::Box { half } => Cuboid { at, half, strength, falloff, mode }.into(),
            Shape::Capsule { to, radius } => Capsule { at, to, radius, strength, falloff, mode }.into(),
        }
    }
}
