//! Replays many generated logs on all cores, and shrinks one failure of each kind.

mod checkpoint;
mod coverage;
mod earlier;
mod second_runs;
mod situation;
mod slots;
mod stored;
mod summary;
mod totals;
mod workers;

use std::{
    num::NonZeroUsize,
    panic::{self, AssertUnwindSafe},
    sync::{Arc, atomic::AtomicBool},
    time::Duration,
};

pub(crate) use checkpoint::Checkpoint;
pub use situation::Situation;
pub(crate) use stored::Stored;
pub use summary::{Finding, Stop, Summary, Waived};

use crate::{
    check::Invariant,
    generate::Generator,
    log::setters,
    numeric::Random,
    shrink::{Shrinker, Shrunk},
    stage::Engine,
};

/// What to try, and for how long. By default it goes on until the reference fails, which should be for ever.
///
/// Runs are numbered from 0, and each has a log of its own. They are counted in that order whichever ends first,
/// so a seed and a number of runs give the same summary for any number of jobs.
///
/// ```
/// use redig::{campaign::Campaign, fault::Fault};
///
/// let fault: Fault = "bvh-no-refit".parse()?;
/// let summary = Campaign::default().engine(move || fault.engine()).runs(1000).run();
/// assert!(summary.findings[0].shrunk.log.len() <= 4);
/// # Ok::<(), redig::log::UnknownName>(())
/// ```
#[derive(Clone, Default)]
pub struct Campaign {
    pub(crate) shrinker: Shrinker,
    pub(crate) generator: Generator,
    pub(crate) seed: u64,
    pub(crate) runs: Option<u64>,
    pub(crate) time: Option<Duration>,
    pub(crate) jobs: Option<NonZeroUsize>,
    pub(crate) shard: Shard,
    pub(crate) keep_going: bool,
    /// What another process has counted already.
    pub(crate) resumed: Option<Checkpoint>,
}

/// One of several equal parts of a campaign's runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    number: u64,
    of: u64,
}

impl Default for Shard {
    fn default() -> Self {
        Self { number: 1, of: 1 }
    }
}

impl Shard {
    /// Part `number` of `of`, counting from 1. It has every run that leaves `number - 1` when divided by `of`.
    pub fn new(number: u64, of: u64) -> Option<Self> {
        (1..=of).contains(&number).then_some(Self { number, of })
    }

    /// The number of its `nth` run.
    fn run(self, nth: u64) -> Option<u64> {
        nth.checked_mul(self.of)?.checked_add(self.number - 1)
    }
}

impl std::fmt::Display for Shard {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}/{}", self.number, self.of)
    }
}

/// What a campaign tells while it goes on.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Progress<'a> {
    /// Some time has passed, or another run has been counted.
    Counted(&'a Summary),
    /// The log of this seed is the first failure of its kind.
    Failed(u64),
    /// It has come this far in shrinking. The first is the whole log.
    Shrinking(&'a Shrunk),
    /// It is shrunk.
    Found(&'a Finding),
    /// The log of this seed has been running for a minute, so a stage may hang on it.
    Stuck(u64),
}

setters!(Campaign {
    /// Its logs are kept within what the engine declares.
    generator: Generator,
    /// Each run's own comes from it. Two campaigns with different seeds share no runs.
    seed: u64,
    /// It ends after this many, over all shards.
    runs: u64,
    /// It starts no run after this long.
    time: Duration,
    /// It uses this many threads, not one for each core.
    jobs: NonZeroUsize,
    /// It makes only this part of the runs.
    shard: Shard,
    /// It then goes on past the first failure.
    keep_going: bool,
});

impl Campaign {
    /// Tests the engines that `make` gives. It is called once for their declaration, and then for each replay,
    /// since an engine may keep state.
    #[must_use]
    pub fn engine(self, make: impl Fn() -> Engine + Send + Sync + 'static) -> Self {
        Self { shrinker: self.shrinker.engine(make), ..self }
    }

    /// Runs only these checks.
    #[must_use]
    pub fn checks(self, checks: &[Invariant]) -> Self {
        Self { shrinker: self.shrinker.checks(checks), ..self }
    }

    /// Stops soon after `flag` is set. A failure that is being shrunk is kept as far as it has come.
    #[must_use]
    pub fn stop_on(self, flag: Arc<AtomicBool>) -> Self {
        Self { shrinker: self.shrinker.stop_on(flag), ..self }
    }

    /// Runs it.
    pub fn run(&self) -> Summary {
        self.run_watched(&mut |_| {})
    }

    /// As [`run`](Self::run), telling `watch` how it goes, on the caller's thread.
    pub fn run_watched(&self, watch: &mut dyn FnMut(Progress<'_>)) -> Summary {
        // If the maker panics, it will again in the first run, which says so.
        let made = panic::catch_unwind(AssertUnwindSafe(|| (self.shrinker.engine)().declaration().clone()));
        let declared = made.unwrap_or_default();
        let generator = self.generator.clone().within(&declared);
        workers::run(&Self { generator, ..self.clone() }, &declared, watch)
    }

    /// The number of this shard's `nth` run and the seed of its log, unless the campaign has no such run.
    pub(crate) fn nth(&self, nth: u64) -> Option<(u64, u64)> {
        let run = self.shard.run(nth).filter(|run| self.runs.is_none_or(|runs| *run < runs))?;
        Some((run, self.seed_of(run)))
    }

    /// 53 bits, so that any JSON reader keeps it whole.
    fn seed_of(&self, run: u64) -> u64 {
        Random::word_at(self.seed, run) >> 11
    }
}
