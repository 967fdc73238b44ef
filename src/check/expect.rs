//! `expect`: each field that an `expect` or `saw` line names equals the answer above it, numbers within
//! `within`.
//!
//! A `saw` is another engine's answer, so it may be a superset of `dirty`, `chunks` or `keys`, or any of
//! several tied hits. One of what is drawn is not judged while work is pending, since real workers keep their
//! own time.
//!
//! Catches any fault that changes an answer, such as `diff-noise-ignores-origin`, whose noise `field` does
//! not know.

use std::collections::BTreeSet;

use glam::{DVec2, DVec3};
use serde::Serialize;

use super::{Check, Context, Place, refusal::stage_of, violation::Finding};
use crate::{
    log::{Answer, Dirty, Op, Part, Ray, Refused},
    oracle::{exact, hexes::Honeycomb, rays, tiles::Board},
    space::{Cell, Chunk, Hex, Region},
    stage::{Column, Event, Stage},
};

/// The operation that claims refer to.
struct Subject {
    name: &'static str,
    line: u64,
    stage: Stage,
    place: Place,
    answer: Answer,
    /// Whether it asks what is drawn.
    drawn: bool,
    tiles: Option<(Ray, Vec<Column>)>,
}

#[derive(Default)]
pub(super) struct Expect {
    subject: Option<Subject>,
    tiles: Option<(Ray, Vec<Column>)>,
}

/// A field that differs: its name, the claim and the answer.
type Mismatch = (&'static str, String, String);

fn compare<T: Serialize>(
    name: &'static str,
    claim: &Option<T>,
    answer: &Option<T>,
    same: impl Fn(&T, &T) -> bool,
) -> Option<Mismatch> {
    let show = |value: &T| {
        let text = serde_json::to_string(value).unwrap_or_default();
        format!(
            "{name} {}{}",
            &text[..text.floor_char_boundary(200)],
            if text.len() > 200 { "..." } else { "" }
        )
    };
    let claim = claim.as_ref().filter(|claim| !answer.as_ref().is_some_and(|answer| same(claim, answer)))?;
    Some((name, show(claim), answer.as_ref().map_or(format!("no {name}"), show)))
}

fn same_set<T: Ord>(claim: &[T], answer: &[T], superset: bool) -> bool {
    let (claim, answer) = (BTreeSet::from_iter(claim), BTreeSet::from_iter(answer));
    claim == answer || (superset && claim.is_superset(&answer))
}

/// The other answers that are as right for a hit.
struct Ties<'a, 'b> {
    subject: &'a Subject,
    cx: &'a Context<'b>,
}

impl Ties<'_, '_> {
    /// The chunks and normals of the drawn triangles through the hit.
    fn triangles(&self) -> Vec<(Chunk, Option<DVec3>)> {
        let Some((point, cell)) = self.subject.answer.point.and_then(|point| Some((point, point.cell()?)))
        else {
            return Vec::new();
        };
        let chunks = exact::chunk_range(self.cx.chunk_size(), Region::from(cell).grown(1, 1))
            .cells()
            .map(|Cell(chunk)| Chunk(chunk));
        let meshes = chunks.filter_map(|chunk| Some((chunk, self.cx.mirror.drawn.get(&chunk)?)));
        let all = meshes.flat_map(|(chunk, mesh)| {
            rays::triangles(mesh, self.cx.setup.grid().origin(chunk), point)
                .map(move |triangle| (chunk, triangle))
        });
        all.filter(|(_, triangle)| rays::near(DVec3::ZERO, *triangle, rays::tolerance(0.0)))
            .map(|(chunk, triangle)| (chunk, rays::normal(triangle)))
            .collect()
    }

    fn tile(&self, hex: Option<Hex>, part: Option<Part>) -> bool {
        let (Answer { point: Some(point), distance: Some(distance), .. }, header) =
            (&self.subject.answer, self.cx.setup.header())
        else {
            return false;
        };
        let Some(hex) = hex.or(self.subject.answer.hex) else { return false };
        let Some((ray, columns)) = &self.subject.tiles else {
            return Honeycomb::new(header).holds(hex, *point, DVec2::ZERO, rays::tolerance(0.0));
        };
        let parts = part
            .map_or(vec![Part::Top, Part::Side, Part::Plant, Part::Edge, Part::Corner], |part| vec![part]);
        let board = Board::new(Honeycomb::new(header), header.inset, ray.from, columns);
        parts.into_iter().any(|part| board.is_on(hex, part, point.minus(ray.from).into(), *distance))
    }
}

fn mismatch(claim: &Answer, subject: &Subject, lenient: bool, cx: &Context<'_>) -> Option<Mismatch> {
    let (answer, within, ties) = (&subject.answer, claim.within.unwrap_or(0.01), Ties { subject, cx });
    let close = |a: &f64, b: &f64| (a - b).abs() <= within;
    let all_close = |a: [f64; 3], b: [f64; 3]| a.iter().zip(&b).all(|(a, b)| close(a, b));
    let same_verdict = |a: &Refused, b: &Refused| a == b || (*a == Refused::Any && *b != Refused::No);
    let verdict = compare("refused", &claim.refused, &answer.refused, same_verdict);
    let hit = || {
        let (field, claimed, answered) = compare("hit", &claim.hit, &answer.hit, bool::eq)?;
        Some((field, claimed, answer.refusal().map_or(answered, |refused| refused.to_string())))
    };
    if let Some(mismatch) = verdict.or_else(hit) {
        return Some(mismatch);
    }
    // Recorders fill in the other fields of a miss or a refusal with whatever they have.
    if lenient && (claim.hit == Some(false) || claim.refusal().is_some()) {
        return None;
    }
    let other_hex = claim.hex.is_some() && claim.hex != answer.hex;
    let real = |name: &'static str, claim: Option<f64>, answer: Option<f64>| {
        let claim = claim.filter(|claim| !answer.is_some_and(|answer| close(claim, &answer)))?;
        Some((
            name,
            format!("{name} {claim} ± {within}"),
            answer.map_or(format!("no {name}"), |answer| format!("{name} {answer}")),
        ))
    };
    compare_dirty(claim, answer, lenient)
        .or_else(|| real("density", claim.density, answer.density))
        .or_else(|| compare("solid", &claim.solid, &answer.solid, bool::eq))
        .or_else(|| real("offset", claim.offset, answer.offset))
        .or_else(|| real("distance", claim.distance, answer.distance))
        .or_else(|| compare("point", &claim.point, &answer.point, |a, b| all_close(a.minus(*b), [0.0; 3])))
        .or_else(|| {
            let tied = |claim: [f64; 3]| {
                ties.triangles()
                    .iter()
                    .any(|(_, normal)| normal.is_some_and(|normal| all_close(claim, normal.into())))
            };
            compare("normal", &claim.normal, &answer.normal, |a, b| {
                all_close(*a, *b) || (lenient && tied(*a))
            })
        })
        .or_else(|| {
            compare("chunk", &claim.chunk, &answer.chunk, |a, b| {
                a == b || (lenient && ties.triangles().iter().any(|(chunk, _)| chunk == a))
            })
        })
        .or_else(|| {
            compare("hex", &claim.hex, &answer.hex, |a, b| a == b || (lenient && ties.tile(claim.hex, None)))
        })
        .or_else(|| {
            compare("part", &claim.part, &answer.part, |a, b| {
                (a == b && !other_hex) || (lenient && ties.tile(claim.hex, claim.part))
            })
        })
        .or_else(|| compare("label", &claim.label, &answer.label, |a, b| a == b || other_hex))
        .or_else(|| compare("chunks", &claim.chunks, &answer.chunks, |a, b| same_set(a, b, lenient)))
        .or_else(|| compare("keys", &claim.keys, &answer.keys, |a, b| same_set(a, b, lenient)))
}

