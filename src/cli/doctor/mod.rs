//! `redig doctor`.
//!
//! The usual checks decide what is wrong, on a tiny log for each operation. Only then is the engine asked about one
//! cube, to name the likely cause.

mod advice;
mod causes;
mod shapes;
mod world;

use anyhow::{Result, ensure};

use self::world::TinyWorld;
use super::{Cli, Output, Status, args::EngineArgs};
use crate::{
    check::{Invariant, Violation},
    log::{Kind, Op, line_of, printable},
    replay::{Replay, Report},
    stage::MakeEngine,
};

/// These run a log again, and find no mistake of an adapter that the others miss.
const LEFT_OUT: [Invariant; 2] = [Invariant::OrderIndependence, Invariant::Translation];

pub(super) fn run(cli: &Cli, args: &EngineArgs, out: &mut Output) -> Result<Status> {
    let make = cli.waiving(args, None, &[])?;
    let engine = make();
    ensure!(!engine.own.is_empty(), "there is no engine to test: pass --engine, or run `redig init`");
    let world = TinyWorld::new(engine.declaration())?;
    drop(engine);

    let mut status = Status::Held;
    let mut reports = Vec::new();
    for (kind, log) in world.logs() {
        let (name, is_first) = (kind.name(), reports.is_empty());
        let report = replay(&make, &log, kind);
        match report.as_ref().map(|report| report.violations.first()) {
            Ok(None) => out.print(&match report.as_ref().ok().and_then(|report| unjudged(report, kind)) {
                Some(why) => format!("?      {name}: not checked ({why})\n"),
                None => format!("ok     {name}\n"),
            }),
            Ok(Some(found)) => {
                let cause = causes::find(&make(), &world, kind);
                out.print(&wrong(name, found, cause, &log));
                status = Status::Violated;
            }
            Err(error) => {
                out.print(&format!("WRONG  {name}: {}\n", printable(&error.to_string())));
                status = Status::Violated;
            }
        }
        if is_first && status != Status::Held {
            out.print("\nThe remaining tests depend on this one. Fix it, and run `redig doctor` again.\n");
            return Ok(status);
        }
        reports.extend(report);
    }
    let advice = advice::more_checks(&make(), &world, &reports);
    if !advice.is_empty() {
        out.print(&format!("\nFor more checks:\n  {}\n", advice.join("\n  ")));
    }
    Ok(status)
}

fn replay(make: &MakeEngine, log: &[Op], kind: Kind) -> Result<Report> {
    let mut checks = Vec::from_iter(Invariant::ALL.iter().copied().filter(|check| !LEFT_OUT.contains(check)));
    // It adds frames to any log, and their failure would show under another operation's name.
    checks.retain(|check| *check != Invariant::NoLivelock || kind == Kind::Frame);
    Ok(Replay::default().checks(&checks).engine(make()).run_ops("the log", log.iter().cloned())?)
}

/// Why the check of a query has judged nothing.
fn unjudged(report: &Report, kind: Kind) -> Option<&str> {
    let checks = [
        (Kind::Ray, Invariant::Picking),
        (Kind::Pick, Invariant::Picking),
        (Kind::HexRay, Invariant::HexPicking),
        (Kind::Overlap, Invariant::Culling),
        (Kind::Cull, Invariant::Culling),
    ];
    let (_, check) = checks.iter().find(|(query, _)| *query == kind)?;
    report.checks.get(check)?.skipped
}

fn wrong(name: &str, found: &Violation, cause: Option<String>, log: &[Op]) -> String {
    let mut rows = vec![
        ("place", found.place.to_string()),
        ("expected", found.expected.clone()),
        ("actual", found.actual.clone()),
        ("code", found.code.to_string()),
    ];
    rows.extend(found.stderr.iter().map(|line| ("stderr", line.clone())));
    rows.extend(cause.map(|cause| ("cause", cause)));
    let lines = (1..).zip(log).map(|(line, op)| format!("{line:>2}  {}", line_of(op)));
    rows.extend(lines.enumerate().map(|(at, line)| (if at == 0 { "log" } else { "" }, line)));
    let rows = rows.iter().map(|(label, text)| format!("       {label:9} {}\n", printable(text.trim_end())));
    format!("WRONG  {name}: {}\n{}", printable(&found.message), String::from_iter(rows))
}
