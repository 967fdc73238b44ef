//! The three ways to hunt a fault, each as one process on one core, from nothing.

use std::{
    error::Error,
    fs, io,
    path::{Path, PathBuf},
    process::{Command, Output},
};

use nix::sys::{
    resource::{UsageWho, getrusage},
    time::TimeValLike,
};
use redig::fault::Fault;
use serde_json::Value;

pub type Outcome<T> = Result<T, Box<dyn Error>>;

/// A miss costs its whole time, so the two that are only for comparison get less.
pub const CAMPAIGN_SECONDS: u32 = 120;
pub const OTHER_SECONDS: u32 = 10;

pub const REDIG: &str = env!("CARGO_BIN_EXE_redig");

/// What a process gave, and its user and system time in seconds.
pub fn timed(command: &mut Command) -> io::Result<(Output, f64)> {
    let children = || {
        let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
        io::Result::Ok((usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6)
    };
    let before = children()?;
    Ok((command.output()?, children()? - before))
}

/// Whether a log fails with the fault, in its stage, and passes without it. Nothing else counts as a catch.
pub fn shows(log: &Path, fault: Fault) -> Outcome<bool> {
    let replay =
        |extra: &[&str]| Command::new(REDIG).arg("replay").arg(log).arg("--json").args(extra).output();
    let report: Value = serde_json::from_slice(&replay(&["--fault", fault.name()])?.stdout)?;
    Ok(report["violations"][0]["stage"] == fault.stage().to_string() && replay(&[])?.status.success())
}

fn only_file(folder: &Path) -> io::Result<Option<PathBuf>> {
    fs::read_dir(folder)?.next().map(|entry| Ok(entry?.path())).transpose()
}

/// The seconds of `redig fuzz`, shrinking included, and the lines of its reproducer.
pub fn campaign(fault: Fault, seed: u32) -> Outcome<Option<(f64, usize)>> {
    let out = tempfile::tempdir()?;
    let flags = format!("fuzz --fault {fault} --seed {seed} --jobs 1 --time {CAMPAIGN_SECONDS} --out");
    let (_, seconds) = timed(Command::new(REDIG).args(flags.split(' ')).arg(out.path()))?;
    match only_file(out.path())? {
        Some(log) if shows(&log, fault)? => Ok(Some((seconds, fs::read_to_string(log)?.lines().count()))),
        Some(log) => {
            Err(format!("{fault}, seed {seed}: this does not show it:\n{}", fs::read_to_string(log)?).into())
        }
        None => Ok(None),
    }
}

/// Builds the `pipeline` target, or gives `None` if there is no cargo-fuzz.
pub fn build_target() -> Outcome<Option<PathBuf>> {
    let cargo = |args: &str| {
        let mut command = Command::new(env!("CARGO"));
        command.current_dir(env!("CARGO_MANIFEST_DIR")).args(args.split(' ')).output()
    };
    if !cargo("fuzz --version")?.status.success() {
        return Ok(None);
    }
    let version = String::from_utf8(cargo("-vV")?.stdout)?;
    let host = version.lines().find_map(|line| line.strip_prefix("host: ")).ok_or("cargo names no host")?;
    let built = cargo(&format!(
        "fuzz build -s none --no-trace-compares --codegen-units 16 --target {host} pipeline"
    ))?;
    if !built.status.success() {
        return Err(String::from_utf8_lossy(&built.stderr).into());
    }
    Ok(Some(Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzz/target").join(host).join("release/pipeline")))
}

/// The seconds until libFuzzer, with the mutator of logs, has written a crash file.
pub fn libfuzzer(target: &Path, fault: Fault, seed: u32) -> Outcome<Option<f64>> {
    let out = tempfile::tempdir()?;
    let flags = format!("-seed={seed} -max_total_time={OTHER_SECONDS} -entropic_scale_per_exec_time=1");
    let mut command = Command::new(target);
    command.current_dir(out.path()).env("REDIG_FAULT", fault.name()).env("RUST_BACKTRACE", "0");
    let (_, seconds) = timed(command.args(flags.split(' ')))?;
    let caught = only_file(out.path())?.map(|log| shows(&log, fault)).transpose()?;
    Ok((caught == Some(true)).then_some(seconds))
}

/// The seconds until a log of uniform random operations has failed.
pub fn uniform(fault: Fault, seed: u32) -> Outcome<Option<f64>> {
    let args = ["--uniform", fault.name(), &seed.to_string()];
    let (output, seconds) = timed(Command::new(std::env::current_exe()?).args(args))?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into());
    }
    Ok(output.stdout.starts_with(b"caught").then_some(seconds))
}
