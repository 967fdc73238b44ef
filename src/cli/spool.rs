//! The answers of a JSON report, which wait in a temporary file once they are many.

use std::io::{self, BufWriter, Seek, Write};

use anyhow::{Context, Result};
use tempfile::SpooledTempFile;

use super::Output;
use crate::{
    log::printable,
    replay::{Answered, Report},
    report,
};

const IN_MEMORY: usize = 8 << 20;

pub(super) struct Spool {
    file: BufWriter<SpooledTempFile>,
    /// How many bytes it has, and may have.
    bytes: u64,
    most: u64,
    /// The first write that failed.
    written: io::Result<()>,
}

impl Spool {
    pub(super) fn new(most: u64) -> Self {
        Self { file: BufWriter::new(SpooledTempFile::new(IN_MEMORY)), bytes: 0, most, written: Ok(()) }
    }

    pub(super) fn push(&mut self, answered: &Answered) {
        if self.written.is_ok() {
            self.written = self.write(answered);
        }
    }

    fn write(&mut self, answered: &Answered) -> io::Result<()> {
        let (comma, json) = (if self.bytes == 0 { "" } else { "," }, report::to_json(answered));
        self.bytes += json.len() as u64;
        if self.bytes > self.most {
            let (line, most) = (answered.line, self.most >> 20);
            return Err(io::Error::other(format!(
                "at line {line} they exceed the {most} MiB of --max-memory"
            )));
        }
        write!(self.file, "{comma}{json}")
    }

    /// Prints the report with these answers, on one line.
    pub(super) fn print(mut self, report: &Report, out: &mut Output) -> Result<()> {
        let rewound = self.written.and_then(|()| self.file.rewind());
        rewound.with_context(|| {
            format!("{}: cannot keep the answers in a temporary file", printable(&report.log))
        })?;
        let [before, after] = report::json_around_answers(report);
        out.print(&before);
        if !out.closed {
            out.check(io::copy(self.file.get_mut(), &mut io::stdout().lock()).map(drop));
        }
        out.print(&(after + "\n"));
        Ok(())
    }
}
