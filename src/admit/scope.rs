//! Whether an operation lies within what an engine declares.

use std::collections::HashMap;

use super::{Span, span};
use crate::{
    log::{AnyEdit, Class, Header, Kind, Op, Operand, Refusal, clipped, printable},
    space::{Aabb, HexGrid},
    stage::{Declaration, Surface},
};

const BAD_NUMBERS: &str = "bad numbers: NaN, infinity, a size that is not above zero, an inverted box, or a `keep` below its `radius`";

/// A value as a log spells it.
fn spelt(value: impl serde::Serialize) -> String {
    serde_json::to_string(&value).unwrap_or_default()
}

/// Whether it has a box or a region that is accepted, and stands for nothing.
fn has_void_box(op: &Op) -> bool {
    use Operand::*;
    match op.operand() {
        Region(region) => region.is_empty(),
        Edit(AnyEdit::Plain(crate::log::Edit::Fill(fill))) => fill.region().is_empty(),
        Box(bounds) => !bounds.is_valid(),
        Leaf(leaf) => {
            leaf.min.or(leaf.max).is_some_and(|min| !Aabb::new(min, leaf.max.unwrap_or(min)).is_valid())
        }
        Edit(_) | Base(_) | Limits(_) | Sample(_) | Point(_) | Ray(_) | Camera(_) | View(_) | Tile(_)
        | Radii(_) | None => false,
    }
}

impl Declaration {
    /// What a world needs that is not declared, if anything.
    pub(crate) fn lacks_world(&self, world: &Header) -> Option<String> {
        if !self.chunks.contains(&world.chunk) {
            Some(format!("chunks of {} cells", world.chunk))
        } else if !self.terrains.contains(&world.terrain) {
            Some(format!("the terrain {}", spelt(world.terrain)))
        } else if self.surface != Surface::Any && world.is_cubes() != (self.surface == Surface::Cubes) {
            Some(if world.is_cubes() { "the surface \"cubes\"" } else { "a smooth surface" }.to_owned())
        } else if let Some(material) = self.lacks_material(world) {
            Some(material)
        } else {
            self.range
                .filter(|range| world.origin.0.iter().any(|axis| axis.unsigned_abs() > *range))
                .map(beyond)
        }
    }

    pub(crate) fn lacks_material(&self, world: &Header) -> Option<String> {
        let palette = world.palette().ok().filter(|_| world.has_materials() && !self.any_material)?;
        if let ([], [only]) = (&self.materials[..], palette.materials())
            && only.is_plain()
        {
            return None;
        } else if self.materials.is_empty() {
            return Some("`materials`".to_owned());
        }
        let own = HashMap::<_, _>::from_iter(self.materials.iter().map(|own| (&own.name, own)));
        let lacking =
            palette.materials().iter().find(|material| own.get(&material.name) != Some(material))?;
        Some(format!("the material {}", printable(&clipped(&spelt(lacking), 240))))
    }

    /// What an operation needs that is not declared, if anything.
    pub(crate) fn lacks(&self, op: &Op, hexes: &HexGrid) -> Option<String> {
        let kind = Kind::of(op).filter(|kind| *kind != Kind::Settle)?;
        if let Op::Tool(tool) = op
            && !self.tools.is_empty()
        {
            if !self.has_tool(&tool.name) {
                return Some(format!("the tool {}", printable(&clipped(&spelt(&tool.name), 80))));
            }
        } else if !self.ops.contains(&kind) {
            return Some(format!("the operation `{}`", op.name()));
        }
        if let Some(mode) = op.edit().and_then(|edit| edit.mode()).filter(|mode| !self.modes.contains(mode)) {
            return Some(format!("the mode {}", spelt(mode)));
        }
        let span = match span(op) {
            _ if let Op::Tool(tool) = op => Span::around(tool.at.into(), i128::from(tool.reach) + 1),
            Err(Refusal::Invalid) if !self.bad_numbers => return Some(BAD_NUMBERS.to_owned()),
            _ if !self.bad_numbers && has_void_box(op) => return Some(BAD_NUMBERS.to_owned()),
            Err(Refusal::TooLarge) => Some(Span { min: [i64::MIN.into(); 3], max: [i64::MAX.into(); 3] }),
            span => span.unwrap_or_default(),
        };
        if let Some(most) =
            self.region.filter(|most| span.is_some_and(|span| span.volume() > u128::from(*most)))
        {
            return Some(format!("a region of more than {most} cells"));
        }
        if let Some([low, high]) = self.columns.filter(|[low, high]| {
            let levels = match span {
                _ if op.class() == Class::FieldQuery => {
                    op.place().and_then(|at| at.0[1].cell()).map(|y| [i128::from(y); 2])
                }
                Some(Span { min, max }) if op.field_op().is_some() => Some([min[1] + 1, max[1] - 1]),
                _ => None,
            };
            levels.is_some_and(|[min, max]| min < i128::from(*low) || max > i128::from(*high))
        }) {
            return Some(format!("a cell below {low} or above {high}"));
        }
        self.range.filter(|range| leaves(op, span, *range, hexes)).map(beyond)
    }
}

fn beyond(range: u64) -> String {
    format!("a position more than {range} cells from zero")
}

/// NaN and the infinities are bad numbers, and no places.
fn leaves(op: &Op, span: Option<Span>, range: u64, hexes: &HexGrid) -> bool {
    let mut places: Vec<_> =
        op.clone().numbers().iter().filter_map(|number| Some(number.place()?.1)).collect();
    if let Op::Tile(tile) = op {
        let Some(centre) = hexes.centre(tile.hex) else { return true };
        places.extend(centre.plus([0.0, tile.height, 0.0]).0);
    }
    let cells = places.iter().filter(|place| place.is_finite()).map(|place| place.cell().map(i128::from));
    let corners = span.into_iter().flat_map(|span| [span.min, span.max]).flatten().map(Some);
    cells.chain(corners).any(|cell| cell.is_none_or(|cell| cell.unsigned_abs() > u128::from(range)))
}
