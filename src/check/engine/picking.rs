//! `picking`, of a whole engine with smooth terrain: its pick is that of its own triangles. If it shows none, its hit lies
//! near the reference's surface, and the ray has not plainly met that before.

use std::collections::BTreeSet;

use glam::{DVec2, DVec3};

use super::comparing::{distance, draws_alike, has_its_field, is_usable, other_hit, pixel_slack, slack};
use crate::{
    check::prelude::*,
    log::listed,
    oracle::{
        exact,
        hexes::HexModel,
        rays::{self, Triangle},
    },
};

/// A sample this near zero may have either sign in an engine that rounds otherwise.
const NEAR_ZERO: f64 = 0.01;
/// In radians: how much further than its vertices' a hit's normal may lean, as the gradient at the hit itself may.
const GRADIENT_ANGLE: f64 = 0.35;
/// Every mesher puts flat ground at its height, so many cells from any edit.
const UNTOUCHED: i64 = 3;
/// A picker may march along its ray in steps of this many cells, and so pass flat ground by as much.
const MARCH: f64 = 0.125;
/// Two hits that are nearer than this, in cells, are on the same side of a surface.
const SAME_SIDE: f64 = 0.25;

#[derive(Default)]
pub(crate) struct Picking {
    /// The reference's cast, with the triangles as offsets from the ray's start.
    cast: Option<(Ray, Vec<Triangle>)>,
    budget: ScanBudget,
}

fn at(ray: &Ray, distance: f64) -> Position {
    ray.from.plus(ray.dir.map(|axis| axis * distance))
}

fn beyond_its_length(ray: &Ray, hit: Option<f64>, slack: f64) -> Option<Finding> {
    let distance =
        hit.filter(|distance| !(-slack..=ray.max + rays::tolerance(ray.max) + slack).contains(distance))?;
    let finding = Finding::new(
        Code::PickingLength,
        Place::Ray(*ray),
        format!("a miss, or a hit from 0 to {}", ray.max),
        outcome(hit),
    );
    Some(finding.values([None, Some(Value::Hit(Some(distance)))]))
}

/// A field of a hit that does not go with its distance. A mesh may reach `stray` cells past its chunk.
pub(super) fn inconsistent(
    ray: &Ray,
    answer: &Answer,
    distance: f64,
    [slack, stray]: [f64; 2],
    cx: &Context<'_>,
) -> Option<Finding> {
    let (point, reach) = (at(ray, distance), rays::tolerance(distance) + slack);
    let (grid, hex_model) = (cx.setup.grid(), HexModel::new(cx.setup.header()));
    let holds = |chunk: &Chunk| {
        let cells = grid.cells(*chunk).grown(0, 1);
        Aabb::new(cells.min, cells.max).grown(reach + stray).touches(&Aabb::new(point, point))
    };
    let near = |given: &Position| given.minus(point).iter().all(|off| off.abs() <= reach);
    let is_over = |hex: &Hex| hex_model.holds(*hex, point, DVec2::ZERO, reach);
    let wrong = [
        answer.point.filter(|given| !near(given)).map(|given| ("point", given.to_string())),
        answer.chunk.filter(|chunk| !holds(chunk)).map(|chunk| ("chunk", chunk.to_string())),
        answer.hex.filter(|hex| !is_over(hex)).map(|hex| ("hex", hex.to_string())),
    ];
    let (field, given) = wrong.into_iter().flatten().next()?;
    let expected = format!("a value that matches the point {point}");
    let finding = Finding::new(Code::PickingPoint, Place::Ray(*ray), expected, format!("{field} {given}"));
    Some(finding.evidence(|evidence| evidence.field = Some(field)))
}

fn wrong_side(ray: &Ray, right: DVec3, given: DVec3) -> Finding {
    let [expected, actual] = [right, given].map(|normal| format!("{:.4?}", (normal + 0.0).to_array()));
    Finding::new(Code::PickingNormalSide, Place::Ray(*ray), expected, actual)
        .evidence(|evidence| evidence.field = Some("normal"))
}

