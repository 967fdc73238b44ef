//! The binary encoding: a header, then one checksummed record of postcard for each operation.
//!
//! `docs/log-format.md` has the layout, and how a later version adds to it.

use std::io::{self, Read, Write};

use super::{
    FORMAT, MAX_RECORD_BYTES, Op,
    decoded::{Decoded, Lost},
    error::{Place, Problem},
    op::name_of,
    stored,
    world::unknown_format,
};
use crate::space::cast;

/// The high bit and the line ending show when a file went through a text-mode transfer.
pub(super) const MAGIC: &[u8; 8] = b"\x89REDIG\r\n";

/// A number and its complement: damage to a length must not pass for a log that was cut off.
fn guarded(number: u32) -> [u8; 8] {
    (u64::from(number) | u64::from(!number) << 32).to_le_bytes()
}

fn unguarded(bytes: &[u8]) -> Option<u32> {
    let number = u32::from_le_bytes(*bytes.first_chunk()?);
    (guarded(number) == bytes).then_some(number)
}

pub(super) fn write_header(out: &mut impl Write) -> io::Result<()> {
    out.write_all(&[*MAGIC, guarded(FORMAT)].concat())
}

pub(super) fn encode(op: &Op) -> io::Result<Vec<u8>> {
    let mut body = postcard::to_stdvec(op).map_err(io::Error::other)?;
    // In place of the variant's index.
    body[0] = op.tag();
    let length = u32::try_from(body.len()).map_err(io::Error::other)?;
    Ok([&guarded(length)[..], &body, &crc32fast::hash(&body).to_le_bytes()].concat())
}

pub(super) struct Decoder<R> {
    input: R,
    buffer: Vec<u8>,
    record: u64,
}

impl<R: Read> Decoder<R> {
    pub(super) fn new(input: R) -> Result<Self, Problem> {
        let mut decoder = Self { input, buffer: Vec::new(), record: 0 };
        if !decoder.fill(16)? {
            return Err(Problem::new("the binary log ends within its header"));
        }
        let (magic, version) = decoder.buffer.split_at(MAGIC.len());
        match unguarded(version) {
            Some(FORMAT) if magic == MAGIC => Ok(decoder),
            Some(other) if magic == MAGIC => Err(Problem::new(unknown_format(other))),
            _ => Err(Problem::new("the binary log's header is damaged").help("was the file copied as text?")),
        }
    }

    /// Reads `count` bytes into the buffer, and says whether all were there.
    fn fill(&mut self, count: usize) -> Result<bool, Problem> {
        self.buffer.clear();
        let read = self.input.by_ref().take(count as u64).read_to_end(&mut self.buffer);
        Ok(read? == count)
    }

    /// After a crash, a file system fills what never reached the disk with zeros, and that is a cut. They must start
    /// within the buffer, and be twice as many as a checksum has, so that damage to one byte is still an error.
    fn damaged(&mut self, damage: &str, lost: Lost) -> Result<Decoded, Problem> {
        let own = self.buffer.iter().rev().take_while(|byte| **byte == 0).count();
        let is_padding = own > 0
            && matches!(self.fill(MAX_RECORD_BYTES), Ok(false))
            && own + self.buffer.len() >= 8
            && self.buffer.iter().all(|byte| *byte == 0);
        if is_padding {
            Ok(Decoded::CutOff(Problem::new("the rest is zero bytes"), lost))
        } else {
            Err(Problem::new(damage))
        }
    }

    pub(super) fn next(&mut self) -> Result<Decoded, Problem> {
        self.record += 1;
        if !self.fill(8)? {
            return Ok(if self.buffer.is_empty() {
                Decoded::End
            } else {
                Decoded::CutOff(Problem::new("the record is incomplete"), Lost::Other)
            });
        }
        let Some(length) = unguarded(&self.buffer).map(cast::index) else {
            return self.damaged("the record's length is damaged", Lost::Other);
        };
        if length > MAX_RECORD_BYTES {
            return Err(Problem::new(format!(
                "the record has {length} bytes, and the limit is {MAX_RECORD_BYTES}"
            )));
        }
        let is_whole = self.fill(length + 4)?;
        let name = self.buffer.first().and_then(|tag| name_of(*tag));
        let lost = if name == Some("expect") { Lost::Expect } else { Lost::Other };
        if !is_whole {
            return Ok(Decoded::CutOff(Problem::new("the record is incomplete"), lost));
        }
        let (body, checksum) = self.buffer.split_at(length);
        if crc32fast::hash(body).to_le_bytes() != checksum {
            return self.damaged("the record is damaged: its checksum does not match", lost);
        }
        match name.and_then(|name| stored::variant(name, body.get(1..)?)) {
            Some(op) => Ok(Decoded::Op(self.record, op)),
            None => {
                Err(Problem::new("the record is intact, but has an operation that this redig does not know")
                    .help("a newer redig may have written it"))
            }
        }
    }

    pub(super) fn place(&self) -> Place {
        Place::Record(self.record)
    }
}
