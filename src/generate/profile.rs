//! The profiles, and the kinds of operation that each favours.

use std::{fmt, str::FromStr};

use crate::log::{Op, printable, suggest};

/// What a generated log is about.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Profile {
    /// Anything: each seed switches a random part of the operations off.
    #[default]
    Swarm,
    /// A player who walks, digs strokes and picks, on 16-cell chunks.
    Play,
    /// Edits and rays on the faces, edges and corners of chunks.
    Borders,
    /// Bad numbers, and coordinates where f32, i32, f64 and i64 run out.
    Extremes,
    /// More dirty chunks than the frames take, with slow jobs and a moving camera.
    Backlog,
    /// Tiles, and rays along the edges and through the corners of hexes.
    Hex,
}

impl Profile {
    /// Every profile.
    pub const ALL: &[Profile] =
        &[Self::Swarm, Self::Play, Self::Borders, Self::Extremes, Self::Backlog, Self::Hex];

    fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Swarm => ("swarm", "anything: each seed switches a random part of the operations off"),
            Self::Play => ("play", "a player who walks, digs strokes and picks, on 16-cell chunks"),
            Self::Borders => ("borders", "edits and rays on the faces, edges and corners of chunks"),
            Self::Extremes => {
                ("extremes", "bad numbers, and coordinates where f32, i32, f64 and i64 run out")
            }
            Self::Backlog => {
                ("backlog", "more dirty chunks than the frames take, slow jobs and a moving camera")
            }
            Self::Hex => ("hex", "tiles, and rays along the edges and through the corners of hexes"),
        }
    }

    /// Its name, as `--profile` takes it.
    pub fn name(self) -> &'static str {
        self.words().0
    }

    /// What it is about, in one line.
    pub fn summary(self) -> &'static str {
        self.words().1
    }

    /// How common a kind is, before a seed has its say.
    pub(super) fn weight(self, kind: Kind) -> u64 {
        use Kind::*;
        match (self, kind) {
            (Self::Borders, Block) | (Self::Backlog, Frame) | (Self::Hex, Tile | HexRay) => 12,
            (Self::Borders, Ray | Settle) | (Self::Backlog, Camera | Mark | Load) | (Self::Hex, Pick) => 4,
            (Self::Borders | Self::Backlog, Limits | Probe | HexRay | Pick | Leaf | Tile | Reopen) => 0,
            (Self::Hex, Limits | Probe | Leaf | Overlap | Cull | Reopen | Mark | Clear) => 0,
            (_, Frame | Leaf) => 4,
            (_, Sphere | Block | Ray | Settle) => 3,
            (_, Box | Capsule | HexRay | Tile | Camera | Pick | Load | Limits) => 2,
            _ => 1,
        }
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// No profile has that name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown profile `{name}`: {help}")]
pub struct UnknownProfile {
    name: String,
    help: String,
}

impl FromStr for Profile {
    type Err = UnknownProfile;

    fn from_str(name: &str) -> Result<Self, UnknownProfile> {
        Self::ALL.iter().copied().find(|profile| profile.name() == name).ok_or_else(|| {
            let names: Vec<&str> = Self::ALL.iter().map(|profile| profile.name()).collect();
            UnknownProfile { name: printable(name), help: suggest(name, &names) }
        })
    }
}

macro_rules! kinds {
    ($($kind:ident)*) => {
        /// A kind of operation that can be generated.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Kind {
            $(#[doc = concat!("[`Op::", stringify!($kind), "`].")] $kind,)*
        }

        impl Kind {
            /// Every kind.
            pub const ALL: &[Kind] = &[$(Kind::$kind),*];

            /// An operation's kind. A `world`, `expect`, `saw`, `custom` or `note` has none.
            pub fn of(op: &Op) -> Option<Kind> {
                match op {
                    $(Op::$kind { .. } => Some(Kind::$kind),)*
                    _ => None,
                }
            }
        }
    };
}

kinds! {
    Sphere Box Capsule Block Base Limits Undo Clear Reopen Mark Load Unload Camera Frame Settle Probe Ray HexRay
    Pick Leaf Overlap Cull Tile
}
