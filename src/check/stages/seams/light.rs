//! Seams of light: a vertex that two chunks draw with different normals.
//!
//! Flat shading and creases give a vertex several normals on purpose. So the mesher is shown the same samples in the
//! middle of a chunk, and is blamed only if it gives the vertex one normal there.

use glam::DVec3;

use super::remesh;
use crate::{
    check::{evidence::side, prelude::*},
    oracle::surface::normals::{self, Mismatch},
};

/// A smaller chunk has no cell that is clear of its faces on all sides.
const LEAST_CHUNK: i64 = 4;
/// Each costs three meshes, and a flat-shaded mesher has one at every face.
const MAX_CREASES: u32 = 4;

#[derive(Default)]
pub(super) struct Light {
    creases: u32,
}

/// Whether the mesher shades a vertex of a chunk smoothly when no face of a chunk is near it.
fn is_smooth_inside(chunk: Chunk, vertex: DVec3, cx: &mut Context<'_>) -> Called<bool> {
    let shift = vertex.floor().as_i64vec3() - cx.chunk_size() / 2;
    let own = cx.setup.samples(chunk, cx.stages.halo);
    let moved = own.moved(shift.to_array().map(i128::from));
    let range = cx.declared().range.unwrap_or(u64::MAX);
    let is_known = |cell: Cell| cell.in_world() && cell.0.iter().all(|axis| axis.unsigned_abs() <= range);
    if !is_known(moved.min) || !is_known(moved.max) {
        return Ok(false);
    }
    let samples = cx.stages.field.samples(moved)?.moved_to(own.min);
    Ok(normals::is_smooth_at(&cx.fresh_mesh(chunk, &samples)?, vertex - shift.as_dvec3()))
}

impl Light {
    /// Judges the face between a chunk and the next along `axis`, whose meshes are sound.
    pub(super) fn judge(
        &mut self,
        low: Chunk,
        axis: usize,
        is_dual: bool,
        cx: &mut Context<'_>,
    ) -> Called<()> {
        let mut high = low;
        high.0[axis] += 1;
        let (Some(below), Some(above)) = (cx.state.drawn.get(&low), cx.state.drawn.get(&high)) else {
            return Ok(());
        };
        if cx.stages.halo == 0 {
            cx.out.sampled(
                "a mesher without a halo cannot match its neighbour's normals, so those are not compared",
            );
            return Ok(());
        } else if cx.chunk_size() < LEAST_CHUNK {
            cx.out.sampled("normals are not compared between chunks smaller than 4 cells");
            return Ok(());
        } else if self.creases >= MAX_CREASES {
            cx.out.sampled(
                "the mesher gives a vertex several normals, so normals are not compared between chunks",
            );
            return Ok(());
        }
        let (size, angle) = (cx.chunk_size(), normals::SAME_ANGLE + cx.declared().tolerance.angle);
        let mismatch = |meshes: [&Mesh; 2]| normals::mismatch(meshes, axis, size as f64, is_dual, angle);
        if mismatch([below, above]).is_none() {
            return Ok(());
        }
        // What is drawn may be stale, which other checks find.
        let Some(Mismatch { at, normals }) = mismatch([&remesh(low, cx)?, &remesh(high, cx)?]) else {
            return Ok(());
        };
        if !is_smooth_inside(low, at, cx)? {
            self.creases += 1;
            return Ok(());
        }
        let place = Place::Point(Position::from(cx.setup.grid().origin(low)).plus(at.to_array()));
        let [expected, actual] = [(normals[0], low), (normals[1], high)]
            .map(|(normal, chunk)| format!("{} in chunk {chunk}", normals::shown(normal)));
        let finding = Finding::new(Code::SeamsLight, place, expected, actual)
            .evidence(|evidence| (evidence.chunk, evidence.side) = (Some(high), Some(side(low, high))));
        cx.out.conclude(Some(finding))
    }
}
