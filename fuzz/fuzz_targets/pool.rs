//! The mesh pool.
#![no_main]

use redig::{check::Invariant::*, generate::Kind::*};

redig_fuzz::log_target! {
    kinds: &[Sphere, Box, Block, Base, Undo, Clear, Mark, Load, Unload, Frame, Settle],
    checks: &[Pool, NoLivelock],
}
