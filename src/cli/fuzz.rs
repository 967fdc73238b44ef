//! `redig fuzz`.

use std::{
    hash::{BuildHasher, RandomState},
    path::{Path, PathBuf},
    sync::atomic::Ordering,
};

use serde::Serialize;

use super::{
    Cli, MakeEngine, Output, Status,
    args::FuzzArgs,
    console::{self, Ticker},
    error, tell, warn,
};
use crate::{
    campaign::{Campaign, Finding, Progress, Stop},
    report::{
        self, count,
        files::{Destination, make_folder},
        findings::{Folder, Kept},
        folders::shown,
    },
};

const DEFAULT_FOLDER: &str = "findings";

/// What the JSON summary says of how the campaign was set up.
#[derive(Serialize)]
struct Settings {
    seed: u64,
    profile: &'static str,
    shard: String,
    fault: Option<&'static str>,
    engine: Option<String>,
}

/// What it says of where a finding went.
#[derive(Serialize)]
struct Filed {
    file: Option<String>,
    /// The folder of the logs that must come before it.
    earlier: Option<String>,
    replay: Option<String>,
}

fn campaign(cli: &Cli, args: &FuzzArgs, seed: u64, make: Option<MakeEngine>) -> Campaign {
    let mut campaign = Campaign::default().generator(args.logs.generator()).checks(&args.check.checks.0);
    campaign = campaign.seed(seed).shard(args.shard).keep_going(args.keep_going);
    campaign = args.runs.into_iter().fold(campaign, Campaign::runs);
    campaign = args.time.into_iter().fold(campaign, Campaign::time);
    campaign = args.jobs.into_iter().fold(campaign, Campaign::jobs);
    if let Some(isolated) = cli.in_own_process(&args.check, make.as_ref()) {
        campaign = campaign.confirm_on(move || isolated());
    }
    make.into_iter().fold(campaign, |campaign, make| campaign.engine(move || make()))
}

/// Prints a finding, unless only JSON is wanted.
fn announce(cli: &Cli, args: &FuzzArgs, finding: &Finding, kept: &Kept, out: &mut Output) -> Filed {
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
    Filed { file: named(&kept.path), earlier: kept.earlier.as_ref().and_then(named), replay }
}

pub(super) fn run(cli: &Cli, args: &FuzzArgs, out: &mut Output) -> Result<Status, String> {
    let (make, whole_log) =
        (cli.checked_engine(&args.check)?, |seed: u64| cli.gen_command(&args.check.engine, &args.logs, seed));
    let folder = args.out.as_deref().unwrap_or(Path::new(DEFAULT_FOLDER));
    // The default folder is made only for a finding.
    if args.out.is_some() {
        make_folder(folder)?;
        Destination::new(&folder.join("finding.jsonl"), None)?;
    }
    let (seed, stop) =
        (args.seed.unwrap_or_else(|| RandomState::new().hash_one(0) >> 32), console::stop_flag());
    let endless = args.runs.is_none() && args.time.is_none();
    tell(format_args!("fuzzing with --seed {seed}{}", if endless { "; Ctrl-C stops it" } else { "" }));

    let (mut ticker, mut filed, mut status) = (Ticker::new(), Vec::new(), Status::Held);
    let mut findings = Folder::new(folder);
    let summary =
        campaign(cli, args, seed, make).stop_on(stop.clone()).run_watched(&mut |progress| match progress {
            Progress::Counted(summary) => {
                let rate = summary.runs as f64 / ticker.seconds();
                ticker.show(|| {
                    format!(
                        "{} at {rate:.0} a second, {}",
                        count(summary.runs, "log"),
                        report::standing(summary)
                    )
                });
            }
            Progress::Failed(seed) => ticker
                .aside(|| tell(format_args!("shrinking a failure, whose whole log is: {}", whole_log(seed)))),
            Progress::Shrinking(best) => {
                findings.keep_whole(best);
                ticker.show(|| report::shrinking(best));
            }
            Progress::Stuck(seed) => ticker.aside(|| {
                warn(format_args!("a log has been running for a minute. To see it: {}", whole_log(seed)))
            }),
            Progress::Found(finding) => ticker.aside(|| {
                let kept = findings.keep(finding);
                filed.push(announce(cli, args, finding, &kept, out));
                if let Err(problem) = kept.written {
                    status = error(format_args!("{problem}. To get the log: {}", whole_log(finding.seed)));
                }
                stop.fetch_or(out.closed, Ordering::Relaxed);
            }),
        });
    let seconds = ticker.seconds();
    drop(ticker);
    tell(format_args!("{} in {seconds:.1} s", count(summary.runs, "log")));

    let fault = args.check.fault.map(|fault| fault.name());
    let settings = Settings {
        seed,
        profile: args.logs.profile.name(),
        shard: args.shard.to_string(),
        fault,
        engine: args.check.engine.engine.clone(),
    };
    out.print(&if args.json {
        report::campaign_json_with(&summary, settings, &filed) + "\n"
    } else {
        report::campaign(&summary)
    });
    match summary.stop {
        Stop::Panicked(seed) => Err(format!(
            "redig itself panicked, which is a bug. Please report the log of: {}",
            whole_log(seed)
        )),
        _ => match (&summary.error, summary.shortfall().filter(|_| summary.findings.is_empty())) {
            (Some(error), _) => Err(error.to_string()),
            (_, Some(why)) => Err(format!("the campaign is incomplete: {why}")),
            _ => Ok(status.max(summary.verdict().into())),
        },
    }
}
