//! The protocol's messages. The calls of the stages are the rows of their table.

use std::ops::Not;

use serde::{Deserialize, Deserializer, Serialize, de};

use crate::{
    log::real,
    space::Position,
    stage::{Declaration, LeafId, Role, packed},
};

/// A call and its arguments, as the start of a line.
pub(super) struct Request {
    pub name: &'static str,
    line: Vec<u8>,
    is_packed: bool,
}

impl Request {
    pub(super) fn new(name: &'static str) -> Self {
        Self { name, line: format!("{{\"{name}\":{{").into_bytes(), is_packed: false }
    }

    /// Has the long lists of later arguments packed, or not.
    pub(super) fn packed(self, is_packed: bool) -> Self {
        Self { is_packed, ..self }
    }

    pub(super) fn with(mut self, argument: &str, value: impl Serialize) -> Self {
        let comma = if self.line.ends_with(b"{") { "" } else { "," };
        self.line.extend(format!("{comma}\"{argument}\":").bytes());
        packed::write_json(&mut self.line, &value, self.is_packed);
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
    /// Whether it may be sent requests before it has answered earlier ones.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub batches: bool,
    /// Whether it reads packed lists.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub packed: bool,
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
