//! The table of operations.

use serde::{Deserialize, Serialize};

use super::{
    Answer, Base, Block, Camera, Capsule, Cuboid, Custom, Evaluate, Fill, Frame, Header, Leaf, Limits, Note,
    Pick, Probe, Ray, Sphere, Stage, Target, Tile, Tool, View, variants_from,
};
use crate::space::{Aabb, Region};

/// What an operation is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Class {
    World,
    /// It changes samples, counts against the limits, and can be undone.
    Edit,
    /// It changes the field in another way, or what later edits do.
    Field,
    /// It marks, loads or unloads chunks.
    Chunks,
    /// It decides when work is done, but not what comes of it.
    Schedule,
    /// It places what is no terrain.
    Object,
    FieldQuery,
    /// It asks what is drawn, so its answer can change while work is pending.
    SceneQuery,
    /// No engine sees it.
    Remark,
}

// The fields that an answer can have.
const NOTHING: &[&str] = &[];
const VERDICT: &[&str] = &["refused"];
const DIRTY: &[&str] = &["refused", "dirty"];
const SAMPLE: &[&str] = &["refused", "density", "solid", "offset", "material"];
const DENSITY: &[&str] = &["refused", "density", "solid", "offset"];
const HIT: &[&str] =
    &["refused", "hit", "distance", "point", "normal", "chunk", "hex", "material", "cell", "before"];
const TILE_HIT: &[&str] = &["refused", "hit", "distance", "point", "hex", "part", "label"];
const BOXES: &[&str] = &["refused", "chunks", "keys"];

/// `Op` has every row, `Kind` all but the `others`, and `Edit` the `edits`.
macro_rules! operations {
    (edits { $($edits:tt)* } kinds { $($kinds:tt)* } others { $($others:tt)* }) => {
        ops! { $($edits)* $($kinds)* $($others)* }
        kinds! { $($edits)* $($kinds)* }
        edits! { $($edits)* }
    };
}

macro_rules! ops {
    ($(
        $tag:literal $name:literal $op:ident $(($type:ty))? $(as $with:literal)?,
        $class:ident $stage:ident $answer:ident, $doc:literal;
    )*) => {
        /// One line of a log.
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(rename = "operation")]
        #[non_exhaustive]
        pub enum Op {
            $(#[doc = $doc] #[serde(rename = $name $(, with = $with)?)] $op $(($type))?,)*
        }

        /// The name of the operation that has a tag.
        pub(crate) fn name_of(tag: u8) -> Option<&'static str> {
            match tag { $($tag => Some($name),)* _ => None }
        }

        impl Op {
            /// Its name in a text log.
            pub fn name(&self) -> &'static str {
                match self { $(Op::$op { .. } => $name,)* }
            }

            /// Its first byte in a binary log.
            pub(super) fn tag(&self) -> u8 {
                match self { $(Op::$op { .. } => $tag,)* }
            }

            pub(crate) fn class(&self) -> Class {
                match self { $(Op::$op { .. } => Class::$class,)* }
            }

            /// The stage whose answer it gives.
            pub(crate) fn stage(&self) -> Stage {
                match self { $(Op::$op { .. } => Stage::$stage,)* }
            }

            /// The fields that its answer can have.
            pub(super) fn answers(&self) -> &'static [&'static str] {
                match self {
                    Op::Pick(Pick { target: Target::Hex, .. }) => TILE_HIT,
                    $(Op::$op { .. } => $answer,)*
                }
            }
        }
    };
}

macro_rules! kinds {
    ($(
        $tag:literal $name:literal $op:ident $(($type:ty))? $(as $with:literal)?,
        $($column:ident)*, $doc:literal;
    )*) => {
        /// A kind of operation that can be generated, or that an engine can do without.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum Kind {
            $(#[doc = $doc] #[serde(rename = $name)] $op,)*
        }

        impl Kind {
            /// Every kind.
            pub const ALL: &[Kind] = &[$(Kind::$op),*];

            /// An operation's kind. A `world`, `expect`, `saw`, `custom` or `note` has none.
            pub fn of(op: &Op) -> Option<Kind> {
                match op.tag() { $($tag => Some(Kind::$op),)* _ => None }
            }

            /// Its name in a text log.
            pub fn name(self) -> &'static str {
                match self { $(Kind::$op => $name,)* }
            }

            pub(crate) fn tag(self) -> u8 {
                match self { $(Kind::$op => $tag,)* }
            }
        }
    };
}

macro_rules! edits {
    ($($tag:literal $name:literal $op:ident($type:ty), $($column:ident)*, $doc:literal;)*) => {
        /// An operation that counts against the limits and can be undone. So does a `write`, which has lists.
        #[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum Edit {
            $(#[doc = $doc] #[serde(rename = $name)] $op($type),)*
        }

        variants_from! { Edit: $($op($type)),* }
        variants_from! { Op: $($op($type)),* }

        impl From<Edit> for Op {
            fn from(edit: Edit) -> Self {
                match edit { $(Edit::$op(edit) => Op::$op(edit),)* }
            }
        }

        impl Op {
            /// The edit that it is, if it is one.
            pub fn edit(&self) -> Option<Edit> {
                $(if let Op::$op(edit) = *self { Some(Edit::$op(edit)) } else)* { None }
            }
        }

        /// The pattern of every operation that is an [`Edit`], a `write` or a `tool`.
        macro_rules! any_edit { () => { $(Op::$op(_))|* | Op::Write(_) | Op::Tool(_) } }
        pub(crate) use any_edit;
    };
}

