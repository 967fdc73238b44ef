//! The checks of an engine that cannot be taken apart. Only its answers are seen, so the reference stages replay
//! the log beside it, and their field and meshes are what it is held to.

mod answers;
mod rays;

use super::{
    Check, Context, Invariant, determinism, expect, field, mirror::AFTER_CUSTOM, no_crash, order_independence,
};
use crate::{
    log::{Answer, Kind, Terrain},
    stage::{Declaration, Setup},
};

pub(super) const OWN_FIELD: &str = "the engine has a field of its own";
pub(super) const UNANSWERED: &str = "answers that lack the fields to judge";
pub(super) const UNSETTLED: &str = "queries of what is drawn that were asked before the engine had settled";

/// A cell's diagonal: how far apart two right meshes of one field can lie.
const OTHER_MESHER: f64 = 1.75;

/// An invariant's check for a whole engine, or why it has none.
pub(super) fn check(
    invariant: Invariant,
    declared: &Declaration,
    setup: &Setup,
) -> Result<Box<dyn Check>, &'static str> {
    let of_the_field: Box<dyn Check> = match invariant {
        Invariant::Refusal => return Ok(Box::new(answers::Verdicts)),
        Invariant::NoCrash => return Ok(Box::new(no_crash::NoCrash::default())),
        Invariant::Expect => return Ok(Box::new(expect::Expect::default())),
        Invariant::Determinism => return Ok(Box::new(determinism::OfWhole::default())),
        Invariant::OrderIndependence if declared.ops.contains(&Kind::Probe) => {
            return Ok(Box::new(order_independence::OfWhole));
        }
        Invariant::OrderIndependence => return Err("the engine is whole, and has no `probe`"),
        Invariant::Field => Box::new(field::Field::default()),
        Invariant::Marking if declared.tolerance.density > 0.0 => {
            return Err("the engine's densities are coarser, so it may see fewer changes");
        }
        Invariant::Marking => Box::new(answers::Marks),
        Invariant::Culling => Box::new(answers::Boxes::default()),
        Invariant::Picking => Box::new(rays::Hits::default()),
        Invariant::HexPicking => Box::new(rays::TileHits::default()),
        _ => return Err("the engine is whole, so its stages are not seen"),
    };
    match setup.header().terrain {
        _ if declared.own_field => Err(OWN_FIELD),
        Terrain::Flat | Terrain::Empty => Ok(of_the_field),
        _ => Err("the noise of this terrain is the engine's own"),
    }
}

/// How far the engine's surface may lie from the reference's.
fn slack(cx: &Context<'_>) -> f64 {
    if cx.slack() > 0.0 { cx.slack() } else { OTHER_MESHER }
}

/// Whether an answer that depends on the field can be judged. If not, that is counted. A verdict that differs is
/// `refusal`'s.
fn comparable(answers: [&Answer; 2], complete: bool, settled: bool, cx: &mut Context<'_>) -> bool {
    let obstacles = [(cx.mirror.customized, AFTER_CUSTOM), (!settled, UNSETTLED), (!complete, UNANSWERED)];
    answers.iter().all(|answer| answer.refusal().is_none())
        && obstacles.into_iter().find(|(met, _)| *met).map(|(_, why)| cx.out.sampled(why)).is_none()
}
