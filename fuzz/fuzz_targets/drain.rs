//! The dirty queue and the jobs in flight.
#![no_main]

use redig::{check::Invariant::*, generate::Kind::*};

redig::fuzz_target!(fuzzer: redig_fuzz::stages::focus(
    &[Block, Mark, Load, Unload, Camera, Frame, Settle],
    &[NoLivelock, NearestFirst, Freshness, Determinism],
));
