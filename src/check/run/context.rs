//! What a check is, and what it may use.

use super::{effects::Effect, findings::Findings, mirror::Mirror, position::LogPosition};
use crate::{
    check::Violation,
    log::Op,
    space::Chunk,
    stage::{
        Called, Declaration, Digests, Engine, Event, Instance, Mesh, Samples, Setup, Stages, Watcher,
        WorldState,
    },
};

/// An error is a failed call of the engine, which ends the replay.
pub(crate) trait Check {
    /// Judges one event of the replay.
    fn observe(&mut self, _: &Event<'_>, _: &mut Context<'_>) -> Called<()> {
        Ok(())
    }

    /// Runs the log again, once the replay is over.
    fn conclude(&mut self, _: &mut RerunContext<'_>) -> Called<()> {
        Ok(())
    }
}

/// What a check may use during the replay.
pub(crate) struct Context<'a> {
    pub engine: &'a Engine,
    pub setup: &'a Setup,
    pub state: &'a WorldState,
    pub mirror: &'a Mirror,
    pub stages: &'a mut Stages,
    pub out: &'a mut Findings,
}

impl<'a> Context<'a> {
    pub(crate) fn declared(&self) -> &'a Declaration {
        self.engine.declaration()
    }

    /// The engine's own tolerance on distances.
    pub(crate) fn slack(&self) -> f64 {
        self.declared().tolerance.distance
    }

    pub(crate) fn chunk_size(&self) -> i64 {
        self.setup.grid().size()
    }

    /// What the mesher reads of a chunk, as the field has it now.
    pub(crate) fn samples_of(&mut self, chunk: Chunk) -> Called<Samples> {
        self.stages.field.samples(self.setup.samples(chunk, self.stages.halo))
    }

    /// What a mesher that has seen nothing else makes of those.
    pub(crate) fn fresh_mesh(&self, chunk: Chunk, samples: &Samples) -> Called<Mesh> {
        (self.engine.mesher)(self.setup)?.mesh(chunk, samples)
    }
}

/// What a check may use after it.
pub(crate) struct RerunContext<'a> {
    pub engine: &'a Engine,
    pub setup: &'a Setup,
    pub mirror: &'a Mirror,
    /// Of the log's own run.
    pub digests: Option<Digests>,
    pub rerun: &'a dyn Rerun,
    pub out: &'a mut Findings,
    /// Runs a variation of the log under the checks that need no second run, up to a line.
    pub check_run: fn(&RerunContext<'_>, &Setup, Lines<'_>, u64) -> Called<CheckedRun>,
}

impl RerunContext<'_> {
    /// Runs a variation of the log, of which `how` says how it differs. Gives the log's own digests and its.
    pub(crate) fn run_again(
        &mut self,
        setup: &Setup,
        log: Lines<'_>,
        how: &str,
        mut watch: impl FnMut(LogPosition, &Event<'_>),
    ) -> Called<Option<(Digests, Digests)>> {
        // A crash is then reported where this run has come to.
        let end = std::mem::replace(&mut self.out.at, LogPosition::START);
        self.out.variation = Some(how.to_owned());
        let digests = self.rerun.run(setup, log, &mut |line, event, _| {
            self.out.at.follow(line, event);
            watch(self.out.at, event);
            Ok(())
        })?;
        self.out.at = end;
        if self.digests.and(digests).is_none() {
            self.out.sampled("a run that exceeded a replay limit is not compared");
        }
        Ok(self.digests.zip(digests))
    }
}

/// What the direct checks find in a variation. They name a place and values, where a comparison of two runs can
/// only say that they differ.
pub(crate) struct CheckedRun {
    pub cause: Option<Violation>,
    pub waived: Vec<Effect>,
}

/// The operations of a log, each with its line.
pub(crate) type Lines<'a> = &'a mut dyn Iterator<Item = (u64, Op)>;

/// Starts fresh instances of the engine.
pub(crate) trait Rerun {
    fn start(&self, setup: &Setup) -> Called<Box<dyn Instance + '_>>;

    /// Whether no more runs are wanted, given whether any violation has been found.
    fn is_over(&self, violated: bool) -> bool;

    /// No settle is implied. `None` if the run met one of replay's limits.
    fn run(&self, setup: &Setup, log: Lines<'_>, watch: Watcher<'_>) -> Called<Option<Digests>> {
        let (mut instance, mut last) = (self.start(setup)?, 1);
        for (line, op) in log {
            if self.is_over(false) || instance.apply(line, &op, watch)?.is_err() {
                return Ok(None);
            }
            last = line;
        }
        instance.finish(last, watch)
    }
}
