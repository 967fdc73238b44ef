//! What the marker, the queue and the jobs did with chunks, in the steps just before a violation.

use serde::Serialize;

use super::Timeline;
use crate::{space::Chunk, stage::Event};

/// How many operations from a violation work is listed.
const NEAR: u64 = 8;
/// The most entries in a step. The chunks that the violation names may take as many again.
const MAX_ENTRIES: usize = 64;

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
enum Action {
    /// By an edit, and as one of a region's chunks.
    Marked,
    Covered,
    Unloaded,
    Taken,
    Started,
    Delivered,
}

#[derive(Serialize)]
pub(super) struct Work {
    action: Action,
    chunk: usize,
    job: Option<u64>,
}

impl Timeline<'_> {
    #[expect(clippy::wildcard_enum_match_arm, reason = "over events")]
    pub(super) fn list_work(&mut self, event: &Event<'_>) {
        let (action, chunks, job): (_, &[Chunk], _) = match *event {
            Event::Compared { marked, .. } => (Action::Marked, &marked.chunks, None),
            Event::Covered { chunks: Ok(chunks), .. } => (Action::Covered, chunks, None),
            Event::Unloaded(chunks) => (Action::Unloaded, chunks, None),
            Event::Taken { chunks, .. } => (Action::Taken, chunks, None),
            Event::Started { job, .. } => (Action::Started, &[job.chunk], Some(job.serial)),
            Event::Delivered(job) => (Action::Delivered, &[job.chunk], Some(job.serial)),
            _ => return,
        };
        let (target, distance) = self.plan.nearest(self.now.ordinal);
        if distance > NEAR || target.frame.is_none() {
            return;
        }
        for chunk in chunks {
            let most = if target.chunks.contains(chunk) { 2 * MAX_ENTRIES } else { MAX_ENTRIES };
            if self.now.work.len() < most {
                self.now.work.push(Work { action, chunk: self.shared.chunks.insert_full(*chunk).0, job });
            } else {
                self.now.has_more_work = true;
            }
        }
    }
}
