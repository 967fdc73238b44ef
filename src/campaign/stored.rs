//! Replaying the findings of earlier campaigns, to tell which are fixed.

use std::path::{Path, PathBuf};

use crate::{
    check::{Invariant, Violation},
    log::Reader,
    replay::Report,
    shrink::Shrinker,
};

/// How a stored finding fares now.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Stored {
    Fixed,
    Fails(Box<Violation>),
    /// Under the waiver of this name.
    Waived(String),
    /// It did not fail, but nothing says that it is fixed either, for this reason.
    Unjudged(String),
}

impl Stored {
    /// Replays a log in a new process of the engine, after those that it needs first.
    pub(crate) fn replay(shrinker: &Shrinker, path: &Path, earlier: &[PathBuf]) -> Self {
        let isolated = shrinker.in_new_processes();
        let replay = isolated.as_ref().unwrap_or(shrinker).replay(false, &shrinker.checks);
        let run = |number: u64, path: &Path| {
            replay.begin_log(number);
            replay.run(Reader::open(path)?)
        };
        for (number, path) in (1..).zip(earlier) {
            _ = run(number, path);
        }
        let result = run(0, path);
        // What these logs have left in the process must not reach the campaign's.
        drop(replay.in_new_process());
        match result {
            Ok(report) => Self::of(report, found_by(path)),
            Err(error) => Self::Unjudged(error.to_string()),
        }
    }

    fn of(mut report: Report, found_by: Option<Invariant>) -> Self {
        let idle = found_by.and_then(|check| match report.checks.get(&check) {
            Some(tally) => tally.skipped.map(|why| format!("it passes, but `{check}` was skipped ({why})")),
            None => {
                (check != Invariant::NoCrash).then(|| format!("`{check}` is not among the selected checks"))
            }
        });
        if !report.violations.is_empty() {
            Self::Fails(report.violations.swap_remove(0).into())
        } else if let Some(waived) = report.waived.first() {
            Self::Waived(waived.name.clone())
        } else if let Some(gap) = report.gaps.iter().find(|gap| gap.incomplete) {
            Self::Unjudged(gap.message.clone())
        } else {
            idle.map_or(Self::Fixed, Self::Unjudged)
        }
    }
}

/// A campaign starts a finding's name with its invariant.
fn found_by(path: &Path) -> Option<Invariant> {
    let name = path.file_name()?.to_str()?;
    Invariant::ALL.iter().copied().find(|check| name.starts_with(&format!("{check}-")))
}
