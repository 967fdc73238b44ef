//! Writing a log.

use std::{
    io::{self, Write},
    path::Path,
};

use super::{MAX_RECORD_BYTES, Op, binary, error::Problem, sequence::Sequence, text};

/// How a log is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Encoding {
    /// JSON Lines, by custom in a `.jsonl` file.
    Text,
    /// Checksummed postcard records, by custom in a `.redig` file.
    Binary,
}

impl Encoding {
    /// The one that a file's name asks for.
    pub(crate) fn of_name(path: &Path) -> Option<Encoding> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "jsonl" => Some(Encoding::Text),
            "redig" => Some(Encoding::Binary),
            _ => None,
        }
    }
}

/// Writes operations one at a time, each in a single `write_all`.
pub struct Writer<W> {
    out: W,
    encoding: Encoding,
    sequence: Sequence,
    terse: bool,
}

impl<W: Write> Writer<W> {
    /// Starts a log.
    pub fn new(mut out: W, encoding: Encoding) -> io::Result<Self> {
        if encoding == Encoding::Binary {
            binary::write_header(&mut out)?;
        }
        Ok(Self { out, encoding, sequence: Sequence::default(), terse: false })
    }

    /// Leaves out of a text log each field that has its default. That is easier to read, and slower to write.
    /// A line above 64 KiB keeps them.
    #[must_use]
    pub fn terse(self) -> Self {
        Self { terse: true, ..self }
    }

    /// Appends an operation. One that no reader would take is an `InvalidInput` error, and nothing is
    /// written.
    pub fn write(&mut self, op: &Op) -> io::Result<()> {
        let bytes = match self.encoding {
            Encoding::Binary => binary::encode(op)?,
            Encoding::Text => text::line(op, self.terse)?,
        };
        if bytes.len() > MAX_RECORD_BYTES {
            let message = format!(
                "this `{}` takes {} bytes, and the limit is {MAX_RECORD_BYTES}",
                op.name(),
                bytes.len()
            );
            return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
        }
        let invalid = |problem: Problem| io::Error::new(io::ErrorKind::InvalidInput, problem.message);
        // The sequence limits one list of samples, and says what to do about it.
        let has_one_list = matches!(op, Op::Base(samples) | Op::Write(samples) if samples.material.is_none());
        if self.encoding == Encoding::Text && !has_one_list {
            text::check_value_count(&bytes).map_err(invalid)?;
        }
        self.sequence.accept(op).map_err(invalid)?;
        self.out.write_all(&bytes)
    }

    pub(crate) fn output(&self) -> &W {
        &self.out
    }

    /// Flushes the output, so that what was written so far survives the process.
    pub fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }

    /// Flushes, and gives the output back.
    pub fn finish(mut self) -> io::Result<W> {
        self.out.flush()?;
        Ok(self.out)
    }
}
