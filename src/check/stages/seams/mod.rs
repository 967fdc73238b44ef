//! `seams`: in a smooth world, each mesh is well formed, has a vertex exactly where its samples cross zero and any others in cells on the
//! surface, faces the air, and is closed but for its chunk's faces. Whenever no work is pending, loaded neighbours
//! meet there edge for edge. A dual mesh has its vertices in the cells on the surface, and ends beside those faces.
//!
//! Normals go with the samples or with the triangles, and a vertex that two chunks draw has the same in both.
//!
//! It does not say how a cell is triangulated.
//!
//! Catches `mesh-keeps-emptied`, `mesh-zero-solid-face`, `mesh-16-bit-indices` and `mesh-inside-out`.

mod light;

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use self::light::Light;
use crate::{
    check::{evidence::side, prelude::*},
    oracle::surface::{self, BareEdges, Border, Flaw, normals},
};

#[derive(Default)]
pub(crate) struct Seams {
    /// Of each loaded chunk's newest mesh, if that was sound.
    borders: FxHashMap<Chunk, Border>,
    remeshed: BTreeSet<Chunk>,
    light: Light,
}

impl Seams {
    /// Of a chunk and the next along `axis`, if both have sound meshes.
    fn judge_seam(&mut self, low: Chunk, axis: usize, cx: &mut Context<'_>) -> Called<()> {
        let mut high = low;
        high.0[axis] += 1;
        let (below, above) = match (self.borders.get(&low), self.borders.get(&high)) {
            (Some(Border::Rims(below)), Some(Border::Rims(above))) => (below[axis][1], above[axis][0]),
            (Some(_), Some(_)) => return self.light.judge(low, axis, true, cx),
            _ => return Ok(()),
        };
        if below.edges.wrapping_add(above.edges) == 0 {
            cx.out.judge(None);
            return self.light.judge(low, axis, false, cx);
        }
        let [expected, actual] = open_edge([low, high], axis, cx);
        let crack = Finding::new(Code::SeamsCrack, Place::Chunk(low), expected, actual)
            .message(format!("there is a crack between this chunk and chunk {high}, "))
            .evidence(|evidence| (evidence.chunk, evidence.side) = (Some(high), Some(side(low, high))));
        if below.samples == above.samples {
            return cx
                .out
                .conclude(Some(crack.detail("though both were meshed from the same samples there")));
        }
        let (stage, why) = cx.mirror.blame_stale(&[low, high]);
        cx.out.conclude(Some(
            crack
                .stage(stage)
                .detail(format!("because one of the meshes is stale: {why}"))
                .symptom(Symptom::StaleMesh),
        ))
    }

    fn judge_open_edges(&self, chunk: Chunk, cx: &mut Context<'_>) -> Called<()> {
        let around = |offset: [i64; 3]| match self.borders.get(&moved(chunk, offset))? {
            Border::Open(edges) => Some(&edges[..]),
            Border::Rims(_) => None,
        };
        if around([0; 3]).is_none() {
            return Ok(());
        }
        let Some(edge) = surface::unmet(cx.chunk_size(), surface::tolerance(cx.declared()), around) else {
            return cx.out.conclude(None);
        };
        let [from, to] =
            edge.map(|end| Position::from(cx.setup.grid().origin(chunk)).plus(end.map(f64::from)));
        let mut stale = Vec::new();
        for other in neighbourhood().map(|offset| moved(chunk, offset)) {
            let drawn = cx.state.drawn.get(&other).cloned().unwrap_or_default();
            if self.borders.contains_key(&other) && !same_mesh(&remesh(other, cx)?, &drawn) {
                stale.push(other);
            }
        }
        let expected = format!("a triangle on each side of the edge to {to}");
        let crack = Finding::new(
            Code::SeamsCrack,
            Place::Point(from),
            expected,
            "more triangles on one side than on the other",
        )
        .message(format!("there is a crack at the mesh of chunk {chunk}: "))
        .evidence(|evidence| evidence.chunk = Some(chunk));
        let (stage, why) = cx.mirror.blame_stale(&stale);
        cx.out.conclude(Some(match stale.is_empty() {
            true => crack.detail("none of the meshes there is stale"),
            false => crack.stage(stage).detail(why).symptom(Symptom::StaleMesh),
        }))
    }

    /// Neighbours meet in the way that their meshes end: in the faces between them, or at open edges beside those.
    fn judge_borders(&mut self, cx: &mut Context<'_>) -> Called<()> {
        let remeshed = std::mem::take(&mut self.remeshed);
        borders_of(&remeshed).into_iter().try_for_each(|(low, axis)| self.judge_seam(low, axis, cx))?;
        let is_open = |chunk: &Chunk| matches!(self.borders.get(chunk), Some(Border::Open(_)));
        let open = Vec::from_iter(remeshed.into_iter().filter(is_open));
        let near = open.iter().flat_map(|chunk| neighbourhood().map(|offset| moved(*chunk, offset)));
        BTreeSet::from_iter(near).into_iter().try_for_each(|chunk| self.judge_open_edges(chunk, cx))?;
        open.into_iter().try_for_each(|chunk| judge_dual_edges(chunk, cx))
    }
}

