//! `marking`: every loaded chunk whose mesh a change alters, normals, materials and attributes included, is marked; an ordinary
//! region's chunks are all named; and the counts equal a recount.
//!
//! A chunk counts as missed only once the engine's own mesher has made two different meshes of it, so a
//! marker that knows better than the halo is never blamed. Nor need it count a chunk that only the halo
//! reaches and that it did not mark. Marking too much is allowed. Regions far out are `extreme-regions`'s. Counts are of
//! smooth worlds alone.
//!
//! Catches `mark-skips-neighbour`, `mark-skips-diagonal`, `mark-skips-halo`, `mark-sign-only`,
//! `mark-truncating-division`, `mark-counts-queued`, `mark-ignores-paint`, `mark-skips-occlusion` and
//! `mark-low-border-only`.

use crate::{
    check::{evidence, prelude::*},
    oracle::{marking, refusal},
};

#[derive(Default)]
pub(crate) struct Marking {}

/// What changes in a chunk's mesh, if anything. Where the samples have no surface near the change, only a sound
/// mesh counts: any other is the mesher's fault.
fn mesh_change(
    chunk: Chunk,
    near_surface: bool,
    change: &Change<'_>,
    cx: &mut Context<'_>,
) -> Called<Option<Code>> {
    let mut samples = cx.samples_of(chunk)?;
    let mut mesh_of = |part: &Samples| {
        samples.overlay(part);
        cx.fresh_mesh(chunk, &samples)
    };
    let (before, after) = (mesh_of(change.before)?, mesh_of(change.after)?);
    let mut is_sound = |mesh: &Mesh, part: &Samples| {
        samples.overlay(part);
        (cx.mirror.inspect)(mesh, &samples, change.halo, cx.declared()).is_ok()
    };
    // Most are the same, and comparing is far quicker than inspecting.
    if same_mesh(&before, &after)
        || !(near_surface || (is_sound(&before, change.before) && is_sound(&after, change.after)))
    {
        return Ok(None);
    }
    let [before, after] = [before, after].map(|mesh| Mesh::new(mesh.positions, mesh.normals, mesh.indices));
    if same_mesh(&before, &after) {
        return Ok(Some(Code::MarkingAttributes));
    }
    let [before, after] = [before, after].map(|mesh| Mesh { normals: Vec::new(), ..mesh });
    Ok(Some(if same_mesh(&before, &after) { Code::MarkingNormals } else { Code::MarkingMesh }))
}

/// Each count's name in a report, what it counts, and its value.
fn named(counts: Counts) -> [(&'static str, &'static str, u64); 7] {
    [
        ("cells", "cells in the region", counts.cells),
        ("value_changed", "cells whose values changed", counts.value_changed),
        ("output_changed", "cells whose output changed", counts.output_changed),
        ("sign_changed", "cells whose sign changed", counts.sign_changed),
        ("swept", "cells swept", counts.swept),
        ("chunks_changed", "chunks that this edit changed", counts.chunks_changed),
        ("chunks", "chunks in the region", counts.chunks),
    ]
}

fn unmarked(code: Code, chunk: Chunk, sample: Cell, marked: &Marked, grid: Grid) -> Finding {
    let side = Some(evidence::side(chunk, grid.chunk_of(sample))).filter(|side| !side.is_empty());
    Finding::new(code, Place::Chunk(chunk), format!("{chunk} among the dirty chunks"), list(&marked.chunks))
        .evidence(|evidence| (evidence.sample, evidence.side) = (Some(sample), side))
}

/// A marker is shown only what lies around the bounds, so a miss is the field's fault if that has changed more.
fn blame_strays(finding: Finding, change: &Change<'_>, op: &str) -> Finding {
    let differs = |sample: &Cell| {
        let [before, after] =
            [change.before, change.after].map(|samples| (samples.get(*sample), samples.material(*sample)));
        before != after
    };
    let mut outside =
        change.before.region().cells().filter(|sample| !change.region.grown(-1, -1).contains(*sample));
    match outside.find(differs) {
        None => finding,
        // Its parts have no bounds of their own.
        Some(_) if op == "clear" => finding.symptom(Symptom::Downstream),
        Some(stray) => {
            finding.stage(Stage::Diff).detail(format!(", and {stray} changed outside the edit's bounds"))
        }
    }
}

