//! The picks of cubes that are right for a ray.
//!
//! Along a face's plane, or through an edge or a corner, rounding decides which cube a ray enters, and each is right. So
//! a ray may hit any cube that it touches, and must have hit once every cube that it touches is one that stops it.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;

use super::{exact, rays, sides::Side};
use crate::{
    invariant::Code,
    log::{Answer, Ray},
    space::{Cell, Chunk, Each, Position, Region, cast},
    stage::{Cubes, Setup},
};

/// With more doubt than this about where a ray is, it touches cubes that it has nothing to do with.
const MAX_DOUBT: f64 = 0.25;

const STARTS_INSIDE: &str = "rays that start in or on a solid cell";
const OUT_OF_SIGHT: &str = "picks beyond the first unloaded cell, or too distant to distinguish cubes";

/// What a ray is cast at.
pub(crate) struct Scene<'a> {
    pub setup: &'a Setup,
    pub cubes: &'a BTreeMap<Chunk, Cubes>,
    /// If given, nothing is known of other chunks. Otherwise they are air.
    pub loaded: Option<&'a BTreeSet<Chunk>>,
    /// What is allowed on top of the usual tolerance.
    pub slack: f64,
    /// What a distance may be off by besides.
    pub along: f64,
}

pub(crate) enum Verdict {
    Right,
    Unjudged(&'static str),
    /// With the field that is wrong.
    Wrong(Code, &'static str),
}

/// The distances from `.0` to `.1` along a ray.
type Stretch = (f64, f64);

/// Of a cube, its material, and a side unless it is no whole cube.
type FaceTest<'a> = &'a dyn Fn(Cell, u16, Option<Side>) -> bool;

/// What one ray meets.
pub(crate) struct Picks<'a> {
    scene: &'a Scene<'a>,
    /// With a direction of length 1.
    ray: Ray,
    starts_inside: bool,
    /// The cubes that it may hit, with their materials.
    touched: BTreeMap<Cell, u16>,
    /// The distance by which it must have hit, and that from which nothing is known. Each may be infinite.
    stop: f64,
    horizon: f64,
}

impl Scene<'_> {
    fn doubt(&self, distance: f64) -> f64 {
        rays::tolerance(distance) + self.slack
    }

    fn material(&self, cell: Cell) -> Option<u16> {
        let chunk = exact::chunk_of(self.setup.grid().size(), cell);
        let is_known = self.loaded.is_none_or(|loaded| loaded.contains(&chunk));
        is_known.then(|| self.cubes.get(&chunk).and_then(|cubes| cubes.get(cell)).unwrap_or(0))
    }

    pub(crate) fn is_cube(&self, cell: Cell) -> bool {
        self.material(cell).and_then(|number| self.setup.palette().get(number)).is_some_and(|own| own.cube)
    }

    /// The stretches of a ray that lie in or beside the chunks that are known, in order.
    fn stretches(&self, ray: &Ray) -> Vec<Stretch> {
        let (grid, size) = (self.setup.grid(), self.setup.grid().size());
        let count = self.loaded.map_or(self.cubes.len(), BTreeSet::len);
        let is_listed = |chunk: &Chunk| {
            self.loaded.map_or_else(|| self.cubes.contains_key(chunk), |loaded| loaded.contains(chunk))
        };
        let steps = cast::index(cast::truncate(ray.max / size as f64)).saturating_add(2);
        let chunks = if steps.saturating_mul(8) < count {
            let cells = (0..steps).filter_map(|step| {
                ray.from.plus(ray.dir.each(|rate| rate * (step as f64 * size as f64))).cell()
            });
            let near = cells
                .flat_map(|cell| exact::chunks(size, Region::from(cell).grown(size / 2 + 2, size / 2 + 2)));
            Vec::from_iter(BTreeSet::from_iter(near.filter(is_listed)))
        } else {
            self.loaded.map_or_else(
                || self.cubes.keys().copied().collect(),
                |loaded| loaded.iter().copied().collect(),
            )
        };
        let within = |chunk: Chunk| {
            let low = offset(ray, grid.origin(chunk));
            crossing(ray, low, low + size as f64, 2.0 * MAX_DOUBT)
        };
        let mut stretches = Vec::from_iter(chunks.into_iter().filter_map(within));
        stretches.sort_by(|a, b| a.0.total_cmp(&b.0));
        stretches
    }