fn judge_own(
    ray: &Ray,
    answer: &Answer,
    hit: Option<f64>,
    look: &Look,
    slack: f64,
    cx: &Context<'_>,
) -> Option<Finding> {
    let meshes = || look.patches.iter().flat_map(|patch| patch.meshes.iter().flatten());
    let triangles =
        Vec::from_iter(meshes().flat_map(|drawn| rays::triangles(&drawn.mesh, drawn.origin, ray.from)));
    let first = |start: DVec3| rays::first(start, ray.dir.into(), &triangles);
    if let Some(nearer) = rays::overlooked(ray, hit, slack, first) {
        return Some(
            wrong_hit(Code::PickingMissed, ray, Some(nearer), hit)
                .message("the ray passed through a triangle that the engine draws"),
        );
    }
    let distance = hit?;
    let (offset, reach) = (DVec3::from(ray.dir) * distance, rays::tolerance(distance) + slack);
    let faces = Vec::from_iter(
        triangles
            .iter()
            .filter(|triangle| rays::near(offset, **triangle, reach))
            .map(|triangle| rays::normal(*triangle)),
    );
    if faces.is_empty() {
        let right = first(DVec3::ZERO).filter(|distance| *distance <= ray.max);
        return Some(
            wrong_hit(Code::PickingOffSurface, ray, right, hit)
                .message("the hit is not on any triangle that the engine draws"),
        );
    }
    if let Some(normal) = answer.normal.map(DVec3::from) {
        let is_smooth = |drawn: &DrawnMesh| {
            rays::is_smooth_normal(normal, &drawn.mesh, drawn.origin, at(ray, distance), reach)
        };
        if !(0.99..=1.01).contains(&normal.length()) {
            return Some(Finding::new(
                Code::PickingNormalLength,
                Place::Ray(*ray),
                "length 1",
                format!("{:?}", normal.to_array()),
            ));
        } else if faces.iter().all(|face| face.is_some_and(|face| face.dot(normal) < 0.0))
            && !meshes().any(is_smooth)
        {
            return Some(wrong_side(ray, faces[0]?, normal));
        }
        // A mesh without normals does not tell how the engine shades it.
        let is_mean = |DrawnMesh { mesh, origin, level }: &DrawnMesh| {
            let point = at(ray, distance);
            let is_hit = || {
                rays::triangles(mesh, *origin, point).any(|triangle| rays::near(DVec3::ZERO, triangle, reach))
            };
            is_hit()
                && (mesh.normals.is_empty()
                    || *level > Some(0)
                    || rays::is_mean_normal(normal, mesh, *origin, point, reach, GRADIENT_ANGLE))
        };
        if faces.len() == 1 && !meshes().any(is_mean) && !meshes().any(is_smooth) {
            let [expected, actual] =
                [faces[0]?, normal].map(|normal| format!("{:.4?}", (normal + 0.0).to_array()));
            let finding = Finding::new(Code::PickingNormal, Place::Ray(*ray), expected, actual);
            return Some(finding.evidence(|evidence| evidence.field = Some("normal")));
        }
    }
    let level = meshes().filter_map(|drawn| drawn.level).max().unwrap_or(0);
    inconsistent(ray, answer, distance, [slack, f64::from(1_u8 << level.min(6))], cx)
}

/// Whether a right engine can have a surface at a point. It may have loaded more than the reference.
fn may_have_surface(point: Position, cx: &mut Context<'_>) -> Called<bool> {
    let Some(cell) = point.cell().filter(|cell| cell.in_world()) else { return Ok(false) };
    let (reach, around) = (slack(cx) + rays::tolerance(0.0), Region::from(cell).grown(2, 3));
    let chunks = || exact::chunks(cx.chunk_size(), around);
    let meshes =
        chunks().filter_map(|chunk| Some((cx.state.drawn.get(&chunk)?, cx.setup.grid().origin(chunk))));
    let mut triangles = meshes.flat_map(|(mesh, origin)| rays::triangles(mesh, origin, point));
    if triangles.any(|triangle| rays::near(DVec3::ZERO, triangle, reach)) {
        return Ok(true);
    }
    let (is_drawn, doubt) =
        (chunks().all(|chunk| cx.state.loaded.contains(&chunk)), NEAR_ZERO + cx.declared().tolerance.density);
    let samples = cx.stages.field.samples(Region::from(cell).grown(1, 2))?;
    let is_crossed = samples.values().iter().any(|value| (*value > 0.0) != (samples.values()[0] > 0.0));
    Ok((is_crossed && !is_drawn) || samples.values().iter().any(|value| f64::from(value.abs()) <= doubt))
}

/// A hit's material that no solid sample near it has. Meshers blend those in their own ways.
fn stray_material(ray: &Ray, distance: f64, name: &str, cx: &mut Context<'_>) -> Called<Option<Finding>> {
    let is_coarse = cx.mirror.look.as_ref().is_some_and(|look| look.has_levels == Some(true));
    let cell = at(ray, distance).cell().filter(|cell| cell.in_world() && !is_coarse);
    let Some(cell) = cell.filter(|_| cx.setup.header().has_materials() && has_its_field(cx)) else {
        return Ok(None);
    };
    let samples = cx.stages.field.samples(Region::from(cell).grown(2, 3))?;
    let doubt = NEAR_ZERO + cx.declared().tolerance.density;
    let near =
        BTreeSet::from_iter(samples.materials_in(samples.region()).into_iter().filter(|number| *number != 0));
    let is_right = cx.setup.palette().number(name).is_some_and(|number| near.contains(&number))
        || samples.values().iter().any(|value| f64::from(value.abs()) <= doubt);
    Ok((!is_right && !near.is_empty()).then(|| {
        let near = listed(near.into_iter().map(|number| cx.setup.palette().describe(number)), 8);
        Finding::new(
            Code::PickingMaterial,
            Place::Ray(*ray),
            format!("one of {near}"),
            printable(&clipped(name, 80)),
        )
        .message("the hit's material matches no solid sample near it")
        .evidence(|evidence| evidence.field = Some("material"))
        .symptom(Symptom::Downstream)
    }))
}

