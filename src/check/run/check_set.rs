//! The selected checks of one replay.

use std::cell::Cell;

use super::{
    context::{Check, CheckedRun, Context, Lines, Rerun, RerunContext},
    crash::{self, Unable},
    findings::Findings,
    mirror::Mirror,
    registry,
};
use crate::{
    check::{Invariant, Rule, shown},
    log::{FieldOp, Op},
    oracle::surface::Inspect,
    stage::{Called, Digests, Engine, Event, Failure, Setup, Stage, Stages},
};

/// What the checks keep: of an edit and of a `base` sample in their models, and of any operation to run it again.
const EDIT_BYTES: usize = 512;
const BASE_SAMPLE_BYTES: usize = 96;
const STEP_BYTES: usize = 256;

pub(crate) struct CheckSet {
    engine: Engine,
    setup: Setup,
    checks: Vec<(Invariant, Box<dyn Check>)>,
    mirror: Mirror,
    pub out: Findings,
    crashed: bool,
    /// The bytes kept for the operations so far.
    kept: usize,
}

impl CheckSet {
    pub(crate) fn new(
        engine: &Engine,
        setup: &Setup,
        invariants: &[Invariant],
        rules: Vec<Rule>,
        inspect: Inspect,
    ) -> Self {
        let mut out = Findings::new(invariants, rules, setup);
        let mut checks = Vec::new();
        for (invariant, tally) in &mut out.tallies {
            match registry::check(*invariant, engine, setup) {
                Ok(_)
                    if checks
                        .iter()
                        .any(|(earlier, _)| registry::are_one_check([*earlier, *invariant], engine)) => {}
                Ok(check) => checks.push((*invariant, check)),
                Err(reason) => (tally.skipped, tally.ruled_out) = (Some(reason), true),
            }
        }
        checks.sort_by_key(|(invariant, _)| registry::precedence(*invariant, engine));
        let keeps_log = checks.iter().any(|(invariant, _)| registry::reruns(*invariant, engine));
        let mirror = Mirror::new(engine, setup, inspect, keeps_log);
        Self { engine: engine.clone(), setup: setup.clone(), checks, mirror, out, crashed: false, kept: 0 }
    }

    pub(crate) fn observe(&mut self, line: u64, event: &Event<'_>, stages: &mut Stages) -> Called<()> {
        let Self { engine, setup, checks, mirror, out, .. } = self;
        out.at.follow(line, event);
        // The digests of a whole engine are taken from the mirror.
        if checks.is_empty() && engine.whole.is_none() {
            return Ok(());
        }
        mirror.before_checks(event);
        if !out.rules.is_empty() {
            out.effects.observe(line, event, mirror.legal_bounds());
        }
        let mut cx = Context { engine, setup, state: &mirror.state, mirror, stages, out };
        for (invariant, check) in checks {
            cx.out.invariant = *invariant;
            // New stages get new checks.
            if matches!(event, Event::Restarted)
                && !registry::reruns(*invariant, engine)
                && engine.whole.is_none()
                && let Ok(new) = registry::check(*invariant, engine, setup)
            {
                *check = new;
                check.observe(&Event::Began(&Op::Crash), &mut cx)?;
            }
            check.observe(event, &mut cx)?;
        }
        mirror.after_checks(out.at, event);
        if let Event::Began(op) = event {
            self.kept = self.kept.saturating_add(self.kept_for(op));
        }
        Ok(())
    }

    fn kept_for(&self, op: &Op) -> usize {
        let history = match op.field_op() {
            Some(FieldOp::Edit(_)) => EDIT_BYTES + 2 * op.bytes(),
            Some(FieldOp::Base(base)) => base.density.len() * BASE_SAMPLE_BYTES,
            Some(FieldOp::Limits(_) | FieldOp::Undo | FieldOp::Clear) | None => 0,
        };
        history + if self.mirror.trace.is_some() && op.is_run() { STEP_BYTES + 2 * op.bytes() } else { 0 }
    }

