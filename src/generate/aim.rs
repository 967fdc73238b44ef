//! Numbers and places, crowded where code goes wrong.

use super::{
    dice::Dice,
    op_generator::{OpGenerator, has_large_cubes, recall},
    style::Grain,
};
use crate::space::{Cell, Hex, Position, Region};

const NOT_FINITE: &[f64] = &[f64::NAN, f64::INFINITY, f64::NEG_INFINITY];
const TINY: &[f64] = &[0.0, -0.0, -1.0, 5e-324, 1e-300, 1e-15, 1e-7];
const LARGE: &[f64] = &[10_000.0, 10_000.5, 16_777_217.0, 1e12, 1e18, -1e19];
const HUGE: &[f64] = &[2e21, 1e30, -1e30, 1e300, f64::MAX, f64::MIN];

pub(super) fn bad_number(dice: &mut Dice<'_>) -> f64 {
    // NaN and the infinities are what bug reports hold.
    let all = [NOT_FINITE, TINY, LARGE, HUGE].concat();
    let among = dice.pick(&[all.len(), all.len(), NOT_FINITE.len()]);
    dice.pick(&all[..among])
}

fn end_of_range(dice: &mut Dice<'_>, end: i64) -> i64 {
    end - end.signum()
        * dice.pick(&[0, 0, 1, Cell::MARGIN - 1, Cell::MARGIN, Cell::MARGIN + 1, Cell::MARGIN + 2])
}

impl OpGenerator {
    /// `value`, or now and then a bad number if the log has those.
    pub(super) fn spoil(&self, value: f64, dice: &mut Dice<'_>) -> f64 {
        if self.style.wild && dice.one_in(40) { bad_number(dice) } else { value }
    }

    /// From `low` to `high`, in one of the log's grains.
    pub(super) fn number(&self, low: i64, high: i64, dice: &mut Dice<'_>) -> f64 {
        let per = match dice.pick(&self.style.grains) {
            Grain::Whole => 1,
            Grain::Halves => 2,
            Grain::Eighths => 8,
            Grain::Tenths => 10,
            Grain::Any => return dice.real(low as f64, high as f64),
        };
        dice.between(low * per, high * per) as f64 / per as f64
    }

    /// Above zero and at most `high`, unless it is spoilt.
    pub(super) fn size(&self, high: i64, dice: &mut Dice<'_>) -> f64 {
        let size = self.number(0, high, dice);
        self.spoil(if size > 0.0 { size } else { 1.0 }, dice)
    }

    /// How far from home things happen along each axis. The ground is near the origin's level.
    pub(super) fn span(&self) -> [i64; 3] {
        let chunk = self.chunk();
        let across = if self.style.backlog {
            4 * chunk
        } else if has_large_cubes(&self.setup) {
            chunk / 2
        } else {
            chunk + 1
        };
        [across, chunk.min(4), across]
    }

    fn site(&self, dice: &mut Dice<'_>) -> Cell {
        if self.style.far && dice.one_in(8) { self.abroad } else { self.home }
    }

    /// A place that is never spoilt.
    pub(super) fn spot(&self, dice: &mut Dice<'_>) -> Position {
        let earlier = recall(&self.edits, dice).filter(|_| dice.one_in(self.style.revisit_odds));
        let mut point = match earlier {
            Some((_, place)) if dice.one_in(2) => return *place,
            Some((_, place)) => place.plus(dice.each(|dice| self.number(-2, 2, dice))),
            None => {
                Position::from(self.site(dice)).plus(self.span().map(|span| self.number(-span, span, dice)))
            }
        };
        if let Some(cell) = point.cell().filter(|_| dice.one_in(self.style.border_odds)) {
            let (grid, half) = (self.setup.grid(), self.chunk() / 2);
            let corner = grid.origin(grid.chunk_of(cell.plus([half; 3])));
            // On a face, an edge or a corner, or as far from one as a halo reaches.
            let offsets = [(0.0, 10), (1.0, 3), (-1.0, 3), (2.0, 1), (-2.0, 1), (-1e-9, 1), (0.5, 1)];
            for axis in dice.some_axes() {
                let off = dice.weighted(&offsets);
                point.0[axis] = Position::from(corner).0[axis].plus(off);
            }
        }
        point
    }

    pub(super) fn point(&self, dice: &mut Dice<'_>) -> Position {
        let spot = if self.style.hexes && dice.one_in(4) {
            self.hex_point(self.hex(dice), dice)
        } else {
            self.spot(dice)
        };
        spot.plus(dice.each(|dice| self.spoil(0.0, dice)))
    }

