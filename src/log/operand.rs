//! An operation's fields by what they describe, for code that treats several operations alike.

use super::{Answer, AnyEdit, Base, Camera, Leaf, Limits, Op, Ray, Tile, View, any_edit};
use crate::space::{Aabb, Cell, Position, Region};

/// What an operation works on.
#[derive(Clone, Copy)]
#[expect(clippy::large_enum_variant, reason = "it is made for one call, and never kept")]
pub(crate) enum Operand<'a> {
    Edit(AnyEdit<'a>),
    Base(&'a Base),
    Limits(&'a Limits),
    Region(Region),
    Sample(Cell),
    Point(Position),
    Ray(&'a Ray),
    Camera(&'a Camera),
    /// The camera's view, or one pixel of it.
    View(Option<[f64; 2]>),
    Radii(View),
    Leaf(&'a Leaf),
    Box(&'a Aabb),
    Tile(&'a Tile),
    /// It has no place, and no number that can be refused.
    None,
}

/// An operation that a field accepts or refuses.
#[derive(Clone, Copy)]
#[expect(clippy::large_enum_variant, reason = "it is made for one call, and never kept")]
pub(crate) enum FieldOp<'a> {
    Edit(AnyEdit<'a>),
    Base(&'a Base),
    Limits(&'a Limits),
    Undo,
    Clear,
}

impl<'a> FieldOp<'a> {
    pub(crate) fn to_op(self) -> Op {
        match self {
            FieldOp::Edit(edit) => edit.to_op(),
            FieldOp::Base(base) => base.clone().into(),
            FieldOp::Limits(limits) => (*limits).into(),
            FieldOp::Undo => Op::Undo,
            FieldOp::Clear => Op::Clear,
        }
    }

    /// Keeps a stack with one item for each active edit, and gives the item that an `undo` takes off it.
    pub(crate) fn track<T>(self, active: &mut Vec<T>, item: impl FnOnce(AnyEdit<'a>) -> T) -> Option<T> {
        match self {
            FieldOp::Edit(edit) => active.push(item(edit)),
            FieldOp::Undo => return active.pop(),
            FieldOp::Clear => active.clear(),
            FieldOp::Base(_) | FieldOp::Limits(_) => {}
        }
        None
    }
}

impl Op {
    pub(crate) fn operand(&self) -> Operand<'_> {
        use Op::*;
        match self {
            any_edit!() => self.any_edit().map_or(Operand::None, Operand::Edit),
            Base(base) => Operand::Base(base),
            Limits(limits) => Operand::Limits(limits),
            Mark(region) | Load(region) | Unload(region) => Operand::Region(*region),
            Probe(probe) => Operand::Sample(probe.cell),
            Evaluate(evaluate) => Operand::Point(evaluate.at),
            Ray(ray) | HexRay(ray) => Operand::Ray(ray),
            Camera(camera) => Operand::Camera(camera),
            Pick(pick) => Operand::View(Some(pick.pixel)),
            Cull => Operand::View(None),
            Leaf(leaf) => Operand::Leaf(leaf),
            Overlap(bounds) => Operand::Box(bounds),
            Tile(tile) => Operand::Tile(tile),
            View(view) => Operand::Radii(*view),
            World(_) | Undo | Clear | Reopen | Save | Crash | Frame(_) | Settle | Custom(_) => Operand::None,
            Expect(_) | Saw(_) | Note(_) => Operand::None,
        }
    }

    pub(crate) fn field_op(&self) -> Option<FieldOp<'_>> {
        use Op::*;
        match self {
            any_edit!() => self.any_edit().map(FieldOp::Edit),
            Base(base) => Some(FieldOp::Base(base)),
            Limits(limits) => Some(FieldOp::Limits(limits)),
            Undo => Some(FieldOp::Undo),
            Clear => Some(FieldOp::Clear),
            World(_) | Reopen | Mark(_) | Load(_) | Unload(_) | Camera(_) | Frame(_) | Settle | Probe(_)
            | Evaluate(_) | Ray(_) | HexRay(_) | Pick(_) | Leaf(_) | Overlap(_) | Cull | Tile(_)
            | View(_) | Save | Crash | Expect(_) | Saw(_) | Custom(_) | Note(_) => None,
        }
    }

    /// Roughly the memory that it takes.
    pub(crate) fn bytes(&self) -> usize {
        use Op::*;
        let on_heap = match self {
            World(header) => header.bytes(),
            Base(samples) | Write(samples) => samples.list_bytes(),
            Leaf(leaf) => leaf.key.bytes(),
            Tile(tile) => tile.label.len(),
            Expect(answer) | Saw(answer) => size_of::<Answer>() + answer.list_bytes(),
            Custom(custom) => custom.name.len() + custom.data.as_str().len(),
            Tool(tool) => {
                tool.name.len()
                    + tool.data.as_str().len()
                    + tool.result.as_ref().map_or(0, |result| result.list_bytes())
            }
            Note(note) => note.text.len(),
            Sphere(_) | Box(_) | Capsule(_) | Block(_) | Fill(_) => 0,
            Limits(_) | Undo | Clear | Reopen | Mark(_) | Load(_) | Unload(_) | Camera(_) | Frame(_)
            | Settle | Probe(_) | Evaluate(_) | Ray(_) | HexRay(_) | Pick(_) | Overlap(_) | Cull
            | View(_) | Save | Crash => 0,
        };
        size_of::<Op>() + on_heap
    }
}
