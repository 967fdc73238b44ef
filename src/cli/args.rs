//! Commands and flags.

use std::{num::NonZeroUsize, path::PathBuf, time::Duration};

use clap::{Parser, Subcommand, ValueEnum, value_parser};
use fearless_simd::Level;

use super::values::{Checks, bytes, jobs, kind, seconds, shard, waiver, width};
use crate::{
    campaign::Shard,
    fault::Fault,
    generate::{Kind, Profile},
    stage::{Allowance, Waiver},
};

macro_rules! examples {
    ($($command:literal),*) => {
        concat!(
            "Examples:\n",
            $("  redig ", $command, "\n",)*
            "\nExit status: 0 all held, 1 a violation or a difference, 2 bad input or usage, or a run that is incomplete."
        )
    };
}

/// A deterministic replay and fuzzing bench for editable voxel terrain
#[derive(Parser)]
#[command(name = "redig", version, after_help = examples!(
    "demo",
    "init python",
    "replay dig.jsonl",
    "fuzz --fault mark-skips-neighbour",
    "shrink report.jsonl -o small.jsonl",
    "fuzz --engine \"python3 picker.py\"",
    "convert dig.jsonl dig.redig"
))]
pub(super) struct Args {
    #[command(subcommand)]
    pub command: Command,
    /// Use these vector instructions, not the widest; see `redig list widths`. Results are the same
    #[arg(long, global = true, value_name = "WIDTH", value_parser = width, display_order = 100)]
    pub simd: Option<Level>,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Find a seeded bug, shrink it and write its page
    #[command(after_help = examples!("demo", "demo --fault bvh-no-refit --out bug"))]
    Demo(DemoArgs),
    /// Write an adapter for your engine, and a redig.toml that starts it
    #[command(after_help = examples!("init python", "init cpp --out tests/redig"))]
    Init(InitArgs),
    /// Try each call of an adapter on a tiny world, and say what is wrong and what more it could check
    #[command(after_help = examples!("doctor", "doctor --engine \"node adapter.mjs\""))]
    Doctor(EngineArgs),
    /// Replay logs through the whole pipeline, and check every stage
    #[command(after_help = examples!(
        "replay dig.jsonl",
        "replay logs/ --json",
        "replay report.jsonl --html report.html",
        "replay dig.jsonl --fault mark-skips-neighbour"
    ))]
    Replay(ReplayArgs),
    /// Write a generated log
    #[command(after_help = examples!("gen --seed 7", "gen --seed 7 --profile play --ops 10000 -o play.redig"))]
    Gen(GenArgs),
    /// Replay generated logs until one fails, and shrink it
    #[command(after_help = examples!(
        "fuzz --time 60",
        "fuzz --fault mark-skips-neighbour",
        "fuzz --from game.jsonl --skip undo,clear",
        "fuzz --seed 7 --runs 100000 --shard 2/8 --keep-going --json"
    ))]
    Fuzz(FuzzArgs),
    /// Reduce a failing log to a few lines that fail in the same way
    #[command(after_help = examples!(
        "shrink report.jsonl -o small.jsonl",
        "shrink play.redig --fault pool-leaks-old-mesh -o small.jsonl"
    ))]
    Shrink(ShrinkArgs),
    /// Compare logs with their stored snapshots
    #[command(after_help = examples!(
        "snapshot logs/ --dir snapshots/",
        "snapshot logs/ --dir snapshots/ --update",
        "snapshot --dir snapshots/ --accept",
        "snapshot logs/ --dir snapshots/ --junit results.xml"
    ))]
    Snapshot(SnapshotArgs),
    /// Show where two replays first part: two logs, or one log on an engine and on the reference
    #[command(after_help = examples!("diff a.jsonl b.jsonl", "diff dig.jsonl --fault mark-skips-neighbour"))]
    Diff(DiffArgs),
    /// Speak the line protocol on standard input and output, as an engine for --engine
    #[command(after_help = examples!(
        "replay dig.jsonl --engine \"redig serve\"",
        "fuzz --engine \"redig serve --fault bvh-no-refit\""
    ))]
    Serve(ServeArgs),
    /// Change a log's encoding
    #[command(after_help = examples!("convert dig.jsonl dig.redig", "convert damaged.redig rest.jsonl --salvage"))]
    Convert {
        /// The log, or - for standard input
        #[arg(value_name = "IN")]
        input: PathBuf,
        /// A .jsonl or .redig file
        #[arg(value_name = "OUT")]
        output: PathBuf,
        #[command(flatten)]
        read: ReadArgs,
    },
    /// Turn another program's history into a log
    #[command(after_help = examples!(
        "import luanti world/rollback.sqlite -o server.redig",
        "import luanti world/rollback.sqlite -o server.redig --see-through \"*glass,*leaves\" --no-cube \"stairs:*\""
    ))]
    Import(ImportArgs),
    /// List checks, codes, seeded faults, profiles, situations or vector widths, one a line, the name first
    #[command(after_help = examples!("list checks", "list faults"))]
    List { what: Listing },
    /// Print a script that completes commands and flags in a shell
    #[command(after_help = examples!("completions bash > ~/.local/share/bash-completion/completions/redig"))]
    Completions { shell: clap_complete::Shell },
}

