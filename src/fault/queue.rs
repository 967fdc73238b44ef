//! Wrong queues.

use std::collections::BTreeMap;

use ethnum::U256;
use glam::DVec3;

use crate::{
    pipeline::drain::distance,
    space::{Chunk, Coord, Grid, Position, cast},
    stage::{Engine, Queue},
};

bugs! {
    BudgetFirst "drain-budget-first"
        "the budget is checked before the first chunk, so a budget of 0 makes no progress";
    DropsRemainder "drain-drops-remainder" "chunks over the budget are dropped";
    InsertionTies "drain-insertion-ties" "ties in distance are broken by insertion order";
    CachedPriorities "drain-cached-priorities" "a chunk keeps its priority when the camera moves";
    FloatDistance "drain-float-distance" "distances are computed from world positions in f64";
}

fn install(engine: Engine, bug: Bug) -> Engine {
    engine.with_queue(move |setup| SortedQueue {
        bug,
        grid: setup.grid(),
        waiting: BTreeMap::new(),
        pushes: 0,
    })
}

/// Sorts everything on every frame.
struct SortedQueue {
    bug: Bug,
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
                Bug::CachedPriorities if priority.is_some() => *priority,
                Bug::FloatDistance => {
                    let centre =
                        DVec3::from(chunk.0.map(|axis| (axis as f64 + 0.5) * self.grid.size() as f64));
                    Some(centre.distance_squared(camera.0.map(Coord::to_f64).into()).to_bits().into())
                }
                _ => Some(distance(self.grid, camera, chunk)),
            };
            order.push((*priority, if self.bug == Bug::InsertionTies { *pushed } else { 0 }, chunk));
        }
        order.sort_unstable();
        let count = if self.bug == Bug::BudgetFirst { budget } else { budget.max(1) };
        let taken: Vec<Chunk> = order.into_iter().take(cast::index(count)).map(|(.., chunk)| chunk).collect();
        self.remove(&taken);
        if self.bug == Bug::DropsRemainder {
            self.waiting.clear();
        }
        taken
    }

    fn waiting(&mut self) -> usize {
        self.waiting.len()
    }
}