    /// Roughly how much memory that grows with the log's length the checks will hold, once they have seen `next`.
    pub(crate) fn bytes_with(&self, next: &Op) -> usize {
        let trace = self.mirror.trace.as_ref().map_or(0, |trace| size_of_val(&trace.entries[..]));
        if self.checks.is_empty() {
            0
        } else {
            self.kept.saturating_add(self.kept_for(next)).saturating_add(2 * trace)
        }
    }

    /// Records a crash, whether or not `no-crash` was selected.
    pub(crate) fn crashed(&mut self, failure: Failure) -> Result<(), Unable> {
        self.crashed = true;
        crash::report(failure, &mut self.out)
    }

    /// Runs the checks that replay the log again.
    pub(crate) fn conclude(&mut self, digests: Option<Digests>, rerun: &dyn Rerun) -> Called<()> {
        // The others are done, and their memory is better spent on the runs to come.
        self.checks.retain(|(invariant, _)| registry::concludes(*invariant, &self.engine));
        let Self { engine, setup, checks, mirror, out, .. } = self;
        let end = out.at;
        for (invariant, mut check) in std::mem::take(checks) {
            (out.invariant, out.variation, out.at) = (invariant, None, end);
            check.conclude(&mut RerunContext { engine, setup, mirror, digests, rerun, out, check_run })?;
            if rerun.is_over(!out.violations.is_empty()) {
                break;
            }
        }
        Ok(())
    }

    /// Of what a whole engine showed at the end of the log.
    pub(crate) fn digests_of_whole(&self) -> Option<Digests> {
        shown::digests(self.mirror.end.as_ref()?, &self.mirror.whole, &self.setup, self.engine.declaration())
    }

    pub(crate) fn any_violation(&self) -> bool {
        !self.out.violations.is_empty()
    }

    /// `stopped` says that the replay did not reach the end of the log.
    pub(crate) fn results(mut self, stopped: bool) -> Findings {
        let (crashed, engine) = (self.crashed, &self.engine);
        if engine.whole.is_some() {
            let waived = self.out.waived.iter_mut().map(|waived| &mut waived.first);
            self.out.violations.iter_mut().chain(waived).for_each(|found| found.stage = Stage::Engine);
        }
        for (invariant, tally) in &mut self.out.tallies {
            let unseen = registry::unseen(*invariant, self.mirror.shows).filter(|_| engine.whole.is_some());
            if let Some(reason) = unseen.filter(|_| tally.runs == 0 && !tally.ruled_out && !crashed) {
                (tally.skipped, tally.ruled_out) = (Some(reason), true);
            } else if tally.runs == 0 && (stopped || (crashed && registry::reruns(*invariant, engine))) {
                tally.skipped.get_or_insert("the replay stopped before this check ran");
            } else if tally.runs == 0 {
                tally.skipped.get_or_insert(tally.sampled.keys().next().unwrap_or(&invariant.idle_reason()));
            } else if stopped && tally.violations == 0 {
                tally.sampled.insert("the replay stopped before the end of the log", 1);
            }
        }
        self.out
    }
}

fn check_run(cx: &RerunContext<'_>, setup: &Setup, log: Lines<'_>, last_line: u64) -> Called<CheckedRun> {
    let direct: Vec<Invariant> = Invariant::ALL.iter().copied().filter(|check| !check.reruns()).collect();
    let mut check_set = CheckSet::new(cx.engine, setup, &direct, cx.out.rules.clone(), cx.mirror.inspect);
    let over = Cell::new(false);
    let mut log = log.take_while(|(line, _)| {
        over.set(over.get() || *line > last_line);
        !over.get()
    });
    cx.rerun.run(setup, &mut log, &mut |line, event, stages| {
        if !over.get() {
            check_set.observe(line, event, stages)?;
            over.set(check_set.any_violation());
        }
        Ok(())
    })?;
    Ok(CheckedRun { cause: check_set.out.violations.into_iter().next(), waived: check_set.out.effects.all })
}
