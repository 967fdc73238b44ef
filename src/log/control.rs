//! The fields of `frame`, `view`, `tool`, `custom` and `note`.

use serde::{Deserialize, Deserializer, Serialize};

use super::{Base, Json, constructor, real, setters};
use crate::space::{Cell, Region};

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

/// How far around the camera an engine loads by itself.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "ViewFields")]
#[non_exhaustive]
pub struct View {
    /// What lies wholly within so many cells, in a straight line, is loaded. Zero ends the view.
    #[serde(with = "real")]
    pub radius: f64,
    /// What lies wholly beyond so many cells on some axis is not. It is at least `radius`.
    #[serde(with = "real")]
    pub keep: f64,
}

constructor!(View { radius: f64, keep: f64 });

/// Text may leave out `keep`, which postcard always has.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ViewFields {
    #[serde(with = "real")]
    radius: f64,
    #[serde(default, deserialize_with = "given")]
    keep: Option<f64>,
}

fn given<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<f64>, D::Error> {
    real::deserialize(deserializer).map(Some)
}

impl From<ViewFields> for View {
    fn from(ViewFields { radius, keep }: ViewFields) -> Self {
        Self { radius, keep: keep.unwrap_or(radius) }
    }
}

/// The largest `reach` of a tool, whose bounds then still fit in a region.
pub(crate) const MAX_REACH: u32 = 200;

/// An edit of the engine's own. A `write` directly after it records its result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Tool {
    /// What the engine calls it.
    pub name: String,
    /// Where it is used.
    pub at: Cell,
    /// It changes no cell further than this from `at` on any axis. At most 200.
    pub reach: u32,
    /// Its arguments.
    #[serde(default)]
    pub data: Json,
    /// That `write`, where a replay has joined the two for an engine that has the tool.
    #[serde(skip)]
    pub(crate) result: Option<Box<Base>>,
}

constructor!(Tool { name: &str, at: impl Into<Cell>, reach: u32; data: Json::default(), result: None });
setters!(Tool { data: Json });

impl Tool {
    /// The cells that it can change, and one more on every side, unless those leave the world.
    pub(crate) fn bounds(&self) -> Option<Region> {
        let reach = i64::from(self.reach) + 1;
        Some(Region::from(self.at).grown(reach, reach))
            .filter(|cells| cells.min.in_world() && cells.max.in_world())
    }
}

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
