//! The numbers of an operation, for code that moves, mutates or simplifies any of them.

use super::{Camera, Capsule, Cuboid, Frame, Header, Op, Ray, Sphere};
use crate::space::{Cell, Coord, Position, cast};

/// One number of an operation.
pub(crate) enum Number<'a> {
    /// That axis of a position.
    Coord(usize, &'a mut Coord),
    /// That axis of a cell.
    Cell(usize, &'a mut i64),
    /// An axis of a hex.
    Hex(&'a mut i64),
    /// With its default, or a plain value if it has none.
    Real(&'a mut f64, f64),
    /// With its default.
    Count(&'a mut u64, u64),
}

impl Number<'_> {
    /// The axis and value of a number that is a place in the world.
    pub(crate) fn place(&self) -> Option<(usize, Coord)> {
        match self {
            Number::Coord(axis, value) => Some((*axis, **value)),
            Number::Cell(axis, value) => Some((*axis, (**value).into())),
            Number::Hex(_) | Number::Real(..) | Number::Count(..) => None,
        }
    }

    /// Moves a place by whole cells. A cell stops at the ends of i64.
    pub(crate) fn shift(self, by: [i128; 3]) {
        match self {
            Number::Coord(axis, value) => {
                *value = value.plus(Coord::from_fixed(by[axis] << Coord::FRACTION_BITS))
            }
            Number::Cell(axis, value) => *value = cast::saturate(i128::from(*value) + by[axis]),
            Number::Hex(_) | Number::Real(..) | Number::Count(..) => {}
        }
    }
}

#[derive(Default)]
struct List<'a>(Vec<Number<'a>>);

impl<'a> List<'a> {
    fn point(mut self, point: &'a mut Position) -> Self {
        self.0.extend(point.0.iter_mut().enumerate().map(|(axis, value)| Number::Coord(axis, value)));
        self
    }

    fn cell(mut self, cell: &'a mut Cell) -> Self {
        self.0.extend(cell.0.iter_mut().enumerate().map(|(axis, value)| Number::Cell(axis, value)));
        self
    }

    fn reals<const N: usize>(mut self, values: [&'a mut f64; N], plain: [f64; N]) -> Self {
        self.0.extend(values.into_iter().zip(plain).map(|(value, plain)| Number::Real(value, plain)));
        self
    }

    fn count(mut self, value: &'a mut u64, plain: u64) -> Self {
        self.0.push(Number::Count(value, plain));
        self
    }
}

impl Op {
    /// All but the size and the lists of a `base` or a `write`, the size of a chunk, and what a claim holds.
    pub(crate) fn numbers(&mut self) -> Vec<Number<'_>> {
        let (list, zero) = (List::default(), Position::default());
        let brush = Sphere::new(zero);
        let round = [brush.radius, brush.strength, brush.falloff];
        let list = match self {
            Op::World(header) => {
                let Header { height, seed, origin, hex, inset, .. } = &mut **header;
                let plain = Header::default();
                let list = list.cell(origin).reals([height, inset], [plain.height, plain.inset]);
                list.reals(hex.each_mut(), plain.hex).count(seed, plain.seed)
            }
            Op::Limits(limits) => {
                list.count(&mut limits.edits, 0).reals([&mut limits.radius, &mut limits.volume], [0.0; 2])
            }
            Op::Sphere(Sphere { at, radius, strength, falloff, .. }) => {
                list.point(at).reals([radius, strength, falloff], round)
            }
            Op::Box(Cuboid { at, half, strength, falloff, .. }) => {
                let list = list.point(at).reals(half.each_mut(), Cuboid::new(zero).half);
                list.reals([strength, falloff], [brush.strength, brush.falloff])
            }
            Op::Capsule(Capsule { at, to, radius, strength, falloff, .. }) => {
                list.point(at).point(to).reals([radius, strength, falloff], round)
            }
            Op::Block(block) => list.cell(&mut block.cell),
            Op::Fill(fill) => list.cell(&mut fill.min).cell(&mut fill.max),
            Op::Base(samples) | Op::Write(samples) => list.cell(&mut samples.min),
            Op::Evaluate(evaluate) => list.point(&mut evaluate.at),
            Op::Probe(probe) => list.cell(&mut probe.cell),
            Op::Mark(region) | Op::Load(region) | Op::Unload(region) => {
                list.cell(&mut region.min).cell(&mut region.max)
            }
            Op::Camera(Camera { at, look, up, fov, size, near, far, .. }) => {
                let plain = Camera::new(zero);
                let list = list.point(at).reals(look.each_mut(), plain.look).reals(up.each_mut(), plain.up);
                list.reals(size.each_mut(), plain.size)
                    .reals([fov, near, far], [plain.fov, plain.near, plain.far])
            }
            Op::Frame(Frame { chunks, delay, upload }) => {
                let plain = Frame::default();
                list.count(chunks, plain.chunks).count(delay, plain.delay).count(upload, plain.upload)
            }
            Op::Ray(Ray { from, dir, max }) | Op::HexRay(Ray { from, dir, max }) => {
                list.point(from).reals(dir.each_mut(), [0.0; 3]).reals([max], [Ray::new(zero, [0.0; 3]).max])
            }
            Op::Pick(pick) => {
                list.reals(pick.pixel.each_mut(), Camera::new(zero).size.map(|size| size / 2.0))
            }
            Op::Leaf(leaf) => leaf.min.iter_mut().chain(&mut leaf.max).fold(list, List::point),
            Op::Overlap(bounds) => list.point(&mut bounds.min).point(&mut bounds.max),
            Op::Tile(tile) => {
                let list = List(tile.hex.0.iter_mut().map(Number::Hex).collect());
                let list = list.reals([&mut tile.height], [0.0]).reals(tile.slope.each_mut(), [0.0; 2]);
                let plants = tile.plant.iter_mut();
                plants.fold(list, |list, plant| list.reals([&mut plant.radius, &mut plant.height], [1.0; 2]))
            }
            Op::View(view) => list.reals([&mut view.radius, &mut view.keep], [0.0; 2]),
            Op::Tool(tool) => tool
                .result
                .iter_mut()
                .fold(list.cell(&mut tool.at), |list, result| list.cell(&mut result.min)),
            Op::Undo
            | Op::Clear
            | Op::Reopen
            | Op::Save
            | Op::Crash
            | Op::Settle
            | Op::Cull
            | Op::Custom(_) => list,
            Op::Expect(_) | Op::Saw(_) | Op::Note(_) => list,
        };
        list.0
    }

    /// The operation, moved by whole cells.
    pub(crate) fn shifted(&self, by: [i128; 3]) -> Op {
        let mut op = self.clone();
        op.numbers().into_iter().for_each(|number| number.shift(by));
        op
    }

    /// The first point that it names.
    pub(crate) fn place(&self) -> Option<Position> {
        // Its clone would be large.
        if let Op::Base(samples) | Op::Write(samples) = self {
            return Some(samples.min.into());
        }
        let mut op = self.clone();
        let mut axes = op.numbers().into_iter().filter_map(|number| Some(number.place()?.1));
        Some(Position([axes.next()?, axes.next()?, axes.next()?]))
    }
}
