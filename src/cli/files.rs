//! Reading logs that arguments name, and writing logs to files.

use std::{
    io::{self, BufWriter},
    path::Path,
};

use anyhow::{Context, Result, ensure};

use super::args::{LimitArgs, ReadArgs};
use crate::{
    log::{Encoding, Op, ReadError, Reader, Record, Writer},
    pipeline::LimitError,
    replay::{Error, Gap},
    report::{files::Destination, shown},
};

pub(super) fn open(path: &Path, how: &ReadArgs) -> Result<Reader<'static>, ReadError> {
    let reader = if path == "-" { Reader::new(io::stdin().lock(), "-") } else { Reader::open(path)? };
    Ok(reader.salvage(how.salvage))
}

/// A log that is held whole, for a command that goes through it more than once.
pub(super) struct Log {
    pub name: String,
    pub records: Vec<Record>,
    /// What was left out at its end.
    pub gap: Option<Gap>,
    pub warning: Option<String>,
}

/// Reads up to a line. Such commands make copies, so the log may take a quarter of the memory.
pub(super) fn read(path: &Path, how: &ReadArgs, limits: &LimitArgs, until: u64) -> Result<Log> {
    hold(open(path, how)?, limits, until)
}

pub(super) fn hold(mut reader: Reader<'_>, limits: &LimitArgs, until: u64) -> Result<Log> {
    let name = reader.name().to_owned();
    let most = limits.allowance().memory;
    let (mut records, mut bytes) = (Vec::new(), 0);
    while let Some(record) = reader.next() {
        if record.as_ref().map_or_else(|error| error.line().unwrap_or(0), |record| record.line) > until {
            return Ok(Log { name, records, gap: Some(Gap::until(until)), warning: reader.warning() });
        }
        let record = record?;
        bytes += record.op.bytes() as u64;
        ensure!(bytes <= most / 4, Error::at(&name, record.line, LimitError::Memory(most).into()));
        records.push(record);
    }
    Ok(Log { name, records, gap: Gap::at_the_end(&reader, until), warning: reader.warning() })
}

/// A place to which a log can be written.
pub(super) struct Target<'a> {
    place: Destination<'a>,
    encoding: Encoding,
    terse: bool,
}

impl<'a> Target<'a> {
    pub(super) fn new(path: &'a Path, inputs: &[&Path]) -> Result<Self> {
        let encoding = Encoding::of_name(path)
            .with_context(|| format!("{}: the output's name must end in .jsonl or .redig", shown(path)))?;
        Ok(Self { place: Destination::new(path, inputs)?, encoding, terse: false })
    }

    /// For a log that people will read.
    pub(super) fn terse(self) -> Self {
        Self { terse: true, ..self }
    }

    pub(super) fn write(&self, ops: impl IntoIterator<Item = Op>) -> Result<()> {
        self.fill(|write| ops.into_iter().try_for_each(write))
    }

    /// `fill` is given what writes one operation.
    pub(super) fn fill<T>(
        &self,
        fill: impl FnOnce(&mut dyn FnMut(Op) -> Result<()>) -> Result<T>,
    ) -> Result<T> {
        let failed = |error| self.place.failed(error);
        self.place.fill(|file| {
            let mut writer = Writer::new(BufWriter::new(file), self.encoding).map_err(failed)?;
            if self.terse {
                writer = writer.terse();
            }
            let filled = fill(&mut |op| Ok(writer.write(&op).map_err(failed)?))?;
            Ok(writer.finish().map(|_| filled).map_err(failed)?)
        })
    }
}
