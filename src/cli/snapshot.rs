//! `redig snapshot`.

use std::{io, path::Path};

use anstream::{AutoStream, ColorChoice};
use anyhow::Result;
use itertools::Itertools;

use super::{Cli, Output, Status, args::SnapshotArgs, console::StatusLine, error, junit, warn};
use crate::{
    check::Invariant,
    report::{
        self,
        folders::{Listing, passed_over},
        junit::{Ending, TestCase},
        snapshot::store::{Case, Mode, Outcome, Store},
    },
};

fn kind(case: &Case) -> &'static str {
    match case.outcome {
        Outcome::Error(_) => "could not be compared",
        _ if case.is_incomplete() => "incomplete",
        Outcome::Same => "unchanged",
        Outcome::Changed(..) => "changed",
        Outcome::Missing => "missing",
        Outcome::Orphaned(_) => "orphaned",
        Outcome::Written(_) => "brought up to date",
    }
}

/// A snapshot that is as stored passes only if its replay does. An open bug is skipped, as a known failure is.
fn test_case(case: &Case) -> TestCase {
    let message = case.headline();
    let ending = match (&case.outcome, case.differs()) {
        (Outcome::Error(_), _) => Ending::Error,
        (_, true) => Ending::Failure,
        (_, false) => Ending::Passed,
    };
    match case.report.as_ref().map(|report| junit::of_replay(case.name.clone(), report)) {
        Some(replay) if ending == Ending::Passed && replay.ending == Ending::Failure => TestCase {
            ending: Ending::Skipped,
            message: format!("{message}, with {}", replay.message),
            ..replay
        },
        Some(replay) if ending == Ending::Passed => replay,
        replay => {
            let details = replay.map(|replay| replay.details).unwrap_or_default();
            let details = format!("{message}\n{}{details}", case.changes(false));
            TestCase { name: case.name.clone(), ending, message, details }
        }
    }
}

pub(super) fn run(cli: &Cli, args: &SnapshotArgs, out: &mut Output) -> Result<Status> {
    let arguments = args.logs.iter().map(|argument| (&**argument, Listing::new(argument))).collect_vec();
    let logs = arguments.iter().flat_map(|(_, listing)| listing.paths()).collect_vec();
    junit::with_cases(args.junit.as_deref(), &logs, "redig.snapshot", |add_case| {
        compare(cli, args, &arguments, out, add_case)
    })
}

fn compare(
    cli: &Cli,
    args: &SnapshotArgs,
    arguments: &[(&Path, Listing)],
    out: &mut Output,
    add_case: &mut dyn FnMut(TestCase),
) -> Result<Status> {
    let make = cli.checked_engine(&args.check)?;
    let colour = AutoStream::choice(&io::stdout()) != ColorChoice::Never;
    let modes = [(args.update, Mode::Update), (args.pending, Mode::Pending), (args.accept, Mode::Accept)];
    let mode = modes.into_iter().find(|(asked, _)| *asked).map_or(Mode::Check, |(_, mode)| mode);
    let checks = &args.check.checks.0;
    let store = Store { folder: &args.dir, mode, replay: &|| args.check.replay(&make) };
    let (mut status, mut kinds) = (Status::Held, Vec::new());
    let mut take = |case: Case| {
        case.report.iter().flat_map(|report| &report.warnings).for_each(warn);
        if let Outcome::Error(problem) = &case.outcome {
            status = error(problem);
        } else {
            out.print(&case.text(colour));
        }
        if case.is_incomplete() {
            status = Status::BadInput;
        } else if case.differs() {
            status = status.max(Status::Violated);
        }
        kinds.push(kind(&case));
        if args.junit.is_some() {
            add_case(test_case(&case));
        }
    };
    if arguments.is_empty() {
        store.accept_all(&mut take);
    } else {
        let progress = StatusLine::new("comparing with snapshots");
        store.compare(arguments, &mut |case| progress.aside(|| take(case)));
    }
    let others = || arguments.iter().flat_map(|(_, listing)| &listing.others);
    others().for_each(|path| add_case(junit::passed_over(path)));
    if let Some(line) = passed_over(others()) {
        out.print(&(line + "\n"));
    }
    let unchecked = Invariant::ALL.iter().copied().filter(|check| !checks.contains(check)).collect_vec();
    if !unchecked.is_empty() {
        out.print(&format!("unchecked: {}\n", report::unchecked(&unchecked).join(", ")));
    }
    let counts = kinds.iter().counts();
    let counts = kinds.iter().unique().map(|kind| format!("{} {kind}", counts[kind])).join(", ");
    let advice = match (status, mode) {
        (Status::Violated, Mode::Check) => ". If the changes are intended, run again with --update",
        (Status::Violated, Mode::Pending) => {
            ". Store the new snapshots with --accept, or review them with `cargo insta review`"
        }
        _ if kinds.is_empty() => "none is pending",
        _ => "",
    };
    out.print(&format!("snapshots: {counts}{advice}\n"));
    Ok(status)
}