// The tag, the name, the fields; the class, the stage, the answer; what it does. A tag never changes, and a new
// operation takes the next. Saved diff layers know an edit by its place among the `edits`, so a new one goes last.
operations! {
    edits {
        2 "sphere" Sphere(Sphere), Edit Diff DIRTY, "A sphere edit.";
        3 "box" Box(Cuboid), Edit Diff DIRTY, "A box edit.";
        4 "capsule" Capsule(Capsule), Edit Diff DIRTY, "A capsule edit.";
        5 "block" Block(Block), Edit Diff DIRTY, "A block edit.";
        28 "fill" Fill(Fill), Edit Diff DIRTY, "A block at every cell of a region, as one edit.";
    }
    kinds {
        6 "base" Base(Base), Field Diff DIRTY, "Replaces terrain samples, under the edits.";
        1 "limits" Limits(Limits), Field Diff VERDICT, "Sets the player's budget.";
        7 "undo" Undo as "no_fields", Field Diff DIRTY, "Takes back the newest active edit, and refunds it.";
        8 "clear" Clear as "no_fields", Field Diff DIRTY, "Drops every edit and all spent budget.";
        9 "reopen" Reopen as "no_fields", Field Diff NOTHING, "Saves the diff layer, and loads it again.";
        10 "mark" Mark(Region), Chunks Mark DIRTY, "Dirties the loaded chunks of a region.";
        11 "load" Load(Region), Chunks Mark DIRTY, "Makes a region's chunks loaded and dirty.";
        12 "unload" Unload(Region), Chunks Mark DIRTY, "Drops a region's meshes and jobs. Edits stay.";
        13 "camera" Camera(Camera), Schedule Pick VERDICT, "Places the camera.";
        14 "frame" Frame(Frame), Schedule Drain NOTHING, "Runs one frame.";
        15 "settle" Settle as "no_fields", Schedule Drain NOTHING, "Runs frames until nothing is pending.";
        16 "probe" Probe(Probe), FieldQuery Diff SAMPLE, "Asks for one sample.";
        17 "ray" Ray(Ray), SceneQuery Pick HIT, "Asks for the nearest drawn triangle on a ray.";
        18 "hex_ray" HexRay(Ray), SceneQuery Pick TILE_HIT, "Asks for the nearest tile on a ray.";
        19 "pick" Pick(Pick), SceneQuery Pick HIT, "Asks what lies under a pixel.";
        20 "leaf" Leaf(Leaf), Object Bvh VERDICT, "Puts, moves or removes an object's box.";
        21 "overlap" Overlap(Aabb), SceneQuery Bvh BOXES, "Asks which boxes touch a box.";
        22 "cull" Cull as "no_fields", SceneQuery Bvh BOXES, "Asks which boxes are in the camera's frustum.";
        23 "tile" Tile(Tile), Object Pick VERDICT, "Fixes one hex tile.";
        29 "write" Write(Base), Edit Diff DIRTY, "An edit that replaces samples.";
        30 "evaluate" Evaluate(Evaluate), FieldQuery Diff DENSITY, "Asks for the density between samples.";
        31 "view" View(View), Chunks Mark VERDICT, "Has the engine load and unload by itself, around the camera.";
        32 "save" Save as "no_fields", Field Diff NOTHING, "Stores every edit so far.";
        33 "crash" Crash as "no_fields", Field Diff NOTHING, "Starts the engine again from what it has stored.";
        34 "tool" Tool(Tool), Edit Diff DIRTY, "An edit of the engine's own.";
    }
    others {
        0 "world" World(Box<Header>), World Diff NOTHING, "Describes the world. Optional, first, and once.";
        24 "expect" Expect(Box<Answer>), Remark Diff NOTHING, "The right answer of the operation above.";
        25 "saw" Saw(Box<Answer>), Remark Diff NOTHING, "A recorded answer to the operation above.";
        26 "custom" Custom(Custom), Field Diff NOTHING, "An operation of the user's own engine.";
        27 "note" Note(Note), Remark Diff NOTHING, "A comment that survives conversion.";
    }
}

/// `{"settle": {}}` where serde would have `"settle"`. In postcard both are the tag alone.
mod no_fields {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    #[derive(Serialize, Deserialize)]
    #[serde(deny_unknown_fields)]
    struct NoFields {}

    pub(super) fn serialize<S: Serializer>(serializer: S) -> Result<S::Ok, S::Error> {
        NoFields {}.serialize(serializer)
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<(), D::Error> {
        NoFields::deserialize(deserializer).map(|NoFields {}| ())
    }
}

impl Op {
    pub(crate) fn can_answer(&self, field: &str) -> bool {
        self.answers().contains(&field)
    }

    /// Whether it only asks, and changes nothing.
    pub fn is_query(&self) -> bool {
        matches!(self.class(), Class::FieldQuery | Class::SceneQuery)
    }

    pub(crate) fn is_edit(&self) -> bool {
        self.class() == Class::Edit
    }

    /// Whether an engine runs it.
    pub(crate) fn is_run(&self) -> bool {
        !matches!(self.class(), Class::World | Class::Remark)
    }

    pub(crate) fn is_remark(&self) -> bool {
        self.class() == Class::Remark
    }
}

variants_from! {
    Op:
    World(Header), Limits(Limits), Base(Base), Camera(Camera), Frame(Frame), Probe(Probe), Evaluate(Evaluate), Ray(Ray), Pick(Pick), Leaf(Leaf), Tile(Tile), Custom(Custom), Note(Note), View(View), Tool(Tool)
}
