//! What the driver tells its observer: each call of a stage, with the input that it really got.

use std::{fmt, sync::Arc};

use super::*;
use crate::{
    log::{Answer, Camera, FieldOp, Key, Op, Ray, Refusal},
    space::{Aabb, Cell, Chunk, Hex, Position, Region},
};

/// Lent each event, and the live stages to ask more of.
pub(crate) type Observer<'a> = &'a mut dyn FnMut(&Event<'_>, &mut Stages) -> Called<()>;

/// What a leaf stands for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Owner {
    Chunk(Chunk),
    Key(Key),
}

impl fmt::Display for Owner {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Owner::Chunk(chunk) => write!(f, "chunk {chunk}"),
            Owner::Key(Key::Number(number)) => write!(f, "key {number}"),
            Owner::Key(Key::Name(name)) => write!(f, "key {name:?}"),
        }
    }
}

/// The counts of a whole run.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Totals {
    pub frames: u64,
    pub applied: u64,
    pub refused: u64,
    pub counts: Counts,
    pub jobs: u64,
    pub longest_wait: Option<(u64, Chunk)>,
}

#[derive(Clone, Copy)]
pub(crate) enum Event<'a> {
    /// An operation is about to run.
    Began(&'a Op),
    /// It has run.
    Ended { op: &'a Op, answer: &'a Answer },
    /// A whole engine has run it too, and gave `answer` where the reference gave `right`. `settled` says that
    /// nothing has changed since a `settle`.
    Answered { op: &'a Op, answer: &'a Answer, right: &'a Answer, settled: bool },
    /// What a whole engine can show. It comes before all else.
    Shows(Shows),
    /// What it shows after the operation that is running, before that is `Answered`.
    Looked(&'a Arc<Look>),
    /// After a `crash` all stages are new, and nothing is loaded.
    Restarted,
    /// The new field is about to be given an operation that was saved.
    Restoring(&'a Op),
    /// What the report will say of the run. It comes just before `Finished`.
    Counted(&'a Totals),
    /// The log is over, and its implied settle has run.
    Finished,

    /// The field has accepted or refused an operation.
    Decided { op: FieldOp<'a>, verdict: Result<(), Refusal> },
    /// It has saved itself and gone on from the bytes, or says why not.
    Reopened(&'a Result<(), String>),
    /// It was offered a `custom`.
    Customized { taken: bool },
    /// It was asked for one sample.
    Probed { sample: Cell, probed: Probed, material: Option<u16> },
    /// It was asked for a point.
    Evaluated { at: Position, probed: Probed },

    /// The samples before and after an accepted operation, and what the marker made of them.
    Compared { change: &'a Change<'a>, marked: &'a Marked },
    /// The marker was asked for a region's chunks.
    Covered { region: Region, chunks: &'a Result<Vec<Chunk>, Refusal> },
    /// Chunks that were not loaded are now.
    Loaded(&'a [Chunk]),
    /// The field, the queue and the jobs have been told.
    Unloaded(&'a [Chunk]),
    /// The queue was given these.
    Pushed(&'a [Chunk]),

    /// What follows, up to `Refreshed`, is one frame in its order.
    FrameBegan,
    /// The queue gave these.
    Taken { camera: Position, budget: u64, chunks: &'a [Chunk] },
    /// The mesher has made a job's mesh of these samples.
    Started { job: &'a Job, samples: &'a Samples, delay: u64 },
    /// A job has finished, and still counts.
    Delivered(&'a Job),
    /// The pool was given its mesh.
    Pooled { job: &'a Job, handle: Result<Handle, PoolError> },
    /// The pool was told to free a mesh that was replaced or dropped.
    Freed { handle: Handle, result: Result<(), PoolError> },
    /// All of the frame's jobs have been delivered.
    Ticked,
    /// The pool has done the frame's uploading.
    Uploaded { budget: u64, upload: &'a Upload },
    /// A chunk shows this mesh now, or nothing.
    Drawn { chunk: Chunk, mesh: Option<&'a Arc<Mesh>> },
    /// In a world of cubes, rays now meet these in a chunk, or only air.
    CubesDrawn { chunk: Chunk, cubes: Option<&'a Cubes> },
    /// The tree was given these boxes, and `None` for each removal.
    Refreshed(&'a [(LeafId, Owner, Option<Aabb>)]),
    /// By the stages' own account, no work is pending. Follows such a frame, and every settle that ends.
    Idle,
    /// Settling was given up, because this stage was past its bound.
    Stalled(Stage),

    /// The tree has answered a box query.
    Overlapped { bounds: &'a Aabb, leaves: &'a [LeafId] },
    /// A frustum query. `leaves` is `None` if the tree lacks that.
    Culled { camera: &'a Camera, leaves: Option<&'a [LeafId]> },
    /// A ray query, likewise.
    Crossed { ray: &'a Ray, leaves: Option<&'a [LeafId]> },

    /// The picker has cast a ray at these meshes.
    Cast { ray: &'a Ray, candidates: &'a [Candidate<'a>], hit: Option<Hit> },
    /// It has cast one at the drawn cubes. The ray here has a direction of length 1.
    CastCubes { ray: &'a Ray, hit: Option<CubeHit> },
    /// It has given the direction through a pixel.
    Unprojected { camera: &'a Camera, pixel: [f64; 2], dir: [f64; 3] },
    /// It has given the hex of a point.
    Located { point: Position, hex: Option<Hex> },
    /// It has given the hexes under a ray.
    Walked { ray: &'a Ray, limit: usize, crossings: &'a [Crossing] },
    /// `columns` are the tiles of the `walked` hexes, those of their neighbours, and any with a wide plant.
    CastTiles { ray: &'a Ray, walked: &'a [Crossing], columns: &'a [Column], hit: Option<TileHit> },
}
