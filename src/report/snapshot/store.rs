//! A folder of snapshots.

use std::{
    cell::OnceCell,
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
};

use super::{
    Taken, change,
    file::{self, Stored},
    naming::{self, Naming, Origin, Origins},
};
use crate::{
    log::Reader,
    replay::{self, Replay, Report, Verdict, confirmed},
    report::{
        FileError, count,
        files::make_folder,
        folders::Listing,
        shown,
        text::{after_earlier_logs, caveats},
    },
    space::cast,
};

/// What is written.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mode {
    Check,
    /// `.snap.new` files, for review.
    Pending,
    Update,
    /// Those files become the snapshots, and nothing is compared.
    Accept,
}

pub(crate) enum Outcome {
    Same,
    /// What is stored, and what the replay gives now.
    Changed(String, String),
    Missing,
    /// With a log elsewhere that it may be of.
    Orphaned(Option<String>),
    /// What an update did.
    Written(&'static str),
    Error(FileError),
}

/// One log, or one snapshot without a log.
pub(crate) struct Case {
    pub name: String,
    pub outcome: Outcome,
    /// Of the replay, if there was one.
    pub report: Option<Report>,
}

impl Case {
    fn without_replay(path: &Path, outcome: Result<Outcome, FileError>) -> Self {
        Self { name: shown(path), outcome: outcome.unwrap_or_else(Outcome::Error), report: None }
    }

    /// What is wrong or was done, on one line.
    pub(crate) fn headline(&self) -> String {
        let headline = match &self.outcome {
            Outcome::Changed(stored, now) => &format!("first changed {}", change::first(stored, now)),
            Outcome::Same => "unchanged",
            Outcome::Missing => "it has no snapshot",
            Outcome::Orphaned(None) => "this snapshot has no log",
            Outcome::Orphaned(Some(log)) => {
                &format!("none of these logs has this snapshot. It may belong to {log}, so it is not removed")
            }
            Outcome::Written(done) => done,
            Outcome::Error(problem) => &problem.to_string(),
        };
        headline.to_owned()
    }

    /// The rows that changed.
    pub(crate) fn changes(&self, colour: bool) -> String {
        let Outcome::Changed(stored, now) = &self.outcome else { return String::new() };
        change::rows(stored, now, colour)
    }

    /// All that is to be said of it, which is nothing if it is as stored and its replay has no caveats.
    pub(crate) fn text(&self, colour: bool) -> String {
        let caveats = self.report.as_ref().map(caveats).unwrap_or_default();
        if matches!(self.outcome, Outcome::Same) && caveats.is_empty() {
            return caveats;
        }
        format!("{}: {}\n{}{caveats}", self.name, self.headline(), self.changes(colour))
    }

    pub(crate) fn is_incomplete(&self) -> bool {
        self.report.as_ref().is_some_and(|report| report.verdict() == Verdict::Incomplete)
    }

    pub(crate) fn differs(&self) -> bool {
        matches!(self.outcome, Outcome::Changed(..) | Outcome::Missing | Outcome::Orphaned(_))
    }
}

pub(crate) struct Store<'a> {
    pub folder: &'a Path,
    pub mode: Mode,
    /// Called for each log.
    pub replay: &'a dyn Fn() -> Replay,
}

/// A log, and the name of its snapshot.
struct Entry<'a> {
    log: &'a Path,
    name: String,
    /// Another log that the snapshot of that name is of, and that gets no snapshot of its own in this run.
    owner: Option<&'a Path>,
}

fn take(replay: &Replay, log: &Path) -> Result<Taken, FileError> {
    Ok(super::take(replay, Reader::open(log).map_err(replay::Error::from)?)?)
}

fn is_among(log: &Path, real: &BTreeSet<PathBuf>) -> bool {
    log.canonicalize().is_ok_and(|log| real.contains(&log))
}

