//! Tells from a replay's events which situations it reaches.

use std::collections::BTreeSet;

use super::Situation::{self, *};
use crate::{
    log::{Op, Part, Ray, Refusal, Refused},
    space::{Aabb, Chunk, Hex, Position, Region, cast},
    stage::{CubeHit, Event, Job, LeafId, Owner, Samples, Setup, WorldState},
};

/// How many cells from a landmark is still near it.
const NEAR: u64 = 1024;

#[derive(Default)]
pub(super) struct CoverageTracker {
    reached: BTreeSet<Situation>,
    setup: Setup,
    /// Of the operation that is running: whether it is a block or a camera, and the bounds that the marker was shown.
    is_block: bool,
    is_camera: bool,
    compared: Option<Region>,
    /// The bounds of the active edits.
    edits: Vec<Region>,
    state: WorldState,
    /// The chunks of cubes that were last drawn as all air.
    empty: BTreeSet<Chunk>,
    /// The newest new box, and how many in a row have ascended along each axis.
    sorted: Option<(Aabb, [u32; 3])>,
}

impl CoverageTracker {
    pub(super) fn reached(self) -> Vec<Situation> {
        self.reached.into_iter().collect()
    }

    fn spot(&mut self, situation: Situation, happens: bool) {
        if happens {
            self.reached.insert(situation);
        }
    }

    fn in_flight(&self, chunks: &[Chunk]) -> bool {
        chunks
            .iter()
            .any(|chunk| self.state.in_flight.get(chunk).is_some_and(|(_, due)| *due > self.state.frame))
    }

    fn newest_edits_meet(&self) -> bool {
        self.edits.last_chunk().is_some_and(|[older, newer]| !older.intersection(newer).is_empty())
    }

    #[expect(clippy::wildcard_enum_match_arm, reason = "over events")]
    pub(super) fn observe(&mut self, event: &Event<'_>) {
        match *event {
            Event::Began(op) => self.began(op),
            Event::Ended { op, answer } => self.ended(op, answer.refused),
            Event::Compared { change, marked } => {
                self.compared = Some(change.region);
                self.spot(BlockOnBorder, self.is_block && marked.chunks.len() > 1);
                self.spot(BlockOnCorner, self.is_block && marked.chunks.len() >= 8);
                let is_painted = change.before.materials() != change.after.materials();
                self.spot(PaintAlone, is_painted && change.before.values() == change.after.values());
            }
            Event::Covered { region, .. } => self.spot(WholeRange, region.extent().contains(&(1 << 64))),
            Event::Pushed(chunks) => self.spot(DirtyInFlight, self.in_flight(chunks)),
            Event::Unloaded(chunks) => {
                self.spot(UnloadInFlight, self.in_flight(chunks));
                self.spot(OutOfView, self.is_camera);
            }
            Event::Restarted => {
                self.spot(CrashInFlight, !self.state.queued.is_empty() || !self.state.in_flight.is_empty())
            }
            Event::Taken { budget, .. } => {
                self.spot(ZeroChunkBudget, budget == 0 && !self.state.queued.is_empty())
            }
            Event::Started { job, samples, delay } => self.started(job, samples, delay),
            Event::Uploaded { budget, upload } => {
                self.spot(ZeroUploadBudget, budget == 0 && upload.bytes > 0)
            }
            Event::Refreshed(changes) => {
                let objects = changes.iter().filter(|(_, owner, _)| matches!(owner, Owner::Key(_)));
                objects.for_each(|(leaf, _, bounds)| self.placed(*leaf, *bounds));
            }
            Event::Cast { ray, hit: Some(_), .. } => self.hit(ray),
            Event::CubesDrawn { chunk, cubes: None } if self.state.loaded.contains(&chunk) => {
                _ = self.empty.insert(chunk)
            }
            Event::CubesDrawn { chunk, cubes } if self.empty.remove(&chunk) => {
                self.spot(FirstCube, cubes.is_some())
            }
            Event::CastCubes { ray, hit: Some(hit) } => self.hit_cube(ray, hit),
            Event::Located { point, hex: Some(hex) } => self.spot(HexCorner, self.is_corner(point, hex)),
            Event::CastTiles { hit: Some(hit), .. } => {
                self.spot(HexSide, hit.part == Part::Side);
                self.spot(HexPlant, hit.part == Part::Plant);
                self.spot(HexGap, matches!(hit.part, Part::Edge | Part::Corner));
            }
            _ => {}
        }
        self.state.follow(event);
    }

    fn began(&mut self, op: &Op) {
        (self.is_block, self.compared) = (matches!(op, Op::Block(_)), None);
        self.is_camera = matches!(op, Op::Camera(_));
        if let Op::World(world) = op {
            self.setup = Setup::new((**world).clone()).unwrap_or_default();
        }
        self.spot(UndoOverEdit, *op == Op::Undo && self.newest_edits_meet());
    }

