//! hexx as a picker: its layout finds a point's hex, and its lines name the hexes of a walk.

use hexx::{HexLayout, Vec2};
use redig::{
    log::{Kind, Ray},
    pipeline::pick::{self, HexWalk},
    space::{Hex, HexGrid, Position},
    stage::{Candidate, Crossing, Declaration, Engine, Hit, Optional, Picker, Setup, Tolerance},
};

use super::single::TOLERANCE;
use crate::{Finding, Peer};

pub(super) const PEER: Peer = Peer {
    name: "hexx",
    summary: "hexx 0.25.0: world_pos_to_hex and line_to",
    engine: || {
        let declared = Declaration::default()
            .ops(&[Kind::Tile, Kind::HexRay])
            .range(RANGE)
            .tolerance(Tolerance::default().distance(TOLERANCE));
        Engine::reference().with_picker(Hexx::new).declare(declared)
    },
    isolated: false,
    findings: &[Finding {
        name: "far-line",
        reason: "line_to repeats, skips and strays far from hex zero",
        waivers: &["hex-picking.walk-return", "hex-picking.walk-jump", "hex-picking.walk-astray"],
    }],
};

/// A hex's coordinates are at most three times this, and so fit an i32.
const RANGE: u64 = 1 << 29;
/// As in a game with a large world, f32 positions are taken from a floating origin, which moves in steps of this.
const ORIGIN_STEP: i64 = 256;

struct Hexx {
    grid: HexGrid,
    layout: HexLayout,
}

fn narrow(Hex(axes): Hex) -> hexx::Hex {
    axes.map(|axis| i32::try_from(axis).expect("the range keeps hexes within i32")).into()
}

fn wide(hex: hexx::Hex) -> Hex {
    Hex(hex.to_array().map(i64::from))
}

impl Hexx {
    fn new(setup: &Setup) -> Self {
        let [dx, dz] = setup.hexes().spacing();
        let layout = HexLayout::flat().with_rect_size(Vec2::new((dx * 4.0 / 3.0) as f32, dz as f32));
        Self { grid: setup.hexes(), layout }
    }

    fn locate(&self, point: Position) -> Option<Hex> {
        let origin = self.grid.hex_at(point.cell()?.0.map(|axis| axis - axis % ORIGIN_STEP).into())?;
        let [x, _, z] = point.minus(self.grid.centre(origin)?);
        Some(wide(narrow(origin) + self.layout.world_pos_to_hex(Vec2::new(x as f32, z as f32))))
    }
}

impl Picker for Hexx {
    fn cast(&mut self, ray: &Ray, candidates: &[Candidate<'_>]) -> Option<Hit> {
        pick::cast(ray, candidates)
    }

    fn hex_at(&mut self, point: Position) -> Optional<Option<Hex>> {
        Ok(self.locate(point))
    }

    /// A line does not promise every hex under a ray, so the reference finds the distances and the turns. From one turn
    /// to the next the hexes lie in a row, and there a line has only one right answer.
    fn walk(&mut self, ray: &Ray, limit: usize) -> Optional<Vec<Crossing>> {
        let mut walk =
            Vec::from_iter(HexWalk::new(&self.grid, ray).take(limit).map(|passage| passage.crossing));
        let hexes = Vec::from_iter(walk.iter().map(|crossing| narrow(crossing.hex)));
        let steps = Vec::from_iter(hexes.windows(2).map(|pair| pair[1] - pair[0]));
        let mut start = 0;
        for row in steps.chunk_by(|a, b| a == b) {
            let line = hexes[start].line_to(hexes[start + row.len()]);
            walk[start..].iter_mut().zip(line).for_each(|(crossing, hex)| crossing.hex = wide(hex));
            start += row.len();
        }
        Ok(walk)
    }
}
