//! The targets whose inputs are binary logs. Each keeps to the operations and checks of its stage, and so is many
//! times quicker there than the whole pipeline's.

use std::env;

use redig::{check::Invariant, fault::Fault, generate::Kind, harness::Fuzzer, stage::Engine};

/// Fuzzes the reference, or with `REDIG_FAULT` a seeded fault, which shows that a target can fail.
pub fn focus(kinds: &[Kind], checks: &[Invariant]) -> Fuzzer {
    let fault = env::var("REDIG_FAULT").ok().filter(|name| !name.is_empty()).map(|name| {
        name.parse::<Fault>().unwrap_or_else(|error| {
            eprintln!("error: REDIG_FAULT: {error}");
            std::process::exit(2)
        })
    });
    let engine = move || fault.map_or_else(Engine::reference, |fault| fault.engine());
    // Shrinking under coverage instrumentation is slow, and `redig shrink` opens the crash file.
    Fuzzer::new(engine).only(kinds).checks(checks).shrinks(false)
}
