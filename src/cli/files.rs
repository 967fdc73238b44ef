//! Writing logs to files, each whole or not at all.

use std::{
    fs::File,
    io::{self, BufWriter},
    path::Path,
};

use tempfile::NamedTempFile;

use super::inputs::shown;
use crate::log::{Encoding, Op, Writer};

/// A place to which a log can be written.
pub(super) struct Target<'a> {
    path: &'a Path,
    encoding: Encoding,
    terse: bool,
}

impl<'a> Target<'a> {
    /// Finds what is wrong with the place before any work is spent on filling it.
    pub(super) fn new(path: &'a Path, input: Option<&Path>) -> Result<Self, String> {
        let encoding = Encoding::of_name(path)
            .ok_or_else(|| format!("{}: the output's name must end in .jsonl or .redig", shown(path)))?;
        let input = input.and_then(|input| input.canonicalize().ok());
        if input.is_some() && input == path.canonicalize().ok() {
            return Err(format!("{}: the output would replace the input", shown(path)));
        }
        let target = Self { path, encoding, terse: false };
        if path.is_dir() {
            return Err(target.failed(io::ErrorKind::IsADirectory.into()));
        }
        target.temporary().map(|_| target)
    }

    /// For a log that people will read.
    pub(super) fn terse(self) -> Self {
        Self { terse: true, ..self }
    }

    fn failed(&self, error: io::Error) -> String {
        format!("cannot write {}: {error}", shown(self.path))
    }

    fn temporary(&self) -> Result<NamedTempFile, String> {
        let folder =
            self.path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        // Created as any file is, so that it gets the user's usual permissions.
        let file = tempfile::Builder::new().prefix(".redig").make_in(folder, |path| File::create_new(path));
        file.map_err(|error| self.failed(error))
    }

    pub(super) fn write(&self, ops: impl IntoIterator<Item = Result<Op, String>>) -> Result<(), String> {
        let (file, failed) = (self.temporary()?, |error| self.failed(error));
        let mut writer = Writer::new(BufWriter::new(file.as_file()), self.encoding).map_err(failed)?;
        if self.terse {
            writer = writer.terse();
        }
        for op in ops {
            writer.write(&op?).map_err(failed)?;
        }
        writer.finish().and_then(|_| file.as_file().sync_all()).map_err(failed)?;
        file.persist(self.path).map(drop).map_err(|error| failed(error.error))
    }
}
