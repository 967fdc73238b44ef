//! The field as the formulas give it, kept by block for speed. A test holds it to the formulas, sample by sample.

use glam::DVec3;
use rustc_hash::FxHashMap;

use super::{
    density::{self, Interval},
    materials::{self, Allowed},
};
use crate::{
    log::{AnyEdit, FieldOp, Form, Mode, Op, Terrain},
    numeric::simd::vectorized,
    space::{Cell, Chunk, Each, Grid, Position, Region, cast},
    stage::{Called, Samples, Setup},
};

/// Samples are worked out a block at a time and kept, or every read would cost all the edits on it.
pub(crate) const BLOCKS: Grid = Grid::new(8).unwrap();
const MAX_KEPT: usize = 16_384;
/// Under more edits than this, a block with a `base` is worked out from their net effect.
const MOST_REAPPLIED: usize = 32;

/// What is right for one sample: its density, and its material if it is solid.
pub(super) type State = (Interval, Allowed);

pub(super) const UNKNOWN: State = (Interval { low: -1e9, high: 1e9 }, Allowed::ANY);

/// What is right for each sample of a block. `materials` is empty if the world has only one.
#[derive(Clone)]
struct Right {
    densities: Vec<Interval>,
    materials: Vec<Allowed>,
}

struct ActiveEdit {
    op: Op,
    bounds: Region,
    /// Those that it sets: none, one, or one for each sample.
    materials: Vec<u16>,
    /// Of a tool: what each sample was seen to hold after it. Any that it lacks is unknown.
    result: Vec<State>,
}

impl ActiveEdit {
    /// Applies it to a block.
    fn apply(&self, block: Region, right: &mut Right, slack: f64) {
        let brush = match self.op.form() {
            _ if let Op::Tool(_) = self.op => return self.set_result(block, right),
            Some(Form::Brush(brush)) => brush,
            Some(form) => return self.set(&form, block, right, slack),
            None => return,
        };
        let [at, to] = brush.ends();
        let offsets = |point: Position| -> [[f64; 3]; 8] {
            std::array::from_fn(|step| Position::from(block.min).plus([step as i64; 3]).minus(point))
        };
        let (from_at, part, axis) =
            (offsets(at), block.intersection(&self.bounds), DVec3::from(to.minus(at)));
        let from_to = if at == to { from_at } else { offsets(to) };
        let steps = |axis: usize| {
            cast::index(part.min.0[axis] - block.min.0[axis])
                ..cast::index(part.max.0[axis] - block.min.0[axis] + 1)
        };
        for z in steps(2) {
            for y in steps(1) {
                for x in steps(0) {
                    let [a, b] =
                        [&from_at, &from_to].each(|from| DVec3::new(from[x][0], from[y][1], from[z][2]));
                    let at = x + 8 * y + 64 * z;
                    right.densities[at] = density::apply(&brush, [a, b, axis], right.densities[at], slack);
                    if let (Some(allowed), [material]) = (right.materials.get_mut(at), &self.materials[..]) {
                        *allowed = allowed.brushed(
                            *material,
                            density::signed_distance(brush.shape, [a, b, axis]),
                            slack,
                        );
                    }
                }
            }
        }
    }

    fn set_result(&self, block: Region, right: &mut Right) {
        let cells = self.bounds.grown(-1, -1);
        for sample in cells.intersection(&block).cells() {
            let (density, material) = self.result.get(cells.index(sample)).copied().unwrap_or(UNKNOWN);
            right.densities[block.index(sample)] = density;
            right.materials.get_mut(block.index(sample)).into_iter().for_each(|allowed| *allowed = material);
        }
    }

    fn set(&self, form: &Form<'_>, block: Region, right: &mut Right, slack: f64) {
        let cells = self.bounds.grown(-1, -1);
        for sample in cells.intersection(&block).cells() {
            let at = block.index(sample);
            right.densities[at] = density::set(form, cells, sample, slack).unwrap_or(right.densities[at]);
            let material = self.materials.get(cells.index(sample)).or(self.materials.first());
            if let (Some(allowed), Some(material)) = (right.materials.get_mut(at), material) {
                *allowed = allowed.set(*material);
            }
        }
    }
}