/// What was expected and what is drawn, at the crack between two chunks.
fn open_edge(chunks: [Chunk; 2], axis: usize, cx: &Context<'_>) -> [String; 2] {
    let [low, high] = chunks.map(|chunk| cx.state.drawn.get(&chunk).cloned().unwrap_or_default());
    let (size, snap) = (cast::index(cx.chunk_size()), cx.declared().tolerance.vertex);
    let Some((owner, edge)) = surface::crack([&low, &high], axis, size, snap) else {
        return [
            "newest meshes whose edges match",
            "newest meshes whose edges do not match, and that are not drawn yet",
        ]
        .map(str::to_owned);
    };
    let origin = Position::from(cx.setup.grid().origin(chunks[0]));
    let [from, to] = edge.map(|end| origin.plus(end.map(|axis| (f64::from(axis) * 1024.0).round() / 1024.0)));
    [
        format!("a triangle from each chunk at the edge from {from} to {to}"),
        format!("a triangle from chunk {}, but none from chunk {}", chunks[owner], chunks[1 - owner]),
    ]
}

/// The offsets of a chunk and of the 26 around it.
fn neighbourhood() -> impl Iterator<Item = [i64; 3]> {
    Region::new([-1; 3], [1; 3]).cells().map(|Cell(offset)| offset)
}

fn moved(chunk: Chunk, offset: [i64; 3]) -> Chunk {
    Chunk([0, 1, 2].map(|axis| chunk.0[axis] + offset[axis]))
}

fn remesh(chunk: Chunk, cx: &mut Context<'_>) -> Called<Mesh> {
    let samples = cx.samples_of(chunk)?;
    cx.fresh_mesh(chunk, &samples)
}

/// Each crossed edge that starts in a chunk has triangles in its dual mesh, or in a neighbour's. Where what is drawn
/// lacks them, the mesher is asked again, since that neighbour may be stale or not loaded.
fn judge_dual_edges(chunk: Chunk, cx: &mut Context<'_>) -> Called<()> {
    let (grid, tolerance) = (cx.setup.grid(), surface::tolerance(cx.declared()));
    let mut bare = BareEdges::new(&cx.stages.field.samples(grid.samples(chunk, 0))?);
    let mut offsets = Vec::from_iter(neighbourhood());
    offsets.sort_by_key(|offset| offset.iter().filter(|axis| **axis != 0).count());
    let at = |offset: [i64; 3]| moved(chunk, offset);
    for &offset in &offsets {
        if let Some(mesh) = cx.state.drawn.get(&at(offset)).filter(|_| bare.any_for(offset)) {
            bare.cover(offset, mesh, tolerance);
        }
    }
    let range = cx.declared().range.map_or(i64::MAX, |range| i64::try_from(range).unwrap_or(i64::MAX));
    for &offset in &offsets {
        if !bare.any_for(offset) {
            continue;
        }
        if grid.cells(at(offset)).intersection(&Region::new([-range; 3], [range; 3])).is_empty() {
            cx.out.sampled("edges that may belong to a chunk beyond the declared range are not checked");
            bare.excuse(offset);
        } else {
            bare.cover(offset, &remesh(at(offset), cx)?, tolerance);
        }
    }
    cx.out.conclude(bare.first().map(|(cell, along)| {
        let (origin, along) = (grid.origin(chunk), ["x", "y", "z"][along]);
        let place = Place::Cell(origin.plus(cell));
        let expected = format!("a quad around this cell's {along} edge, in this chunk or a neighbour");
        in_chunk(chunk, Finding::new(Code::SeamsMissing, place, expected, "none"))
    }))
}

fn in_chunk(chunk: Chunk, finding: Finding) -> Finding {
    let message = format!("in chunk {chunk}, {}", finding.violation.message);
    finding.message(message).evidence(|evidence| evidence.chunk = Some(chunk))
}

impl Check for Seams {
    #[expect(clippy::wildcard_enum_match_arm, reason = "over events")]
    fn observe(&mut self, event: &Event<'_>, cx: &mut Context<'_>) -> Called<()> {
        match *event {
            Event::Started { job, samples, .. } if !cx.setup.header().is_cubes() => {
                let verdict = (cx.mirror.inspect)(&job.mesh, samples, cx.stages.halo, cx.declared());
                self.borders.remove(&job.chunk);
                self.remeshed.insert(job.chunk);
                let mut flaw = verdict.map(|border| self.borders.insert(job.chunk, border)).err();
                if flaw.is_none() {
                    let verdict =
                        normals::judge(&job.mesh, samples, cx.stages.halo, cx.declared().tolerance.angle);
                    if matches!(verdict, Ok(false)) {
                        cx.out.sampled(
                            "meshes with over 256 normals that do not fit their own cells, where the rest \
                             were not checked",
                        );
                    }
                    flaw = verdict.err();
                    if flaw.take_if(|_| normals::are_placeholders(&job.mesh)).is_some() {
                        cx.out.sampled(
                            "a mesh's normals are all the same, so they are treated as placeholders",
                        );
                    }
                }
                cx.out.judge(flaw.map(|Flaw { code, at, expected, actual }| {
                    let cell = Position::from(cx.setup.grid().origin(job.chunk)).plus(at).cell();
                    let place = cell.map_or(Place::Chunk(job.chunk), Place::Cell);
                    in_chunk(job.chunk, Finding::new(code, place, expected, actual))
                }));
            }
            Event::Unloaded(chunks) => chunks.iter().for_each(|chunk| _ = self.borders.remove(chunk)),
            Event::Idle => self.judge_borders(cx)?,
            _ => {}
        }
        Ok(())
    }
}
