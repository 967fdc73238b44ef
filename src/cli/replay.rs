//! `redig replay`.

use std::path::{Path, PathBuf};

use super::{Cli, Make, Output, Status, args::ReplayArgs, error, files, subject::replay_on, warn};
use crate::{
    replay::Report,
    report::{
        self,
        files::{Destination, expand, shown},
        junit::{Ending, TestCase, junit},
        page::page,
    },
    stage::Engine,
};

type Page = Result<String, String>;

/// The report, and the page if one is wanted.
fn replay(
    cli: &Cli,
    path: &Path,
    args: &ReplayArgs,
    make: Option<&Make>,
) -> Result<(Report, Option<Page>), String> {
    let until = args.until.unwrap_or(u64::MAX);
    let replay = replay_on(make, &args.bench.checks.0).until(until);
    let done = if args.html.is_none() {
        files::open(path).map_err(Into::into).and_then(|log| replay.run(log)).map(|report| (report, None))
    } else {
        let (name, log) = files::read(path, until)?;
        let command = cli.replay_command(&args.bench, path, false)
            + &args.until.map(|line| format!(" --until {line}")).unwrap_or_default();
        let report = replay.run_records(&name, &log, &mut |_, _, _| {});
        drop(replay);
        let make = make.map(|make| &**make as &dyn Fn() -> Engine);
        report.map(|report| {
            let page = page(&log, &report, make, &command)
                .map_err(|error| format!("the page could not be made: {error}"));
            (report, Some(page))
        })
    };
    done.map_err(|error| error.to_string())
}

fn test_case(name: String, report: Result<&Report, &String>) -> TestCase {
    let (ending, message, details) = match report.map(|report| (report, report.violations.first())) {
        Err(problem) => (Ending::Error, problem.clone(), problem.clone()),
        Ok((report, Some(first))) => (
            Ending::Failure,
            format!("{} at line {}: {}", first.invariant, first.line, first.message),
            report::text(report),
        ),
        Ok((report, None)) if report.checks.values().all(|tally| tally.runs == 0) => {
            (Ending::Skipped, "no check ran".to_owned(), String::new())
        }
        Ok(_) => (Ending::Passed, String::new(), String::new()),
    };
    TestCase { name, ending, message, details }
}

/// One bad log does not stop the others.
pub(super) fn run(cli: &Cli, args: &ReplayArgs, out: &mut Output) -> Result<Status, String> {
    let logs: Vec<_> = args
        .logs
        .iter()
        .flat_map(|argument| expand(argument).into_iter().map(move |log| (argument, log)))
        .collect();
    if args.html.is_some() && logs.len() > 1 {
        return Err(format!("--html shows one log, and there are {}", logs.len()));
    }
    if args.html.is_some() && args.html == args.junit {
        return Err("--html and --junit name one file".to_owned());
    }
    let inputs = || logs.iter().flat_map(|(_, log)| log).map(PathBuf::as_path);
    let [html, xml] = [&args.html, &args.junit]
        .map(|path| path.as_deref().map(|path| Destination::for_report(path, inputs())).transpose());
    let (html, xml, make) = (html?, xml?, cli.bench(&args.bench)?);

    let (mut statuses, mut cases) = (Vec::new(), Vec::new());
    for (argument, log) in &logs {
        if out.closed && xml.is_none() {
            break;
        }
        let done = log.clone().and_then(|path| replay(cli, &path, args, make.as_ref()));
        cases.extend(xml.as_ref().map(|_| {
            test_case(shown(log.as_ref().unwrap_or(argument)), done.as_ref().map(|(report, _)| report))
        }));
        statuses.push(done.map_or_else(error, |(report, page)| {
            report.warnings.iter().for_each(warn);
            out.print(&match logs.len() {
                _ if args.json => report::json(&report) + "\n",
                1 => report::text(&report),
                _ => report::brief(&report) + if report.passed() { "" } else { "\n" },
            });
            let written = html.iter().zip(page).try_for_each(|(file, page)| file.write(&page?));
            written.map_or_else(error, |()| if report.passed() { Status::Held } else { Status::Violated })
        }));
    }
    if logs.len() > 1 && !args.json {
        let [held, violated, bad] = [Status::Held, Status::Violated, Status::BadInput]
            .map(|kind| statuses.iter().filter(|status| **status == kind).count());
        let bad = if bad > 0 { format!(", {bad} could not be replayed") } else { String::new() };
        out.print(&format!("{} logs: {held} passed, {violated} failed{bad}\n", logs.len()));
    }
    xml.iter().try_for_each(|file| file.write(&junit("redig.replay", &cases)))?;
    Ok(statuses.into_iter().max().unwrap_or(Status::Held))
}
