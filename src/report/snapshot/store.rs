//! A folder of snapshots, in insta's format.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs, io,
    path::{Path, PathBuf},
};

use itertools::Itertools;

use super::{FORMAT, change};
use crate::{
    log::Reader,
    replay::Replay,
    report::files::{self, Destination, shown},
};

const HEADER: &str = "---\nsource: redig\n---\n";

/// What is written.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mode {
    Check,
    /// `.snap.new` files, for `cargo insta review`.
    Pending,
    Update,
}

pub(crate) enum Outcome {
    Same,
    Changed {
        stored: String,
        now: String,
    },
    Missing,
    Orphaned,
    /// What an update did.
    Written(&'static str),
    Error(String),
}

/// One log, or one snapshot without a log.
pub(crate) struct Case {
    pub name: String,
    pub outcome: Outcome,
    pub warnings: Vec<String>,
}

impl Case {
    /// What is wrong or was done, on one line, and then the rows that changed.
    pub(crate) fn text(&self, colour: bool) -> [String; 2] {
        let headline = match &self.outcome {
            Outcome::Changed { stored, now } => {
                return [
                    format!("first changed {}", change::first(stored, now)),
                    change::rows(stored, now, colour),
                ];
            }
            Outcome::Same => "as stored",
            Outcome::Missing => "it has no snapshot",
            Outcome::Orphaned => "no log has this snapshot",
            Outcome::Written(done) => done,
            Outcome::Error(problem) => problem,
        };
        [headline.to_owned(), String::new()]
    }

    pub(crate) fn differs(&self) -> bool {
        matches!(self.outcome, Outcome::Changed { .. } | Outcome::Missing | Outcome::Orphaned)
    }
}

/// A log's path below the folder that was named, without its extension, and with insta's `__` between its parts.
fn name(argument: &Path, log: &Path) -> String {
    let below = log.strip_prefix(argument).ok().filter(|below| !below.as_os_str().is_empty());
    let below = below.unwrap_or_else(|| Path::new(log.file_name().unwrap_or_default()));
    below.with_extension("").iter().map(|part| part.to_string_lossy()).join("__")
}

/// The body of a stored snapshot, if there is one. Git may have changed its line ends, and an editor its last.
fn stored(path: &Path) -> Result<Option<String>, String> {
    let text = match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        read => {
            String::from_utf8_lossy(&read.map_err(|error| format!("cannot read {}: {error}", shown(path)))?)
                .replace("\r\n", "\n")
        }
    };
    let text = text.trim_start_matches('\u{feff}');
    let body = text
        .strip_prefix("---")
        .and_then(|rest| rest.split_once("\n---\n"))
        .map_or(text, |(_, body)| body)
        .trim();
    match body.lines().next() {
        Some(first) if first != FORMAT && first.starts_with(FORMAT.trim_end_matches('1')) => {
            Err(format!("{}: this snapshot has a newer format: use a newer redig", shown(path)))
        }
        _ => Ok(Some(format!("{body}\n"))),
    }
}

fn remove(path: &Path) -> Result<(), String> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => {
            Err(format!("cannot remove {}: {error}", shown(path)))
        }
        _ => Ok(()),
    }
}

pub(crate) struct Store<'a> {
    pub folder: &'a Path,
    pub mode: Mode,
    /// Called for each log.
    pub replay: &'a dyn Fn() -> Replay,
}

impl Store<'_> {
    /// Shows `each` every log, and then every orphan. Those are only looked for when a folder of logs is named: single
    /// files may be a few of many.
    pub(crate) fn compare(&self, arguments: &[PathBuf], each: &mut dyn FnMut(Case)) {
        let (mut taken, mut complete) = (BTreeMap::<String, PathBuf>::new(), true);
        let mut names = BTreeSet::new();
        for (argument, log) in arguments
            .iter()
            .flat_map(|argument| files::expand(argument).into_iter().map(move |log| (argument, log)))
        {
            complete &= log.as_ref().is_ok_and(|log| log.exists());
            let (title, mut warnings) = (shown(log.as_deref().unwrap_or(argument)), Vec::new());
            let outcome = log.and_then(|log| {
                let name = name(argument, &log);
                names.insert(format!("{name}.snap"));
                // Some file systems do not tell letter case apart.
                match taken.insert(name.to_lowercase(), log.clone()) {
                    _ if log == Path::new("-") => {
                        Err("a snapshot is named after its log, and standard input has no name".to_owned())
                    }
                    Some(other) if other != log => {
                        Err(format!("{} and {title} would share one snapshot: rename one", shown(&other)))
                    }
                    _ => self.compare_log(&log, &name, &mut warnings),
                }
            });
            each(Case { name: title, outcome: outcome.unwrap_or_else(Outcome::Error), warnings });
        }
        if !(complete && arguments.iter().any(|argument| argument.is_dir())) {
            return;
        }
        let files =
            fs::read_dir(self.folder).into_iter().flatten().flatten().map(|file| file.file_name()).sorted();
        for file in files.filter(|file| {
            Path::new(file).extension() == Some("snap".as_ref()) && !names.contains(&*file.to_string_lossy())
        }) {
            let path = self.folder.join(file);
            // Another tool's snapshot is never removed.
            let outcome = if self.mode == Mode::Update
                && stored(&path).is_ok_and(|body| body.is_some_and(|body| body.starts_with(FORMAT)))
            {
                remove(&path).map_or_else(Outcome::Error, |()| {
                    Outcome::Written("removed, since no log has this snapshot")
                })
            } else {
                Outcome::Orphaned
            };
            each(Case { name: shown(&path), outcome, warnings: Vec::new() });
        }
    }

    fn compare_log(&self, log: &Path, name: &str, warnings: &mut Vec<String>) -> Result<Outcome, String> {
        let taken = Reader::open(log).map_err(Into::into).and_then(|log| super::take(&(self.replay)(), log));
        let (now, report) = taken.map_err(|error| error.to_string())?;
        *warnings = report.warnings;
        let [path, pending] =
            ["snap", "snap.new"].map(|extension| self.folder.join(format!("{name}.{extension}")));
        let outcome = match stored(&path)? {
            None => Outcome::Missing,
            Some(stored) if stored == now => Outcome::Same,
            Some(stored) => Outcome::Changed { stored, now: now.clone() },
        };
        let write = |path: &Path| {
            fs::create_dir_all(self.folder)
                .map_err(|error| format!("cannot make the folder {}: {error}", shown(self.folder)))?;
            Destination::new(path, [log])?.write(&format!("{HEADER}{now}"))
        };
        match (self.mode, &outcome) {
            (Mode::Check, _) => Ok(outcome),
            (_, Outcome::Same) => remove(&pending).map(|()| outcome),
            (Mode::Pending, _) => write(&pending).map(|()| outcome),
            (Mode::Update, Outcome::Missing) => {
                write(&path).and_then(|()| remove(&pending)).map(|()| Outcome::Written("stored"))
            }
            (Mode::Update, _) => {
                write(&path).and_then(|()| remove(&pending)).map(|()| Outcome::Written("updated"))
            }
        }
    }
}
