//! Why a log could not be replayed.

use crate::{
    log::{ReadError, printable},
    stage::LimitError,
};

/// A log could not be replayed. A violation is no error: it is in the [`Report`](super::Report).
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// It could not be read.
    #[error(transparent)]
    Read(#[from] ReadError),
    /// It could not be run past a line.
    #[error("{log}:{line}: {kind}")]
    #[non_exhaustive]
    At {
        /// The log's name.
        log: String,
        /// Counting from 1.
        line: u64,
        /// Why not.
        kind: ErrorKind,
    },
}

/// Why a log could not be run past a line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The operation may not stand where it does, such as a second `world`.
    #[error("{0}")]
    Misplaced(String),
    /// It asks for more than a replay may use.
    #[error(transparent)]
    Limit(#[from] LimitError),
    /// It needs this, which the engine does not declare.
    #[error("the engine does not declare support for {0}")]
    Undeclared(String),
    /// The engine cannot be started, or what it declares is impossible or untrue.
    #[error("{0}")]
    Engine(String),
}

impl Error {
    pub(crate) fn at(log: &str, line: u64, kind: ErrorKind) -> Self {
        Error::At { log: printable(log), line, kind }
    }

    /// The line that it is about, or 0 for the whole file.
    pub(super) fn line(&self) -> u64 {
        match self {
            Error::Read(error) => error.line().unwrap_or(0),
            Error::At { line, .. } => *line,
        }
    }

    pub(crate) fn is_limit(&self) -> bool {
        matches!(self, Error::At { kind: ErrorKind::Limit(_), .. })
    }
}
