//! The protocol's messages. Engines are written against these names: add to them, and never change one.

use serde::{Deserialize, Deserializer, Serialize, de};

use crate::{
    log::{Base, Camera, Custom, Edit, Header, Limits, Op, Ray, real},
    space::{Aabb, Cell, Chunk, Position, Region},
    stage::{Column, Declaration, Frustum, Handle, LeafId, Mesh, Role, Samples},
};

macro_rules! requests {
    ($($name:literal $variant:ident { $($(#[$with:meta])* $field:ident: $type:ty),* })*) => {
        /// An `id` is the number that `new` gave an instance of a stage.
        #[derive(Serialize, Deserialize)]
        #[serde(rename = "request")]
        pub(super) enum Request {
            $(#[serde(rename = $name)] $variant { $($(#[$with])* $field: $type),* },)*
        }

        impl Request {
            pub(super) const NAMES: &[&str] = &[$($name),*];

            pub(super) fn name(&self) -> &'static str {
                match self { $(Request::$variant { .. } => $name,)* }
            }
        }
    };
}

requests! {
    "hello" Hello { protocol: u32 }
    "reset" Reset {}
    "new" New { id: u64, stage: Role, world: Box<Header> }
    "drop" Drop { ids: Vec<u64> }

    "field.apply" Apply { id: u64, edit: Edit }
    "field.read" Read { id: u64, region: Region }
    "field.probe" Probe { id: u64, cell: Cell }
    "field.base" Base { id: u64, base: Base }
    "field.limit" Limit { id: u64, limits: Limits }
    "field.spent" Spent { id: u64 }
    "field.undo" Undo { id: u64 }
    "field.clear" Clear { id: u64 }
    "field.reopen" Reopen { id: u64 }
    "field.custom" Custom { id: u64, custom: Custom }
    "field.unload" Unload { id: u64, chunks: Vec<Chunk> }
    "field.memory" Memory { id: u64 }

    "marker.cover" Cover { id: u64, region: Region }
    "marker.compare" Compare {
        id: u64, region: Region, cells: Region, before: Block, after: Block, halo: u8, queued: Vec<Chunk>
    }

    "queue.push" Push { id: u64, chunks: Vec<Chunk> }
    "queue.remove" Withdraw { id: u64, chunks: Vec<Chunk> }
    "queue.take" Take { id: u64, camera: Position, budget: u64 }
    "queue.waiting" Waiting { id: u64 }

    "jobs.start" Start { id: u64, jobs: Vec<Ticket>, delay: u64 }
    "jobs.cancel" Cancel { id: u64, chunks: Vec<Chunk> }
    "jobs.tick" Tick { id: u64 }
    "jobs.in_flight" InFlight { id: u64 }

    "mesher.halo" Halo { id: u64 }
    "mesher.mesh" Mesh { id: u64, chunk: Chunk, samples: Block }

    "pool.load" Load { id: u64, mesh: Mesh }
    "pool.upload" Upload { id: u64, budget: u64 }
    "pool.free" Free { id: u64, handle: Handle }
    "pool.spans" Spans { id: u64, handle: Handle }
    "pool.read" ReadBack { id: u64, handle: Handle }
    "pool.usage" Usage { id: u64 }

    "tree.put" Put { id: u64, leaves: Vec<Boxed> }
    "tree.remove" Remove { id: u64, leaves: Vec<LeafId> }
    "tree.overlap" Overlap { id: u64, bounds: Aabb }
    "tree.cull" Cull { id: u64, frustum: Box<Frustum> }
    "tree.along" Along { id: u64, ray: Ray }
    "tree.nodes" Nodes { id: u64 }
    "tree.bounds" Bounds { id: u64 }

    "picker.cast" Cast { id: u64, ray: Ray, candidates: Vec<Drawn> }
    "picker.unproject" Unproject { id: u64, camera: Camera, #[serde(with = "real")] pixel: [f64; 2] }
    "picker.hex_at" HexAt { id: u64, point: Position }
    "picker.walk" Walk { id: u64, ray: Ray, limit: usize }
    "picker.cast_tiles" CastTiles { id: u64, ray: Ray, columns: Vec<Column> }

    "whole.apply" Operate { id: u64, op: Op }
}

/// At most one of `ok`, `refused`, `unsupported` and `panic`.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Reply<T, E> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ok: Option<T>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refused: Option<E>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unsupported: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub panic: Option<String>,
    /// The source line of a `panic`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<String>,
}

impl<T, E> Default for Reply<T, E> {
    fn default() -> Self {
        Self { ok: None, refused: None, unsupported: None, panic: None, location: None }
    }
}

/// The refusal of a call that has none.
#[derive(Serialize)]
pub(super) enum Never {}

impl<'de> Deserialize<'de> for Never {
    fn deserialize<D: Deserializer<'de>>(_: D) -> Result<Self, D::Error> {
        Err(de::Error::custom("this call cannot be refused"))
    }
}

/// The answer to `hello`.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Hello {
    pub protocol: u32,
    pub stages: Vec<Role>,
    #[serde(default)]
    pub declares: Declaration,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Block {
    min: Cell,
    max: Cell,
    values: Vec<f32>,
}

impl Block {
    pub(super) fn new(samples: &Samples) -> Self {
        let Region { min, max } = samples.region();
        Self { min, max, values: samples.values().to_vec() }
    }

    pub(super) fn samples(self) -> Result<Samples, &'static str> {
        Samples::new(Region::new(self.min, self.max), self.values)
            .ok_or("`values` does not fill `min` to `max`")
    }
}

/// A job without its mesh, which stays with redig.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Ticket {
    pub serial: u64,
    pub chunk: Chunk,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Boxed {
    pub leaf: LeafId,
    pub min: Position,
    pub max: Position,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Drawn {
    pub chunk: Chunk,
    pub origin: Cell,
    pub bounds: Aabb,
    pub mesh: Mesh,
}

#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct Direction(#[serde(with = "real")] pub [f64; 3]);
