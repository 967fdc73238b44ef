//! `redig fuzz`.

use std::{
    hash::{BuildHasher, RandomState},
    path::{Path, PathBuf},
    sync::atomic::Ordering,
};

use anyhow::{Result, bail};
use serde::Serialize;

use super::{Cli, Output, Status, args::FuzzArgs, console::StatusLine, error, tell, warn};
use crate::{
    campaign::{Campaign, Finding, Progress, Stop},
    report::{
        self, count,
        files::{Destination, make_folder},
        findings::{Folder, Kept},
        object, shown,
    },
};

const DEFAULT_FOLDER: &str = "findings";

/// Prints a finding, unless only JSON is wanted, and gives what that says of where it went.
fn announce(
    cli: &Cli,
    args: &FuzzArgs,
    finding: &Finding,
    kept: &Kept,
    out: &mut Output,
) -> impl Serialize + use<> {
    let paths = Vec::from_iter(kept.earlier.iter().chain([&kept.path]).map(PathBuf::as_path));
    let replay = kept.written.is_ok().then(|| cli.replay_command(&args.check, &paths, false));
    if !args.json {
        let (from, to) = (count(finding.ops, "operation"), finding.shrunk.log.len());
        out.print(&match finding.shrunk.replays {
            0 => format!("run {} failed, with {from}\n", finding.run),
            _ => format!("run {} failed, and was shrunk from {from} to {to}\n", finding.run),
        });
        out.print(&report::reproducer(&finding.shrunk, &shown(&kept.path)));
        if let Some(command) = &replay {
            out.print(&format!("\nTo replay it: {command}\n\n"));
        }
    }
    let named = |path: &PathBuf| replay.is_some().then(|| path.display().to_string());
    object! { file: named(&kept.path), earlier: kept.earlier.as_ref().and_then(named), replay: replay }
}

pub(super) fn run(cli: &Cli, args: &FuzzArgs, out: &mut Output) -> Result<Status> {
    let shrinker = cli.shrinker(&args.check)?;
    let whole_log = |seed: u64| cli.gen_command(&args.check.engine, &args.logs, seed);
    let folder = args.out.as_deref().unwrap_or(Path::new(DEFAULT_FOLDER));
    // The default folder is made only for a finding.
    if args.out.is_some() {
        make_folder(folder)?;
        Destination::new(&folder.join("finding.jsonl"), &[])?;
    }
    let FuzzArgs { runs, time, jobs, shard, keep_going, .. } = *args;
    let seed = args.seed.unwrap_or_else(|| RandomState::new().hash_one(0) >> 32);
    let generator = args.logs.generator();
    let campaign = Campaign { shrinker, generator, seed, runs, time, jobs, shard, keep_going };
    let endless = runs.is_none() && time.is_none();
    tell(format_args!("fuzzing with --seed {seed}{}", if endless { "; Ctrl-C stops it" } else { "" }));

    let mut line = StatusLine::new("fuzzing");
    let mut findings = Folder::new(folder);
    let mut filed = Vec::new();
    let mut status = Status::Held;
    let summary = campaign.run_watched(&mut |progress| match progress {
        Progress::Counted(summary) => {
            let (logs, rate) = (count(summary.runs, "log"), summary.runs as f64 / line.seconds());
            line.show(|| format!("{logs} at {rate:.0} a second, {}", report::standing(summary)));
        }
        Progress::Failed(seed) => {
            line.aside(|| tell(format_args!("shrinking a failure, whose whole log is: {}", whole_log(seed))))
        }
        Progress::Shrinking(best) => {
            findings.keep_whole(best);
            line.show(|| report::shrinking(best));
        }
        Progress::Stuck(seed) => line.aside(|| {
            warn(format_args!("a log has been running for a minute. To see it: {}", whole_log(seed)))
        }),
        Progress::Found(finding) => line.aside(|| {
            let kept = findings.keep(finding);
            filed.push(announce(cli, args, finding, &kept, out));
            if let Err(problem) = kept.written {
                status = error(format_args!("{problem}. To get the log: {}", whole_log(finding.seed)));
            }
            campaign.shrinker.stop.fetch_or(out.closed, Ordering::Relaxed);
        }),
    });
    let seconds = line.seconds();
    drop(line);
    tell(format_args!("{} in {seconds:.1} s", count(summary.runs, "log")));

    let settings = object! {
        seed: seed,
        profile: args.logs.profile,
        shard: shard.to_string(),
        fault: args.check.fault.map(|fault| fault.name()),
        engine: &args.check.engine.engine,
    };
    match args.json {
        true => out.print(&(report::campaign_json(&summary, settings, &filed) + "\n")),
        false => out.print(&report::campaign(&summary)),
    }
    match (summary.stop, &summary.error, summary.shortfall()) {
        (Stop::Panicked(seed), ..) => {
            bail!("redig itself panicked, which is a bug. Please report the log of: {}", whole_log(seed))
        }
        (_, Some(error), _) => bail!("{error}"),
        (.., Some(why)) if summary.findings.is_empty() => bail!("the campaign is incomplete: {why}"),
        _ => Ok(status.max(summary.verdict().into())),
    }
}
