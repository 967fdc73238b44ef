//! JSON on one line, with a space after each comma and colon, as people write logs.

use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::Formatter;

#[derive(Clone, Copy)]
pub(super) struct Spaced {
    /// With `3` for `3.0`.
    pub terse: bool,
    /// With no space between the items of a list.
    pub tight: bool,
}

impl Spaced {
    pub(super) fn print(self, value: &impl Serialize) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        value.serialize(&mut serde_json::Serializer::with_formatter(&mut bytes, self))?;
        Ok(bytes)
    }
}

impl Formatter for Spaced {
    fn write_f64<W: ?Sized + Write>(&mut self, out: &mut W, value: f64) -> io::Result<()> {
        let short = value.to_bits() == 0 || (1.0..1e15).contains(&value.abs());
        if self.terse && short && value.fract() == 0.0 {
            write!(out, "{value}")
        } else {
            serde_json::ser::CompactFormatter.write_f64(out, value)
        }
    }

    fn begin_array_value<W: ?Sized + Write>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        if self.tight {
            serde_json::ser::CompactFormatter.begin_array_value(out, first)
        } else {
            self.begin_object_key(out, first)
        }
    }

    fn begin_object_key<W: ?Sized + Write>(&mut self, out: &mut W, first: bool) -> io::Result<()> {
        out.write_all(if first { b"" } else { b", " })
    }

    fn begin_object_value<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        out.write_all(b": ")
    }
}
