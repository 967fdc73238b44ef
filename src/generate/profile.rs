//! The profiles, and the kinds of operation that each favours.

use crate::log::{Kind, named};

named! {
    /// What a generated log is about.
    #[derive(Default)]
    pub enum Profile "profile" {
        #[default]
        Swarm "swarm" "a bit of everything: each seed disables a random subset of the operations";
        Play "play" "a player who walks, digs in strokes and picks, with 16-cell chunks";
        Borders "borders" "edits and rays on the faces, edges and corners of chunks";
        Extremes "extremes" "invalid numbers, and coordinates at the limits of f32, i32, f64 and i64";
        Backlog "backlog" "more dirty chunks than the frame budgets allow, slow jobs and a moving camera";
        Hex "hex" "tiles, and rays along the edges and through the corners of hexes";
        Blocks "blocks" "cubes of several materials: building, digging, glass, and chunks of all air or all rock";
        Streaming "streaming" "loading, unloading, a moving view, saves and crashes, while work is in flight";
        Caps "caps" "like swarm, but each log pushes one count or size past a power of two, up to 65,536";
    }
}

impl Profile {
    /// How common a kind is, before a seed has its say.
    pub(super) fn weight(self, kind: Kind) -> u64 {
        use Kind::*;
        match (self, kind) {
            (Self::Streaming, Block | Frame | Settle) => 6,
            (Self::Streaming, Load | Unload | Camera) => 3,
            (Self::Streaming, Limits | HexRay | Leaf | Overlap | Cull | Tile | Mark | Evaluate) => 0,
            (_, Tool) => 3,
            (_, View | Save | Crash) => 1,
            (Self::Blocks, Block) => 12,
            (Self::Blocks, Fill | Ray) => 6,
            (Self::Blocks, Undo | Write) => 2,
            (Self::Blocks, Sphere | Capsule | Camera | Pick | Frame) => 1,
            (Self::Blocks, Limits | HexRay | Leaf | Overlap | Cull | Tile | Mark | Evaluate) => 0,
            (Self::Borders | Self::Backlog | Self::Hex, Evaluate) => 0,
            (Self::Borders, Block) | (Self::Backlog, Frame) | (Self::Hex, Tile | HexRay) => 12,
            (Self::Borders, Ray | Settle) | (Self::Backlog, Camera | Mark | Load) | (Self::Hex, Pick) => 4,
            (Self::Borders | Self::Backlog, Limits | Probe | HexRay | Pick | Leaf | Tile | Reopen) => 0,
            (Self::Hex, Limits | Probe | Leaf | Overlap | Cull | Reopen | Mark | Clear) => 0,
            (_, Frame | Leaf) => 4,
            (_, Sphere | Block | Ray | Settle) => 3,
            (_, Box | Capsule | HexRay | Tile | Camera | Pick | Load | Limits) => 2,
            (
                _,
                Base | Undo | Clear | Reopen | Mark | Unload | Probe | Overlap | Cull | Fill | Write
                | Evaluate,
            ) => 1,
        }
    }
}
