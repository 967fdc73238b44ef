//! What the driver tells its observer: each call of a stage, with the input that it really got.

use std::{fmt, sync::Arc};

use super::{
    Called, Candidate, Change, Column, Crossing, Handle, Hit, Job, LeafId, Marked, Mesh, PoolError, Probed,
    Samples, Stage, Stages, TileHit, Upload,
};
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

#[derive(Clone, Copy)]
pub(crate) enum Event<'a> {
    /// An operation is about to run.
    Began(&'a Op),
    /// It has run.
    Ended {
        op: &'a Op,
        answer: &'a Answer,
    },
    /// A whole engine has run it too, and gave `answer` where the reference gave `right`. `settled` says that
    /// nothing has changed since a `settle`.
    Answered {
        op: &'a Op,
        answer: &'a Answer,
        right: &'a Answer,
        settled: bool,
    },
    /// The log is over, and its implied settle has run.
    Finished,

    Decided {
        op: FieldOp<'a>,
        verdict: Result<(), Refusal>,
    },
    Reopened(&'a Result<(), String>),
    /// The field was offered a `custom`.
    Customized {
        taken: bool,
    },
    Probed {
        sample: Cell,
        probed: Probed,
    },
    /// The samples before and after an accepted operation, and what the marker made of them.
    Compared {
        change: &'a Change<'a>,
        marked: &'a Marked,
    },
    Covered {
        region: Region,
        chunks: &'a Result<Vec<Chunk>, Refusal>,
    },

    /// Chunks that were not loaded are now.
    Loaded(&'a [Chunk]),
    /// The field, the queue and the jobs have been told.
    Unloaded(&'a [Chunk]),
    Pushed(&'a [Chunk]),

    FrameBegan,
    Taken {
        camera: Position,
        budget: u64,
        chunks: &'a [Chunk],
    },
    Started {
        job: &'a Job,
        samples: &'a Samples,
        delay: u64,
    },
    Ticked,
    Delivered(&'a Job),
    Pooled {
        job: &'a Job,
        handle: Result<Handle, PoolError>,
    },
    Freed {
        handle: Handle,
        result: Result<(), PoolError>,
    },
    Uploaded {
        budget: u64,
        upload: &'a Upload,
    },
    /// A chunk shows this mesh now, or nothing.
    Drawn {
        chunk: Chunk,
        mesh: Option<&'a Arc<Mesh>>,
    },
    /// The tree was given these boxes, and `None` for each removal.
    Refreshed(&'a [(LeafId, Owner, Option<Aabb>)]),
    /// By the stages' own account, no work is pending. Follows such a frame, and every settle that ends.
    Idle,
    /// Settling was given up, because this stage was past its bound.
    Stalled(Stage),

    Overlapped {
        bounds: &'a Aabb,
        leaves: &'a [LeafId],
    },
    /// `leaves` is `None` if the tree lacks the query.
    Culled {
        camera: &'a Camera,
        leaves: Option<&'a [LeafId]>,
    },
    Crossed {
        ray: &'a Ray,
        leaves: Option<&'a [LeafId]>,
    },
    Cast {
        ray: &'a Ray,
        candidates: &'a [Candidate<'a>],
        hit: Option<Hit>,
    },
    Unprojected {
        camera: &'a Camera,
        pixel: [f64; 2],
        dir: [f64; 3],
    },
    Located {
        point: Position,
        hex: Option<Hex>,
    },
    Walked {
        ray: &'a Ray,
        limit: usize,
        crossings: &'a [Crossing],
    },
    /// `columns` are the tiles of the `walked` hexes, those of their neighbours, and any with a wide plant.
    CastTiles {
        ray: &'a Ray,
        walked: &'a [Crossing],
        columns: &'a [Column],
        hit: Option<TileHit>,
    },
}
