//! The results of one run in their order, for comparing with another of the same log.

use super::position::LogPosition;
use crate::stage::{
    Event, Setup,
    results::{Location, ResultKind, Results},
};

/// So many entries keep their result in words too. That covers any log short enough to read.
const DESCRIBED: usize = 1 << 13;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Moment {
    pub line: u64,
    pub frame: u64,
    pub kind: ResultKind,
}

pub(crate) struct Entry {
    pub moment: Moment,
    pub op: &'static str,
    pub location: Location,
    pub hash: u64,
    pub words: Option<Box<str>>,
}

pub(crate) struct Trace<'a> {
    results: Results,
    /// The entries of an earlier run that this one has yet to repeat.
    pub expected: &'a [Entry],
    /// Those from the first that is no repeat. A second run keeps only that one.
    pub entries: Vec<Entry>,
    is_second: bool,
}

impl<'a> Trace<'a> {
    pub(crate) fn new(setup: &Setup, earlier: Option<&'a Trace<'_>>) -> Self {
        let results = Results::quick(setup, earlier.map(|trace| &trace.results));
        let expected = earlier.map_or(&[][..], |trace| &trace.entries);
        Self { results, expected, entries: Vec::new(), is_second: earlier.is_some() }
    }

    pub(crate) fn record(&mut self, LogPosition { line, op, frame }: LogPosition, event: &Event<'_>) {
        let Self { results, expected, entries, is_second } = self;
        results.of_event(event, &mut |kind, location, hash, words| {
            let moment = Moment { line, frame, kind };
            match expected {
                _ if *is_second && !entries.is_empty() => {}
                [next, rest @ ..] if (next.moment, next.location, next.hash) == (moment, location, hash) => {
                    *expected = rest
                }
                _ => {
                    let words = (entries.len() < DESCRIBED).then(|| words().into());
                    entries.push(Entry { moment, op, location, hash, words });
                }
            }
        });
    }
}
