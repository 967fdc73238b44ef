//! Wrong fields, on the design that most engines start with: a list of brushes for each chunk.

use std::collections::BTreeMap;

use crate::{
    admit::{self, budget::Budget},
    log::{AnyEdit, Base, Edit, Form, Limits, Op, Refusal, Shape},
    pipeline::diff::{DiffLayer, brush::PlacedEdit},
    space::{Cell, Chunk, Grid, Position, Region, cast},
    stage::{Engine, Field, Optional, Probed, Setup, Spent},
};

bugs! {
    FloatSum "diff-float-sum" "the edits' densities are summed in f32";
    SaturatingSum "diff-saturating-sum" "sums saturate at the limits of 16.16 fixed point";
    CentreChunkOnly "diff-centre-chunk-only" "an edit is stored only in the chunk that contains its centre";
    CapsuleNoFalloff "diff-capsule-no-falloff" "a capsule's bounds leave out its falloff";
    RefusalSpends "diff-refusal-spends" "an edit that the limits refuse still spends budget";
    BoxWrongRadius "diff-box-wrong-radius" "the radius limit checks only a box's half extent along x";
    UndoRegion "diff-undo-region" "undo resets the edit's whole region to unedited terrain";
    UnloadLosesEdits "diff-unload-loses-edits" "unloading a chunk drops its edits";
    PositionsF32 "diff-positions-f32" "a brush's position is rounded to f32";
    ClearKeepsCache "diff-clear-keeps-cache" "clear does not invalidate the cached snapshots";
    NoiseIgnoresOrigin "diff-noise-ignores-origin" "the noise for hills and caves ignores the world's origin";
}

fn noise_from_zero(setup: &Setup) -> DiffLayer {
    let header = setup.header().clone();
    let level = header.origin.0[1];
    DiffLayer::new(&Setup::new(header.origin([0, level, 0])).expect("any origin is possible"))
}

fn install(engine: Engine, bug: Bug) -> Engine {
    if bug == Bug::NoiseIgnoresOrigin {
        return engine.with_field(noise_from_zero);
    }
    engine.with_field(move |setup| BrushLists {
        bug,
        grid: setup.grid(),
        terrain: DiffLayer::new(setup),
        right: DiffLayer::new(setup),
        budget: Budget::default(),
        edits: Vec::new(),
        lists: BTreeMap::new(),
        cache: BTreeMap::new(),
    })
}

#[derive(Clone)]
struct Entry {
    edit: usize,
    brush: PlacedEdit,
    /// Whether it puts the terrain back within its reach.
    undone: bool,
}

struct BrushLists {
    bug: Bug,
    grid: Grid,
    /// Gets the bases, and never an edit.
    terrain: DiffLayer,
    /// Gets all that is accepted, and gives what no bug here is about: materials, and the density between samples.
    right: DiffLayer,
    budget: Budget,
    /// With the samples under which each was filed.
    edits: Vec<(Op, Region)>,
    lists: BTreeMap<Chunk, Vec<Entry>>,
    cache: BTreeMap<Chunk, Snapshot>,
}

/// A longer list is cached, so that a long log does not take quadratic time.
const SHORT_LIST: usize = 8;

/// A chunk's densities after the first entries of its list.
struct Snapshot {
    values: Vec<f64>,
    entries: usize,
    /// Whether it has outlived its list.
    stale: bool,
}

impl BrushLists {
    fn allows(&self, edit: AnyEdit<'_>) -> Result<(), Refusal> {
        let mut budget = self.budget;
        if let (Bug::BoxWrongRadius, AnyEdit::Plain(Edit::Box(cuboid))) = (self.bug, edit)
            && cuboid.half[0] <= budget.limits.radius
        {
            budget.limits.radius = 0.0;
        }
        budget.allows(&edit.form())
    }

    fn brush(&self, edit: AnyEdit<'_>) -> Option<PlacedEdit> {
        let Form::Brush(mut brush) = edit.form() else { return PlacedEdit::of_form(&edit.form()).ok() };
        if self.bug == Bug::PositionsF32 {
            let narrow =
                |point: Position| Position(point.0.map(|axis| f64::from(cast::single(axis.to_f64())).into()));
            brush.at = narrow(brush.at);
            if let Shape::Capsule { to, .. } = &mut brush.shape {
                *to = narrow(*to);
            }
        }
        let mut placed = PlacedEdit::new(brush.into()).ok()?;
        match (self.bug, edit) {
            (Bug::CentreChunkOnly, _) => {
                placed.reach =
                    placed.reach.intersection(&self.grid.cells(self.grid.chunk_of(brush.at.cell()?)))
            }
            (Bug::CapsuleNoFalloff, AnyEdit::Plain(Edit::Capsule(capsule))) => {
                placed.reach = PlacedEdit::new(capsule.falloff(f64::MIN_POSITIVE).into()).ok()?.reach
            }
            _ => {}
        }
        Some(placed)
    }

    fn terrain(&mut self, region: Region) -> Vec<f64> {
        self.terrain.read(region).into_iter().map(f64::from).collect()
    }

