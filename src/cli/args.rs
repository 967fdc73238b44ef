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
            "\nExit status: 0 passed, 1 a violation or a difference, 2 bad input, bad usage or an \
             incomplete run."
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
    /// Use this SIMD instruction set instead of the widest; see `redig list widths`. Results do not change
    #[arg(long, global = true, value_name = "WIDTH", value_parser = width, display_order = 100)]
    pub simd: Option<Level>,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Find a seeded bug, shrink its log and write an HTML page that shows it
    #[command(after_help = examples!("demo", "demo --fault bvh-no-refit --out bug"))]
    Demo(DemoArgs),
    /// Write an adapter for your engine, and a redig.toml that starts it
    #[command(after_help = examples!("init python", "init cpp --out tests/redig"))]
    Init(InitArgs),
    /// Test each call of an adapter on a tiny world, report mistakes, and suggest how to enable more checks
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
    /// Generate a random log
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
    /// Show where two replays first differ: two logs, or one log on an engine and on the reference engine
    #[command(after_help = examples!("diff a.jsonl b.jsonl", "diff dig.jsonl --fault mark-skips-neighbour"))]
    Diff(DiffArgs),
    /// Run the reference engine over the line protocol on standard input and output, for use with --engine
    #[command(after_help = examples!(
        "replay dig.jsonl --engine \"redig serve\"",
        "fuzz --engine \"redig serve --fault bvh-no-refit\""
    ))]
    Serve(ServeArgs),
    /// Convert a log between the text and binary formats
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
    /// Convert another program's edit history into a log
    #[command(after_help = examples!(
        "import luanti world/rollback.sqlite -o server.redig",
        "import luanti world/rollback.sqlite -o server.redig --see-through \"*glass,*leaves\" --no-cube \"stairs:*\""
    ))]
    Import(ImportArgs),
    /// List checks, codes, seeded faults, profiles, situations or SIMD widths, one per line with the name first
    #[command(after_help = examples!("list checks", "list faults"))]
    List { what: Listing },
    /// Print a shell completion script
    #[command(after_help = examples!("completions bash > ~/.local/share/bash-completion/completions/redig"))]
    Completions { shell: clap_complete::Shell },
}

#[derive(clap::Args)]
pub(super) struct DemoArgs {
    /// The bug to find; see `redig list faults`
    #[arg(long, value_name = "NAME", default_value = "mark-skips-neighbour")]
    pub fault: Fault,
    /// The folder for the shrunk log and the HTML page
    #[arg(long, value_name = "DIR", default_value = "redig-demo")]
    pub out: PathBuf,
}

#[derive(clap::Args)]
pub(super) struct InitArgs {
    pub language: Language,
    /// The folder to write into. Existing files are never overwritten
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
    /// The file to import
    #[arg(value_name = "IN")]
    pub input: PathBuf,
    /// A .jsonl or .redig file
    #[arg(short, long, value_name = "FILE")]
    pub output: PathBuf,
    /// Transparent nodes, such as glass, leaves and water; * matches any text
    #[arg(long, value_name = "NODE,...", value_delimiter = ',')]
    pub see_through: Vec<String>,
    /// Nodes that do not fill their cell, such as plants, torches and slabs; * matches any text
    #[arg(long, value_name = "NODE,...", value_delimiter = ',')]
    pub no_cube: Vec<String>,
    /// Nodes that a ray passes through, such as water; * matches any text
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
    /// Read a damaged log up to its first error, and print a warning
    #[arg(long)]
    pub salvage: bool,
}

/// What a replay may use.
#[derive(Clone, Default, clap::Args)]
pub(super) struct LimitArgs {
    /// Refuse a log that needs more memory than this, such as 512MiB or 8GiB [default: 2GiB]
    #[arg(long, value_name = "SIZE", value_parser = bytes)]
    pub max_memory: Option<u64>,
    /// Refuse a log that needs more work than this in one burst, in millions of samples [default: 1000]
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
    /// Waive a known violation. NAME is a check, a code, or CODE[KEY=VALUE,...]; see `redig list codes`
    #[arg(long, value_name = "NAME=REASON", value_parser = waiver)]
    pub waive: Vec<Waiver>,
    #[command(flatten)]
    pub limits: LimitArgs,
    #[command(flatten)]
    pub engine: EngineArgs,
}

