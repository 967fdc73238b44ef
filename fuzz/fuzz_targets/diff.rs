//! The diff layer.
#![no_main]

use redig::{check::Invariant::*, generate::Kind::*};

redig::fuzz_target!(fuzzer: redig_fuzz::stages::focus(
    &[Sphere, Box, Capsule, Block, Fill, Write, Base, Limits, Undo, Clear, Reopen, Load, Unload, Probe, Evaluate],
    &[Field, OrderIndependence, Refusal, RoundTrip, ExtremeRegions],
));
