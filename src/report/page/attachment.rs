//! The log's own bytes, which a page offers for download.

use std::{
    io::{self, Read, Write},
    path::Path,
};

use flate2::{Compression, write::ZlibEncoder};

/// A log that is larger than this when compressed is left out.
pub(super) const MAX_BYTES: usize = 32 << 20;
const MAX_NAME: usize = 100;

/// Compresses what is written to it.
pub(crate) struct Attachment {
    packed: Option<ZlibEncoder<Vec<u8>>>,
    first_byte: Option<u8>,
}

impl Default for Attachment {
    fn default() -> Self {
        Self { packed: Some(ZlibEncoder::new(Vec::new(), Compression::default())), first_byte: None }
    }
}

impl Attachment {
    pub(crate) fn push(&mut self, bytes: &[u8]) {
        self.first_byte = self.first_byte.or(bytes.first().copied());
        if let Some(packed) = &mut self.packed {
            packed.write_all(bytes).expect("memory takes any write");
        }
        self.packed.take_if(|packed| packed.get_ref().len() > MAX_BYTES);
    }

    /// A reader of `input` that keeps a copy of what it reads.
    pub(crate) fn copying(&mut self, input: impl Read) -> impl Read {
        Copying { input, copy: self }
    }

    /// The name of the download. No browser changes it and no shell needs it quoted. A stream has no `path`.
    pub(crate) fn name(&self, path: Option<&Path>) -> String {
        let own = path.and_then(Path::file_name).unwrap_or_default().to_string_lossy();
        let plain = own.replace(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c), "_");
        let name = plain[plain.len().saturating_sub(MAX_NAME)..].trim_matches(['-', '.']);
        match (name, self.first_byte) {
            ("", Some(0x1f)) => "log.gz",
            ("", Some(0x89)) => "log.redig",
            ("", _) => "log.jsonl",
            _ => name,
        }
        .to_owned()
    }

    /// As zlib, unless it is too large.
    pub(super) fn finish(self) -> Option<Vec<u8>> {
        self.packed.map(|packed| packed.finish().expect("memory takes any write"))
    }
}

struct Copying<'a, R> {
    input: R,
    copy: &'a mut Attachment,
}

impl<R: Read> Read for Copying<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.input.read(buffer)?;
        self.copy.push(&buffer[..count]);
        Ok(count)
    }
}