/// A loaded chunk that was not marked, though a change of a material or a channel alters its mesh.
fn missed_by_lists(change: &Change<'_>, marked: &Marked, cx: &mut Context<'_>) -> Called<Option<Finding>> {
    let mut readers = marking::list_readers(cx.setup, change);
    marked.chunks.iter().for_each(|chunk| _ = readers.remove(chunk));
    for (chunk, changed @ (sample, ..)) in readers {
        if cx.state.loaded.contains(&chunk)
            && let Some(code) = mesh_change(chunk, cx.setup.header().is_cubes(), change, cx)?
        {
            let [old, new] = changed_values(changed, [change.before, change.after], cx.setup.palette());
            let finding = unmarked(code, chunk, sample, marked, cx.setup.grid()).reaching(change.cells);
            let detail = format!(": it reads sample {sample}, which went from {old} to {new}");
            return Ok(Some(blame_strays(finding.detail(detail), change, cx.out.at.op)));
        }
    }
    Ok(None)
}

fn judge_change(change: &Change<'_>, marked: &Marked, cx: &mut Context<'_>) -> Called<()> {
    let missed = missed_by_lists(change, marked, cx)?;
    if missed.is_some() || cx.setup.header().is_cubes() {
        return cx.out.conclude(missed);
    }
    let mut recount = marking::recount(cx.chunk_size(), change, &marked.chunks);
    marked.chunks.iter().for_each(|chunk| _ = recount.readers.remove(chunk));
    for (chunk, sample) in recount.readers {
        if cx.state.loaded.contains(&chunk)
            && let Some(code) = mesh_change(chunk, recount.changed.contains(&chunk), change, cx)?
            && let Some((old, new)) = change.before.get(sample).zip(change.after.get(sample))
        {
            let finding = unmarked(code, chunk, sample, marked, cx.setup.grid()).reaching(change.cells);
            let detail = format!(": it reads sample {sample}, which went from {old} to {new}");
            return cx.out.conclude(Some(blame_strays(finding.detail(detail), change, cx.out.at.op)));
        }
    }
    if marked.counts.is_none() {
        cx.out.sampled("the marker reports no counts");
    }
    let counts = marked.counts.filter(|counts| *counts != recount.counts).into_iter().flat_map(named);
    let wrong = named(recount.lean_counts).into_iter().zip(counts).find(|(right, actual)| right != actual);
    cx.out.conclude(wrong.map(|((field, words, right), (.., actual))| {
        Finding::new(Code::MarkingCount, Place::Region(change.region), right, actual)
            .message(format!("the count of {words} is wrong"))
            .evidence(|evidence| evidence.field = Some(field))
    }))
}

impl Check for Marking {
    #[expect(clippy::wildcard_enum_match_arm, reason = "over events")]
    fn observe(&mut self, event: &Event<'_>, cx: &mut Context<'_>) -> Called<()> {
        match *event {
            Event::Compared { change, marked } => judge_change(change, marked, cx),
            Event::Covered { region, chunks: Ok(chunks) }
                if let Ok(Some(region)) = refusal::region(region) =>
            {
                if region.min.0.iter().chain(&region.max.0).any(|axis| axis.unsigned_abs() >= 1 << 24) {
                    return cx.out.skip("regions beyond ±2^24 are left to `extreme-regions`");
                }
                cx.out.conclude(marking::missing(cx.chunk_size(), region, chunks).map(|chunk| {
                    let expected = format!("{chunk} among the returned chunks");
                    Finding::new(Code::MarkingRegion, Place::Chunk(chunk), expected, list(chunks))
                        .message(format!("the marker left out a chunk of the region {region}"))
                }))
            }
            _ => Ok(()),
        }
    }
}
