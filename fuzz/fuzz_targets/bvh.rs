//! The tree.
#![no_main]

use redig::{check::Invariant::*, generate::Kind::*};

redig_fuzz::log_target! {
    kinds: &[Leaf, Overlap, Cull, Camera, Ray, Block, Load, Unload, Settle],
    checks: &[BvhEnclosure, Culling],
}
