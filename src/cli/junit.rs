//! The JUnit file of a command.

use std::{ffi::OsString, fs, path::Path};

use anyhow::{Result, bail};

use super::Status;
use crate::{
    replay::{Report, Verdict},
    report::{
        self,
        files::Destination,
        junit::{Ending, TestCase, junit},
    },
};

/// Runs a command that gives test cases, and writes them to `path`. However it ends, no earlier results stay there.
pub(super) fn with_cases(
    path: Option<&Path>,
    inputs: &[&Path],
    suite: &str,
    command: impl FnOnce(&mut dyn FnMut(TestCase)) -> Result<Status>,
) -> Result<Status> {
    let Some(path) = path else { return command(&mut drop) };
    let file = Destination::for_report(path, inputs)?;
    let error = |problem: &str| TestCase::new("redig".to_owned(), Ending::Error, problem);
    if !file.is_stream() {
        file.write(&junit(suite, &[error("the run did not finish")]))?;
    }
    let mut cases = Vec::new();
    let ended = command(&mut |case| cases.push(case));
    if let Err(problem) = &ended {
        cases.push(error(&format!("{problem:#}")));
    }
    file.write(&junit(suite, &cases))?;
    ended
}

/// For arguments that cannot be parsed: replaces the results of an earlier run in a file that they name.
pub(super) fn void_earlier_results(args: &[OsString], problem: &str) {
    let after = args.windows(2).filter(|pair| pair[0] == "--junit").map(|pair| Path::new(&pair[1]));
    let joined = args.iter().filter_map(|word| word.to_str()?.strip_prefix("--junit=")).map(Path::new);
    let is_own = |text: String| text.starts_with("<?xml") && text.contains("<testsuites name=\"redig.");
    for path in
        after.chain(joined).filter(|path| path.is_file() && fs::read_to_string(path).is_ok_and(is_own))
    {
        // The usage error is the one to report.
        let _ = with_cases(Some(path), &[], "redig.usage", |_| bail!("{problem}"));
    }
}

/// A file in a folder that was not replayed.
pub(super) fn passed_over(path: &Path) -> TestCase {
    TestCase::new(report::shown(path), Ending::Skipped, "it cannot be read as a log")
}

pub(super) fn of_replay(name: String, report: &Report) -> TestCase {
    let (ending, message) = match (report.violations.first(), report.gaps.iter().find(|gap| gap.incomplete)) {
        (Some(first), _) => {
            (Ending::Failure, format!("{} at line {}: {}", first.invariant, first.line, first.message))
        }
        (_, Some(gap)) => (Ending::Error, format!("incomplete at line {}: {}", gap.line, gap.message)),
        _ if report.checks.values().all(|tally| tally.runs == 0) => {
            (Ending::Skipped, "no check ran".to_owned())
        }
        _ => (Ending::Passed, String::new()),
    };
    let details = match report.verdict() {
        Verdict::Pass => report::unjudged(report),
        Verdict::Fail | Verdict::Incomplete => report::text(report),
    };
    TestCase { name, ending, message, details }
}
