//! The targets whose inputs are binary logs. Each keeps to the operations and checks of its stage, and so is many
//! times quicker there than the whole pipeline's.

use std::{env, sync::LazyLock};

use libfuzzer_sys::Corpus;
use redig::{
    check::Invariant,
    fault::Fault,
    generate::{Generator, Kind, Mutator, Profile},
    log::Reader,
    replay::Replay,
    report,
};

/// A seeded fault to swap in, which shows that a target can fail.
static FAULT: LazyLock<Option<Fault>> = LazyLock::new(|| {
    let name = env::var("REDIG_FAULT").ok().filter(|name| !name.is_empty())?;
    Some(name.parse().unwrap_or_else(|error| {
        eprintln!("error: REDIG_FAULT: {error}");
        std::process::exit(2)
    }))
});

/// What a target's logs hold, and what judges them.
pub struct Focus {
    /// The operations.
    pub kinds: &'static [Kind],
    /// The checks.
    pub checks: &'static [Invariant],
}

impl Focus {
    /// Panics with the report if the log fails.
    pub fn replay(&self, log: &[u8]) -> Corpus {
        let replay =
            FAULT.iter().fold(Replay::default().checks(self.checks), |on, fault| on.engine(fault.engine()));
        // Bytes that are no log are the decoders' business.
        let Ok(found) = replay.run(Reader::new(log, "input")) else { return Corpus::Reject };
        assert!(found.passed(), "{}", report::brief(&found));
        Corpus::Keep
    }

    /// The mutator of its logs.
    pub fn mutator(&self) -> Mutator {
        Mutator::new(Generator::new(Profile::Swarm).only(self.kinds))
    }
}

/// Copies a mutator's answer to where libFuzzer wants it, and gives its length.
pub fn answer(log: &[u8], out: &mut [u8]) -> usize {
    out[..log.len()].copy_from_slice(log);
    log.len()
}

/// Defines a target, its mutator and its crossover, from the fields of a [`Focus`].
#[macro_export]
macro_rules! log_target {
    ($($fields:tt)*) => {
        const FOCUS: $crate::stages::Focus = $crate::stages::Focus { $($fields)* };

        libfuzzer_sys::fuzz_target!(|log: &[u8]| -> libfuzzer_sys::Corpus { FOCUS.replay(log) });

        libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
            $crate::stages::answer(&FOCUS.mutator().mutate(&data[..size], max_size, seed.into()), data)
        });

        libfuzzer_sys::fuzz_crossover!(|first: &[u8], second: &[u8], out: &mut [u8], seed: u32| {
            $crate::stages::answer(&FOCUS.mutator().cross(first, second, out.len(), seed.into()), out)
        });
    };
}
