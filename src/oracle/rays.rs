//! Rays against triangles and boxes, by brute force.
//!
//! At a silhouette, rounding decides between a hit and a miss, and both are right. So a hit is demanded only
//! where a ring of rays just beside the ray all hit too. That still demands one through a shared edge or
//! vertex.

use glam::DVec3;

use crate::{
    log::Ray,
    space::{Aabb, Cell, Each, Position, cast},
    stage::Mesh,
};

pub(crate) type Triangle = [DVec3; 3];

/// How far a hit at some distance may be off.
pub(crate) fn tolerance(distance: f64) -> f64 {
    1e-4 + 2e-9 * distance
}

/// How near a ray must pass to touch: little more than the rounding here.
pub(crate) fn touch(distance: f64) -> f64 {
    1e-12 + 1e-14 * distance
}

/// A mesh's triangles, as offsets from `point`.
pub(crate) fn triangles(mesh: &Mesh, origin: Cell, point: Position) -> impl Iterator<Item = Triangle> {
    let offset = DVec3::from(Position::from(origin).minus(point));
    mesh.triangles().map(move |corners| corners.each(|corner| offset + DVec3::from(corner.each(f64::from))))
}

pub(crate) fn normal([a, b, c]: Triangle) -> Option<DVec3> {
    (b - a).cross(c - a).try_normalize()
}

/// The triangles of a mesh that lie within `reach` of a point, as offsets from it, each with its vertices' normals.
fn shaded(
    mesh: &Mesh,
    origin: Cell,
    point: Position,
    reach: f64,
) -> impl Iterator<Item = (Triangle, [DVec3; 3])> {
    let offset = DVec3::from(Position::from(origin).minus(point));
    mesh.indices.as_chunks::<3>().0.iter().filter_map(move |indices| {
        let corners = |all: &[[f32; 3]]| {
            let [a, b, c] =
                indices.each(|index| all.get(cast::index(index)).map(|vector| vector.each(f64::from)));
            Some([a?, b?, c?].each(DVec3::from))
        };
        let triangle = corners(&mesh.positions)?.each(|corner| offset + corner);
        near(DVec3::ZERO, triangle, reach).then_some((triangle, corners(&mesh.normals)?))
    })
}

/// Whether a unit vector is some mean of the normals of a triangle's vertices at a point: their blend there, one of them,
/// or any other. On a steep triangle, that may lie behind it.
pub(crate) fn is_smooth_normal(unit: DVec3, mesh: &Mesh, origin: Cell, point: Position, reach: f64) -> bool {
    const STEPS: u8 = 12;
    shaded(mesh, origin, point, reach).any(|([a, b, c], normals)| {
        let steps =
            (0..=STEPS).flat_map(|u| (0..=STEPS - u).map(move |v| [u, v, STEPS - u - v].each(f64::from)));
        steps.chain([[b.cross(c), c.cross(a), a.cross(b)].each(DVec3::length)]).any(|weights| {
            let blend: DVec3 = normals.into_iter().zip(weights).map(|(normal, weight)| normal * weight).sum();
            blend.normalize_or_zero().dot(unit) > 0.99
        })
    })
}

/// Whether a unit vector leans from a triangle at a point no further than the normals of the vertices and the other
/// triangles there, give or take `angle`. Any mean of those does.
pub(crate) fn is_mean_normal(
    unit: DVec3,
    mesh: &Mesh,
    origin: Cell,
    point: Position,
    reach: f64,
    angle: f64,
) -> bool {
    let touched = Vec::from_iter(shaded(mesh, origin, point, reach));
    let others =
        || touched.iter().flat_map(|(triangle, normals)| normal(*triangle).into_iter().chain(*normals));
    touched.is_empty()
        || touched.iter().any(|(triangle @ [a, b, c], _)| {
            let Some(front) = normal(*triangle) else { return true };
            let lean = |other: DVec3| libm::acos(front.dot(other.normalize_or_zero()).clamp(-1.0, 1.0));
            // The normal of a sliver turns with the rounding of its corners.
            let width =
                (*b - *a).cross(*c - *a).length() / (a.distance(*b) + b.distance(*c) + c.distance(*a));
            let most = others().map(lean).fold(0.0, f64::max) + angle + reach / width;
            lean(unit) <= most || most >= std::f64::consts::FRAC_PI_2
        })
}

