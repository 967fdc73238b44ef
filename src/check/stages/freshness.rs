//! `freshness`: no job is delivered after a newer one for its chunk, or after its chunk was unloaded.
//! Whenever no work is pending, each chunk touched since is drawn as a fresh mesher makes it now. At the end,
//! every loaded chunk is drawn as in a world rebuilt from nothing.
//!
//! It compares the engine with itself, so it does not know whether a mesh is right: that is `seams`'s.
//!
//! Catches `drain-stale-job-wins`, `drain-forgets-edit-in-flight` and `drain-revives-unloaded`.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::driver::Driver;
use crate::check::prelude::*;

/// How far a loaded chunk's newest work has come, which tells whom to blame for a stale mesh.
#[derive(Clone, Copy, Default)]
struct ChunkProgress {
    /// Jobs with a lower serial belong to an earlier life of the chunk.
    first_job: u64,
    started: Option<u64>,
    delivered: Option<u64>,
    /// Hashes of the samples that the newest job read, and of their channels alone.
    samples: u64,
    channels: u64,

    uploading: bool,
}

#[derive(Default)]
pub(crate) struct Freshness {
    jobs: u64,
    progress: FxHashMap<Chunk, ChunkProgress>,
    touched: BTreeSet<Chunk>,
    driver: Driver,
}

impl Freshness {
    fn deliver(&mut self, job: &Job) -> Option<Finding> {
        let finding = |code: Code, expected: &str| {
            Finding::new(code, Place::Chunk(job.chunk), expected, format!("job {} delivered", job.serial))
        };
        let Some(progress) =
            self.progress.get_mut(&job.chunk).filter(|progress| job.serial >= progress.first_job)
        else {
            return Some(finding(Code::FreshnessUnloadedJob, "the job to be dropped"));
        };
        progress.uploading = !job.mesh.is_empty();
        let newer = progress.delivered.filter(|newer| *newer >= job.serial);
        progress.delivered = progress.delivered.max(Some(job.serial));
        newer.map(|newer| {
            finding(
                Code::FreshnessOlderJob,
                &format!("the job to be dropped, since job {newer} was already delivered"),
            )
        })
    }

    fn judge_drawn(&self, chunk: Chunk, samples: &Samples, cx: &mut Context<'_>) -> Called<()> {
        let right = cx.fresh_mesh(chunk, samples)?;
        let nothing = Mesh::default();
        let drawn = cx.state.drawn.get(&chunk).map_or(&nothing, |mesh| mesh);
        let progress = self.progress.get(&chunk).copied().unwrap_or_default();
        if same_mesh(&right, drawn) {
            // No formula says what a channel holds, and the mesher may make nothing of it.
            let untouched = progress.started.is_some() && !cx.mirror.compared.contains(&chunk);
            let stray = || {
                Finding::new(
                    Code::FreshnessStray,
                    Place::Chunk(chunk),
                    "the values that its last job read",
                    "others",
                )
            };
            let strayed = untouched && progress.channels != samples.with_channel_hashes(0);
            return cx.out.conclude(strayed.then(|| stray().symptom(Symptom::Result)));
        }
        let (stage, why) = match progress {
            _ if cx.state.queued.contains(&chunk) => cx.mirror.blame_stale(&[chunk]),
            _ if progress.delivered != progress.started => {
                (Stage::Drain, "its newest job was never delivered")
            }
            ChunkProgress { uploading: true, .. } => {
                (Stage::Pool, "its newest mesh never finished uploading")
            }
            _ if progress.samples == samples.fingerprint() => {
                (Stage::Mesh, "the mesher made a different mesh from the same samples")
            }
            _ => cx.mirror.blame_stale(&[chunk]),
        };
        let Difference { what, expected, actual } = meshes::difference(&right, drawn);
        let finding = Finding::new(Code::FreshnessStale, Place::Chunk(chunk), expected, actual)
            .detail(format!(", which differs in {what}: {why}"));
        cx.out.conclude(Some(finding.stage(stage).symptom(Symptom::StaleMesh)))
    }

    fn rebuild(&self, cx: &mut Context<'_>) -> Called<()> {
        if self.jobs > 0 {
            let ghost = cx.state.drawn.keys().find(|chunk| !cx.state.loaded.contains(chunk));
            cx.out.judge(ghost.map(|chunk| {
                Finding::new(Code::FreshnessUnloaded, Place::Chunk(*chunk), "no mesh", "a mesh")
            }));
        }
        let mut field = (cx.engine.field)(cx.setup)?;
        cx.mirror.bases.iter().try_for_each(|(base, _)| field.base(base).map(drop))?;
        for edit in cx.mirror.edits.iter().filter_map(|(edit, _)| edit.field_op()) {
            _ = field.decide(edit)?;
        }
        for &chunk in &cx.state.loaded {
            let live = cx.samples_of(chunk)?;
            let rebuilt = field.samples(live.region())?;
            match first_difference(Code::FreshnessHistory, &rebuilt, &live, cx.setup.palette()) {
                Some(finding) => cx.out.judge(Some(finding.symptom(Symptom::Result))),
                None => self.judge_drawn(chunk, &rebuilt, cx)?,
            }
        }
        Ok(())
    }
}

impl Check for Freshness {
    fn conclude(&mut self, cx: &mut RerunContext<'_>) -> Called<()> {
        self.driver.conclude(cx);
        Ok(())
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "over events")]
    fn observe(&mut self, event: &Event<'_>, cx: &mut Context<'_>) -> Called<()> {
        self.driver.observe(event, cx)?;
        match *event {
            Event::Loaded(chunks) => {
                let new = ChunkProgress { first_job: self.jobs, ..ChunkProgress::default() };
                self.progress.extend(chunks.iter().map(|chunk| (*chunk, new)))
            }
            Event::Unloaded(chunks) => chunks.iter().for_each(|chunk| _ = self.progress.remove(chunk)),
            Event::Compared { change, .. } => self.touched.extend(
                cx.setup.grid().chunks(change.cells).filter(|chunk| self.progress.contains_key(chunk)),
            ),
            Event::Pushed(chunks) => self.touched.extend(chunks),
            Event::Started { job, samples, .. } => {
                self.jobs = job.serial + 1;
                let progress = self.progress.entry(job.chunk).or_default();
                progress.started = Some(job.serial);
                progress.samples = samples.fingerprint();
                progress.channels = samples.with_channel_hashes(0);
            }
            Event::Delivered(job) => cx.out.judge(self.deliver(job)),
            Event::Drawn { chunk, .. } if let Some(progress) = self.progress.get_mut(&chunk) => {
                progress.uploading = false
            }
            Event::Idle => {
                for &chunk in std::mem::take(&mut self.touched).intersection(&cx.state.loaded) {
                    self.judge_drawn(chunk, &cx.samples_of(chunk)?, cx)?;
                }
            }
            Event::Finished if cx.mirror.state.stalled => {
                cx.out.sampled("the world never settled, so it was not rebuilt")
            }
            Event::Finished if cx.mirror.customized => {
                cx.out.sampled("a field that ran a `custom` is not rebuilt")
            }
            Event::Finished => self.rebuild(cx)?,
            _ => {}
        }
        Ok(())
    }
}
