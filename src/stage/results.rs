//! What each stage gave at each step of a replay, as hashes relative to the world's origin. Snapshots, `redig diff`
//! and the checks that run a log again all compare these.

use rustc_hash::FxHashMap;

use super::{Change, Event, Job, LeafId, Samples, Setup, Stage};
use crate::{
    log::{Answer, Dirty, Op},
    numeric::{Hasher, fingerprint},
    space::{Cell, Chunk, Grid, cast},
};

/// A kind of result. Within a step, an earlier one can cause a later one to differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum ResultKind {
    Verdict(Stage),
    Before,
    Changed,
    Probed,
    Marked,
    Taken,
    Read,
    Meshed,
    Delivered,
    Drawn,
    Unprojected,
    Found,
    /// Rounding decides a few of these, so they are in no snapshot.
    OnRay,
    Hit,
    /// What a whole engine shows. Where it is looked at may change, so these are in no snapshot either.
    Voxels,
    Surface,
}

impl ResultKind {
    /// The stage that gives them, and their name.
    pub(crate) fn describe(self) -> (Stage, &'static str) {
        match self {
            ResultKind::Verdict(stage) => (stage, "refusals"),
            ResultKind::Before => (Stage::Diff, "samples read before a change"),
            ResultKind::Changed => (Stage::Diff, "samples changed"),
            ResultKind::Probed => (Stage::Diff, "samples probed"),
            ResultKind::Marked => (Stage::Mark, "chunks marked"),
            ResultKind::Taken => (Stage::Drain, "chunks taken"),
            ResultKind::Read => (Stage::Diff, "chunks read"),
            ResultKind::Meshed => (Stage::Mesh, "meshes made"),
            ResultKind::Delivered => (Stage::Drain, "jobs delivered"),
            ResultKind::Drawn => (Stage::Pool, "meshes drawn or dropped"),
            ResultKind::Unprojected => (Stage::Pick, "rays through pixels"),
            ResultKind::Found => (Stage::Bvh, "box queries"),
            ResultKind::OnRay => (Stage::Bvh, "meshes on the ray"),
            ResultKind::Hit => (Stage::Pick, "rays"),
            ResultKind::Voxels => (Stage::Engine, "voxels"),
            ResultKind::Surface => (Stage::Engine, "chunks drawn"),
        }
    }
}

/// Where a result is, as an offset in cells from the world's origin.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Location {
    Whole,
    Chunk([i128; 3]),
    Sample([i128; 3]),
}

impl Location {
    pub(crate) fn offset(self) -> Option<[i128; 3]> {
        if let Location::Chunk(offset) | Location::Sample(offset) = self { Some(offset) } else { None }
    }

    /// In a world with that origin.
    pub(crate) fn cell(self, origin: Cell) -> Option<Cell> {
        Some(origin.plus(self.offset()?))
    }
}

/// Given each result: its kind, its location, its hash, and a way to put it in words.
pub(crate) type Sink<'a> = &'a mut dyn FnMut(ResultKind, Location, u64, &dyn Fn() -> String);

/// Turns events into results.
pub(crate) struct Results {
    origin: Cell,
    grid: Grid,
    setup: Setup,
    /// For runs of one replay, the fingerprints of the meshes so far, by that of their arrays.
    meshes: Option<FxHashMap<u64, u64>>,
}

fn of_words(kind: ResultKind, words: String, sink: Sink<'_>) {
    sink(kind, Location::Whole, Hasher::default().bytes(words.as_bytes()).finish(), &|| words.clone());
}

fn count_solid(samples: &Samples) -> String {
    format!("{} solid samples", samples.values().iter().filter(|value| **value > 0.0).count())
}

impl Results {
    /// Snapshots hold these hashes, so they must not change, and none may depend on how a stage does its work.
    pub(crate) fn stored(setup: &Setup) -> Self {
        Self { origin: setup.header().origin, grid: setup.grid(), setup: setup.clone(), meshes: None }
    }