    /// Applies a chunk's list, from `first` on, to the `values` of a region.
    fn apply_list(&mut self, chunk: Chunk, first: usize, region: Region, values: &mut [f64]) {
        for Entry { brush, undone, .. } in self.lists.get(&chunk).into_iter().flatten().skip(first) {
            for (sample, at) in
                brush.reach.intersection(&region).cells().map(|sample| (sample, region.index(sample)))
            {
                if *undone {
                    values[at] = cast::single(self.terrain.density(sample)).into();
                    continue;
                }
                let Some(effect) = brush.formula(sample) else { continue };
                let fixed = effect.map(|value| (value * 65536.0).round() / 65536.0).on(values[at]);
                values[at] = match self.bug {
                    Bug::FloatSum => effect.map(cast::single).on(cast::single(values[at])).into(),
                    Bug::SaturatingSum => fixed.clamp(-32768.0, 32768.0),
                    _ => fixed,
                };
            }
        }
    }

    fn densities(&mut self, region: Region) -> Vec<f64> {
        let mut all = vec![0.0; cast::index(region.volume())];
        for chunk in self.grid.chunks(region) {
            let (entries, old) = (self.lists.get(&chunk).map_or(0, Vec::len), self.cache.remove(&chunk));
            let cached =
                old.is_some() || entries > if self.bug == Bug::ClearKeepsCache { 0 } else { SHORT_LIST };
            let wanted = self.grid.cells(chunk).intersection(&region);
            let cells = if cached { self.grid.cells(chunk) } else { wanted };
            let mut new =
                old.unwrap_or_else(|| Snapshot { values: self.terrain(cells), entries: 0, stale: false });
            self.apply_list(chunk, new.entries, cells, &mut new.values);
            let width = cast::index(wanted.extent()[0]);
            for row in wanted.rows() {
                all[region.index(row)..][..width].copy_from_slice(&new.values[cells.index(row)..][..width]);
            }
            if cached {
                self.cache.insert(chunk, Snapshot { entries, ..new });
            }
        }
        all
    }

    fn edit(&mut self, edit: AnyEdit<'_>) -> Result<(), Refusal> {
        admit::edit(&edit.form())?;
        let verdict = self.allows(edit);
        if verdict.is_ok() || self.bug == Bug::RefusalSpends {
            self.budget.spend(&edit.form());
        }
        verdict?;
        self.right.stamp(edit)?;
        let entry = self.brush(edit).map(|brush| Entry { edit: self.edits.len(), brush, undone: false });
        let reach = entry.as_ref().map_or(Region::EMPTY, |entry| entry.brush.reach);
        for chunk in self.grid.chunks(reach) {
            self.lists.entry(chunk).or_default().extend(entry.clone());
            if self.cache.get(&chunk).is_some_and(|snapshot| snapshot.stale) {
                self.cache.remove(&chunk);
            }
        }
        self.edits.push((edit.to_op(), reach));
        Ok(())
    }
}

impl Field for BrushLists {
    fn apply(&mut self, edit: &Edit) -> Result<(), Refusal> {
        self.edit(AnyEdit::Plain(*edit))
    }

    fn write(&mut self, samples: &Base) -> Result<(), Refusal> {
        self.edit(AnyEdit::Write(samples))
    }

    fn materials(&mut self, region: Region) -> Optional<Vec<u16>> {
        self.right.materials(region)
    }

    fn evaluate(&mut self, at: Position) -> Probed {
        Field::evaluate(&mut self.right, at)
    }

    fn read(&mut self, region: Region) -> Vec<f32> {
        self.densities(region).into_iter().map(cast::single).collect()
    }

    fn probe(&mut self, sample: Cell) -> Probed {
        let density = self.densities(sample.into())[0];
        Probed { density, offset: density - self.terrain.density(sample) }
    }

    fn base(&mut self, base: &Base) -> Result<(), Refusal> {
        self.right.set_base(base)?;
        self.terrain.set_base(base).map(|chunks| chunks.iter().for_each(|chunk| _ = self.cache.remove(chunk)))
    }

    fn limit(&mut self, limits: &Limits) -> Result<(), Refusal> {
        admit::limits(limits).map(|()| self.budget.limits = *limits)
    }

    fn spent(&mut self) -> Spent {
        self.budget.spent()
    }

    fn undo(&mut self) {
        let Some((edit, reach)) = self.edits.pop() else { return };
        self.right.undo();
        if let Some(form) = edit.form() {
            self.budget.refund(&form);
        }
        let (number, restores) = (self.edits.len(), self.bug == Bug::UndoRegion);
        for chunk in self.grid.chunks(reach) {
            self.cache.remove(&chunk);
            let list = self.lists.entry(chunk).or_default();
            let taken: Vec<Entry> =
                list.extract_if(.., |entry| entry.edit == number && !entry.undone).collect();
            list.extend(taken.into_iter().filter(|_| restores).map(|entry| Entry { undone: true, ..entry }));
        }
    }

    fn clear(&mut self) {
        self.edits.clear();
        self.lists.clear();
        Field::clear(&mut self.right);
        self.cache.retain(|_, snapshot| {
            snapshot.stale = true;
            self.bug == Bug::ClearKeepsCache
        });
        self.budget.refund_all();
    }

    /// Its lists are its saved form, and only the cache does not survive.
    fn reopen(&mut self) -> Result<(), String> {
        self.cache.clear();
        self.terrain.reopen()
    }

    fn unload(&mut self, chunks: &[Chunk]) {
        chunks
            .iter()
            .filter(|_| self.bug == Bug::UnloadLosesEdits)
            .for_each(|chunk| _ = (self.lists.remove(chunk), self.cache.remove(chunk)));
    }
}