/// What a block's edits do to any terrain. Each adds to a density or bounds it, so together they add some sum to it, and
/// hold that between what they make of the lowest terrain and of the highest.
#[derive(Clone)]
struct NetEffect {
    sum: Right,
    of_lowest: Right,
    of_highest: Right,
}

impl NetEffect {
    fn none(terrain: &Right) -> Self {
        let even = |density: f64, material: Allowed| Right {
            densities: vec![Interval { low: density, high: density }; terrain.densities.len()],
            materials: vec![material; terrain.materials.len()],
        };
        Self {
            sum: even(0.0, Allowed::NONE),
            of_lowest: even(f64::NEG_INFINITY, Allowed::NONE),
            of_highest: even(f64::INFINITY, Allowed::ANY),
        }
    }

    fn apply(&mut self, edit: &ActiveEdit, block: Region, slack: f64) {
        edit.apply(block, &mut self.of_lowest, slack);
        edit.apply(block, &mut self.of_highest, slack);
        if edit.op.edit().is_some_and(|edit| edit.mode() == Some(Mode::Add)) {
            edit.apply(block, &mut self.sum, slack);
        }
    }

    fn on(&self, mut terrain: Right) -> Right {
        for (at, Interval { low, high }) in terrain.densities.iter_mut().enumerate() {
            let [sum, least, most] =
                [&self.sum, &self.of_lowest, &self.of_highest].each(|all| all.densities[at]);
            *low = (*low + sum.low).max(least.low).min(most.low);
            *high = (*high + sum.high).max(least.high).min(most.high);
        }
        for (at, material) in terrain.materials.iter_mut().enumerate() {
            *material = material.edited(self.of_lowest.materials[at], self.of_highest.materials[at]);
        }
        terrain
    }
}

/// Something after the first so many edits of a block. Ever sparser towards the oldest, so undo stays cheap.
type Checkpoints<T> = Vec<(usize, T)>;

/// Goes on from the newest that is kept.
fn catch_up<T: Clone>(kept: &mut Checkpoints<T>, edits: &[usize], apply: impl Fn(usize, &mut T)) {
    let Some((mut done, mut state)) = kept.pop_if(|(done, _)| *done < edits.len()) else { return };
    for edit in &edits[done..] {
        if done > 0 && done % 16 == 0 {
            kept.retain(|(older, _)| done - older < 2 << older.trailing_zeros());
            kept.push((done, state.clone()));
        }
        apply(*edit, &mut state);
        done += 1;
    }
    kept.push((done, state));
}

/// Gives the bare terrain of a region, or of its first layer along z if all are alike.
pub(crate) type Ground<'a> = &'a mut dyn FnMut(Region) -> Called<Vec<f64>>;

#[derive(Default)]
struct Block {
    base: FxHashMap<Cell, State>,
    edits: Vec<usize>,
    kept: Checkpoints<Right>,
    /// A `base` leaves these as they are.
    net: Checkpoints<NetEffect>,
}

impl Block {
    fn terrain(&self, cells: Region, bare: Vec<Interval>, material: Option<Allowed>) -> Right {
        let mut densities = bare.repeat(cast::index(cells.volume()) / bare.len());
        let mut materials = vec![material.unwrap_or(Allowed::FIRST); densities.len()];
        for (sample, base) in &self.base {
            (densities[cells.index(*sample)], materials[cells.index(*sample)]) = *base;
        }
        Right { densities, materials: if material.is_some() { materials } else { Vec::new() } }
    }

