//! The bytes that a log is read from.

use std::io::{BufRead, Cursor, Read};

use super::error::Problem;

pub(super) type Input<'a> = Box<dyn BufRead + 'a>;

/// Of the gzip around a log, whose checksum comes last.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Packing {
    #[default]
    None,
    Unverified,
    CutOff,
}

/// The first bytes, and all of the input again.
pub(super) fn peek(mut input: Input<'_>) -> Result<(Vec<u8>, Input<'_>), Problem> {
    let mut start = Vec::new();
    input.by_ref().take(6).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(input))))
}
