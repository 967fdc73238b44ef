//! Mesh jobs in flight.

use std::collections::BTreeMap;

use crate::{
    space::Chunk,
    stage::{Job, Jobs},
};

/// Holds jobs for their delay. Delivering one drops the older jobs for its chunk, so none can undo a newer
/// mesh.
///
/// ```
/// use redig::{pipeline::drain::JobBoard, space::Chunk, stage::{Job, Jobs}};
///
/// let job = |serial| vec![Job::new(serial, Chunk([0, 0, 0]), Default::default())];
/// let mut board = JobBoard::default();
/// board.start(job(0), 3);
/// board.start(job(1), 0);
/// assert_eq!(board.tick()[0].serial, 1);
/// assert_eq!(board.in_flight(), 0);
/// ```
#[derive(Clone, Debug, Default)]
pub struct JobBoard {
    now: u64,
    /// By the tick at which they finish, then by serial.
    by_due: BTreeMap<(u64, u64), Job>,
    /// The tick of each, by chunk and serial.
    by_chunk: BTreeMap<(Chunk, u64), u64>,
}

impl JobBoard {
    fn drop_through(&mut self, chunk: Chunk, newest: u64) {
        for ((_, serial), due) in self.by_chunk.extract_if((chunk, 0)..=(chunk, newest), |_, _| true) {
            self.by_due.remove(&(due, serial));
        }
    }
}

impl Jobs for JobBoard {
    fn start(&mut self, jobs: Vec<Job>, delay: u64) {
        let due = self.now.saturating_add(delay);
        for job in jobs {
            self.by_chunk.insert((job.chunk, job.serial), due);
            self.by_due.insert((due, job.serial), job);
        }
    }

    fn cancel(&mut self, chunks: &[Chunk]) {
        chunks.iter().for_each(|chunk| self.drop_through(*chunk, u64::MAX));
    }

    fn tick(&mut self) -> Vec<Job> {
        let mut finished = Vec::new();
        while let Some(first) = self.by_due.first_entry().filter(|first| first.key().0 <= self.now) {
            let job = first.remove();
            self.drop_through(job.chunk, job.serial);
            finished.push(job);
        }
        self.now += 1;
        finished
    }

    fn in_flight(&mut self) -> usize {
        self.by_due.len()
    }
}
