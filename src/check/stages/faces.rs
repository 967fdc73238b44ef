//! `faces`: in a world of cubes, each face that can be seen is covered exactly once, by triangles that look out of it and
//! have its material. None is drawn on air, or off the lattice. A face between two chunks may be in either's mesh, so
//! those are judged for loaded neighbours whenever no work is pending.
//!
//! It does not say how faces are merged or cut into triangles, whether hidden ones are drawn, or what is drawn in the
//! cell of a material that is no cube. It has no formula for attributes, and asks only that faces with the same
//! cubes around them have the same `ao`.
//!
//! Catches `mesh-culls-behind-glass`, `mesh-merges-materials`, `mesh-merges-uneven-rows`, `mesh-skips-full-chunk`,
//! `mesh-border-face-twice`, `mesh-mirrored-winding`, `mesh-8-bit-materials` and `mesh-4-bit-quad-size`.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use crate::{
    check::prelude::*,
    oracle::{
        faces::{
            self, Covers, Flaw,
            shading::{self, MOST_REACH, Shading},
        },
        surface,
    },
};

/// Shading is judged in so many cells of a log, and in one more for each cell in this many that is meshed.
const SHADED_CELLS: u64 = 1 << 13;
const SHADED_SHARE: u64 = 16;

#[derive(Default)]
pub(crate) struct Faces {
    /// Of each loaded chunk's newest mesh, if that was sound: what it draws on the border, and a hash of its samples.
    borders: FxHashMap<Chunk, (Covers, u64)>,
    remeshed: BTreeSet<Chunk>,
    shading: Shading,
    /// How many cells have been meshed, and how many of those have had their shading judged.
    meshed: u64,
    shaded: u64,
}

fn finding(Flaw { code, cell, side, expected, actual }: Flaw, chunk: Chunk, grid: Grid) -> Finding {
    let (place, message) = match side {
        Some(side) => (Place::Cell(cell), format!("{}: the {side} side of cell {cell}", code.summary())),
        None if code == Code::FacesMalformed => (Place::Chunk(chunk), code.summary().to_owned()),
        None => (Place::Cell(cell), format!("{}, in the mesh of chunk {chunk}", code.summary())),
    };
    Finding::new(code, place, expected, actual).message(message).evidence(|evidence| {
        evidence.chunk = Some(chunk);
        evidence.side = side.map(|side| side.to_string());
        evidence.on_border = side.map(|side| grid.chunk_of(cell) != grid.chunk_of(side.of(cell)));
    })
}

/// Judges a mesh of a chunk as the field has it now. `samples` are those that the mesher read.
fn inspect(
    chunk: Chunk,
    mesh: &Mesh,
    samples: &Samples,
    cx: &mut Context<'_>,
) -> Called<Result<Covers, Flaw>> {
    let cells = cx.setup.grid().cells(chunk);
    let wider = (cx.stages.halo == 0).then(|| cx.stages.field.samples(cells.grown(1, 1))).transpose()?;
    let cubes = faces::Cubes { samples: wider.as_ref().unwrap_or(samples), palette: cx.setup.palette() };
    Ok(cubes.inspect(mesh, cells, surface::tolerance(cx.declared())))
}

/// Judges the faces between a chunk and the next along an axis, of which each draws some.
fn judge_between(
    low: Chunk,
    axis: usize,
    covers: [&Covers; 2],
    cx: &mut Context<'_>,
) -> Called<Option<Flaw>> {
    let mut layers = cx.setup.grid().cells(low);
    layers.min.0[axis] = layers.max.0[axis];
    layers.max.0[axis] += 1;
    let cubes = faces::Cubes { samples: &cx.stages.field.samples(layers)?, palette: cx.setup.palette() };
    let both = |face| covers.iter().filter_map(|covers| covers.get(&face).copied()).sum();
    Ok(cubes.judge_required(layers, axis, both).err())
}

