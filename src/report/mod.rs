//! A [`Report`](crate::replay::Report), a shrunk log and a campaign's summary, for people and for programs.

mod campaign;
mod json;
mod text;

pub(crate) use campaign::file_name;
pub use campaign::{campaign, log, reproducer};
#[cfg(feature = "cli")]
pub(crate) use campaign::{campaign_json_with, shrinking, standing};
pub use json::json;
#[cfg(feature = "cli")]
pub(crate) use text::count;
pub use text::{brief, text};
