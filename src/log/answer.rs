//! What operations answer, which is also what `expect` and `saw` lines hold.

use std::fmt;

use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{self, value::SeqAccessDeserializer},
    ser::SerializeStruct,
};

use super::{
    Key,
    real::{self, Reals},
};
use crate::space::{Cell, Chunk, Hex, Position};

/// Why an operation was refused. A refusal is an answer, not a failure, and changes nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Refusal {
    /// A value is NaN or infinite, a size is not above zero, a direction is zero, or a strength is beyond
    /// ±10,000.
    #[error("invalid")]
    Invalid,
    /// The bounds hold more than 2^26 cells.
    #[error("too_large")]
    TooLarge,
    /// The bounds come within 256 cells of an end of i64, or pass it.
    #[error("out_of_world")]
    OutOfWorld,
    /// There are as many active edits as the limits allow.
    #[error("edit_limit")]
    EditLimit,
    /// The brush is larger than the limits allow.
    #[error("radius_limit")]
    RadiusLimit,
    /// The edit would spend more volume than is left.
    #[error("volume_limit")]
    VolumeLimit,
}

/// The value of `refused`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(remote = "Self")]
#[non_exhaustive]
pub enum Refused {
    /// Accepted: `"no"`, or `false`.
    No,
    /// Refused for any reason: `true`, in an `expect` or `saw` line.
    Any,
    /// Refused for this reason.
    Because(Refusal),
}

impl<T> From<&Result<T, Refusal>> for Refused {
    fn from(verdict: &Result<T, Refusal>) -> Self {
        verdict.as_ref().map_or_else(|reason| Refused::Because(*reason), |_| Refused::No)
    }
}

impl fmt::Display for Refused {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Refused::No => f.write_str("accepted"),
            Refused::Any => f.write_str("refused"),
            Refused::Because(reason) => write!(f, "refused as {reason}"),
        }
    }
}

impl Serialize for Refused {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            _ if !serializer.is_human_readable() => Refused::serialize(self, serializer),
            Refused::No => serializer.serialize_str("no"),
            Refused::Any => serializer.serialize_bool(true),
            Refused::Because(reason) => reason.serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Refused {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Word;
        impl de::Visitor<'_> for Word {
            type Value = Refused;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("\"no\", a reason, or true")
            }

            fn visit_bool<E>(self, refused: bool) -> Result<Refused, E> {
                Ok(if refused { Refused::Any } else { Refused::No })
            }

            fn visit_str<E: de::Error>(self, word: &str) -> Result<Refused, E> {
                match word.to_ascii_lowercase().as_str() {
                    "no" => Ok(Refused::No),
                    reason => {
                        Refusal::deserialize(de::value::StrDeserializer::new(reason)).map(Refused::Because)
                    }
                }
            }
        }
        if deserializer.is_human_readable() {
            deserializer.deserialize_any(Word)
        } else {
            Refused::deserialize(deserializer)
        }
    }
}

/// The value of `dirty`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(remote = "Self")]
#[non_exhaustive]
pub enum Dirty {
    /// The chunks, which is what an operation answers.
    Chunks(Vec<Chunk>),
    /// Only their number, in an `expect` or `saw` line.
    Count(u64),
}

impl Serialize for Dirty {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            _ if !serializer.is_human_readable() => Dirty::serialize(self, serializer),
            Dirty::Chunks(chunks) => chunks.serialize(serializer),
            Dirty::Count(count) => serializer.serialize_u64(*count),
        }
    }
}

impl<'de> Deserialize<'de> for Dirty {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct ListOrCount;
        impl<'de> de::Visitor<'de> for ListOrCount {
            type Value = Dirty;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a list of chunks, or their number")
            }

            fn visit_u64<E>(self, count: u64) -> Result<Dirty, E> {
                Ok(Dirty::Count(count))
            }

            fn visit_seq<A: de::SeqAccess<'de>>(self, chunks: A) -> Result<Dirty, A::Error> {
                Vec::deserialize(SeqAccessDeserializer::new(chunks)).map(Dirty::Chunks)
            }
        }
        if deserializer.is_human_readable() {
            deserializer.deserialize_any(ListOrCount)
        } else {
            Dirty::deserialize(deserializer)
        }
    }
}

/// The part of a hex tile that a ray hits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Part {
    /// The top of the column.
    Top,
    /// A wall of the column.
    Side,
    /// The plant on it.
    Plant,
    /// The strip between two inset tops.
    Edge,
    /// The triangle between three inset tops.
    Corner,
}

