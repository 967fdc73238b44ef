//! The table of every stage's calls, and the fallible form in which the driver and the checks make them.

use std::sync::Arc;

use super::{
    failure::{Called, Cause, Failure, guarded},
    *,
};
use crate::{
    log::{Answer, AnyEdit, Base, Camera, Custom, Edit, FieldOp, Limits, Op, Ray, Refusal, clipped},
    space::{Aabb, Cell, Chunk, Hex, Position, Region},
};

/// Hands the table to a macro. A stage has its name in the protocol, the method that swaps it in, its trait, the
/// fallible form of that, and the part of the pipeline that it is blamed as. A call has its name, the form of its
/// reply, and its method.
///
/// The reply of a `tell` has no value, and that of an `ask` has one, which for `list` and `lists` may be packed. With `try_` it may be a refusal. An `own`
/// call's arguments or reply take another shape on the wire, and of a `local` one redig's end does a part. Engines
/// are written against the names of calls and of arguments: add to them, and never change one.
macro_rules! stage_calls {
    ($then:ident) => {
        $then! {
            field with_field Field FieldCalls Diff {
                "field.apply" try_tell apply(edit: &Edit) -> Result<(), Refusal>;
                "field.read" list read(region: Region) -> Vec<f32>;
                "field.materials" list materials(region: Region) -> Vec<u16>;
                "field.channels" lists channels(region: Region) -> Channels;
                "field.probe" ask probe(cell: Cell) -> Probed;
                "field.evaluate" ask evaluate(at: Position) -> Probed;
                "field.write" try_tell write(samples: &Base) -> Result<(), Refusal>;
                "field.base" try_tell base(base: &Base) -> Result<(), Refusal>;
                "field.limit" try_tell limit(limits: &Limits) -> Result<(), Refusal>;
                "field.spent" ask spent() -> Spent;
                "field.undo" tell undo() -> ();
                "field.clear" tell clear() -> ();
                "field.reopen" try_tell reopen() -> Result<(), String>;
                "field.custom" tell custom(custom: &Custom) -> ();
                "field.unload" tell unload(chunks: &[Chunk]) -> ();
                "field.memory" ask memory() -> u64;
            }
            marker with_marker Marker MarkerCalls Mark {
                "marker.cover" try_ask cover(region: Region) -> Result<Vec<Chunk>, Refusal>;
                "marker.compare" own compare(change: &Change<'_>) -> Marked;
            }
            queue with_queue Queue QueueCalls Drain {
                "queue.push" tell push(chunks: &[Chunk]) -> ();
                "queue.remove" tell remove(chunks: &[Chunk]) -> ();
                "queue.take" ask take(camera: Position, budget: u64) -> Vec<Chunk>;
                "queue.waiting" ask waiting() -> usize;
            }
            jobs with_jobs Jobs JobsCalls Drain {
                "jobs.start" local start(jobs: Vec<Job>, delay: u64) -> ();
                "jobs.cancel" tell cancel(chunks: &[Chunk]) -> ();
                "jobs.tick" local tick() -> Vec<Job>;
                "jobs.in_flight" local in_flight() -> usize;
            }
            mesher with_mesher Mesher MesherCalls Mesh {
                "mesher.halo" ask halo() -> u8;
                "mesher.mesh" local mesh(chunk: Chunk, samples: &Samples) -> Mesh;
            }
            pool with_pool Pool PoolCalls Pool {
                "pool.load" try_ask load(mesh: &Mesh) -> Result<Handle, PoolError>;
                "pool.upload" ask upload(budget: u64) -> Upload;
                "pool.free" try_tell free(handle: Handle) -> Result<(), PoolError>;
                "pool.spans" ask spans(handle: Handle) -> Vec<Span>;
                "pool.read" ask read(handle: Handle) -> Mesh;
                "pool.usage" ask usage() -> Usage;
            }
            tree with_tree Tree TreeCalls Bvh {
                "tree.put" own put(leaves: &[(LeafId, Aabb)]) -> ();
                "tree.remove" tell remove(leaves: &[LeafId]) -> ();
                "tree.overlap" ask overlap(bounds: &Aabb) -> Vec<LeafId>;
                "tree.cull" ask cull(frustum: &Frustum) -> Vec<LeafId>;
                "tree.along" ask along(ray: &Ray) -> Vec<LeafId>;
                "tree.nodes" ask nodes() -> Vec<Node>;
                "tree.bounds" ask bounds() -> TreeBounds;
            }
            picker with_picker Picker PickerCalls Pick {
                "picker.cast" own cast(ray: &Ray, candidates: &[Candidate<'_>]) -> Option<Hit>;
                "picker.cast_cubes" ask cast_cubes(ray: &Ray, chunks: &[Cubes]) -> Option<CubeHit>;
                "picker.unproject" own unproject(camera: &Camera, pixel: [f64; 2]) -> [f64; 3];
                "picker.hex_at" ask hex_at(point: Position) -> Option<Hex>;
                "picker.walk" ask walk(ray: &Ray, limit: usize) -> Vec<Crossing>;
                "picker.cast_tiles" ask cast_tiles(ray: &Ray, columns: &[Column]) -> Option<TileHit>;
            }
        }
    };
}
pub(crate) use stage_calls;

pub(crate) type Factory<T> = Arc<dyn Fn(&Setup) -> Called<Box<T>> + Send + Sync>;

pub(crate) trait Calls {
    /// The world that it was made for.
    fn setup(&self) -> &Setup;

    /// The failure of a call whose answer nothing can go on from. `problem` completes "it ...".
    fn reject(&self, stage: Stage, call: &'static str, problem: &str) -> Box<Failure>;

    /// Whether it gains by being told of calls before they are made.
    fn batches(&self) -> bool {
        false
    }

    /// How many reads or meshes are best asked for together. In this process, each is used while it is in the cache.
    fn calls_at_once(&self) -> usize {
        1
    }

    /// Starts a call. The calls that are started must be the next that are made, and in that order.
    fn send_ahead(&self, _: Upcoming<'_>) {}
}

/// A call that can be sent before earlier ones are answered.
#[derive(Clone, Copy)]
#[cfg_attr(not(feature = "replay"), expect(dead_code))]
pub(crate) enum Upcoming<'a> {
    /// The call of that name.
    Read(&'static str, Region),
    Mesh(Chunk, &'a Samples),
    Apply(&'a Op),
}

/// A stage in this process.
struct Local<T>(T, Setup);

impl<T> Calls for Local<T> {
    fn setup(&self) -> &Setup {
        &self.1
    }

    fn reject(&self, stage: Stage, call: &'static str, problem: &str) -> Box<Failure> {
        Cause::Panic { message: format!("`{call}` {problem}"), location: None }.of(stage, call)
    }
}

/// What a method gives for a call that answers `T`: that, or an `Optional` one.
trait Returned<T> {
    fn optional(self) -> Optional<T>;
}

impl<T> Returned<T> for T {
    fn optional(self) -> Optional<T> {
        Ok(self)
    }
}

impl<T> Returned<T> for Optional<T> {
    fn optional(self) -> Optional<T> {
        self
    }
}

macro_rules! fallible {
    ($($role:ident $with:ident $trait:ident $calls:ident $stage:ident {
        $($name:literal $form:ident $method:ident($($arg:ident: $type:ty),*) -> $answer:ty;)*
    })*) => {
        /// Of every call that can fail.
        pub(crate) const NAMES: &[&str] = &["new", "whole.apply", "whole.read", "whole.drawn", $($($name,)*)*];
    $(
        pub(crate) trait $calls: Calls {
            $(fn $method(&mut self, $($arg: $type),*) -> Called<$answer>;)*
        }

        impl<T: $trait> $calls for Local<T> {$(
            fn $method(&mut self, $($arg: $type),*) -> Called<$answer> {
                let answer = guarded(Stage::$stage, $name, || self.0.$method($($arg),*))?;
                Returned::<$answer>::optional(answer).map_err(|_| Cause::Unsupported.of(Stage::$stage, $name))
            }
        )*}

        impl dyn $calls {
            pub(crate) fn local<T: $trait + 'static>(
                make: impl Fn(&Setup) -> T + Send + Sync + 'static,
            ) -> Factory<Self> {
                Arc::new(move |setup| Ok(Box::new(Local(guarded(Stage::$stage, "new", || make(setup))?, setup.clone()))))
            }
        }
    )*};
}
stage_calls!(fallible);

/// A failure is blamed on the stage that the operation is for, which waivers go by.
pub(crate) trait WholeCalls: Calls {
    fn apply(&mut self, op: &Op) -> Called<Answer>;
    fn read(&mut self, region: Region) -> Called<Voxels>;
    fn drawn(&mut self, region: Region) -> Called<Vec<DrawnMesh>>;
}

impl<T: Whole> WholeCalls for Local<T> {
    fn apply(&mut self, op: &Op) -> Called<Answer> {
        guarded(op.stage(), "whole.apply", || self.0.apply(op))
    }

    fn read(&mut self, region: Region) -> Called<Voxels> {
        guarded(Stage::Diff, "whole.read", || self.0.read(region))?
            .map_err(|_| Cause::Unsupported.of(Stage::Diff, "whole.read"))
    }

    fn drawn(&mut self, region: Region) -> Called<Vec<DrawnMesh>> {
        guarded(Stage::Mesh, "whole.drawn", || self.0.drawn(region))?
            .map_err(|_| Cause::Unsupported.of(Stage::Mesh, "whole.drawn"))
    }
}

impl dyn WholeCalls {
    pub(super) fn local<T: Whole + 'static>(
        make: impl Fn(&Setup) -> T + Send + Sync + 'static,
    ) -> Factory<Self> {
        Arc::new(move |setup| {
            Ok(Box::new(Local(guarded(Stage::Diff, "new", || make(setup))?, setup.clone())))
        })
    }
}

impl dyn FieldCalls {
    pub(crate) fn decide(&mut self, op: FieldOp<'_>) -> Called<Result<(), Refusal>> {
        match op {
            FieldOp::Edit(AnyEdit::Plain(edit)) => self.apply(&edit),
            FieldOp::Edit(AnyEdit::Write(samples)) => self.write(samples),
            FieldOp::Base(base) => self.base(base),
            FieldOp::Limits(limits) => self.limit(limits),
            FieldOp::Undo => self.undo().map(Ok),
            FieldOp::Clear => self.clear().map(Ok),
        }
    }

    pub(crate) fn samples(&mut self, region: Region) -> Called<Samples> {
        self.send_for(region);
        self.receive(region)
    }

    /// In one round trip, if the engine takes batches.
    pub(crate) fn samples_of_all(&mut self, regions: &[Region]) -> Called<Vec<Samples>> {
        regions.iter().for_each(|region| self.send_for(*region));
        regions.iter().map(|region| self.receive(*region)).collect()
    }

    fn send_for(&self, region: Region) {
        self.send_ahead(Upcoming::Read("field.read", region));
        if self.setup().header().has_materials() {
            self.send_ahead(Upcoming::Read("field.materials", region));
        }
        self.send_ahead(Upcoming::Read("field.channels", region));
    }

    fn receive(&mut self, region: Region) -> Called<Samples> {
        let values = self.read(region)?;
        self.require_count("field.read", "values", values.len(), region)?;
        let mut samples = Samples::new(region, values).expect("the list fills the region");
        if self.setup().header().has_materials() {
            let materials =
                supported(self.materials(region))?.unwrap_or_else(|| vec![1; samples.values().len()]);
            self.require_count("field.materials", "values", materials.len(), region)?;
            samples = samples.with_materials(materials).expect("the list fills the region");
        }
        let Some(channels) = supported(self.channels(region))? else { return Ok(samples) };
        for (name, list) in &channels {
            self.require_count(
                "field.channels",
                &format!("values of `{}`", clipped(name, 48)),
                list.len(),
                region,
            )?;
        }
        Ok(samples.with_channels(channels).expect("each list fills the region"))
    }

    fn require_count(&self, call: &'static str, what: &str, count: usize, region: Region) -> Called<()> {
        let problem = || format!("gave {count} {what} for {} samples", region.volume());
        if region.volume() == count as u128 {
            Ok(())
        } else {
            Err(self.reject(Stage::Diff, call, &problem()))
        }
    }
}
