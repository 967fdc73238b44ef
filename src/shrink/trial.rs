//! The best log so far, and the trying of others.

use std::panic::{self, AssertUnwindSafe};

use super::{End, Shrinker, Shrunk, goal::Goal};
use crate::{
    check::{Invariant, Violation},
    generate::Meter,
    log::{self, Header, Op},
    space::cast,
    stage::{Declaration, Setup},
};

/// Past this many operations, not every step is tried.
pub(super) const LONG: usize = 36;

/// What simplifying may spend on replays, in the meter's units. Plain removal has no such limit.
const ALLOWANCE: f64 = 8e7;

/// What each operation of a long log spends of that at least.
const LONG_LOG_OP: f64 = 1e4;

/// A log of this cost takes about a second under all checks.
const EXPENSIVE_LOG_COST: f64 = 1e7;

/// How often in a row a log must fail on an engine with `workers`. A race can show once in a log that then never shows it.
const RACE_REPLAYS: usize = 4;

/// A log without its remarks, and with its world held apart.
#[derive(Clone)]
pub(super) struct Draft {
    pub world: Header,
    pub ops: Vec<Op>,
}

impl Draft {
    fn price(&self) -> f64 {
        Setup::new(self.world.clone()).map_or(f64::INFINITY, |setup| Meter::total(&setup, &self.ops))
    }
}

/// What is known of judging by the goal's own check alone, which is several times cheaper.
#[derive(Clone, Copy, PartialEq)]
enum Screen {
    /// It has passed no log yet, and has turned down logs of this price.
    Untried(f64),
    /// It finds the failure, so an expensive log that it passes is believed for a while.
    Trusted,
    /// It finds the failure, but has passed a log in which another violation comes first.
    Doubted,
    /// It does not find the failure without the other checks.
    Blind,
}

pub(super) struct Trial<'a> {
    shrinker: &'a Shrinker,
    goal: &'a Goal,
    pub draft: Draft,
    /// The operation that the goal's claim is of, and the claim. No pass sees them.
    ending: Vec<Op>,
    best: Shrunk,
    /// The draft of `best`, if `draft` has since been judged by the screen alone.
    checkpoint: Option<Draft>,
    screen: Screen,
    spent: f64,
    watch: &'a mut dyn FnMut(&Shrunk),
}

impl<'a> Trial<'a> {
    pub(super) fn new(
        shrinker: &'a Shrinker,
        goal: &'a Goal,
        best: Shrunk,
        watch: &'a mut dyn FnMut(&Shrunk),
    ) -> Self {
        let (world, ops) = log::split(best.log.iter().cloned());
        let mut draft = Draft { world, ops };
        let ending =
            goal.claim.iter().flat_map(|claim| draft.ops.pop().into_iter().chain([claim.clone()])).collect();
        watch(&best);
        Self {
            shrinker,
            goal,
            draft,
            ending,
            best,
            checkpoint: None,
            screen: Screen::Untried(0.0),
            spent: 0.0,
            watch,
        }
    }

    pub(super) fn violation(&self) -> &Violation {
        &self.best.violation
    }

    /// The operation that the failure showed at.
    pub(super) fn trigger(&self) -> Option<&Op> {
        let at = self.best.log.get(cast::index(self.best.violation.line.saturating_sub(1)));
        self.ending.first().or(at)
    }

    /// Whether a line that no pass may touch names a place, so that the rest cannot move either.
    pub(super) fn is_anchored(&self) -> bool {
        !self.ending.is_empty()
    }

    pub(super) fn declared(&self) -> Declaration {
        (self.shrinker.engine)().declaration().clone()
    }

    pub(super) fn stopped(&self) -> bool {
        self.shrinker.stopped()
    }

    fn log(&self, draft: &Draft) -> Vec<Op> {
        let ops = draft.ops.iter().chain(&self.ending).cloned();
        // A file must hold some operation.
        let needed = draft.world != Header::default() || ops.clone().next().is_none();
        needed.then(|| draft.world.clone().into()).into_iter().chain(ops).collect()
    }

    fn judge(&mut self, checks: &[Invariant], log: &[Op]) -> Option<Violation> {
        self.best.replays += 1;
        // A log that trips redig itself is not the failure that is wanted, and must not cost the user that one.
        panic::catch_unwind(AssertUnwindSafe(|| self.goal.judge(self.shrinker, checks, log))).ok()?
    }

