//! Comparing an answer with what an `expect` or a `saw` line claims of it.

use std::collections::BTreeSet;

use glam::{DVec2, DVec3};
use serde::Serialize;

use crate::{
    check::prelude::*,
    oracle::{
        exact,
        hexes::HexModel,
        rays,
        tiles::{PARTS, TileModel},
    },
};

/// The operation that claims refer to.
pub(super) struct Subject {
    pub name: &'static str,
    pub line: u64,
    pub stage: Stage,
    pub place: Place,
    pub answer: Answer,
    /// Whether it asks what is drawn.
    pub drawn: bool,
    pub tiles: Option<(Ray, Vec<Column>)>,
    /// The ray, if it was cast at cubes.
    pub at_cubes: Option<Ray>,
}

/// Which of two lists may hold more than the other.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Larger {
    #[default]
    Neither,
    Claim,
    Answer,
}

/// How a claim and an answer may differ and still agree.
#[derive(Clone, Copy, Default)]
pub(super) struct Allowed {
    pub dirty: Larger,
    /// For `chunks` and `keys`.
    pub found: Larger,
    /// Whether they may be two of several tied hits.
    pub ties: bool,
    /// Whether the claim was recorded. Recorders fill in the other fields of a miss or a refusal with anything.
    pub recorded: bool,
    /// Added to the claim's `within`.
    pub slack: f64,
}

/// A field that differs: its name, the claim and the answer.
pub(super) type Mismatch = (&'static str, String, String);

fn compare<T: Serialize>(
    name: &'static str,
    claim: &Option<T>,
    answer: &Option<T>,
    same: impl Fn(&T, &T) -> bool,
) -> Option<Mismatch> {
    let show =
        |value: &T| format!("{name} {}", clipped(&serde_json::to_string(value).unwrap_or_default(), 200));
    let claim = claim.as_ref().filter(|claim| !answer.as_ref().is_some_and(|answer| same(claim, answer)))?;
    Some((name, show(claim), answer.as_ref().map_or(format!("no {name}"), show)))
}

fn same_set<T: Ord>(claim: &[T], answer: &[T], larger: Larger) -> bool {
    let (claim, answer) = (BTreeSet::from_iter(claim), BTreeSet::from_iter(answer));
    match larger {
        Larger::Neither => claim == answer,
        Larger::Claim => claim.is_superset(&answer),
        Larger::Answer => answer.is_superset(&claim),
    }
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
        let chunks = exact::chunks(self.cx.chunk_size(), Region::from(cell).grown(1, 1));
        let meshes = chunks.filter_map(|chunk| Some((chunk, self.cx.state.drawn.get(&chunk)?)));
        let all = meshes.flat_map(|(chunk, mesh)| {
            rays::triangles(mesh, self.cx.setup.grid().origin(chunk), point)
                .map(move |triangle| (chunk, triangle))
        });
        all.filter(|(_, triangle)| rays::near(DVec3::ZERO, *triangle, rays::tolerance(0.0) + self.cx.slack()))
            .map(|(chunk, triangle)| (chunk, rays::normal(triangle)))
            .collect()
    }

    /// Whether a drawn vertex within a cell's diagonal of the hit has a material. Meshers blend those in their own ways.
    fn material(&self, name: &str) -> bool {
        let Some((point, cell)) = self.subject.answer.point.and_then(|point| Some((point, point.cell()?)))
        else {
            return false;
        };
        let number = self.cx.setup.palette().number(name);
        exact::chunks(self.cx.chunk_size(), Region::from(cell).grown(2, 2)).any(|chunk| {
            let point = DVec3::from(point.minus(self.cx.setup.grid().origin(chunk).into()));
            let mut vertices = self
                .cx
                .state
                .drawn
                .get(&chunk)
                .into_iter()
                .flat_map(|mesh| mesh.positions.iter().zip(&mesh.material));
            vertices.any(|(vertex, own)| {
                Some(*own) == number && point.distance(vertex.map(f64::from).into()) <= 1.75
            })
        })
    }

    fn tile(&self, hex: Option<Hex>, part: Option<Part>) -> bool {
        let Answer { point: Some(point), distance: Some(distance), hex: own, .. } = self.subject.answer
        else {
            return false;
        };
        let Some(hex) = hex.or(own) else { return false };
        let (header, slack) = (self.cx.setup.header(), self.cx.slack());
        let Some((ray, columns)) = &self.subject.tiles else {
            return HexModel::new(header).holds(hex, point, DVec2::ZERO, rays::tolerance(0.0) + slack);
        };
        let parts = part.map_or(PARTS.to_vec(), |part| vec![part]);
        let tile_model = TileModel::new(header, ray.from, columns);
        parts
            .into_iter()
            .any(|part| tile_model.is_on(hex, part, point.minus(ray.from).into(), distance, slack))
    }
}

