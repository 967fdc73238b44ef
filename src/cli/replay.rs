//! `redig replay`.

use std::{
    fs,
    path::{self, Path, PathBuf},
    sync::mpsc,
    thread,
};

use super::{
    Cli, MakeEngine, Output, Status, args::ReplayArgs, console::Spinner, error, files, junit, spool::Spool,
    subject::replay_on, warn,
};
use crate::{
    replay::{Answered, Replay, Report, Verdict, confirmed, passive},
    report::{
        self,
        files::Destination,
        folders::{Listing, passed_over, shown},
        junit::{Ending, TestCase},
        page::{NO_PAGE, page, shows_a_pass},
    },
    stage::Engine,
};

type Page = Result<String, String>;

/// A report, with its answers apart if they are for JSON, and the page if one is wanted.
struct Done {
    report: Report,
    answers: Option<Spool>,
    page: Option<Page>,
}

/// A log, or why an argument gives none.
struct Item<'a> {
    number: u64,
    name: String,
    path: &'a Result<PathBuf, String>,
}

fn streamed(replay: &Replay, path: &Path, args: &ReplayArgs, spinner: &Spinner) -> Result<Done, String> {
    let name = shown(path);
    let log = files::open(path, &args.read).map_err(|error| error.to_string())?;
    let mut answers = args.json.then(|| Spool::new(args.check.limits.allowance().memory));
    let keep = &mut |answered: &Answered| answers.iter_mut().for_each(|spool| spool.push(answered));
    let report = replay.run_reader(log, &mut |line, event| spinner.follow(&name, line, event), Some(keep));
    Ok(Done { report: report.map_err(|error| error.to_string())?, answers, page: None })
}