    /// Makes its first checkpoint.
    fn start(&mut self, cells: Region, terrain: Right, edits: &[ActiveEdit], slack: f64) {
        if self.base.is_empty() || self.edits.len() <= MOST_REAPPLIED {
            return self.kept.push((0, terrain));
        }
        if self.net.is_empty() {
            self.net.push((0, NetEffect::none(&terrain)));
        }
        catch_up(&mut self.net, &self.edits, |edit, net| net.apply(&edits[edit], cells, slack));
        let (done, net) = &self.net[self.net.len() - 1];
        self.kept.push((*done, net.on(terrain)));
    }
}

pub(crate) struct FieldModel {
    setup: Setup,
    /// The engine's own tolerance, on the terrain and on each edit.
    slack: f64,
    /// Whether the terrain is known only where it has been learned.
    is_learned: bool,
    edits: Vec<ActiveEdit>,
    blocks: FxHashMap<Chunk, Block>,
    /// The blocks that were first worked out since the last purge.
    warm: Vec<Chunk>,
}

impl FieldModel {
    pub(crate) fn new(setup: &Setup, slack: f64) -> Self {
        Self {
            setup: setup.clone(),
            slack,
            is_learned: false,
            edits: Vec::new(),
            blocks: FxHashMap::default(),
            warm: Vec::new(),
        }
    }

    /// The same on a terrain that has no formula.
    pub(super) fn on_unknown_terrain(self) -> Self {
        Self { is_learned: true, ..self }
    }

    /// Takes in one sample of that terrain, before any operation.
    pub(super) fn learn(&mut self, sample: Cell, state: State) {
        self.blocks.entry(BLOCKS.chunk_of(sample)).or_default().base.insert(sample, state);
    }

    fn bare(&self, region: Region, ground: Ground<'_>) -> Called<Vec<Interval>> {
        if self.is_learned {
            return Ok(vec![UNKNOWN.0]);
        }
        Ok(ground(region)?.into_iter().map(|bare| Interval::of_terrain(bare, self.slack)).collect())
    }

    fn bare_material(&self) -> Allowed {
        if self.is_learned { Allowed::ANY } else { Allowed::FIRST }
    }

    fn push(&mut self, edit: ActiveEdit) {
        for key in BLOCKS.chunks(edit.bounds) {
            self.blocks.entry(key).or_default().edits.push(self.edits.len());
        }
        self.edits.push(edit);
    }

    /// Takes in a `tool`, and the state of each sample within its bounds after it.
    pub(super) fn accept_tool(&mut self, op: &Op, bounds: Region, result: Vec<State>) {
        self.push(ActiveEdit { op: op.clone(), bounds, materials: Vec::new(), result });
    }

    /// Takes in an accepted operation. `bounds` are empty if it should have been refused.
    pub(crate) fn accept(&mut self, op: FieldOp<'_>, bounds: Region) {
        match op {
            FieldOp::Edit(edit) => {
                let materials = materials::set_by(edit, self.setup.palette());
                self.push(ActiveEdit { op: edit.to_op(), bounds, materials, result: Vec::new() });
            }
            FieldOp::Base(base) => {
                let materials = materials::set_by(AnyEdit::Write(base), self.setup.palette());
                for (at, (sample, density)) in bounds.grown(-1, -1).cells().zip(&base.density).enumerate() {
                    let (density, bare) = (Interval::of_terrain(*density, self.slack), self.bare_material());
                    let block = self.blocks.entry(BLOCKS.chunk_of(sample)).or_default();
                    let earlier = block.base.get(&sample).map_or(bare, |(_, material)| *material);
                    block
                        .base
                        .insert(sample, (density, earlier.set(materials.get(at).copied().unwrap_or(0))));
                    block.kept.clear();
                }
            }
            FieldOp::Undo => self.undo(),
            FieldOp::Clear => (0..self.edits.len()).for_each(|_| self.undo()),
            FieldOp::Limits(_) => {}
        }
    }

    fn undo(&mut self) {
        for key in self.edits.pop().into_iter().flat_map(|edit| BLOCKS.chunks(edit.bounds)) {
            let block = self.blocks.entry(key).or_default();
            block.edits.pop();
            block.kept.retain(|(done, _)| *done <= block.edits.len());
            block.net.retain(|(done, _)| *done <= block.edits.len());
        }
    }

