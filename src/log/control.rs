//! The fields of `frame`, `custom` and `note`.

use serde::{Deserialize, Serialize};

use super::{Json, constructor, setters};

/// The budgets of one frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Frame {
    /// The most mesh jobs to start. One starts even at zero.
    pub chunks: u64,
    /// How many frames later those jobs finish.
    pub delay: u64,
    /// The most bytes to upload. One goes even at zero.
    pub upload: u64,
}

impl Default for Frame {
    fn default() -> Self {
        Self { chunks: 8, delay: 0, upload: 1_000_000 }
    }
}

setters!(Frame { chunks: u64, delay: u64, upload: u64 });

/// An operation that only the user's engine understands.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Custom {
    /// What the engine calls it.
    pub name: String,
    /// Its arguments.
    #[serde(default)]
    pub data: Json,
}

constructor!(Custom { name: &str, data: Json });

/// A comment.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Note {
    /// What it says.
    pub text: String,
}

constructor!(Note { text: &str });