/// A binary record always has so many, as the first release wrote them.
const FIRST_FIELDS: usize = 16;

macro_rules! answer {
    ($($(#[$doc:meta])* $field:ident: $type:ty $(as $store:ident)?,)*) => {
        /// An operation's answer, or the part of one that an `expect` or `saw` line names.
        #[derive(Clone, Debug, Default, PartialEq, Deserialize)]
        #[serde(deny_unknown_fields)]
        #[non_exhaustive]
        pub struct Answer {
            $($(#[$doc])* pub $field: Option<$type>,)*
        }

        impl Answer {
            $(
                #[doc = concat!("Sets `", stringify!($field), "`.")]
                #[must_use]
                pub fn $field(self, $field: $type) -> Self {
                    Self { $field: Some($field), ..self }
                }
            )*

            /// This claim without the fields that `answer` lacks, unless that leaves none.
            pub(crate) fn known_to(&self, answer: &Answer) -> Option<Answer> {
                let known = Self { $($field: answer.$field.as_ref().and(self.$field.clone()),)* };
                let any = known.fields().any(|field| field != "within");
                any.then_some(Self { within: self.within, ..known })
            }

            /// The names of the fields that it has.
            pub(crate) fn fields(&self) -> impl Iterator<Item = &'static str> {
                [$(self.$field.is_some().then_some(stringify!($field))),*].into_iter().flatten()
            }
        }

        // By hand, because text leaves out what is absent, and postcard only what is absent at the end.
        impl Serialize for Answer {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                let given = [$(self.$field.is_some()),*];
                let stored = given.iter().rposition(|given| *given).map_or(0, |last| last + 1).max(FIRST_FIELDS);
                let stored = if serializer.is_human_readable() { 0 } else { stored };
                let mut fields = serializer.serialize_struct("Answer", stored.max(self.fields().count()))?;
                let mut places = 0..;
                $(if places.next() < Some(stored) || self.$field.is_some() {
                    fields.serialize_field(stringify!($field), &self.$field.as_ref()$(.map(Reals::$store))?)?;
                })*
                fields.end()
            }
        }
    };
}

answer! {
    /// Whether the operation was refused, and why.
    refused: Refused,
    /// The chunks that it marked or loaded, queued before or not.
    dirty: Dirty,
    /// The probed density.
    #[serde(default, with = "real")]
    density: f64 as store,
    /// Whether the probed density is above zero.
    solid: bool,
    /// The probed density less the terrain's.
    #[serde(default, with = "real")]
    offset: f64 as store,
    /// Whether the ray hit anything.
    hit: bool,
    /// How far along the ray, in cells.
    #[serde(default, with = "real")]
    distance: f64 as store,
    /// Where it hit.
    point: Position,
    /// The triangle's unit normal, towards the air.
    #[serde(default, with = "real")]
    normal: [f64; 3] as store,
    /// The chunk whose mesh it hit.
    chunk: Chunk,
    /// The hex that it hit.
    hex: Hex,
    /// The part of the tile that it hit.
    part: Part,
    /// That tile's label.
    label: String,
    /// The chunks whose boxes were found.
    chunks: Vec<Chunk>,
    /// The objects whose boxes were found.
    keys: Vec<Key>,
    /// In an `expect` or `saw` line, how far a number may be off. 0.01 when absent.
    #[serde(default, with = "real")]
    within: f64 as store,
    /// What was probed or hit, in a world with materials. A sample that is not solid is "air".
    material: String,
    /// The cube that the ray hit.
    cell: Cell,
    /// The cell from which the ray entered that.
    before: Cell,
}

impl Answer {
    /// Its `refused`, unless that is absent or "no".
    pub(crate) fn refusal(&self) -> Option<Refused> {
        self.refused.filter(|refused| *refused != Refused::No)
    }

    /// The part of its memory that a short line can make large.
    pub(crate) fn list_bytes(&self) -> usize {
        let dirty = if let Some(Dirty::Chunks(chunks)) = &self.dirty { size_of_val(&chunks[..]) } else { 0 };
        dirty
            + self.label.iter().chain(&self.material).map(String::len).sum::<usize>()
            + self.chunks.as_deref().map_or(0, size_of_val)
            + self.keys.iter().flatten().map(Key::bytes).sum::<usize>()
    }
}

impl From<Refusal> for Answer {
    fn from(reason: Refusal) -> Self {
        Self::default().refused(Refused::Because(reason))
    }
}