impl Store<'_> {
    fn path(&self, name: &str, extension: &str) -> PathBuf {
        self.folder.join(format!("{name}.{extension}"))
    }

    /// Of the files with that ending.
    fn names(&self, ending: &str) -> BTreeSet<String> {
        let files = fs::read_dir(self.folder).into_iter().flatten().flatten();
        files
            .filter_map(|file| Some(file.file_name().to_string_lossy().strip_suffix(ending)?.to_owned()))
            .collect()
    }

    fn gives(&self, log: &Path, name: &str) -> bool {
        let stored = Stored::own(&self.path(name, "snap"));
        stored.is_some_and(|stored| take(&(self.replay)(), log).is_ok_and(|now| now.matches(&stored.body)))
    }

    fn origins(&self) -> Origins {
        let endings = if self.mode == Mode::Accept { &["snap.new", "snap"][..] } else { &["snap"] };
        let origin = |name: String, extension: &str| {
            let input_file = Stored::own(&self.path(&name, extension)).and_then(|stored| stored.input_file);
            (name, Origin::new(self.folder, input_file.as_deref()))
        };
        let named = |ending: &'static &str| {
            self.names(&format!(".{ending}")).into_iter().map(|name| origin(name, ending))
        };
        endings.iter().flat_map(named).collect()
    }

    /// Shows `each` every log, and then every orphan. Those are only looked for when a folder of logs is named: single
    /// files may be a few of many.
    pub(crate) fn compare(&self, arguments: &[(&Path, Listing)], each: &mut dyn FnMut(Case)) {
        let stored = self.origins();
        let gives = |log: &Path, name: &str| self.gives(log, name);
        let namings =
            Vec::from_iter(arguments.iter().map(|(argument, _)| Naming::new(argument, &stored, &gives)));
        let logs = || arguments.iter().flat_map(|(_, listing)| &listing.logs);
        let named = BTreeSet::from_iter(logs().flatten().filter_map(|log| log.canonicalize().ok()));
        let complete = logs().all(|log| log.as_ref().is_ok_and(|log| log.exists()));
        let folders = Vec::from_iter(namings.iter().filter(|naming| complete && naming.argument.is_dir()));
        if !folders.is_empty()
            && self.mode != Mode::Check
            && !namings.iter().any(Naming::fits)
            && let Some(problem) = self.strangers(&stored, &named)
        {
            stored.keys().for_each(|name| _ = file::reference(&self.path(name, "snap")));
            return each(Case::without_replay(self.folder, Err(problem)));
        }

        let mut names = BTreeSet::new();
        let mut replayed = Vec::new();
        let mut taken = BTreeMap::new();
        for ((argument, listing), naming) in arguments.iter().zip(&namings) {
            for log in &listing.logs {
                let log = match log {
                    Ok(log) => log,
                    Err(problem) => {
                        each(Case::without_replay(argument, Err(problem.clone())));
                        continue;
                    }
                };
                let name = naming.name(log);
                let owner = stored.get(&name).and_then(|origin| origin.other_than(log));
                let entry = Entry { log, name, owner: owner.filter(|owner| !named.contains(*owner)) };
                // Some file systems do not tell letter case apart.
                let rival = taken.insert(entry.name.to_lowercase(), log).filter(|other| *other != log);
                if let Some(case) = self.case(&entry, rival, &mut replayed) {
                    each(case);
                }
                names.insert(entry.name);
            }
        }

        let nearby = OnceCell::new();
        for (name, origin) in stored.iter().filter(|(name, _)| !names.contains(*name)) {
            let path = self.path(name, "snap");
            let within =
                folders.iter().find(|naming| self.mode != Mode::Accept && name.starts_with(&naming.prefix));
            let outcome = match (within, origin) {
                (Some(naming), Origin::Unknown) => {
                    let nearby = nearby.get_or_init(|| naming.logs_nearby(self.folder, &stored));
                    self.orphan(&path, nearby.get(name).filter(|log| !is_among(log, &named)))
                }
                (Some(_), Origin::Deleted) => self.orphan(&path, None),
                (Some(_), Origin::Log(log)) => {
                    self.orphan(&path, Some(log).filter(|log| !named.contains(*log)))
                }
                // It is of a log that was not named, or could not be listed.
                (None, _) => match file::reference(&path) {
                    Ok(()) => continue,
                    Err(problem) => Err(problem),
                },
            };
            each(Case::without_replay(&path, outcome));
        }
    }

    /// `rival` is another log whose snapshot has the same name. `None` if there is nothing to accept.
    fn case(&self, entry: &Entry<'_>, rival: Option<&PathBuf>, replayed: &mut Vec<String>) -> Option<Case> {
        let unfit = |problem: &str| Err(FileError::unfit(entry.log, problem));
        let mut report = None;
        let outcome = match rival {
            _ if entry.log == "-" => {
                unfit("a snapshot is named after its log, and standard input has no name")
            }
            Some(other) => {
                unfit(&format!("this log and {} would share one snapshot: rename one of them", shown(other)))
            }
            None if self.mode == Mode::Accept => self.accept(&entry.name)?,
            None => self.compare_log(entry, replayed, &mut report),
        };
        let outcome = file::reference(&self.path(&entry.name, "snap")).and(outcome);
        Some(Case { report, ..Case::without_replay(entry.log, outcome) })
    }

    /// Says so if the folder holds snapshots of other logs altogether, and not of these under older names.
    fn strangers(&self, stored: &Origins, logs: &BTreeSet<PathBuf>) -> Option<FileError> {
        let is_elsewhere = |origin: &Origin| match origin {
            Origin::Unknown => true,
            Origin::Deleted => false,
            Origin::Log(log) => !logs.contains(log),
        };
        let others = stored.iter().filter(|(_, origin)| is_elsewhere(origin));
        let others = others.filter_map(|(name, _)| Stored::own(&self.path(name, "snap")));
        let bodies = BTreeSet::from_iter(others.map(|stored| stored.body));
        let is_renamed =
            |log: &PathBuf| take(&(self.replay)(), log).is_ok_and(|now| bodies.contains(&now.text));
        (!bodies.is_empty() && stored.values().all(is_elsewhere) && !logs.iter().any(is_renamed)).then(|| {
            let held = count(stored.len() as u64, "snapshot");
            let help = "also pass the folder of their logs, use another --dir, or delete them";
            FileError::unfit(self.folder, format!("the folder has {held}, but none for these logs: {help}"))
        })
    }

    /// `log` is one that was not named, and that it may be of.
    fn orphan(&self, path: &Path, log: Option<&PathBuf>) -> Result<Outcome, FileError> {
        if let Some(log) = log {
            file::reference(path).map(|()| Outcome::Orphaned(Some(shown(log))))
        // Another tool's snapshot is never removed.
        } else if self.mode == Mode::Update && Stored::own(path).is_some() {
            file::remove(path).map(|()| Outcome::Written("removed, since this snapshot has no log"))
        } else {
            Ok(Outcome::Orphaned(None))
        }
    }

    /// Makes a pending snapshot the stored one, if there is one.
    fn accept(&self, name: &str) -> Option<Result<Outcome, FileError>> {
        let [path, pending] = ["snap", "snap.new"].map(|extension| self.path(name, extension));
        let new = Stored::own(&pending)?;
        let accepted =
            Stored::read(&path).and_then(|_| new.write(&path)).and_then(|()| file::remove(&pending));
        Some(accepted.map(|()| Outcome::Written("accepted")))
    }

    pub(crate) fn accept_all(&self, each: &mut dyn FnMut(Case)) {
        for name in self.names(".snap.new") {
            if let Some(outcome) = self.accept(&name) {
                each(Case::without_replay(&self.path(&name, "snap"), outcome));
            }
        }
    }

    /// `replayed` has the names of the logs so far.
    fn compare_log(
        &self,
        &Entry { log, ref name, owner }: &Entry<'_>,
        replayed: &mut Vec<String>,
        report: &mut Option<Report>,
    ) -> Result<Outcome, FileError> {
        let [path, pending] = ["snap", "snap.new"].map(|extension| self.path(name, extension));
        let stored = Stored::read(&path)?;
        // What an engine has carried over from other logs must neither be stored, nor pass for this log's change.
        let is_suspect = |now: &Taken| match &stored {
            Some(stored) => !now.matches(&stored.body),
            None => !now.report.passed(),
        };
        let severity = |now: &Result<Taken, FileError>| log.is_file() && now.as_ref().is_ok_and(is_suspect);
        let (now, earlier) =
            confirmed(self.replay, replayed.len() as u64, |replay| take(replay, log), severity);
        let earlier = Vec::from_iter(earlier.into_iter().map(|at| replayed[cast::index(at)].clone()));
        replayed.push(shown(log));
        let now = now?;
        if !earlier.is_empty() {
            return Err(FileError::unfit(log, after_earlier_logs(&earlier)));
        }
        let (description, has_every_check) = (now.description(), now.report.unchecked().is_empty());
        let outcome = match &stored {
            None => Outcome::Missing,
            Some(stored) if now.matches(&stored.body) => Outcome::Same,
            Some(stored) => Outcome::Changed(stored.body.clone(), now.text.clone()),
        };
        let body = now.text;
        *report = Some(now.report);
        if self.mode == Mode::Check {
            return Ok(outcome);
        }
        if let Some(owner) = owner {
            let (path, owner) = (shown(&path), shown(owner));
            let problem = format!("{path} is the snapshot of {owner}: rename one log, or delete that file");
            return if let Outcome::Same = outcome {
                Ok(outcome)
            } else {
                Err(FileError::unfit(log, problem))
            };
        }
        make_folder(self.folder)?;
        let new = Stored { body, description, input_file: naming::input_file(self.folder, log) };
        match (self.mode, &outcome) {
            (_, Outcome::Same) => {
                // The file may say less than the replay does, or that less was checked, or its log may have moved.
                let is_outdated = |old: &Stored| {
                    old.body != new.body
                        || (old.description.is_some()
                            && old.description != new.description
                            && has_every_check)
                        || old.input_file.as_ref().is_some_and(|log| !self.folder.join(log).exists())
                };
                if self.mode == Mode::Update && stored.as_ref().is_some_and(is_outdated) {
                    new.write(&path)?;
                }
                file::remove(&pending).map(|()| outcome)
            }
            (Mode::Pending, _) => new.write(&pending).map(|()| outcome),
            _ => {
                let done = if stored.is_some() { "updated" } else { "stored" };
                new.write(&path).and_then(|()| file::remove(&pending)).map(|()| Outcome::Written(done))
            }
        }
    }
}
