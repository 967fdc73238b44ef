//! `picking`, of a whole engine of cubes: each field of its pick is that of a cube that the ray may enter first. Those
//! are its own cubes if it shows them, and else the reference's.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;

use super::{
    comparing::{distance, draws_alike, has_its_field, is_usable, pixel_slack},
    picking::inconsistent,
};
use crate::{check::prelude::*, oracle::cube_picks::Scene};

#[derive(Default)]
pub(crate) struct CubePicking {
    /// The reference's, which for a `pick` is the ray through its pixel.
    ray: Option<Ray>,
}

/// Those of the chunks that are wholly loaded, and those chunks.
fn own_cubes(look: &Look, grid: Grid) -> (BTreeMap<Chunk, Cubes>, BTreeSet<Chunk>) {
    let mut cubes = BTreeMap::new();
    for patch in &look.patches {
        for (chunk, cells) in grid
            .chunks(patch.cells)
            .map(|chunk| (chunk, grid.cells(chunk)))
            .filter(|(_, cells)| patch.is_all_loaded(*cells))
        {
            let materials = patch.places(cells).map(|(_, at)| patch.material[at]).collect();
            cubes.extend(Cubes::new(chunk, cells, materials).map(|cubes| (chunk, cubes)));
        }
    }
    let loaded = cubes.keys().copied().collect();
    (cubes, loaded)
}

/// The reference's cubes, as far as a whole engine must have loaded them.
pub(super) fn known_cubes<'a>(slack: f64, cx: &Context<'a>) -> Scene<'a> {
    let loaded = if draws_alike(cx) { &cx.state.loaded } else { &cx.mirror.whole.asked };
    Scene { loaded: Some(loaded), ..cube_picks::drawn(cx.setup, cx.state, slack) }
}

impl Check for CubePicking {
    #[expect(clippy::wildcard_enum_match_arm, reason = "over events")]
    fn observe(&mut self, event: &Event<'_>, cx: &mut Context<'_>) -> Called<()> {
        match *event {
            Event::Began(_) => self.ray = None,
            Event::CastCubes { ray, .. } => self.ray = Some(*ray),
            Event::Answered { op, answer, right, settled } if let Some(ray) = self.ray.take() => {
                let is_complete = answer.fields().any(|field| !["refused", "hex"].contains(&field));
                if !is_usable([answer, right], is_complete, settled, cx) {
                    return Ok(());
                }
                let slack = cx.slack() + pixel_slack(op, right, cx);
                let verdict = if let Some(look) = &cx.mirror.look {
                    let (cubes, loaded) = own_cubes(look, cx.setup.grid());
                    cube_picks::judge(
                        &Scene { setup: cx.setup, cubes: &cubes, loaded: Some(&loaded), slack, along: 0.0 },
                        &ray,
                        answer,
                    )
                } else if has_its_field(cx) {
                    let verdict = cube_picks::judge(&known_cubes(slack, cx), &ray, answer);
                    verdict.map(|finding| finding.map(|finding| finding.symptom(Symptom::Downstream)))
                } else {
                    return Ok(());
                };
                match verdict {
                    Ok(finding) => {
                        let of_hex = || {
                            let hex = Answer { hex: answer.hex, ..Answer::default() };
                            let unit = Ray { dir: DVec3::from(ray.dir).try_normalize()?.into(), ..ray };
                            inconsistent(&unit, &hex, distance(&ray, answer)??, [slack, 0.0], cx)
                        };
                        let finding = finding.or_else(of_hex);
                        cx.out.judge(finding)
                    }
                    Err(why) => cx.out.sampled(why),
                }
            }
            _ => {}
        }
        Ok(())
    }
}
