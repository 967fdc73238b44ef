//! The history of a Luanti server, out of its `rollback.sqlite`. The table of players is never read.

use std::{
    collections::{BTreeMap, btree_map::Entry},
    path::Path,
};

use anyhow::{Context, Result, anyhow, ensure};
use rusqlite::{Connection, OpenFlags, Row, types::Value};

use super::{Base, Block, Frame, Header, Note, Op, Terrain, printable};
use crate::space::Cell;

/// A node that is missing from its table gives NULL.
const CHANGES: &str = "
    SELECT action.id, timestamp, x, y, z, old.name = 'air', new.name = 'air' FROM action
    LEFT JOIN node AS old ON old.id = oldNode LEFT JOIN node AS new ON new.id = newNode
    WHERE type = 1 ORDER BY action.id";

/// The density of a solid block.
const SOLID: f64 = 8.0;

/// Turning an axis over would hide which node a line is about.
pub(crate) const MIRRORED: &str =
    "coordinates are Luanti's own; Luanti is left-handed and redig right-handed, so the world is mirrored";

struct Change {
    time: Value,
    cell: Cell,
    was_solid: bool,
    solid: bool,
}

impl Change {
    fn new(row: &Row<'_>) -> Result<Self> {
        let id = row.get(0).unwrap_or(0_i64);
        let wrong = |name: &str, what: &str| {
            anyhow!("action {id}: `{name}` is no {what}; delete that row from a copy")
        };
        let axis = |column: usize, name: &str| row.get(column).map_err(|_| wrong(name, "whole number"));
        let is_air = |column: usize, name: &str| {
            row.get::<_, bool>(column).map_err(|_| wrong(name, "id in the table `node`"))
        };
        Ok(Self {
            time: row.get(1).map_err(unreadable)?,
            cell: Cell([axis(2, "x")?, axis(3, "y")?, axis(4, "z")?]),
            was_solid: !is_air(5, "oldNode")?,
            solid: !is_air(6, "newNode")?,
        })
    }
}

fn unreadable(error: rusqlite::Error) -> anyhow::Error {
    let cause = if let rusqlite::Error::SqlInputError { msg, .. } = error { msg } else { error.to_string() };
    anyhow!("this cannot be read as a rollback database: {}", printable(&cause))
}

pub(crate) struct Rollback {
    database: Connection,
    /// For errors.
    name: String,
}

/// What an import wrote.
#[derive(Default)]
pub(crate) struct Imported {
    pub blocks: u64,
    pub bases: u64,
    /// Blocks, beside `blocks`, for changes that the server did not record.
    pub inferred: u64,
}

impl Rollback {
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let name = printable(&path.display().to_string());
        Ok(Self { database: Self::connect(path).context(name.clone())?, name })
    }

    fn connect(path: &Path) -> Result<Connection> {
        // A whole path is never taken for a URI, nor for `:memory:`.
        let path = path.canonicalize()?;
        ensure!(path.is_file(), "this is no file: name the `rollback.sqlite` in the world's folder");
        let database =
            Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_ONLY).map_err(unreadable)?;
        // Both passes see one state, though the server may be running.
        database.execute_batch("BEGIN").map_err(unreadable)?;
        let any =
            |query: &str| database.prepare(query).and_then(|mut query| query.exists([])).map_err(unreadable);
        // A view, or a node id that stands many times, could keep a query running for ever.
        let tables = "SELECT 1 FROM sqlite_master WHERE type = 'table' AND rootpage > 0";
        for table in ["action", "node"] {
            let is_there = any(&format!("{tables} AND lower(name) = '{table}'"))?;
            ensure!(is_there, "this is no rollback database: it has no table `{table}`");
        }
        let twice = any("SELECT 1 FROM node GROUP BY id HAVING count(*) > 1")?;
        ensure!(!twice, "an id stands twice in the table `node`");
        Ok(database)
    }

    /// Gives the log to `write`: an empty world, the nodes that were solid before their first change, and then each
    /// change, with a frame after each second that has any.
    ///
    /// Luanti does not record every change. Where a row's old node is not what the log holds, a block makes it so
    /// first. A `base` could not, since it lies under the earlier blocks.
    pub(crate) fn import(&self, write: &mut dyn FnMut(Op) -> Result<()>) -> Result<Imported> {
        let mut imported = Imported::default();
        let mut solid_in_log = BTreeMap::new();
        write(Header::default().terrain(Terrain::Empty).into())?;
        write(Note::new(MIRRORED).into())?;
        self.changes(&mut |change| {
            let Entry::Vacant(first) = solid_in_log.entry(change.cell) else { return Ok(()) };
            if *first.insert(change.was_solid) {
                imported.bases += 1;
                write(Base::new(change.cell, [1; 3], vec![SOLID]).into())?;
            }
            Ok(())
        })?;
        let help = "was `enable_rollback_recording` set?";
        ensure!(!solid_in_log.is_empty(), "{}: it holds no node change; {help}", self.name);
        let mut time = None;
        self.changes(&mut |change| {
            if time.as_ref().is_some_and(|time| *time != change.time) {
                write(Frame::default().into())?;
            }
            time = Some(change.time);
            if solid_in_log.insert(change.cell, change.solid) != Some(change.was_solid) {
                imported.inferred += 1;
                write(Block::new(change.cell, change.was_solid).into())?;
            }
            imported.blocks += 1;
            write(Block::new(change.cell, change.solid).into())
        })?;
        write(Op::Settle).map(|()| imported)
    }

    fn changes(&self, take: &mut dyn FnMut(Change) -> Result<()>) -> Result<()> {
        let name = || self.name.clone();
        let mut query = self.database.prepare(CHANGES).map_err(unreadable).with_context(name)?;
        let mut rows = query.query([]).map_err(unreadable).with_context(name)?;
        while let Some(row) = rows.next().map_err(unreadable).with_context(name)? {
            take(Change::new(row).with_context(name)?)?;
        }
        Ok(())
    }
}
