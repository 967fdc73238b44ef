//! Feeds a log to an engine and its events to the checks, and makes the [`Report`].

mod confirm;
mod driver;
mod error;
mod feed;
mod gap;
mod precheck;
mod report;
mod whole;

use std::{
    cell::Cell,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

pub(crate) use confirm::confirmed;
pub use error::{Error, ErrorKind};
pub use gap::{Gap, GapKind};
pub use report::{Answered, Report, Verdict};

use self::{
    driver::Runs,
    feed::{Feed, Halt},
    precheck::WorkPrecheck,
};
use crate::{
    check::{CheckSet, Invariant, Rule, Unable},
    log::{Op, Reader, Record, Sequence, setters},
    pipeline::{DigestCache, Forecast},
    reference::surface,
    stage::{Called, Declaration, Engine, Event, Role, Setup, Stages, Surface, Watcher},
};

/// How to replay logs: on which stages, and under which checks. The default is the reference, under all.
///
/// ```
/// use redig::{check::Invariant, fault::Fault, log::{Block, Op}, replay::Replay, space::Region};
///
/// let log = [Op::Load(Region::new([0, 0, 0], [31, 15, 15])), Op::Settle, Block::new([16, 5, 3], true).into()];
/// assert!(Replay::default().run_ops("border", log.clone())?.passed());
///
/// let faulty = Replay::default().engine("mark-skips-neighbour".parse::<Fault>()?.engine());
/// let violation = &faulty.run_ops("border", log)?.violations[0];
/// assert_eq!((violation.invariant, violation.line), (Invariant::Marking, 3));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Replay {
    engine: Engine,
    checks: Vec<Invariant>,
    until: u64,
    /// Set for a replay that is wanted only for its first violation.
    stop: Option<Arc<AtomicBool>>,
}

impl Default for Replay {
    fn default() -> Self {
        Self { engine: Engine::reference(), checks: Invariant::ALL.to_vec(), until: u64::MAX, stop: None }
    }
}

type Records<'a> = &'a mut dyn Iterator<Item = Result<(u64, Op), Error>>;

type Answers<'a> = Option<&'a mut dyn FnMut(&Answered)>;

