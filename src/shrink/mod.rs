//! Reduces a failing log to a few lines that fail in the same way.
//!
//! It removes operations, then simplifies the world, the shapes, the materials and the numbers, and goes round until nothing
//! helps. Every step is replayed, and is kept only if the first violation still has the same code, by the
//! same stage. No choice is random and none reads a clock, so a log always shrinks to the same log.

mod alike;
mod goal;
mod materials;
mod numbers;
mod remove;
mod shapes;
mod trial;
mod view;
mod world;

use std::sync::{Arc, atomic::AtomicBool};

use self::{goal::Goal, trial::Trial};
use crate::{
    check::{Code, Invariant, Violation},
    log::{Op, setters},
    replay::{self, Replay},
    stage::{Engine, Loss, MakeEngine},
};

/// How to shrink logs: on which stages, and under which checks. The default is the reference, under all.
///
/// ```
/// use redig::{fault::Fault, generate::Generator, shrink::Shrinker};
///
/// let fault: Fault = "mesh-inside-out".parse()?;
/// let log = Generator::new("play".parse()?).ops(500).log(1).collect();
/// let shrunk = Shrinker::default().engine(move || fault.engine()).shrink("play", log)?;
/// assert_eq!((shrunk.log.len(), shrunk.violation.stage), (1, fault.stage()));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Shrinker {
    pub(crate) engine: MakeEngine,
    /// For an engine that runs in this process: the same in one of its own, on which each result is confirmed.
    pub(crate) isolated: Option<MakeEngine>,
    pub(crate) checks: Vec<Invariant>,
    pub(crate) stop: Arc<AtomicBool>,
}

impl Default for Shrinker {
    fn default() -> Self {
        let engine = Arc::new(Engine::reference);
        Self { engine, isolated: None, checks: Invariant::ALL.to_vec(), stop: Arc::default() }
    }
}

/// A smaller log that fails as the given one did.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shrunk {
    /// Its operations. It has no `world` if the default one will do.
    pub log: Vec<Op>,
    /// Its first violation, with operations counted as lines from 1.
    pub violation: Violation,
    /// Whether it fails on the reference and not on the engine, as a `saw` of that engine's does.
    pub on_reference: bool,
    /// How many replays it has taken.
    pub replays: u64,
    /// Why it is no smaller.
    pub end: End,
}

/// Why shrinking ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum End {
    /// No operation can go, and nothing can be made simpler.
    Minimal,
    /// Its replays cost too much to try every simpler number, or in a long log the removal of every operation.
    Costly,
    /// It was told to stop, or is still going on.
    Interrupted,
    /// The failure is a `saw` that no engine at hand gives, so only what follows it was cut. What another engine
    /// would answer to a shorter log, only that engine can say.
    NeedsEngine,
    /// The log did not fail in the same way when it was run again, so it is kept whole.
    Flaky,
    /// In a campaign: the log fails only in a process that has served certain others, so it is kept whole.
    NeedsEarlierLogs,
}

/// A log could not be shrunk.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// It could not be replayed.
    #[error(transparent)]
    Replay(#[from] replay::Error),
    /// It does not fail.
    #[error("the log passes, so there is nothing to shrink")]
    Passes,
    /// It does not fail, but is not judged to its end either.
    #[error("the replay is incomplete, and has no violation to shrink: {0}")]
    Incomplete(String),
    /// The stop came before its first replay had found a violation.
    #[error("interrupted before the log's failure was reproduced")]
    Interrupted,
}

setters!(Shrinker {
    /// Only these run.
    checks: &[Invariant],
});

impl Shrinker {
    /// Replays on the engines that `make` gives. It is called for each replay, since an engine may keep state.
    #[must_use]
    pub fn engine(self, make: impl Fn() -> Engine + Send + Sync + 'static) -> Self {
        Self { engine: Arc::new(make), ..self }
    }

    /// Stops within one operation of `flag` being set, and gives the best log so far.
    #[must_use]
    pub fn stop_on(self, flag: Arc<AtomicBool>) -> Self {
        Self { stop: flag, ..self }
    }