impl Faces {
    /// Of a sound mesh.
    fn judge_shading(&mut self, job: &Job, samples: &Samples, cx: &mut Context<'_>) -> Option<Flaw> {
        let (cells, count) = (cx.setup.grid().cells(job.chunk), samples.values().len());
        let is_reference = !cx.engine.owns(Role::Mesher) && cx.declared().occlusion;
        if cx.stages.halo == 0 || job.mesh.is_empty() || !(is_reference || Shading::is_in(&job.mesh)) {
            return None;
        }
        self.meshed += count as u64;
        if self.shaded > SHADED_CELLS + self.meshed / SHADED_SHARE {
            cx.out.sampled("meshes in a long log whose `ao` was not checked");
            return None;
        }
        self.shaded += count as u64;
        let patch = Patch {
            cells,
            read: samples.region(),
            loaded: vec![true; count],
            inside: vec![true; count],
            material: samples.materials_in(samples.region()),
            density: Vec::new(),
            solid: Vec::new(),
            lists: Default::default(),
            meshes: Some(vec![DrawnMesh { origin: cells.min, mesh: (*job.mesh).clone(), level: None }]),
            asked: BTreeSet::new(),
        };
        if is_reference {
            return shading::judge_reference(&patch, cx.setup.palette());
        }
        let tolerance = surface::tolerance(cx.declared());
        self.shading.judge(&patch, cx.setup.palette(), tolerance, cx.stages.halo.min(MOST_REACH))
    }

    fn judge_border(&self, low: Chunk, axis: usize, cx: &mut Context<'_>) -> Called<()> {
        let mut high = low;
        high.0[axis] += 1;
        let (Some(below), Some(above)) = (self.borders.get(&low), self.borders.get(&high)) else {
            return Ok(());
        };
        let Some(flaw) = judge_between(low, axis, [&below.0, &above.0], cx)? else {
            return cx.out.conclude(None);
        };

        // The mesher is to blame, unless one of the two is stale and new meshes would be right.
        let (mut stale, mut fresh) = (Vec::new(), Vec::new());
        for (chunk, (_, read)) in [(low, below), (high, above)] {
            let samples = cx.samples_of(chunk)?;
            if samples.fingerprint() != *read {
                stale.push(chunk);
            }
            fresh.push(inspect(chunk, &cx.fresh_mesh(chunk, &samples)?, &samples, cx)?.unwrap_or_default());
        }
        let grid = cx.setup.grid();
        let chunk = grid.chunk_of(flaw.cell);
        let finding = finding(flaw, chunk, grid).detail(format!(", between the chunks {low} and {high}"));
        if stale.is_empty() || judge_between(low, axis, [&fresh[0], &fresh[1]], cx)?.is_some() {
            return cx.out.conclude(Some(finding));
        }
        let (stage, why) = cx.mirror.blame_stale(&stale);
        let finding = finding.stage(stage).detail(format!(", because one of the meshes is stale: {why}"));
        cx.out.conclude(Some(finding.symptom(Symptom::StaleMesh)))
    }
}

impl Check for Faces {
    #[expect(clippy::wildcard_enum_match_arm, reason = "over events")]
    fn observe(&mut self, event: &Event<'_>, cx: &mut Context<'_>) -> Called<()> {
        match *event {
            Event::Started { job, samples, .. } if cx.setup.header().is_cubes() => {
                self.borders.remove(&job.chunk);
                self.remeshed.insert(job.chunk);
                let verdict = inspect(job.chunk, &job.mesh, samples, cx)?;
                let flaw = verdict
                    .map(|covers| self.borders.insert(job.chunk, (covers, samples.fingerprint())))
                    .err()
                    .or_else(|| self.judge_shading(job, samples, cx));
                cx.out.judge(flaw.map(|flaw| finding(flaw, job.chunk, cx.setup.grid())));
            }
            Event::Unloaded(chunks) => chunks.iter().for_each(|chunk| _ = self.borders.remove(chunk)),
            Event::Idle => {
                for (low, axis) in borders_of(&std::mem::take(&mut self.remeshed)) {
                    self.judge_border(low, axis, cx)?;
                }
            }
            _ => {}
        }
        Ok(())
    }
}
