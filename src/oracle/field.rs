//! The field as the formulas give it, kept by block for speed. A test holds it to the formulas, sample by sample.

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::density::{Interval, apply};
use crate::{
    log::{Edit, FieldOp},
    numeric::simd::vectorized,
    space::{Cell, Chunk, Each, Grid, Position, Region, cast},
    stage::{Called, Samples},
};

/// Samples are worked out a block at a time and kept, or every read would cost all the edits on it.
pub(crate) const BLOCKS: Grid = Grid::new(8).unwrap();
const MAX_KEPT: usize = 16_384;

/// Applies an edit to those samples of a block that lie in `bounds`.
fn apply_within(edit: &Edit, bounds: Region, block: Region, samples: &mut [Interval], slack: f64) {
    let ([at, to], edit) = (edit.ends(), &edit.form());
    let offsets = |point: Position| -> [[f64; 3]; 8] {
        std::array::from_fn(|step| Position::from(block.min).plus([step as i64; 3]).minus(point))
    };
    let (from_at, part, axis) = (offsets(at), block.intersection(&bounds), DVec3::from(to.minus(at)));
    let from_to = if at == to { from_at } else { offsets(to) };
    let steps = |axis: usize| {
        cast::index(part.min.0[axis] - block.min.0[axis])
            ..cast::index(part.max.0[axis] - block.min.0[axis] + 1)
    };
    for z in steps(2) {
        for y in steps(1) {
            for x in steps(0) {
                let [a, b] = [&from_at, &from_to].each(|from| DVec3::new(from[x][0], from[y][1], from[z][2]));
                let sample = &mut samples[x + 8 * y + 64 * z];
                *sample = apply(edit, [a, b, axis], *sample, slack);
            }
        }
    }
}

/// Gives the bare terrain of a region, or of its first layer along z if all are alike.
pub(crate) type Ground<'a> = &'a mut dyn FnMut(Region) -> Called<Vec<f64>>;

#[derive(Default)]
struct Block {
    base: FxHashMap<Cell, f64>,
    edits: Vec<usize>,
    /// The samples after the first so many edits. Ever sparser towards the oldest, so undo stays cheap.
    kept: Vec<(usize, Vec<Interval>)>,
}

impl Block {
    fn samples(
        &mut self,
        cells: Region,
        edits: &[(Edit, Region)],
        slack: f64,
        ground: Ground<'_>,
    ) -> Called<&[Interval]> {
        if self.kept.last().is_none_or(|(done, _)| *done != self.edits.len()) {
            let (mut done, mut samples) = match self.kept.pop() {
                Some(kept) => kept,
                None => {
                    let bare = ground(cells)?;
                    let mut bare = bare.repeat(cast::index(cells.volume()) / bare.len());
                    self.base.iter().for_each(|(sample, density)| bare[cells.index(*sample)] = *density);
                    (0, bare.into_iter().map(|bare| Interval::of_terrain(bare, slack)).collect())
                }
            };
            for (edit, bounds) in self.edits[done..].iter().map(|edit| &edits[*edit]) {
                if done > 0 && done % 16 == 0 {
                    self.kept.retain(|(older, _)| done - older < 2 << older.trailing_zeros());
                    self.kept.push((done, samples.clone()));
                }
                apply_within(edit, *bounds, cells, &mut samples, slack);
                done += 1;
            }
            self.kept.push((done, samples));
        }
        Ok(self.kept.last().map_or(&[], |(_, samples)| samples))
    }
}

#[derive(Default)]
pub(crate) struct FieldModel {
    /// The engine's own tolerance, on the terrain and on each edit.
    pub slack: f64,
    edits: Vec<(Edit, Region)>,
    blocks: FxHashMap<Chunk, Block>,
    /// The blocks that were first worked out since the last purge.
    warm: Vec<Chunk>,
}

