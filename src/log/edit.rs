//! The operations that change the field, and the budget for them.

use serde::{Deserialize, Serialize};

use super::{constructor, defaults, real, setters, variants_from};
use crate::space::{Cell, Position};

defaults! {
    radius: f64 = 3.0;
    half: [f64; 3] = [5.0; 3];
    strength: f64 = -10.0;
    falloff: f64 = 2.0;
}

/// How a brush combines with the density that is there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Mode {
    /// Adds `strength`, fading outwards. A negative strength digs.
    #[default]
    Add,
    /// Makes the shape solid.
    Union,
    /// Makes the shape air.
    Subtract,
}

/// A spherical brush.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Sphere {
    /// The centre.
    pub at: Position,
    /// The radius. In `add` mode the effect fades to nothing there.
    #[serde(default = "radius", with = "real")]
    pub radius: f64,
    /// What `add` adds at the centre.
    #[serde(default = "strength", with = "real")]
    pub strength: f64,
    /// How far past the surface `union` and `subtract` reach.
    #[serde(default = "falloff", with = "real")]
    pub falloff: f64,
    /// How it combines.
    #[serde(default)]
    pub mode: Mode,
}

constructor!(Sphere { at: impl Into<Position>; radius: radius(), strength: strength(), falloff: falloff(), mode: Mode::Add });
setters!(Sphere { radius: f64, strength: f64, falloff: f64, mode: Mode });

/// A box brush: the log's `box`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Cuboid {
    /// The centre.
    pub at: Position,
    /// Half the extent along each axis.
    #[serde(default = "half", with = "real")]
    pub half: [f64; 3],
    /// What `add` adds inside.
    #[serde(default = "strength", with = "real")]
    pub strength: f64,
    /// How far past the surface it reaches.
    #[serde(default = "falloff", with = "real")]
    pub falloff: f64,
    /// How it combines.
    #[serde(default)]
    pub mode: Mode,
}

constructor!(Cuboid { at: impl Into<Position>; half: half(), strength: strength(), falloff: falloff(), mode: Mode::Add });
setters!(Cuboid { half: [f64; 3], strength: f64, falloff: f64, mode: Mode });

/// A brush around a line segment.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Capsule {
    /// One end.
    pub at: Position,
    /// The other end, which may be the same point.
    pub to: Position,
    /// The radius.
    #[serde(default = "radius", with = "real")]
    pub radius: f64,
    /// What `add` adds inside.
    #[serde(default = "strength", with = "real")]
    pub strength: f64,
    /// How far past the surface it reaches.
    #[serde(default = "falloff", with = "real")]
    pub falloff: f64,
    /// How it combines.
    #[serde(default)]
    pub mode: Mode,
}

constructor!(Capsule {
    at: impl Into<Position>, to: impl Into<Position>;
    radius: radius(), strength: strength(), falloff: falloff(), mode: Mode::Add
});
setters!(Capsule { radius: f64, strength: f64, falloff: f64, mode: Mode });

/// Sets one sample to 8 or -8.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Block {
    /// The sample.
    pub cell: Cell,
    /// Whether it becomes 8.
    pub solid: bool,
}

constructor!(Block { cell: impl Into<Cell>, solid: bool });

/// Any operation that counts against the limits and can be undone.
// A variant's place here is its tag in saved diff layers: add new ones at the end.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Edit {
    /// A sphere.
    Sphere(Sphere),
    /// A box.
    Box(Cuboid),
    /// A capsule.
    Capsule(Capsule),
    /// A block.
    Block(Block),
}

variants_from! { Edit: Sphere(Sphere), Box(Cuboid), Capsule(Capsule), Block(Block) }

/// Samples that replace the terrain, under the edits.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Base {
    /// The first sample.
    pub min: Cell,
    /// The number of samples along each axis.
    pub size: [i64; 3],
    /// One value a sample: x fastest, then y, then z.
    #[serde(with = "real")]
    pub density: Vec<f64>,
}

constructor!(Base { min: impl Into<Cell>, size: [i64; 3], density: Vec<f64> });

/// The player's budget. Zero is unlimited.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Limits {
    /// The most edits that may stand.
    pub edits: u64,
    /// The largest radius, or half extent, of a brush.
    #[serde(with = "real")]
    pub radius: f64,
    /// The largest total volume of the edits that stand.
    #[serde(with = "real")]
    pub volume: f64,
}

setters!(Limits { edits: u64, radius: f64, volume: f64 });
