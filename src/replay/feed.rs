//! A log's own run: what the report keeps of it, and what ends it early.

use std::{collections::VecDeque, iter::Peekable};

use super::{Answered, Error, ErrorKind, Gap, GapKind, Records, Replay, Report, driver::Driver};
use crate::{
    admit,
    check::CheckSet,
    log::{Answer, Class, Op, clipped, printable},
    stage::{Called, Event, FORESEEN, Failure, Instance, LimitError, Setup, Stages, Watcher},
};

/// So many of the queries that a whole engine was asked too early are asked again at the end.
const ASKED_AGAIN: usize = 64;
/// No more operations are read ahead once they hold so much.
const FORESEEN_BYTES: usize = 1 << 22;

/// Why a run ends before its log does.
#[derive(Debug, thiserror::Error)]
pub(super) enum Halt {
    #[error(transparent)]
    Error(#[from] Error),
    #[error(transparent)]
    Failed(#[from] Box<Failure>),
}

pub(super) struct Feed<'a> {
    pub replay: &'a Replay,
    pub check_set: &'a mut CheckSet,
    pub report: &'a mut Report,
    pub watch: Watcher<'a>,
    /// If set, it gets every answer, and the report keeps only the first few.
    pub answers: Option<&'a mut dyn FnMut(&Answered)>,
}

impl Feed<'_> {
    pub(super) fn run(
        mut self,
        setup: &Setup,
        driver: &mut Driver<'_>,
        records: Records<'_>,
    ) -> Result<(), Halt> {
        let (mut last, mut early) = (1, VecDeque::new());
        let mut records = records.peekable();
        let mut foreseen = VecDeque::new();
        loop {
            if foreseen.is_empty() && driver.batches() {
                foreseen = self.foresee(setup, driver, &mut records);
            }
            let Some(record) = foreseen.pop_front().map(Ok).or_else(|| records.next()) else { break };
            let (line, mut op) = record?;
            if let Op::Tool(tool) = &mut op {
                let is_own = self.report.whole && self.replay.engine.declaration().has_tool(&tool.name);
                if let Some(Ok((_, Op::Write(result)))) = records.peek() {
                    self.report.ops += 1;
                    // Any other engine gets the `write` alone.
                    if !is_own {
                        continue;
                    }
                    // The engine is not sent it, and so cannot be held to refusing it.
                    tool.result = admit::base(result).is_ok().then(|| result.clone().into());
                    records.next();
                } else if !is_own {
                    let name = printable(&clipped(&tool.name, 80));
                    let message =
                        format!("a `tool` with no `write` after it, such as `{name}` here, changes nothing");
                    self.warn(GapKind::Custom, line, &message);
                }
            }
            if let Some(needs) = self.replay.engine.declaration().lacks(&op, &setup.hexes()) {
                return Err(self.error(line, ErrorKind::Undeclared(needs)));
            }
            let op = self.replay.engine.declaration().as_sent(op, setup);
            last = line;
            self.report.ops += 1;
            let held = 2 * size_of_val(&self.report.answers[..])
                + self.report.listed_bytes
                + self.check_set.bytes_with(&op);
            if let Some(world) = &mut driver.world {
                world.set_external_bytes(held as u64)?.map_err(|limit| self.error(line, limit.into()))?;
            }
            let answer = self.step(driver, line, &op)?;
            if op.is_query() || answer.refusal().is_some() {
                self.keep(Answered { line, op: op.name(), answer })?;
            }
            if op.class() == Class::SceneQuery && !driver.is_settled() {
                early.truncate(ASKED_AGAIN - 1);
                early.push_front(op);
            }
            if self.replay.is_over(self.check_set.any_violation()) {
                return Ok(());
            }
        }
        driver.is_ending = true;
        self.step(driver, last, &Op::Settle)?;
        self.check_set.out.again = true;
        early.iter().for_each(|op| driver.foresee(op));
        early.iter().try_for_each(|op| self.step(driver, last, op).map(drop))?;
        self.check_set.out.again = false;
        let digests = driver.finish(last, &mut |line, event, stages| self.observe(line, event, stages))?;
        self.report.finished = !self.replay.is_over(self.check_set.any_violation());
        self.report.digests =
            digests.or_else(|| self.check_set.digests_of_whole()).filter(|_| self.report.finished);
        Ok(())
    }

    /// Takes the next operations, as far as it is sure that each is sent as it stands.
    fn foresee(
        &self,
        setup: &Setup,
        driver: &mut Driver<'_>,
        records: &mut Peekable<Records<'_>>,
    ) -> VecDeque<(u64, Op)> {
        let declared = self.replay.engine.declaration();
        let is_plain = |op: &Op| !matches!(op, Op::Tool(_)) && declared.lacks(op, &setup.hexes()).is_none();
        let (mut foreseen, mut bytes) = (VecDeque::new(), 0);
        while foreseen.len() < FORESEEN
            && bytes < FORESEEN_BYTES
            && let Some(Ok((line, op))) =
                records.next_if(|next| next.as_ref().is_ok_and(|(_, op)| is_plain(op)))
        {
            bytes += op.bytes();
            driver.foresee(&declared.as_sent(op.clone(), setup));
            foreseen.push_back((line, op));
        }
        foreseen
    }

    fn step(&mut self, driver: &mut Driver<'_>, line: u64, op: &Op) -> Result<Answer, Halt> {
        let answer = driver.apply(line, op, &mut |line, event, stages| {
            match (event, op) {
                (Event::Stalled(_), _) => {
                    self.warn(GapKind::Stalled, line, "a settle was given up with work still pending")
                }
                (Event::Customized { taken: false }, Op::Custom(custom)) if !self.report.whole => {
                    let name = printable(&clipped(&custom.name, 80));
                    let message = format!("`custom` operations, such as `{name}` here, are passed over");
                    self.warn(GapKind::Custom, line, &message);
                }
                _ => {}
            }
            self.observe(line, event, stages)
        })?;
        answer.map_err(|limit| self.error(line, limit.into()))
    }

    fn observe(&mut self, line: u64, event: &Event<'_>, stages: &mut Stages) -> Called<()> {
        (self.watch)(line, event, stages)?;
        self.check_set.observe(line, event, stages)
    }

    /// Of the first gap of each kind.
    fn warn(&mut self, kind: GapKind, line: u64, message: &str) {
        if self.report.gaps.iter().all(|gap| gap.kind != kind) {
            self.report.warnings.push(format!("{}:{line}: {message}", printable(&self.report.log)));
            self.report.gaps.push(Gap::new(kind, line, message));
        }
    }

    fn keep(&mut self, answered: Answered) -> Result<(), Halt> {
        if let Some(take) = &mut self.answers {
            take(&answered);
            if self.report.answers.len() >= Report::FIRST_ANSWERS {
                self.report.diverted += 1;
                return Ok(());
            }
        }
        let (line, most) = (answered.line, self.replay.engine.allowance.memory / 8);
        self.report.listed_bytes = self.report.listed_bytes.saturating_add(answered.answer.list_bytes());
        self.report.answers.push(answered);
        if self.report.listed_bytes as u64 > most {
            Err(self.error(line, LimitError::Answers(most).into()))
        } else {
            Ok(())
        }
    }

    fn error(&self, line: u64, kind: ErrorKind) -> Halt {
        Error::at(&self.report.log, line, kind).into()
    }
}
