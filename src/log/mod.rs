//! Operations and answers, and the two encodings of a log: JSON Lines and framed postcard.
//!
//! ```
//! use redig::log::{Encoding, Op, Reader, Sphere, Writer};
//!
//! let mut writer = Writer::new(Vec::new(), Encoding::Binary)?;
//! writer.write(&Sphere::new([16, 0, 8]).radius(4.0).into())?;
//! writer.write(&Op::Settle)?;
//! let bytes = writer.finish()?;
//!
//! let records = Reader::new(&bytes[..], "dig.redig").collect::<Result<Vec<_>, _>>()?;
//! assert_eq!((records[1].line, &records[1].op), (2, &Op::Settle));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod answer;
mod base;
mod binary;
mod brush;
mod builders;
mod control;
mod decoded;
mod edit;
mod error;
mod input;

#[cfg(feature = "luanti")]
pub(crate) mod luanti;
mod material;
mod named;
mod numbers;
mod op;
mod operand;
mod query;
mod reader;
pub(crate) mod real;
mod recorder;
mod runs;
mod sequence;
pub(crate) mod stage;
pub(crate) mod stored;
mod text;
#[cfg(feature = "replay")]
mod unpack;
mod value;
mod world;
mod writer;

pub use answer::{Answer, Dirty, Part, Refusal, Refused};
pub use base::Base;
pub(crate) use brush::{AnyEdit, Brush, Effect, Form, Shape};
pub(crate) use builders::{constructor, defaults, setters, variants_from};
pub(crate) use control::MAX_REACH;
pub use control::{Custom, Frame, Note, Tool, View};
pub use edit::{Block, Capsule, Cuboid, Fill, Limits, Mode, Sphere};
pub use error::ReadError;
pub(crate) use error::{Problem, clipped, is_obeyed, listed, printable};
pub use material::{AIR, MAX_MATERIALS, Material, MaterialName, Palette};
pub use named::UnknownName;
pub(crate) use named::{by_name, named};
pub(crate) use numbers::Number;
pub(crate) use op::{Class, any_edit, name_of};
pub use op::{Edit, Kind, Op};
pub(crate) use operand::{FieldOp, Operand};
pub use query::{Camera, Depth, Evaluate, Leaf, Pick, Plant, Probe, Ray, Target, Tile};
pub use reader::{Reader, Record};
pub use recorder::Recorder;
pub use runs::MaterialList;
#[cfg(feature = "pipeline")]
pub(crate) use runs::Run;
pub(crate) use sequence::Sequence;
#[cfg(feature = "replay")]
pub(crate) use sequence::split;
use stage::Stage;
pub(crate) use text::decode;
pub use value::{Json, Key};
pub use world::{Header, Terrain, WorldSurface};
pub use writer::{Encoding, Writer};

/// The world of a log that has been read.
pub(crate) fn world_of(log: &[Record]) -> Header {
    let world =
        log.iter().find_map(|record| if let Op::World(world) = &record.op { Some(&**world) } else { None });
    world.cloned().unwrap_or_default()
}

/// An operation as a terse line, wherever it may stand.
pub(crate) fn line_of(op: &Op) -> String {
    String::from_utf8_lossy(&text::line(op, true).unwrap_or_default()).into_owned()
}

/// The newest version of the log format, which is the one that is written.
pub const FORMAT: u32 = 1;

/// The most bytes that one operation may take, in either encoding.
pub const MAX_RECORD_BYTES: usize = 32 << 20;

/// The largest `delay` that a replay runs. A log may hold a larger one.
pub(crate) const MAX_DELAY: u64 = 65_535;

/// In one operation of a text log, where each takes more memory than text. A binary record has room for as many.
const MAX_VALUES: usize = 1 << 22;
