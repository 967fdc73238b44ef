//! The one driver of any set of stages.

mod changes;
mod cubes;
mod digest;

mod frames;
mod guard;
mod hexes;
mod meter;
mod queries;
mod scene;
mod stats;
mod stop;
mod storage;
mod tops;
mod view;
mod whole;

use std::collections::BTreeSet;

pub(crate) use digest::DigestCache;

pub(crate) use meter::Forecast;
use rustc_hash::{FxHashMap, FxHashSet};
pub use stats::{Stats, Wait};

use self::{
    cubes::DrawnCubes, frames::Uploads, hexes::FixedTiles, meter::Meter, scene::Scene, stop::Stop,
    storage::Storage,
};
use crate::{
    admit,
    log::{Answer, Camera, Class, Dirty, FieldOp, Limits, Op, Refused, View, any_edit},
    space::{Chunk, Region},
    stage::{
        Called, Cause, Engine, Event, LimitError, Mesh, Observer, Role, Setup, Stages, raise, supported,
    },
};

/// Runs operations through an [`Engine`]'s stages. It owns the loaded set, the camera and the frame loop.
///
/// ```
/// use redig::{log::{Op, Ray, Sphere}, pipeline::World, stage::{Engine, Setup}};
///
/// let mut world = World::new(&Engine::reference(), Setup::default());
/// world.apply(&Sphere::new([16, 0, 8]).into())?;
/// world.apply(&Op::Settle)?;
/// let answer = world.apply(&Ray::new([16, 20, 8], [0.0, -1.0, 0.0]).into())?;
/// assert!((answer.distance.unwrap() - 22.026).abs() < 0.01);
/// # Ok::<(), redig::pipeline::LimitError>(())
/// ```
pub struct World {
    engine: Engine,
    setup: Setup,
    stages: Stages,
    camera: Camera,
    view: Option<View>,
    limits: Limits,
    storage: Storage,
    loaded: FxHashSet<Chunk>,
    /// The frame at which each queued chunk was pushed.
    queued: FxHashMap<Chunk, u64>,
    /// The bounds of the active edits. `None` for one that has none, or that the field should have refused.
    active: Vec<Option<Region>>,
    /// The tiles of samples that any edit or `base` has reached, and how many edits have.
    touched: FxHashMap<Chunk, u64>,
    meter: Meter,
    /// The bytes that the field holds, unless it has changed since it was asked, and those that the caller does.
    field_bytes: Option<u64>,
    external_bytes: u64,
    /// The frame by which every job started so far has finished.
    jobs_due: u64,
    uploads: Uploads,
    scene: Scene,
    cubes: DrawnCubes,
    tiles: FixedTiles,
    stats: Stats,
}

impl World {
    /// A world with nothing loaded, and the camera at its origin.
    pub fn new(engine: &Engine, setup: Setup) -> Self {
        Self::start(engine, setup).unwrap_or_else(raise)
    }

    pub(crate) fn start(engine: &Engine, setup: Setup) -> Called<Self> {
        Ok(Self {
            engine: engine.clone(),
            stages: engine.stages(&setup)?,
            camera: Camera::new(setup.header().origin),
            view: None,
            limits: Limits::default(),
            storage: Storage::new(engine.declaration()),
            loaded: FxHashSet::default(),
            queued: FxHashMap::default(),
            active: Vec::new(),
            touched: FxHashMap::default(),
            meter: Meter::new(engine.allowance.work),
            field_bytes: None,
            external_bytes: 0,
            jobs_due: 0,
            uploads: Uploads::default(),
            scene: Scene::new(setup.grid()),
            cubes: DrawnCubes::default(),
            tiles: FixedTiles::default(),
            stats: Stats::default(),
            setup,
        })
    }

    /// Runs one operation. `world`, `expect`, `saw` and `note` do nothing here, and answer nothing.
    pub fn apply(&mut self, op: &Op) -> Result<Answer, LimitError> {
        self.observe(op, &mut |_, _| Ok(())).unwrap_or_else(raise)
    }

    /// What has happened so far.
    pub fn stats(&self) -> &Stats {
        &self.stats
    }

    /// The meshes that are drawn now, by ascending chunk.
    pub fn drawn(&self) -> impl Iterator<Item = (Chunk, &Mesh)> {
        self.scene.candidates().map(|candidate| (candidate.chunk, candidate.mesh))
    }

