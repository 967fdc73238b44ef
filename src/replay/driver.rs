//! The one driver of every engine, in a log's own run and in any other.

use std::{cell::RefCell, hint::black_box, sync::Once};

use super::Replay;
use crate::{
    check::Rerun,
    log::{Answer, Class, Op, Refused},
    pipeline::{DigestCache, World},
    stage::{Called, Digests, Engine, Event, Instance, LimitError, Setup, Watcher, calls::WholeCalls},
};

pub(super) struct Driver<'a> {
    /// The engine's stages, or else the reference's if those run beside it.
    pub world: Option<World>,
    whole: Option<Box<dyn WholeCalls>>,
    /// Whether the engine has no work pending that could change its answers. Stages never do so behind the log's back.
    pub settled: bool,
    digests: &'a RefCell<DigestCache>,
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
            Some(make) => (Some(make(setup)?), is_judged.then(|| start(&engine.counterpart())).transpose()?),
            None => (None, Some(start(engine)?)),
        };
        Ok(Driver { world, whole, settled: true, digests: &self.digests })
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
        let right = match &mut self.world {
            Some(world) => world.observe(op, &mut |event, stages| watch(line, event, stages))?,
            None => Ok(Answer::default()),
        };
        let (Ok(right), Some(whole)) = (&right, self.whole.as_mut().filter(|_| op.is_run())) else {
            return Ok(right);
        };
        let mut answer = whole.apply(op)?;
        answer.refused = answer.refused.or(right.refused.map(|_| Refused::No));
        self.settled = match op.class() {
            Class::Edit | Class::Field | Class::Chunks | Class::Object => {
                self.settled && matches!(op, Op::Limits(_))
            }
            Class::Schedule => self.settled || *op == Op::Settle,
            Class::FieldQuery | Class::SceneQuery | Class::World | Class::Remark => self.settled,
        };
        if let Some(world) = &mut self.world {
            let event = Event::Answered { op, answer: &answer, right, settled: self.settled };
            watch(line, &event, world.stages())?;
        }
        Ok(Ok(answer))
    }

    fn finish(&mut self, line: u64, watch: Watcher<'_>) -> Called<Option<Digests>> {
        let Some(world) = &mut self.world else { return Ok(None) };
        watch(line, &Event::Finished, world.stages())?;
        self.whole.is_none().then(|| world.digests_with(&mut self.digests.borrow_mut())).transpose()
    }
}
