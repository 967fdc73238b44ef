//! Where an engine may choose, the reference chooses as its docs say. Snapshots store its results.

use std::collections::BTreeSet;

use glam::DVec3;
use rustc_hash::FxHashSet;

use super::{Wrong, differs};
use crate::{
    check::prelude::*,
    oracle::{exact, first_cube, hexes::HexModel, marking},
};

const CUBE_STEPS: usize = 96;
/// Of a `base` or a `write`, so many samples are probed.
const PROBED_SAMPLES: usize = 32;
/// In a larger mesh or scene, nothing is looked for.
const FEW_VERTICES: usize = 1024;
const FEW_CHUNKS: usize = 64;

#[derive(Default)]
pub(super) struct Choices {
    /// How far the hexes under a ray were asked for.
    walked: f64,
}

/// A chunk that is marked, though it reads nothing that matters.
fn spare_mark(change: &Change<'_>, marked: &Marked, cx: &Context<'_>) -> Option<Wrong> {
    // The counts, which `marking` judges, say how many the densities account for.
    let by_density = marked.counts.map_or(0, |counts| counts.chunks_changed);
    let mut others = BTreeSet::from_iter(&marked.chunks);
    if others.len() as u64 <= by_density {
        return None;
    }
    for chunk in marking::list_readers(cx.setup, change).keys() {
        others.remove(chunk);
    }
    let spare = others.first().filter(|_| others.len() as u64 > by_density);
    differs("chunk that the reference marks without need", None, spare)
}

fn tie_of_cubes(ray: &Ray, hit: CubeHit, cx: &Context<'_>) -> Option<Wrong> {
    let stops = |cell: Cell| {
        let cubes = cx.state.cubes.get(&exact::chunk_of(cx.chunk_size(), cell));
        let material =
            cubes.and_then(|cubes| cubes.get(cell)).and_then(|number| cx.setup.palette().get(number));
        material.is_some_and(|material| material.pickable)
    };
    let first =
        first_cube::cells(ray).take(CUBE_STEPS).find(|(cell, _)| stops(*cell) || *cell == hit.cell)?;
    differs("reference's first cube, with the cell before it,", first, (hit.cell, hit.before))
}

fn tie_of_hexes(point: Position, hex: Hex, cx: &Context<'_>) -> Option<Wrong> {
    let holders = HexModel::new(cx.setup.header()).holders(point);
    differs(
        "reference's hex, among those that tie,",
        holders.into_iter().flatten().min_by_key(|hex| hex.0)?,
        hex,
    )
}

/// Each quad is cut between its brighter corners, and no two of one material and one even shade share a whole edge.
fn quads(mesh: &Mesh) -> Option<Wrong> {
    let shades = mesh.attributes.get("ao").filter(|_| mesh.positions.len() <= FEW_VERTICES)?;
    let mut edges = FxHashSet::default();
    mesh.indices.as_chunks::<6>().0.iter().find_map(|corners| {
        let (first, second) = corners.split_at(3);
        let shade = |corner: &u32| shades.get(cast::index(*corner)).copied().unwrap_or(f32::NAN);
        let (cut, apart): (Vec<u32>, Vec<u32>) =
            corners.iter().partition(|corner| first.contains(corner) && second.contains(corner));
        let place = |corner: u32| mesh.positions.get(cast::index(corner)).map(|at| at.map(f32::to_bits));
        let at = mesh.positions.get(cast::index(corners[0]));
        if cut.iter().map(shade).sum::<f32>() < 2.0 * apart.iter().map(shade).sum::<f32>() {
            return differs("quad that the reference cuts between its darker corners", None, at);
        } else if corners.iter().any(|corner| shade(corner) != shade(&corners[0])) {
            return None;
        }
        let vertex = cast::index(corners[0]);
        let normal = mesh.normals.get(vertex).map(|normal| normal.map(f32::to_bits));
        let look = (normal, mesh.material.get(vertex), shade(&corners[0]).to_bits());
        let mut sides = itertools::iproduct!(cut.iter().take(2), &apart).map(|(a, b)| [place(*a), place(*b)]);
        let is_shared = sides.any(|[a, b]| !edges.insert((look, a.min(b), a.max(b))));
        differs("quad that the reference could merge with another", None, at.filter(|_| is_shared))
    })
}

