//! Which stored snapshot is which log's.
//!
//! A snapshot is named by its log's path below the folder that was first stored. That folder is the one whose logs
//! fit the stored names, and the paths in their headers. Snapshots of the first release have no such path.

use std::{
    cmp::Ordering,
    collections::BTreeMap,
    fs,
    path::{self, Component, Path, PathBuf},
};

use itertools::Itertools;

use crate::report::folders::{is_log, unpacked, walk};

/// So many logs are replayed to tell which of two folders the snapshots are of.
const REPLAYED: usize = 3;

/// What a snapshot's header says of its log.
#[derive(PartialEq)]
pub(super) enum Origin {
    /// Nothing, or the folder that it names has moved.
    Unknown,
    Deleted,
    /// With links resolved.
    Log(PathBuf),
}

pub(super) type Origins = BTreeMap<String, Origin>;

/// Whether a log gives what is stored under a name.
pub(super) type Gives<'a> = &'a dyn Fn(&Path, &str) -> bool;

impl Origin {
    /// `input_file` leads from the folder `store` to the log.
    pub(super) fn new(store: &Path, input_file: Option<&str>) -> Self {
        let Some(log) = input_file.map(|path| store.join(path)) else { return Self::Unknown };
        match log.canonicalize() {
            Ok(log) => Self::Log(log),
            Err(_) if log.parent().is_some_and(Path::is_dir) => Self::Deleted,
            Err(_) => Self::Unknown,
        }
    }

    /// Its log, if that is there and is another than `log`.
    pub(super) fn other_than(&self, log: &Path) -> Option<&Path> {
        let Self::Log(own) = self else { return None };
        log.canonicalize().is_ok_and(|log| log != *own).then_some(own)
    }
}

/// The way from the folder `store` to a log, the same on every system.
pub(super) fn input_file(store: &Path, log: &Path) -> Option<String> {
    let store = store.canonicalize().ok()?;
    // A link is named, not followed, since it may lead out of the project.
    let log = plain(log)
        .filter(|log| log.starts_with(store.parent().unwrap_or(&store)))
        .or(log.canonicalize().ok())?;
    let shared = store.iter().zip(&log).take_while(|(a, b)| a == b).count();
    let down = log.iter().skip(shared).map(|part| part.to_str()).collect::<Option<Vec<_>>>()?;
    (shared > 0).then(|| store.iter().skip(shared).map(|_| "..").chain(down).join("/"))
}

/// The absolute path, if it can be told without resolving links.
fn plain(path: &Path) -> Option<PathBuf> {
    path::absolute(path).ok().filter(|path| !path.components().contains(&Component::ParentDir))
}

/// With insta's `__` between its parts.
fn joined(path: &Path) -> String {
    path.iter().map(|part| part.to_string_lossy()).join("__")
}

fn name_below(folder: &Path, log: &Path) -> String {
    let below = log.strip_prefix(folder).ok().filter(|below| !below.as_os_str().is_empty());
    let below = below.unwrap_or_else(|| Path::new(log.file_name().unwrap_or_default()));
    joined(&unpacked(below).with_extension(""))
}

/// A folder that may be the one that was stored.
struct Root {
    folder: PathBuf,
    /// The stored names that it has a log for.
    logs: BTreeMap<String, PathBuf>,
}

impl Root {
    fn new(folder: &Path, stored: &Origins) -> Self {
        let enters = |inner: &Path| {
            let prefix = joined(inner.strip_prefix(folder).unwrap_or(inner)) + "__";
            stored.range(prefix.clone()..).next().is_some_and(|(name, _)| name.starts_with(&prefix))
        };
        let fits = |(name, log): &(String, PathBuf)| {
            stored.get(name).is_some_and(|origin| origin.other_than(log).is_none()) && is_log(log)
        };
        let logs = walk(folder, enters).flatten().map(|log| (name_below(folder, &log), log)).filter(fits);
        Self { folder: folder.to_owned(), logs: logs.collect() }
    }