impl Picking {
    /// How far a point lies above flat ground that no edit has come near.
    fn above_untouched_ground(&mut self, point: Position, cx: &Context<'_>) -> Option<f64> {
        let (header, Mirror { edits, bases, .. }) = (cx.setup.header(), cx.mirror);
        self.budget.add(1024);
        let around = Region::from(point.cell()?).grown(UNTOUCHED, UNTOUCHED);
        let mut touched =
            edits.iter().filter_map(|(_, bounds)| *bounds).chain(bases.iter().map(|(_, bounds)| *bounds));
        let is_untouched = header.terrain == Terrain::Flat
            && self.budget.spend(edits.len() + bases.len())
            && touched.all(|bounds| bounds.intersection(&around).is_empty());
        is_untouched.then(|| point.minus(header.origin.into())[1] - header.height)
    }

    fn judge_beside(
        &mut self,
        (ray, triangles): &(Ray, Vec<Triangle>),
        [answer, right]: [&Answer; 2],
        hit: Option<f64>,
        cx: &mut Context<'_>,
    ) -> Called<Option<Finding>> {
        let wrong = |code: Code, right: Option<f64>, message: &str| {
            Ok(Some(other_hit(code, ray, right, hit).message(message)))
        };
        let first = |start| rays::first(start, ray.dir.into(), triangles);
        if let Some(distance) = hit
            && !may_have_surface(at(ray, distance), cx)?
        {
            return wrong(
                Code::PickingOffSurface,
                right.distance,
                "the ray hit where there should be no surface",
            );
        } else if let Some(nearer) = rays::overlooked(ray, hit, slack(cx), first).filter(|_| draws_alike(cx))
        {
            return wrong(
                Code::PickingMissed,
                Some(nearer),
                "the ray passed through where there should be a surface",
            );
        }
        let Some(distance) = hit else { return Ok(None) };
        let reach = MARCH + cx.slack() + cx.declared().tolerance.density + rays::tolerance(distance);
        if self.above_untouched_ground(at(ray, distance), cx).is_some_and(|above| above.abs() > reach) {
            return wrong(
                Code::PickingOffSurface,
                right.distance,
                "the hit is on unedited flat ground, but at the wrong height",
            );
        }
        // Across a thin gap or sheet, the engine may have hit the other side.
        let is_of_another = |given: DVec3| {
            let mut facing = triangles
                .iter()
                .filter(|triangle| rays::normal(**triangle).is_some_and(|own| own.dot(given) > 0.0));
            facing.any(|triangle| rays::near(DVec3::from(ray.dir) * distance, *triangle, 2.0 * SAME_SIDE))
        };
        let is_same_hit =
            right.distance.is_some_and(|own| own > SAME_SIDE && (own - distance).abs() <= SAME_SIDE);
        if let (true, Some(own), Some(given)) =
            (is_same_hit, right.normal.map(DVec3::from), answer.normal.map(DVec3::from))
            && [own, -given.normalize_or_zero()]
                .iter()
                .all(|normal| normal.dot(ray.dir.into()) * own.dot(ray.dir.into()).signum() > 0.5)
            && !is_of_another(given)
        {
            return Ok(Some(wrong_side(ray, own, given).message("the hit's normal points into the solid")));
        }
        Ok(inconsistent(ray, answer, distance, [slack(cx), 0.0], cx))
    }
}

impl Check for Picking {
    #[expect(clippy::wildcard_enum_match_arm, reason = "over events")]
    fn observe(&mut self, event: &Event<'_>, cx: &mut Context<'_>) -> Called<()> {
        match *event {
            Event::Began(_) => self.cast = None,
            Event::Cast { ray, candidates, .. } => {
                let candidates = candidates.iter().filter(|_| !cx.mirror.shows.meshes);
                let triangles =
                    candidates.flat_map(|drawn| rays::triangles(drawn.mesh, drawn.origin, ray.from));
                self.cast = Some((*ray, triangles.collect()));
            }
            Event::Answered { op, answer, right, settled } if let Some(cast) = self.cast.take() => {
                let ray = cast.0;
                let (answered, slack) = (distance(&ray, answer), cx.slack() + pixel_slack(op, right, cx));
                if !is_usable([answer, right], answered.is_some(), settled, cx) {
                    return Ok(());
                }
                let hit = answered.flatten();
                let finding = match (beyond_its_length(&ray, hit, slack), &cx.mirror.look) {
                    (Some(finding), _) => Some(finding),
                    (None, Some(look)) if cx.mirror.shows.meshes => {
                        judge_own(&ray, answer, hit, look, slack, cx)
                    }
                    _ if has_its_field(cx) => self.judge_beside(&cast, [answer, right], hit, cx)?,
                    _ => return Ok(()),
                };
                let finding = match (finding, hit, &answer.material) {
                    (None, Some(distance), Some(name)) => stray_material(&ray, distance, name, cx)?,
                    (finding, ..) => finding,
                };
                cx.out.judge(finding);
            }
            _ => {}
        }
        Ok(())
    }
}
