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
    replay::{Replay, Report, Verdict, confirmed},
    report::{
        files::make_folder,
        folders::{Listing, shown},
        text::{after_earlier_logs, caveats, count},
    },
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
    Changed {
        stored: String,
        now: String,
    },
    Missing,
    /// With a log elsewhere that it may be of.
    Orphaned(Option<String>),
    /// What an update did.
    Written(&'static str),
    Error(String),
}

/// One log, or one snapshot without a log.
pub(crate) struct Case {
    pub name: String,
    pub outcome: Outcome,
    /// Of the replay, if there was one.
    pub report: Option<Report>,
}

impl Case {
    fn without_replay(path: &Path, outcome: Outcome) -> Self {
        Self { name: shown(path), outcome, report: None }
    }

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
            Outcome::Orphaned(None) => "no log has this snapshot",
            Outcome::Orphaned(Some(log)) => {
                &format!("no log here has this snapshot. It may be that of {log}, so it is not removed")
            }
            Outcome::Written(done) => done,
            Outcome::Error(problem) => problem,
        };
        [headline.to_owned(), String::new()]
    }

    /// The rows that must be shown even if it is as stored.
    pub(crate) fn caveats(&self) -> String {
        self.report.as_ref().map(caveats).unwrap_or_default()
    }

    pub(crate) fn is_incomplete(&self) -> bool {
        self.report.as_ref().is_some_and(|report| report.verdict() == Verdict::Incomplete)
    }

    pub(crate) fn differs(&self) -> bool {
        matches!(self.outcome, Outcome::Changed { .. } | Outcome::Missing | Outcome::Orphaned(_))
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

fn take(replay: &Replay, log: &Path) -> Result<Taken, String> {
    let taken = Reader::open(log).map_err(Into::into).and_then(|log| super::take(replay, log));
    taken.map_err(|error| error.to_string())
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
        let mut complete = logs().all(|log| log.as_ref().is_ok_and(|log| log.exists()));
        let names_folder = arguments.iter().any(|(argument, _)| argument.is_dir());
        if complete
            && names_folder
            && self.mode != Mode::Check
            && !namings.iter().any(Naming::fits)
            && let Some(problem) = self.strangers(&stored, &named)
        {
            stored.keys().for_each(|name| _ = file::reference(&self.path(name, "snap")));
            return each(Case::without_replay(self.folder, Outcome::Error(problem)));
        }

        let (mut taken, mut names, mut replayed) = (BTreeMap::new(), BTreeSet::new(), Vec::new());
        for ((argument, listing), naming) in arguments.iter().zip(&namings) {
            for log in &listing.logs {
                let log = match log {
                    Ok(log) => log,
                    Err(problem) => {
                        each(Case::without_replay(argument, Outcome::Error(problem.clone())));
                        continue;
                    }
                };
                let name = naming.name(log);
                let owner = stored.get(&name).and_then(|origin| origin.other_than(log));
                let entry = Entry { log, name, owner: owner.filter(|owner| !named.contains(*owner)) };
                names.insert(entry.name.clone());
                let mut report = None;
                // Some file systems do not tell letter case apart.
                let outcome = match taken.insert(entry.name.to_lowercase(), log) {
                    _ if log == "-" => {
                        Err("a snapshot is named after its log, and standard input has no name".to_owned())
                    }
                    Some(other) if other != log => Err(format!(
                        "{} and {} would share one snapshot: rename one",
                        shown(other),
                        shown(log)
                    )),
                    _ if self.mode == Mode::Accept => match self.accept(&entry.name) {
                        Some(accepted) => accepted,
                        None => continue,
                    },
                    _ => self.compare_log(&entry, &mut replayed, &mut report),
                };
                let outcome = file::reference(&self.path(&entry.name, "snap")).and(outcome);
                each(Case { name: shown(log), outcome: outcome.unwrap_or_else(Outcome::Error), report });
            }
        }
        complete &= self.mode != Mode::Accept;
        let nearby = OnceCell::new();
        for (name, origin) in stored.iter().filter(|(name, _)| !names.contains(*name)) {
            let is_within = |(naming, (argument, _)): &(&Naming<'_>, &(&Path, Listing))| {
                complete && argument.is_dir() && name.starts_with(&naming.prefix)
            };
            let path = self.path(name, "snap");
            let outcome = match (namings.iter().zip(arguments).find(is_within), origin) {
                (Some((naming, _)), Origin::Unknown) => {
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
            each(Case::without_replay(&path, outcome.unwrap_or_else(Outcome::Error)));
        }
    }

    /// Says so if the folder holds snapshots of other logs altogether, and not of these under older names.
    fn strangers(&self, stored: &Origins, logs: &BTreeSet<PathBuf>) -> Option<String> {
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
            format!(
                "{} holds {}, and none is of these logs: name their folder too, or give --dir another, or delete them",
                shown(self.folder),
                count(stored.len() as u64, "snapshot")
            )
        })
    }

    /// `log` is one that was not named, and that it may be of.
    fn orphan(&self, path: &Path, log: Option<&PathBuf>) -> Result<Outcome, String> {
        if let Some(log) = log {
            file::reference(path).map(|()| Outcome::Orphaned(Some(shown(log))))
        // Another tool's snapshot is never removed.
        } else if self.mode == Mode::Update && Stored::own(path).is_some() {
            file::remove(path).map(|()| Outcome::Written("removed, since no log has this snapshot"))
        } else {
            Ok(Outcome::Orphaned(None))
        }
    }

    /// Makes a pending snapshot the stored one, if there is one.
    fn accept(&self, name: &str) -> Option<Result<Outcome, String>> {
        let [path, pending] = ["snap", "snap.new"].map(|extension| self.path(name, extension));
        let new = Stored::own(&pending)?;
        let accepted =
            Stored::read(&path).and_then(|_| new.write(&path)).and_then(|()| file::remove(&pending));
        Some(accepted.map(|()| Outcome::Written("accepted")))
    }

    pub(crate) fn accept_all(&self, each: &mut dyn FnMut(Case)) {
        for name in self.names(".snap.new") {
            if let Some(outcome) = self.accept(&name) {
                each(Case::without_replay(&self.path(&name, "snap"), outcome.unwrap_or_else(Outcome::Error)));
            }
        }
    }

    /// `replayed` has the names of the logs so far.
    fn compare_log(
        &self,
        &Entry { log, ref name, owner }: &Entry<'_>,
        replayed: &mut Vec<String>,
        report: &mut Option<Report>,
    ) -> Result<Outcome, String> {
        let [path, pending] = ["snap", "snap.new"].map(|extension| self.path(name, extension));
        let stored = Stored::read(&path)?;
        // What an engine has carried over from other logs must neither be stored, nor pass for this log's change.
        let is_suspect = |now: &Taken| match &stored {
            Some(stored) => !now.matches(&stored.body),
            None => !now.report.passed(),
        };
        let (result, earlier_logs) = confirmed(
            self.replay,
            replayed.len() as u64,
            |replay| take(replay, log),
            |now| log.is_file() && now.as_ref().is_ok_and(is_suspect),
        )
        .named(|at| replayed[at].clone());
        replayed.push(shown(log));
        let now = result?;
        if !earlier_logs.is_empty() {
            return Err(format!("{}: {}", shown(log), after_earlier_logs(&earlier_logs)));
        }
        let (description, has_every_check) = (now.description(), now.report.unchecked().is_empty());
        let outcome = match &stored {
            None => Outcome::Missing,
            Some(stored) if now.matches(&stored.body) => Outcome::Same,
            Some(stored) => Outcome::Changed { stored: stored.body.clone(), now: now.text.clone() },
        };
        let body = now.text;
        *report = Some(now.report);
        if self.mode == Mode::Check {
            return Ok(outcome);
        }
        if let Some(owner) = owner {
            let (log, path, owner) = (shown(log), shown(&path), shown(owner));
            let problem =
                format!("{log}: {path} is the snapshot of {owner}: rename one log, or delete that file");
            return if let Outcome::Same = outcome { Ok(outcome) } else { Err(problem) };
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
