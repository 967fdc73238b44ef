//! Edit marking.
#![no_main]

use redig::{check::Invariant::*, generate::Kind::*};

redig_fuzz::log_target! {
    kinds: &[Sphere, Box, Capsule, Block, Base, Undo, Clear, Mark, Load, Unload, Frame, Settle],
    checks: &[Marking, ExtremeRegions, Freshness],
}