/// Whether a point lies within `reach` of a triangle.
pub(crate) fn near(point: DVec3, triangle: Triangle, reach: f64) -> bool {
    let corners @ [a, b, c] = triangle.each(|corner| corner - point);
    if a.min(b).min(c).max_element() > reach || a.max(b).max(c).min_element() < -reach {
        return false;
    }
    let edges = [(a, b), (b, c), (c, a)];
    let near_edge = |&(from, to): &(DVec3, DVec3)| {
        let share =
            if from == to { 0.0 } else { (from.dot(from - to) / from.distance_squared(to)).clamp(0.0, 1.0) };
        (from + (to - from) * share).length() <= reach
    };
    let over_face = |normal: DVec3| {
        normal.dot(a).abs() <= reach && edges.iter().all(|(from, to)| from.cross(*to).dot(normal) > 0.0)
    };
    edges.iter().any(near_edge) || normal(corners).is_some_and(over_face)
}

/// The distance to the first triangle that a ray from `start` touches, and does not merely graze.
pub(crate) fn first(start: DVec3, dir: DVec3, triangles: &[Triangle]) -> Option<f64> {
    let (u, v) = dir.any_orthonormal_pair();
    let hit = |triangle: &Triangle| {
        // Most lie wholly to one side, by far more than a touch.
        let corners = triangle.each(|corner| corner - start);
        let clear = 1e-6 * corners.iter().fold(1.0, |sum, corner| sum + corner.abs().element_sum());
        let aside = |across: DVec3| {
            let [a, b, c] = corners.each(|corner| corner.dot(across));
            (a > clear) & (b > clear) & (c > clear) | (a < -clear) & (b < -clear) & (c < -clear)
        };
        if aside(u) | aside(v) {
            return None;
        }
        let normal = normal(*triangle).filter(|normal| normal.dot(dir).abs() > 1e-4)?;
        let distance = normal.dot(triangle[0] - start) / normal.dot(dir);
        (distance >= 0.0 && near(start + dir * distance, *triangle, touch(distance))).then_some(distance)
    };
    triangles.iter().filter_map(hit).min_by(f64::total_cmp)
}

/// The distance by which a ray must have hit, if that is before `answered`. `first` casts it from an offset.
/// `slack` is the engine's own tolerance.
pub(crate) fn overlooked(
    ray: &Ray,
    answered: Option<f64>,
    slack: f64,
    first: impl Fn(DVec3) -> Option<f64>,
) -> Option<f64> {
    let before = |distance: &f64| distance + tolerance(*distance) + slack < answered.unwrap_or(ray.max);
    let central = first(DVec3::ZERO).filter(before)?;
    let (dir, radius) = (DVec3::from(ray.dir), 1e-6 + 1e-11 * central + slack);
    let (u, v) = dir.any_orthonormal_pair();
    // Oblique, so that none of them follows a lattice line.
    let ring = [(0.96, 0.28), (0.48, 0.88), (-0.28, 0.96), (-0.88, 0.48)]
        .into_iter()
        .flat_map(|(a, b)| [u * a + v * b, -u * a - v * b]);
    let mut beside = ring.map(|offset| first((offset + dir) * radius).filter(before));
    beside.all(|hit| hit.is_some()).then_some(central)
}

/// Whether a ray surely touches a box. One that runs along an axis is judged exactly, faces included. On an axis
/// along which it moves, it must touch the box even if either is off by `slack`. So a ray shorter than that is
/// sure of nothing.
pub(crate) fn surely_crosses(ray: &Ray, bounds: &Aabb, slack: f64) -> bool {
    let behind = |axis: usize| {
        let (from, dir) = (ray.from.0[axis], ray.dir[axis]);
        (dir >= 0.0 && bounds.max.0[axis] < from) || (dir <= 0.0 && from < bounds.min.0[axis])
    };
    if ray.max < slack || (0..3).any(behind) {
        return false;
    }
    let mut spans = [(f64::NEG_INFINITY, f64::INFINITY); 4];
    spans[3] = (0.0, ray.max);
    for (axis, span) in spans.iter_mut().enumerate().take(3) {
        let (from, min, max) = (ray.from.0[axis], bounds.min.0[axis], bounds.max.0[axis]);
        if ray.dir[axis] != 0.0 {
            let [a, b] = [min, max].each(|side| side.minus(from) / ray.dir[axis]);
            let doubt = slack / ray.dir[axis].abs();
            *span = (a.min(b) + doubt, a.max(b) - doubt);
        }
    }
    let in_time =
        |enter: f64, exit: f64| enter == f64::NEG_INFINITY || enter + 1e-9 * (1.0 + enter.abs()) < exit;
    (0..4).all(|a| (0..4).all(|b| a == b || in_time(spans[a].0, spans[b].1)))
}

/// Whether a ray stays within `slack` of the plane of one of a box's faces.
pub(crate) fn runs_along_face(ray: &Ray, bounds: &Aabb, slack: f64) -> bool {
    (0..3).filter(|axis| ray.dir[*axis] == 0.0).any(|axis| {
        [bounds.min, bounds.max].iter().any(|corner| corner.0[axis].minus(ray.from.0[axis]).abs() <= slack)
    })
}
