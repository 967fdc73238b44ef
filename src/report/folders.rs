//! Finding the logs in a folder.

use std::{
    collections::BTreeSet,
    fs::File,
    io::{BufRead, BufReader, Read},
    path::{Path, PathBuf},
};

use walkdir::{DirEntry, WalkDir};

use super::{FileError, count, shown};
use crate::log::{Encoding, Reader, listed};

/// How the names end of what redig itself writes beside logs, and of what editors leave there.
const REPORTS: [&str; 4] = [".html", ".xml", ".snap", ".snap.new"];
const BACKUPS: [&str; 3] = ["~", ".bak", ".orig"];
/// How much of a file is looked through for a line of a log.
const START: u64 = 64 << 10;

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

fn ends_in(path: &Path, endings: &[&str]) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    endings.iter().any(|ending| name.ends_with(ending))
}

/// A path without its `.gz`.
pub(super) fn unpacked(path: &Path) -> PathBuf {
    if has_extension(path, "gz") { path.with_extension("") } else { path.to_owned() }
}

pub(super) fn is_named_as_log(path: &Path) -> bool {
    Encoding::of_name(&unpacked(path)).is_some()
}

/// Whether a file holds an operation, or is a binary log, however damaged the rest is.
pub(super) fn holds_an_operation(path: &Path) -> bool {
    let opens = |mut reader: Reader<'_>| reader.next().is_some_and(|record| record.is_ok());
    let any_line = |file: File| {
        let mut lines = BufReader::new(file.take(START)).split(b'\n').map_while(Result::ok);
        lines.any(|line| {
            line.starts_with(b"\x89REDIG") || (line.starts_with(b"{") && opens(Reader::new(&line[..], "")))
        })
    };
    Reader::open(path).is_ok_and(opens) || File::open(path).is_ok_and(any_line)
}

/// Readers go by content, so a folder does too. A damaged log is a log, and gets its error. But Markdown quotes logs,
/// and a fuzzer's corpus holds inputs that it has rejected, so those count only if they read to their end.
pub(super) fn is_log(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    let is_hash = name.len() >= 12 && name.iter().all(u8::is_ascii_hexdigit);
    // A pipe or a device would block, but a broken link is worth its error.
    if is_named_as_log(path) {
        path.is_file() || !path.exists()
    } else if !path.is_file() || is_unrelated(path) || ends_in(path, &BACKUPS) {
        false
    } else if has_extension(path, "md") || is_hash {
        Reader::open(path).is_ok_and(|mut log| log.all(|record| record.is_ok()) && log.cut_off().is_none())
    } else {
        holds_an_operation(path)
    }
}

fn is_hidden(name: &std::ffi::OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}

/// Whether nobody would take it for a log.
fn is_unrelated(path: &Path) -> bool {
    path.file_name().is_some_and(is_hidden) || ends_in(path, &REPORTS)
}

/// All but folders in `folder` and below it, in order of name, through links but each folder once. `enters` chooses
/// among the folders.
pub(super) fn walk(
    folder: &Path,
    enters: impl Fn(&Path) -> bool,
) -> impl Iterator<Item = Result<PathBuf, FileError>> {
    let root = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
    let mut outside = BTreeSet::new();
    // A folder within the root is reached by its own name.
    let mut is_new = move |entry: &DirEntry| match entry.path().canonicalize() {
        Ok(real) if real.starts_with(&root) => !entry.path_is_symlink() && outside.insert(real),
        Ok(real) => outside.insert(real),
        Err(_) => true,
    };
    let wanted = move |entry: &DirEntry| {
        entry.depth() == 0 || !entry.file_type().is_dir() || (enters(entry.path()) && is_new(entry))
    };
    let entries =
        WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(wanted);
    entries.filter_map(move |entry| match entry {
        Ok(entry) => (!entry.file_type().is_dir()).then(|| Ok(entry.into_path())),
        Err(error) if error.loop_ancestor().is_some() => None,
        Err(error) => match error.path().filter(|path| path.is_symlink() && !path.exists()) {
            Some(broken) => Some(Ok(broken.to_owned())),
            None => {
                let path = error.path().unwrap_or(folder).to_owned();
                Some(Err(FileError::io("read", &path, error.into_io_error()?)))
            }
        },
    })
}

/// What an argument stands for.
#[derive(Default)]
pub(crate) struct Listing {
    pub logs: Vec<Result<PathBuf, FileError>>,
    /// The files that are no logs.
    pub others: Vec<PathBuf>,
}

impl Listing {
    /// The logs in a folder and below it, in order of name.
    pub(crate) fn of_folder(folder: &Path) -> Self {
        Self::of_folders(folder, |_| true)
    }

    /// The same, but only below it in the folders that `enters` chooses.
    pub(super) fn of_folders(folder: &Path, enters: impl Fn(&Path) -> bool) -> Self {
        let mut listing = Self::default();
        for file in walk(folder, enters) {
            let Ok(path) = &file else {
                listing.logs.push(file);
                continue;
            };
            // Such as `.git`, where only a name makes a log.
            let in_hidden = path.strip_prefix(folder).is_ok_and(|below| below.iter().any(is_hidden));
            if (!in_hidden || is_named_as_log(path)) && is_log(path) {
                listing.logs.push(file);
            } else if !in_hidden && !is_unrelated(path) {
                listing.others.push(path.clone());
            }
        }
        listing
    }

    pub(crate) fn paths(&self) -> impl Iterator<Item = &Path> {
        self.logs.iter().flatten().map(PathBuf::as_path)
    }

    /// The argument itself, or for a folder its logs, of which there must be some.
    pub(crate) fn new(argument: &Path) -> Self {
        if argument == "-" || !argument.is_dir() {
            return Self { logs: vec![Ok(argument.to_owned())], others: Vec::new() };
        }
        let mut listing = Self::of_folder(argument);
        if listing.logs.is_empty() {
            let problem = "the folder contains no .jsonl or .redig file, and no other log";
            listing.logs.push(Err(FileError::unfit(argument, problem)));
            listing.others.clear();
        }
        listing
    }
}

/// A line on the files that were not replayed, if there are any.
pub(crate) fn passed_over<'a>(others: impl IntoIterator<Item = &'a PathBuf>) -> Option<String> {
    let others = Vec::from_iter(others.into_iter().map(|path| shown(path)));
    let files = count(others.len() as u64, "file");
    let line = format!("skipped {files} that cannot be read as a log: {}", listed(&others, 8));
    (!others.is_empty()).then_some(line)
}
