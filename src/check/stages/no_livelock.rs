//! `no-livelock`: in every frame, a queue with chunks gives one, a pool with uploads moves a byte, and no job
//! outstays its delay. Settling ends within a bound that is counted in frames, never on a clock.
//!
//! It does not see a single call of a stage that never returns.
//!
//! Catches `drain-budget-first`.

use crate::check::prelude::*;

const ONE_JOB: &str = "at least one job, whatever the budget";
const ONE_BYTE: &str = "at least one byte, whatever the budget";

#[derive(Default)]
pub(crate) struct NoLivelock {
    waiting: usize,
    /// The frame in which the last of the jobs started so far finishes.
    jobs_due: u64,
    stall: Option<Finding>,
}

impl Check for NoLivelock {
    #[expect(clippy::wildcard_enum_match_arm, reason = "over events")]
    fn observe(&mut self, event: &Event<'_>, cx: &mut Context<'_>) -> Called<()> {
        let op = Place::Op(cx.out.at.op);
        let next = || cx.state.queued.first().map_or(op.clone(), |chunk| Place::Chunk(*chunk));
        match *event {
            Event::FrameBegan => self.waiting = cx.stages.queue.waiting()?,
            Event::Taken { budget, chunks: [], .. } if let waiting @ 1.. = self.waiting => {
                let message = format!(
                    "a frame with a budget of {budget} started no job, with {waiting} still in the queue"
                );
                let finding = Finding::new(Code::LivelockQueue, next(), ONE_JOB, "none");
                self.stall = Some(finding.message(message));
            }
            Event::Started { delay, .. } => self.jobs_due = self.jobs_due.max(cx.state.frame + delay),
            Event::Ticked
                if cx.state.frame >= self.jobs_due
                    && let late @ 1.. = cx.stages.jobs.in_flight()? =>
            {
                let expected = format!("none in flight after frame {}", self.jobs_due);
                self.stall.get_or_insert(Finding::new(Code::LivelockJob, op, expected, late));
            }
            Event::Uploaded { budget, upload } => {
                if upload.bytes == 0 && upload.arrived.is_empty() && !cx.state.uploading.is_empty() {
                    let message = format!(
                        "a frame with a budget of {budget} uploaded nothing, though meshes were waiting"
                    );
                    let finding = Finding::new(Code::LivelockUpload, op, ONE_BYTE, "none");
                    self.stall.get_or_insert(finding.message(message));
                }
                cx.out.judge(self.stall.take());
            }
            Event::Stalled(stage) => {
                let finding =
                    Finding::new(Code::LivelockSettle, next(), "nothing pending", "work still pending");
                cx.out.judge(Some(finding.stage(stage)));
            }
            _ => {}
        }
        Ok(())
    }
}
