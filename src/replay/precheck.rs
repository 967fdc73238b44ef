//! Reading ahead, so that a log of huge brushes is refused before the first of them has cost seconds.

use std::collections::VecDeque;

use super::{Error, Records};
use crate::{
    log::{MAX_RECORD_BYTES, Op},
    pipeline::Forecast,
};

const AHEAD: usize = 1024;

/// The same records, unless those within sight are sure to meet the limit on work. Then that error comes at once.
pub(super) struct WorkPrecheck<'a> {
    name: &'a str,
    records: Option<Records<'a>>,
    forecast: Forecast,
    ahead: VecDeque<Result<(u64, Op), Error>>,
    bytes: usize,
}

impl<'a> WorkPrecheck<'a> {
    pub(super) fn new(name: &'a str, records: Records<'a>, forecast: Forecast) -> Self {
        Self { name, records: Some(records), forecast, ahead: VecDeque::new(), bytes: 0 }
    }
}

impl Iterator for WorkPrecheck<'_> {
    type Item = Result<(u64, Op), Error>;

    fn next(&mut self) -> Option<Self::Item> {
        while self.ahead.len() < AHEAD && self.bytes < MAX_RECORD_BYTES {
            let record = self.records.as_mut().and_then(Iterator::next);
            let Some(Ok((line, op))) = &record else {
                self.records = None;
                self.ahead.extend(record);
                break;
            };
            if let Err(limit) = self.forecast.take(op) {
                (self.records, self.ahead) = (None, VecDeque::new());
                return Some(Err(Error::at(self.name, *line, limit.into())));
            }
            self.bytes += op.bytes();
            self.ahead.extend(record);
        }
        let next = self.ahead.pop_front()?;
        self.bytes -= next.as_ref().map_or(0, |(_, op)| op.bytes());
        Some(next)
    }
}