    /// Whether the screen lets a log of that price through.
    fn screen(&mut self, log: &[Op], price: f64) -> bool {
        let checks = self.goal.screen();
        if self.screen == Screen::Blind || self.goal.checks == checks {
            return true;
        }
        let passes = self.judge(&checks, log).is_some();
        // Telling whether it is blind takes a replay of the whole draft, so that waits until as much is lost.
        self.screen = match self.screen {
            Screen::Untried(_) if passes => Screen::Trusted,
            Screen::Untried(lost) if lost + price < self.draft.price() - EXPENSIVE_LOG_COST => {
                Screen::Untried(lost + price)
            }
            Screen::Untried(_) => {
                self.judge(&checks, &self.log(&self.draft)).map_or(Screen::Blind, |_| Screen::Trusted)
            }
            known @ (Screen::Trusted | Screen::Doubted | Screen::Blind) => known,
        };
        passes || self.screen == Screen::Blind
    }

    /// Makes `draft` the best log if it fails in the same way under all the goal's checks.
    fn confirm(&mut self, draft: Draft) -> bool {
        let log = self.log(&draft);
        let (goal, replays) = (self.goal, if self.declared().workers { RACE_REPLAYS } else { 1 });
        let violations: Option<Vec<_>> = (0..replays).map(|_| self.judge(&goal.checks, &log)).collect();
        let Some(violation) = violations.and_then(|mut all| all.pop()) else { return false };
        (self.draft, self.checkpoint, self.best.log, self.best.violation) = (draft, None, log, violation);
        (self.watch)(&self.best);
        true
    }

    /// Goes on from `draft`, which has that price, if it still fails in the same way, and says whether it does.
    fn attempt(&mut self, draft: Draft, price: f64) -> bool {
        // A smaller log can cost more: a radius of 1e30 is refused, as is one of 200 while its `limits` line stands.
        let too_expensive = price > 2.0 * self.draft.price() + EXPENSIVE_LOG_COST / 10.0;
        if self.stopped() || too_expensive || !self.screen(&self.log(&draft), price) {
            return false;
        }
        let confirmed = self.checkpoint.as_ref().unwrap_or(&self.draft);
        let shorter = draft.ops.len() < self.draft.ops.len();
        if self.screen == Screen::Trusted
            && shorter
            && price > EXPENSIVE_LOG_COST
            && 4.0 * price > confirmed.price()
        {
            let before = std::mem::replace(&mut self.draft, draft);
            self.checkpoint.get_or_insert(before);
            return true;
        }
        self.confirm(draft)
    }

    /// Confirms what the screen alone has passed. If that fails, goes back to the best log, and says so.
    pub(super) fn backtracks(&mut self) -> bool {
        let Some(checkpoint) = self.checkpoint.take() else { return false };
        let misled = !self.confirm(self.draft.clone());
        if misled {
            (self.draft, self.screen) = (checkpoint, Screen::Doubted);
        }
        misled
    }

    /// As `attempt`, with only the operations for which `kept` is true, if that leaves any out.
    pub(super) fn keep(&mut self, kept: &[bool]) -> bool {
        let ops: Vec<Op> =
            self.draft.ops.iter().zip(kept).filter(|(_, kept)| **kept).map(|(op, _)| op.clone()).collect();
        if ops.len() == self.draft.ops.len() {
            return false;
        }
        let draft = Draft { world: self.draft.world.clone(), ops };
        let price = draft.price();
        self.attempt(draft, price)
    }

    /// Whether simplifying is over, for want of allowance or time.
    pub(super) fn exhausted(&self) -> bool {
        self.spent >= ALLOWANCE || self.stopped()
    }

    /// As `attempt`, while the allowance lasts.
    pub(super) fn simplify(&mut self, change: impl FnOnce(&mut Draft)) -> bool {
        if self.exhausted() {
            return false;
        }
        let mut draft = self.draft.clone();
        change(&mut draft);
        let Ok(setup) = Setup::new(draft.world.clone()) else { return false };
        let price = Meter::total(&setup, &draft.ops);
        // The meter does not know all that will be refused, so its price can be far too high.
        // A long log has many numbers, and reads no better for each being the simplest.
        let least = if draft.ops.len() > LONG { LONG_LOG_OP * draft.ops.len() as f64 } else { 100.0 };
        self.spent += price.min(ALLOWANCE / 100.0).max(least.min(ALLOWANCE / 20.0));
        self.attempt(draft, price) && !self.backtracks()
    }

    pub(super) fn finish(mut self) -> Shrunk {
        // If nothing else could go, the remarks are still there.
        if self.log(&self.draft).len() < self.best.log.len() {
            self.confirm(self.draft.clone());
        }
        let end = match (self.stopped(), self.exhausted()) {
            (true, _) => End::Interrupted,
            (_, false) if self.draft.ops.len() <= LONG => End::Minimal,
            _ => End::Costly,
        };
        Shrunk { end, ..self.best }
    }
}
