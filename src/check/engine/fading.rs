//! A list that spreads through air, as light does, has no step in it: light that stops short leaves one.

use crate::{check::prelude::*, oracle::sides::Side, space::cast};

/// For the rounding of a sum.
const ROUNDING: f64 = 1e-3;

/// Two cells of air side by side, in which a list differs by more than `most`.
pub(super) fn step_in(patch: &Patch, name: &str, most: f64, grid: Grid) -> Option<Finding> {
    let list = patch.lists.get(name)?;
    let is_air = |at: usize| patch.inside[at] && !patch.solid[at];
    let [width, height, _] = patch.read.extent().map(cast::index);
    let strides = [1, width, width * height];
    let sides = Vec::from_iter(Side::all());
    patch.places(patch.cells).filter(|(_, at)| is_air(*at)).find_map(|(cell, at)| {
        sides.iter().find_map(|side| {
            let beside = if side.sign > 0 { at + strides[side.axis] } else { at - strides[side.axis] };
            (f64::from((list[beside] - list[at]).abs()) > most + ROUNDING && is_air(beside)).then(|| {
                let other = side.of(cell);
                let name = printable(&clipped(name, 48));
                let expected = format!("within {most} of the {} in cell {other}", list[beside]);
                Finding::new(Code::FreshnessStep, Place::Cell(cell), expected, list[at])
                    .message(format!("`{name}` differs too much between two adjacent air cells"))
                    .evidence(|evidence| {
                        evidence.list = Some(name);
                        evidence.side = Some(side.to_string());
                        evidence.on_border = Some(grid.chunk_of(cell) != grid.chunk_of(other));
                    })
            })
        })
    })
}