/// One of `items`, in a process of the engine that may have served the others.
fn among(
    items: &[Item<'_>],
    item: &Item<'_>,
    args: &ReplayArgs,
    make: Option<&MakeEngine>,
    spinner: &Spinner,
) -> Result<Done, String> {
    let path = item.path.as_ref().map_err(String::clone)?;
    let replay = || {
        let replay = replay_on(make, &args.check.checks.0).until(args.until.unwrap_or(u64::MAX));
        // What can be read only once cannot be confirmed afterwards.
        if path != "-" && path.is_file() { replay } else { replay.in_new_process() }
    };
    let severity =
        |done: &Result<Done, String>| done.as_ref().map(|done| done.report.verdict()).unwrap_or_default();
    let (result, earlier_logs) =
        confirmed(replay, item.number, |replay| streamed(replay, path, args, spinner), severity)
            .named(|at| items[at].name.clone());
    let mut done = result?;
    done.report.earlier_logs = earlier_logs;
    Ok(done)
}

fn with_page(
    cli: &Cli,
    item: &Item<'_>,
    args: &ReplayArgs,
    make: Option<&MakeEngine>,
    spinner: &Spinner,
) -> Result<Done, String> {
    let path = item.path.as_ref().map_err(String::clone)?;
    let log = files::read(path, &args.read, &args.check.limits, args.until.unwrap_or(u64::MAX))?;
    let command = cli.replay_command(&args.check, &[path], false)
        + &args.until.map(|line| format!(" --until {line}")).unwrap_or_default()
        + if args.read.salvage { " --salvage" } else { "" };
    let mut report = replay_on(make, &args.check.checks.0)
        .run_records(
            &log.name,
            &log.records,
            &mut passive(|line, event| spinner.follow(&item.name, line, event)),
        )
        .map_err(|error| error.to_string())?;
    report.warnings.extend(log.warning);
    report.end_with(log.gap);
    let page = page(&log.records, &report, make.map(|make| &**make as &dyn Fn() -> Engine), &command);
    let page = page.map_err(|error| format!("the page could not be made: {error}"));
    Ok(Done { report, answers: None, page: Some(page) })
}

/// Works on so many items at once, and hands on the results in order.
fn in_order<T: Sync, R: Send>(
    items: &[T],
    jobs: usize,
    work: impl Fn(&T) -> R + Sync,
    mut take: impl FnMut(&T, R),
) {
    if jobs.min(items.len()) <= 1 {
        return items.iter().for_each(|item| take(item, work(item)));
    }
    thread::scope(|scope| {
        let start = |first: usize| {
            let ((done, results), work) = (mpsc::sync_channel(4), &work);
            scope.spawn(move || {
                items.iter().skip(first).step_by(jobs).try_for_each(|item| done.send(work(item))).is_ok()
            });
            results
        };
        let workers: Vec<_> = (0..jobs.min(items.len())).map(start).collect();
        for (item, results) in items.iter().zip(workers.iter().cycle()) {
            // A worker that has panicked sends no more, and the scope passes that on.
            let Ok(done) = results.recv() else { break };
            take(item, done);
        }
    });
}

pub(super) fn run(cli: &Cli, args: &ReplayArgs, out: &mut Output) -> Result<Status, String> {
    let [html, xml] =
        [&args.html, &args.junit].map(|path| path.as_ref().and_then(|path| path::absolute(path).ok()));
    if html.is_some() && html == xml {
        return Err("--html and --junit name one file".to_owned());
    }
    let listings = Vec::from_iter(args.logs.iter().map(|argument| Listing::new(argument)));
    let inputs = || listings.iter().flat_map(|listing| listing.logs.iter().flatten()).map(PathBuf::as_path);
    junit::with_cases(args.junit.as_deref(), inputs(), "redig.replay", |add_case| {
        let count: usize = listings.iter().map(|listing| listing.logs.len()).sum();
        if args.html.is_some() && count > 1 {
            return Err(format!("--html shows one log, and there are {count}"));
        }
        let html = args.html.as_deref().map(|path| Destination::for_report(path, inputs())).transpose()?;
        // An earlier pass must not be taken for this replay's. The page of a failure is evidence, and stays.
        let passes =
            |path: &PathBuf| path.is_file() && fs::read_to_string(path).is_ok_and(|page| shows_a_pass(&page));
        if let Some(file) = html.as_ref().filter(|_| args.html.as_ref().is_some_and(passes)) {
            file.write(NO_PAGE)?;
        }
        replay_all(cli, args, &listings, html.as_ref(), out, add_case)
    })
}

/// One bad log does not stop the others, and nor does a reader that closes the output: the status is of them all.
fn replay_all(
    cli: &Cli,
    args: &ReplayArgs,
    listings: &[Listing],
    html: Option<&Destination<'_>>,
    out: &mut Output,
    add_case: &mut dyn FnMut(TestCase),
) -> Result<Status, String> {
    let make = cli.checked_engine(&args.check)?;
    let mut items = Vec::new();
    for (argument, listing) in args.logs.iter().zip(listings) {
        for path in &listing.logs {
            items.push(Item {
                number: items.len() as u64,
                name: shown(path.as_ref().unwrap_or(argument)),
                path,
            });
        }
    }
    let (mut status, mut verdicts) = (Status::Held, Vec::new());
    let mut take = |item: &Item<'_>, done: Result<Done, String>| {
        if args.junit.is_some() {
            add_case(match &done {
                Ok(done) => junit::of_replay(item.name.clone(), &done.report),
                Err(problem) => TestCase::new(item.name.clone(), Ending::Error, problem),
            });
        }
        let verdict = done.and_then(|done| show(done, args.json, items.len() == 1, html, out));
        verdicts.push(verdict.as_ref().ok().copied());
        status = status.max(verdict.map_or_else(error, Status::from));
    };
    Spinner::during("replaying", |spinner| {
        let work = |item: &Item<'_>| match html {
            Some(_) => with_page(cli, item, args, make.as_ref(), spinner),
            None => among(&items, item, args, make.as_ref(), spinner),
        };
        in_order(&items, args.jobs.get(), work, |item, done| spinner.aside(|| take(item, done)))
    });
    let others = || listings.iter().flat_map(|listing| &listing.others);
    others().for_each(|path| add_case(junit::passed_over(path)));
    match passed_over(others()) {
        Some(line) if args.json => warn(line),
        Some(line) => out.print(&(line + "\n")),
        None => {}
    }
    if items.len() > 1 && !args.json {
        let count = |kind: Option<Verdict>| verdicts.iter().filter(|verdict| **verdict == kind).count();
        let mut totals =
            format!("{} passed, {} failed", count(Some(Verdict::Pass)), count(Some(Verdict::Fail)));
        for (kind, words) in [(Some(Verdict::Incomplete), "incomplete"), (None, "could not be replayed")] {
            if count(kind) > 0 {
                totals += &format!(", {} {words}", count(kind));
            }
        }
        out.print(&format!("{} logs: {totals}\n", items.len()));
    }
    Ok(status)
}

fn show(
    Done { report, answers, page }: Done,
    json: bool,
    alone: bool,
    html: Option<&Destination<'_>>,
    out: &mut Output,
) -> Result<Verdict, String> {
    if !out.closed {
        report.warnings.iter().for_each(warn);
    }
    match answers {
        Some(answers) => answers.print(&report, out)?,
        None if json => out.print(&(report::json(&report) + "\n")),
        None if alone => out.print(&report::text(&report)),
        None => out.print(&(report::brief(&report) + if report.violations.is_empty() { "" } else { "\n" })),
    }
    if let Some((file, page)) = html.zip(page) {
        file.write(&page?)?;
    }
    Ok(report.verdict())
}
