//! The tree.
#![no_main]

use redig::{check::Invariant::*, generate::Kind::*};

redig::fuzz_target!(fuzzer: redig_fuzz::stages::focus(
    &[Leaf, Overlap, Cull, Camera, Ray, Block, Load, Unload, Settle],
    &[BvhEnclosure, Culling],
));