/// A given density is rounded to 2^-16, and keeps its sign.
fn rounding(samples: &Base, is_base: bool, cx: &mut Context<'_>) -> Called<Option<Wrong>> {
    let (step, scale) = (samples.density.len().div_ceil(PROBED_SAMPLES).max(1), 65536.0);
    let cells = cx.mirror.legal_bounds().into_iter().flat_map(|bounds| bounds.grown(-1, -1).cells());
    for (cell, &given) in cells.zip(&samples.density).step_by(step).filter(|(_, given)| given.abs() < 128.0) {
        let Probed { density, offset } = cx.stages.field.probe(cell)?;
        let rounded =
            if given == 0.0 { 0.0 } else { (given.abs() * scale).round().max(1.0).copysign(given) / scale };
        // Under a deep pile of edits, the difference is not exact.
        if offset.abs() < 1e9 && rounded != density - if is_base { offset } else { 0.0 } {
            let held = if is_base { density - offset } else { density };
            return Ok(differs("rounding of a sample", (cell, rounded), (cell, held)));
        }
    }
    Ok(None)
}

impl Choices {
    /// A walk that ends with a miss has gone past every mesh that the ray passes through.
    fn short_walk(&self, ray: &Ray, cx: &Context<'_>) -> Option<Wrong> {
        let drawn = cx.state.leaves.values().filter(|(owner, _)| matches!(owner, Owner::Chunk(_)));
        let passed = drawn.take(FEW_CHUNKS).find_map(|(_, bounds)| {
            let [low, high] = [bounds.min, bounds.max].map(|corner| DVec3::from(corner.minus(ray.from)));
            let along = (low + high).dot(ray.dir.into()) / 2.0;
            let point = DVec3::from(ray.dir) * along;
            let is_inside = point.cmpge(low).all() && point.cmple(high).all();
            (is_inside && along < ray.max.min(1e6) && along > self.walked + 1e-3).then_some(along)
        });
        differs("length of the walk", passed?, self.walked)
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "over events")]
    pub(super) fn judge(
        &mut self,
        event: &Event<'_>,
        logged: Option<&Ray>,
        cx: &mut Context<'_>,
    ) -> Called<Option<Wrong>> {
        if !cx.engine.own.is_empty() || cx.declared().surface == Surface::Dual {
            return Ok(None);
        }
        Ok(match *event {
            Event::Compared { change, marked } => spare_mark(change, marked, cx),
            Event::CastCubes { hit: Some(hit), .. } => logged.and_then(|ray| tie_of_cubes(ray, hit, cx)),
            Event::Located { point, hex: Some(hex) } => tie_of_hexes(point, hex, cx),
            Event::Started { job, .. } if cx.setup.header().is_cubes() => quads(&job.mesh),
            Event::Decided { op: FieldOp::Base(samples), verdict: Ok(()) } => rounding(samples, true, cx)?,
            Event::Decided { op: FieldOp::Edit(AnyEdit::Write(samples)), verdict: Ok(()) } => {
                rounding(samples, false, cx)?
            }
            Event::Walked { ray, .. } => {
                self.walked = ray.max;
                None
            }
            Event::CastTiles { ray, hit: None, .. } => self.short_walk(ray, cx),
            _ => None,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Quads in a row along x, each cut between its first corner and its third.
    fn row(shades: &[[f32; 4]]) -> Mesh {
        let mut mesh = Mesh::default();
        for x in (0_u16..).take(shades.len()) {
            mesh.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| 4 * u32::from(x) + corner));
            mesh.positions.extend(
                [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]].map(|[u, v]| [f32::from(x) + u, v, 0.0]),
            );
        }
        mesh.attributes.insert("ao".to_owned(), shades.concat());
        mesh
    }

    #[test]
    fn a_cut_through_a_dark_corner_and_two_quads_that_could_be_one_are_wrong() {
        let wrong = |shades: &[[f32; 4]]| quads(&row(shades)).map(|(what, ..)| what);
        assert_eq!(wrong(&[[3.0; 4], [3.0, 2.0, 3.0, 3.0], [3.0; 4], [2.0; 4]]), None);
        assert!(wrong(&[[2.0, 3.0, 3.0, 3.0]]).unwrap().contains("darker"));
        assert!(wrong(&[[3.0; 4]; 2]).unwrap().contains("merge"));
    }
}
