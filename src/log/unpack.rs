//! From what a file holds to a log's own bytes: gzip is unpacked, and UTF-16 becomes UTF-8.

use std::{
    cell::Cell,
    io::{self, BufReader, ErrorKind, Read},
    rc::Rc,
};

use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

use super::{
    error::Problem,
    input::{Input, Packing},
};

/// Logs shrink 10 to 30 times. A bomb shrinks a thousand times, and is refused before it costs a second or two.
const FREE_BYTES: u64 = 32 << 20;
const MAX_RATIO: u64 = 100;
const MAX_BYTES: u64 = 4 << 30;

/// Transcodes what has a byte-order mark of UTF-16, and leaves all else as it is.
pub(super) fn utf8(input: Input<'_>) -> Input<'_> {
    Box::new(BufReader::new(DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input)))
}

/// A stream that stops short ends there, and says so in `state`.
pub(super) fn gzip(input: Input<'_>, state: Rc<Cell<Packing>>) -> Input<'_> {
    state.set(Packing::Unverified);
    let decoder = MultiGzDecoder::new(input.take(u64::MAX));
    Box::new(BufReader::new(Gzip { decoder, unpacked: 0, state }))
}

struct Gzip<'a> {
    /// The `Take` counts the packed bytes.
    decoder: MultiGzDecoder<io::Take<Input<'a>>>,
    unpacked: u64,
    state: Rc<Cell<Packing>>,
}

impl Read for Gzip<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let fail = |message: String, help: &str| Err(io::Error::other(Problem::new(message).help(help)));
        let packed = u64::MAX - self.decoder.get_ref().limit();
        if self.unpacked > MAX_BYTES.min(FREE_BYTES + MAX_RATIO * packed) {
            let (free, most) = (FREE_BYTES >> 20, MAX_BYTES >> 30);
            let limit = format!(
                "the gzip data unpacks to more than the limit: {free} MiB plus {MAX_RATIO} times its size, \
                 and at most {most} GiB"
            );
            return fail(limit, "if you trust this file, unpack it yourself");
        }
        match self.decoder.read(buffer) {
            Ok(count) => {
                self.unpacked += count as u64;
                Ok(count)
            }
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => {
                self.state.set(Packing::CutOff);
                Ok(0)
            }
            Err(error) if matches!(error.kind(), ErrorKind::InvalidInput | ErrorKind::InvalidData) => {
                let help = "any record above may be wrong too, so get the file again";
                fail(format!("the gzip data is damaged: {error}"), help)
            }
            Err(error) => Err(error),
        }
    }
}