    pub(super) fn cell(&self, dice: &mut Dice<'_>) -> Cell {
        let mut cell = self.spot(dice).cell().unwrap_or(self.home);
        if self.style.far && dice.one_in(24) {
            let end = dice.pick(&[i64::MAX, i64::MIN]);
            cell.0[dice.index(3)] = end_of_range(dice, end);
        }
        cell
    }

    pub(super) fn region(&self, dice: &mut Dice<'_>) -> Region {
        let (grid, cell) = (self.setup.grid(), self.cell(dice));
        let chunk = grid.cells(grid.chunk_of(cell));
        let mut region = match dice.under(8) {
            0 | 1 => cell.into(),
            2 | 3 => chunk,
            4 => chunk.grown(dice.between(0, 1), dice.between(0, 1)),
            5 => Region::new(cell, self.cell(dice)),
            6 => Region::from(cell).hull(&self.cell(dice).into()),
            _ => Region::from(cell).grown(dice.between(-1, self.chunk()), dice.between(0, self.chunk())),
        };
        if (self.style.far || self.style.wild) && dice.one_in(6) {
            for axis in dice.some_axes() {
                let first = region.min.0[axis];
                (region.min.0[axis], region.max.0[axis]) = match dice.under(8) {
                    0..3 => (i64::MIN, i64::MAX),
                    3 => (end_of_range(dice, i64::MIN), end_of_range(dice, i64::MAX)),
                    4 => (first, end_of_range(dice, i64::MAX)),
                    5 => (i64::MAX, i64::MIN),
                    // Extents whose product wraps to zero in 32 or 64 bits.
                    _ => (first, first.saturating_add((1 << dice.pick(&[32, 16, 22, 62])) - 1)),
                };
            }
        } else if self.chunk() >= 16 && dice.one_in(24) {
            // The most cells that a region may hold, or one layer more.
            let last = [511, 255 + dice.between(0, 1), 511];
            region = Region::new(cell, cell.plus(last));
        }
        region
    }

    /// A hex near the action, often a fixed tile or its neighbour.
    pub(super) fn hex(&self, dice: &mut Dice<'_>) -> Hex {
        match recall(&self.tiles, dice).filter(|_| !dice.one_in(4)) {
            Some(hex) if dice.one_in(2) => *hex,
            Some(hex) => hex.neighbour(dice.index(6)).unwrap_or(*hex),
            None => self.setup.hexes().hex_at(self.spot(dice)).unwrap_or_default(),
        }
    }

    /// A hex's centre, corner or edge, or just beside one.
    pub(super) fn hex_point(&self, hex: Hex, dice: &mut Dice<'_>) -> Position {
        let hexes = self.setup.hexes();
        let Some(centre) = hexes.centre(hex) else { return self.spot(dice) };
        let side = dice.index(6);
        let [from, to] = [side, (side + 1) % 6].map(|corner| hexes.corners()[corner]);
        let along = dice.pick(&[0.0, 0.0, 0.5, 0.25]);
        let out = match dice.under(8) {
            0..3 => 1.0,
            3 => 0.0,
            4 => 1.0 - self.setup.header().inset,
            5 => 1.0 + dice.sign() * dice.pick(&[1e-9, 0.01, 0.1]),
            _ => dice.real(0.0, 1.0),
        };
        let [x, z] = [0, 1].map(|axis| out * (from[axis] + along * (to[axis] - from[axis])));
        centre.plus([x, self.number(-2, 3, dice), z])
    }

    pub(super) fn direction(&self, dice: &mut Dice<'_>) -> [f64; 3] {
        let mut dir = [0.0; 3];
        match dice.under(if self.style.hexes { 12 } else { 9 }) {
            0 | 1 => dir[1] = -1.0,
            2 | 3 => dir[dice.index(3)] = dice.sign(),
            4 | 5 => dir = dice.each(|dice| dice.between(-2, 2) as f64),
            6 => {
                dir = dice.each(|dice| dice.sign() * dice.pick(&[0.0, 1e-9, 1e-17, 1e-3]));
                dir[dice.index(3)] = dice.sign();
            }
            7 | 8 => dir = dice.each(|dice| dice.real(-1.0, 1.0)),
            _ => {
                // Along an edge of the hexes, or from centre to centre.
                let (corners, side) = (self.setup.hexes().corners(), dice.index(6));
                let (next, across) = (corners[(side + 1) % 6], dice.pick(&[0.0, 1.0]));
                let [x, z] = [0, 1].map(|axis| corners[side][axis] + across * next[axis]);
                dir = [x, dice.pick(&[0.0, -1.0, -0.25]), z];
            }
        }
        dir.map(|axis| self.spoil(axis, dice))
    }
}
