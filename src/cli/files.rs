//! Reading logs that arguments name, and writing logs to files.

use std::{
    io::{self, BufWriter},
    path::Path,
};

use super::warn;
use crate::{
    log::{Encoding, Op, ReadError, Reader, Record, Writer},
    report::files::{Destination, shown},
};

pub(super) fn open(path: &Path) -> Result<Reader<'static>, ReadError> {
    if path == "-" { Ok(Reader::new(io::stdin().lock(), "-")) } else { Reader::open(path) }
}

/// A log's name, and its records up to a line, for a command that goes through them more than once.
pub(super) fn read(path: &Path, until: u64) -> Result<(String, Vec<Record>), String> {
    let mut reader = open(path).map_err(|error| error.to_string())?;
    let wanted = |record: &Result<Record, ReadError>| {
        record.as_ref().map_or_else(|error| error.line().unwrap_or(0), |record| record.line) <= until
    };
    let records =
        reader.by_ref().take_while(wanted).collect::<Result<_, _>>().map_err(|error| error.to_string())?;
    reader.warning().into_iter().for_each(warn);
    Ok((reader.name().to_owned(), records))
}

/// A place to which a log can be written.
pub(super) struct Target<'a> {
    place: Destination<'a>,
    encoding: Encoding,
    terse: bool,
}

impl<'a> Target<'a> {
    pub(super) fn new(path: &'a Path, input: Option<&Path>) -> Result<Self, String> {
        let encoding = Encoding::of_name(path)
            .ok_or_else(|| format!("{}: the output's name must end in .jsonl or .redig", shown(path)))?;
        Ok(Self { place: Destination::new(path, input)?, encoding, terse: false })
    }

    /// For a log that people will read.
    pub(super) fn terse(self) -> Self {
        Self { terse: true, ..self }
    }

    pub(super) fn write(&self, ops: impl IntoIterator<Item = Result<Op, String>>) -> Result<(), String> {
        let failed = |error| self.place.failed(error);
        self.place.fill(|file| {
            let mut writer = Writer::new(BufWriter::new(file), self.encoding).map_err(failed)?;
            if self.terse {
                writer = writer.terse();
            }
            for op in ops {
                writer.write(&op?).map_err(failed)?;
            }
            writer.finish().map(drop).map_err(failed)
        })
    }
}
