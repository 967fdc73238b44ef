//! Holding a whole engine's answer to that of the reference beside it.

use glam::DVec3;

use crate::{check::prelude::*, oracle::voxels::has_formula};

/// A cell's diagonal: how far apart two right meshes of one field can lie.
const OTHER_MESHER: f64 = 1.75;

/// How far the engine's surface may lie from the reference's.
pub(super) fn slack(cx: &Context<'_>) -> f64 {
    OTHER_MESHER + cx.slack()
}

/// Why the reference's field, or what it has loaded, may not be the engine's.
fn unlike_the_reference(cx: &Context<'_>) -> Option<&'static str> {
    let (state, declared) = (&cx.mirror.whole, cx.declared());
    let reasons = [
        (declared.own_field, OWN_FIELD),
        (cx.setup.palette().materials().iter().any(|material| material.moves), "a material moves by itself"),
        (!has_formula(cx.setup), "the engine uses its own noise for this terrain"),
        (cx.mirror.customized, AFTER_CUSTOM),
        (cx.mirror.has_used_tool, "after a `tool`, only the engine knows its field"),
        (!state.is_certain(), AFTER_CRASH),
    ];
    reasons.into_iter().find_map(|(holds, why)| holds.then_some(why))
}

/// Whether the engine draws all the chunks that the reference does.
pub(super) fn draws_alike(cx: &Context<'_>) -> bool {
    let declared = cx.declared();
    !cx.mirror.whole.has_viewed && declared.margin == 0 && declared.columns.is_none() && !declared.needs_load
}

/// Whether an answer can be judged by itself. If not, that is counted. A verdict that differs is `refusal`'s.
pub(super) fn is_usable(answers: [&Answer; 2], complete: bool, settled: bool, cx: &mut Context<'_>) -> bool {
    let obstacles = [(!settled, UNSETTLED), (!complete, UNANSWERED)];
    answers.iter().all(|answer| answer.refusal().is_none())
        && obstacles.into_iter().find(|(met, _)| *met).map(|(_, why)| cx.out.sampled(why)).is_none()
}

/// Whether the engine has the reference's field. If not, that is counted.
pub(super) fn has_its_field(cx: &mut Context<'_>) -> bool {
    unlike_the_reference(cx).map(|why| cx.out.sampled(why)).is_none()
}

/// The same for its field and the chunks that it draws.
pub(super) fn has_its_meshes(cx: &mut Context<'_>) -> bool {
    let has_its_field = has_its_field(cx);
    if has_its_field && !draws_alike(cx) {
        cx.out.sampled("the engine chooses which chunks it draws");
    }
    has_its_field && draws_alike(cx)
}

/// The distance that an answer gives, or `None` for a miss. The outer `None` is an answer that gives neither.
pub(super) fn distance(ray: &Ray, answer: &Answer) -> Option<Option<f64>> {
    let to_point = answer.point.map(|point| DVec3::from(point.minus(ray.from)).length());
    if answer.hit == Some(false) { Some(None) } else { answer.distance.or(to_point).map(Some) }
}

/// How far the engine's ray through a pixel may lie from the reference's, by the time that it hits.
pub(super) fn pixel_slack(op: &Op, right: &Answer, cx: &Context<'_>) -> f64 {
    if let Op::Pick(_) = op { cx.declared().tolerance.angle * right.distance.unwrap_or(0.0) } else { 0.0 }
}

pub(super) fn other_hit(code: Code, ray: &Ray, right: Option<f64>, actual: Option<f64>) -> Finding {
    wrong_hit(code, ray, right, actual).symptom(Symptom::Downstream)
}
