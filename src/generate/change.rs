//! What a query may be aimed at.

use super::{Kind, kinds::QUERIES};
use crate::space::{Aabb, Hex, Region};

/// Where an operation may have changed something.
#[derive(Clone, Copy)]
pub(super) enum Change {
    Cells(Region),
    Box(Aabb),
    Tile(Hex),
}

impl Change {
    /// Of an operation with these bounds, which have a cell to spare on every side of an edit.
    pub(super) fn of_bounds(bounds: Region) -> Self {
        Change::Cells(Some(bounds.grown(-1, -1)).filter(|cells| !cells.is_empty()).unwrap_or(bounds))
    }

    /// The queries that can see it, at once or when it is drawn.
    pub(super) fn seen_by(self, is_drawn: bool) -> &'static [Kind] {
        match self {
            Change::Cells(_) if is_drawn => &QUERIES,
            Change::Cells(_) => &[Kind::Probe, Kind::Evaluate],
            Change::Box(_) => &[Kind::Overlap, Kind::Cull],
            Change::Tile(_) => &[Kind::HexRay, Kind::Pick],
        }
    }
}
