//! Where to look: the chunks that a log has touched.

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    log::{Op, Ray},
    pipeline::geometry,
    space::{Aabb, Chunk, Grid, Region, cast},
    stage::{Look, Setup, TOOL_MARGIN, WholeState},
};

/// A patch is about so many cells wide at most.
const PATCH_WIDTH: i64 = 40;
/// A region with more chunks is looked at only in its first.
const MAX_CHUNKS: usize = 1 << 16;
/// In cells: what may be spent on looks that grow faster than the log, and what each operation adds to that.
const FIRST_ALLOWANCE: u64 = 1 << 20;
const EARNED: u64 = 1 << 12;

pub(super) struct Watch {
    grid: Grid,
    home: Chunk,
    margin: i64,
    all: BTreeSet<Chunk>,
    /// Since the last settle, and whether a view has loaded or unloaded since then.
    touched: BTreeSet<Chunk>,
    streamed: bool,
    /// Those that had a loaded cell when they were last seen.
    loaded: BTreeSet<Chunk>,
    allowance: u64,
}

impl Watch {
    pub(super) fn new(setup: &Setup, margin: u8) -> Self {
        let grid = setup.grid();
        Self {
            grid,
            home: grid.chunk_of(setup.header().origin),
            margin: i64::from(margin) * grid.size(),
            all: BTreeSet::new(),
            touched: BTreeSet::new(),
            streamed: false,
            loaded: BTreeSet::new(),
            allowance: FIRST_ALLOWANCE,
        }
    }

    /// `state` is that before the operation.
    pub(super) fn follow(&mut self, op: &Op, bounds: Option<Region>, state: &WholeState) {
        self.allowance = self.allowance.saturating_add(EARNED);
        let past = if let Op::Tool(_) = op { TOOL_MARGIN } else { 0 };
        state.changed_by(op, bounds).iter().for_each(|region| self.touch(region.grown(past, past)));
        if let (Op::Load(_) | Op::Unload(_) | Op::Mark(_), Some(region)) = (op, bounds) {
            self.touched.extend(self.grid.among(&self.all, region.grown(self.margin, self.margin)));
            if let Op::Load(_) = op {
                self.touch(region);
            }
        } else if matches!(op, Op::Reopen | Op::Crash) && self.spend(self.loaded.len()) {
            self.touched.extend(&self.loaded);
        }
        self.streamed |= matches!(op, Op::View(_)) || (state.view.is_some() && matches!(op, Op::Camera(_)));
    }

    fn touch(&mut self, region: Region) {
        for chunk in self.grid.chunks(region).take(MAX_CHUNKS) {
            self.all.insert(chunk);
            self.touched.insert(chunk);
        }
    }

    fn spend(&mut self, chunks: usize) -> bool {
        let cells = (chunks as u64).saturating_mul(self.grid.size().pow(3).cast_unsigned());
        self.allowance.checked_sub(cells).map(|left| self.allowance = left).is_some()
    }

    pub(super) fn saw(&mut self, look: &Look) {
        for patch in look.patches.iter().filter(|_| look.is_settled()) {
            for chunk in self.grid.chunks(patch.cells) {
                if patch.places(self.grid.cells(chunk)).any(|(_, at)| patch.loaded[at]) {
                    self.loaded.insert(chunk);
                } else {
                    self.loaded.remove(&chunk);
                }
            }
        }
    }

    /// For a settle.
    pub(super) fn touched(&mut self, state: &WholeState) -> Vec<Region> {
        if std::mem::take(&mut self.streamed) {
            self.all.extend(&state.asked);
            self.touched.extend(self.loaded.iter().chain(&state.asked));
        }
        let touched = std::mem::take(&mut self.touched);
        self.patches(touched)
    }

    pub(super) fn all(&mut self, state: &WholeState) -> Vec<Region> {
        self.all.extend(&state.asked);
        self.patches(self.all.iter().copied())
    }

    /// For a frame: those that were loaded at the last settle, and may have had work since.
    pub(super) fn steady(&mut self, state: &WholeState) -> Vec<Region> {
        if !self.spend(if self.streamed { state.asked.len() } else { 0 } + self.touched.len()) {
            return Vec::new();
        }
        let streamed = state.asked.iter().filter(|_| self.streamed);
        self.patches(self.touched.iter().chain(streamed).copied().filter(|chunk| state.is_steady(*chunk)))
    }

    /// Those that a ray passes within a cell of, and the chunk of its end.
    pub(super) fn along(&self, ray: &Ray) -> Vec<Region> {
        let is_passed = |chunk: &Chunk| {
            let cells = self.grid.cells(*chunk).grown(1, 2);
            geometry::entry(ray, &Aabb::new(cells.min, cells.max)).is_some()
        };
        let end = ray.from.plus(ray.dir.map(|rate| rate * ray.max)).cell().filter(|cell| cell.in_world());
        let mut regions = self.patches(self.all.iter().copied().filter(is_passed));
        let end = end.map(|cell| self.grid.chunk_of(cell)).filter(|chunk| !self.all.contains(chunk));
        regions.extend(end.map(|chunk| self.grid.cells(chunk)));
        regions
    }

    /// Few regions that hold some chunks. The world's origin lies in the middle of one.
    fn patches(&self, chunks: impl IntoIterator<Item = Chunk>) -> Vec<Region> {
        let width = i128::from((PATCH_WIDTH / self.grid.size()).max(1));
        let mut hulls = BTreeMap::new();
        for chunk in chunks {
            let key = [0, 1, 2].map(|axis| {
                cast::saturate(
                    (i128::from(chunk.0[axis]) - i128::from(self.home.0[axis]) + width / 2).div_euclid(width),
                )
            });
            let cells = self.grid.cells(chunk);
            hulls.entry(key).and_modify(|hull: &mut Region| *hull = hull.hull(&cells)).or_insert(cells);
        }
        hulls.into_values().collect()
    }
}
