//! What goes wrong with files and folders.

use std::{
    fmt::Display,
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use crate::{log::printable, replay};

pub(crate) fn shown(path: &Path) -> String {
    printable(&path.display().to_string())
}

#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum FileError {
    #[error("cannot {action} {}: {cause}", shown(path))]
    Io { action: &'static str, path: PathBuf, cause: Arc<io::Error> },
    /// It is not what it is named for, or using it would lose something.
    #[error("{}: {problem}", shown(path))]
    Unfit { path: PathBuf, problem: String },
    #[error(transparent)]
    Replay(#[from] replay::Error),
}

impl FileError {
    pub(crate) fn io(action: &'static str, path: &Path, cause: io::Error) -> Self {
        Self::Io { action, path: path.to_owned(), cause: cause.into() }
    }

    pub(crate) fn unfit(path: &Path, problem: impl Display) -> Self {
        Self::Unfit { path: path.to_owned(), problem: problem.to_string() }
    }
}
