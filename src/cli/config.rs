//! `redig.toml`: the flags that a project gives every time.
//!
//! It names commands to run, so it is read only from the current folder or from `--config`, and never from beside a log.

use std::{
    fs::File,
    io::{self, Read},
    num::{NonZeroU32, NonZeroU64},
    path::{Path, PathBuf},
    process::Stdio,
};

use anyhow::{Context, Result, anyhow, ensure};
use encoding_rs_io::DecodeReaderBytes;
use serde::Deserialize;

use super::{
    Cli,
    args::{Command, Configured, EngineArgs, FuzzArgs},
    tell, values,
};
use crate::{remote::Launcher, report::shown, stage::Waiver};

pub(super) const NAME: &str = "redig.toml";
const MAX_BYTES: u64 = 1 << 20;

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Config {
    engine: Option<String>,
    build: Option<String>,
    timeout: Option<f64>,
    engine_memory: Option<NonZeroU32>,
    #[serde(default)]
    fuzz: Fuzz,
    #[serde(default)]
    waivers: Vec<Waiver>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct Fuzz {
    runs: Option<NonZeroU64>,
    time: Option<f64>,
    jobs: Option<u64>,
    out: Option<PathBuf>,
}

fn engine_args(command: &mut Command) -> Option<&mut EngineArgs> {
    match command {
        Command::Replay(args) => Some(&mut args.check.engine),
        Command::Fuzz(args) => Some(&mut args.check.engine),
        Command::Shrink(args) => Some(&mut args.check.engine),
        Command::Snapshot(args) if !args.logs.is_empty() => Some(&mut args.check.engine),
        Command::Diff(args) => Some(&mut args.engine),
        Command::Gen(args) => Some(&mut args.engine),
        Command::Doctor(args) => Some(args),
        Command::Snapshot(_)
        | Command::Demo(_)
        | Command::Init(_)
        | Command::Serve(_)
        | Command::Convert { .. }
        | Command::Import(_)
        | Command::List { .. }
        | Command::Completions { .. } => None,
    }
}

/// Fills in the flags that were not typed, and builds the engine.
pub(super) fn apply(cli: &Cli, command: &mut Command) -> Result<()> {
    let Some(args) = engine_args(command) else { return Ok(()) };
    // The folder's waivers are for the folder's engine, and would hide the bugs of another.
    let is_wanted = !args.no_config && args.engine.is_none() && cli.engine.is_none();
    let own = || (is_wanted && Path::new(NAME).is_file()).then(|| NAME.into());
    let Some(path) = args.config.clone().or_else(own) else { return Ok(()) };
    fill(cli, command, &path).with_context(|| shown(&path))
}

fn fill(cli: &Cli, command: &mut Command, path: &Path) -> Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
    let config = read(path)?;
    if let Some(args) = engine_args(command) {
        // A campaign on the reference would pass, and seem to be of the project's engine.
        let has_engine = config.engine.is_some() || args.engine.is_some() || cli.engine.is_some();
        ensure!(has_engine, "the file sets no `engine`. To test the reference engine, pass --no-config");
        config.fill_engine(args, path, folder)?;
    }
    if let Command::Fuzz(args) = command {
        config.fuzz.fill(args, folder)?;
    }
    Ok(())
}

fn read(path: &Path) -> Result<Config> {
    let mut text = String::new();
    DecodeReaderBytes::new(File::open(path)?).take(MAX_BYTES + 1).read_to_string(&mut text)?;
    ensure!(text.len() as u64 <= MAX_BYTES, "the file is larger than 1 MiB");
    toml::from_str(&text).map_err(|error| anyhow!("{}", error.to_string().trim_end()))
}

/// A value that is held to the rule of its flag.
fn checked<T>(key: &str, value: Option<impl ToString>, parse: fn(&str) -> Result<T>) -> Result<Option<T>> {
    value.map(|value| parse(&value.to_string()).with_context(|| format!("`{key}`"))).transpose()
}

impl Config {
    fn fill_engine(&self, args: &mut EngineArgs, path: &Path, folder: Option<&Path>) -> Result<()> {
        let mut configured = Configured { flags: args.flags(), folder: None, waivers: self.waivers.clone() };
        args.timeout = args.timeout.or(checked("timeout", self.timeout, values::seconds)?);
        args.engine_memory = args.engine_memory.or(self.engine_memory.map(|most| most.get().into()));
        if let Some(engine) = self.engine.as_ref().filter(|_| args.engine.is_none()) {
            tell(format_args!("using the engine from {}: {engine}", shown(path)));
            args.engine = Some(engine.clone());
            configured.folder = folder.map(Path::to_owned);
            self.build(folder)?;
        }
        args.configured = Some(configured);
        Ok(())
    }

    fn build(&self, folder: Option<&Path>) -> Result<()> {
        let Some(build) = &self.build else { return Ok(()) };
        let mut launcher = Launcher::shell(build);
        launcher.folder = folder.map(Path::to_owned);
        // Standard input may be a log, and standard output a report.
        let status = launcher.command().stdin(Stdio::null()).stdout(io::stderr()).status()?;
        ensure!(status.success(), "the `build` command failed ({status}): {build}");
        Ok(())
    }
}

impl Fuzz {
    fn fill(&self, args: &mut FuzzArgs, folder: Option<&Path>) -> Result<()> {
        let time = checked("time", self.time, values::seconds)?;
        if args.runs.is_none() && args.time.is_none() {
            args.runs = self.runs.map(NonZeroU64::get);
            args.time = time;
        }
        args.jobs = args.jobs.or(checked("jobs", self.jobs, values::jobs)?);
        let out = self.out.as_ref().map(|out| folder.unwrap_or(Path::new("")).join(out));
        args.out = args.out.take().or(out);
        Ok(())
    }
}
