//! Feeds a log to a [`World`] and its events to the checks, and makes the [`Report`].

mod report;

use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

pub use report::{Answered, Report};

use crate::{
    check::{Bench, Invariant, Lines, Rerun, Watcher},
    log::{Op, ReadError, Reader, Sequence, printable},
    pipeline::{LimitError, World},
    stage::{Digests, Engine, Event, Observer, Setup, watch},
};

/// A log could not be replayed. A violation is no error: it is in the [`Report`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// It could not be read.
    #[error(transparent)]
    Read(#[from] ReadError),
    /// An operation may not stand where it does, such as a second `world`.
    #[error("{log}:{line}: {message}")]
    #[non_exhaustive]
    Misplaced {
        /// The log's name.
        log: String,
        /// The operation's place, counting from 1.
        line: u64,
        /// What is wrong.
        message: String,
    },
    /// An operation asks for more than a replay may use.
    #[error("{log}:{line}: {limit}")]
    #[non_exhaustive]
    Limit {
        /// The log's name.
        log: String,
        /// The operation's line.
        line: u64,
        /// The limit that it met.
        limit: LimitError,
    },
}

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
type Watch<'a> = &'a mut dyn FnMut(&Event<'_>);

impl Replay {
    /// Replays on these stages.
    #[must_use]
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine, ..self }
    }

    /// Runs only these checks. A stage's panic is reported whatever they are.
    #[must_use]
    pub fn checks(self, checks: &[Invariant]) -> Self {
        Self { checks: checks.to_vec(), ..self }
    }

    /// Takes the log to end with this line.
    #[must_use]
    pub fn until(self, line: u64) -> Self {
        Self { until: line, ..self }
    }

    /// Ends each replay with the operation that gives its first violation, or that is running when `stop` is set.
    pub(crate) fn hasty(self, stop: Arc<AtomicBool>) -> Self {
        Self { stop: Some(stop), ..self }
    }

    /// Replays a log as it is read.
    pub fn run(&self, mut reader: Reader<'_>) -> Result<Report, Error> {
        let name = reader.name().to_owned();
        let mut records = reader.by_ref().map(|record| Ok(record.map(|record| (record.line, record.op))?));
        let mut report = self.replay(&name, &mut records, &mut |_| {})?;
        report.warnings.extend(reader.warning());
        Ok(report)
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
        watch: Watch<'_>,
    ) -> Result<Report, Error> {
        let mut sequence = Sequence::default();
        let mut records = (1..).zip(ops).map(|(line, op)| match sequence.accept(&op) {
            Ok(()) => Ok((line, op)),
            Err(problem) => Err(Error::Misplaced { log: printable(name), line, message: problem.message }),
        });
        self.replay(name, &mut records, watch)
    }

    fn replay(&self, name: &str, records: Records<'_>, watch: Watch<'_>) -> Result<Report, Error> {
        // What is wrong past `until` is no more this replay's business than the operations there.
        let line_of = |record: &Result<(u64, Op), Error>| match record {
            Ok((line, _)) | Err(Error::Misplaced { line, .. } | Error::Limit { line, .. }) => *line,
            Err(Error::Read(error)) => error.line().unwrap_or(0),
        };
        let mut records = records.take_while(|record| line_of(record) <= self.until).peekable();
        let mut report = Report::new(name);
        while records.next_if(|record| matches!(record, Ok((_, Op::Note(_))))).is_some() {
            report.ops += 1;
        }
        let setup = match records.peek() {
            Some(Ok((_, Op::World(header)))) => {
                Setup::new((**header).clone()).expect("the sequence has accepted this world")
            }
            _ => Setup::default(),
        };

        let (mut bench, mut world) = (Bench::new(&self.engine, &setup, &self.checks), None);
        let outcome = watch::catch(|| {
            self.feed(
                world.insert(World::new(&self.engine, setup)),
                &mut records,
                &mut bench,
                &mut report,
                watch,
            )
        });
        report.stats = world.as_ref().map(|world| world.stats().clone()).unwrap_or_default();
        drop(world);
        match outcome {
            Ok(Ok(None)) => {}
            Ok(Ok(Some(digests))) => {
                report.digests = Some(digests);
                bench.conclude(digests, self);
            }
            // A fault can drive a replay into a limit, and is then the better story.
            Ok(Err(error @ Error::Limit { .. })) if bench.any_violation() => {
                report.warnings.push(format!("the replay stopped: {error}"))
            }
            Ok(Err(error)) => return Err(error),
            Err(crash) => bench.crashed(crash),
        }
        if report.stats.stalls > 0 {
            report
                .warnings
                .push(format!("{}: a settle was given up with work still pending", printable(name)));
        }
        (report.checks, report.violations) = bench.results(report.digests.is_none());
        Ok(report)
    }

    /// Gives no digests if the replay is over before its end.
    fn feed(
        &self,
        world: &mut World,
        records: Records<'_>,
        bench: &mut Bench,
        report: &mut Report,
        watch: Watch<'_>,
    ) -> Result<Option<Digests>, Error> {
        let log = printable(&report.log);
        let (mut last, mut warned, mut answer_bytes) = (1, false, 0);
        for record in records {
            let (line, op) = record?;
            (last, report.ops) = (line, report.ops + 1);
            let answer = world.observe(&op, &mut |event, stages| {
                watch(event);
                bench.observe(line, event, stages)
            });
            let answer = answer.map_err(|limit| Error::Limit { log: log.clone(), line, limit })?;
            if op.is_query() || answer.refusal().is_some() {
                answer_bytes +=
                    report.answers.push_mut(Answered { line, op: op.name(), answer }).list_bytes();
                if answer_bytes > LimitError::MAX_ANSWER_BYTES {
                    return Err(Error::Limit { log, line, limit: LimitError::Answers });
                }
            }
            if let (Op::Custom(custom), false) = (&op, warned) {
                warned = true;
                report.warnings.push(format!(
                    "{log}:{line}: `custom` operations, such as `{}` here, are passed over",
                    printable(&custom.name)
                ));
            }
            if self.is_over(bench.any_violation()) {
                return Ok(None);
            }
        }
        let see: Observer<'_> = &mut |event, stages| {
            watch(event);
            bench.observe(last, event, stages)
        };
        world.observe(&Op::Settle, see).map_err(|limit| Error::Limit { log, line: last, limit })?;
        world.finish(see);
        Ok((!self.is_over(bench.any_violation())).then(|| world.digests()))
    }
}

impl Rerun for Replay {
    fn is_over(&self, violated: bool) -> bool {
        self.stop.as_ref().is_some_and(|stop| violated || stop.load(Ordering::Relaxed))
    }

    fn run(&self, setup: &Setup, log: Lines<'_>, watch: Watcher<'_>) -> Option<Digests> {
        let (mut world, mut last) = (World::new(&self.engine, setup.clone()), 1);
        for (line, op) in log {
            last = Some(line).filter(|_| !self.is_over(false))?;
            world.observe(&op, &mut |event, stages| watch(line, event, stages)).ok()?;
        }
        world.finish(&mut |event, stages| watch(last, event, stages));
        Some(world.digests())
    }
}
