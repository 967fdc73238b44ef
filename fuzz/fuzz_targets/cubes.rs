//! Worlds of cubes: materials, marking, faces and picks.
#![no_main]

use redig::{
    check::Invariant::*,
    generate::{Kind::*, Profile},
};

redig::fuzz_target!(fuzzer: redig_fuzz::stages::focus(
    &[Block, Fill, Write, Base, Sphere, Box, Undo, Reopen, Load, Unload, Settle, Probe, Ray],
    &[Field, RoundTrip, Marking, Faces, Picking],
).profile(Profile::Blocks));
