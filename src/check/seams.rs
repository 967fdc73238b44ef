//! `seams`: each mesh is well formed, has a vertex exactly where its samples cross zero and nowhere else,
//! faces the air, and is closed but for its chunk's faces. Whenever no work is pending, loaded neighbours
//! meet there edge for edge.
//!
//! It does not say how a cell is triangulated, or where normals point.
//!
//! Catches `mesh-keeps-emptied`, `mesh-zero-solid-face`, `mesh-16-bit-indices` and `mesh-inside-out`.

use std::collections::{BTreeMap, BTreeSet};

use super::{Check, Context, Mirror, Place, violation::Finding};
use crate::{
    oracle::surface::{self, Rims},
    space::{Chunk, Position},
    stage::{Event, Stage},
};

#[derive(Default)]
pub(super) struct Seams {
    /// Of each loaded chunk's newest mesh, if that was sound.
    rims: BTreeMap<Chunk, Rims>,
    remeshed: BTreeSet<Chunk>,
}

impl Seams {
    /// `None` if there is no such pair to judge.
    fn judge_seam(&self, low: Chunk, axis: usize, mirror: &Mirror) -> Option<Option<Finding>> {
        let mut high = low;
        high.0[axis] += 1;
        let (below, above) = (self.rims.get(&low)?[axis][1], self.rims.get(&high)?[axis][0]);
        Some((below.edges.wrapping_add(above.edges) != 0).then(|| {
            let finding = |stage: Stage, why: &str| {
                let message = format!("there is a crack between this chunk and chunk {high}, {why}");
                Finding::new(
                    stage,
                    Place::Chunk(low),
                    message,
                    "the same open edges on both sides",
                    "different ones",
                )
            };
            if below.samples == above.samples {
                finding(Stage::Mesh, "though both were meshed from the same samples there")
            } else {
                let (stage, why) = mirror.blame_stale(&[low, high]);
                finding(stage, &format!("since one is stale: {why}")).symptom()
            }
        }))
    }
}

impl Check for Seams {
    fn observe(&mut self, event: &Event<'_>, cx: &mut Context<'_>) {
        match *event {
            Event::Started { job, samples, .. } => {
                let verdict = surface::inspect(&job.mesh, samples, cx.stages.mesher.halo());
                self.rims.remove(&job.chunk);
                self.rims.extend(verdict.as_ref().map(|rims| (job.chunk, *rims)));
                self.remeshed.insert(job.chunk);
                cx.out.judge(verdict.err().map(|flaw| {
                    let point = Position::from(cx.setup.grid().origin(job.chunk)).plus(flaw.at);
                    let message = format!("in chunk {}, {}", job.chunk, flaw.message);
                    Finding::new(
                        Stage::Mesh,
                        point.cell().map_or(Place::Chunk(job.chunk), Place::Cell),
                        message,
                        flaw.expected,
                        flaw.actual,
                    )
                }));
            }
            Event::Unloaded(chunks) => chunks.iter().for_each(|chunk| _ = self.rims.remove(chunk)),
            Event::Idle => {
                let mut seams = BTreeSet::new();
                for (chunk, axis) in itertools::iproduct!(std::mem::take(&mut self.remeshed), 0..3) {
                    let mut below = chunk;
                    below.0[axis] -= 1;
                    seams.extend([(below, axis), (chunk, axis)]);
                }
                seams
                    .into_iter()
                    .filter_map(|(low, axis)| self.judge_seam(low, axis, cx.mirror))
                    .for_each(|finding| cx.out.judge(finding));
            }
            _ => {}
        }
    }
}
