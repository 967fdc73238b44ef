//! What a violation knows besides its words.

use serde::Serialize;

use crate::{
    log::Answer,
    space::{Aabb, Cell, Chunk, Hex, Position},
};

/// What was expected or found, where that can be drawn.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Value {
    /// At this distance along the ray, or a miss.
    Hit(Option<f64>),
    /// A box.
    Box(Aabb),
    /// A chunk.
    Chunk(Chunk),
    /// A hex.
    Hex(Hex),
    /// A cell, in a world of cubes.
    Cell(Cell),
}

impl Value {
    /// What shows that a field of an answer is wrong.
    pub(super) fn of(answer: &Answer, field: &str) -> Option<Self> {
        match field {
            "distance" => Some(Self::Hit(answer.distance)),
            "hit" => answer.distance.map(Some).or((answer.hit == Some(false)).then_some(None)).map(Self::Hit),
            "hex" => answer.hex.map(Self::Hex),
            "cell" => answer.cell.map(Self::Cell),
            "before" => answer.before.map(Self::Cell),
            _ => None,
        }
    }
}

macro_rules! evidence {
    (
        for waivers { $($key:ident: $type:ty, $doc:literal;)* }
        for pages { $($name:ident: $kind:ty, $about:literal;)* }
    ) => {
        /// The facts of a violation. It has those that apply to it.
        #[derive(Clone, Debug, Default, PartialEq, Serialize)]
        #[non_exhaustive]
        pub struct Evidence {
            $(#[doc = $doc] #[serde(skip_serializing_if = "Option::is_none")] pub $key: Option<$type>,)*
            $(#[doc = $about] #[serde(skip_serializing_if = "Option::is_none")] pub $name: Option<$kind>,)*
        }

        impl Evidence {
            /// What a waiver can be narrowed by.
            pub(super) const KEYS: &[&str] = &[$(stringify!($key)),*];

            /// Those of them that it has, as a waiver writes them.
            pub(crate) fn facts(&self) -> impl Iterator<Item = (&'static str, String)> {
                let facts = [$(self.$key.as_ref().map(|value| (stringify!($key), value.to_string()))),*];
                facts.into_iter().flatten()
            }
        }
    };
}

evidence! {
    for waivers {
        op: &'static str, "The operation at which it showed.";
        on_border: bool, "Whether its cell, point or face lies in a face between chunks.";
        side: String, "The side of its cube, or where the other chunk or the sample lies from its chunk: `+x`, `-x+z`.";
        field: &'static str, "The field of the answer, or the count, that is wrong.";
        at_edge: bool, "Whether its ray meets a cube at an edge or a corner. It is there only if so.";
        list: String, "The list or the attribute, of a whole engine, that is wrong.";
        inverted: bool, "Whether its node's box is inverted or not finite.";
        call: &'static str, "The call that failed, as the protocol names it.";
        source: String, "The file, line and column of a panic.";
        panic: String, "A panic's own text.";
        status: i32, "The exit status of the engine's process. A signal gives 128 and its number.";
    }
    for pages {
        expected: Value, "What would have been right.";
        actual: Value, "What the engine gave.";
        chunk: Chunk, "Another chunk that has a part in it.";
        sample: Cell, "A sample that has a part in it.";
        camera: Position, "The camera that the chunks were ordered by.";
        moved_by: [i128; 3], "How far the run that its places are of was moved from the log.";
    }
}

/// Where one chunk lies from another.
pub(super) fn side(from: Chunk, to: Chunk) -> String {
    let apart = (0..3).filter(|axis| from.0[*axis] != to.0[*axis]);
    apart
        .flat_map(|axis| [if to.0[axis] > from.0[axis] { '+' } else { '-' }, ['x', 'y', 'z'][axis]])
        .collect()
}