    /// `ray` has a direction of length 1.
    pub(crate) fn cast(&self, ray: &Ray) -> Picks<'_> {
        let mut picks = Picks {
            scene: self,
            ray: *ray,
            starts_inside: false,
            touched: BTreeMap::new(),
            stop: f64::INFINITY,
            horizon: f64::INFINITY,
        };
        picks.visit((0.0, 0.0), self.doubt(0.0));
        picks.starts_inside =
            picks.cells_at(0.0, self.doubt(0.0)).any(|cell| self.material(cell).unwrap_or(0) != 0);
        let reach = ray.max + self.doubt(ray.max).min(MAX_DOUBT);
        for (enter, exit) in self.stretches(&ray.max(reach)) {
            if enter > picks.stop.min(picks.horizon) {
                break;
            }
            picks.sweep((enter, exit.min(reach)));
        }
        picks
    }
}

/// A cell's lowest corner, from a ray's start.
fn offset(ray: &Ray, cell: Cell) -> DVec3 {
    Position::from(cell).minus(ray.from).into()
}

/// Where a ray lies within `margin` of a box, which is given from its start.
fn crossing(ray: &Ray, low: DVec3, high: DVec3, margin: f64) -> Option<Stretch> {
    let (mut enter, mut exit) = (0.0_f64, f64::INFINITY);
    for axis in 0..3 {
        let (low, high, rate) = (low[axis] - margin, high[axis] + margin, ray.dir[axis]);
        if rate != 0.0 {
            enter = enter.max((low / rate).min(high / rate));
            exit = exit.min((low / rate).max(high / rate));
        } else if low > 0.0 || high < 0.0 {
            return None;
        }
    }
    (enter <= exit && enter <= ray.max).then_some((enter, exit))
}

