//! Ray, screen and hex picks.
#![no_main]

use redig::{check::Invariant::*, generate::Kind::*};

redig_fuzz::log_target! {
    kinds: &[Ray, HexRay, Pick, Camera, Tile, Sphere, Box, Block, Base, Load, Settle],
    checks: &[Picking, HexPicking, Culling],
}
