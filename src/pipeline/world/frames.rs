//! The frame loop: queue, jobs, pool, tree.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{LimitError, Stop, Wait, World, meter::cost};
use crate::{
    log::{Frame, MAX_DELAY},
    space::Chunk,
    stage::{
        Called, Cubes, Event, Handle, Job, Mesh, Observer, Samples, Stage, Stages, calls::Upcoming, supported,
    },
};

/// Meshes between the mesher and the screen.
#[derive(Default)]
pub(super) struct Uploads {
    jobs: FxHashMap<Handle, (Job, Option<Cubes>)>,
    /// What the jobs in flight have read, by serial, unless it is all air. It goes with their meshes.
    cubes: FxHashMap<u64, Cubes>,
    by_chunk: FxHashMap<Chunk, Handle>,
    /// The bytes of the meshes in jobs, and of those still uploading.
    in_jobs: u64,
    in_pool: u64,
    /// The bytes that the pool may still upload before it must be done.
    allowance: u64,
}

impl Uploads {
    pub(super) fn bytes(&self) -> u64 {
        self.in_jobs + self.in_pool
    }

    fn take(&mut self, handle: Handle) -> Option<(Job, Option<Cubes>)> {
        let (job, cubes) = self.jobs.remove(&handle)?;
        self.by_chunk.remove(&job.chunk);
        self.in_pool -= job.mesh.bytes();
        Some((job, cubes))
    }
}

/// What a frame got done.
pub(super) struct Progress {
    taken: usize,
    uploaded: u64,
}

impl World {
    pub(super) fn frame(&mut self, frame: &Frame, see: Observer<'_>) -> Result<Progress, Stop> {
        if frame.delay > MAX_DELAY {
            return Err(LimitError::Delay(frame.delay).into());
        }
        self.meter.charge(1, cost::FRAME);
        see(&Event::FrameBegan, &mut self.stages)?;
        let taken = self.start_jobs(frame, see)?;
        self.stats.frames += 1;
        self.deliver(see)?;
        let uploaded = self.upload(frame.upload, see)?;
        self.scene.refresh(&mut self.stages, see)?;
        if self.pending()? == [false; 3] {
            see(&Event::Idle, &mut self.stages)?;
        }
        Ok(Progress { taken, uploaded })
    }

    /// Whether the queue, the jobs and the pool have work.
    fn pending(&mut self) -> Called<[bool; 3]> {
        Ok([
            self.stages.queue.waiting()? > 0,
            self.stages.jobs.in_flight()? > 0,
            !self.uploads.jobs.is_empty(),
        ])
    }

    /// Ends after a number of frames that is bounded by the work pending, whatever the stages do.
    pub(super) fn settle(&mut self, see: Observer<'_>) -> Result<(), Stop> {
        let queue_due = self.stats.frames + self.queued.len() as u64;
        if self.pending()? == [false; 3] {
            see(&Event::Idle, &mut self.stages)?;
            return Ok(());
        }
        loop {
            let Progress { taken, uploaded } = self.frame(&Frame::default(), see)?;
            let stalled = match self.pending()? {
                [false, false, false] => return Ok(()),
                [true, ..] if taken == 0 || self.stats.frames >= queue_due => Stage::Drain,
                [_, true, _] if self.stats.frames > self.jobs_due => Stage::Drain,
                [.., true] if uploaded == 0 || self.uploads.allowance == 0 => Stage::Pool,
                _ => continue,
            };

            see(&Event::Stalled(stalled), &mut self.stages)?;
            return Ok(());
        }
    }

    /// The samples and the meshes of the first few that are loaded.
    fn mesh_next(&mut self, chunks: &[Chunk]) -> Called<Vec<(Samples, Mesh)>> {
        let Stages { field, mesher, halo, .. } = &mut self.stages;
        let loaded = chunks.iter().copied().filter(|chunk| self.loaded.contains(chunk));
        let chunks = Vec::from_iter(loaded.take(field.calls_at_once().max(mesher.calls_at_once())));
        let regions = Vec::from_iter(chunks.iter().map(|chunk| self.setup.samples(*chunk, *halo)));
        let read = field.samples_of_all(&regions)?;
        chunks
            .iter()
            .zip(&read)
            .for_each(|(chunk, samples)| mesher.send_ahead(Upcoming::Mesh(*chunk, samples)));
        let mesh =
            |(chunk, samples): (Chunk, Samples)| mesher.mesh(chunk, &samples).map(|mesh| (samples, mesh));
        chunks.into_iter().zip(read).map(mesh).collect()
    }

