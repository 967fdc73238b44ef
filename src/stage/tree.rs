//! The tree of boxes over drawn meshes and other objects.

use serde::{Deserialize, Serialize};

use super::{Optional, Unsupported};
use crate::{
    log::{Ray, constructor, real, setters},
    space::{Aabb, Position},
};

/// The driver's name for a leaf. They count up from zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct LeafId(pub u64);

/// What a camera sees, relative to its eye so that it is exact far out.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Frustum {
    /// The point that the rest is measured from.
    pub eye: Position,
    /// Six planes `[x, y, z, w]` with unit normals. An offset `p` is inside where `p · [x, y, z] + w >= 0`
    /// for all.
    #[serde(with = "real")]
    pub planes: [[f64; 4]; 6],
    /// The near corners in order around the screen, then the far ones.
    #[serde(with = "real")]
    pub corners: [[f64; 3]; 8],
}

/// One node of a tree, for the checks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Node {
    /// Its box, fat or tight.
    pub bounds: Aabb,
    /// The places of its children in the list of nodes.
    #[serde(default)]
    pub children: Vec<usize>,
    /// The leaves that it holds itself.
    #[serde(default)]
    pub leaves: Vec<LeafId>,
}

constructor!(Node { bounds: Aabb, children: Vec<usize>, leaves: Vec<LeafId> });

/// What a tree promises of its shape. The default promises nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct TreeBounds {
    /// With `n` leaves, no leaf lies more than `height · ceil(log2(n))` steps below the root.
    pub height: Option<f64>,
    /// No side of a node's box lies further than this outside the boxes that it holds.
    pub slack: Option<f64>,
}

setters!(TreeBounds { height: f64, slack: f64 });

/// Finds boxes. Every query may answer a superset of live leaves, in any order.
#[expect(unused_variables, reason = "in the methods that a stage may lack")]
pub trait Tree {
    /// Inserts or moves leaves. A box that is inverted, NaN or infinite removes its leaf.
    fn put(&mut self, leaves: &[(LeafId, Aabb)]);

    /// Removes leaves, if they are there.
    fn remove(&mut self, leaves: &[LeafId]);

    /// The leaves whose boxes touch a valid box.
    fn overlap(&mut self, bounds: &Aabb) -> Vec<LeafId>;

    /// The leaves whose boxes reach into a frustum.
    fn cull(&mut self, frustum: &Frustum) -> Optional<Vec<LeafId>> {
        Err(Unsupported)
    }

    /// The leaves whose boxes a ray touches. Its direction has length 1.
    fn along(&mut self, ray: &Ray) -> Optional<Vec<LeafId>> {
        Err(Unsupported)
    }

    /// Every node, the root first.
    fn nodes(&mut self) -> Optional<Vec<Node>> {
        Err(Unsupported)
    }

    /// The bounds that its nodes keep to.
    fn bounds(&mut self) -> TreeBounds {
        TreeBounds::default()
    }
}
