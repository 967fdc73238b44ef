//! `redig replay`.

use std::path::Path;

use super::{Cli, Make, Output, Status, args::ReplayArgs, error, inputs, warn};
use crate::{
    replay::{Error, Replay, Report},
    report,
};

fn replay(path: &Path, args: &ReplayArgs, make: Option<&Make>) -> Result<Report, Error> {
    let replay = Replay::default().checks(&args.bench.checks.0).until(args.until.unwrap_or(u64::MAX));
    make.into_iter().fold(replay, |replay, make| replay.engine(make())).run(inputs::open(path)?)
}

/// One bad log does not stop the others.
pub(super) fn run(cli: &Cli, args: &ReplayArgs, out: &mut Output) -> Result<Status, String> {
    let make = cli.bench(&args.bench)?;
    let logs: Vec<_> = args.logs.iter().flat_map(|argument| inputs::expand(argument)).collect();
    let mut statuses = Vec::new();
    for log in &logs {
        if out.closed {
            break;
        }
        let report = log
            .clone()
            .and_then(|path| replay(&path, args, make.as_ref()).map_err(|error| error.to_string()));
        statuses.push(report.map_or_else(error, |report| {
            report.warnings.iter().for_each(warn);
            out.print(&match logs.len() {
                _ if args.json => report::json(&report) + "\n",
                1 => report::text(&report),
                _ => report::brief(&report) + if report.passed() { "" } else { "\n" },
            });
            if report.passed() { Status::Held } else { Status::Violated }
        }));
    }
    if logs.len() > 1 && !args.json {
        let [held, violated, bad] = [Status::Held, Status::Violated, Status::BadInput]
            .map(|kind| statuses.iter().filter(|status| **status == kind).count());
        let bad = if bad > 0 { format!(", {bad} could not be replayed") } else { String::new() };
        out.print(&format!("{} logs: {held} passed, {violated} failed{bad}\n", logs.len()));
    }
    Ok(statuses.into_iter().max().unwrap_or(Status::Held))
}