    /// Shrinks a log, which errors call `name`, by its first violation.
    ///
    /// For a failed `expect`, that line, the operation above it and the answer stay as they are; and if the
    /// reference meets the expectation, it still does. For a `saw` that the engine gives and the reference does
    /// not, both still do so.
    pub fn shrink(&self, name: &str, log: Vec<Op>) -> Result<Shrunk, Error> {
        self.shrink_watched(name, log, &mut |_| {})
    }

    /// As [`shrink`](Self::shrink), showing `watch` each better log.
    pub fn shrink_watched(
        &self,
        name: &str,
        log: Vec<Op>,
        watch: &mut dyn FnMut(&Shrunk),
    ) -> Result<Shrunk, Error> {
        let (goal, first) = goal::find(self, name, log.clone())?;
        let Some(goal) = goal else { return Ok(first) };
        let losses = [(Code::CrashHang, Loss::Hang), (Code::CrashMemory, Loss::Memory)];
        let slow = losses.into_iter().find(|(code, _)| first.violation.code == *code);
        let shrinker = slow.map_or_else(|| self.clone(), |(_, loss)| self.impatient(loss));
        let quick = shrinker.reduce(&goal, first.clone(), watch);
        let strict = self.in_new_processes();
        // A log that has failed only under the shorter limit may pass under the real one.
        let interrupted = |quick: Shrunk| {
            let best =
                if slow.is_some() { Shrunk { replays: quick.replays, ..first.clone() } } else { quick };
            Shrunk { end: End::Interrupted, ..best }
        };
        if strict.is_none() && slow.is_none() {
            return Ok(quick);
        } else if self.stopped() {
            return Ok(interrupted(quick));
        }
        // One process has served all those replays, perhaps under a shorter limit. Either may have misled them.
        let strict = strict.as_ref().unwrap_or(self);
        if let Some(violation) = goal.judge(strict, &goal.checks, &quick.log) {
            return Ok(Shrunk { violation, ..quick });
        }
        Ok(match goal::find(strict, name, log) {
            Ok((Some(goal), first)) => strict.reduce(&goal, first, watch),
            Ok((None, first)) => first,
            Err(_) if self.stopped() => interrupted(quick),
            Err(_) => Shrunk { end: End::Flaky, ..first },
        })
    }

    /// The same, with the engine's process given up sooner for that loss.
    fn impatient(&self, loss: Loss) -> Self {
        let make = self.engine.clone();
        self.clone().engine(move || {
            let engine = make();
            if let Some(host) = &engine.host {
                host.lose_patience(loss);
            }
            engine
        })
    }

    /// The same, with a new process of the engine for each replay, if it can have one.
    pub(crate) fn in_new_processes(&self) -> Option<Self> {
        let make = self.isolated.clone().or_else(|| (self.engine)().host.map(|_| self.engine.clone()))?;
        Some(Self { isolated: None, ..self.clone() }.engine(move || make().in_new_process()))
    }

    fn reduce(&self, goal: &Goal, first: Shrunk, watch: &mut dyn FnMut(&Shrunk)) -> Shrunk {
        let mut trial = Trial::new(self, goal, first, watch);
        loop {
            remove::run(&mut trial);
            let simplified = [view::run, alike::run, world::run, shapes::run, materials::run, numbers::run]
                .map(|pass| pass(&mut trial));
            if !simplified.contains(&true) && !remove::leap(&mut trial) && !remove::fuse(&mut trial) {
                return trial.finish();
            }
        }
    }

    pub(crate) fn stopped(&self) -> bool {
        self.stop.load(std::sync::atomic::Ordering::Relaxed)
    }

    /// One replay, which ends at its first violation.
    pub(crate) fn replay(&self, on_reference: bool, checks: &[Invariant]) -> Replay {
        let replay = Replay::default().checks(checks).stop_at_first_violation(self.stop.clone());
        let replay = replay.engine((self.engine)());
        if on_reference { replay.on_reference() } else { replay }
    }
}
