//! `redig fuzz`.

use std::{
    hash::{BuildHasher, RandomState},
    path::{Path, PathBuf},
    sync::atomic::Ordering,
    time::{Duration, Instant},
};

use anyhow::{Result, bail};
use serde::Serialize;

use super::{
    Cli, Output, Status,
    args::FuzzArgs,
    console::StatusLine,
    error,
    supervisor::{Ending, Supervised, supervise},
    tell,
    transcript::TranscriptFile,
    warn,
};
use crate::{
    campaign::{Campaign, Checkpoint, Finding, Progress, Stop, Stored, Summary},
    log::{Kind, Op},
    remote::Launcher,
    replay::Verdict,
    report::{
        self, count,
        files::{Destination, make_folder},
        findings::{Folder, Kept, stored_in},
        object, shown,
    },
};

const DEFAULT_FOLDER: &str = "findings";
/// However late the engine is lost, there is this long to start the logs that were running again.
const LEAST_TO_RESUME: Duration = Duration::from_secs(1);

/// A campaign, and what is settled before it starts.
struct Plan<'a> {
    cli: &'a Cli,
    args: &'a FuzzArgs,
    folder: &'a Path,
    seed: u64,
    time: Option<Duration>,
    /// The logs in the folder, each with those that it needs first.
    stored: Vec<(PathBuf, Vec<PathBuf>)>,
    /// Whether it takes over from a process that the engine has ended or hung, and how far that had come.
    took_over: bool,
    resumed: Option<Checkpoint>,
}

pub(super) fn run(cli: &Cli, args: &FuzzArgs, out: &mut Output) -> Result<Status> {
    let folder = args.out.as_deref().unwrap_or(Path::new(DEFAULT_FOLDER));
    let seed = args.seed.unwrap_or_else(|| RandomState::new().hash_one(0) >> 32);
    let stored = stored_in(folder);
    let mut plan = Plan { cli, args, folder, seed, time: args.time, stored, took_over: false, resumed: None };
    if let Some(counts) = &args.supervised {
        let supervised = Supervised::start(counts, args.check.engine.timeout.unwrap_or(Launcher::TIMEOUT));
        let subject = Cli { is_supervised: true, ..cli.clone() };
        let status = plan.run(&subject, &mut |summary| supervised.keep(summary), out).unwrap_or_else(error);
        supervised.end(if out.failed { Status::BadInput } else { status });
        return Ok(status);
    } else if cli.engine.is_none() || cli.isolated || args.check.engine.engine_memory.is_some() {
        return plan.run(cli, &mut |_| {}, out);
    }
    let began = Instant::now();
    match supervise(cli, args.seed.is_none().then_some(seed)) {
        Ok(Ending::Ended(status)) => Ok(status),
        Ok(Ending::Lost { how, checkpoint }) => {
            warn(format_args!(
                "the engine {how}. The campaign continues with the engine in a separate process"
            ));
            plan.time = args.time.map(|time| time.saturating_sub(began.elapsed()).max(LEAST_TO_RESUME));
            plan.took_over = true;
            plan.resumed = checkpoint.map(|boxed| *boxed);
            plan.run(&cli.clone().isolated(true), &mut |_| {}, out)
        }
        Err(problem) => {
            warn(format_args!(
                "this program cannot start a copy of itself, so an abort or a hang in the engine will stop \
                 the campaign: {problem}"
            ));
            plan.run(cli, &mut |_| {}, out)
        }
    }
}

/// The logs that show a campaign's first finding, or else its last log.
fn logs_to_transcribe(campaign: &Campaign, summary: &Summary) -> Vec<Vec<Op>> {
    match summary.findings.first() {
        Some(finding) => finding.earlier_logs.iter().chain([&finding.shrunk.log]).cloned().collect(),
        None => {
            let last = campaign.nth(summary.runs.saturating_sub(1));
            last.map(|(_, seed)| campaign.generator.log(seed).collect()).into_iter().collect()
        }
    }
}

