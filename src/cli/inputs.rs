//! From arguments to logs.

use std::{
    io,
    path::{Path, PathBuf},
};

use walkdir::WalkDir;

use crate::log::{Encoding, ReadError, Reader, printable};

pub(super) fn shown(path: &Path) -> String {
    printable(&path.display().to_string())
}

/// The argument itself, or for a folder the logs in it and below it, in order of name.
pub(super) fn expand(argument: &Path) -> Vec<Result<PathBuf, String>> {
    if argument == "-" || !argument.is_dir() {
        return vec![Ok(argument.to_owned())];
    }
    let entries = WalkDir::new(argument).sort_by_file_name().into_iter();
    let paths = entries
        .map(|entry| entry.map(walkdir::DirEntry::into_path).map_err(|error| printable(&error.to_string())));
    // A pipe or a device with a log's name would block, but a broken link is worth its error.
    let is_log = |path: &PathBuf| Encoding::of_name(path).is_some() && (path.is_file() || !path.exists());
    let logs: Vec<_> = paths.filter(|path| path.as_ref().map_or(true, is_log)).collect();
    if logs.is_empty() {
        vec![Err(format!("{}: the folder holds no .jsonl or .redig file", shown(argument)))]
    } else {
        logs
    }
}

pub(super) fn open(path: &Path) -> Result<Reader<'static>, ReadError> {
    if path == "-" { Ok(Reader::new(io::stdin().lock(), "-")) } else { Reader::open(path) }
}
