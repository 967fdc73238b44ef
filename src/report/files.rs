//! Finding logs in folders, and writing files whole or not at all.

use std::{
    fs::File,
    io::{self, Write},
    path::{Path, PathBuf},
};

use tempfile::NamedTempFile;
use walkdir::WalkDir;

use crate::log::{Encoding, printable};

pub(crate) fn shown(path: &Path) -> String {
    printable(&path.display().to_string())
}

/// The logs in a folder and below it, in order of name.
pub(crate) fn logs_in(folder: &Path) -> Vec<Result<PathBuf, String>> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter();
    let paths = entries
        .map(|entry| entry.map(walkdir::DirEntry::into_path).map_err(|error| printable(&error.to_string())));
    // A pipe or a device with a log's name would block, but a broken link is worth its error.
    let is_log = |path: &PathBuf| Encoding::of_name(path).is_some() && (path.is_file() || !path.exists());
    paths.filter(|path| path.as_ref().map_or(true, is_log)).collect()
}

/// The argument itself, or for a folder its logs, of which there must be some.
pub(crate) fn expand(argument: &Path) -> Vec<Result<PathBuf, String>> {
    if argument == "-" || !argument.is_dir() {
        return vec![Ok(argument.to_owned())];
    }
    let logs = logs_in(argument);
    if logs.is_empty() {
        vec![Err(format!("{}: the folder holds no .jsonl or .redig file", shown(argument)))]
    } else {
        logs
    }
}

/// A place to which a file can be written.
pub(crate) struct Destination<'a>(&'a Path);

impl<'a> Destination<'a> {
    /// Finds what is wrong with the place before any work is spent on filling it.
    pub(crate) fn new<'b>(
        path: &'a Path,
        inputs: impl IntoIterator<Item = &'b Path>,
    ) -> Result<Self, String> {
        if let Ok(real) = path.canonicalize()
            && inputs.into_iter().any(|input| input.canonicalize().is_ok_and(|input| input == real))
        {
            return Err(format!("{}: the output would replace the input", shown(path)));
        }
        let place = Self(path);
        if path.is_dir() {
            return Err(place.failed(io::ErrorKind::IsADirectory.into()));
        }
        place.temporary().map(|_| place)
    }

    pub(crate) fn failed(&self, error: io::Error) -> String {
        format!("cannot write {}: {error}", shown(self.0))
    }

    fn temporary(&self) -> Result<NamedTempFile, String> {
        let folder =
            self.0.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        // Created as any file is, so that it gets the user's usual permissions.
        let file = tempfile::Builder::new().prefix(".redig").make_in(folder, |path| File::create_new(path));
        file.map_err(|error| self.failed(error))
    }

    pub(crate) fn fill(&self, fill: impl FnOnce(&File) -> Result<(), String>) -> Result<(), String> {
        let file = self.temporary()?;
        fill(file.as_file())?;
        file.as_file().sync_all().map_err(|error| self.failed(error))?;
        file.persist(self.0).map(drop).map_err(|error| self.failed(error.error))
    }

    pub(crate) fn write(&self, text: &str) -> Result<(), String> {
        self.fill(|mut file| file.write_all(text.as_bytes()).map_err(|error| self.failed(error)))
    }
}
