//! A deterministic replay and fuzzing bench for editable voxel terrain.
//!
//! A log of edits, frames and queries goes through a whole pipeline (diff layer, marking, budgeted drain,
//! mesher, mesh pool, tree and picking), and independent oracles judge every stage.
//!
//! | to | see | feature |
//! |---|---|---|
//! | read, write and record logs | [`log`], [`space`] | |
//! | use the reference stages in a game | [`pipeline`] | `pipeline` |
//! | put your own stage among them | [`stage`] | `pipeline` |
//! | test that stage in `cargo test` or under cargo-fuzz | [`harness`] | `replay` |
//! | drive an engine in another process, or be one | [`remote`] | `replay` |
//! | replay a log under the checks | [`replay`], [`check`], [`report`], [`fault`] | `replay` |
//! | find failing logs, and reduce them | [`generate`], [`campaign`], [`shrink`] | `replay` |

// A new operation must be given its meaning everywhere. Matches over other enums may say that they differ.
#![deny(clippy::wildcard_enum_match_arm)]
// A smaller build leaves out the callers of some private code. The default build shows what nothing uses.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports, unused_macros))]

#[cfg(feature = "pipeline")]
mod admit;
#[cfg(feature = "replay")]
pub mod campaign;
#[cfg(feature = "replay")]
pub mod check;
#[cfg(feature = "cli")]
pub mod cli;
#[cfg(feature = "replay")]
pub mod fault;
#[cfg(feature = "replay")]
pub mod generate;
#[cfg(feature = "replay")]
pub mod harness;
#[cfg(feature = "replay")]
mod invariant;
pub mod log;
#[cfg(feature = "pipeline")]
mod numeric;
#[cfg(feature = "replay")]
mod oracle;
#[cfg(feature = "pipeline")]
pub mod pipeline;
#[cfg(feature = "pipeline")]
mod reference;
#[cfg(feature = "replay")]
pub mod remote;
#[cfg(feature = "replay")]
pub mod replay;
#[cfg(feature = "replay")]
pub mod report;
#[cfg(feature = "replay")]
pub mod shrink;
pub mod space;
#[cfg(feature = "pipeline")]
pub mod stage;

pub use log::{Kind, Op};
#[cfg(feature = "pipeline")]
pub use stage::{Declaration, Engine};
#[cfg(feature = "replay")]
pub use {campaign::Campaign, replay::Replay};

#[cfg(all(doctest, feature = "replay"))]
#[doc = include_str!("../docs/library.md")]
struct LibraryPage;

#[cfg(all(doctest, feature = "cli"))]
#[doc = include_str!("../docs/your-engine.md")]
struct StagePage;

#[cfg(doctest)]
#[doc = include_str!("../docs/recording.md")]
struct RecordingPage;
