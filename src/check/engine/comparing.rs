//! Holding a whole engine's answer to that of the reference beside it.

use glam::DVec3;

use crate::check::prelude::*;

/// A cell's diagonal: how far apart two right meshes of one field can lie.
const OTHER_MESHER: f64 = 1.75;

/// How far the engine's surface may lie from the reference's.
pub(super) fn slack(cx: &Context<'_>) -> f64 {
    if cx.slack() > 0.0 { cx.slack() } else { OTHER_MESHER }
}

/// Whether an answer that depends on the field can be judged. If not, that is counted. A verdict that differs is
/// `refusal`'s.
pub(super) fn comparable(answers: [&Answer; 2], complete: bool, settled: bool, cx: &mut Context<'_>) -> bool {
    let obstacles = [(cx.mirror.customized, AFTER_CUSTOM), (!settled, UNSETTLED), (!complete, UNANSWERED)];
    answers.iter().all(|answer| answer.refusal().is_none())
        && obstacles.into_iter().find(|(met, _)| *met).map(|(_, why)| cx.out.sampled(why)).is_none()
}

/// The distance that an answer gives, or `None` for a miss. The outer `None` is an answer that gives neither.
pub(super) fn distance(ray: &Ray, answer: &Answer) -> Option<Option<f64>> {
    let to_point = answer.point.map(|point| DVec3::from(point.minus(ray.from)).length());
    if answer.hit == Some(false) { Some(None) } else { answer.distance.or(to_point).map(Some) }
}

pub(super) fn other_hit(code: Code, ray: &Ray, right: Option<f64>, actual: Option<f64>) -> Finding {
    wrong_hit(code, ray, right, actual).symptom(Symptom::Downstream)
}
