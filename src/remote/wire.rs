//! The protocol's messages. The calls of the stages are the rows of their table.

use serde::{Deserialize, Deserializer, Serialize, de};

use crate::{
    log::real,
    space::Position,
    stage::{Declaration, LeafId, Role},
};

/// A call and its arguments, as the start of a line.
pub(super) struct Request {
    pub name: &'static str,
    line: Vec<u8>,
}

impl Request {
    pub(super) fn new(name: &'static str) -> Self {
        Self { name, line: format!("{{\"{name}\":{{").into_bytes() }
    }

    pub(super) fn with(mut self, argument: &str, value: impl Serialize) -> Self {
        let comma = if self.line.ends_with(b"{") { "" } else { "," };
        self.line.extend(format!("{comma}\"{argument}\":").bytes());
        serde_json::to_writer(&mut self.line, &value).expect("an argument has only string keys");
        self
    }

    pub(super) fn into_line(mut self) -> Vec<u8> {
        self.line.extend(b"}}\n");
        self.line
    }
}

/// At most one of `ok`, `refused`, `unsupported` and `panic`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Reply<T, E> {
    pub ok: Option<T>,
    pub refused: Option<E>,
    pub unsupported: Option<bool>,
    pub panic: Option<String>,
    /// The source line of a `panic`.
    pub location: Option<String>,
}

/// The refusal of a call that has none.
pub(super) enum Never {}

impl<'de> Deserialize<'de> for Never {
    fn deserialize<D: Deserializer<'de>>(_: D) -> Result<Self, D::Error> {
        Err(de::Error::custom("this call cannot be refused"))
    }
}

/// The answer to `hello`.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Hello {
    pub protocol: u32,
    pub stages: Vec<Role>,
    #[serde(default)]
    pub declares: Declaration,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Boxed {
    pub leaf: LeafId,
    pub min: Position,
    pub max: Position,
}

#[derive(Serialize, Deserialize)]
#[serde(transparent, bound = "[f64; N]: real::Reals")]
pub(super) struct Reals<const N: usize>(#[serde(with = "real")] pub [f64; N]);
