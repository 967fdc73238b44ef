//! The drain: dirty chunks wait in a [`DirtySet`], and their mesh jobs on a [`JobBoard`].

mod dirty;
mod jobs;

#[cfg(feature = "replay")]
pub(crate) use dirty::distance;
pub use dirty::{DirtySet, Drained};
pub use jobs::JobBoard;