    /// How the claims of two folders compare, if they have logs of one name: by how many snapshots each has logs for,
    /// and then by what those give.
    fn against(&self, other: &Root, gives: Gives<'_>) -> Option<Ordering> {
        let shared =
            self.logs.keys().filter(|name| other.logs.contains_key(*name)).take(REPLAYED).collect_vec();
        let given = |root: &Root| shared.iter().filter(|name| gives(&root.logs[**name], name)).count();
        (!shared.is_empty())
            .then(|| self.logs.len().cmp(&other.logs.len()).then_with(|| given(self).cmp(&given(other))))
    }
}

/// The names of the snapshots of one argument.
pub(super) struct Naming<'a> {
    pub argument: &'a Path,
    /// What the names start with, where the argument lies below the folder that was stored.
    pub prefix: String,
    root: Root,
    /// The other folders that hold the argument.
    around: Vec<Root>,
}

impl<'a> Naming<'a> {
    pub(super) fn new(argument: &'a Path, stored: &Origins, gives: Gives<'_>) -> Self {
        let named = if argument.is_dir() { argument } else { argument.parent().unwrap_or(argument) };
        let named = if named.as_os_str().is_empty() { Path::new(".") } else { named };
        // A link into the stored folder and a link out of it both lead there.
        let ways = plain(named).into_iter().chain(named.canonicalize().ok()).collect_vec();
        let above = ways.iter().flat_map(|way| way.ancestors().map(move |folder| (way, folder)));
        let mut roots = Vec::new();
        for (way, folder) in above.unique_by(|(_, folder)| folder.canonicalize().ok()) {
            let below = joined(way.strip_prefix(folder).unwrap_or(way));
            let prefix = if below.is_empty() { below } else { below + "__" };
            roots.push((prefix, Root::new(folder, stored)));
        }

        let is_beaten = |at: &usize| {
            let mut others = roots.iter().enumerate().filter(|(other, _)| other != at);
            others.any(|(_, (_, other))| roots[*at].1.against(other, gives) == Some(Ordering::Less))
        };
        let rank = |at: &usize| {
            let (prefix, root) = &roots[*at];
            let has_own = match argument.is_dir() {
                true => root.logs.keys().any(|name| name.starts_with(prefix)),
                false => root.logs.contains_key(&(prefix.clone() + &name_below(argument, argument))),
            };
            (has_own, root.logs.len())
        };
        // Of equal ones, the nearest.
        let best = (0..roots.len()).rev().filter(|at| !is_beaten(at)).max_by_key(rank);
        let (prefix, root) =
            best.map_or_else(|| (String::new(), Root::new(named, stored)), |best| roots.remove(best));
        Self { argument, prefix, root, around: roots.into_iter().map(|(_, root)| root).collect() }
    }

    pub(super) fn name(&self, log: &Path) -> String {
        format!("{}{}", self.prefix, name_below(self.argument, log))
    }

    /// Whether any stored snapshot has a log in or around the argument.
    pub(super) fn fits(&self) -> bool {
        !self.root.logs.is_empty()
    }

    /// The logs above and beside the stored folder that snapshots of unknown origin may be of.
    pub(super) fn logs_nearby(&self, store: &Path, stored: &Origins) -> BTreeMap<String, PathBuf> {
        let own = self.root.folder.canonicalize().unwrap_or_default();
        // Snapshots that are kept within a folder of logs are that folder's alone.
        let parent =
            own.parent().filter(|_| store.canonicalize().is_ok_and(|store| !store.starts_with(&own)));
        let entries = parent.into_iter().flat_map(fs::read_dir).flatten().flatten();
        let beside = entries.map(|entry| entry.path()).filter(|path| path.is_dir() && *path != own).sorted();
        let beside = beside.flat_map(|folder| Root::new(&folder, stored).logs);
        beside.chain(self.around.iter().flat_map(|root| root.logs.clone())).collect()
    }
}