    /// As [`apply`](Self::apply), lending each event to `see`.
    pub(crate) fn observe(&mut self, op: &Op, see: Observer<'_>) -> Called<Result<Answer, LimitError>> {
        see(&Event::Began(op), &mut self.stages)?;
        self.meter.earn();
        let mut answer = match self.dispatch(op, see) {
            Ok(answer) => Answer { refused: op.can_answer("refused").then_some(Refused::No), ..answer },
            Err(Stop::Refused(reason)) => reason.into(),
            Err(Stop::Limit(limit)) => return Ok(Err(limit)),
            Err(Stop::Failed(failure)) => return Err(failure),
        };
        if op.can_answer("dirty") {
            answer.dirty.get_or_insert(Dirty::Chunks(Vec::new()));
        }
        if let Err(limit) = self.meter.afford(0) {
            return Ok(Err(limit));
        }
        see(&Event::Ended { op, answer: &answer }, &mut self.stages)?;
        Ok(Ok(answer))
    }

    pub(crate) fn stages(&mut self) -> &mut Stages {
        &mut self.stages
    }

    fn dispatch(&mut self, op: &Op, see: Observer<'_>) -> Result<Answer, Stop> {
        let dirtied =
            |chunks: BTreeSet<Chunk>| Answer::default().dirty(Dirty::Chunks(Vec::from_iter(chunks)));
        // The field and the marker get their input raw.
        if !matches!(op.class(), Class::Edit | Class::Field | Class::Chunks) {
            admit::op(op, &self.camera)?;
        }
        match op {
            any_edit!() | Op::Base(_) | Op::Undo | Op::Clear => {
                return self.change(op.field_op().expect("the field decides these"), see).map(dirtied);
            }
            Op::Mark(region) => return self.mark(*region, see).map(dirtied),
            Op::Load(region) | Op::Unload(region) if self.view.is_some() => admit::region(*region)?,
            Op::Load(region) => return self.load(*region, see).map(dirtied),
            Op::Unload(region) => self.unload(*region, see)?,
            Op::Limits(limits) => {
                self.limits = self.decide(FieldOp::Limits(limits), see).map(|()| *limits)?
            }
            Op::Camera(camera) => {
                self.camera = *camera;
                self.stream(see)?;
            }
            Op::View(view) => {
                admit::op(op, &self.camera)?;
                self.view = Some(*view).filter(|view| view.radius > 0.0);
                self.stream(see)?;
            }
            Op::Save => self.storage.save(),
            Op::Crash => self.crash(see)?,
            Op::Tile(tile) => self.fix_tile(tile),
            Op::Leaf(leaf) => {
                self.scene.place(&leaf.key, leaf.bounds());
                self.scene.refresh(&mut self.stages, see)?;
            }
            Op::Probe(probe) => return self.probe(probe.cell, see),
            Op::Evaluate(evaluate) => return self.evaluate(evaluate.at, see),
            Op::Ray(ray) => return self.ray(ray, see),
            Op::HexRay(ray) => return self.hex_ray(ray, see),
            Op::Pick(pick) => return self.pick(pick, see),
            Op::Overlap(bounds) => return self.overlap(bounds, see),
            Op::Cull => return self.cull(see),
            Op::Frame(frame) => _ = self.frame(frame, see)?,
            Op::Settle => self.settle(see)?,
            Op::Reopen => {
                self.reserve_reopening(self.engine.owns(Role::Field))?;
                self.field_bytes = None;
                self.storage.save();
                let result = self.stages.field.reopen()?;
                see(&Event::Reopened(&result), &mut self.stages)?;
            }
            Op::Custom(custom) => {
                let taken = supported(self.stages.field.custom(custom))?.is_some();
                if taken {
                    self.storage.add(|| op.clone());
                }
                see(&Event::Customized { taken }, &mut self.stages)?;
            }
            Op::World(_) | Op::Expect(_) | Op::Saw(_) | Op::Note(_) => {}
        }
        Ok(Answer::default())
    }
}

/// Has the reference answer a call that a stage lacks, and keeps the call's name for the report.
fn or_reference<T>(answer: Called<T>, stats: &mut Stats, reference: impl FnOnce() -> Called<T>) -> Called<T> {
    match answer {
        Err(failure) if matches!(failure.cause, Cause::Unsupported) => {
            stats.stood_in.insert(failure.call);
            reference()
        }
        answer => answer,
    }
}
