//! Commands and flags.

use std::{path::PathBuf, str::FromStr};

use clap::{Parser, Subcommand, ValueEnum};

use crate::{
    check::{Invariant, UnknownInvariant},
    fault::Fault,
};

const EXAMPLES: &str = "\
Examples:
  redig replay dig.jsonl
  redig replay logs/ --json
  redig replay dig.jsonl --fault mark-skips-neighbour
  redig convert dig.jsonl dig.redig

Exit status: 0 all held, 1 a violation, 2 bad input or usage.";

/// A deterministic replay and fuzzing bench for editable voxel terrain
#[derive(Parser)]
#[command(name = "redig", version, after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub(super) enum Command {
    /// Replay logs through the whole pipeline, and check every stage
    #[command(after_help = EXAMPLES)]
    Replay(ReplayArgs),
    /// Change a log's encoding
    Convert {
        /// The log, or - for standard input
        #[arg(value_name = "IN")]
        input: PathBuf,
        /// A .jsonl or .redig file
        #[arg(value_name = "OUT")]
        output: PathBuf,
    },
    /// List checks or seeded faults, one a line, the name first
    List { what: Listing },
}

#[derive(clap::Args)]
pub(super) struct ReplayArgs {
    /// Files, folders of .jsonl and .redig files, or - for standard input
    #[arg(value_name = "LOG", required = true)]
    pub logs: Vec<PathBuf>,
    /// Print one JSON object for each log, on one line
    #[arg(long)]
    pub json: bool,
    /// The checks to run; see `redig list checks`
    #[arg(long, value_name = "all|none|NAME,...", default_value = "all")]
    pub checks: Checks,
    /// Take the log to end with this line
    #[arg(long, value_name = "LINE", value_parser = clap::value_parser!(u64).range(1..))]
    pub until: Option<u64>,
    /// Swap in a seeded fault; see `redig list faults`
    #[arg(long, value_name = "NAME")]
    pub fault: Option<Fault>,
}

#[derive(Clone)]
pub(super) struct Checks(pub Vec<Invariant>);

impl FromStr for Checks {
    type Err = UnknownInvariant;

    fn from_str(names: &str) -> Result<Self, UnknownInvariant> {
        match names {
            "all" => Ok(Invariant::ALL.to_vec()),
            "none" => Ok(Vec::new()),
            _ => names.split(',').map(|name| name.trim().parse()).collect(),
        }
        .map(Checks)
    }
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum Listing {
    /// The invariants
    Checks,
    /// The seeded faults
    Faults,
}