    fn start_jobs(&mut self, frame: &Frame, see: Observer<'_>) -> Result<usize, Stop> {
        let camera = self.camera.at;
        let chunks = self.stages.queue.take(camera, frame.chunks)?;
        see(&Event::Taken { camera, budget: frame.chunks, chunks: &chunks }, &mut self.stages)?;
        let mut jobs = Vec::new();
        let mut made = Vec::new().into_iter();
        for (nth, &chunk) in chunks.iter().enumerate() {
            if let Some(frames) = self.queued.remove(&chunk).map(|since| self.stats.frames - since)
                && self.stats.longest_wait.is_none_or(|longest| frames > longest.frames)
            {
                self.stats.longest_wait = Some(Wait { frames, chunk });
            }
            if !self.loaded.contains(&chunk) {
                continue;
            }
            if made.len() == 0 {
                made = self.mesh_next(&chunks[nth..])?.into_iter();
            }
            let (samples, mut mesh) = made.next().expect("this chunk is the first that was meshed");
            trim(&mut mesh.positions);
            trim(&mut mesh.normals);
            trim(&mut mesh.indices);
            trim(&mut mesh.material);
            mesh.attributes.values_mut().for_each(trim);
            if self.setup.header().is_cubes()
                && let Some(cubes) = Cubes::of_samples(chunk, self.setup.grid().cells(chunk), &samples)
            {
                self.uploads.in_jobs += cubes.bytes();
                self.uploads.cubes.insert(self.stats.jobs, cubes);
            }
            self.uploads.in_jobs += mesh.bytes();
            self.reserve(0)?;
            self.meter.charge(mesh.indices.len(), cost::INDEX);
            self.meter.afford(0)?;
            let job = Job::new(self.stats.jobs, chunk, Arc::new(mesh));
            self.stats.jobs += 1;
            self.jobs_due = self.jobs_due.max(self.stats.frames + frame.delay + 1);
            see(&Event::Started { job: &job, samples: &samples, delay: frame.delay }, &mut self.stages)?;
            jobs.push(job);
        }
        if !jobs.is_empty() {
            self.stages.jobs.start(jobs, frame.delay)?;
        }
        Ok(chunks.len())
    }

    fn deliver(&mut self, see: Observer<'_>) -> Called<()> {
        for job in self.stages.jobs.tick()? {
            see(&Event::Delivered(&job), &mut self.stages)?;
            let cubes = self.uploads.cubes.remove(&job.serial);
            let bytes = job.mesh.bytes() + cubes.as_ref().map_or(0, Cubes::bytes);
            self.uploads.in_jobs = self.uploads.in_jobs.saturating_sub(bytes);
            if job.mesh.is_empty() {
                self.undraw(job.chunk, cubes, see)?;
                continue;
            }
            self.abandon_upload(job.chunk, see)?;
            let handle = self.stages.pool.load(&job.mesh)?;
            see(&Event::Pooled { job: &job, handle }, &mut self.stages)?;
            if let Ok(handle) = handle {
                self.uploads.take(handle);
                self.uploads.in_pool += job.mesh.bytes();
                // A pool may pad, or hold wider vertices than ours.
                self.uploads.allowance += 16 * job.mesh.bytes() + 4096;
                self.uploads.by_chunk.insert(job.chunk, handle);
                self.uploads.jobs.insert(handle, (job, cubes));
            }
        }
        // Dropped jobs are never delivered, so their bytes are written off when none is left.
        if self.stages.jobs.in_flight()? == 0 {
            self.uploads.in_jobs = 0;
            self.uploads.cubes.clear();
        }
        see(&Event::Ticked, &mut self.stages)
    }

    fn upload(&mut self, budget: u64, see: Observer<'_>) -> Called<u64> {
        let upload = self.stages.pool.upload(budget)?;
        see(&Event::Uploaded { budget, upload: &upload }, &mut self.stages)?;
        for &handle in &upload.arrived {
            let Some((job, cubes)) = self.uploads.take(handle) else { continue };
            see(&Event::Drawn { chunk: job.chunk, mesh: Some(&job.mesh) }, &mut self.stages)?;
            self.draw_cubes(job.chunk, cubes, see)?;
            let replaced = self.scene.draw(job.chunk, job.mesh, handle);
            self.free(replaced, see)?;
        }
        self.uploads.allowance = if self.uploads.jobs.is_empty() {
            0
        } else {
            self.uploads.allowance.saturating_sub(upload.bytes)
        };
        Ok(upload.bytes)
    }

    /// Drops a chunk's drawn mesh, and any that is on its way through the pool. It may still have `cubes`, all buried.
    pub(super) fn undraw(&mut self, chunk: Chunk, cubes: Option<Cubes>, see: Observer<'_>) -> Called<()> {
        self.abandon_upload(chunk, see)?;
        see(&Event::Drawn { chunk, mesh: None }, &mut self.stages)?;
        self.draw_cubes(chunk, cubes, see)?;
        let removed = self.scene.undraw(chunk);
        self.free(removed, see)
    }

    fn abandon_upload(&mut self, chunk: Chunk, see: Observer<'_>) -> Called<()> {
        let handle = self.uploads.by_chunk.get(&chunk).copied();
        handle.and_then(|handle| self.uploads.take(handle));
        self.free(handle, see)
    }

    fn free(&mut self, handle: Option<Handle>, see: Observer<'_>) -> Called<()> {
        let Some(handle) = handle else { return Ok(()) };
        let result = supported(self.stages.pool.free(handle))?.unwrap_or(Ok(()));
        see(&Event::Freed { handle, result }, &mut self.stages)
    }
}

/// Memory is counted by length, so a mesher may not leave much more room than that.
fn trim<T>(values: &mut Vec<T>) {
    if values.capacity() > values.len() + 16 {
        values.shrink_to_fit();
    }
}