#[derive(clap::Args)]
pub(super) struct DemoArgs {
    /// The bug to find; see `redig list faults`
    #[arg(long, value_name = "NAME", default_value = "mark-skips-neighbour")]
    pub fault: Fault,
    /// The folder for its log and its page
    #[arg(long, value_name = "DIR", default_value = "redig-demo")]
    pub out: PathBuf,
}

#[derive(clap::Args)]
pub(super) struct InitArgs {
    pub language: Language,
    /// The folder to write into. No file in it is replaced
    #[arg(long, value_name = "DIR", default_value = ".")]
    pub out: PathBuf,
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum Language {
    Python,
    Javascript,
    Cpp,
    Rust,
}

#[derive(clap::Args)]
pub(super) struct ImportArgs {
    pub format: Foreign,
    /// The history
    #[arg(value_name = "IN")]
    pub input: PathBuf,
    /// A .jsonl or .redig file
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,
    /// Nodes that hide no face, such as glass, leaves and water; * stands for any text
    #[arg(long, value_name = "NODE,...", value_delimiter = ',')]
    pub see_through: Vec<String>,
    /// Nodes that do not fill their cell, such as plants, torches and slabs; * stands for any text
    #[arg(long, value_name = "NODE,...", value_delimiter = ',')]
    pub no_cube: Vec<String>,
    /// Nodes that a ray passes through, such as water; * stands for any text
    #[arg(long, value_name = "NODE,...", value_delimiter = ',')]
    pub unpickable: Vec<String>,
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum Foreign {
    /// The rollback.sqlite of a Luanti or Minetest server
    Luanti,
}

/// How logs are read.
#[derive(Default, clap::Args)]
pub(super) struct ReadArgs {
    /// Take a damaged log to end before its first error, with a warning
    #[arg(long)]
    pub salvage: bool,
}

/// What a replay may use.
#[derive(Clone, Default, clap::Args)]
pub(super) struct LimitArgs {
    /// Refuse a log that needs more memory, such as 512MiB or 8GiB [default: 2GiB]
    #[arg(long, value_name = "SIZE", value_parser = bytes)]
    pub max_memory: Option<u64>,
    /// Refuse a log that does more work at a stretch, in millions of samples [default: 1000]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    pub max_work: Option<u64>,
}

impl LimitArgs {
    pub(super) fn allowance(&self) -> Allowance {
        let usual = Allowance::default();
        let work = self.max_work.map_or(usual.work, |millions| millions.saturating_mul(1_000_000));
        Allowance { memory: self.max_memory.unwrap_or(usual.memory), work }
    }
}

/// What logs are replayed on.
#[derive(Clone, clap::Args)]
pub(super) struct CheckArgs {
    /// The checks to run; see `redig list checks`
    #[arg(long, value_name = "all|none|NAME,...", default_value = "all")]
    pub checks: Checks,
    /// Swap in a seeded fault; see `redig list faults`
    #[arg(long, value_name = "NAME")]
    pub fault: Option<Fault>,
    /// Look past a known finding. NAME is a check, a code, or CODE[KEY=VALUE,...]; see `redig list codes`
    #[arg(long, value_name = "NAME=REASON", value_parser = waiver)]
    pub waive: Vec<Waiver>,
    #[command(flatten)]
    pub limits: LimitArgs,
    #[command(flatten)]
    pub engine: EngineArgs,
}

#[derive(Clone, clap::Args)]
pub(super) struct EngineArgs {
    /// Drive the engine that this shell command starts; the reference fills in the stages that it lacks
    #[arg(long, value_name = "COMMAND")]
    pub engine: Option<String>,
    /// An engine that takes longer over one call has hung [default: 10]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// An engine that holds more has outgrown its memory; Linux only [default: 2048]
    #[arg(long, value_name = "MIB", value_parser = value_parser!(u64).range(1..1 << 40))]
    pub engine_memory: Option<u64>,
    /// Take the engine, its waivers and its limits from this file [default: redig.toml here, unless --engine is given]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Pass over the redig.toml in this folder
    #[arg(long, conflicts_with = "config")]
    pub no_config: bool,
    #[arg(skip)]
    pub configured: Option<Configured>,
}

/// What a `redig.toml` has added to a command, beside the values of its flags.
#[derive(Clone)]
pub(super) struct Configured {
    /// The engine's flags as they were typed, which give the same again.
    pub flags: String,
    /// Where the file's own engine starts.
    pub folder: Option<PathBuf>,
    pub waivers: Vec<Waiver>,
}

#[derive(clap::Args)]
pub(super) struct ServeArgs {
    /// Swap in a seeded fault; see `redig list faults`
    #[arg(long, value_name = "NAME")]
    pub fault: Option<Fault>,
    /// Be a whole engine, which answers a log's lines and shows no stage
    #[arg(long)]
    pub whole: bool,
    /// Ask for neither batches nor packed lists, for a program that stands between this and redig
    #[arg(long)]
    pub plain: bool,
}

/// Which logs are generated.
#[derive(clap::Args)]
pub(super) struct LogArgs {
    /// What the logs are about; see `redig list profiles`
    #[arg(long, value_name = "NAME", default_value_t)]
    pub profile: Profile,
    /// Operations in a log, its `world` included [default: about 30, or 100 of `play`]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    pub ops: Option<u64>,
    /// Start each log as this one, or as a mutation of it; --ops then counts what is added
    #[arg(long, value_name = "LOG")]
    pub from: Option<PathBuf>,
    /// Make only these operations, such as sphere,undo,settle
    #[arg(long, value_name = "OP,...", value_delimiter = ',', value_parser = kind)]
    pub only: Vec<Kind>,
    /// Make none of these operations
    #[arg(long, value_name = "OP,...", value_delimiter = ',', value_parser = kind)]
    pub skip: Vec<Kind>,
}

#[derive(clap::Args)]
pub(super) struct ReplayArgs {
    /// Files, folders of logs, or - for standard input
    #[arg(value_name = "LOG", required = true)]
    pub logs: Vec<PathBuf>,
    /// Print one JSON object for each log, on one line
    #[arg(long)]
    pub json: bool,
    /// Take the log to end with this line
    #[arg(long, value_name = "LINE", value_parser = value_parser!(u64).range(1..))]
    pub until: Option<u64>,
    /// Logs to replay at once, each within the limits; the output is the same
    #[arg(long, value_name = "N", value_parser = jobs, default_value = "1")]
    pub jobs: NonZeroUsize,
    /// Write a page that shows the replay of one log, and works offline
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// Keep all that is sent to the engine, to feed it in again under a debugger
    #[arg(long, value_name = "FILE")]
    pub transcript: Option<PathBuf>,
    #[command(flatten)]
    pub read: ReadArgs,
    #[command(flatten)]
    pub check: CheckArgs,
}

#[derive(clap::Args)]
pub(super) struct SnapshotArgs {
    /// Files, or folders of logs
    #[arg(value_name = "LOG", required_unless_present = "accept")]
    pub logs: Vec<PathBuf>,
    /// The folder of their snapshots
    #[arg(long, value_name = "DIR")]
    pub dir: PathBuf,
    /// Store the snapshots that differ or are missing, and remove those that have no log
    #[arg(long, conflicts_with = "pending")]
    pub update: bool,
    /// Write those as .snap.new files, for review
    #[arg(long)]
    pub pending: bool,
    /// Store the .snap.new files: those of the logs that are named, or all
    #[arg(long, conflicts_with_all = ["update", "pending", "junit"])]
    pub accept: bool,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    #[command(flatten)]
    pub check: CheckArgs,
}

#[derive(clap::Args)]
pub(super) struct DiffArgs {
    /// A log, or - for standard input
    pub a: PathBuf,
    /// Another log. Without it, A is replayed on the reference and on --engine or --fault
    pub b: Option<PathBuf>,
    /// Print the difference as one JSON object
    #[arg(long)]
    pub json: bool,
    /// Swap in a seeded fault; see `redig list faults`
    #[arg(long, value_name = "NAME")]
    pub fault: Option<Fault>,
    #[command(flatten)]
    pub read: ReadArgs,
    #[command(flatten)]
    pub limits: LimitArgs,
    #[command(flatten)]
    pub engine: EngineArgs,
}

#[derive(clap::Args)]
pub(super) struct GenArgs {
    /// The same seed gives the same log
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    #[command(flatten)]
    pub logs: LogArgs,
    /// A .jsonl or .redig file, in place of standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub engine: EngineArgs,
}

#[derive(clap::Args)]
pub(super) struct FuzzArgs {
    /// The same seed and --runs give the same findings [default: a random one, which is printed]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// End after this many logs, over all shards
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    pub runs: Option<u64>,
    /// Start no log after this long
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub time: Option<Duration>,
    /// Threads [default: one for each core]
    #[arg(long, value_name = "N", value_parser = jobs)]
    pub jobs: Option<NonZeroUsize>,
    /// Make only part K of N of the runs, counting from 1
    #[arg(long, value_name = "K/N", value_parser = shard, default_value_t)]
    pub shard: Shard,
    /// Where shrunk logs are written; those that it holds are replayed first [default: findings]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Go on past a failure, and keep one for each code and stage
    #[arg(long)]
    pub keep_going: bool,
    /// Print the summary as one JSON object
    #[arg(long)]
    pub json: bool,
    /// Keep what the engine is sent for the first finding, or else for the last log
    #[arg(long, value_name = "FILE")]
    pub transcript: Option<PathBuf>,
    /// The folder through which a supervisor follows this campaign
    #[arg(long, hide = true)]
    pub supervised: Option<PathBuf>,
    #[command(flatten)]
    pub logs: LogArgs,
    #[command(flatten)]
    pub check: CheckArgs,
}

#[derive(clap::Args)]
pub(super) struct ShrinkArgs {
    /// The log, or - for standard input
    pub log: PathBuf,
    /// A .jsonl or .redig file
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,
    /// Keep what the engine is sent for the shrunk log
    #[arg(long, value_name = "FILE")]
    pub transcript: Option<PathBuf>,
    #[command(flatten)]
    pub read: ReadArgs,
    #[command(flatten)]
    pub check: CheckArgs,
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum Listing {
    /// The invariants
    Checks,
    /// The clauses of the invariants, which waivers name
    Codes,
    /// The seeded faults
    Faults,
    /// What generated logs can be about
    Profiles,
    /// The rare things that a campaign counts
    Situations,
    /// The vector instructions that this machine has, for --simd
    Widths,
}
