//! Part of `freshness`: redig's own driver calls the stages as the log says, and answers what they gave.
//!
//! The other checks judge a stage by the input that it got, so none of them would see a wrong input.

mod answers;
mod choices;
mod digests;
mod loading;
mod totals;

use self::{answers::Answers, choices::Choices, loading::Loading, totals::Recount};
use crate::{
    check::{prelude::*, run::Findings},
    oracle::view,
};

/// In a larger tree, a leaf is not looked up by its key.
const FEW_LEAVES: usize = 256;

/// What differs, with what was expected and what was found.
type Wrong = (&'static str, String, String);

fn differs<T: PartialEq + std::fmt::Debug>(what: &'static str, expected: T, actual: T) -> Option<Wrong> {
    // By their text too, since NaN is not equal to itself.
    let [expected, actual] =
        (expected != actual).then(|| [expected, actual].map(|value| format!("{value:?}")))?;
    (expected != actual)
        .then(|| (what, clipped(&expected, 400).to_string(), clipped(&actual, 400).to_string()))
}

#[derive(Default)]
pub(super) struct Driver {
    answers: Answers,
    loading: Loading,
    choices: Choices,
    totals: Recount,
    /// Of the operation that is running.
    frame: Frame,
    ray: Option<Ray>,
    /// Those of the field and of the meshes, where they were worked out.
    digests: [Option<u64>; 2],
}

/// Whether a stage was given the log's ray.
fn same_ray(logged: &Ray, given: &Ray) -> Option<Wrong> {
    let is_along = view::direction(logged.dir).is_none_or(|unit| unit.distance(given.dir.into()) <= 1e-9);
    differs("ray", (logged.from, logged.max), (given.from, given.max))
        .or_else(|| differs("ray's direction", logged.dir, given.dir).filter(|_| !is_along))
}

/// Whether the ray through a pixel ends in the far plane.
fn ends_far(camera: &Camera, given: &Ray) -> Option<Wrong> {
    let depth = given.max * view::direction(camera.look)?.dot(given.dir.into());
    let is_plain = given.max < 1e6 * camera.far && (1e-100..1e100).contains(&given.max);
    differs("pick's depth", camera.far, depth).filter(|_| is_plain && (depth / camera.far - 1.0).abs() > 1e-6)
}

impl Driver {
    #[expect(clippy::wildcard_enum_match_arm, reason = "over events")]
    fn judge_input(&mut self, event: &Event<'_>, cx: &Context<'_>) -> Option<Wrong> {
        match *event {
            Event::Began(op) => {
                self.frame = if let Op::Frame(frame) = op { *frame } else { Frame::default() };
                self.ray = if let Op::Ray(ray) | Op::HexRay(ray) = op { Some(*ray) } else { None };
                // A finding is kept as text.
                let place = op.place().filter(|place| place.cell().is_some())?;
                return differs(
                    "place as it is read back",
                    place.0.map(Some),
                    place.0.map(|axis| axis.to_string().parse().ok()),
                );
            }
            Event::Taken { camera, budget, chunks } => {
                // Another queue may stop short of its budget.
                let due = cx.state.queued.len().min(usize::try_from(budget.max(1)).unwrap_or(usize::MAX));
                return differs(
                    "frame's camera and budget",
                    (cx.mirror.camera.at, self.frame.chunks),
                    (camera, budget),
                )
                .or_else(|| {
                    differs("number of chunks taken", due, chunks.len())
                        .filter(|_| !cx.engine.owns(Role::Queue))
                });
            }
            Event::Ended { op: Op::Leaf(leaf), answer }
                if answer.refusal().is_none() && cx.state.leaves.len() <= FEW_LEAVES =>
            {
                let held = cx
                    .state
                    .leaves
                    .values()
                    .find(|(owner, _)| matches!(owner, Owner::Key(key) if *key == leaf.key));
                return differs(
                    "leaf's box",
                    leaf.bounds().filter(Aabb::is_valid),
                    held.map(|(_, bounds)| *bounds),
                );
            }
            Event::Started { delay, .. } => return differs("job's delay", self.frame.delay, delay),
            Event::Uploaded { budget, .. } => return differs("upload's budget", self.frame.upload, budget),
            Event::Culled { camera, .. } | Event::Unprojected { camera, .. } => {
                return differs("camera", &cx.mirror.camera, camera);
            }
            Event::Cast { ray, .. } | Event::CastCubes { ray, .. } | Event::CastTiles { ray, .. } => {
                return match &self.ray {
                    Some(logged) => same_ray(logged, ray),
                    // Another picker's direction is not the one that the length was worked out for.
                    None => ends_far(&cx.mirror.camera, ray).filter(|_| !cx.engine.owns(Role::Picker)),
                };
            }
            Event::Ended { op: Op::Crash, .. } => {
                let saves = &cx.mirror.saves;
                return differs(
                    "number of operations that a crash restores",
                    Some(saves.due),
                    saves.restored,
                );
            }
            _ => {}
        }
        None
    }

    /// It counts no judgement that holds: those say nothing of the engine.
    pub(super) fn observe(&mut self, event: &Event<'_>, cx: &mut Context<'_>) -> Called<()> {
        if let Event::Finished = event {
            self.digests = [
                if cx.engine.owns(Role::Field) { None } else { digests::of_field(cx)? },
                digests::of_meshes(cx),
            ];
        }
        let wrong = [
            self.judge_input(event, cx),
            self.loading.judge(event, cx),
            self.answers.judge(event, cx),
            self.totals.judge(event),
            self.choices.judge(event, self.ray.as_ref(), cx)?,
        ];
        report(wrong.into_iter().flatten().next(), cx.out);
        Ok(())
    }

    pub(super) fn conclude(&self, cx: &mut RerunContext<'_>) {
        let given = cx.digests.map_or([None; 2], |digests| [Some(digests.field), Some(digests.mesh)]);
        let mut pairs = self.digests.into_iter().zip(given);
        report(pairs.find_map(|(right, given)| differs("digest", right?, given?)), cx.out);
    }
}

fn report(wrong: Option<Wrong>, out: &mut Findings) {
    if let Some((what, expected, actual)) = wrong {
        let finding = Finding::new(Code::FreshnessDriver, Place::Op(out.at.op), expected, actual);
        out.judge(Some(finding.detail(format!(": the {what} is wrong")).symptom(Symptom::Downstream)));
    }
}

#[cfg(test)]
mod tests {
    use super::differs;

    #[test]
    fn a_difference_counts_however_late_it_comes_and_nan_is_none() {
        assert!(differs("list", ([0; 500], 1), ([0; 500], 2)).is_some());
        assert!(differs("number", f64::NAN, f64::NAN).is_none());
    }
}
