//! A [`Report`](crate::replay::Report), a snapshot, a shrunk log and a campaign's summary, for people and for programs.

mod campaign;
pub(crate) mod diff;
mod error;
pub(crate) mod files;
pub(crate) mod findings;
pub(crate) mod folders;
mod json;
#[cfg(feature = "cli")]
pub(crate) mod junit;
#[cfg(feature = "cli")]
pub(crate) mod page;
mod results;
mod rows;
pub(crate) mod snapshot;
mod text;

pub use campaign::{campaign, log, reproducer};
pub(crate) use campaign::{campaign_json, shrinking, standing, stored};
pub(crate) use error::{FileError, shown};
pub use json::json;
pub(crate) use json::{json_around_answers, object, to_json};
pub(crate) use rows::count;
pub use snapshot::snapshot;
pub use text::{brief, text};
pub(crate) use text::{unchecked, unjudged};
