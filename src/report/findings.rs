//! The folder in which a campaign keeps its findings.

use std::{
    fs,
    path::{Path, PathBuf},
};

use super::{
    FileError,
    campaign::log,
    files::{Destination, make_folder},
    folders::Listing,
};
use crate::{campaign::Finding, log::Op, shrink::Shrunk};

/// Where a finding is kept.
pub(crate) struct Kept {
    pub path: PathBuf,
    /// The folder of the logs that must be replayed before it, if it needs any.
    pub earlier: Option<PathBuf>,
    pub written: Result<(), FileError>,
}

pub(crate) struct Folder<'a> {
    path: &'a Path,
    is_shrinking: bool,
    /// The file that holds the whole log meanwhile, unless that was there before.
    whole: Option<PathBuf>,
}

fn write(path: &Path, ops: &[Op]) -> Result<(), FileError> {
    make_folder(path.parent().unwrap_or(path))?;
    Destination::new(path, &[])?.write(&log(ops))
}

/// Its name sorts before the log's own, so a replay of the whole folder has them in order.
fn earlier_folder(finding: &Path) -> PathBuf {
    let stem = finding.file_stem().unwrap_or_default().to_string_lossy();
    finding.with_file_name(format!("{stem}-earlier"))
}

/// The logs directly in a folder, each with those that must be replayed before it.
pub(crate) fn stored_in(folder: &Path) -> Vec<(PathBuf, Vec<PathBuf>)> {
    let logs = |folder: &Path| Listing::of_folders(folder, |_| false).logs.into_iter().flatten();
    logs(folder).map(|path| (path.clone(), logs(&earlier_folder(&path)).collect())).collect()
}

impl<'a> Folder<'a> {
    pub(crate) fn new(path: &'a Path) -> Self {
        Self { path, is_shrinking: false, whole: None }
    }

    /// Named by its content, so that no finding replaces another, and the same one from two shards is one file.
    fn place(&self, Shrunk { log: ops, violation, .. }: &Shrunk) -> PathBuf {
        let sum = crc32fast::hash(log(ops).as_bytes());
        self.path.join(format!("{}-{}-{sum:08x}.jsonl", violation.invariant, violation.stage))
    }

    /// Shown each step of shrinking, it writes the first: an engine in this process may abort in the next.
    pub(crate) fn keep_whole(&mut self, best: &Shrunk) {
        if !std::mem::replace(&mut self.is_shrinking, true) {
            let path = self.place(best);
            // If this fails, so will the shrunk log, which says so.
            self.whole = (!path.exists() && write(&path, &best.log).is_ok()).then_some(path);
        }
    }

    /// Writes the shrunk log in its place.
    pub(crate) fn keep(&mut self, finding: &Finding) -> Kept {
        self.is_shrinking = false;
        let path = self.place(&finding.shrunk);
        let earlier = earlier_folder(&path);
        let written = write(&path, &finding.shrunk.log).and_then(|()| {
            let mut logs = (1..).zip(&finding.earlier_logs);
            logs.try_for_each(|(number, log)| write(&earlier.join(format!("{number:04}.jsonl")), log))
        });
        if let Some(whole) = self.whole.take().filter(|whole| written.is_ok() && *whole != path) {
            // One that stays is a failing log like any other.
            let _ = fs::remove_file(whole);
        }
        Kept { path, earlier: (!finding.earlier_logs.is_empty()).then_some(earlier), written }
    }
}
