//! Why a log could not be replayed.

use crate::{log::ReadError, pipeline::LimitError};

/// A log could not be replayed. A violation is no error: it is in the [`Report`](super::Report).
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
    /// An operation needs what the engine does not declare.
    #[error("{log}:{line}: the engine does not declare {needs}")]
    #[non_exhaustive]
    Undeclared {
        /// The log's name.
        log: String,
        /// The operation's line.
        line: u64,
        /// What it needs.
        needs: String,
    },
    /// The engine cannot be started, or what it declares is impossible or untrue.
    #[error("{log}:{line}: {message}")]
    #[non_exhaustive]
    Engine {
        /// The log's name.
        log: String,
        /// The line that had been reached.
        line: u64,
        /// What is wrong.
        message: String,
    },
}

impl Error {
    /// The line that it is about, or 0 for the whole file.
    pub(super) fn line(&self) -> u64 {
        match self {
            Error::Read(error) => error.line().unwrap_or(0),
            Error::Misplaced { line, .. }
            | Error::Limit { line, .. }
            | Error::Undeclared { line, .. }
            | Error::Engine { line, .. } => *line,
        }
    }

    /// The same error, of a log whose operations lie on other lines.
    #[cfg(feature = "cli")]
    pub(crate) fn relined(mut self, line_of: impl Fn(u64) -> u64) -> Self {
        match &mut self {
            Error::Read(_) => {}
            Error::Misplaced { line, .. }
            | Error::Limit { line, .. }
            | Error::Undeclared { line, .. }
            | Error::Engine { line, .. } => *line = line_of(*line),
        }
        self
    }
}
