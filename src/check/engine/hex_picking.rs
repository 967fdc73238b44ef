//! `hex-picking`, of a whole engine: its hit lies on the tile that it names, and the ray has not plainly met another
//! before.

use std::collections::BTreeMap;

use glam::DVec3;

use super::comparing::{distance, has_its_meshes, is_usable, other_hit, pixel_slack};
use crate::{
    check::prelude::*,
    oracle::{
        rays,
        tiles::{PARTS, TileModel},
    },
};

const MOVABLE: &str = "picks among tiles whose position may depend on the mesher or on rounding";

#[derive(Default)]
pub(crate) struct HexPicking {
    /// The reference's cast, its tiles, and how far along the ray those are complete.
    cast: Option<(Ray, TileModel, f64)>,
    labels: BTreeMap<Hex, String>,
}

impl HexPicking {
    /// `None` unless the answer has a label, of a tile that the log has fixed.
    fn judge_label(&self, ray: &Ray, answer: &Answer) -> Option<Option<Finding>> {
        let (given, hex) = answer.label.as_ref().zip(answer.hex).filter(|_| answer.hit != Some(false))?;
        let own = self.labels.get(&hex).map_or("", String::as_str);
        // Other tiles may have labels of the engine's own, but not another tile's.
        let is_known = self.labels.contains_key(&hex)
            || self.labels.values().any(|label| !label.is_empty() && label == given);
        let [expected, actual] = [own, given].map(|label| format!("{:?} at hex {hex}", clipped(label, 80)));
        let finding = Finding::new(Code::HexLabel, Place::Ray(*ray), expected, actual);
        is_known.then(|| (own != given).then(|| finding.evidence(|evidence| evidence.field = Some("label"))))
    }
}

impl Check for HexPicking {
    #[expect(clippy::wildcard_enum_match_arm, reason = "over events")]
    fn observe(&mut self, event: &Event<'_>, cx: &mut Context<'_>) -> Called<()> {
        match *event {
            Event::Began(_) => self.cast = None,
            Event::CastTiles { ray, walked, columns, hit } => {
                let known = walked.last().filter(|_| hit.is_some()).map_or(f64::INFINITY, |last| last.exit);
                let tile_model = TileModel::new(cx.setup.header(), ray.from, columns);
                self.cast = Some((*ray, tile_model, known));
            }
            Event::Answered { op: Op::Tile(tile), right, .. } if right.refusal().is_none() => {
                self.labels.insert(tile.hex, tile.label.clone());
            }
            Event::Answered { op, answer, right, settled } => {
                let Some((ray, tile_model, known)) = self.cast.take() else { return Ok(()) };
                let answered = distance(&ray, answer);
                if !is_usable([answer, right], answered.is_some(), settled, cx) {
                    return Ok(());
                } else if cx.mirror.whole.has_crashed {
                    return cx.out.skip(AFTER_CRASH);
                }
                let label = self.judge_label(&ray, answer);
                let is_mislabelled = matches!(label, Some(Some(_)));
                label.into_iter().for_each(|finding| cx.out.judge(finding));
                if let Some((given, distance)) =
                    answer.point.zip(answer.distance).filter(|_| answer.hit != Some(false))
                {
                    let point = ray.from.plus(ray.dir.map(|axis| axis * distance));
                    let reach = rays::tolerance(distance) + cx.slack() + pixel_slack(op, right, cx);
                    if given.minus(point).iter().any(|off| off.abs() > reach) {
                        let finding = Finding::new(Code::HexPoint, Place::Ray(ray), point, given);
                        return cx
                            .out
                            .conclude(Some(finding.evidence(|evidence| evidence.field = Some("point"))));
                    }
                }
                if is_mislabelled || !has_its_meshes(cx) {
                    return Ok(());
                }
                // A tile on smooth terrain is as high as the mesher makes that.
                let is_movable = cx.slack() == 0.0 || !cx.setup.header().is_cubes();
                if tile_model.is_partial() || (is_movable && !cx.state.drawn.is_empty()) {
                    return cx.out.skip(MOVABLE);
                }
                let (answered, dir, slack) = (answered.flatten(), DVec3::from(ray.dir), cx.slack());
                let astray = answered.zip(answer.hex).is_some_and(|(distance, hex)| {
                    let mut parts =
                        PARTS.into_iter().filter(|part| answer.part.is_none_or(|named| named == *part));
                    distance <= known
                        && !parts.any(|part| tile_model.is_on(hex, part, dir * distance, distance, slack))
                });
                let reach = 0.0..=ray.max + rays::tolerance(ray.max) + slack;
                cx.out.judge(if answered.is_some_and(|distance| !reach.contains(&distance)) {
                    Some(other_hit(Code::HexLength, &ray, right.distance, answered))
                } else if astray {
                    Some(other_hit(Code::HexPart, &ray, right.distance, answered))
                } else {
                    let nearer =
                        rays::overlooked(&ray, answered, slack, |start| tile_model.first(start, dir));
                    nearer.map(|nearer| other_hit(Code::HexMissed, &ray, Some(nearer), answered))
                });
            }
            _ => {}
        }
        Ok(())
    }
}