#[derive(Clone, clap::Args)]
pub(super) struct EngineArgs {
    /// Test the engine that this shell command starts; the reference engine supplies any missing stages
    #[arg(long, value_name = "COMMAND")]
    pub engine: Option<String>,
    /// Report a hang if one call to the engine takes longer than this [default: 10]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// Report a violation if the engine uses more memory than this; Linux only [default: 2048]
    #[arg(long, value_name = "MIB", value_parser = value_parser!(u64).range(1..1 << 40))]
    pub engine_memory: Option<u64>,
    /// Read the engine, its waivers and its limits from this file [default: ./redig.toml, unless --engine is given]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Ignore the redig.toml in the current folder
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
    /// Act as a whole engine, which runs a log's operations and exposes no stages
    #[arg(long)]
    pub whole: bool,
    /// Do not request batches or packed lists; useful behind a proxy
    #[arg(long)]
    pub plain: bool,
}

/// Which logs are generated.
#[derive(clap::Args)]
pub(super) struct LogArgs {
    /// The kind of log to generate; see `redig list profiles`
    #[arg(long, value_name = "NAME", default_value_t)]
    pub profile: Profile,
    /// Operations per log, including its `world` [default: about 30, or 100 for `play`]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    pub ops: Option<u64>,
    /// Start each log from this log or a mutation of it; --ops then counts the added operations
    #[arg(long, value_name = "LOG")]
    pub from: Option<PathBuf>,
    /// Generate only these operations, such as sphere,undo,settle
    #[arg(long, value_name = "OP,...", value_delimiter = ',', value_parser = kind)]
    pub only: Vec<Kind>,
    /// Never generate these operations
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
    /// Stop after this line of the log
    #[arg(long, value_name = "LINE", value_parser = value_parser!(u64).range(1..))]
    pub until: Option<u64>,
    /// Logs to replay in parallel. The limits apply to each log, and the output does not change
    #[arg(long, value_name = "N", value_parser = jobs, default_value = "1")]
    pub jobs: NonZeroUsize,
    /// Write an HTML page that shows the replay of one log, and works offline
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// Save every request sent to the engine, so that you can replay them under a debugger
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
    /// The folder that contains the snapshots
    #[arg(long, value_name = "DIR")]
    pub dir: PathBuf,
    /// Write changed and missing snapshots, and remove snapshots that have no log
    #[arg(long, conflicts_with = "pending")]
    pub update: bool,
    /// Write changed and missing snapshots as .snap.new files, for review
    #[arg(long)]
    pub pending: bool,
    /// Accept the .snap.new files of the given logs, or all of them if no log is given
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
    /// Another log. Without it, A is replayed on the reference engine and on --engine or --fault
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
    /// Write to this .jsonl or .redig file instead of standard output
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub engine: EngineArgs,
}

#[derive(clap::Args)]
pub(super) struct FuzzArgs {
    /// The same seed and --runs give the same findings [default: a random seed, which is printed]
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    /// Stop after this many logs, counted over all shards [default: from redig.toml, or else no limit]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    pub runs: Option<u64>,
    /// Stop starting new logs after this many seconds
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub time: Option<Duration>,
    /// Threads [default: one per core]
    #[arg(long, value_name = "N", value_parser = jobs)]
    pub jobs: Option<NonZeroUsize>,
    /// Split the runs into N shards and run only shard K, counting from 1
    #[arg(long, value_name = "K/N", value_parser = shard, default_value_t)]
    pub shard: Shard,
    /// The folder for shrunk logs; logs already in it are replayed first [default: findings]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Continue after a failure, and keep one finding for each code and stage
    #[arg(long)]
    pub keep_going: bool,
    /// Print the summary as one JSON object
    #[arg(long)]
    pub json: bool,
    /// Save the requests sent to the engine for the first finding, or for the last log if none fails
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
    /// Save the requests sent to the engine for the shrunk log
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
    /// The violation codes, which waivers refer to
    Codes,
    /// The seeded faults
    Faults,
    /// The kinds of generated log, for --profile
    Profiles,
    /// The edge cases that a campaign counts as coverage
    Situations,
    /// The SIMD instruction sets that this machine supports, for --simd
    Widths,
}
