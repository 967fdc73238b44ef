//! `redig replay`.

use std::{
    fs,
    path::{self, Path, PathBuf},
    sync::mpsc,
    thread,
};

use anyhow::{Context, Result, ensure};
use itertools::Itertools;

use super::{
    Cli, MakeEngine, Output, Status, args::ReplayArgs, console::StatusLine, error, files, junit,
    reproduction, spool::Spool, transcript::TranscriptFile, warn,
};
use crate::{
    replay::{Answered, Replay, Report, Verdict, confirmed, passive},
    report::{
        self, FileError,
        files::Destination,
        folders::{Listing, passed_over},
        junit::{Ending, TestCase},
        page::{NO_PAGE, page, shows_a_pass},
        shown,
    },
    space::cast,
    stage::Event,
};

/// A report, with its answers apart if they are for JSON, and the page if one is wanted.
struct Done {
    report: Report,
    answers: Option<Spool>,
    page: Option<Result<String>>,
}

/// A log, or why an argument gives none.
struct Item<'a> {
    number: u64,
    name: String,
    path: &'a Result<PathBuf, FileError>,
}

/// What each log is replayed with.
struct Replayer<'a> {
    cli: &'a Cli,
    args: &'a ReplayArgs,
    make: MakeEngine,
    progress: StatusLine,
}

impl Replayer<'_> {
    fn replay(&self) -> Replay {
        self.args.check.replay(&self.make).until(self.args.until.unwrap_or(u64::MAX))
    }

    fn streamed(&self, replay: &Replay, path: &Path) -> Result<Done> {
        let name = shown(path);
        let log = files::open(path, &self.args.read)?;
        let mut answers = self.args.json.then(|| Spool::new(self.args.check.limits.allowance().memory));
        let keep = &mut |answered: &Answered| {
            if let Some(spool) = &mut answers {
                spool.push(answered)
            }
        };
        let watch = &mut |line, event: &Event<'_>| self.progress.follow(&name, line, event);
        Ok(Done { report: replay.run_reader(log, watch, Some(keep))?, answers, page: None })
    }

    /// One of `items`, in a process of the engine that may have served the others.
    fn among(&self, items: &[Item<'_>], item: &Item<'_>) -> Result<Done> {
        let path = item.path.clone()?;
        // What can be read only once cannot be confirmed afterwards.
        let is_stream = path.as_path() == "-" || !path.is_file();
        let replay = || if is_stream { self.replay().in_new_process() } else { self.replay() };
        let severity =
            |done: &Result<Done>| done.as_ref().map(|done| done.report.verdict()).unwrap_or_default();
        let (done, earlier) = confirmed(replay, item.number, |replay| self.streamed(replay, &path), severity);
        let mut done = done?;
        done.report.earlier_logs.extend(earlier.into_iter().map(|at| items[cast::index(at)].name.clone()));
        Ok(done)
    }

    fn with_page(&self, item: &Item<'_>) -> Result<Done> {
        let (log, reproduction) = reproduction::read(self.cli, self.args, &item.path.clone()?)?;
        let watch = &mut passive(|line, event| self.progress.follow(&item.name, line, event));
        let mut report = self.replay().run_records(&log.name, &log.records, watch)?;
        report.warnings.extend(log.warning);
        report.end_with(log.gap);
        let page =
            page(&log.records, &report, (self.make)(), reproduction).context("cannot create the HTML page");
        Ok(Done { report, answers: None, page: Some(page) })
    }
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

pub(super) fn run(cli: &Cli, args: &ReplayArgs, out: &mut Output) -> Result<Status> {
    let outputs = [&args.html, &args.junit, &args.transcript];
    let mut outputs = outputs.into_iter().flatten().filter_map(|path| path::absolute(path).ok());
    ensure!(outputs.all_unique(), "--html, --junit and --transcript must name different files");
    let listings = Vec::from_iter(args.logs.iter().map(|argument| Listing::new(argument)));
    let inputs = Vec::from_iter(listings.iter().flat_map(Listing::paths));
    junit::with_cases(args.junit.as_deref(), &inputs, "redig.replay", |add_case| {
        let count: usize = listings.iter().map(|listing| listing.logs.len()).sum();
        ensure!(args.html.is_none() || count <= 1, "--html takes one log, but {count} were given");
        let html = args.html.as_deref().map(|path| Destination::for_report(path, &inputs)).transpose()?;
        // An earlier pass must not be taken for this replay's. The page of a failure is evidence, and stays.
        let passes =
            |path: &PathBuf| path.is_file() && fs::read_to_string(path).is_ok_and(|page| shows_a_pass(&page));
        if let Some(file) = html.as_ref().filter(|_| args.html.as_ref().is_some_and(passes)) {
            file.write(NO_PAGE)?;
        }
        let mut work = |cli: &Cli| replay_all(cli, args, &listings, html.as_ref(), out, add_case);
        match &args.transcript {
            Some(path) => TranscriptFile::new(cli, &args.check, path)?.record(cli, work),
            None => work(cli),
        }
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
) -> Result<Status> {
    let make = cli.checked_engine(&args.check)?;
    let mut items = Vec::new();
    for (argument, listing) in args.logs.iter().zip(listings) {
        for path in &listing.logs {
            let name = shown(path.as_ref().unwrap_or(argument));
            items.push(Item { number: items.len() as u64, name, path });
        }
    }
    let (mut status, mut verdicts) = (Status::Held, Vec::new());
    let mut take = |item: &Item<'_>, done: Result<Done>| {
        if args.junit.is_some() {
            add_case(match &done {
                Ok(done) => junit::of_replay(item.name.clone(), &done.report),
                Err(problem) => TestCase::new(item.name.clone(), Ending::Error, &format!("{problem:#}")),
            });
        }
        let verdict = done.and_then(|done| show(done, args.json, items.len() == 1, html, out));
        verdicts.push(verdict.as_ref().ok().copied());
        status = status.max(verdict.map_or_else(error, Status::from));
    };
    let replayer = Replayer { cli, args, make, progress: StatusLine::new("replaying") };
    let work = |item: &Item<'_>| {
        if html.is_some() { replayer.with_page(item) } else { replayer.among(&items, item) }
    };
    // The lines of two processes must not be mixed.
    let jobs = if args.transcript.is_some() { 1 } else { args.jobs.get() };
    in_order(&items, jobs, work, |item, done| replayer.progress.aside(|| take(item, done)));
    drop(replayer);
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
) -> Result<Verdict> {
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