impl Plan<'_> {
    /// `subject` gives the engine, and `counted` is shown the summary whenever that has grown.
    fn run(&self, subject: &Cli, counted: &mut dyn FnMut(&Summary), out: &mut Output) -> Result<Status> {
        let FuzzArgs { runs, jobs, shard, keep_going, ref check, ref logs, .. } = *self.args;
        let Self { seed, time, .. } = *self;
        let shrinker = subject.shrinker(check)?;
        let generator = logs.generator((shrinker.engine)().declaration(), &check.limits)?;
        // The default folder is made only for a finding.
        if self.args.out.is_some() {
            make_folder(self.folder)?;
            Destination::new(&self.folder.join("finding.jsonl"), &[])?;
        }
        let transcript =
            self.args.transcript.as_deref().map(|path| TranscriptFile::new(subject, check, path));
        let transcript = transcript.transpose()?;
        let resumed = self.resumed.clone();
        let campaign = Campaign { shrinker, generator, seed, runs, time, jobs, shard, keep_going, resumed };
        if !self.took_over {
            let endless = runs.is_none() && time.is_none();
            tell(format_args!(
                "fuzzing with --seed {seed}{}",
                if endless { "; Ctrl-C stops it" } else { "" }
            ));
        }
        let stored = self.replay_stored(&campaign, out);
        let (mut summary, filed, status) = self.search(&campaign, counted, out);
        summary.stored = stored;
        summary.took_over = self.took_over;

        let names = |kinds: &[Kind]| Vec::from_iter(kinds.iter().map(|kind| kind.name()));
        let settings = object! {
            seed: seed,
            profile: logs.profile,
            from: logs.from.as_ref().map(|path| path.display().to_string()),
            only: names(&logs.only),
            skip: names(&logs.skip),
            shard: shard.to_string(),
            fault: check.fault.map(|fault| fault.name()),
            engine: &check.engine.engine,
        };
        match self.args.json {
            true => out.print(&(report::campaign_json(&summary, settings, &filed) + "\n")),
            false => out.print(&report::campaign(&summary)),
        }
        if let Some(file) = transcript {
            let logs = logs_to_transcribe(&campaign, &summary);
            // An engine may allow only one process at a time.
            drop(campaign);
            file.record_logs(subject, check, logs)?;
        }
        match (summary.stop, &summary.error, summary.shortfall()) {
            (Stop::Panicked(seed), ..) => {
                bail!(
                    "redig itself panicked, which is a bug. Please report it with the log that this \
                     command prints: {}",
                    self.whole_log(seed)
                )
            }
            (_, Some(error), _) => bail!("{error}"),
            (.., Some(why)) if summary.verdict() != Verdict::Fail => {
                bail!("the campaign is incomplete: {why}")
            }
            _ => Ok(status.max(summary.verdict().into())),
        }
    }

    fn whole_log(&self, seed: u64) -> String {
        self.cli.gen_command(&self.args.check.engine, &self.args.logs, seed)
    }

    fn replay_stored(&self, campaign: &Campaign, out: &mut Output) -> Vec<(PathBuf, Stored)> {
        let mut all = Vec::new();
        for (path, earlier) in self.stored.iter().take_while(|_| !campaign.shrinker.stopped()) {
            let stored = Stored::replay(&campaign.shrinker, path, earlier);
            if !self.args.json && !self.took_over {
                out.print(&report::stored(path, &stored));
            }
            all.push((path.clone(), stored));
        }
        all
    }

    /// Runs the campaign. Gives its summary, where each finding went, and whether all could be written.
    fn search(
        &self,
        campaign: &Campaign,
        counted: &mut dyn FnMut(&Summary),
        out: &mut Output,
    ) -> (Summary, Vec<impl Serialize + use<>>, Status) {
        let mut line = StatusLine::new("fuzzing");
        let mut findings = Folder::new(self.folder);
        let mut filed = Vec::new();
        let mut status = Status::Held;
        let summary = campaign.run_watched(&mut |progress| match progress {
            Progress::Counted(summary) => {
                counted(summary);
                let (logs, rate) = (count(summary.runs, "log"), summary.runs as f64 / line.seconds());
                line.show(|| format!("{logs} at {rate:.1} a second, {}", report::standing(summary)));
            }
            Progress::Failed(seed) => line.aside(|| {
                tell(format_args!("shrinking a failure. To get the full log: {}", self.whole_log(seed)))
            }),
            Progress::Shrinking(best) => {
                findings.keep_whole(best);
                line.show(|| report::shrinking(best));
            }
            Progress::Stuck(seed) => line.aside(|| {
                warn(format_args!("a log has been running for a minute. To see it: {}", self.whole_log(seed)))
            }),
            Progress::Found(finding) => line.aside(|| {
                let kept = findings.keep(finding);
                filed.push(self.announce(finding, &kept, out));
                if let Err(problem) = kept.written {
                    status =
                        error(format_args!("{problem}. To get the log: {}", self.whole_log(finding.seed)));
                }
                campaign.shrinker.stop.fetch_or(out.closed, Ordering::Relaxed);
            }),
        });
        let seconds = line.seconds();
        drop(line);
        tell(format_args!("{} in {seconds:.1} s", count(summary.runs, "log")));
        (summary, filed, status)
    }

    /// Prints a finding, unless that has been done or only JSON is wanted, and gives what that says of where it went.
    fn announce(&self, finding: &Finding, kept: &Kept, out: &mut Output) -> impl Serialize + use<> {
        let paths = Vec::from_iter(kept.earlier.iter().chain([&kept.path]).map(PathBuf::as_path));
        let command = || self.cli.reproducing_command(&self.args.check, &paths, &finding.shrunk);
        let replay = kept.written.is_ok().then(command);
        let is_known = self.resumed.as_ref().is_some_and(|before| before.findings.contains_key(&finding.run));
        if !self.args.json && !is_known {
            let (from, to) = (count(finding.ops, "operation"), finding.shrunk.log.len());
            out.print(&match finding.shrunk.replays {
                0 => format!("run {} failed; its log has {from}\n", finding.run),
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
}
