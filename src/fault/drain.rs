//! Wrong queues and wrong job boards.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Arc, Mutex, PoisonError},
};

use ethnum::U256;
use glam::DVec3;

use super::Seed;
use crate::{
    pipeline::drain::distance,
    space::{Chunk, Coord, Grid, Position, cast},
    stage::{Engine, Job, Jobs, Queue},
};

pub(super) const SEEDS: &[Seed] = &[
    ("drain-budget-first", "the budget is asked before the first chunk", |engine| {
        queue(engine, QueueBug::BudgetFirst)
    }),
    ("drain-drops-remainder", "chunks over the budget are dropped", |engine| {
        queue(engine, QueueBug::DropsRemainder)
    }),
    ("drain-insertion-ties", "ties go by the order of insertion", |engine| {
        queue(engine, QueueBug::InsertionTies)
    }),
    ("drain-cached-priorities", "a chunk keeps its priority when the camera moves", |engine| {
        queue(engine, QueueBug::CachedPriorities)
    }),
    ("drain-float-distance", "distances are taken between world positions in f64", |engine| {
        queue(engine, QueueBug::FloatDistance)
    }),
    ("drain-stale-job-wins", "a slow job overwrites the mesh of a newer one", |engine| {
        jobs(engine, JobsBug::StaleJobWins)
    }),
    ("drain-forgets-edit-in-flight", "a chunk with a job in flight gets no second one", |engine| {
        jobs(engine, JobsBug::ForgetsEdit)
    }),
    ("drain-revives-unloaded", "unloading does not cancel a chunk's jobs", |engine| {
        jobs(engine, JobsBug::RevivesUnloaded)
    }),
    ("drain-state-left-over", "the table of newest jobs outlives its world", |engine| {
        jobs(engine, JobsBug::StateLeftOver)
    }),
];

#[derive(Clone, Copy, PartialEq)]
enum QueueBug {
    BudgetFirst,
    DropsRemainder,
    InsertionTies,
    CachedPriorities,
    FloatDistance,
}

fn queue(engine: Engine, bug: QueueBug) -> Engine {
    engine.with_queue(move |setup| SortedQueue {
        bug,
        grid: setup.grid(),
        waiting: BTreeMap::new(),
        pushes: 0,
    })
}

/// Sorts everything on every frame.
struct SortedQueue {
    bug: QueueBug,
    grid: Grid,
    /// When each came, and its last priority.
    waiting: BTreeMap<Chunk, (u64, Option<U256>)>,
    pushes: u64,
}

impl Queue for SortedQueue {
    fn push(&mut self, chunks: &[Chunk]) {
        for chunk in chunks {
            self.pushes += 1;
            self.waiting.entry(*chunk).or_insert((self.pushes, None));
        }
    }

    fn remove(&mut self, chunks: &[Chunk]) {
        chunks.iter().for_each(|chunk| _ = self.waiting.remove(chunk));
    }

    fn take(&mut self, camera: Position, budget: u64) -> Vec<Chunk> {
        let mut order = Vec::new();
        for (&chunk, (pushed, priority)) in &mut self.waiting {
            *priority = match self.bug {
                QueueBug::CachedPriorities if priority.is_some() => *priority,
                QueueBug::FloatDistance => {
                    let centre =
                        DVec3::from(chunk.0.map(|axis| (axis as f64 + 0.5) * self.grid.size() as f64));
                    Some(centre.distance_squared(camera.0.map(Coord::to_f64).into()).to_bits().into())
                }
                _ => Some(distance(self.grid, camera, chunk)),
            };
            order.push((*priority, if self.bug == QueueBug::InsertionTies { *pushed } else { 0 }, chunk));
        }
        order.sort_unstable();
        let count = if self.bug == QueueBug::BudgetFirst { budget } else { budget.max(1) };
        let taken: Vec<Chunk> = order.into_iter().take(cast::index(count)).map(|(.., chunk)| chunk).collect();
        self.remove(&taken);
        if self.bug == QueueBug::DropsRemainder {
            self.waiting.clear();
        }
        taken
    }

    fn waiting(&mut self) -> usize {
        self.waiting.len()
    }
}

#[derive(Clone, Copy, PartialEq)]
enum JobsBug {
    StaleJobWins,
    ForgetsEdit,
    RevivesUnloaded,
    StateLeftOver,
}

fn jobs(engine: Engine, bug: JobsBug) -> Engine {
    // Stands for a `static`, but lets other logs in the process start clean.
    let shared = Arc::default();
    engine.with_jobs(move |_| Countdown {
        bug,
        running: Vec::new(),
        newest: if bug == JobsBug::StateLeftOver { Arc::clone(&shared) } else { Arc::default() },
    })
}

struct Countdown {
    bug: JobsBug,
    /// With the frames that each has left.
    running: Vec<(Job, u64)>,
    /// The newest job delivered for each chunk.
    newest: Arc<Mutex<BTreeMap<Chunk, u64>>>,
}

impl Jobs for Countdown {
    fn start(&mut self, mut jobs: Vec<Job>, delay: u64) {
        if self.bug == JobsBug::ForgetsEdit {
            let busy: BTreeSet<Chunk> = self.running.iter().map(|(job, _)| job.chunk).collect();
            jobs.retain(|job| !busy.contains(&job.chunk));
        }
        self.running.extend(jobs.into_iter().map(|job| (job, delay)));
    }

    fn cancel(&mut self, chunks: &[Chunk]) {
        let chunks = BTreeSet::from_iter(chunks);
        self.running.retain(|(job, _)| self.bug == JobsBug::RevivesUnloaded || !chunks.contains(&job.chunk));
    }

    fn tick(&mut self) -> Vec<Job> {
        let mut finished: Vec<Job> =
            self.running.extract_if(.., |(_, left)| *left == 0).map(|(job, _)| job).collect();
        self.running.iter_mut().for_each(|(_, left)| *left -= 1);
        let mut newest = self.newest.lock().unwrap_or_else(PoisonError::into_inner);
        finished.retain(|job| {
            let newest = newest.entry(job.chunk).or_default();
            *newest = job.serial.max(*newest);
            job.serial == *newest || self.bug == JobsBug::StaleJobWins
        });
        finished
    }

    fn in_flight(&mut self) -> usize {
        self.running.len()
    }
}
