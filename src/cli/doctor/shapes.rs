//! Naming the mistake that turns one lump into what an engine shows of it.

use glam::DVec3;
use itertools::Itertools;

use crate::{
    space::{Cell, Region},
    stage::Mesh,
};

const AXES: [char; 3] = ['x', 'y', 'z'];
/// How far the middle of a lump may lie from where it was put.
const NEAR: f64 = 0.2;

pub(super) fn point(cell: Cell) -> DVec3 {
    DVec3::from(cell.0.map(|axis| axis as f64))
}

fn is_near(a: DVec3, b: DVec3) -> bool {
    a.distance(b) < NEAR
}

fn orders() -> impl Iterator<Item = [usize; 3]> {
    (0..3).permutations(3).map(|order| [order[0], order[1], order[2]])
}

fn mean(points: impl Iterator<Item = DVec3>) -> Option<DVec3> {
    let (sum, count) = points.fold((DVec3::ZERO, 0.0), |(sum, count), point| (sum + point, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

/// Completes "it is ...".
pub(super) fn displacement(actual: DVec3, expected: DVec3) -> Option<String> {
    if is_near(actual, expected) {
        return None;
    }
    let off = actual - expected;
    let is_off_by =
        |step: f64| off.to_array().iter().all(|axis| axis.abs() < 0.1 || (axis.abs() - step).abs() < 0.1);
    let swapped = orders().find(|order| is_near(order.map(|axis| actual[axis]).into(), expected));
    let is_mirrored = |axis: &usize| {
        let others = (0..3).filter(|other| other != axis).all(|other| off[other].abs() < NEAR);
        others && (actual[*axis] + expected[*axis]).abs() < 1.0 + NEAR
    };
    let why = if is_off_by(0.5) {
        ": off by half a cell. Sample c is at c, and cube c spans c to c + 1".to_owned()
    } else if is_off_by(1.0) {
        ": off by one cell. `max` is inclusive, and cell c is in chunk floor(c / size)".to_owned()
    } else if let Some(order) = swapped {
        format!(
            ": its axes are in the order {}. They must be x, y, z, with y up",
            order.map(|axis| AXES[axis]).iter().join(", ")
        )
    } else if let Some(axis) = (0..3).find(is_mirrored) {
        format!(": its {} axis is mirrored", AXES[axis])
    } else {
        String::new()
    };
    let shown = |point: DVec3| point.to_array().map(|axis| (axis * 100.0).round() / 100.0);
    Some(format!("at {:?} and not at {:?}{why}", shown(actual), shown(expected)))
}

/// The cell of an item, in a list whose axes go from fastest to slowest as `order` has them.
fn cell_of(mut item: usize, region: Region, order: [usize; 3]) -> DVec3 {
    let mut cell = point(region.min);
    for axis in order {
        let side = usize::try_from(region.extent()[axis]).unwrap_or(1);
        cell[axis] += (item % side) as f64;
        item /= side;
    }
    cell
}

/// `before` and `after` say which cells of the region are solid, either side of an edit at `spot`.
pub(super) fn list_mistake(before: &[bool], after: &[bool], region: Region, spot: Cell) -> Option<String> {
    let changed = Vec::from_iter(before.iter().zip(after).positions(|(before, after)| before != after));
    let middle = |order| mean(changed.iter().map(|item| cell_of(*item, region, order)));
    let Some(plain) = middle([0, 1, 2]) else {
        return Some(format!("does not show the edit at {spot} after the engine has settled"));
    };
    match orders().find(|order| middle(*order).is_some_and(|middle| is_near(middle, point(spot)))) {
        Some([0, 1, 2]) => None,
        Some(order) => {
            let [a, b, c] = order.map(|axis| AXES[axis]);
            Some(format!(
                "lists {a} fastest, then {b}, then {c}. The order must be x fastest, then y, then z"
            ))
        }
        None => displacement(plain, point(spot)).map(|place| format!("shows the edit {place}")),
    }
}

/// `solid` is flat ground, whose highest cells are at `top`.
pub(super) fn ground_mistake(solid: &[bool], region: Region, top: i64) -> Option<String> {
    let is_ground = |axis: usize, top: i64| {
        region.cells().zip(solid).all(|(cell, solid)| (cell.0[axis] <= top) == *solid)
    };
    let mut grounds =
        (0..3).flat_map(|axis| (region.min.0[axis]..region.max.0[axis]).map(move |top| (axis, top)));
    match grounds.find(|(axis, top)| is_ground(*axis, *top))? {
        (1, own) if own == top => None,
        (1, own) => Some(format!(
            "has ground up to y = {own} instead of {top}. `flat` is solid where y - origin.y < height"
        )),
        (axis, _) => {
            Some(format!("has ground that faces {}: its axes are swapped. In redig, y is up", AXES[axis]))
        }
    }
}

pub(super) struct Triangle {
    pub corners: [DVec3; 3],
    normal: Option<DVec3>,
    /// That of its mesh.
    origin: DVec3,
}

pub(super) fn triangles(mesh: &Mesh, origin: Cell) -> Result<Vec<Triangle>, String> {
    let vector =
        |list: &[[f32; 3]], at: u32| Some(DVec3::from(list.get(usize::try_from(at).ok()?)?.map(f64::from)));
    let (indices, rest) = mesh.indices.as_chunks::<3>();
    let triangle = |indices: &[u32; 3]| {
        let [a, b, c] = indices.map(|at| Some(vector(&mesh.positions, at)? + point(origin)));
        Some(Triangle {
            corners: [a?, b?, c?],
            normal: vector(&mesh.normals, indices[0]),
            origin: point(origin),
        })
    };
    let all: Option<Vec<_>> = indices.iter().map(triangle).collect();
    all.filter(|_| rest.is_empty()).ok_or_else(|| {
        "has invalid `indices`. There must be three per triangle, each a zero-based index into this \
         mesh's vertices"
            .to_owned()
    })
}

/// `lump` is the triangles of one closed lump, whose middle should be `expected`.
pub(super) fn mesh_mistake(lump: &[Triangle], expected: DVec3, chunk: i64) -> Option<String> {
    let middle = |place: &dyn Fn(DVec3, DVec3) -> DVec3| {
        let corners =
            lump.iter().flat_map(|triangle| triangle.corners.map(|corner| place(corner, triangle.origin)));
        corners
            .map(|corner| (corner, corner))
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
            .map(|(a, b)| a.midpoint(b))
    };
    let Some(actual) = middle(&|corner, _| corner) else {
        return Some("has no triangles for a test shape placed in mid-air".to_owned());
    };
    if let Some(place) = displacement(actual, expected) {
        let fits = |place: &dyn Fn(DVec3, DVec3) -> DVec3| {
            middle(place).is_some_and(|middle| is_near(middle, expected))
        };
        return Some(if fits(&|corner, origin| corner - origin) {
            "has positions in world coordinates. They must be relative to the mesh's origin".to_owned()
        } else if fits(&|corner, origin| corner + origin * (chunk - 1) as f64) {
            "has an `origin` in chunk coordinates. It must be in cell coordinates".to_owned()
        } else if fits(&|corner, origin| corner + origin) {
            "has positions that are relative to the chunk twice. In an adapter from `redig init`, `quads` must \
             return world coordinates"
                .to_owned()
        } else {
            format!("draws the test shape {place}")
        });
    }
    let inward = |direction: &dyn Fn(&Triangle) -> Option<DVec3>| {
        let is_inward = |triangle: &&Triangle| {
            direction(triangle).is_some_and(|out| out.dot(triangle.corners[0] - actual) < 0.0)
        };
        lump.iter().filter(is_inward).count()
    };
    let turned = inward(&|Triangle { corners: [a, b, c], .. }| Some((b - a).cross(c - a)));
    if turned > 0 {
        let which = if turned == lump.len() {
            "its".to_owned()
        } else {
            format!("{turned} of the test shape's {}", lump.len())
        };
        return Some(format!(
            "winds {which} triangles clockwise. They must be anticlockwise as seen from the air: swap two \
             indices of each"
        ));
    }
    (inward(&|triangle| triangle.normal) > 0)
        .then(|| "has normals that point into the solid. They must point out to the air".to_owned())
}