impl FieldModel {
    /// Takes in an accepted operation. `bounds` are empty if it should have been refused.
    pub(crate) fn accept(&mut self, op: FieldOp<'_>, bounds: Region) {
        match op {
            FieldOp::Edit(edit) => {
                for key in BLOCKS.chunks(bounds) {
                    self.blocks.entry(key).or_default().edits.push(self.edits.len());
                }
                self.edits.push((edit, bounds));
            }
            FieldOp::Base(base) => {
                for (sample, density) in bounds.grown(-1, -1).cells().zip(&base.density) {
                    let block = self.blocks.entry(BLOCKS.chunk_of(sample)).or_default();
                    block.base.insert(sample, *density);
                    block.kept.clear();
                }
            }
            FieldOp::Undo => self.undo(),
            FieldOp::Clear => (0..self.edits.len()).for_each(|_| self.undo()),
            FieldOp::Limits(_) => {}
        }
    }

    fn undo(&mut self) {
        for key in self.edits.pop().into_iter().flat_map(|(_, bounds)| BLOCKS.chunks(bounds)) {
            let block = self.blocks.entry(key).or_default();
            block.edits.pop();
            block.kept.retain(|(done, _)| *done <= block.edits.len());
        }
    }

    /// What is right for each sample of a block, if anything has been done to it.
    fn block(&mut self, key: Chunk, ground: Ground<'_>) -> Called<Option<&[Interval]>> {
        if self.warm.len() > MAX_KEPT {
            for key in self.warm.drain(..) {
                if let Some(block) = self.blocks.get_mut(&key).filter(|block| block.edits.len() < 16) {
                    block.kept = Vec::new();
                }
            }
        }
        let Some(block) = self.blocks.get_mut(&key) else { return Ok(None) };
        if block.kept.is_empty() {
            self.warm.push(key);
        }
        block.samples(BLOCKS.cells(key), &self.edits, self.slack, ground).map(Some)
    }

    fn sample(&mut self, sample: Cell, ground: Ground<'_>) -> Called<Interval> {
        let key = BLOCKS.chunk_of(sample);
        Ok(match self.block(key, ground)? {
            Some(block) => block[BLOCKS.cells(key).index(sample)],
            None => Interval::of_terrain(ground(sample.into())?[0], self.slack),
        })
    }

    /// The first sample that is wrong, what would be right, and what it is.
    pub(crate) fn judge(
        &mut self,
        samples: &Samples,
        ground: Ground<'_>,
    ) -> Called<Option<(Cell, Interval, f64)>> {
        let (region, values, slack) = (samples.region(), samples.values(), self.slack);
        let mut right = vec![false; values.len()];
        if !BLOCKS.chunks(region).all(|key| self.blocks.contains_key(&key)) {
            let bare = ground(region)?;
            vectorized!(_ => for (right, values) in right.chunks_mut(bare.len()).zip(values.chunks(bare.len())) {
                for ((right, bare), value) in right.iter_mut().zip(&bare).zip(values) {
                    *right = Interval::of_terrain(*bare, slack).holds((*value).into());
                }
            });
        }
        for key in BLOCKS.chunks(region) {
            let Some(block) = self.block(key, ground)? else { continue };
            let (cells, shared) = (BLOCKS.cells(key), BLOCKS.cells(key).intersection(&region));
            let width = cast::index(shared.extent()[0]);
            vectorized!(_ => for (to, from) in shared.starts_in(&region).zip(shared.starts_in(&cells)) {
                for ((right, value), allowed) in right[to..][..width].iter_mut().zip(&values[to..]).zip(&block[from..]) {
                    *right = allowed.holds((*value).into());
                }
            });
        }
        if right.iter().fold(true, |all, right| all & right) {
            return Ok(None);
        }
        let wrong = region.cells().zip(values).zip(right).find(|(_, right)| !right);
        wrong.map(|((cell, value), _)| Ok((cell, self.sample(cell, ground)?, f64::from(*value)))).transpose()
    }

