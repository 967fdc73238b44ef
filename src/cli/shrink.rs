//! `redig shrink`.

use std::{sync::mpsc, thread, time::Duration};

use anyhow::{Result, anyhow, ensure};

use super::{
    Cli, Output, Status,
    args::ShrinkArgs,
    console::StatusLine,
    files::{self, Target},
    transcript::TranscriptFile,
    warn,
};
use crate::{
    log::{Op, printable},
    replay,
    report::{self, count, shown},
    shrink::Error,
    space::cast,
};

const SAVE_PAUSE: Duration = Duration::from_millis(50);

pub(super) fn run(cli: &Cli, args: &ShrinkArgs, out: &mut Output) -> Result<Status> {
    let target = Target::new(&args.output, &[&args.log])?.terse();
    ensure!(
        args.transcript.as_ref() != Some(&args.output),
        "--output and --transcript must name different files"
    );
    let transcript =
        args.transcript.as_deref().map(|path| TranscriptFile::new(cli, &args.check, path)).transpose()?;
    let files::Log { name, records, gap, warning } =
        files::read(&args.log, &args.read, &args.check.limits, u64::MAX)?;
    if let Some(warning) = warning {
        warn(warning);
    }
    let (lines, log): (Vec<u64>, Vec<_>) = records.into_iter().map(|record| (record.line, record.op)).unzip();

    let shrinker = cli.shrinker(&args.check)?;
    let from = count(lines.len() as u64, "operation");
    let save = |log: Vec<Op>| target.write(log);
    let mut progress = StatusLine::new(&format!("replaying {from}"));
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
            progress.show(|| report::shrinking(best));
            // The very next replay may abort.
            if std::mem::take(&mut is_first) {
                let _ = save(best.log.clone());
            } else {
                let _ = sender.send(best.log.clone());
            }
        })
    });
    drop(progress);
    let shrunk = shrunk.map_err(|error| match (error, gap.filter(|gap| gap.incomplete)) {
        (Error::Replay(replay::Error::At { line, kind, .. }), _) => {
            replay::Error::at(&name, lines.get(cast::index(line - 1)).copied().unwrap_or(line), kind).into()
        }
        (Error::Passes, Some(gap)) => anyhow!("{}: {}", shown(&args.log), Error::Incomplete(gap.message)),
        (error @ Error::Passes, _) if (shrinker.engine)().own.is_empty() => {
            let help = "if it fails only with `--fault` or `--engine`, pass that flag here too";
            anyhow!("{}: {error}; {help}", shown(&args.log))
        }
        (error, _) => anyhow!("{}: {error}", shown(&args.log)),
    })?;
    let written = save(shrunk.log.clone());
    let (to, replays) = (shrunk.log.len(), count(shrunk.replays, "replay"));
    out.print(&format!("{}: shrunk from {from} to {to}, in {replays}\n", printable(&name)));
    out.print(&report::reproducer(&shrunk, &shown(&args.output)));
    written?;
    let command = cli.reproducing_command(&args.check, &[&args.output], &shrunk);
    out.print(&format!("\nTo replay it: {command}\n"));
    if let Some(file) = transcript {
        // An engine may allow only one process at a time.
        drop(shrinker);
        file.record_logs(cli, &args.check, vec![shrunk.log])?;
    }
    Ok(Status::Violated)
}
