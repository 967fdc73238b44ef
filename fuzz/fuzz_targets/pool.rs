//! The mesh pool.
#![no_main]

use redig::{check::Invariant::*, generate::Kind::*};

redig::fuzz_target!(fuzzer: redig_fuzz::stages::focus(
    &[Sphere, Box, Block, Base, Undo, Clear, Mark, Load, Unload, Frame, Settle],
    &[Pool, NoLivelock],
));
