//! `picking`: a hit lies on the ray and on a triangle of the chunk that it names, and no triangle of the
//! meshes that the picker was given lies nearer. A pixel's ray projects back onto that pixel, so its hit does
//! too.
//!
//! At a silhouette both a hit and a miss are right. A normal is the triangle's, or lies among those of its vertices.
//! That the tree gave the picker every mesh on the ray is `culling`'s.
//!
//! In a world of cubes, a hit names a pickable cube that the ray touches and the face by which it enters, and the ray has
//! not plainly entered another before. A ray that starts in a solid cell is not judged.
//!
//! Catches `pick-box-face-miss`, `pick-first-box`, `pick-no-w-divide`, `pick-normal-inward`, `pick-fixed-steps`,
//! `pick-truncates-start`, `pick-before-steps-back` and `pick-through-glass`.

use glam::DVec3;

use crate::{
    check::prelude::*,
    oracle::{
        rays::{self, Triangle},
        view::{self, View},
    },
};

/// In radians: a thousandth of a pixel on a common screen.
const MAX_ANGLE: f64 = 1e-6;

/// In radians: how far a normal may be off, as one that is packed into bytes is.
const NORMAL_ANGLE: f64 = 0.05;

#[derive(Default)]
pub(crate) struct Picking {
    budget: ScanBudget,
}

fn judge_hit(ray: &Ray, candidates: &[Candidate<'_>], hit: &Hit, declared: Tolerance) -> Option<Finding> {
    let tolerance = rays::tolerance(hit.distance) + declared.distance;
    let wrong = |code: Code, expected: String, actual: String| {
        let finding = Finding::new(code, Place::Ray(*ray), expected, actual);
        Some(finding.values([None, Some(Value::Hit(Some(hit.distance)))]))
    };
    if !(0.0..=ray.max + tolerance).contains(&hit.distance) {
        return wrong(Code::PickingLength, format!("0 to {}", ray.max), outcome(Some(hit.distance)));
    }
    let along = DVec3::from(ray.dir) * hit.distance;
    if !(DVec3::from(hit.point.minus(ray.from)) - along).abs().cmple(DVec3::splat(tolerance)).all() {
        let finding =
            wrong(Code::PickingPoint, ray.from.plus(along.to_array()).to_string(), hit.point.to_string())?;
        return Some(finding.message("the hit's point is not on the ray at its distance"));
    }
    let named = candidates.iter().filter(|candidate| candidate.chunk == hit.chunk);
    let triangles =
        named.clone().flat_map(|candidate| rays::triangles(candidate.mesh, candidate.origin, hit.point));
    let faces = triangles.filter(|triangle| rays::near(DVec3::ZERO, *triangle, tolerance));
    let faces = Vec::from_iter(faces.map(rays::normal));
    let normal = DVec3::from(hit.normal);
    let is_smooth = |drawn: &Candidate<'_>| {
        rays::is_smooth_normal(normal, drawn.mesh, drawn.origin, hit.point, tolerance)
    };
    let is_mean = |drawn: &Candidate<'_>| {
        let angle = NORMAL_ANGLE + declared.angle;
        rays::is_mean_normal(normal, drawn.mesh, drawn.origin, hit.point, tolerance, angle)
    };
    let code = if faces.is_empty() {
        let expected = format!("a point of the mesh of chunk {}", hit.chunk);
        return wrong(Code::PickingOffSurface, expected, hit.point.to_string());
    } else if !(0.99..=1.01).contains(&normal.length()) {
        return wrong(Code::PickingNormalLength, "length 1".to_owned(), format!("{:?}", hit.normal));
    } else if faces.iter().all(|face| face.is_some_and(|face| face.dot(normal) < 0.0)) {
        Code::PickingNormalSide
    } else if !named.clone().any(is_mean) {
        Code::PickingNormal
    } else {
        return None;
    };
    let [expected, actual] = [faces[0]?, normal].map(|normal| format!("{:.4?}", (normal + 0.0).to_array()));
    wrong(code, expected, actual).filter(|_| !named.clone().any(is_smooth))
}

fn judge_cast(
    ray: &Ray,
    candidates: &[Candidate<'_>],
    hit: Option<Hit>,
    declared: Tolerance,
) -> Option<Finding> {
    hit.and_then(|hit| judge_hit(ray, candidates, &hit, declared)).or_else(|| {
        let triangles: Vec<Triangle> =
            candidates.iter().flat_map(|drawn| rays::triangles(drawn.mesh, drawn.origin, ray.from)).collect();
        let answered = hit.map(|hit| hit.distance);
        let nearer = rays::overlooked(ray, answered, declared.distance, |start| {
            rays::first(start, ray.dir.into(), &triangles)
        })?;
        Some(wrong_hit(Code::PickingMissed, ray, Some(nearer), answered))
    })
}

fn judge_unproject(camera: &Camera, pixel: [f64; 2], dir: [f64; 3], cx: &mut Context<'_>) {
    let unit = view::direction(dir).unwrap_or(DVec3::ZERO);
    let Some((view, angle)) =
        View::new(camera).and_then(|view| view.angle_off(unit, pixel).map(|angle| (view, angle)))
    else {
        return cx.out.sampled(EXTREME_CAMERA);
    };
    cx.out.judge((angle > MAX_ANGLE + cx.declared().tolerance.angle).then(|| {
        let [expected, actual] = [pixel, view.pixel(unit)]
            .map(|[x, y]| if x.is_nan() { "no pixel".to_owned() } else { format!("pixel [{x:.3}, {y:.3}]") });
        Finding::new(Code::PickingPixel, Place::Ray(Ray::new(camera.at, dir)), expected, actual)
    }));
}

impl Picking {
    fn judge_cubes(&mut self, ray: &Ray, hit: Option<CubeHit>, cx: &mut Context<'_>) {
        // The oracle follows a ray to its end, or looks at every chunk.
        let steps = cast::index(cast::truncate(8.0 * ray.max) / cx.chunk_size());
        self.budget.add(4096);
        if !self.budget.spend(steps.min(cx.state.cubes.len())) {
            return cx
                .out
                .sampled("long rays in a large world of cubes that were not checked by brute force");
        }
        let answer = match hit {
            Some(CubeHit { distance, cell, before }) => {
                Answer { before, ..Answer::default().hit(true).distance(distance).cell(cell) }
            }
            None => Answer::default().hit(false),
        };
        let scene = cube_picks::drawn(cx.setup, cx.state, cx.slack());
        match cube_picks::judge(&scene, ray, &answer) {
            // The oracle judges only what an answer has, and a picker must say where the ray came from.
            Ok(None) if hit.is_some_and(|hit| hit.before.is_none() && scene.is_cube(hit.cell)) => {
                let right = scene.cast(ray).plainest();
                cx.out.judge(Some(cube_picks::wrong(Code::PickingFace, "before", ray, &right, &answer)));
            }
            Ok(finding) => cx.out.judge(finding),
            Err(why) => cx.out.sampled(why),
        }
    }
}

impl Check for Picking {
    #[expect(clippy::wildcard_enum_match_arm, reason = "over events")]
    fn observe(&mut self, event: &Event<'_>, cx: &mut Context<'_>) -> Called<()> {
        match *event {
            Event::Cast { ray, candidates, hit } => {
                cx.out.judge(judge_cast(ray, candidates, hit, cx.declared().tolerance))
            }
            Event::CastCubes { ray, hit } => self.judge_cubes(ray, hit, cx),
            Event::Unprojected { camera, pixel, dir } => judge_unproject(camera, pixel, dir, cx),
            _ => {}
        }
        Ok(())
    }
}
