//! `expect`: each field that an `expect` line names equals the answer above it, numbers within `within`. On the
//! reference, so does each that a `saw` names; on another engine a `saw` is only reported.
//!
//! Whichever side is not the reference's may be a superset of `dirty`, `chunks` or `keys`, or any of several tied
//! hits. A `saw` of what is drawn is not judged while work is pending, since real workers keep their own time. An
//! `expect` of a field that a whole engine does not answer has not held, and leaves the replay incomplete.
//!
//! In a world of cubes the same goes for two picks that are both right. What is left free there, such as a ray from inside
//! a cube, is not judged.
//!
//! Catches any fault that changes an answer, such as `diff-noise-ignores-origin`, whose noise `field` does
//! not know.

use std::borrow::Cow;

use glam::DVec3;

use super::{
    claims::{Allowed, Larger, Subject, mismatch},
    comparing::draws_alike,
    cube_picking::known_cubes,
};
use crate::{
    check::{Seen, prelude::*},
    oracle::{cube_picks::Scene, rays},
};

/// A claim's `within` lets a ray pass this far beside a cube at most. The rest of it is room along the ray.
const MAX_ASIDE: f64 = 0.05;

#[derive(Default)]
pub(crate) struct Expect {
    subject: Option<Subject>,
    tiles: Option<(Ray, Vec<Column>)>,
    at_cubes: Option<Ray>,
    /// Whether a whole engine gave the subject's answer before it had settled.
    early: bool,
}

impl Expect {
    fn claimed(&self, claim: &Answer, saw: bool, cx: &mut Context<'_>) -> Called<()> {
        let Some(subject) = &self.subject else { return Ok(()) };
        let Some(claim) = &without_free_lists(claim, saw, cx) else { return cx.out.skip(DIRTY_CUBES) };
        let whole = cx.engine.whole.is_some();
        let known = if whole { answerable(claim, &subject.answer) } else { Some(Cow::Borrowed(&**claim)) };
        let (line, early) = (cx.out.at.line, subject.drawn && whole && self.early);
        let lacking = claim.fields().find(|field| {
            *field != "within" && known.as_ref().is_none_or(|known| known.fields().all(|own| own != *field))
        });
        let claim = match known {
            _ if early => Err(UNSETTLED),
            _ if subject.drawn && saw && cx.mirror.pending(cx.stages)? => {
                Err("a `saw` of drawn geometry is not checked while work is pending")
            }
            known => known.ok_or(UNANSWERED),
        };
        if saw && !cx.engine.own.is_empty() {
            let allowed = Allowed { recorded: true, ..Allowed::default() };
            let differs = claim.ok().map(|claim| mismatch(&claim, subject, allowed, cx));
            let repeated = differs.as_ref().map(Option::is_none);
            let now = differs.flatten().map(|(.., now)| now);
            cx.out.seen.push(Seen { line, repeated, now });
            return Ok(());
        }
        let verdict = claim.map(|claim| judge(&claim, saw, subject, cx));
        if let Ok(Err(why)) = verdict {
            return cx.out.skip(why);
        }
        match (verdict.flatten(), lacking) {
            (Ok(Some(finding)), _) => cx.out.judge(Some(finding)),
            (Err(why), _) if saw => cx.out.sampled(why),
            (Err(why), None) if early => {
                cx.out.unsettled.get_or_insert((line, 0)).1 += 1;
                cx.out.sampled(why);
            }
            (_, Some(field)) => {
                cx.out.unanswered.get_or_insert((line, field, 0)).2 += 1;
                cx.out.sampled(UNANSWERED);
            }
            (_, None) => cx.out.judge(None),
        }
        Ok(())
    }
}

/// The part of a claim that a whole engine's answer decides. A miss or a refusal decides all of it: it has no
/// distance, and marks no chunk.
fn answerable<'a>(claim: &'a Answer, answer: &Answer) -> Option<Cow<'a, Answer>> {
    if answer.hit == Some(false) || answer.refusal().is_some() {
        Some(Cow::Borrowed(claim))
    } else {
        claim.known_to(answer).map(Cow::Owned)
    }
}

