//! `redig shrink`.

use std::{sync::mpsc, thread, time::Duration};

use super::{
    Cli, Output, Status,
    args::ShrinkArgs,
    console::{self, Ticker},
    files::{self, Target},
    warn,
};
use crate::{
    log::{Op, printable},
    replay,
    report::{self, count, folders::shown},
    shrink::{Error, Shrinker},
    space::cast,
};

const SAVE_PAUSE: Duration = Duration::from_millis(50);

pub(super) fn run(cli: &Cli, args: &ShrinkArgs, out: &mut Output) -> Result<Status, String> {
    let target = Target::new(&args.output, Some(&args.log))?.terse();
    let files::Log { name, records, gap, warning } =
        files::read(&args.log, &args.read, &args.check.limits, u64::MAX)?;
    warning.into_iter().for_each(warn);
    let (lines, log): (Vec<u64>, Vec<_>) = records.into_iter().map(|record| (record.line, record.op)).unzip();

    let mut shrinker = Shrinker::default().checks(&args.check.checks.0).stop_on(console::stop_flag());
    let make = cli.checked_engine(&args.check)?;
    if let Some(make) = make.clone() {
        shrinker = shrinker.engine(move || make());
    }
    if let Some(isolated) = cli.in_own_process(&args.check, make.as_ref()) {
        shrinker = shrinker.confirm_on(move || isolated());
    }
    let save = |log: Vec<Op>| target.write(log.into_iter().map(Ok));
    let mut ticker = Ticker::new();
    ticker.show(|| format!("replaying {}", count(lines.len() as u64, "operation")));
    let shrunk = thread::scope(|scope| {
        // A thread of its own keeps the file up to date, so that even a kill during a slow replay loses nothing.
        let (sender, bests) = mpsc::channel();
        scope.spawn(move || {
            while let Ok(best) = bests.recv() {
                // If this fails, so will the last one, which says so.
                let _ = save(bests.try_iter().last().unwrap_or(best));
                thread::sleep(SAVE_PAUSE);
            }
        });
        let mut is_first = true;
        shrinker.shrink_watched(&name, log, &mut |best| {
            ticker.show(|| report::shrinking(best));
            // The very next replay may abort.
            if std::mem::take(&mut is_first) {
                let _ = save(best.log.clone());
            } else {
                let _ = sender.send(best.log.clone());
            }
        })
    });
    drop(ticker);
    let shrunk = shrunk.map_err(|error| match error {
        Error::Replay(replay::Error::At { line, kind, .. }) => {
            replay::Error::at(&name, lines.get(cast::index(line - 1)).copied().unwrap_or(line), kind)
                .to_string()
        }
        Error::Passes if let Some(gap) = gap.filter(|gap| gap.incomplete) => {
            format!("{}: {}", shown(&args.log), Error::Incomplete(gap.message))
        }
        Error::Passes if make.is_none_or(|make| make().own.is_empty()) => {
            format!(
                "{}: {error}; if it fails only with a `--fault` or an `--engine`, give that here too",
                shown(&args.log)
            )
        }
        _ => format!("{}: {error}", shown(&args.log)),
    })?;
    let written = save(shrunk.log.clone());
    let (from, to) = (count(lines.len() as u64, "operation"), shrunk.log.len());
    out.print(&format!(
        "{}: shrunk from {from} to {to}, in {}\n",
        printable(&name),
        count(shrunk.replays, "replay")
    ));
    out.print(&report::reproducer(&shrunk, &shown(&args.output)));
    written?;
    out.print(&format!(
        "\nTo replay it: {}\n",
        cli.replay_command(&args.check, &[&args.output], shrunk.on_reference)
    ));
    Ok(Status::Violated)
}
