//! A few numbers for every frame, however many frames the page leaves out.

use serde::Serialize;

use crate::stage::Counts;

const MAX_POINTS: usize = 2048;

/// A point is the backlog, the chunks meshed, the pool's bytes, and the share of edited cells whose output changed.
#[derive(Serialize)]
pub(super) struct Charts {
    /// How many frames a point stands for. It has the most of each number among them.
    span: u64,
    points: Vec<[f64; 4]>,
    #[serde(skip)]
    frames: u64,
    #[serde(skip)]
    pub meshed: u64,
    /// Of the edits since the last frame.
    #[serde(skip)]
    pub counts: Counts,
    #[serde(skip)]
    pub backlog: usize,
}

fn most(a: [f64; 4], b: [f64; 4]) -> [f64; 4] {
    [0, 1, 2, 3].map(|at| a[at].max(b[at]))
}

impl Charts {
    pub(super) fn new() -> Self {
        Self { span: 1, points: Vec::new(), frames: 0, meshed: 0, counts: Counts::default(), backlog: 0 }
    }

    pub(super) fn end_frame(&mut self, pool_bytes: u64) {
        let counts = std::mem::take(&mut self.counts);
        let changed = (1e4 * counts.output_changed as f64 / counts.cells.max(1) as f64).round() / 1e4;
        let point =
            [self.backlog as f64, std::mem::take(&mut self.meshed) as f64, pool_bytes as f64, changed];
        if self.frames.is_multiple_of(self.span) && self.points.len() == MAX_POINTS {
            (self.points, self.span) =
                (self.points.chunks(2).map(|pair| most(pair[0], pair[1])).collect(), 2 * self.span);
        }
        match self.points.last_mut().filter(|_| !self.frames.is_multiple_of(self.span)) {
            Some(last) => *last = most(*last, point),
            None => self.points.push(point),
        }
        self.frames += 1;
    }
}
