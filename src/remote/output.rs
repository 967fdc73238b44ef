//! Parting what an engine writes into its replies and its logging.

use std::{
    collections::VecDeque,
    io::{BufRead, BufReader, ErrorKind, Read},
    sync::{Arc, Mutex, PoisonError},
};

/// Above the largest list of chunks and the largest mesh.
pub(super) const MAX_LINE: usize = 256 << 20;
const TAIL_LINES: usize = 20;
const TAIL_WIDTH: usize = 400;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

/// The end of an engine's standard error and logging.
#[derive(Clone, Default)]
pub(super) struct Tail(Arc<Mutex<VecDeque<String>>>);

impl Tail {
    fn with<R>(&self, change: impl FnOnce(&mut VecDeque<String>) -> R) -> R {
        change(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }

    fn push(&self, line: &[u8]) {
        let text = String::from_utf8_lossy(line).trim_end().to_owned();
        if !text.is_empty() {
            self.with(|lines| {
                lines.push_back(text);
                lines.drain(..lines.len().saturating_sub(TAIL_LINES));
            });
        }
    }

    pub(super) fn take(&self) -> Vec<String> {
        self.with(|lines| lines.drain(..).collect())
    }
}

/// What one read has come to.
pub(super) enum Step {
    Reply(Vec<u8>),
    /// Logging, or a part of a line.
    More,
    Silence,
    Closed,
}

pub(super) struct Output<R> {
    pub pipe: BufReader<R>,
    line: Vec<u8>,
    /// Whether a line that starts with `{` is a reply.
    has_replies: bool,
    tail: Tail,
}

impl<R: Read> Output<R> {
    pub(super) fn new(pipe: R, has_replies: bool, tail: Tail) -> Self {
        Self { pipe: BufReader::with_capacity(1 << 16, pipe), line: Vec::new(), has_replies, tail }
    }

    /// Reads at most once, and to the end of at most one line.
    pub(super) fn step(&mut self) -> Step {
        let bytes = match self.pipe.fill_buf() {
            Ok(bytes) => bytes,
            Err(error) if error.kind() == ErrorKind::TimedOut => return Step::Silence,
            Err(error) if error.kind() == ErrorKind::Interrupted => return Step::More,
            Err(_) => &[],
        };
        let newline = memchr::memchr(b'\n', bytes);
        let length = newline.map_or(bytes.len(), |at| at + 1);
        self.line.extend_from_slice(&bytes[..length.min(MAX_LINE - self.line.len())]);
        self.pipe.consume(length);
        if self.line.starts_with(BYTE_ORDER_MARK) {
            self.line.drain(..BYTE_ORDER_MARK.len());
        }
        if !(self.has_replies && self.line.starts_with(b"{")) {
            self.line.truncate(TAIL_WIDTH);
            if newline.is_some() || length == 0 {
                self.tail.push(&std::mem::take(&mut self.line));
            }
        } else if newline.is_some() || self.line.len() == MAX_LINE {
            return Step::Reply(std::mem::take(&mut self.line));
        }
        // A line that the engine's death has cut is no reply.
        if length == 0 { Step::Closed } else { Step::More }
    }
}
