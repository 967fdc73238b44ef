//! The three parts of a libFuzzer target.

use crate::{
    check::Invariant,
    generate::{Generator, Kind, Mutator, Profile},
    log::{Reader, setters},
    replay::{Error, ErrorKind},
    report,
    shrink::Shrinker,
    stage::Engine,
};

/// What [`fuzz_target!`](crate::fuzz_target) runs. Its inputs are binary logs, within what the engine declares.
pub struct Fuzzer {
    shrinker: Shrinker,
    generator: Generator,
    shrinks: bool,
}

setters!(Fuzzer {
    /// By default a failure is shrunk before it is shown.
    shrinks: bool,
});

impl Fuzzer {
    /// Tests the engines that `make` gives, under all checks.
    pub fn new(make: impl Fn() -> Engine + Send + Sync + 'static) -> Self {
        let generator = Generator::default().within(make().declaration());
        Self { shrinker: Shrinker::default().engine(make), generator, shrinks: true }
    }

    /// Runs only these checks.
    #[must_use]
    pub fn checks(self, checks: &[Invariant]) -> Self {
        Self { shrinker: self.shrinker.checks(checks), ..self }
    }

    /// Keeps to these kinds of operation. With only those that reach one stage, a target is many times quicker.
    #[must_use]
    pub fn only(self, kinds: &[Kind]) -> Self {
        Self { generator: self.generator.only(kinds), ..self }
    }

    /// Has new logs and operations come from this profile.
    #[must_use]
    pub fn profile(self, profile: Profile) -> Self {
        Self { generator: self.generator.profile(profile), ..self }
    }

    /// The mutator of its inputs.
    pub fn mutator(&self) -> Mutator {
        Mutator::new(self.generator.clone())
    }

    /// Replays an input, and says whether it is a log for this engine.
    ///
    /// # Panics
    ///
    /// With the report, if the log fails or the engine can run none.
    pub fn replay(&self, input: &[u8]) -> bool {
        let found = match self.shrinker.replay(false, &self.shrinker.checks).run(Reader::new(input, "input"))
        {
            // A waived crash is no failure here, though it leaves a replay incomplete.
            Ok(found) if found.violations.is_empty() => return true,
            Ok(found) => found,
            Err(error @ Error::At { kind: ErrorKind::Engine(_), .. }) => panic!("{error}"),
            Err(_) => return false,
        };
        let log = Reader::new(input, "input").map_while(|record| Some(record.ok()?.op));
        match self.shrinks.then(|| self.shrinker.shrink("input", log.collect())) {
            Some(Ok(shrunk)) => panic!("{}", report::reproducer(&shrunk, "shrunk")),
            _ => panic!("{}", report::brief(&found)),
        }
    }
}

/// Defines a cargo-fuzz target, with its mutator and its crossover, in a crate that depends on `libfuzzer-sys`.
///
/// It takes a function that makes the engine, or `fuzzer:` and a [`Fuzzer`](crate::harness::Fuzzer).
#[macro_export]
macro_rules! fuzz_target {
    (fuzzer: $fuzzer:expr) => {
        static REDIG_FUZZER: ::std::sync::LazyLock<$crate::harness::Fuzzer> = ::std::sync::LazyLock::new(|| $fuzzer);

        ::libfuzzer_sys::fuzz_target!(|log: &[u8]| -> ::libfuzzer_sys::Corpus {
            if REDIG_FUZZER.replay(log) { ::libfuzzer_sys::Corpus::Keep } else { ::libfuzzer_sys::Corpus::Reject }
        });

        ::libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
            let log = REDIG_FUZZER.mutator().mutate(&data[..size], max_size, seed.into());
            data[..log.len()].copy_from_slice(&log);
            log.len()
        });

        ::libfuzzer_sys::fuzz_crossover!(|first: &[u8], second: &[u8], out: &mut [u8], seed: u32| {
            let log = REDIG_FUZZER.mutator().cross(first, second, out.len(), seed.into());
            out[..log.len()].copy_from_slice(&log);
            log.len()
        });
    };
    ($make:expr) => {
        $crate::fuzz_target!(fuzzer: $crate::harness::Fuzzer::new($make));
    };
}