pub(super) fn mismatch(
    claim: &Answer,
    subject: &Subject,
    allowed: Allowed,
    cx: &Context<'_>,
) -> Option<Mismatch> {
    let Allowed { dirty, found, ties: may_tie, recorded, slack } = allowed;
    // The oracle of cubes knows their ties.
    let may_tie = may_tie && subject.at_cubes.is_none();
    let (answer, within, ties) =
        (&subject.answer, claim.within.unwrap_or(0.01) + slack, Ties { subject, cx });
    let close = |a: &f64, b: &f64| (a - b).abs() <= within;
    let all_close = |a: [f64; 3], b: [f64; 3]| a.iter().zip(&b).all(|(a, b)| close(a, b));
    let verdict = compare("refused", &claim.refused, &answer.refused, |a, b| same_verdict(*a, *b));
    let hit = || {
        let (field, claimed, answered) = compare("hit", &claim.hit, &answer.hit, bool::eq)?;
        Some((field, claimed, answer.refusal().map_or(answered, |refused| refused.to_string())))
    };
    if let Some(mismatch) = verdict.or_else(hit) {
        return Some(mismatch);
    }
    if recorded && (claim.hit == Some(false) || claim.refusal().is_some()) {
        return None;
    }
    let other_hex = claim.hex.is_some() && claim.hex != answer.hex;
    let real = |name: &'static str, claim: Option<f64>, answer: Option<f64>| {
        let claim = claim.filter(|claim| !answer.is_some_and(|answer| close(claim, &answer)))?;
        let answered = answer.map_or(format!("no {name}"), |answer| format!("{name} {answer}"));
        Some((name, format!("{name} {claim} ± {within}"), answered))
    };
    let faces = || if may_tie { ties.triangles() } else { Vec::new() };
    let tied_normal =
        |claim| faces().iter().flat_map(|face| face.1).any(|face| all_close(claim, face.into()));
    let tied_chunk = |claim: &Chunk| faces().iter().any(|(chunk, _)| chunk == claim);
    let tied_tile = |part: Option<Part>| may_tie && ties.tile(claim.hex, part);
    let same_part = |a: &Part, b: &Part| (a == b && !other_hex) || tied_tile(claim.part);
    compare_dirty(claim, answer, dirty)
        .or_else(|| real("density", claim.density, answer.density))
        .or_else(|| compare("solid", &claim.solid, &answer.solid, bool::eq))
        .or_else(|| real("offset", claim.offset, answer.offset))
        .or_else(|| real("distance", claim.distance, answer.distance))
        .or_else(|| compare("cell", &claim.cell, &answer.cell, Cell::eq))
        .or_else(|| compare("before", &claim.before, &answer.before, Cell::eq))
        .or_else(|| {
            compare(MATERIAL, &claim.material, &answer.material, |a, b| {
                a == b || (may_tie && ties.material(a))
            })
        })
        .or_else(|| compare("point", &claim.point, &answer.point, |a, b| all_close(a.minus(*b), [0.0; 3])))
        .or_else(|| {
            compare("normal", &claim.normal, &answer.normal, |a, b| all_close(*a, *b) || tied_normal(*a))
        })
        .or_else(|| compare("chunk", &claim.chunk, &answer.chunk, |a, b| a == b || tied_chunk(a)))
        .or_else(|| compare("hex", &claim.hex, &answer.hex, |a, b| a == b || tied_tile(None)))
        .or_else(|| compare("part", &claim.part, &answer.part, same_part))
        .or_else(|| compare("label", &claim.label, &answer.label, |a, b| a == b || other_hex))
        .or_else(|| compare("chunks", &claim.chunks, &answer.chunks, |a, b| same_set(a, b, found)))
        .or_else(|| compare("keys", &claim.keys, &answer.keys, |a, b| same_set(a, b, found)))
}

/// A refusal without a reason matches any.
pub(super) fn same_verdict(a: Refused, b: Refused) -> bool {
    a == b || ([a, b].contains(&Refused::Any) && ![a, b].contains(&Refused::No))
}

pub(super) fn compare_dirty(claim: &Answer, answer: &Answer, larger: Larger) -> Option<Mismatch> {
    let count = |dirty: &Dirty| match dirty {
        Dirty::Chunks(chunks) => chunks.len() as u64,
        Dirty::Count(count) => *count,
    };
    compare("dirty", &claim.dirty, &answer.dirty, |claim, answer| match (claim, answer, larger) {
        (Dirty::Chunks(claim), Dirty::Chunks(answer), _) => same_set(claim, answer, larger),
        (.., Larger::Neither) => count(claim) == count(answer),
        (.., Larger::Claim) => count(claim) >= count(answer),
        (.., Larger::Answer) => count(claim) <= count(answer),
    })
}
