//! Wrong job boards.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, Mutex, PoisonError},
};

use crate::{
    space::Chunk,
    stage::{Engine, Job, Jobs},
};

bugs! {
    StaleJobWins "drain-stale-job-wins" "a slow job overwrites the mesh of a newer one";
    ForgetsEdit "drain-forgets-edit-in-flight" "a chunk edited while its job is in flight gets no new job";
    RevivesUnloaded "drain-revives-unloaded" "unloading does not cancel a chunk's jobs";
    StateLeftOver "drain-state-left-over" "the table of newest jobs is not reset for a new world";
}

fn install(engine: Engine, bug: Bug) -> Engine {
    // Stands for a `static`, but lets other logs in the process start clean.
    let shared = Arc::default();
    engine.with_jobs(move |_| Countdown {
        bug,
        running: Vec::new(),
        newest: if bug == Bug::StateLeftOver { Arc::clone(&shared) } else { Arc::default() },
    })
}

struct Countdown {
    bug: Bug,
    /// With the frames that each has left.
    running: Vec<(Job, u64)>,
    /// The newest job delivered for each chunk.
    newest: Arc<Mutex<BTreeMap<Chunk, u64>>>,
}

impl Jobs for Countdown {
    fn start(&mut self, mut jobs: Vec<Job>, delay: u64) {
        if self.bug == Bug::ForgetsEdit {
            let busy: BTreeSet<Chunk> = self.running.iter().map(|(job, _)| job.chunk).collect();
            jobs.retain(|job| !busy.contains(&job.chunk));
        }
        self.running.extend(jobs.into_iter().map(|job| (job, delay)));
    }

    fn cancel(&mut self, chunks: &[Chunk]) {
        let chunks = BTreeSet::from_iter(chunks);
        self.running.retain(|(job, _)| self.bug == Bug::RevivesUnloaded || !chunks.contains(&job.chunk));
    }

    fn tick(&mut self) -> Vec<Job> {
        let mut finished: Vec<Job> =
            self.running.extract_if(.., |(_, left)| *left == 0).map(|(job, _)| job).collect();
        self.running.iter_mut().for_each(|(_, left)| *left -= 1);
        let mut newest = self.newest.lock().unwrap_or_else(PoisonError::into_inner);
        finished.retain(|job| {
            let newest = newest.entry(job.chunk).or_default();
            *newest = job.serial.max(*newest);
            job.serial == *newest || self.bug == Bug::StaleJobWins
        });
        finished
    }

    fn in_flight(&mut self) -> usize {
        self.running.len()
    }
}