fn compare_dirty(claim: &Answer, answer: &Answer, superset: bool) -> Option<Mismatch> {
    compare("dirty", &claim.dirty, &answer.dirty, |claim, answer| match (claim, answer) {
        (Dirty::Chunks(claim), Dirty::Chunks(answer)) => same_set(claim, answer, superset),
        (Dirty::Count(claim), Dirty::Chunks(answer)) => {
            *claim == answer.len() as u64 || (superset && *claim > answer.len() as u64)
        }
        (_, Dirty::Count(_)) => false,
    })
}

fn judge(claim: &Answer, saw: bool, subject: &Subject, cx: &mut Context<'_>) {
    if saw && subject.drawn && cx.mirror.pending(cx.stages) {
        return cx.out.sampled("a `saw` of what is drawn is not judged while work is pending");
    }
    let finding = mismatch(claim, subject, saw, cx).map(|(field, claimed, answered)| {
        let (Subject { name, line, .. }, stage) =
            (subject, if field == "dirty" { Stage::Mark } else { subject.stage });
        let (message, expected, actual) = if saw {
            (
                format!("the recording engine left the right `{field}` at the `{name}` of line {line}"),
                answered,
                claimed,
            )
        } else {
            (format!("the `{name}` of line {line} answered another `{field}`"), claimed, answered)
        };
        Finding::new(stage, subject.place.clone(), message, expected, actual).symptom()
    });
    cx.out.judge(finding);
}

impl Check for Expect {
    fn observe(&mut self, event: &Event<'_>, cx: &mut Context<'_>) {
        match *event {
            Event::CastTiles { ray, columns, .. } => self.tiles = Some((*ray, columns.to_vec())),
            Event::Ended { op: Op::Note(_), .. } => {}
            Event::Ended { op: op @ (Op::Expect(claim) | Op::Saw(claim)), .. } => {
                self.subject.iter().for_each(|subject| judge(claim, matches!(op, Op::Saw(_)), subject, cx));
            }
            Event::Ended { op, answer } => {
                let place = match op {
                    Op::Probe(probe) => Place::Cell(probe.cell),
                    Op::Ray(ray) | Op::HexRay(ray) => Place::Ray(*ray),
                    Op::Mark(region) | Op::Load(region) | Op::Unload(region) => Place::Region(*region),
                    _ => Place::Op(op.name()),
                };
                let drawn =
                    op.is_query() && !matches!(op, Op::Probe(_)) && answer.refused == Some(Refused::No);
                let (name, line, tiles) = (op.name(), cx.out.line, self.tiles.take());
                self.subject = Some(Subject {
                    name,
                    line,
                    stage: stage_of(op),
                    place,
                    answer: answer.clone(),
                    drawn,
                    tiles,
                });
            }
            _ => {}
        }
    }
}
