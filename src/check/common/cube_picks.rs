//! Judging a pick of cubes, whether a picker, a whole engine or a recording gave it.

use crate::{
    check::{Code, Place, Value, run::Finding},
    log::{Answer, Ray},
    oracle::cube_picks::{Scene, Verdict},
    stage::{Setup, WorldState},
};

/// The cubes as they were last drawn. A picker is told that all else is air.
pub(crate) fn drawn<'a>(setup: &'a Setup, state: &'a WorldState, slack: f64) -> Scene<'a> {
    Scene { setup, cubes: &state.cubes, loaded: None, slack, along: 0.0 }
}

/// The same for an engine that has cubes of its own where none are loaded.
pub(crate) fn loaded<'a>(setup: &'a Setup, state: &'a WorldState, slack: f64) -> Scene<'a> {
    Scene { loaded: Some(&state.loaded), ..drawn(setup, state, slack) }
}

/// The finding, if the pick is wrong, or else why it was not judged.
pub(crate) fn judge(scene: &Scene<'_>, ray: &Ray, answer: &Answer) -> Result<Option<Finding>, &'static str> {
    let picks = scene.cast(ray);
    match picks.judge(answer) {
        Verdict::Right => Ok(None),
        Verdict::Unjudged(why) => Err(why),
        Verdict::Wrong(code, field) => Ok(Some(wrong(code, field, ray, &picks.plainest(), answer))),
    }
}

pub(crate) fn wrong(code: Code, field: &'static str, ray: &Ray, right: &Answer, actual: &Answer) -> Finding {
    let shown = if matches!(field, "cell" | "before") { field } else { "hit" };
    let at_edge = right.distance.is_some_and(|distance| is_at_edge(ray, distance));
    Finding::new(code, Place::Ray(*ray), in_words(right), in_words(actual))
        .values([right, actual].map(|answer| Value::of(answer, shown)))
        .evidence(|evidence| (evidence.field, evidence.sample) = (Some(field), right.cell))
        .evidence(|evidence| evidence.at_edge = at_edge.then_some(true))
}

/// Within a hundredth of a cell. The ray's direction has length 1.
fn is_at_edge(ray: &Ray, distance: f64) -> bool {
    let point = ray.from.plus(ray.dir.map(|rate| rate * distance));
    point.0.iter().filter(|axis| (axis.fraction() - 0.5).abs() > 0.49).count() >= 2
}

fn in_words(answer: &Answer) -> String {
    if answer.hit == Some(false) {
        return "a miss".to_owned();
    }
    let parts = [
        answer.distance.map(|distance| format!(" at {distance:.4}")),
        answer.material.as_ref().map(|material| format!(" of {material}")),
        answer.cell.map(|cell| format!(" in cell {cell}")),
        answer.before.map(|before| format!(" from {before}")),
        answer.normal.map(|normal| format!(", normal {normal:?}")),
        answer.point.map(|point| format!(", point {point}")),
        answer.chunk.map(|chunk| format!(", chunk {chunk}")),
    ];
    parts.into_iter().flatten().fold("a hit".to_owned(), |words, part| words + &part)
}
