//! Edits by their form, and a brush as a shape and an effect, so that only what depends on the shape has to name each.

use super::{Base, Capsule, Cuboid, Edit, MaterialName, Mode, Op, Sphere};
use crate::space::{Position, Region};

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
    pub material: Option<MaterialName>,
}

/// Whatever counts against the limits and can be undone. A `write` has lists, so it cannot be copied as an [`Edit`] can.
#[derive(Clone, Copy, Debug)]
#[expect(clippy::large_enum_variant, reason = "it is made for one call, and never kept")]
pub(crate) enum AnyEdit<'a> {
    Plain(Edit),
    Write(&'a Base),
}

/// The ways in which an edit can change samples.
#[derive(Clone, Copy, Debug)]
#[expect(clippy::large_enum_variant, reason = "it is made for one call, and never kept")]
pub(crate) enum Form<'a> {
    Brush(Brush),
    /// A `block` or a `fill`.
    Blocks {
        cells: Region,
        solid: bool,
    },
    Write(&'a Base),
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
    pub(crate) fn form(&self) -> Form<'static> {
        let brush = |at, shape, mode, strength, falloff, material| {
            Form::Brush(Brush { at, shape, effect: Effect { mode, strength, falloff }, material })
        };
        match *self {
            Edit::Sphere(Sphere { at, radius, strength, falloff, mode, material }) => {
                brush(at, Shape::Sphere { radius }, mode, strength, falloff, material)
            }
            Edit::Box(Cuboid { at, half, strength, falloff, mode, material }) => {
                brush(at, Shape::Box { half }, mode, strength, falloff, material)
            }
            Edit::Capsule(Capsule { at, to, radius, strength, falloff, mode, material }) => {
                brush(at, Shape::Capsule { to, radius }, mode, strength, falloff, material)
            }
            Edit::Block(block) => Form::Blocks { cells: block.cell.into(), solid: block.solid },
            Edit::Fill(fill) => Form::Blocks { cells: fill.region(), solid: fill.solid() },
        }
    }

    pub(crate) fn brush(&self) -> Option<Brush> {
        if let Form::Brush(brush) = self.form() { Some(brush) } else { None }
    }

    /// The brush's mode. A block or a fill has none.
    pub fn mode(&self) -> Option<Mode> {
        self.brush().map(|brush| brush.effect.mode)
    }

    /// The material that it names, if any.
    pub fn material(mut self) -> Option<MaterialName> {
        *self.material_mut()
    }

    pub(crate) fn material_mut(&mut self) -> &mut Option<MaterialName> {
        match self {
            Edit::Sphere(sphere) => &mut sphere.material,
            Edit::Box(cuboid) => &mut cuboid.material,
            Edit::Capsule(capsule) => &mut capsule.material,
            Edit::Block(block) => &mut block.material,
            Edit::Fill(fill) => &mut fill.material,
        }
    }

    /// Whether it sets a material: the one that it names, or else the world's first.
    pub(crate) fn sets_material(&self) -> bool {
        match self.form() {
            Form::Brush(brush) => matches!(brush.effect.mode, Mode::Union | Mode::Paint),
            Form::Blocks { solid, .. } => solid,
            Form::Write(_) => false,
        }
    }
}

impl<'a> AnyEdit<'a> {
    pub(crate) fn form(self) -> Form<'a> {
        match self {
            AnyEdit::Plain(edit) => edit.form(),
            AnyEdit::Write(samples) => Form::Write(samples),
        }
    }

    /// As an operation, which can be kept.
    pub(crate) fn to_op(self) -> Op {
        match self {
            AnyEdit::Plain(edit) => edit.into(),
            AnyEdit::Write(samples) => Op::Write(samples.clone()),
        }
    }
}

impl Form<'_> {
    /// Its place, and a capsule's other end.
    pub(crate) fn ends(&self) -> [Position; 2] {
        match self {
            Form::Brush(brush) => brush.ends(),
            Form::Blocks { cells, .. } => [cells.min.into(); 2],
            Form::Write(samples) => [samples.min.into(); 2],
        }
    }
}

impl Op {
    pub(crate) fn any_edit(&self) -> Option<AnyEdit<'_>> {
        if let Op::Write(samples) = self {
            Some(AnyEdit::Write(samples))
        } else if let Op::Tool(tool) = self {
            // Without a result it changes nothing in stages, but an `undo` still takes it back.
            let nothing = AnyEdit::Plain(super::Fill::new([1; 3], [0; 3]).into());
            Some(tool.result.as_deref().map_or(nothing, AnyEdit::Write))
        } else {
            self.edit().map(AnyEdit::Plain)
        }
    }

    pub(crate) fn form(&self) -> Option<Form<'_>> {
        self.any_edit().map(AnyEdit::form)
    }
}

impl From<Brush> for Edit {
    fn from(Brush { at, shape, effect: Effect { mode, strength, falloff }, material }: Brush) -> Self {
        match shape {
            Shape::Sphere { radius } => Sphere { at, radius, strength, falloff, mode, material }.into(),
            Shape::Box { half } => Cuboid { at, half, strength, falloff, mode, material }.into(),
            Shape::Capsule { to, radius } => {
                Capsule { at, to, radius, strength, falloff, mode, material }.into()
            }
        }
    }
}
