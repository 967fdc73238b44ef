//! The drain: dirty chunks wait in a [`DirtySet`], and their mesh jobs on a [`JobBoard`].

mod dirty;
mod jobs;
mod nearest;

pub use dirty::{DirtySet, Drained};
pub use jobs::JobBoard;
pub(crate) use nearest::distance;
