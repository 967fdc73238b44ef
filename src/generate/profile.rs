//! The profiles, and the kinds of operation that each favours.

use std::{fmt, str::FromStr};

use crate::log::{Kind, by_name};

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
        by_name(Self::ALL.iter().copied(), Self::name, name)
            .map_err(|[name, help]| UnknownProfile { name, help })
    }
}
