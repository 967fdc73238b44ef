//! `redig gen`, and the generator that flags describe.

use std::io::{self, BufWriter};

use anyhow::{Result, bail, ensure};
use itertools::Itertools;

use super::{
    Cli, Output, Status,
    args::{GenArgs, LimitArgs, LogArgs, ReadArgs},
    files::{self, Target},
    quote::quoted_path,
    subject::flag,
    warn,
};
use crate::{
    generate::{Generator, Kind},
    log::{Encoding, Op, Writer},
    replay::{Error, ErrorKind},
    stage::{Declaration, Setup},
};

impl LogArgs {
    pub(super) fn generator(&self, declared: &Declaration, limits: &LimitArgs) -> Result<Generator> {
        if let Some(kind) = self.only.iter().find(|kind| !declared.takes(**kind)) {
            bail!("--only names `{}`, which the engine does not declare", kind.name());
        }
        let wanted = if self.only.is_empty() { Kind::ALL } else { &self.only };
        let kinds = Vec::from_iter(wanted.iter().copied().filter(|kind| !self.skip.contains(kind)));
        ensure!(kinds.iter().any(|kind| declared.takes(*kind)), "--skip leaves no operation to generate");
        let generator = self.ops.into_iter().fold(Generator::new(self.profile), Generator::ops);
        let generator = generator.only(&kinds).within(declared);
        let Some(path) = &self.from else { return Ok(generator) };
        ensure!(
            path.is_file() || !path.exists() && path != "-",
            "--from takes a single log file, not a folder or standard input"
        );
        let log = files::read(path, &ReadArgs::default(), limits, u64::MAX)?;
        if let Some(warning) = log.warning {
            warn(warning);
        }
        let undeclared = |line: u64, needs: String| Error::at(&log.name, line, ErrorKind::Undeclared(needs));
        let first = log.records.iter().find(|record| !record.op.is_remark());
        let setup = match first.map(|record| &record.op) {
            Some(Op::World(world)) => Setup::new((**world).clone())?,
            _ => Setup::default(),
        };
        if let Some(needs) = declared.lacks_world(setup.header()) {
            bail!(undeclared(first.map_or(1, |record| record.line), needs));
        }
        for record in &log.records {
            if let Some(needs) = declared.lacks(&record.op, &setup.hexes()) {
                bail!(undeclared(record.line, needs));
            }
        }
        Ok(generator.onward_from(log.records.into_iter().map(|record| record.op)))
    }

    pub(super) fn flags(&self) -> String {
        let names =
            |kinds: &[Kind]| (!kinds.is_empty()).then(|| kinds.iter().map(|kind| kind.name()).join(","));
        flag("profile", Some(self.profile))
            + &flag("ops", self.ops)
            + &flag("from", self.from.as_deref().map(quoted_path))
            + &flag("only", names(&self.only))
            + &flag("skip", names(&self.skip))
    }
}

pub(super) fn run(cli: &Cli, args: &GenArgs, out: &mut Output) -> Result<Status> {
    let engine = cli.subject(&args.engine, None)?();
    let mut log = args.logs.generator(engine.declaration(), &LimitArgs::default())?.log(args.seed);
    if let Some(path) = &args.output {
        Target::new(path, args.logs.from.as_deref().as_slice())?.write(log)?;
    } else {
        let mut writer = Writer::new(BufWriter::new(io::stdout().lock()), Encoding::Text)?;
        out.check(log.try_for_each(|op| writer.write(&op)).and_then(|()| writer.flush()));
    }
    Ok(Status::Held)
}
