//! The dirty queue and the jobs in flight.
#![no_main]

use redig::{check::Invariant::*, generate::Kind::*};

redig_fuzz::log_target! {
    kinds: &[Block, Mark, Load, Unload, Camera, Frame, Settle],
    checks: &[NoLivelock, NearestFirst, Freshness, Determinism],
}