    fn ended(&mut self, op: &Op, refused: Option<Refused>) {
        if let Some(Refused::Because(reason)) = refused {
            self.reached.insert(match reason {
                Refusal::Invalid => Invalid,
                Refusal::TooLarge => TooLarge,
                Refusal::OutOfWorld => OutOfWorld,
                Refusal::EditLimit => EditLimit,
                Refusal::RadiusLimit => RadiusLimit,
                Refusal::VolumeLimit => VolumeLimit,
            });
        } else if let Some(change) = op.field_op() {
            let bounds = self.compared.unwrap_or(Region::EMPTY);
            change.track(&mut self.edits, |_| bounds);
            self.spot(EditOverEdit, op.is_edit() && self.newest_edits_meet());
            self.spot(LargeEdit, op.is_edit() && bounds.volume() > 48 * 48 * 48);
        } else {
            self.spot(CameraOverBacklog, matches!(op, Op::Camera(_)) && self.state.queued.len() > 32);
        }
    }

    fn started(&mut self, job: &Job, samples: &Samples, delay: u64) {
        let (finish, values) = (self.state.frame + delay, samples.values());
        self.spot(OvertakenJob, self.state.in_flight.get(&job.chunk).is_some_and(|(_, due)| finish < *due));
        self.spot(
            HugeDensity,
            self.edits.len() > 3 && values.iter().any(|value| (32_768.0..5e5).contains(&value.abs())),
        );
        self.spot(EmptiedMesh, job.mesh.is_empty() && self.state.drawn.contains_key(&job.chunk));
        if job.mesh.is_empty() {
            return;
        }
        self.spot(HighMaterial, job.mesh.material.iter().any(|material| *material > 255));
        if self.setup.header().is_cubes() {
            let (palette, own) =
                (self.setup.palette(), samples.materials_in(self.setup.grid().cells(job.chunk)));
            let is_clear = |material: &u16| palette.get(*material).is_some_and(|own| !own.opaque);
            let mut pairs = own.chunks(cast::index(self.setup.grid().size())).flat_map(|row| row.windows(2));
            self.spot(GlassBesideGlass, pairs.any(|pair| pair.iter().all(is_clear)));
            self.spot(FullChunk, !own.contains(&0));
        }
        self.spot(ExactZero, values.contains(&0.0));
        self.spot(HugeMesh, job.mesh.positions.len() > 1 << 16);
        let (grid, near) = (self.setup.grid(), |axis: i64, mark: i64| axis.abs_diff(mark) <= NEAR);
        let marks = [
            (Near2p24, 1 << 24),
            (Near2p31, 1 << 31),
            (Near2p32Chunks, grid.size() << 32),
            (Near2p53, 1 << 53),
        ];
        for axis in grid.origin(job.chunk).0 {
            marks
                .iter()
                .for_each(|(situation, mark)| self.spot(*situation, near(axis, *mark) || near(axis, -mark)));
            self.spot(NearMin, near(axis, i64::MIN));
            self.spot(NearMax, near(axis, i64::MAX));
        }
    }

    fn placed(&mut self, leaf: LeafId, bounds: Option<Aabb>) {
        let before = self.state.leaves.get(&leaf).map(|(_, bounds)| *bounds);
        self.spot(BadBox, bounds.is_some_and(|bounds| !bounds.is_valid()));
        let Some(bounds) = bounds.filter(Aabb::is_valid) else { return };

        if let Some(before) = before {
            self.spot(BoxMoves, !before.encloses(&bounds));
            return self.spot(BoxShrinks, before.encloses(&bounds) && before != bounds);
        }
        let rows = [0, 1, 2].map(|axis| {
            self.sorted
                .filter(|(last, _)| last.max.0[axis] < bounds.min.0[axis])
                .map_or(1, |(_, rows)| rows[axis] + 1)
        });
        self.sorted = Some((bounds, rows));
        self.spot(SortedBoxes, rows.contains(&8));
    }

    fn hit(&mut self, ray: &Ray) {
        let level = (0..3).filter(|axis| ray.dir[*axis] == 0.0 && ray.from.0[*axis].fraction() == 0.0);
        let planes: Vec<i64> = level.filter_map(|axis| ray.from.0[axis].cell()).collect();
        self.spot(RayOnGridLine, planes.len() == 2);
        self.spot(RayInChunkFace, planes.iter().any(|plane| plane % self.setup.grid().size() == 0));
    }

    fn hit_cube(&mut self, ray: &Ray, hit: CubeHit) {
        let point = ray.from.plus(ray.dir.map(|axis| axis * hit.distance));
        let in_planes = point.0.iter().filter(|axis| (axis.fraction() - 0.5).abs() > 0.5 - 1e-9).count();
        self.spot(CubeEdge, hit.before.is_some() && in_planes >= 2);
        self.spot(CubeBelowZero, [0, 2].iter().any(|axis| ray.from.0[*axis] < 0.into()));
    }

    fn is_corner(&self, point: Position, hex: Hex) -> bool {
        let hexes = self.setup.hexes();
        let Some([x, _, z]) = hexes.centre(hex).map(|centre| point.minus(centre)) else { return false };
        hexes.corners().iter().any(|corner| (x - corner[0]).abs().max((z - corner[1]).abs()) <= 1e-9)
    }
}
