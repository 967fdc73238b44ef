//! `picking`, of a whole engine of cubes: each field of its pick is that of a cube that the ray may enter first.

use super::comparing::comparable;
use crate::check::prelude::*;

#[derive(Default)]
pub(crate) struct CubePicking {
    /// The reference's, which for a `pick` is the ray through its pixel.
    ray: Option<Ray>,
}

impl Check for CubePicking {
    #[expect(clippy::wildcard_enum_match_arm, reason = "over events")]
    fn observe(&mut self, event: &Event<'_>, cx: &mut Context<'_>) -> Called<()> {
        match *event {
            Event::Began(_) => self.ray = None,
            Event::CastCubes { ray, .. } => self.ray = Some(*ray),
            Event::Answered { answer, right, settled, .. } if let Some(ray) = self.ray.take() => {
                let is_complete = answer.fields().any(|field| !["refused", "hex"].contains(&field));
                if comparable([answer, right], is_complete, settled, cx) {
                    match cube_picks::judge(&cube_picks::loaded(cx.setup, cx.state, cx.slack()), &ray, answer)
                    {
                        Ok(finding) => cx.out.judge(finding.map(|found| found.symptom(Symptom::Downstream))),
                        Err(why) => cx.out.sampled(why),
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }
}
