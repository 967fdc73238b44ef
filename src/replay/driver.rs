//! The one driver of every engine, in a log's own run and in any other.

use std::{
    cell::{Cell, RefCell},
    hint::black_box,
    sync::{Arc, Once},
};

use super::{Replay, whole::WholeRun};
use crate::{
    check::Rerun,
    log::{Answer, Op, Ray, Refused},
    pipeline::{DigestCache, Stats, World},
    space::Region,
    stage::{
        Called, Cause, Digests, Engine, Event, Instance, LimitError, Look, Occasion, Setup, Shows, Stage,
        Totals, Watcher,
    },
};

pub(super) struct Driver<'a> {
    /// The engine's stages, or else the reference's if those run beside it.
    pub world: Option<World>,
    whole: Option<WholeRun>,
    /// Whether the next operation is the settle that ends the log.
    pub is_ending: bool,
    runs: &'a Runs<'a>,
}

impl Driver<'_> {
    /// Whether the engine has no work pending that could change its answers. Stages never have any behind the log's back.
    pub(super) fn is_settled(&self) -> bool {
        self.whole.as_ref().is_none_or(|whole| whole.settled)
    }

    /// Whether it gains by being told of the operations to come.
    pub(super) fn batches(&self) -> bool {
        self.whole.as_ref().is_some_and(WholeRun::batches)
    }
}

/// As much of a ray as decides between two answers to it.
fn up_to_the_hits(ray: Ray, answers: [&Answer; 2]) -> Ray {
    let distances = answers.map(|answer| answer.distance.filter(|distance| distance.is_finite()));
    match distances {
        [Some(given), right] => ray.max(ray.max.min(given.max(right.unwrap_or(0.0)) + 0.5)),
        [None, _] => ray,
    }
}

/// Starts the runs of one log.
pub(super) struct Runs<'a> {
    pub replay: &'a Replay,
    pub digests: RefCell<DigestCache>,
    /// What a whole engine shows, once the log's own run has asked.
    pub shows: Cell<Option<Shows>>,
}

impl Runs<'_> {
    /// `is_judged` has the reference run beside a whole engine, for the checks to hold that to.
    pub(super) fn driver(&self, setup: &Setup, is_judged: bool) -> Called<Driver<'_>> {
        let engine = &self.replay.engine;
        let start = |engine: &Engine| World::start(engine, setup.clone());
        let (whole, world) = match &engine.whole {
            Some(make) => (
                Some(WholeRun::start(make, engine, setup, self.shows.get())?),
                is_judged.then(|| start(&engine.counterpart())).transpose()?,
            ),
            None => (None, Some(start(engine)?)),
        };
        Ok(Driver { world, whole, is_ending: false, runs: self })
    }
}

impl Rerun for Runs<'_> {
    fn start(&self, setup: &Setup) -> Called<Box<dyn Instance + '_>> {
        // glibc hands the heap back after each run, and faults it in again for the next. Once it has seen a large
        // block freed, it keeps twice that much.
        static KEEP_HEAP: Once = Once::new();
        KEEP_HEAP.call_once(|| _ = black_box(&mut Vec::<u8>::new()).try_reserve(30 << 20));
        Ok(Box::new(self.driver(setup, false)?))
    }

    fn is_over(&self, violated: bool) -> bool {
        self.replay.is_over(violated)
    }
}

impl Instance for Driver<'_> {
    fn foresee(&mut self, op: &Op) {
        if let Some(whole) = self.whole.as_mut().filter(|_| op.is_run()) {
            whole.foresee(op);
        }
    }

    fn foresee_look(&mut self, regions: &[Region]) {
        if let Some(whole) = &mut self.whole {
            whole.foresee_look(regions);
        }
    }

    fn apply(&mut self, line: u64, op: &Op, watch: Watcher<'_>) -> Called<Result<Answer, LimitError>> {
        let (Some(whole), Some(world)) = (&mut self.whole, &mut self.world) else {
            return match (&mut self.whole, &mut self.world) {
                (_, Some(world)) => world.observe(op, &mut |event, stages| watch(line, event, stages)),
                (Some(whole), _) if op.is_run() => whole.apply(op, &Answer::default()).map(Ok),
                _ => Ok(Ok(Answer::default())),
            };
        };
        if self.runs.shows.get().is_none() {
            let shows = whole.shows()?;
            self.runs.shows.set(Some(shows));
            watch(line, &Event::Shows(shows), world.stages())?;
        }
        let mut cast = None;
        let right = world.observe(op, &mut |event, stages| {
            if let Event::Cast { ray, .. } | Event::CastCubes { ray, .. } = event {
                cast = Some(**ray);
            }
            watch(line, event, stages)
        })?;
        let right = match right {
            Ok(right) if op.is_run() => right,
            other => return Ok(other),
        };
        let mut answer = whole.apply(op, &right)?;
        answer.refused = answer.refused.or(right.refused.map(|_| Refused::No));
        let cast = cast.map(|ray| up_to_the_hits(ray, [&answer, &right]));
        if let Some(look) = whole.look_after(op, std::mem::take(&mut self.is_ending), cast)? {
            watch(line, &Event::Looked(&Arc::new(look)), world.stages())?;
        }
        let event = Event::Answered { op, answer: &answer, right: &right, settled: whole.settled };
        watch(line, &event, world.stages())?;
        Ok(Ok(answer))
    }

    fn look(&mut self, regions: &[Region]) -> Called<Look> {
        let whole = self.whole.as_mut().ok_or_else(|| Cause::Unsupported.of(Stage::Engine, "whole.read"))?;
        whole.look(Occasion::End, regions)
    }

    fn finish(&mut self, line: u64, watch: Watcher<'_>) -> Called<Option<Digests>> {
        let Some(world) = &mut self.world else { return Ok(None) };
        let &Stats { frames, applied, refused, counts, jobs, longest_wait, .. } = world.stats();
        let longest_wait = longest_wait.map(|wait| (wait.frames, wait.chunk));
        let totals = Totals { frames, applied, refused, counts, jobs, longest_wait };
        watch(line, &Event::Counted(&totals), world.stages())?;
        watch(line, &Event::Finished, world.stages())?;
        self.whole.is_none().then(|| world.digests_with(&mut self.runs.digests.borrow_mut())).transpose()
    }
}