    /// Quicker hashes, which take in all that a stage is given. Where two runs part, the stage that gave the first
    /// different result then had the same input in both.
    pub(crate) fn quick(setup: &Setup, earlier_run: Option<&Results>) -> Self {
        let meshes = earlier_run.and_then(|results| results.meshes.clone()).unwrap_or_default();
        Self { meshes: Some(meshes), ..Self::stored(setup) }
    }

    pub(crate) fn location(&self, chunk: Chunk) -> Location {
        Location::Chunk(self.grid.origin(chunk).minus(self.origin))
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "over events")]
    pub(crate) fn of_event(&mut self, event: &Event<'_>, sink: Sink<'_>) {
        let is_quick = self.meshes.is_some();
        match *event {
            Event::Compared { change, marked } if is_quick => {
                let location = self.location(self.grid.chunk_of(change.cells.min));
                for (kind, samples) in
                    [(ResultKind::Before, change.before), (ResultKind::Changed, change.after)]
                {
                    sink(kind, location, samples.fingerprint(), &|| count_solid(samples));
                }
                let offsets = marked.chunks.iter().filter_map(|chunk| self.location(*chunk).offset());
                let sum =
                    offsets.map(|offset| Hasher::default().ints(offset).finish()).fold(0, u64::wrapping_add);
                sink(ResultKind::Marked, location, sum, &|| format!("{} chunks", marked.chunks.len()));
            }
            Event::Compared { change, .. } => self.of_samples_changed(change, sink),
            Event::Taken { chunks, .. } => {
                for (rank, chunk) in (1..).zip(chunks) {
                    sink(ResultKind::Taken, self.location(*chunk), rank, &|| format!("number {rank}"));
                }
            }
            Event::Started { job, samples, .. } => self.of_job(job, samples, sink),
            Event::Delivered(job) => {
                sink(ResultKind::Delivered, self.location(job.chunk), job.serial, &|| {
                    format!("job {}", job.serial)
                });
            }
            // Meshes that arrive in one frame may do so in any order.
            Event::Uploaded { upload, .. } if is_quick && upload.bytes > 0 => {
                let (bytes, meshes) = (upload.bytes, upload.arrived.len() as u64);
                let words = || format!("{bytes} bytes, completing {meshes} meshes");
                sink(ResultKind::Drawn, Location::Whole, fingerprint::chain([bytes, meshes]), &words);
            }
            Event::Drawn { chunk, mesh } if !is_quick => {
                let triangles = mesh.map_or(0, |mesh| mesh.indices.len() as u64 / 3);
                sink(ResultKind::Drawn, self.location(chunk), triangles, &|| {
                    format!("{triangles} triangles")
                });
            }
            Event::Unprojected { dir, .. } if is_quick => {
                of_words(ResultKind::Unprojected, format!("{:?}", dir.map(|axis| axis + 0.0)), sink);
            }
            Event::Crossed { leaves: Some(leaves), .. } if is_quick => {
                let sum =
                    leaves.iter().map(|LeafId(leaf)| fingerprint::chain([*leaf])).fold(0, u64::wrapping_add);
                sink(ResultKind::OnRay, Location::Whole, sum, &|| format!("{} leaves", leaves.len()));
            }
            Event::Ended { op, answer } => self.of_answer(op, answer, sink),
            _ => {}
        }
    }

    fn of_samples_changed(&self, &Change { cells, before, after, .. }: &Change<'_>, sink: Sink<'_>) {
        let values = before.values().iter().zip(after.values());
        let densities = after.region().cells().zip(values).filter(|(_, (old, new))| old != new);
        let mut changed = Vec::from_iter(densities.map(|(cell, _)| cell));
        if let others @ [_, ..] = &after.channel_changes(before)[..] {
            changed.extend(others.iter().map(|(cell, ..)| *cell));
            changed.sort_unstable();
            changed.dedup();
        }
        // Parts overlap in their halos, and never in their cells.
        for cell in changed.into_iter().filter(|cell| cells.contains(*cell)) {
            let (at, material) = (after.region().index(cell), after.material(cell));
            let channels = after
                .channels()
                .iter()
                .map(|(name, list)| (name, list[at]))
                .filter(|(_, value)| *value != 0.0);
            let hash = Hasher::default().singles(&[after.values()[at]]);
            let hash = hash.ints(material.map(|number| self.setup.material_hash(number)));
            let hash = channels
                .clone()
                .fold(hash, |hash, (name, value)| hash.bytes(name.as_bytes()).singles(&[value]));
            let words = || {
                let material = material.map(|number| self.setup.palette().describe(number));
                let others = material
                    .into_iter()
                    .chain(channels.clone().map(|(name, value)| format!("{name} {value}")));
                others.fold(after.values()[at].to_string(), |words, more| format!("{words}, {more}"))
            };
            sink(ResultKind::Changed, Location::Sample(cell.minus(self.origin)), hash.finish(), &words);
        }
    }

    fn of_job(&mut self, Job { chunk, mesh, .. }: &Job, samples: &Samples, sink: Sink<'_>) {
        let (location, triangles) = (self.location(*chunk), mesh.indices.len() / 3);
        if let Some(known) = &mut self.meshes {
            let hash = *known.entry(mesh.fingerprint_of_arrays()).or_insert_with(|| mesh.fingerprint());
            sink(ResultKind::Read, location, samples.fingerprint(), &|| count_solid(samples));
            return sink(ResultKind::Meshed, location, hash, &|| format!("{triangles} triangles"));
        }
        let own = self.setup.samples(*chunk, 0);
        let width = cast::index(own.extent()[0]);
        let rows = own.starts_in(&samples.region()).map(|start| &samples.values()[start..][..width]);
        let of_material = |number: u16| self.setup.material_hash(number);
        let hash = Hasher::default().singles(&Vec::from_iter(rows.flatten().copied()));
        let materials = samples.materials_in(own);
        let runs = materials.chunk_by(u16::eq).flat_map(|run| [run.len() as u64, of_material(run[0])]);
        let hash = hash.ints(runs).finish();
        sink(ResultKind::Read, location, hash, &|| format!("samples with the hash {hash:016x}"));
        let digest = mesh.digest_with(of_material);
        sink(ResultKind::Meshed, location, digest, &|| format!("{triangles} triangles, {digest:016x}"));
    }

    pub(crate) fn of_answer(&self, op: &Op, answer: &Answer, sink: Sink<'_>) {
        match (answer.refusal(), &answer.dirty) {
            (Some(refused), _) => {
                return of_words(ResultKind::Verdict(op.stage()), refused.to_string(), sink);
            }
            (_, Some(Dirty::Chunks(chunks))) => {
                let marked = |chunk: &Chunk| {
                    sink(ResultKind::Marked, self.location(*chunk), 0, &|| "marked".to_owned())
                };
                return chunks.iter().for_each(marked);
            }
            (_, Some(Dirty::Count(count))) => {
                return of_words(ResultKind::Marked, format!("{count} marked"), sink);
            }
            _ if !op.is_query() || answer.fields().all(|field| field == "refused") => return,
            _ => {}
        }
        let kind = match op.stage() {
            Stage::Bvh => ResultKind::Found,
            Stage::Pick => ResultKind::Hit,
            Stage::Diff | Stage::Mark | Stage::Drain | Stage::Mesh | Stage::Pool | Stage::Engine => {
                ResultKind::Probed
            }
        };
        // Its chunks and cells are hashed by their offsets, and its point follows from its distance.
        let chunks = answer.chunk.iter().chain(answer.chunks.iter().flatten());
        let cells = chunks.map(|chunk| self.grid.origin(*chunk)).chain(answer.cell).chain(answer.before);
        let offsets = cells.flat_map(|cell| cell.minus(self.origin));
        let rest = Answer {
            refused: None,
            point: None,
            chunk: None,
            chunks: None,
            cell: None,
            before: None,
            ..answer.clone()
        };
        let json = |answer: &Answer| serde_json::to_string(answer).unwrap_or_default();
        let hash = Hasher::default().ints(offsets).bytes(json(&rest).as_bytes()).finish();
        sink(kind, Location::Whole, hash, &|| json(&Answer { refused: None, ..answer.clone() }));
    }
}
