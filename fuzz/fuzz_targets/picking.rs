//! Ray, screen and hex picks.
#![no_main]

use redig::{check::Invariant::*, generate::Kind::*};

redig::fuzz_target!(fuzzer: redig_fuzz::stages::focus(
    &[Ray, HexRay, Pick, Camera, Tile, Sphere, Box, Block, Fill, Base, Load, Settle],
    &[Picking, HexPicking, Culling],
));
