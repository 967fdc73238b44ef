//! The drain: the queue of dirty chunks, and the jobs in flight.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Mesh, Stage, failure::lacking};
use crate::{
    log::constructor,
    space::{Chunk, Position},
};

/// The set of chunks that wait for a mesh job.
#[expect(unused_variables, reason = "in the methods that a stage may lack")]
pub trait Queue {
    /// Adds chunks. One that is there already stays once.
    fn push(&mut self, chunks: &[Chunk]);

    /// Drops chunks, if they are there. A queue that cannot leaves `unload` out of its
    /// [`Declaration`](super::Declaration).
    fn remove(&mut self, chunks: &[Chunk]) {
        lacking(Stage::Drain, "unload")
    }

    /// Takes out up to `budget` chunks, and at least one if there is any: nearest first by the distance from
    /// `camera` to their centres, ties by chunk coordinate.
    fn take(&mut self, camera: Position, budget: u64) -> Vec<Chunk>;

    /// How many chunks wait.
    fn waiting(&mut self) -> usize;
}

/// A mesh on its way from a worker. It shows the field as it was when the job started.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Job {
    /// Counts up in the order in which jobs start.
    pub serial: u64,
    /// The chunk.
    pub chunk: Chunk,
    /// The result. It does not cross the protocol.
    #[serde(skip)]
    pub mesh: Arc<Mesh>,
}

constructor!(Job { serial: u64, chunk: Chunk, mesh: Arc<Mesh> });

/// Holds jobs until they finish, and decides which results still count.
pub trait Jobs {
    /// Starts jobs that finish `delay` ticks after the next one.
    fn start(&mut self, jobs: Vec<Job>, delay: u64);

    /// Hears that chunks were unloaded. No job started for them so far may be delivered.
    fn cancel(&mut self, chunks: &[Chunk]);

    /// Ends a frame, and delivers what finished. A job is never delivered after a newer one for its chunk.
    fn tick(&mut self) -> Vec<Job>;

    /// How many jobs have yet to finish.
    fn in_flight(&mut self) -> usize;
}