    /// What is right for each sample of a block, if anything has been done to it.
    fn block(&mut self, key: Chunk, ground: Ground<'_>) -> Called<Option<&Right>> {
        if self.warm.len() > MAX_KEPT {
            for key in self.warm.drain(..) {
                if let Some(block) = self.blocks.get_mut(&key).filter(|block| block.edits.len() < 16) {
                    (block.kept, block.net) = Default::default();
                }
            }
        }
        let Some(block) = self.blocks.get(&key) else { return Ok(None) };
        let material = (self.setup.palette().materials().len() > 1).then(|| self.bare_material());
        let cells = BLOCKS.cells(key);
        let bare = block.kept.is_empty().then(|| self.bare(cells, ground)).transpose()?;
        let block = self.blocks.entry(key).or_default();
        if let Some(bare) = bare {
            self.warm.push(key);
            block.start(cells, block.terrain(cells, bare, material), &self.edits, self.slack);
        }
        catch_up(&mut block.kept, &block.edits, |edit, right| {
            self.edits[edit].apply(cells, right, self.slack)
        });
        Ok(block.kept.last().map(|(_, right)| right))
    }

    fn sample(&mut self, sample: Cell, ground: Ground<'_>) -> Called<Interval> {
        let key = BLOCKS.chunk_of(sample);
        Ok(match self.block(key, ground)? {
            Some(block) => block.densities[BLOCKS.cells(key).index(sample)],
            None => self.bare(sample.into(), ground)?[0],
        })
    }

