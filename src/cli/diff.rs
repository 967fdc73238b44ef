//! `redig diff`.

use anyhow::{Result, bail, ensure};

use super::{Cli, Output, Status, args::DiffArgs, console::StatusLine, files, subject::flag, warn};
use crate::{
    replay::Replay,
    report::diff::{Side, diff},
};

fn side<'a>(log: &'a files::Log, title: String, replay: &'a dyn Fn() -> Replay) -> Side<'a> {
    Side { title, name: &log.name, log: &log.records, gap: log.gap.as_ref(), replay }
}

pub(super) fn run(cli: &Cli, args: &DiffArgs, out: &mut Output) -> Result<Status> {
    let make = args.limits.on(cli.subject(&args.engine, args.fault)?);
    if args.b.is_none() && make().own.is_empty() {
        bail!("there is nothing to compare with: give a second log, --engine or --fault");
    }
    let read = |path| {
        files::read(path, &args.read, &args.limits, u64::MAX).inspect(|log| log.warning.iter().for_each(warn))
    };
    let a = read(&args.a)?;
    let b = args.b.as_deref().map(read).transpose()?;
    let engine = || Replay::default().checks(&[]).engine(make());
    let reference = || Replay::default().checks(&[]).engine(make().counterpart());
    let flags = args.engine.flags() + &flag("fault", args.fault);
    let sides = match &b {
        Some(b) => [&a, b].map(|log| side(log, log.name.clone(), &engine)),
        None => {
            let how = if flags.is_empty() { " on this engine".to_owned() } else { format!(" with{flags}") };
            [
                side(&a, format!("{} on the reference engine", a.name), &reference),
                side(&a, format!("{}{how}", a.name), &engine),
            ]
        }
    };
    let difference = StatusLine::new("comparing").during(|| diff(sides, b.is_none()))?;
    difference.warnings.iter().for_each(warn);
    ensure!(!difference.is_empty(), "the engine gave no answer that can be compared");
    out.print(&if args.json { difference.json() } else { difference.text() });
    if difference.is_incomplete() {
        return Ok(Status::BadInput);
    }
    Ok(if difference.is_same() { Status::Held } else { Status::Violated })
}
