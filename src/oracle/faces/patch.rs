//! The faces that a whole engine draws, in any meshes, against its own cubes.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec2;

use super::{Covers, Cubes, Face, Flaw, Need, Placed, UNJUDGED, UNLOADED, well_formed};
use crate::{
    log::Palette,
    space::{Cell, Each, cast},
    stage::{Mesh, Patch, Samples},
};

const CORNERS: [[f64; 2]; 4] = [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]];

/// `is_judged` says whether anything is asked of a loaded cell.
fn samples(patch: &Patch, is_judged: impl Fn(Cell, usize) -> bool) -> Samples {
    let number = |(cell, at): (Cell, usize)| match patch.loaded[at] {
        false => UNLOADED,
        true if patch.inside[at] && is_judged(cell, at) => patch.material[at].min(UNJUDGED),
        true => UNJUDGED,
    };
    let samples = Samples::new(patch.read, vec![1.0; patch.loaded.len()]);
    samples
        .and_then(|all| all.with_materials(patch.places(patch.read).map(number).collect()))
        .expect("a patch fills its region")
}

/// Given a mesh, a triangle's vertices, a face that it covers some of, how much, and its corners from the face's centre.
type Visit<'a> = &'a mut dyn FnMut(&Mesh, [usize; 3], Face, super::Cover, [DVec2; 3]);

/// Goes through every triangle, and gives the first flaw that any has by itself.
fn walk(patch: &Patch, cubes: &Cubes<'_>, tolerance: f64, visit: Visit<'_>) -> Option<Flaw> {
    let mut first = None;
    for drawn in patch.meshes.iter().flatten().filter(|drawn| drawn.level <= Some(0)) {
        let mesh = &drawn.mesh;
        if let Err(flaw) = well_formed(mesh, drawn.origin, true) {
            first.get_or_insert(flaw);
            continue;
        }
        let placed =
            Placed { mesh, origin: drawn.origin, size: None, window: patch.cells.grown(1, 1), tolerance };
        for vertices in placed.near_triangles() {
            let added = cubes.add_triangle(&placed, vertices, &mut |face, cover, flat| {
                visit(mesh, vertices, face, cover, flat)
            });
            first = first.or(added.err());
        }
    }
    first
}

fn covers(patch: &Patch, cubes: &Cubes<'_>, tolerance: f64) -> (Covers, Option<Flaw>) {
    let mut covers = Covers::default();
    let flaw =
        walk(patch, cubes, tolerance, &mut |_, _, face, cover, _| *covers.entry(face).or_default() += cover);
    (covers, flaw)
}

/// Of a settled engine.
pub(crate) fn judge_patch(patch: &Patch, palette: &Palette, tolerance: f64) -> Option<Flaw> {
    let cubes = Cubes { samples: &samples(patch, |_, _| true), palette };
    let (covers, flaw) = covers(patch, &cubes, tolerance);
    flaw.or_else(|| cubes.judge_covers(&covers, patch.cells.grown(1, 1)).err())
}

/// A required face between two cells that pass a test, which is not wholly drawn. `None` if no such face is required.
pub(crate) fn missing_in(
    patch: &Patch,
    palette: &Palette,
    tolerance: f64,
    is_judged: impl Fn(Cell, usize) -> bool,
) -> Option<Result<(), Flaw>> {
    let cubes = Cubes { samples: &samples(patch, is_judged), palette };
    let (covers, mut any) = (covers(patch, &cubes, tolerance).0, false);
    let verdict = (0..3).try_for_each(|axis| {
        cubes.each_required(patch.cells.grown(1, 1), axis, |face| {
            any = true;
            let cover = covers.get(&face).copied().unwrap_or_default();
            if cover.has_gap() { cubes.judge_cover(face, cover) } else { Ok(()) }
        })
    });
    any.then_some(verdict)
}

/// The required faces of a patch's own cells that are drawn.
pub(crate) struct DrawnFaces {
    /// The attributes that any mesh has.
    pub names: Vec<String>,
    /// For each face its material, and then each attribute at its four corners. What it lacks is infinite.
    pub faces: BTreeMap<Face, Vec<f32>>,
}

impl DrawnFaces {
    pub(crate) fn new(patch: &Patch, palette: &Palette, tolerance: f64) -> Self {
        let cubes = Cubes { samples: &samples(patch, |_, _| true), palette };
        let names = patch.meshes.iter().flatten().flat_map(|drawn| drawn.mesh.attributes.keys().cloned());
        let (names, mut faces) = (Vec::from_iter(BTreeSet::from_iter(names)), BTreeMap::new());
        walk(patch, &cubes, tolerance, &mut |mesh, vertices, face, _, [a, b, c]| {
            if !patch.cells.contains(face.0) || cubes.need(face) != Need::Required {
                return;
            }
            let values = faces.entry(face).or_insert_with(|| vec![f32::INFINITY; 1 + 4 * names.len()]);
            values[0] = mesh.material.get(vertices[0]).copied().unwrap_or(cubes.at(face.0)).into();
            for (nth, corner) in CORNERS.into_iter().map(DVec2::from).enumerate() {
                let weights = [(b, c), (c, a), (a, b)]
                    .each(|(from, to)| (from - corner).perp_dot(to - corner) / (b - a).perp_dot(c - a));
                let lists =
                    names.iter().enumerate().filter_map(|(at, name)| Some((at, mesh.attributes.get(name)?)));
                for (at, list) in lists.take_while(|_| weights.iter().all(|weight| *weight > -1e-6)) {
                    let value: f64 = vertices
                        .iter()
                        .zip(weights)
                        .map(|(vertex, weight)| f64::from(list[*vertex]) * weight)
                        .sum();
                    // Two triangles that meet at a corner may differ there, and come in any order.
                    values[1 + 4 * at + nth] = values[1 + 4 * at + nth].min(cast::single(value));
                }
            }
        });
        Self { names, faces }
    }
}