/// A claim without the lists of chunks that each engine of cubes has in its own way, unless that leaves nothing.
fn without_free_lists<'a>(claim: &'a Answer, saw: bool, cx: &mut Context<'_>) -> Option<Cow<'a, Answer>> {
    let is_free = |role: Role| cx.setup.header().is_cubes() && (saw || cx.engine.owns(role));
    let dirty = claim.dirty.is_some() && (is_free(Role::Marker) || is_free(Role::Mesher));
    let chunks = claim.chunks.is_some() && is_free(Role::Mesher);
    if !dirty && !chunks {
        return Some(Cow::Borrowed(claim));
    }
    let rest = Answer { dirty: None, chunks: None, ..claim.clone() };
    let any_left = rest.fields().any(|field| field != "within");
    if any_left {
        cx.out.sampled(DIRTY_CUBES);
    }
    any_left.then_some(Cow::Owned(rest))
}

/// Whether picks of cubes that differ are all right, or why that cannot be told.
fn are_right(scene: &Scene<'_>, ray: &Ray, picks: &[&Answer]) -> Result<bool, &'static str> {
    let verdicts = Vec::from_iter(picks.iter().map(|pick| cube_picks::judge(scene, ray, pick)));
    if verdicts.iter().any(|verdict| matches!(verdict, Ok(Some(_)))) {
        return Ok(false);
    }
    verdicts.into_iter().try_for_each(|verdict| verdict.map(drop)).map(|()| true)
}

/// Why a whole engine may answer otherwise than a claim says, if it may.
#[expect(clippy::wildcard_enum_match_arm, reason = "over places")]
fn left_free(subject: &Subject, claim: &Answer, cx: &Context<'_>) -> Result<(), &'static str> {
    let state = &cx.mirror.whole;
    let may_be_lost = match subject.place {
        Place::Cell(cell) => state.lost.iter().any(|bounds| bounds.grown(-1, -1).contains(cell)),
        Place::Ray(ray) => state.lost.iter().any(|bounds| is_near(&ray, *bounds)),
        _ => !state.lost.is_empty(),
    };
    if may_be_lost || state.is_unknown {
        return Err(AFTER_CRASH);
    }
    let Place::Ray(ray) = subject.place else { return Ok(()) };
    let dir = DVec3::from(ray.dir).normalize_or_zero();
    let cell_of = |hit: &Answer| {
        hit.point.or(hit.distance.map(|distance| ray.from.plus((dir * distance).to_array())))?.cell()
    };
    let is_sure = |cell: Cell| {
        let chunk = cx.setup.grid().chunk_of(cell);
        if draws_alike(cx) { cx.state.loaded.contains(&chunk) } else { state.asked.contains(&chunk) }
    };
    // A hit that the engine has in a chunk of its own, or one that it lacks in a chunk that it need not have.
    let hit = cell_of(&subject.answer).or(cell_of(claim).filter(|_| !draws_alike(cx)));
    match subject.at_cubes.is_none() && hit.is_some_and(|cell| !is_sure(cell)) {
        true => Err("hits in chunks that an engine may or may not have loaded"),
        false => Ok(()),
    }
}

fn is_near(ray: &Ray, cells: Region) -> bool {
    let unit = Ray { dir: DVec3::from(ray.dir).normalize_or_zero().into(), ..*ray };
    rays::surely_crosses(&unit, &Aabb::new(cells.min, cells.max).grown(1.5), 0.0)
}

/// The finding, or why the claim is not judged.
fn judge(
    claim: &Answer,
    saw: bool,
    subject: &Subject,
    cx: &Context<'_>,
) -> Result<Option<Finding>, &'static str> {
    let larger = |role: Role| match (saw, cx.engine.owns(role)) {
        (true, _) => Larger::Claim,
        (_, true) => Larger::Answer,
        _ => Larger::Neither,
    };
    let allowed = Allowed {
        dirty: larger(Role::Marker),
        found: larger(Role::Tree),
        ties: saw || cx.engine.owns(Role::Picker),
        recorded: saw,
        slack: if subject.drawn { cx.slack() } else { cx.declared().tolerance.density },
    };
    let Some((field, claimed, answered)) = mismatch(claim, subject, allowed, cx) else { return Ok(None) };
    if cx.engine.whole.is_some() {
        left_free(subject, claim, cx)?;
    }
    if let Some(ray) = subject.at_cubes.filter(|_| allowed.ties && !["refused", "hex"].contains(&field)) {
        let within = claim.within.unwrap_or(0.01);
        let aside = within.min(MAX_ASIDE);
        let slack = aside + cx.slack();
        let scene = match (saw, &cx.engine.whole) {
            (_, Some(_)) => known_cubes(slack, cx),
            (true, None) => cube_picks::loaded(cx.setup, cx.state, slack),
            (false, None) => cube_picks::drawn(cx.setup, cx.state, slack),
        };
        let scene = Scene { along: within - aside, ..scene };
        // A `saw` is judged only on the reference, whose own pick is left to `picking`.
        if saw && are_right(&scene, &ray, &[claim])? {
            return Ok(None);
        }
        // An `expect` says which of them it wants, so it has not held either.
        if !saw && are_right(&scene, &ray, &[claim, &subject.answer])? {
            return Err("`expect` lines that name a different one of several valid picks");
        }
    }
    let Subject { name, line, place, answer, .. } = subject;
    let value = |answer: &Answer| Value::of(answer, field);
    let finding = if saw {
        let message = format!(
            "the recorded `{field}` differs from the reference engine's, for the `{name}` on line {line}"
        );
        let finding = Finding::new(Code::ExpectSaw, place.clone(), answered, claimed);
        finding.message(message).values([answer, claim].map(value))
    } else {
        let message = format!("the `{name}` on line {line} returned an unexpected `{field}`");
        let finding = Finding::new(Code::ExpectAnswer, place.clone(), claimed, answered);
        finding.message(message).values([claim, answer].map(value))
    };
    let symptom = match field {
        "refused" => Symptom::Verdict,
        "keys" => Symptom::Objects,
        _ => Symptom::Result,
    };
    let stage = if field == "dirty" { Stage::Mark } else { subject.stage };
    let finding = finding.stage(stage).symptom(symptom);
    Ok(Some(finding.evidence(|evidence| (evidence.op, evidence.field) = (Some(*name), Some(field)))))
}

impl Check for Expect {
    #[expect(clippy::wildcard_enum_match_arm, reason = "over events")]
    fn observe(&mut self, event: &Event<'_>, cx: &mut Context<'_>) -> Called<()> {
        match *event {
            Event::CastTiles { ray, columns, .. } => self.tiles = Some((*ray, columns.to_vec())),
            Event::CastCubes { ray, .. } => self.at_cubes = Some(*ray),
            Event::Ended { op: Op::Note(_), .. } => {}
            Event::Ended { op: op @ (Op::Expect(claim) | Op::Saw(claim)), .. } => {
                self.claimed(claim, matches!(op, Op::Saw(_)), cx)?
            }
            Event::Answered { answer, right, settled, .. } => {
                if let Some(subject) = &mut self.subject {
                    subject.answer = answer.clone();
                    if answer.refusal().is_some() {
                        // A refusal for any reason is taken to be for the right one.
                        let reason = right.refusal().filter(|_| answer.refused == Some(Refused::Any));
                        subject.answer.refused = reason.or(answer.refused);
                        subject.answer.dirty.get_or_insert(Dirty::Chunks(Vec::new()));
                    }
                }
                self.early = !settled;
            }
            Event::Ended { op, answer } => {
                let drawn = op.class() == Class::SceneQuery && answer.refused == Some(Refused::No);
                let (name, line, tiles) = (op.name(), cx.out.at.line, self.tiles.take());
                let (stage, place, answer) = (op.stage(), place(op), answer.clone());
                let at_cubes = self.at_cubes.take();
                self.subject = Some(Subject { name, line, stage, place, answer, drawn, tiles, at_cubes });
            }
            _ => {}
        }
        Ok(())
    }
}
