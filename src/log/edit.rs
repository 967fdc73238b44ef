//! The operations that change the field, and the budget for them.

use serde::{Deserialize, Deserializer, Serialize};

use super::{AIR, MaterialName, constructor, defaults, real, setters};
use crate::space::{Cell, Position, Region};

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
    /// Sets the material inside the shape, and changes no density.
    Paint,
}

impl Mode {
    /// Every mode.
    pub const ALL: &[Mode] = &[Mode::Add, Mode::Union, Mode::Subtract, Mode::Paint];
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
            /// What `union` and `paint` set, if that is not the world's first material.
            #[serde(skip_serializing_if = "Option::is_none")]
            pub material: Option<MaterialName>,
        }

        constructor!($name {
            $($at: impl Into<Position>),*;
            $size: $size(), strength: strength(), falloff: falloff(), mode: Mode::Add, material: None
        });
        setters!($name { $size: $type, strength: f64, falloff: f64, mode: Mode });

        impl $name {
            /// Sets `material`.
            #[must_use]
            pub fn material(self, name: &str) -> Self {
                Self { material: Some(name.into()), ..self }
            }
        }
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
#[serde(try_from = "BlockFields")]
#[non_exhaustive]
pub struct Block {
    /// The sample.
    pub cell: Cell,
    /// Whether it becomes 8.
    pub solid: bool,
    /// What a solid one is made of, if that is not the world's first material.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub material: Option<MaterialName>,
}

constructor!(Block { cell: impl Into<Cell>, solid: bool; material: None });

impl Block {
    /// A block of a material, or of "air".
    pub fn of(cell: impl Into<Cell>, material: &str) -> Self {
        Self { cell: cell.into(), solid: material != AIR, material: Some(material.into()) }
    }
}

/// Text may leave out `solid`, which postcard always has.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct BlockFields {
    cell: Cell,
    #[serde(default, deserialize_with = "given")]
    solid: Option<bool>,
    material: Option<MaterialName>,
}

fn given<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<bool>, D::Error> {
    bool::deserialize(deserializer).map(Some)
}

impl TryFrom<BlockFields> for Block {
    type Error = &'static str;

    fn try_from(BlockFields { cell, solid, material }: BlockFields) -> Result<Self, Self::Error> {
        let solid = solid.or(material.map(|name| &*name != AIR));
        Ok(Self { cell, solid: solid.ok_or("missing field `solid`, or `material`")?, material })
    }
}

/// One edit that is a [`Block`] at every cell of a region.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Fill {
    /// The lowest cell.
    pub min: Cell,
    /// The highest cell.
    pub max: Cell,
    /// What they are made of, or "air", if that is not the world's first material.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub material: Option<MaterialName>,
}

constructor!(Fill { min: impl Into<Cell>, max: impl Into<Cell>; material: None });

impl Fill {
    /// Sets `material`.
    #[must_use]
    pub fn material(self, name: &str) -> Self {
        Self { material: Some(name.into()), ..self }
    }

    /// Its cells. There are none if it is inverted.
    pub fn region(&self) -> Region {
        Region::new(self.min, self.max)
    }

    /// Whether they become 8.
    pub fn solid(&self) -> bool {
        self.material.as_deref() != Some(AIR)
    }
}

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
