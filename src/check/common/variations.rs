//! Other logs that must end in the same world: with other frames, with edits in another order, or somewhere else.

use super::orders::{self, Stretch};
use crate::{
    check::run::{LoggedOp, RerunContext},
    log::{Camera, Class, Frame, Number, Op, Operand},
    numeric::Random,
    space::{Cell, Coord, Position},
    stage::Setup,
};

/// Operations, each with the line that it stands for.
type Log = Vec<(u64, Op)>;

pub(crate) fn changes_the_world(op: &Op) -> bool {
    !op.is_query() && op.class() != Class::Object
}

/// The schedule depends on nothing that comes later in the log, and opens with a slow job that a quick one overtakes.
/// So two operations are enough to show most faults of ordering, and a shrinker need keep no others for luck.
pub(crate) fn rescheduled(cx: &RerunContext<'_>) -> Vec<(u64, Op)> {
    let (mut random, mut opening) = (Random::new(0), [3, 0].into_iter());
    let camera = |near: Position, random: &mut Random| {
        Op::from(Camera::new(near.plus([(); 3].map(|()| random.below(129) as f64 - 64.0))))
    };
    let frame = |random: &mut Random| {
        let (chunks, delay) = (random.pick(&[0, 1, 3, 8, 32]), random.pick(&[0, 0, 1, 3]));
        Op::Frame(Frame { chunks, delay, upload: random.pick(&[0, 4096, 1 << 20, 1 << 20]) })
    };
    // Under a view, the camera decides what is loaded.
    let has_view = cx.mirror.steps.iter().any(|step| matches!(step.op, Op::View(_)));
    let mut log =
        Vec::from_iter((!has_view).then(|| (1, camera(cx.setup.header().origin.into(), &mut random))));
    for step in cx.mirror.steps.iter().filter(|step| !step.refused && changes_the_world(&step.op)) {
        let op = if let Op::Camera(logged) = step.op {
            if has_view { step.op.clone() } else { camera(logged.at, &mut random) }
        } else if step.op.class() == Class::Schedule {
            frame(&mut random)
        } else {
            step.op.clone()
        };
        log.push((step.at.line, op));
        let next = match opening.next() {
            Some(delay) => Some(Frame::default().chunks(32).delay(delay).into()),
            None => (random.below(4) == 0).then(|| frame(&mut random)),
        };
        log.extend(next.map(|frame| (step.at.line, frame)));
    }
    log.push((cx.out.at.line, Op::Settle));
    log.retain(|(_, op)| cx.engine.declaration().lacks(op, &cx.setup.hexes()).is_none());
    log
}

/// The log with each stretch in its first other order, and the lines that have moved in both orders, if any have.
pub(crate) fn reordered(steps: &[LoggedOp], stretches: &[Stretch]) -> Option<(Log, [String; 2])> {
    let places = orders::rearranged(steps.len(), stretches, Some(0));
    let moved = places.iter().enumerate().filter(|(at, place)| at != *place);
    let (from, to): (Vec<_>, Vec<_>) =
        moved.map(|(at, place)| (steps[at].at.line, steps[*place].at.line)).unzip();
    let kept =
        places.iter().map(|place| &steps[*place]).filter(|step| !step.refused && changes_the_world(&step.op));
    let log = kept.map(|step| (step.at.line, step.op.clone()));
    (!from.is_empty())
        .then(|| (log.collect(), [from, to].map(|order| format!("after {}", orders::lines(order)))))
}

/// How far, in cells, the log may move down and up each axis, and the range that the engine declares.
struct Room([(i128, i128); 3], Option<u64>);

impl Room {
    fn keep_legal(&mut self, axis: usize, cell: Option<i64>) {
        let (lowest, highest) = (i128::from(i64::MIN + Cell::MARGIN), i128::from(i64::MAX - Cell::MARGIN));
        // A tile, or a place between two cells, may lie a little further than the cell that is held.
        let range = self.1.map_or(i128::MAX, |range| i128::from(range) - 2);
        let (lowest, highest) = (lowest.max(-range), highest.min(range));
        let (down, up) = cell
            .map(i128::from)
            .filter(|cell| (lowest..=highest).contains(cell))
            .map_or((0, 0), |cell| (lowest - cell, highest - cell));
        self.0[axis] = (self.0[axis].0.max(down), self.0[axis].1.min(up));
    }

    fn hold(&mut self, point: Position) {
        (0..3).for_each(|axis| self.keep_legal(axis, point.0[axis].cell()));
    }
}

/// A side of an `overlap` box that lies past everything, wherever the log is.
fn unbounded(side: Coord) -> bool {
    side.cell().is_none_or(|cell| cell == i64::MIN || cell == i64::MAX)
}

