//! Writing a log.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::Formatter;

use super::{MAX_RECORD_BYTES, Op, binary, sequence::Sequence};

/// How a log is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Encoding {
    /// JSON Lines, by custom in a `.jsonl` file.
    Text,
    /// Checksummed postcard records, by custom in a `.redig` file.
    Binary,
}

/// Writes operations one at a time, each in a single `write_all`.
pub struct Writer<W> {
    out: W,
    encoding: Encoding,
    sequence: Sequence,
}

impl<W: Write> Writer<W> {
    /// Starts a log.
    pub fn new(mut out: W, encoding: Encoding) -> io::Result<Self> {
        if encoding == Encoding::Binary {
            binary::write_header(&mut out)?;
        }
        Ok(Self { out, encoding, sequence: Sequence::default() })
    }

    /// Appends an operation. One that no reader would take is an `InvalidInput` error, and nothing is
    /// written.
    pub fn write(&mut self, op: &Op) -> io::Result<()> {
        let mut bytes = Vec::new();
        match self.encoding {
            Encoding::Binary => bytes = binary::encode(op)?,
            Encoding::Text => {
                op.serialize(&mut serde_json::Serializer::with_formatter(&mut bytes, Spaced))?;
                bytes.push(b'\n');
            }
        }
        if bytes.len() > MAX_RECORD_BYTES {
            let message = format!(
                "this `{}` takes {} bytes, and the limit is {MAX_RECORD_BYTES}",
                op.name(),
                bytes.len()
            );
            return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
        }
        self.sequence
            .accept(op)
            .map_err(|problem| io::Error::new(io::ErrorKind::InvalidInput, problem.message))?;
        self.out.write_all(&bytes)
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

/// One line, with a space after each comma and colon, as people write logs.
struct Spaced;

impl Formatter for Spaced {
    fn begin_array_value<W: ?Sized + Write>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        out.write_all(if first { b"" } else { b", " })
    }

    fn begin_object_key<W: ?Sized + Write>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        self.begin_array_value(out, first)
    }

    fn begin_object_value<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(b": ")
    }
}
