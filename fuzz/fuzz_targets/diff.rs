//! The diff layer.
#![no_main]

use redig::{check::Invariant::*, generate::Kind::*};

redig::fuzz_target!(fuzzer: redig_fuzz::stages::focus(
    &[Sphere, Box, Capsule, Block, Base, Limits, Undo, Clear, Reopen, Load, Unload, Probe],
    &[Field, OrderIndependence, Refusal, RoundTrip, ExtremeRegions],
));
