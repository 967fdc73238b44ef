//! `picking`, of a whole engine: its hit lies near the reference's surface, and the ray has not plainly met that before.

use glam::{DVec2, DVec3};

use super::comparing::{comparable, distance, other_hit, slack};
use crate::{
    check::prelude::*,
    oracle::{
        exact,
        hexes::HexModel,
        rays::{self, Triangle},
    },
};

/// A sample this near zero may have either sign in an engine that rounds otherwise.
const NEAR_ZERO: f64 = 0.01;
const NO_SURFACE: &str = "the hit is where the field has no surface";

#[derive(Default)]
pub(crate) struct Picking {
    /// The reference's cast, with the triangles as offsets from the ray's start.
    cast: Option<(Ray, Vec<Triangle>)>,
}

/// Whether a right engine can have a surface at a point.
fn may_have_surface(point: Position, cx: &mut Context<'_>) -> Called<bool> {
    let Some(cell) = point.cell().filter(|cell| cell.in_world()) else { return Ok(false) };
    let (reach, around) = (slack(cx) + rays::tolerance(0.0), Region::from(cell).grown(2, 3));
    let chunks = exact::chunks(cx.chunk_size(), around);
    let meshes =
        chunks.filter_map(|chunk| Some((cx.state.drawn.get(&chunk)?, cx.setup.grid().origin(chunk))));
    let mut triangles = meshes.flat_map(|(mesh, origin)| rays::triangles(mesh, origin, point));
    let doubt = NEAR_ZERO + cx.declared().tolerance.density;
    if triangles.any(|triangle| rays::near(DVec3::ZERO, triangle, reach)) {
        return Ok(true);
    }
    let samples = cx.stages.field.samples(Region::from(cell).grown(1, 2))?;
    Ok(samples.values().iter().any(|value| f64::from(value.abs()) <= doubt))
}

/// A field of a hit that does not go with its distance. Its normal is another mesher's, and is not judged.
fn inconsistent(ray: &Ray, answer: &Answer, distance: f64, cx: &Context<'_>) -> Option<Finding> {
    let point = ray.from.plus(ray.dir.map(|axis| axis * distance));
    let reach = rays::tolerance(distance) + slack(cx);
    let (grid, hex_model) = (cx.setup.grid(), HexModel::new(cx.setup.header()));
    let holds = |chunk: &Chunk| {
        let cells = grid.cells(*chunk).grown(0, 1);
        Aabb::new(cells.min, cells.max).grown(reach).touches(&Aabb::new(point, point))
    };
    let near = |given: &Position| given.minus(point).iter().all(|off| off.abs() <= reach);
    let is_over = |hex: &Hex| hex_model.holds(*hex, point, DVec2::ZERO, reach);
    let wrong = [
        answer.point.filter(|given| !near(given)).map(|given| ("point", given.to_string())),
        answer.chunk.filter(|chunk| !holds(chunk)).map(|chunk| ("chunk", chunk.to_string())),
        answer.hex.filter(|hex| !is_over(hex)).map(|hex| ("hex", hex.to_string())),
    ];
    let (field, given) = wrong.into_iter().flatten().next()?;
    let expected = format!("one that holds {point}");
    let finding = Finding::new(Code::PickingPoint, Place::Ray(*ray), expected, format!("{field} {given}"));
    Some(finding.evidence(|evidence| evidence.field = Some(field)))
}

impl Check for Picking {
    #[expect(clippy::wildcard_enum_match_arm, reason = "over events")]
    fn observe(&mut self, event: &Event<'_>, cx: &mut Context<'_>) -> Called<()> {
        match *event {
            Event::Began(_) => self.cast = None,
            Event::Cast { ray, candidates, .. } => {
                let triangles =
                    candidates.iter().flat_map(|drawn| rays::triangles(drawn.mesh, drawn.origin, ray.from));
                self.cast = Some((*ray, triangles.collect()));
            }
            Event::Answered { answer, right, settled, .. } => {
                let Some((ray, triangles)) = self.cast.take() else { return Ok(()) };
                let answered = distance(&ray, answer);
                if !comparable([answer, right], answered.is_some(), settled, cx) {
                    return Ok(());
                }
                let (answered, slack) = (answered.flatten(), slack(cx));
                let reach = 0.0..=ray.max + rays::tolerance(ray.max) + slack;
                let at = |distance: f64| ray.from.plus(ray.dir.map(|axis| axis * distance));
                let first = |start| rays::first(start, ray.dir.into(), &triangles);
                let wrong = |code: Code, right: Option<f64>| other_hit(code, &ray, right, answered);
                let finding = if answered.is_some_and(|distance| !reach.contains(&distance)) {
                    Some(wrong(Code::PickingLength, right.distance))
                } else if let Some(distance) = answered
                    && !may_have_surface(at(distance), cx)?
                {
                    Some(wrong(Code::PickingOffSurface, right.distance).message(NO_SURFACE))
                } else if let Some(nearer) = rays::overlooked(&ray, answered, slack, first) {
                    Some(
                        wrong(Code::PickingMissed, Some(nearer))
                            .message("the ray passed through the surface"),
                    )
                } else {
                    answered.and_then(|distance| inconsistent(&ray, answer, distance, cx))
                };
                cx.out.judge(finding);
            }
            _ => {}
        }
        Ok(())
    }
}