impl Picks<'_> {
    /// The cells within `doubt` of the ray's point at a distance.
    fn cells_at(&self, distance: f64, doubt: f64) -> impl Iterator<Item = Cell> + use<> {
        let corner = |by: f64| self.ray.from.plus(self.ray.dir.each(|rate| rate * distance + by)).cell();
        let doubt = doubt.min(MAX_DOUBT);
        corner(-doubt).zip(corner(doubt)).into_iter().flat_map(|(min, max)| Region { min, max }.cells())
    }

    /// Cuts a stretch wherever the ray comes within doubt of a plane or leaves it, and visits each piece.
    fn sweep(&mut self, (enter, exit): Stretch) {
        let doubt = self.scene.doubt(exit);
        if doubt > MAX_DOUBT {
            self.horizon = self.horizon.min(enter);
            return;
        }
        let mut cuts = vec![enter, exit];
        for (from, rate) in self.ray.from.0.into_iter().zip(self.ray.dir).filter(|(_, rate)| *rate != 0.0) {
            let [a, b] = [enter, exit].each(|distance| cast::truncate(from.fraction() + rate * distance));
            let planes = (a.min(b) - 1..=a.max(b) + 1).map(|plane| plane as f64 - from.fraction());
            let distances = planes.flat_map(|plane| [plane - doubt, plane + doubt]).map(|apart| apart / rate);
            cuts.extend(distances.filter(|distance| (enter..exit).contains(distance)));
        }
        cuts.sort_by(f64::total_cmp);
        for piece in cuts.windows(2) {
            if piece[0] > self.stop.min(self.horizon) {
                break;
            }
            self.visit((piece[0], piece[1]), doubt);
        }
    }

    /// Takes in a piece along which the ray touches the same cells.
    fn visit(&mut self, (enter, exit): Stretch, doubt: f64) {
        let (mut any, mut all_stop_it) = (false, true);
        for cell in self.cells_at(enter.midpoint(exit), doubt) {
            let Some(number) = self.scene.material(cell) else {
                self.horizon = self.horizon.min(enter);
                return;
            };
            let material = self.scene.setup.palette().get(number);
            if number != 0 && material.is_none_or(|own| own.pickable || !own.cube) {
                self.touched.insert(cell, number);
            }
            any = true;
            all_stop_it &= material.is_some_and(|own| own.pickable && own.cube);
        }
        if any && all_stop_it {
            self.stop = self.stop.min(enter);
        }
    }

    /// Where the ray may meet a cube, or one of its faces.
    fn meets(&self, cell: Cell, side: Option<Side>) -> Option<Stretch> {
        let (mut low, mut high) = (offset(&self.ray, cell), offset(&self.ray, cell) + 1.0);
        match side {
            Some(Side { axis, sign: 1 }) => low[axis] = high[axis],
            Some(Side { axis, .. }) => high[axis] = low[axis],
            None => {}
        }
        // A sweep's doubt is that at the far end of a chunk.
        let doubt = self.scene.doubt(low.length() + 128.0);
        let (enter, exit) = crossing(&self.ray.max(self.ray.max + doubt), low, high, doubt)?;
        // The margin has already made room for the slack along the ray.
        let rounding = rays::tolerance(exit) + self.scene.along;
        (enter <= self.stop + doubt).then_some((enter - rounding, exit.min(self.stop + doubt) + rounding))
    }

    /// The pick that a ray without doubt has, for a message.
    pub(crate) fn plainest(&self) -> Answer {
        let entry = |(&cell, &material): (&Cell, &u16)| {
            let low = offset(&self.ray, cell);
            // A plane belongs to the cells above it.
            let is_beside = (0..3).any(|axis| self.ray.dir[axis] == 0.0 && low[axis] + 1.0 <= 0.0);
            Some((crossing(&self.ray, low, low + 1.0, 1e-12).filter(|_| !is_beside)?.0, cell, material))
        };
        let Some((distance, cell, material)) =
            self.touched.iter().filter_map(entry).min_by(|a, b| a.0.total_cmp(&b.0))
        else {
            return Answer::default().hit(false);
        };
        let plane_at = |side: &Side| {
            (offset(&self.ray, cell)[side.axis] + f64::from(side.sign > 0)) / self.ray.dir[side.axis]
        };
        let facing = Side::all().filter(|side| self.ray.dir[side.axis] * f64::from(side.sign) < 0.0);
        let before = facing.max_by(|a, b| plane_at(a).total_cmp(&plane_at(b))).map(|side| side.of(cell));
        let material = self.scene.setup.palette().describe(material);
        Answer { before, ..Answer::default().hit(true).distance(distance).cell(cell).material(material) }
    }

    /// Judges those fields of a pick that an answer has.
    pub(crate) fn judge(&self, answer: &Answer) -> Verdict {
        let to_point = answer.point.map(|point| DVec3::from(point.minus(self.ray.from)));
        let distance = answer.distance.or(to_point.map(DVec3::length));
        let (max, doubt) = (self.ray.max, self.scene.doubt(distance.unwrap_or(0.0)) + self.scene.along);
        let is_in_sight = self.stop < self.horizon || self.horizon > max;
        // No point of a cube lies further along the ray than its centre, plus 1.
        let farthest = |cell: Cell| (offset(&self.ray, cell) + 0.5).dot(self.ray.dir.into()) + 1.0;
        let wrong_if_in_sight = |code: Code, field: &'static str| {
            if is_in_sight
                || distance.is_some()
                || answer.cell.is_some_and(|cell| farthest(cell) < self.horizon)
            {
                Verdict::Wrong(code, field)
            } else {
                Verdict::Unjudged(OUT_OF_SIGHT)
            }
        };
        match distance {
            _ if self.starts_inside => Verdict::Unjudged(STARTS_INSIDE),
            _ if answer.hit == Some(false) && !is_in_sight => Verdict::Unjudged(OUT_OF_SIGHT),
            _ if answer.hit == Some(false) && self.stop < max - self.scene.doubt(self.stop) => {
                Verdict::Wrong(Code::PickingMissed, "hit")
            }
            _ if answer.hit == Some(false) => Verdict::Right,
            Some(distance) if !(-self.scene.along..=max + doubt).contains(&distance) => {
                Verdict::Wrong(Code::PickingLength, "distance")
            }
            Some(distance) if is_in_sight && distance > self.stop + 2.0 * doubt => {
                Verdict::Wrong(Code::PickingMissed, "distance")
            }
            Some(distance) if !is_in_sight && distance + doubt >= self.horizon => {
                Verdict::Unjudged(OUT_OF_SIGHT)
            }
            Some(distance)
                if to_point.is_some_and(|given| {
                    !given.abs_diff_eq(DVec3::from(self.ray.dir) * distance, 2.0 * doubt)
                }) =>
            {
                Verdict::Wrong(Code::PickingPoint, "point")
            }
            _ => self
                .unmatched(answer, distance)
                .map_or(Verdict::Right, |(code, field)| wrong_if_in_sight(code, field)),
        }
    }

    /// Narrows the faces that the ray may hit by each field in turn, and names the first that leaves none.
    fn unmatched(&self, answer: &Answer, distance: Option<f64>) -> Option<(Code, &'static str)> {
        let (grid, palette) = (self.scene.setup.grid(), self.scene.setup.palette());
        let is_met = |cell: Cell, side: Option<Side>| {
            self.meets(cell, side)
                .is_some_and(|(enter, exit)| distance.is_none_or(|at| (enter..=exit).contains(&at)))
        };
        // What is no cube may be hit anywhere in its cell, from any side.
        let mut faces: Vec<(Cell, u16, Option<Side>)> = Vec::new();
        for (&cell, &material) in self.touched.iter().filter(|(cell, _)| is_met(**cell, None)) {
            if palette.get(material).is_some_and(|own| own.cube) {
                let facing = Side::all().filter(|side| self.ray.dir[side.axis] * f64::from(side.sign) <= 0.0);
                faces.extend(
                    facing.filter(|side| is_met(cell, Some(*side))).map(|side| (cell, material, Some(side))),
                );
            } else {
                faces.push((cell, material, None));
            }
        }
        let is_normal = |side: Side, normal: [f64; 3]| {
            DVec3::from(side.step().each(f64::from)).abs_diff_eq(normal.into(), 0.01)
        };
        let holds = |chunk: Chunk, cell: Cell| grid.cells(chunk).grown(1, 1).contains(cell);
        let tests: [(Code, &str, FaceTest<'_>); 6] = [
            (Code::PickingOffSurface, if distance.is_some() { "distance" } else { "hit" }, &|_, _, _| true),
            (Code::PickingCell, "cell", &|cell, _, _| answer.cell.is_none_or(|given| given == cell)),
            (Code::PickingFace, "before", &|cell, _, side| {
                answer.before.zip(side).is_none_or(|(given, side)| given == side.of(cell))
            }),
            (Code::PickingFace, "normal", &|_, _, side| {
                answer.normal.zip(side).is_none_or(|(given, side)| is_normal(side, given))
            }),
            (Code::PickingMaterial, "material", &|_, material, _| {
                answer.material.as_ref().is_none_or(|given| *given == palette.describe(material))
            }),
            (Code::PickingPoint, "chunk", &|cell, _, _| answer.chunk.is_none_or(|given| holds(given, cell))),
        ];
        tests.into_iter().find_map(|(code, field, passes)| {
            faces.retain(|&(cell, material, side)| passes(cell, material, side));
            faces.is_empty().then_some((code, field))
        })
    }
}
