//! Edit marking.
#![no_main]

use redig::{check::Invariant::*, generate::Kind::*};

redig::fuzz_target!(fuzzer: redig_fuzz::stages::focus(
    &[Sphere, Box, Capsule, Block, Fill, Write, Base, Undo, Clear, Mark, Load, Unload, Frame, Settle],
    &[Marking, ExtremeRegions, Freshness],
));
