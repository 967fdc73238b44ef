//! The last thing that happened to each cell since it was seen, which a wrong one is blamed on.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::check::{Invariant, prelude::*};

/// What spans more chunks is taken to have happened everywhere.
const MAX_CHUNKS: u128 = 4096;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Cause {
    Edit,
    Undo,
    Clear,
    Reopen,
    Unload,
    Crash,
    /// The engine has made terrain of its own there, or beside it.
    Terrain,
}

impl Cause {
    pub(super) fn invariant(self) -> Invariant {
        match self {
            Cause::Edit => Invariant::Field,
            Cause::Undo | Cause::Clear | Cause::Reopen | Cause::Unload => Invariant::RoundTrip,
            Cause::Crash => Invariant::Durability,
            Cause::Terrain => Invariant::Generation,
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Happening {
    serial: u64,
    pub cause: Cause,
    pub at: LogPosition,
}

/// The chunks that a `view` or a `camera` has brought into view, and those that it has taken out.
pub(super) struct Streamed {
    pub entered: Vec<Chunk>,
    pub left: Vec<Chunk>,
}

pub(super) struct Blame {
    grid: Grid,
    makes_terrain: bool,
    serial: u64,
    local: FxHashMap<Chunk, Vec<(Happening, Region)>>,
    everywhere: BTreeMap<Cause, Happening>,
    /// For each chunk that a view holds, the last move that may have unloaded it. Later moves do not touch it.
    in_view: FxHashMap<Chunk, Option<Happening>>,
    /// When each chunk was last seen whole, and those that have been loaded.
    seen: FxHashMap<Chunk, u64>,
    made: FxHashSet<Chunk>,
}

impl Blame {
    pub(super) fn new(grid: Grid, makes_terrain: bool) -> Self {
        let (local, everywhere, in_view, seen, made) = Default::default();
        Self { grid, makes_terrain, serial: 0, local, everywhere, in_view, seen, made }
    }

    /// Without a region, it has happened everywhere.
    fn add(&mut self, cause: Cause, at: LogPosition, region: Option<Region>) {
        self.serial += 1;
        let happening = Happening { serial: self.serial, cause, at };
        match region.filter(|region| self.grid.count(*region) <= MAX_CHUNKS) {
            Some(region) => self
                .grid
                .chunks(region)
                .for_each(|chunk| self.local.entry(chunk).or_default().push((happening, region))),
            None => _ = self.everywhere.insert(cause, happening),
        }
    }

    fn load(&mut self, region: Region, at: LogPosition) {
        let chunks =
            self.grid.chunks(region).take(if self.makes_terrain { cast::index(MAX_CHUNKS) } else { 0 });
        if chunks.filter(|chunk| self.made.insert(*chunk)).count() > 0 {
            let reach = 2 * self.grid.size();
            self.add(Cause::Terrain, at, Some(region.grown(reach, reach)));
        }
    }

    /// Takes in an accepted operation, its own bounds and those of all that it can change.
    pub(super) fn follow(
        &mut self,
        op: &Op,
        at: LogPosition,
        bounds: Option<Region>,
        changed: &[Region],
        streamed: Option<&Streamed>,
    ) {
        let cause = match op.field_op() {
            Some(FieldOp::Undo) => Cause::Undo,
            Some(FieldOp::Clear) => Cause::Clear,
            Some(FieldOp::Edit(_) | FieldOp::Base(_) | FieldOp::Limits(_)) | None => Cause::Edit,
        };
        // A tool that goes too far is seen two cells past its bounds.
        let past = if let Op::Tool(_) = op { 2 } else { 0 };
        changed.iter().for_each(|region| self.add(cause, at, Some(region.grown(past, past))));
        if *op == Op::Reopen {
            self.add(Cause::Reopen, at, None);
        } else if *op == Op::Crash {
            self.add(Cause::Crash, at, None);
            self.in_view.clear();
        } else if let (Op::View(_), None) = (op, streamed) {
            self.in_view.clear();
        } else if let Some(Streamed { entered, left }) = streamed {
            if self.makes_terrain {
                self.add(Cause::Terrain, at, None);
            }
            for chunk in left {
                self.in_view.remove(chunk);
            }
            let earlier = self.everywhere.get(&Cause::Unload).copied();
            self.in_view.extend(entered.iter().map(|chunk| (*chunk, earlier)));
            self.add(Cause::Unload, at, None);
        } else if let (Op::Load(_), Some(region)) = (op, bounds) {
            self.load(region, at);
        } else if let (Op::Unload(_), Some(Region { min, max })) = (op, bounds)
            && self.in_view.is_empty()
        {
            let [first, last] = [min, max].map(|corner| self.grid.cells(self.grid.chunk_of(corner)));
            self.add(Cause::Unload, at, Some(first.hull(&last)));
        }
    }

    /// All that has happened in a chunk since it was seen, each with its region unless that is everywhere.
    pub(super) fn since_seen(&self, chunk: Chunk) -> impl Iterator<Item = (Happening, Option<Region>)> {
        let seen = self.seen.get(&chunk).copied().unwrap_or(0);
        let local = self
            .local
            .get(&chunk)
            .into_iter()
            .flatten()
            .map(|(happening, region)| (*happening, Some(*region)));
        let entered = self.in_view.get(&chunk);
        let everywhere = self.everywhere.values().filter_map(move |own| {
            entered.filter(|_| own.cause == Cause::Unload).map_or(Some(own), Option::as_ref)
        });
        local.chain(everywhere.filter(move |own| own.serial > seen).map(|own| (*own, None)))
    }

    /// Terrain is made whenever anything nearby loads, so that comes last only if the cell has not been through storage,
    /// nor is bare terrain that an edit beside it may have strayed into.
    pub(super) fn last(&self, cell: Cell, is_bare: bool) -> Option<Happening> {
        let all = self
            .since_seen(self.grid.chunk_of(cell))
            .filter(|(_, region)| region.is_none_or(|region| region.contains(cell)));
        let (terrain, others): (Vec<_>, Vec<_>) =
            all.map(|(own, _)| own).partition(|own| own.cause == Cause::Terrain);
        let [terrain, other] = [terrain, others].map(|some| some.into_iter().max_by_key(|own| own.serial));
        let was_stored =
            other.is_some_and(|own| [Cause::Reopen, Cause::Unload, Cause::Crash].contains(&own.cause));
        if was_stored || (is_bare && other.is_some()) {
            return other;
        }
        terrain.into_iter().chain(other).max_by_key(|own| own.serial)
    }

    pub(super) fn is_new(&self, chunk: Chunk) -> bool {
        !self.seen.contains_key(&chunk)
    }

    pub(super) fn see(&mut self, chunk: Chunk) {
        self.local.remove(&chunk);
        self.seen.insert(chunk, self.serial);
        self.made.insert(chunk);
    }
}
