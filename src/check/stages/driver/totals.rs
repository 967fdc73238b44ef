//! The totals of a report count what has happened.

use rustc_hash::FxHashMap;

use super::{Wrong, differs};
use crate::check::prelude::*;

#[derive(Default)]
pub(super) struct Recount {
    totals: Totals,
    /// Whether the operation that is running is an edit of the log.
    is_edit: bool,
    /// A crash starts the checks anew, and not the totals.
    has_crashed: bool,
    /// The frames that had begun when each waiting chunk was queued.
    queued: FxHashMap<Chunk, u64>,
}

impl Recount {
    #[expect(clippy::wildcard_enum_match_arm, reason = "over events")]
    pub(super) fn judge(&mut self, event: &Event<'_>) -> Option<Wrong> {
        let totals = &mut self.totals;
        match *event {
            Event::Began(op) => self.is_edit = matches!(op.field_op(), Some(FieldOp::Edit(_))),
            Event::Decided { verdict: Ok(()), .. } if self.is_edit => totals.applied += 1,
            Event::Decided { op: FieldOp::Edit(_), verdict: Err(_) } => totals.refused += 1,
            Event::Compared { marked, .. } if self.is_edit => {
                totals.counts += marked.counts.unwrap_or_default()
            }
            Event::Pushed(chunks) => {
                chunks.iter().for_each(|chunk| _ = self.queued.entry(*chunk).or_insert(totals.frames))
            }
            Event::Unloaded(chunks) => chunks.iter().for_each(|chunk| _ = self.queued.remove(chunk)),
            Event::FrameBegan => totals.frames += 1,
            Event::Taken { chunks, .. } => {
                for &chunk in chunks {
                    let wait = self.queued.remove(&chunk).map(|since| totals.frames - 1 - since);
                    if wait > totals.longest_wait.map(|(frames, _)| frames) {
                        totals.longest_wait = wait.zip(Some(chunk));
                    }
                }
            }
            Event::Started { .. } => totals.jobs += 1,
            Event::Restarted => self.has_crashed = true,
            Event::Counted(given) if !self.has_crashed => return differs("report's totals", &*totals, given),
            _ => {}
        }
        None
    }
}