    /// What is right for one sample's density, and for the terrain under it.
    pub(crate) fn probe(&mut self, sample: Cell, ground: Ground<'_>) -> Called<(Interval, Interval)> {
        let base =
            self.blocks.get(&BLOCKS.chunk_of(sample)).and_then(|block| block.base.get(&sample).copied());
        let terrain = if let Some(base) = base { base } else { ground(sample.into())?[0] };
        Ok((self.sample(sample, ground)?, Interval::of_terrain(terrain, self.slack)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        log::{self, Capsule, Cuboid, Mode, Sphere},
        numeric::Random,
    };

    const SLACK: f64 = 0.01;
    /// Parts of eight blocks that are edited, and of four that are not.
    const READ: Region = Region { min: Cell([-3, -3, -3]), max: Cell([8, 3, 3]) };
    const EDITED: Region = Region { min: Cell([-8, -8, -8]), max: Cell([7, 7, 7]) };

    fn bare(Cell([x, y, z]): Cell) -> f64 {
        0.25 * (x + 2 * z) as f64 - y as f64
    }

    /// The model's naive twin, which keeps nothing.
    #[derive(Default)]
    struct Naive {
        edits: Vec<Edit>,
        base: FxHashMap<Cell, f64>,
    }

    impl Naive {
        fn sample(&self, sample: Cell) -> Interval {
            let terrain =
                Interval::of_terrain(self.base.get(&sample).copied().unwrap_or(bare(sample)), SLACK);
            self.edits.iter().filter(|_| sample.0[0] <= EDITED.max.0[0]).fold(terrain, |density, edit| {
                let ([at, to], sample) = (edit.ends(), Position::from(sample));
                apply(
                    &edit.form(),
                    [sample.minus(at), sample.minus(to), to.minus(at)].map(DVec3::from),
                    density,
                    SLACK,
                )
            })
        }
    }

    fn cell(random: &mut Random) -> Cell {
        Cell([0; 3].map(|_| random.pick(&[-3, -1, 0, 1, 2])))
    }

    fn edit(random: &mut Random) -> Edit {
        let at = Position::from(cell(random)).plus([0.25, 0.0, random.pick(&[0.0, 0.5])]);
        let mode = random.pick(&[Mode::Add, Mode::Add, Mode::Union, Mode::Subtract]);
        match random.under(4) {
            0 => Sphere::new(at).mode(mode).into(),
            1 => Cuboid::new(at).half([1.0, 2.0, 0.5]).mode(mode).into(),
            2 => Capsule::new(at, cell(random)).radius(1.0).mode(mode).into(),
            _ => log::Block::new(cell(random), random.pick(&[true, false])).into(),
        }
    }

    #[test]
    fn the_model_agrees_with_its_naive_twin_through_edits_undos_and_bases() {
        let ground: Ground<'_> = &mut |region| Ok(region.cells().map(bare).collect());
        let (mut model, mut naive) = (FieldModel { slack: SLACK, ..FieldModel::default() }, Naive::default());
        let (mut random, mut deepest) = (Random::new(1), 0);
        for step in 0..400 {
            match random.under(40) {
                _ if step == 300 => {
                    model.accept(FieldOp::Clear, EDITED);
                    naive.edits.clear();
                }
                0 => {
                    let (sample, density) = (cell(&mut random), random.pick(&[-4.0, 2.5]));
                    let base = log::Base::new(sample, [1, 1, 1], vec![density]);
                    model.accept(FieldOp::Base(&base), Region::from(sample).grown(1, 1));
                    naive.base.insert(sample, density);
                }
                // Some go back past a checkpoint.
                1..5 => (0..random.pick(&[1, 1, 2, 18])).for_each(|_| {
                    model.undo();
                    naive.edits.pop();
                }),
                _ => {
                    naive.edits.push(edit(&mut random));
                    model.accept(FieldOp::Edit(naive.edits[naive.edits.len() - 1]), EDITED);
                }
            }
            deepest = deepest.max(naive.edits.len());
            if random.under(3) > 0 {
                continue;
            }
            let right = Vec::from_iter(READ.cells().map(|sample| naive.sample(sample)));
            for (sample, right) in READ.cells().zip(&right) {
                assert_eq!(model.probe(sample, ground).unwrap().0, *right, "{sample:?} after step {step}");
            }
            let mut values =
                Vec::from_iter(right.iter().map(|right| cast::single((right.low + right.high) / 2.0)));
            assert_eq!(model.judge(&Samples::new(READ, values.clone()).unwrap(), ground).unwrap(), None);
            let wrong = random.below(values.len());
            values[wrong] = cast::single(right[wrong].high + 0.01);
            let found = model.judge(&Samples::new(READ, values).unwrap(), ground).unwrap();
            assert_eq!(found.map(|(sample, ..)| sample), READ.cells().nth(wrong));
        }
        assert!(deepest > 64, "{deepest} edits reach few checkpoints");
    }
}
