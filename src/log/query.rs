//! The queries, and the operations that set their scene: the camera, leaves and tiles.

use serde::{Deserialize, Serialize};

use super::{Key, constructor, defaults, real, setters};
use crate::space::{Aabb, Cell, Hex, Position};

/// Asks for one sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Probe {
    /// The sample.
    pub cell: Cell,
}

constructor!(Probe { cell: impl Into<Cell> });

/// Asks for the density at any point.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Evaluate {
    /// The point.
    pub at: Position,
}

constructor!(Evaluate { at: impl Into<Position> });

/// A ray of limited length.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Ray {
    /// Where it starts.
    pub from: Position,
    /// Its direction, of any length.
    #[serde(with = "real")]
    pub dir: [f64; 3],
    /// How far it reaches, in cells.
    #[serde(default = "far", with = "real")]
    pub max: f64,
}

constructor!(Ray { from: impl Into<Position>, dir: [f64; 3]; max: far() });
setters!(Ray { max: f64 });

/// What a projection maps the near and far planes to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Depth {
    /// Near is 0 and far is 1.
    #[default]
    ZeroToOne,
    /// Near is -1 and far is 1.
    NegOneToOne,
    /// Near is 1 and far is 0.
    Reversed,
}

/// A perspective camera.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Camera {
    /// The eye.
    pub at: Position,
    /// The direction of view.
    #[serde(default = "look", with = "real")]
    pub look: [f64; 3],
    /// Roughly the screen's up. When `look` lies along it, -z stands in, or +y for a view along z.
    #[serde(default = "up", with = "real")]
    pub up: [f64; 3],
    /// The vertical field of view, in degrees.
    #[serde(default = "fov", with = "real")]
    pub fov: f64,
    /// The screen's width and height, in pixels.
    #[serde(default = "size", with = "real")]
    pub size: [f64; 2],
    /// The distance to the near plane.
    #[serde(default = "near", with = "real")]
    pub near: f64,
    /// The distance to the far plane.
    #[serde(default = "far", with = "real")]
    pub far: f64,
    /// The depth convention.
    #[serde(default)]
    pub depth: Depth,
}

defaults! {
    look: [f64; 3] = [0.0, 0.0, -1.0];
    up: [f64; 3] = [0.0, 1.0, 0.0];
    fov: f64 = 60.0;
    size: [f64; 2] = [1280.0, 720.0];
    near: f64 = 0.1;
    far: f64 = 1000.0;
}

constructor!(Camera {
    at: impl Into<Position>;
    look: look(), up: up(), fov: fov(), size: size(), near: near(), far: far(), depth: Depth::ZeroToOne
});
setters!(Camera {
    look: [f64; 3],
    up: [f64; 3],
    fov: f64,
    size: [f64; 2],
    near: f64,
    far: f64,
    depth: Depth
});

/// What a screen pick looks for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Target {
    /// Drawn triangles.
    #[default]
    Terrain,
    /// Hex tiles.
    Hex,
}

/// A ray from the camera through a point of the screen, as far as the far plane.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Pick {
    /// The point, from the top left corner.
    #[serde(with = "real")]
    pub pixel: [f64; 2],
    /// What to hit.
    #[serde(default)]
    pub target: Target,
}

constructor!(Pick { pixel: [f64; 2]; target: Target::Terrain });
setters!(Pick { target: Target });

/// Puts, moves or removes an object's box in the tree.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Leaf {
    /// The object.
    pub key: Key,
    /// The box's lowest corner.
    pub min: Option<Position>,
    /// The box's highest corner.
    pub max: Option<Position>,
}

impl Leaf {
    /// Puts the object at `bounds`, or removes it for `None`.
    pub fn new(key: impl Into<Key>, bounds: Option<Aabb>) -> Self {
        Self { key: key.into(), min: bounds.map(|bounds| bounds.min), max: bounds.map(|bounds| bounds.max) }
    }

    /// The box, valid or not, if both corners are given.
    pub fn bounds(&self) -> Option<Aabb> {
        Some(Aabb::new(self.min?, self.max?))
    }
}

/// An upright cylinder that stands at a tile's centre.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Plant {
    /// Its radius.
    #[serde(with = "real")]
    pub radius: f64,
    /// Its height above the tile's centre.
    #[serde(with = "real")]
    pub height: f64,
}

constructor!(Plant { radius: f64, height: f64 });

/// Fixes one hex tile, whatever the terrain does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Tile {
    /// The hex.
    pub hex: Hex,
    /// The top at the centre, above the world's origin.
    #[serde(with = "real")]
    pub height: f64,
    /// The top's rise per cell along x and z.
    #[serde(default, with = "real")]
    pub slope: [f64; 2],
    /// What a pick answers as `label`.
    #[serde(default)]
    pub label: String,
    /// What stands on it.
    pub plant: Option<Plant>,
}

constructor!(Tile { hex: impl Into<Hex>, height: f64; slope: [0.0; 2], label: String::new(), plant: None });
setters!(Tile { slope: [f64; 2], label: &str, plant: Plant });
