//! The diff layer.
#![no_main]

use redig::{check::Invariant::*, generate::Kind::*};

redig_fuzz::log_target! {
    kinds: &[Sphere, Box, Capsule, Block, Base, Limits, Undo, Clear, Reopen, Load, Unload, Probe],
    checks: &[Field, OrderIndependence, Refusal, RoundTrip, ExtremeRegions],
}
