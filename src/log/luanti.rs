//! The history of a Luanti server, out of its `rollback.sqlite`. The table of players is never read.

use std::{
    collections::{BTreeMap, BTreeSet, btree_map::Entry},
    path::Path,
};

use anyhow::{Context, Result, anyhow, ensure};
use rusqlite::{Connection, OpenFlags, Row, types::Value};
use wildmatch::WildMatch;

use super::{
    AIR, Base, Block, Frame, Header, MAX_MATERIALS, Material, MaterialName, Note, Op, Terrain, WorldSurface,
    clipped, error::suggest, printable,
};
use crate::space::Cell;

/// A node that is missing from its table gives NULL.
const CHANGES: &str = "
    SELECT action.id, timestamp, x, y, z, old.name, new.name FROM action
    LEFT JOIN node AS old ON old.id = oldNode LEFT JOIN node AS new ON new.id = newNode
    WHERE type = 1 ORDER BY action.id";

/// Turning an axis over would hide which node a line is about.
pub(crate) const MIRRORED: &str =
    "coordinates are Luanti's own; Luanti is left-handed and redig right-handed, so the world is mirrored";

struct Change {
    time: Value,
    cell: Cell,
    old: MaterialName,
    new: MaterialName,
}

/// What the database cannot say of its nodes. Each is a list of names, in which `*` stands for any text.
pub(crate) struct NodeKinds<'a> {
    pub see_through: &'a [String],
    pub no_cube: &'a [String],
    pub unpickable: &'a [String],
}

impl NodeKinds<'_> {
    /// A name that matches nothing is most likely mistyped.
    fn materials(&self, names: &BTreeSet<MaterialName>) -> Result<Vec<Material>> {
        let matching = |flag: &str, patterns: &[String]| {
            let mut found: BTreeSet<MaterialName> = BTreeSet::new();
            for pattern in patterns.iter().map(|pattern| pattern.trim()) {
                let matcher = WildMatch::new(pattern);
                let mut matches = names.iter().filter(|name| matcher.matches(name)).peekable();
                let help =
                    || clipped(&suggest(pattern, &Vec::from_iter(names.iter().map(|name| &**name))), 200);
                ensure!(
                    matches.peek().is_some(),
                    "{flag}: no node in the database matches `{}`; {}",
                    printable(pattern),
                    printable(&help())
                );
                found.extend(matches);
            }
            Ok(found)
        };
        let see_through = matching("--see-through", self.see_through)?;
        let no_cube = matching("--no-cube", self.no_cube)?;
        let unpickable = matching("--unpickable", self.unpickable)?;
        let material = |name: &MaterialName| {
            let is_cube = !no_cube.contains(name);
            let material = Material::new(name).cube(is_cube).pickable(!unpickable.contains(name));
            material.opaque(is_cube && !see_through.contains(name))
        };
        Ok(names.iter().map(material).collect())
    }
}

impl Change {
    fn new(row: &Row<'_>) -> Result<Self> {
        let id = row.get(0).unwrap_or(0_i64);
        let wrong = |name: &str, what: &str| {
            anyhow!(
                "action {id}: `{name}` is not a valid {what}; delete that row from a copy of the database"
            )
        };
        let axis = |column: usize, name: &str| row.get(column).map_err(|_| wrong(name, "whole number"));
        let node = |column: usize, name: &str| {
            let text = row.get::<_, String>(column).map_err(|_| wrong(name, "id in the table `node`"));
            text.map(|text| MaterialName::from(text.as_str()))
        };
        Ok(Self {
            time: row.get(1).map_err(unreadable)?,
            cell: Cell([axis(2, "x")?, axis(3, "y")?, axis(4, "z")?]),
            old: node(5, "oldNode")?,
            new: node(6, "newNode")?,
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
    pub materials: u64,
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
        ensure!(path.is_file(), "this is not a file: pass the `rollback.sqlite` in the world's folder");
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
            ensure!(is_there, "this is not a rollback database: it has no table `{table}`");
        }
        let twice = any("SELECT 1 FROM node GROUP BY id HAVING count(*) > 1")?;
        ensure!(!twice, "the table `node` has a duplicate id");
        Ok(database)
    }

    /// Gives the log to `write`: an empty world of cubes, the nodes that were not air before their first change, and then
    /// each change, with a frame after each second that has any.
    ///
    /// Luanti does not record every change. Where a row's old node is not what the log holds, a block makes it so first. A
    /// `base` could not, since it lies under the earlier blocks.
    pub(crate) fn import(
        &self,
        kinds: &NodeKinds<'_>,
        write: &mut dyn FnMut(Op) -> Result<()>,
    ) -> Result<Imported> {
        let mut imported = Imported::default();
        write(self.world(kinds, &mut imported)?.into())?;
        write(Note::new(MIRRORED).into())?;

        let mut in_log = BTreeMap::new();
        self.changes(&mut |change| {
            let Entry::Vacant(first) = in_log.entry(change.cell) else { return Ok(()) };
            if first.insert(change.old.to_string()) != AIR {
                imported.bases += 1;
                write(Base::of_materials(change.cell, [1; 3], [&*change.old].into_iter().collect()).into())?;
            }
            Ok(())
        })?;

        let mut time = None;
        self.changes(&mut |change| {
            if time.as_ref().is_some_and(|time| *time != change.time) {
                write(Frame::default().into())?;
            }
            time = Some(change.time);
            if in_log.insert(change.cell, change.new.to_string()).as_deref() != Some(&change.old) {
                imported.inferred += 1;
                write(Block::of(change.cell, &change.old).into())?;
            }
            imported.blocks += 1;
            write(Block::of(change.cell, &change.new).into())
        })?;
        write(Op::Settle).map(|()| imported)
    }

    /// Its materials are the nodes that the changes name, in alphabetical order.
    fn world(&self, kinds: &NodeKinds<'_>, imported: &mut Imported) -> Result<Header> {
        let mut names = BTreeSet::new();
        self.changes(&mut |change| {
            names.extend([change.old, change.new]);
            ensure!(
                names.len() <= MAX_MATERIALS + 1,
                "{}: it names more than {MAX_MATERIALS} kinds of node",
                self.name
            );
            Ok(())
        })?;
        let help = "was `enable_rollback_recording` set?";
        ensure!(!names.is_empty(), "{}: the database has no node changes; {help}", self.name);
        names.remove(&AIR.into());
        imported.materials = names.len() as u64;

        let mut world = Header::default().terrain(Terrain::Empty).surface(WorldSurface::Cubes);
        world.materials =
            Some(kinds.materials(&names).with_context(|| self.name.clone())?).filter(|all| !all.is_empty());
        world.palette().map_err(|problem| anyhow!("{}: {}", self.name, printable(&problem.to_string())))?;
        Ok(world)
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
