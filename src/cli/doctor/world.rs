//! The tiny world that an adapter is tried on, and a log for each operation.

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::{
    log::{Block, Header, Kind, Mode, Op, Reader, Terrain, WorldSurface},
    space::{Cell, Region},
    stage::{Declaration, Setup, Surface},
};

/// The edits that can make one lump in the air, the plainest first.
const EDITS: [Kind; 6] = [Kind::Block, Kind::Fill, Kind::Write, Kind::Sphere, Kind::Box, Kind::Capsule];

pub(super) struct TinyWorld {
    pub setup: Setup,
    declared: Declaration,
    /// Two cells in the air, with three different coordinates. The second is in another chunk, and below zero.
    pub spots: [Cell; 2],
}

impl TinyWorld {
    pub(super) fn new(declared: &Declaration) -> Result<Self> {
        let mut terrains =
            [Terrain::Flat, Terrain::Empty].into_iter().chain(declared.terrains.iter().copied());
        let terrain = terrains.find(|terrain| declared.terrains.contains(terrain));
        let chunk = declared.chunks.iter().copied().min_by_key(|size| size.abs_diff(16));
        let level =
            declared.columns.map_or(0, |[low, high]| 0.clamp(low.saturating_add(7), high.saturating_sub(8)));
        let mut header = Header::default()
            .terrain(terrain.context("the engine declares no terrain")?)
            .chunk(chunk.context("the engine declares no chunk size")?)
            .origin(Cell([0, level, 0]))
            .autoload(!declared.takes(Kind::Load));
        header.surface = (declared.surface == Surface::Cubes).then_some(WorldSurface::Cubes);
        header.materials = (!declared.materials.is_empty()).then(|| declared.materials.clone());
        let spots = [[2, level + 4, 6], [-70, level + 4, -38]].map(Cell);
        Ok(Self { setup: Setup::new(header)?, declared: declared.clone(), spots })
    }

    /// The cells that are read around a spot. Its three sides differ, and it lies about zero for the first.
    pub(super) fn around(&self, spot: Cell) -> Region {
        Region::new(spot.plus([-9, -11, -14]), spot.plus([5, 4, 2]))
    }

    /// As the engine is sent it.
    pub(super) fn op(&self, kind: Kind, spot: Cell) -> Op {
        let line = json!({kind.name(): self.fields(kind, spot)}).to_string();
        let record = Reader::new(line.as_bytes(), "doctor").next().and_then(Result::ok);
        self.declared.as_sent(record.expect("the fields are those of the log format").op, &self.setup)
    }

    fn fields(&self, kind: Kind, spot: Cell) -> Value {
        let at = |by: [f64; 3]| [0, 1, 2].map(|axis| spot.0[axis] as f64 + by[axis]);
        let mut modes = [Mode::Union, Mode::Add].into_iter().chain(self.declared.modes.iter().copied());
        let mode = modes.find(|mode| self.declared.modes.contains(mode));
        let above = at([0.25, 3.0, 0.25]);
        match kind {
            Kind::Block => json!({"cell": spot, "solid": true}),
            Kind::Fill | Kind::Mark => json!({"min": spot, "max": spot}),
            Kind::Write | Kind::Base => json!({"min": spot, "size": [1, 1, 1], "density": [8]}),
            Kind::Sphere => json!({"at": spot, "radius": 1.5, "strength": 12, "mode": mode}),
            Kind::Box => {
                json!({"at": spot, "half": [0.5, 0.5, 0.5], "falloff": 1, "strength": 12, "mode": mode})
            }
            Kind::Capsule => {
                json!({"at": spot, "to": spot, "radius": 0.5, "falloff": 1, "strength": 12, "mode": mode})
            }
            Kind::Tool => {
                json!({"name": self.declared.tools[0].name, "at": spot, "reach": self.declared.tools[0].reach})
            }
            Kind::Load | Kind::Unload => {
                let mut cells = self.around(spot);
                let reach = i64::from(self.declared.margin) * self.setup.grid().size();
                if self
                    .declared
                    .region
                    .is_none_or(|most| cells.grown(reach, reach).volume() <= u128::from(most))
                {
                    cells = cells.grown(reach, reach);
                }
                json!(cells)
            }
            Kind::Limits => json!({"edits": 1}),
            Kind::View => json!({"radius": 2 * self.setup.grid().size()}),
            Kind::Camera => json!({"at": above, "look": [0, -1, 0]}),
            Kind::Probe => json!({"cell": spot}),
            Kind::Evaluate => json!({"at": at([0.25; 3])}),
            Kind::Ray | Kind::HexRay => json!({"from": above, "dir": [0, -2, 0], "max": 10}),
            Kind::Pick => json!({"pixel": [640, 360]}),
            Kind::Leaf => json!({"key": 1, "min": spot, "max": at([1.0, 2.0, 3.0])}),
            Kind::Overlap => json!({"min": at([-3.0; 3]), "max": at([3.0; 3])}),
            Kind::Tile => json!({"hex": [0, 1], "height": spot.0[1]}),
            Kind::Undo
            | Kind::Clear
            | Kind::Reopen
            | Kind::Save
            | Kind::Crash
            | Kind::Frame
            | Kind::Settle
            | Kind::Cull => json!({}),
        }
    }

