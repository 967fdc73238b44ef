//! The whole pipeline, under every check.
#![no_main]

use redig::{check::Invariant, generate::Kind};

redig::fuzz_target!(fuzzer: redig_fuzz::stages::focus(
    Kind::ALL,
    Invariant::ALL,
));
