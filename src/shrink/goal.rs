//! What a smaller log must still do.

use super::{End, Error, Shrinker, Shrunk};
use crate::{
    check::{Invariant, Violation},
    log::{Answer, Op},
    replay::Replay,
    space::cast,
    stage::Event,
};

pub(super) struct Goal {
    /// The failure is on the reference, whatever the engine.
    on_reference: bool,
    violation: Violation,
    /// Every selected check that could have come first.
    pub checks: Vec<Invariant>,
    /// The `expect` or `saw` that failed, which ends every log that is tried, below the operation that it is of.
    pub claim: Option<Op>,
    /// What that operation must go on answering.
    answer: Option<Answer>,
    /// Whether the other engine meets the claim, and must go on doing so. Otherwise a log could come to fail only
    /// because its claim is no longer true.
    contested: bool,
}

struct Failure {
    violation: Violation,
    /// Of the last operation before it that is no remark.
    answer: Answer,
    /// Whether it showed only when the log was run again.
    late: bool,
}

fn first_failure(replay: &Replay, name: &str, log: &[Op]) -> Result<Failure, Error> {
    let mut last = Answer::default();
    let report = replay.run_watched(name, log.iter().cloned(), &mut |event| {
        if let Event::Ended { op, answer } = event
            && !op.is_remark()
        {
            last.clone_from(answer);
        }
    })?;
    let late = report.finished;
    let gap = report.gaps.into_iter().find(|gap| gap.incomplete);
    let violation = report.violations.into_iter().next();
    let violation = violation.ok_or(gap.map_or(Error::Passes, |gap| Error::Incomplete(gap.message)))?;
    Ok(Failure { violation, answer: last, late })
}

/// Whether the claim that ends a log is judged, and holds.
fn meets(shrinker: &Shrinker, on_reference: bool, log: &[Op]) -> bool {
    let Some((claim, before)) = log.split_last() else { return false };
    let ops = before.iter().filter(|op| !op.is_remark()).chain([claim]).cloned();
    let report = shrinker.replay(on_reference, &[Invariant::Expect]).run_ops("", ops);
    report.is_ok_and(|report| {
        let repeated = report.saw.last().is_some_and(|seen| seen.repeated == Some(true));
        report.passed() && (repeated || report.checks[&Invariant::Expect].runs > 0)
    })
}

/// The goal, unless there is no going further, and the log up to its violation.
pub(super) fn find(
    shrinker: &Shrinker,
    name: &str,
    mut log: Vec<Op>,
) -> Result<(Option<Goal>, Shrunk), Error> {
    let all = &shrinker.checks[..];
    let is_other_engine = || !(shrinker.engine)().own.is_empty();
    // A `saw` that the engine gives fails only on the reference.
    let has_saw = all.contains(&Invariant::Expect) && log.iter().any(|op| matches!(op, Op::Saw(_)));
    let second = (has_saw && is_other_engine()).then_some((true, &[Invariant::Expect][..]));

    let mut otherwise = Error::Passes;
    for (replays, (on_reference, checks)) in (1..).zip([(false, all)].into_iter().chain(second)) {
        let Failure { violation, answer, late } =
            match first_failure(&shrinker.replay(on_reference, checks), name, &log) {
                Err(Error::Passes) => continue,
                Err(incomplete @ Error::Incomplete(_)) => {
                    otherwise = incomplete;
                    continue;
                }
                found => found?,
            };
        // Checks that run the log again speak last, and have seen all of it whatever line they name.
        let checks = checks.iter().copied().filter(|check| late || !check.reruns()).collect();
        if !late {
            // A `write` after a tool is part of it.
            let line = cast::index(violation.line);
            let is_pair = matches!(log.get(line.saturating_sub(1)..=line), Some([Op::Tool(_), Op::Write(_)]));
            log.truncate(line + usize::from(is_pair));
        }
        let claim = log.last().filter(|_| violation.invariant == Invariant::Expect).cloned();
        let contested = claim.is_some() && is_other_engine() && meets(shrinker, !on_reference, &log);
        let is_saw = matches!(claim, Some(Op::Saw(_)));
        let stuck = is_saw && !contested;
        let end = if stuck && !shrinker.stopped() { End::NeedsEngine } else { End::Interrupted };
        let answer = Some(answer).filter(|_| claim.is_some() && !is_saw);
        let goal = Goal { on_reference, violation: violation.clone(), checks, claim, answer, contested };
        return Ok(((!stuck).then_some(goal), Shrunk { log, violation, on_reference, replays, end }));
    }
    Err(if shrinker.stopped() { Error::Interrupted } else { otherwise })
}

impl Goal {
    /// The first violation of `log` under `checks`, if it is the one that is wanted.
    pub(super) fn judge(&self, shrinker: &Shrinker, checks: &[Invariant], log: &[Op]) -> Option<Violation> {
        let Failure { violation: found, answer, .. } =
            first_failure(&shrinker.replay(self.on_reference, checks), "", log).ok()?;
        let same =
            found.kind() == self.violation.kind() && self.answer.as_ref().is_none_or(|kept| *kept == answer);
        (same && (!self.contested || meets(shrinker, !self.on_reference, log))).then_some(found)
    }

    /// The one check that matters, which is several times cheaper than all that could come first.
    pub(super) fn screen(&self) -> [Invariant; 1] {
        [self.violation.invariant]
    }
}