/// Which steps move, and how far they can.
fn survey(setup: &Setup, steps: &[LoggedOp], range: Option<u64>) -> (Vec<bool>, Room) {
    let mut room = Room([(i128::MIN, i128::MAX); 3], range);
    // A view must find as much of the world around each camera.
    let radii = steps.iter().filter_map(|step| {
        if let Op::View(view) = step.op
            && !step.refused
        {
            Some(view.radius + 1.0)
        } else {
            None
        }
    });
    let radius = radii.fold(0.0, f64::max);
    let in_view = |at: Position| [-radius, radius].map(|reach| at.plus([reach; 3]));
    in_view(setup.header().origin.into()).into_iter().for_each(|corner| room.hold(corner));
    let moves = steps.iter().map(|LoggedOp { op, bounds, .. }| {
        use Operand::*;
        let Ok(bounds) = *bounds else { return false };
        match op.operand() {
            _ if let Op::Tool(tool) = op => {
                let Some(bounds) = tool.bounds().map(|own| bounds.map_or(own, |result| own.hull(&result)))
                else {
                    return false;
                };
                [bounds.min, bounds.max].into_iter().for_each(|corner| room.hold(corner.into()))
            }
            Camera(camera) => in_view(camera.at).into_iter().for_each(|corner| room.hold(corner)),
            Edit(_) | Base(_) | Region(_) | Sample(_) | Point(_) | Ray(_) => {
                let Some(bounds) = bounds else { return false };
                [bounds.min, bounds.max].into_iter().for_each(|corner| room.hold(corner.into()))
            }
            Leaf(leaf) if leaf.bounds().is_some_and(|bounds| bounds.is_valid()) => {
                leaf.min.into_iter().chain(leaf.max).for_each(|corner| room.hold(corner))
            }
            Box(bounds) => {
                let sides =
                    [bounds.min, bounds.max].into_iter().flat_map(|corner| corner.0.into_iter().enumerate());
                for (axis, side) in sides.filter(|(_, side)| !unbounded(*side)) {
                    room.keep_legal(axis, side.cell());
                }
            }
            Tile(tile) if range.is_some() => {
                if let Some(centre) = setup.hexes().centre(tile.hex) {
                    room.hold(centre.plus([0.0, tile.height, 0.0]));
                }
            }
            Tile(tile) if tile.height.abs() > 1e18 => room.keep_legal(1, Option::None),
            // A view starts at a camera, which is held where it is set.
            View(_) | Radii(_) | Leaf(_) | Tile(_) | Limits(_) | None => return false,
        }
        true
    });
    (moves.collect(), room)
}

fn moved(op: &Op, shift: [i128; 3]) -> Op {
    let (is_query_box, mut op) = (matches!(op, Op::Overlap(_)), op.clone());
    let stays = |number: &Number<'_>| is_query_box && number.place().is_some_and(|(_, side)| unbounded(side));
    op.numbers().into_iter().filter(|number| !stays(number)).for_each(|number| number.shift(shift));
    op
}

/// The ways in which a log can be moved by whole chunks.
pub(crate) struct Moves {
    is_moved: Vec<bool>,
    pub shifts: Vec<[i128; 3]>,
    /// Whether it can move along some axes, and not along all.
    pub is_held: bool,
}

impl Moves {
    pub(crate) fn new(cx: &RerunContext<'_>) -> Self {
        let (declared, size) = (cx.engine.declaration(), i128::from(cx.setup.grid().size()));
        let (is_moved, Room(mut room, _)) = survey(cx.setup, &cx.mirror.steps, declared.range);
        if declared.columns.is_some() {
            room[1] = (0, 0);
        }
        let (top, bottom) = (i128::MAX, i128::MIN);
        let wishes =
            [[(1 << 24) + 64, -(size << 32) - 64, (1 << 53) + 64], [top, bottom, top], [bottom, top, bottom]];
        let shifts = wishes
            .map(|wish| [0, 1, 2].map(|axis| wish[axis].clamp(room[axis].0, room[axis].1) / size * size));
        let shifts =
            itertools::Itertools::unique(shifts.into_iter().filter(|shift| *shift != [0; 3])).collect();
        Self { is_moved, shifts, is_held: room.contains(&(0, 0)) && room != [(0, 0); 3] }
    }

    pub(crate) fn world(setup: &Setup, shift: [i128; 3]) -> Setup {
        let header = setup.header();
        Setup::new(header.clone().origin(header.origin.plus(shift))).expect("any origin is possible")
    }

    pub(crate) fn log<'a>(
        &'a self,
        steps: &'a [LoggedOp],
        shift: [i128; 3],
    ) -> impl Iterator<Item = (u64, Op)> + 'a {
        let steps = steps.iter().zip(&self.is_moved);
        steps.map(move |(step, moves)| {
            (step.at.line, if *moves { moved(&step.op, shift) } else { step.op.clone() })
        })
    }
}
