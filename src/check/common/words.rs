//! The wording that several checks share.

use crate::{
    check::Place,
    log::{Op, Operand, listed},
    space::Chunk,
};

pub(crate) const OWN_FIELD: &str = "the engine uses its own field formulas";
pub(crate) const UNANSWERED: &str = "answers that lack the fields to check";
pub(crate) const UNSETTLED: &str = "queries of drawn geometry made before the engine had settled";
pub(crate) const EXTREME_CAMERA: &str = "cameras so extreme that rounding decides what they see";
pub(crate) const DIRTY_CUBES: &str =
    "in a world of cubes, each engine chooses which chunks it draws and dirties";
pub(crate) const AFTER_CUSTOM: &str = "after a `custom`, only the engine knows what its edits do";

pub(crate) const AFTER_CRASH: &str = "the engine chooses what survives a `crash`";
pub(crate) const PARTIAL_LOOK: &str = "regions past the first 8 million cells of one read-back";

/// A few chunks for a message.
pub(crate) fn list(chunks: &[Chunk]) -> String {
    if chunks.is_empty() { "no chunk".to_owned() } else { listed(chunks, 8) }
}

pub(crate) fn outcome(distance: Option<f64>) -> String {
    distance.map_or("a miss".to_owned(), |distance| format!("a hit at {distance:.4}"))
}

/// Where an operation asks.
pub(crate) fn place(op: &Op) -> Place {
    use Operand::*;
    match op.operand() {
        Sample(cell) => Place::Cell(cell),
        Point(point) => Place::Point(point),
        Ray(ray) => Place::Ray(*ray),
        Region(region) => Place::Region(region),
        Edit(_) | Base(_) | Limits(_) | Camera(_) | View(_) | Radii(_) | Leaf(_) | Box(_) | Tile(_)
        | None => Place::Op(op.name()),
    }
}