    /// What leaves only air around a spot, if anything can.
    pub(super) fn clearing(&self, spot: Cell) -> Option<Vec<Op>> {
        if [Terrain::Flat, Terrain::Empty].contains(&self.setup.header().terrain) {
            return Some(Vec::new());
        }
        let dig = |cell: Cell| self.declared.as_sent(Block::new(cell, false).into(), &self.setup);
        self.takes(Kind::Block)
            .then(|| Region::new(spot.plus([-2; 3]), spot.plus([2, 3, 2])).cells().map(dig).collect())
    }

    pub(super) fn edit_kind(&self) -> Option<Kind> {
        EDITS.into_iter().find(|kind| self.declared.takes(*kind))
    }

    /// Those of `kinds` that the engine takes, at a spot.
    pub(super) fn ops(&self, kinds: &[Kind], spot: Cell) -> Vec<Op> {
        let ops = kinds.iter().filter(|kind| self.takes(**kind)).map(|kind| self.op(*kind, spot));
        ops.filter(|op| self.declared.lacks(op, &self.setup.hexes()).is_none()).collect()
    }

    fn takes(&self, kind: Kind) -> bool {
        self.declared.takes(kind) && (kind != Kind::Tool || !self.declared.tools.is_empty())
    }

    /// Each makes a lump at each spot, and then has one more kind of operation. The first has no more.
    pub(super) fn logs(&self) -> Vec<(Kind, Vec<Op>)> {
        use Kind::*;
        let first = self.edit_kind().unwrap_or(Settle);
        let others =
            Kind::ALL.iter().copied().filter(|kind| self.takes(*kind) && ![first, Settle].contains(kind));
        let log = |kind: Kind| {
            let mut log = vec![self.setup.header().clone().into()];
            log.extend(
                self.spots.iter().rev().flat_map(|spot| self.ops(&[Load, Settle, first, Settle], *spot)),
            );
            #[expect(clippy::wildcard_enum_match_arm, reason = "the others show by themselves")]
            let rest = match kind {
                _ if kind == first => vec![],
                Unload => vec![Unload, Settle, Load],
                Crash => vec![Save, Crash, Load],
                Frame => vec![Undo, first, Frame],
                Limits => vec![Limits, first],
                Ray => {
                    // On an engine's own terrain, the ray might start in the ground.
                    log.extend(self.clearing(self.spots[0]).into_iter().flatten());
                    vec![first, Settle, Ray]
                }
                Pick | Cull => vec![Leaf, Camera, Settle, kind],
                Overlap => vec![Leaf, Settle, Overlap],
                HexRay => vec![Tile, Settle, HexRay],
                _ => vec![kind],
            };
            let is_edit = EDITS.contains(&kind) || kind == Base;
            log.extend(self.ops(&rest, self.spots[0].plus([if is_edit { -4 } else { 0 }, 0, 0])));
            (kind, log)
        };
        std::iter::once(first).chain(others).map(log).collect()
    }
}
