//! A few numbers for every frame, however many frames the page leaves out.

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::stage::{Counts, Event, Handle};

const MAX_POINTS: usize = 2048;

/// A point is the backlog, the chunks meshed, the pool's bytes, and the share of edited cells whose output changed.
#[derive(Default, Serialize)]
pub(super) struct Charts {
    /// A point stands for 2 to this power frames. It has the most of each number among them.
    doublings: u32,
    points: Vec<[f64; 4]>,
    #[serde(skip)]
    frames: u64,
    #[serde(skip)]
    meshed: u64,
    /// Of the edits since the last frame.
    #[serde(skip)]
    counts: Counts,
    #[serde(skip)]
    pub backlog: usize,
    /// The bytes of each mesh in the pool, and of all.
    #[serde(skip)]
    pooled: (FxHashMap<Handle, u64>, u64),
}

fn most(a: [f64; 4], b: [f64; 4]) -> [f64; 4] {
    [0, 1, 2, 3].map(|at| a[at].max(b[at]))
}

impl Charts {
    #[expect(clippy::wildcard_enum_match_arm, reason = "over events")]
    pub(super) fn follow(&mut self, event: &Event<'_>) {
        let (each, total) = &mut self.pooled;
        match *event {
            Event::Compared { marked, .. } => self.counts += marked.counts.unwrap_or_default(),
            Event::Started { .. } => self.meshed += 1,
            Event::Pooled { job, handle: Ok(handle) } => {
                *total += *each.entry(handle).insert_entry(job.mesh.bytes()).get()
            }
            Event::Freed { handle, .. } => *total -= each.remove(&handle).unwrap_or(0),
            _ => {}
        }
    }

    /// Takes the pool's bytes, if it tells them.
    pub(super) fn end_frame(&mut self, pool_bytes: Option<u64>) {
        let pool_bytes = pool_bytes.unwrap_or(self.pooled.1);
        let counts = std::mem::take(&mut self.counts);
        let changed = (1e4 * counts.output_changed as f64 / counts.cells.max(1) as f64).round() / 1e4;
        let point =
            [self.backlog as f64, std::mem::take(&mut self.meshed) as f64, pool_bytes as f64, changed];
        if self.frames.is_multiple_of(1 << self.doublings) && self.points.len() == MAX_POINTS {
            self.points = self.points.chunks(2).map(|pair| most(pair[0], pair[1])).collect();
            self.doublings += 1;
        }
        match self.points.last_mut().filter(|_| !self.frames.is_multiple_of(1 << self.doublings)) {
            Some(last) => *last = most(*last, point),
            None => self.points.push(point),
        }
        self.frames += 1;
    }
}
