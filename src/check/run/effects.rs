//! What a waived finding can have caused. A later failure is waived with it only if it is such a symptom: of a stage
//! that the finding feeds, and at a place that it reaches.

use crate::{
    check::{Invariant, Place, Violation},
    invariant::Reach,
    log::{Op, Operand, Ray},
    space::{Aabb, Region},
    stage::{Event, Setup, Stage},
};

/// Past this many, a waiver's places are merged, so that looking through them stays quick.
const MAX_EFFECTS: usize = 4096;
/// The widest halo, and a cell on each side for a dual mesh.
const HALO: f64 = 10.0;

/// What a finding was judged from, if that is more than one stage's input.
#[derive(Clone, PartialEq)]
pub(crate) enum Symptom {
    /// A result that every stage up to the blamed one has a part in.
    Result,
    /// A whole engine's answer, which only the stages before the blamed one can have spoilt.
    Downstream,
    /// Whether an operation was refused.
    Verdict,
    /// The keys that a query found, which no terrain has a part in.
    Objects,
    StaleMesh,
    /// A query of a tree whose nodes are broken.
    BrokenTree,
    /// The first result to differ in a second run, with what was waived in that run.
    FirstDifference(Vec<Effect>),
    /// The world at the end of a second run, with the same.
    SettledWorld(Vec<Effect>),
    /// A second run that has a violation of its own, which no waiver covers.
    ViolatedRun,
}

/// What an operation looks at or changes.
#[derive(Clone, Copy, Default, PartialEq)]
enum Area {
    Box(Aabb),
    /// With a direction of length 1.
    Ray(Ray),
    /// A tile follows the terrain at any height, so this takes in all above and below the ray.
    HexRay(Ray),
    #[default]
    Everywhere,
}

/// One waived finding.
#[derive(Clone, PartialEq)]
pub(crate) struct Effect {
    /// Its waiver's place among the engine's.
    pub waiver: usize,
    invariant: Invariant,
    stage: Stage,
    line: u64,
    reach: Reach,
    /// For [`Reach::Near`], unless it has no place.
    bounds: Option<Aabb>,
}

#[derive(Default)]
pub(crate) struct Effects {
    setup: Setup,
    pub all: Vec<Effect>,
    /// The bounds of the operations so far, but for queries.
    touched: Vec<Aabb>,
    /// The last operation that is no remark.
    line: u64,
    area: Area,
    unsettled: bool,
    /// Whether the running operation loads around the camera, and so has no bounds of its own.
    streams: bool,
    /// Whether `undo` or `limits` has made the verdict on one edit matter to others.
    edits_interact: bool,
}

fn cells(region: Region) -> Aabb {
    Aabb::new(region.min, region.max)
}

fn passes(ray: &Ray, bounds: &Aabb, axes: &[usize]) -> bool {
    let (min, max) = (bounds.min.minus(ray.from), bounds.max.minus(ray.from));
    let (mut enter, mut exit) = (0.0, ray.max);
    for &axis in axes {
        let [a, b] = [min[axis], max[axis]].map(|side| side / ray.dir[axis]);
        enter = a.min(b).max(enter);
        exit = a.max(b).min(exit);
    }
    enter <= exit
}

impl Effects {
    pub(crate) fn new(setup: &Setup) -> Self {
        Self { setup: setup.clone(), ..Self::default() }
    }

    /// `bounds` are those of the operation that is running.
    #[expect(clippy::wildcard_enum_match_arm, reason = "over events")]
    pub(crate) fn observe(&mut self, line: u64, event: &Event<'_>, bounds: Option<Region>) {
        match *event {
            Event::Began(op) if !op.is_remark() => {
                self.line = line;
                let has_budget = matches!(op, Op::Limits(limits) if limits.edits > 0 || limits.volume != 0.0);
                self.edits_interact |= has_budget || matches!(op, Op::Undo);
                if let Some(bounds) = bounds.filter(|_| !op.is_query() && !matches!(op, Op::Camera(_))) {
                    self.touch(bounds);
                }
                self.streams = matches!(op, Op::View(_) | Op::Camera(_));
                self.area = match (op.operand(), bounds) {
                    (Operand::Box(query), _) if query.is_valid() => Area::Box(*query),
                    (Operand::View(None) | Operand::Camera(_), _) | (_, None) => Area::Everywhere,
                    (_, Some(bounds)) => Area::Box(cells(bounds)),
                };
            }
            Event::Culled { camera, .. } => {
                // At least as far as the frustum's corners.
                let spread =
                    libm::tan(camera.fov.to_radians() / 2.0) * (1.0 + camera.size[0] / camera.size[1]);
                let around = Aabb::new(camera.at, camera.at).grown(camera.far * (1.0 + spread));
                self.area = if around.is_valid() { Area::Box(around) } else { Area::Everywhere };
            }
            Event::Crossed { ray, .. } | Event::CastCubes { ray, .. } => self.area = Area::Ray(*ray),
            Event::CastTiles { ray, .. } => self.area = Area::HexRay(*ray),
            Event::Pushed(chunks) => {
                self.unsettled = true;
                let loaded =
                    chunks.iter().filter(|_| self.streams).map(|chunk| self.setup.grid().cells(*chunk));
                if let Some(hull) = loaded.reduce(|a, b| a.hull(&b)) {
                    self.touch(hull);
                }
            }
            Event::Ended { op: Op::Settle, .. } => self.unsettled = false,
            Event::Finished => self.area = Area::Everywhere,
            _ => {}
        }
    }

    fn touch(&mut self, region: Region) {
        let mut bounds = self.with_margin(cells(region));
        if self.touched.len() >= MAX_EFFECTS {
            bounds = self.touched.pop().map_or(bounds, |last| last.union(&bounds));
        }
        self.touched.push(bounds);
    }

