//! The operations that change the field, and the budget for them.

use serde::{Deserialize, Serialize};

use super::{constructor, defaults, real, setters};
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

/// The fields of a brush: its points, its size, and then the effect that all shapes share.
macro_rules! brush {
    ($doc:literal $name:ident { $($at:ident $about:literal,)* } $(#[$meta:meta])* $size:ident: $type:ty) => {
        #[doc = $doc]
        #[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(deny_unknown_fields)]
        #[non_exhaustive]
        pub struct $name {
            $(#[doc = $about] pub $at: Position,)*
            $(#[$meta])*
            pub $size: $type,
            /// What `add` adds inside, or at a sphere's centre.
            #[serde(default = "strength", with = "real")]
            pub strength: f64,
            /// How far past the surface it reaches, unless it is a sphere that adds.
            #[serde(default = "falloff", with = "real")]
            pub falloff: f64,
            /// How it combines.
            #[serde(default)]
            pub mode: Mode,
        }

        constructor!($name {
            $($at: impl Into<Position>),*;
            $size: $size(), strength: strength(), falloff: falloff(), mode: Mode::Add
        });
        setters!($name { $size: $type, strength: f64, falloff: f64, mode: Mode });
    };
}

brush! {
    "A spherical brush." Sphere { at "The centre.", }
    /// The radius. In `add` mode the effect fades to nothing there.
    #[serde(default = "radius", with = "real")]
    radius: f64
}

brush! {
    "A box brush: the log's `box`." Cuboid { at "The centre.", }
    /// Half the extent along each axis.
    #[serde(default = "half", with = "real")]
    half: [f64; 3]
}

brush! {
    "A brush around a line segment." Capsule { at "One end.", to "The other, which may be the same point.", }
    /// The radius.
    #[serde(default = "radius", with = "real")]
    radius: f64
}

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
    /// The most active edits.
    pub edits: u64,
    /// The largest radius, or half extent, of a brush.
    #[serde(with = "real")]
    pub radius: f64,
    /// The largest total volume of the active edits.
    #[serde(with = "real")]
    pub volume: f64,
}

setters!(Limits { edits: u64, radius: f64, volume: f64 });
