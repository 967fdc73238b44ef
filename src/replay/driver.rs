//! The one driver of every engine, in a log's own run and in any other.

use std::{
    cell::RefCell,
    hint::black_box,
    sync::{Arc, Once},
};

use super::{Replay, whole::WholeRun};
use crate::{
    check::Rerun,
    log::{Answer, Op, Ray, Refused},
    pipeline::{DigestCache, World},
    space::Region,
    stage::{
        Called, Cause, Digests, Engine, Event, Instance, LimitError, Look, Occasion, Setup, Stage, Watcher,
    },
};

pub(super) struct Driver<'a> {
    /// The engine's stages, or else the reference's if those run beside it.
    pub world: Option<World>,
    whole: Option<WholeRun>,
    has_begun: bool,
    /// Whether the next operation is the settle that ends the log.
    pub is_ending: bool,
    digests: &'a RefCell<DigestCache>,
}

impl Driver<'_> {
    /// Whether the engine has no work pending that could change its answers. Stages never have any behind the log's back.
    pub(super) fn is_settled(&self) -> bool {
        self.whole.as_ref().is_none_or(|whole| whole.settled)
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
}

impl Runs<'_> {
    /// `is_judged` has the reference run beside a whole engine, for the checks to hold that to.
    pub(super) fn driver(&self, setup: &Setup, is_judged: bool) -> Called<Driver<'_>> {
        let engine = &self.replay.engine;
        let start = |engine: &Engine| World::start(engine, setup.clone());
        let (whole, world) = match &engine.whole {
            Some(make) => (
                Some(WholeRun::start(make, engine, setup)?),
                is_judged.then(|| start(&engine.counterpart())).transpose()?,
            ),
            None => (None, Some(start(engine)?)),
        };
        Ok(Driver { world, whole, has_begun: false, is_ending: false, digests: &self.digests })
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
    fn apply(&mut self, line: u64, op: &Op, watch: Watcher<'_>) -> Called<Result<Answer, LimitError>> {
        let (Some(whole), Some(world)) = (&mut self.whole, &mut self.world) else {
            return match (&mut self.whole, &mut self.world) {
                (_, Some(world)) => world.observe(op, &mut |event, stages| watch(line, event, stages)),
                (Some(whole), _) if op.is_run() => whole.apply(op, &Answer::default()).map(Ok),
                _ => Ok(Ok(Answer::default())),
            };
        };
        if !std::mem::replace(&mut self.has_begun, true) {
            watch(line, &Event::Shows(whole.shows()?), world.stages())?;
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
        watch(line, &Event::Finished, world.stages())?;
        self.whole.is_none().then(|| world.digests_with(&mut self.digests.borrow_mut())).transpose()
    }
}