    fn with_margin(&self, bounds: Aabb) -> Aabb {
        bounds.grown(self.setup.grid().size() as f64 + HALO)
    }

    fn bounds_of(&self, place: &Place) -> Option<Aabb> {
        let bounds = match *place {
            Place::Chunk(chunk) => cells(self.setup.grid().cells(chunk)),
            Place::Cell(cell) => cells(cell.into()),
            Place::Region(region) => cells(region),
            Place::Point(point) => Aabb::new(point, point),
            Place::Node(bounds) => bounds,
            Place::Ray(_) | Place::Source(_) | Place::Op(_) => return None,
        };
        bounds.is_valid().then_some(bounds)
    }

    pub(crate) fn add(&mut self, waiver: usize, found: &Violation, reach: Reach, region: Option<Region>) {
        let Violation { invariant, stage, line, .. } = *found;
        let mut places = Vec::new();
        if reach == Reach::Near {
            let running = if let Area::Box(bounds) = self.area { Some(bounds) } else { None };
            let known = [self.bounds_of(&found.place), running, region.map(cells)];
            places.extend(known.into_iter().flatten().map(|bounds| Some(self.with_margin(bounds))));
        }
        if places.is_empty() && reach != Reach::Nothing {
            places.push(None);
        }

        for bounds in places {
            self.push(Effect { waiver, invariant, stage, line, reach, bounds });
        }
    }

    fn push(&mut self, effect: Effect) {
        let kind = |effect: &Effect| (effect.waiver, effect.invariant, effect.stage, effect.reach);
        let is_full = self.all.len() >= MAX_EFFECTS;
        match self.all.iter_mut().rfind(|other| kind(other) == kind(&effect)) {
            Some(last) if effect.reach == Reach::Operation && (is_full || last.line == effect.line) => {
                last.line = effect.line;
            }
            Some(last) if effect.reach != Reach::Operation && (is_full || last.bounds == effect.bounds) => {
                last.bounds = last.bounds.zip(effect.bounds).map(|(a, b)| a.union(&b));
            }
            _ => self.all.push(effect),
        }
    }

    /// The waiver of a finding that can have caused this one.
    pub(crate) fn cause_of(&self, found: &Violation, symptom: &Symptom) -> Option<usize> {
        let other_run: &[Effect] =
            if let Symptom::FirstDifference(effects) | Symptom::SettledWorld(effects) = symptom {
                effects
            } else {
                &[]
            };
        let area = self.bounds_of(&found.place).map_or(self.area, Area::Box);
        let is_touched =
            area == Area::Everywhere || self.touched.iter().any(|bounds| self.meets(bounds, area));
        let reaches = |effect: &Effect| self.reaches(effect, area, is_touched);
        let causes = |effect: &&Effect| {
            let lasts = matches!(effect.reach, Reach::Near | Reach::Touched);
            match symptom {
                Symptom::Result => effect.stage <= found.stage && reaches(effect),
                Symptom::Verdict => {
                    matches!(
                        effect.invariant,
                        Invariant::Refusal | Invariant::ExtremeRegions | Invariant::HexPicking
                    ) && reaches(effect)
                }
                Symptom::Objects => effect.stage == Stage::Bvh && reaches(effect),
                // After a wrong verdict, the engine's world is no longer the reference's.
                Symptom::Downstream => {
                    (effect.stage < found.stage || effect.invariant == Invariant::Refusal) && reaches(effect)
                }
                // A wrong mesher can make a change where the marker rightly sees none, but it loses no job.
                Symptom::StaleMesh if effect.stage == Stage::Mesh => {
                    matches!(found.stage, Stage::Mark | Stage::Mesh) && reaches(effect)
                }
                Symptom::StaleMesh => lasts && effect.stage <= Stage::Pool && reaches(effect),
                Symptom::BrokenTree => effect.invariant == Invariant::BvhEnclosure,
                // Up to there, that stage had the same input in both runs.
                Symptom::FirstDifference(_) if effect.reach == Reach::Operation => {
                    (effect.stage, effect.line) == (found.stage, found.line)
                }
                Symptom::FirstDifference(_) => {
                    effect.stage == found.stage && (effect.line <= found.line || effect.invariant.reruns())
                }
                Symptom::SettledWorld(_) if found.stage == Stage::Diff => {
                    lasts && effect.stage == Stage::Diff
                }
                Symptom::SettledWorld(_) => lasts && effect.stage <= Stage::Pool,
                Symptom::ViolatedRun => false,
            }
        };
        self.all.iter().chain(other_run).find(causes).map(|effect| effect.waiver)
    }

    /// `is_touched` says whether the log has edited, marked or loaded in `area`.
    fn reaches(&self, effect: &Effect, area: Area, is_touched: bool) -> bool {
        match effect.reach {
            Reach::Nothing => false,
            Reach::Operation => effect.line == self.line,
            Reach::Timing => self.unsettled && is_touched,
            Reach::Touched => is_touched,
            Reach::Near if effect.invariant == Invariant::Refusal && self.edits_interact && is_touched => {
                true
            }
            Reach::Near => effect.bounds.is_none_or(|bounds| self.meets(&bounds, area)),
        }
    }

    fn meets(&self, bounds: &Aabb, area: Area) -> bool {
        match area {
            Area::Everywhere => true,
            Area::Box(other) => bounds.touches(&other),
            Area::Ray(ray) => passes(&ray, bounds, &[0, 1, 2]),
            Area::HexRay(ray) => {
                let [dx, dz] = self.setup.hexes().spacing();
                passes(&ray, &bounds.grown(2.0 * dx.max(dz)), &[0, 2])
            }
        }
    }
}
