//! The whole pipeline, under every check.
#![no_main]

use redig::{check::Invariant, generate::Kind};

redig_fuzz::log_target! {
    kinds: Kind::ALL,
    checks: Invariant::ALL,
}