    /// What is right for a sample, if anything has been done to its block.
    pub(super) fn state(&mut self, sample: Cell, ground: Ground<'_>) -> Called<Option<State>> {
        let (key, bare) = (BLOCKS.chunk_of(sample), self.bare_material());
        let at = BLOCKS.cells(key).index(sample);
        let block = self.block(key, ground)?;
        Ok(block.map(|block| (block.densities[at], block.materials.get(at).copied().unwrap_or(bare))))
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
                for ((right, value), allowed) in right[to..][..width].iter_mut().zip(&values[to..]).zip(&block.densities[from..]) {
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

    /// What is right for a solid sample's material.
    pub(crate) fn material(&mut self, sample: Cell, ground: Ground<'_>) -> Called<Allowed> {
        let key = BLOCKS.chunk_of(sample);
        let allowed =
            self.block(key, ground)?.and_then(|block| block.materials.get(BLOCKS.cells(key).index(sample)));
        Ok(allowed.copied().unwrap_or(self.bare_material()))
    }

    /// A solid sample whose material is wrong, what would be right, and what it is.
    pub(crate) fn judge_materials(
        &mut self,
        samples: &Samples,
        ground: Ground<'_>,
    ) -> Called<Option<(Cell, Allowed, u16)>> {
        let (region, materials) = (samples.region(), samples.materials());
        for key in BLOCKS.chunks(region).take_while(|_| !materials.is_empty()) {
            let right = self.block(key, ground)?.map_or(&[][..], |block| &block.materials);
            let (cells, shared) = (BLOCKS.cells(key), BLOCKS.cells(key).intersection(&region));
            let width = cast::index(shared.extent()[0]);
            for (to, from) in shared.starts_in(&region).zip(shared.starts_in(&cells)) {
                for (at, own) in (to..to + width).zip(from..) {
                    let allowed = right.get(own).copied().unwrap_or(Allowed::FIRST);
                    if samples.values()[at] > 0.0 && !allowed.holds(materials[at]) {
                        return Ok(region.cells().nth(at).map(|sample| (sample, allowed, materials[at])));
                    }
                }
            }
        }
        Ok(None)
    }

    /// The terrain at a sample, with any `base`.
    fn terrain(&self, sample: Cell, ground: Ground<'_>) -> Called<Interval> {
        let base = self.blocks.get(&BLOCKS.chunk_of(sample)).and_then(|block| block.base.get(&sample));
        base.map_or_else(|| Ok(self.bare(sample.into(), ground)?[0]), |(base, _)| Ok(*base))
    }

    /// That of the terrain, where it has been learned or a `base` has set it.
    pub(super) fn terrain_state(&self, sample: Cell) -> Option<State> {
        self.blocks.get(&BLOCKS.chunk_of(sample))?.base.get(&sample).copied()
    }

    /// What is right for one sample's density, and for the terrain under it.
    pub(crate) fn probe(&mut self, sample: Cell, ground: Ground<'_>) -> Called<(Interval, Interval)> {
        Ok((self.sample(sample, ground)?, self.terrain(sample, ground)?))
    }

    /// The same for a point of `cell`.
    pub(crate) fn evaluate(
        &mut self,
        point: Position,
        cell: Cell,
        ground: Ground<'_>,
    ) -> Called<(Interval, Interval)> {
        let header = self.setup.header();
        if header.is_cubes() {
            return self.probe(cell, ground);
        }
        let corners = Vec::from_iter(Region::from(cell).grown(0, 1).cells());
        let within = DVec3::from(point.minus(cell.into()));
        let flat = |sample: Cell, above: f64| {
            if header.terrain == Terrain::Flat { density::flat(header, sample, above) } else { 0.0 }
        };

        let mut beyond_flat = Vec::new();
        for corner in &corners {
            beyond_flat.push(self.terrain(*corner, ground)?.plus(flat(cell, within.y) - flat(*corner, 0.0)));
        }
        let terrain = Interval::between(&beyond_flat, within);

        let mut values = [terrain; 8];
        for edit in self.blocks.get(&BLOCKS.chunk_of(cell)).iter().flat_map(|block| &block.edits) {
            let ActiveEdit { op, bounds, .. } = &self.edits[*edit];
            for (value, corner) in values.iter_mut().zip(&corners) {
                *value = match op.form() {
                    _ if let Op::Tool(_) = op => UNKNOWN.0,
                    Some(Form::Brush(brush)) => {
                        density::apply(&brush, density::offsets(&brush, point), *value, self.slack)
                    }
                    form => form
                        .and_then(|form| density::set(&form, bounds.grown(-1, -1), *corner, self.slack))
                        .unwrap_or(*value),
                };
            }
        }
        Ok((Interval::between(&values, within), terrain))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        log::{self, Capsule, Cuboid, Edit, Sphere},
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
                match edit.form() {
                    Form::Brush(brush) => {
                        density::apply(&brush, density::offsets(&brush, sample.into()), density, SLACK)
                    }
                    form @ Form::Blocks { cells, .. } => {
                        density::set(&form, cells, sample, SLACK).unwrap_or(density)
                    }
                    Form::Write(_) => unreachable!(),
                }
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
        let (mut model, mut naive) = (FieldModel::new(&Setup::default(), SLACK), Naive::default());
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
                    let edit = *naive.edits.push_mut(edit(&mut random));
                    let bounds = if let Edit::Block(block) = edit {
                        Region::from(block.cell).grown(1, 1)
                    } else {
                        EDITED
                    };
                    model.accept(FieldOp::Edit(AnyEdit::Plain(edit)), bounds);
                }
            }
            deepest = deepest.max(naive.edits.len());
            if random.under(3) > 0 {
                continue;
            }
            let right = Vec::from_iter(READ.cells().map(|sample| naive.sample(sample)));
            for (sample, right) in READ.cells().zip(&right) {
                // A net effect adds in another order.
                let Interval { low, high } = model.probe(sample, ground).unwrap().0;
                let off = (low - right.low).abs() + (high - right.high).abs();
                assert!(off < 1e-11, "{sample:?} after step {step}: {low} to {high}, not {right:?}");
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
        assert!(model.blocks.values().any(|block| block.net.capacity() > 0), "no base lay under many edits");
    }
}