/// A watcher that asks nothing of the stages.
pub(crate) fn passive(
    mut watch: impl FnMut(u64, &Event<'_>),
) -> impl FnMut(u64, &Event<'_>, &mut Stages) -> Called<()> {
    move |line, event, _| {
        watch(line, event);
        Ok(())
    }
}

setters!(Replay {
    /// Logs are replayed on its stages.
    engine: Engine,
    /// Only these run. A crash is reported whatever they are.
    checks: &[Invariant],
    /// The log is taken to end with this line.
    until: u64,
});

impl Replay {
    /// Replays on the plain reference instead, within the same limits.
    pub(crate) fn on_reference(self) -> Self {
        Self { engine: Engine { allowance: self.engine.allowance, ..Engine::reference() }, ..self }
    }

    /// Ends each replay with the operation that gives its first violation, or that is running when `stop` is set.
    pub(crate) fn stop_at_first_violation(self, stop: Arc<AtomicBool>) -> Self {
        Self { stop: Some(stop), ..self }
    }

    /// Replays a log as it is read.
    pub fn run(&self, reader: Reader<'_>) -> Result<Report, Error> {
        self.run_reader(reader, &mut |_, _| {}, None)
    }

    /// As `run`, showing `watch` the events of the log's own run. If `answers` takes all the answers, the report keeps
    /// only the first few, and memory does not grow with the queries.
    pub(crate) fn run_reader(
        &self,
        mut reader: Reader<'_>,
        watch: &mut dyn FnMut(u64, &Event<'_>),
        answers: Answers<'_>,
    ) -> Result<Report, Error> {
        let name = reader.name().to_owned();
        let mut records = reader.by_ref().map(|record| Ok(record.map(|record| (record.line, record.op))?));
        let mut report = self.replay(&name, &mut records, &mut passive(watch), answers)?;
        report.warnings.extend(reader.warning());
        report.end_with(Gap::at_the_end(&reader, self.until));
        Ok(report)
    }

    /// For what a reader has given.
    pub(crate) fn run_records(
        &self,
        name: &str,
        log: &[Record],
        watch: Watcher<'_>,
    ) -> Result<Report, Error> {
        self.replay(name, &mut log.iter().map(|record| Ok((record.line, record.op.clone()))), watch, None)
    }

    /// Whether to go no further, given whether any violation has been found.
    fn is_over(&self, violated: bool) -> bool {
        self.stop.as_ref().is_some_and(|stop| violated || stop.load(Ordering::Relaxed))
    }

    pub(crate) fn declaration(&self) -> &Declaration {
        self.engine.declaration()
    }

    pub(crate) fn has_every_check(&self) -> bool {
        Invariant::ALL.iter().all(|check| self.checks.contains(check))
    }

    pub(crate) fn is_remote(&self) -> bool {
        self.engine.host.is_some()
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.engine.whole.is_some()
    }

    /// Replays operations, which count as lines from 1.
    pub fn run_ops(&self, name: &str, ops: impl IntoIterator<Item = Op>) -> Result<Report, Error> {
        self.run_watched(name, ops, &mut |_| {})
    }

    /// As `run_ops`, showing `watch` the events of the log's own run.
    pub(crate) fn run_watched(
        &self,
        name: &str,
        ops: impl IntoIterator<Item = Op>,
        watch: &mut dyn FnMut(&Event<'_>),
    ) -> Result<Report, Error> {
        let mut sequence = Sequence::default();
        let mut records = (1..).zip(ops).map(|(line, op)| match sequence.accept(&op) {
            Ok(()) => Ok((line, op)),
            Err(problem) => Err(Error::at(name, line, ErrorKind::Misplaced(problem.message))),
        });
        self.replay(name, &mut records, &mut passive(|_, event| watch(event)), None)
    }

    fn replay(
        &self,
        name: &str,
        records: Records<'_>,
        watch: Watcher<'_>,
        answers: Answers<'_>,
    ) -> Result<Report, Error> {
        // What is wrong past `until` is no more this replay's business than the operations there.
        let line_of =
            |record: &Result<(u64, Op), Error>| record.as_ref().map_or_else(Error::line, |(line, _)| *line);
        let left_out = Cell::new(false);
        let mut records = records.take_while(|record| {
            left_out.set(line_of(record) > self.until);
            !left_out.get()
        });
        let mut records =
            WorkPrecheck::new(name, &mut records, Forecast::new(self.engine.allowance.work)).peekable();
        let declared = self.engine.declaration();
        let mut report = Report {
            log: name.to_owned(),
            tolerance: declared.tolerance,
            whole: self.is_whole(),
            ..Report::default()
        };
        while records.next_if(|record| matches!(record, Ok((_, Op::Note(_))))).is_some() {
            report.ops += 1;
        }
        let setup = match records.peek() {
            Some(Ok((_, Op::World(header)))) => {
                Setup::new((**header).clone()).expect("the sequence has accepted this world")
            }
            _ => Setup::default(),
        };

        let line = records.peek().map_or(1, line_of);
        let rules = validate(&self.engine).map_err(|kind| Error::at(name, line, kind))?;
        if let Some(needs) =
            declared.lacks_world(setup.header()).filter(|_| !matches!(records.peek(), Some(Err(_))))
        {
            return Err(Error::at(name, line, ErrorKind::Undeclared(needs)));
        }
        let mut checks =
            CheckSet::new(&self.engine, &setup, &self.checks, rules, surface::of(declared).oracle);
        let runs = Runs {
            replay: self,
            digests: DigestCache::new(self.checks.iter().any(|check| check.reruns())).into(),
            shows: Cell::new(None),
        };
        let outcome = runs.driver(&setup, true).map_err(Halt::from).and_then(|mut driver| {
            let answers = answers.map(|take| take as _);
            let feed = Feed { replay: self, check_set: &mut checks, report: &mut report, watch, answers };
            let outcome = feed.run(&setup, &mut driver, &mut records);
            report.stats = driver.world.map(|world| world.stats().clone()).unwrap_or_default();
            outcome
        });
        let concluded = outcome.and_then(|()| {
            if report.finished { Ok(checks.conclude(report.digests, &runs)?) } else { Ok(()) }
        });
        match concluded {
            Ok(()) => {}
            // Report the violation, not the limit that it caused.
            Err(Halt::Error(error))
                if error.is_limit() && (checks.any_violation() || !checks.out.waived.is_empty()) =>
            {
                report.warnings.push(format!("the replay stopped: {error}"));
            }
            Err(Halt::Error(error)) => return Err(error),
            Err(Halt::Failed(failure)) => {
                let recorded = checks.crashed(*failure);
                recorded
                    .map_err(|Unable(why)| Error::at(name, checks.out.at.line, ErrorKind::Engine(why)))?;
            }
        }
        let findings = checks.results(!report.finished);
        report.take(findings);
        if left_out.get() {
            report.gaps.push(Gap::until(self.until));
        }
        Ok(report)
    }
}

/// An engine's waivers, or why no log can be replayed on it.
pub(crate) fn validate(engine: &Engine) -> Result<Vec<Rule>, ErrorKind> {
    let declared = engine.declaration();
    if let Some(problem) = declared.problem() {
        return Err(ErrorKind::Engine(format!("the engine's declaration is invalid: {problem}")));
    }
    if declared.surface == Surface::Smooth && engine.own.contains(&Role::Mesher) {
        let problem = "only a whole engine may declare the surface \"smooth\": a mesher must declare \
             \"marching_cubes\" or \"dual\"";
        return Err(ErrorKind::Engine(format!("the engine's declaration is invalid: {problem}")));
    }
    let rules: Result<_, _> = declared.waivers.iter().map(Rule::new).collect();
    rules.map_err(|problem| ErrorKind::Engine(problem.to_string()))
}
