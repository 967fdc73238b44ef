//! What one seed decides for its whole log: the world, and which operations and habits are switched on.
//!
//! A log that may do everything seldom does the same thing often enough to matter: its `clear`s undo its piles
//! and its `settle`s empty its backlog. So each log gets only a part.

use std::sync::Arc;

use super::{
    Kind, Profile,
    crowd::{Crowd, is_about_boxes},
    dice::Dice,
    palette::palette,
};
use crate::{
    log::{Header, Mode, Terrain, WorldSurface},
    space::{Cell, cast},
    stage::{Declaration, Surface},
};

/// How finely numbers are chosen.
#[derive(Clone, Copy)]
pub(super) enum Grain {
    /// These make samples of exactly zero, and rays through vertices.
    Whole,
    Halves,
    Eighths,
    Tenths,
    Any,
}

/// What a log does on a scale that most could not afford.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Bulk {
    None,
    /// A mesh with more vertices than 16 bits can number.
    Mesh,
    /// A first edit that spans some fifty cells.
    Edits,
    /// Hundreds of operations, for trees and queues that have grown.
    Length,
}

pub(super) struct Style {
    pub declared: Arc<Declaration>,
    pub cubes: bool,
    pub kinds: Vec<(Kind, u64)>,
    pub modes: Vec<Mode>,
    pub grains: Vec<Grain>,
    pub bulk: Bulk,
    /// One place in this many lies on a chunk's border, and one in that many at an earlier edit.
    pub border_odds: u64,
    pub revisit_odds: u64,
    /// Whether there are NaNs, infinities and absurd sizes.
    pub wild: bool,
    /// Whether there are places far from the first.
    pub far: bool,
    /// Whether brushes have nearly full strength, all with one sign.
    pub strong: Option<f64>,
    /// Whether leaves arrive in order along this axis, which unbalances a naive tree.
    pub sorted: Option<usize>,
    /// Whether most operations are leaves, in one pattern.
    pub crowd: Option<Crowd>,
    pub backlog: bool,
    /// Whether places lie on the edges and corners of hexes.
    pub hexes: bool,
    /// Whether chunks come and go, and the engine saves and crashes.
    pub streams: bool,
    /// Whether it ends with rays at its edits.
    pub inspects: bool,
}

impl Style {
    /// `allowed` is not empty.
    pub(super) fn roll(
        profile: Profile,
        allowed: &[Kind],
        declared: Arc<Declaration>,
        dice: &mut Dice<'_>,
    ) -> Self {
        use Grain::*;
        let swarm = profile == Profile::Swarm;
        let cubes = match declared.surface {
            Surface::Any => profile == Profile::Blocks || dice.one_in(3),
            Surface::Cubes => true,
            Surface::MarchingCubes | Surface::Dual | Surface::Smooth => false,
        };
        let favoured = if swarm && cubes && dice.one_in(2) { Profile::Blocks } else { profile };
        let off = if swarm { dice.pick(&[2, 2, 3, 1]) } else { 1 };
        let streams = profile == Profile::Streaming || (swarm && dice.one_in(4));
        // These take back much of what other operations do.
        let is_wanted = |kind: &&Kind| streams || !matches!(kind, Kind::View | Kind::Save | Kind::Crash);
        let mut kinds: Vec<(Kind, u64)> = Vec::new();
        for &kind in allowed.iter().filter(is_wanted) {
            let weight = favoured.weight(kind) * dice.pick(&[1, 1, 1, 4]);
            if dice.under(4) < 4 - off && weight > 0 {
                kinds.push((kind, weight));
            }
        }
        if kinds.is_empty() {
            kinds.push((dice.pick(allowed), 1));
        }
        let crowded = swarm && is_about_boxes(&declared) && allowed.contains(&Kind::Leaf) && dice.one_in(4);
        if crowded {
            kinds.push((Kind::Leaf, 4 * kinds.iter().map(|(_, weight)| weight).sum::<u64>()));
        }
        let mut habit = |own: Profile, odds: u64| profile == own || (swarm && dice.one_in(odds));
        let (wild, far) = (habit(Profile::Extremes, 4), habit(Profile::Extremes, 3));
        let (backlog, hexes) = (habit(Profile::Backlog, 16), habit(Profile::Hex, 3));
        let bulks = [(Bulk::None, 1180), (Bulk::Length, 12), (Bulk::Edits, 4), (Bulk::Mesh, 4)];
        let modes = [Mode::Add, Mode::Add, Mode::Union, Mode::Subtract, Mode::Paint]
            .into_iter()
            .filter(|mode| declared.modes.contains(mode));
        Self {
            cubes,
            kinds,
            modes: dice.some_of(&Vec::from_iter(modes)),
            grains: dice.some_of(&[Whole, Whole, Halves, Eighths, Tenths, Any]),
            bulk: if swarm { dice.weighted(&bulks) } else { Bulk::None },
            border_odds: if profile == Profile::Borders { 1 } else { dice.pick(&[2, 4, 16]) },
            revisit_odds: dice.pick(&[3, 2, 8]),
            wild: wild && declared.bad_numbers,
            far,
            strong: dice.one_in(8).then(|| dice.sign()),
            sorted: dice.one_in(4).then(|| dice.index(3)),
            crowd: crowded.then(|| Crowd::roll(dice)),
            backlog,
            hexes,
            streams,
            inspects: (swarm || profile == Profile::Blocks)
                && allowed.contains(&Kind::Ray)
                && dice.under(4) < if cubes { 3 } else { 2 },
            declared,
        }
    }

    /// Most worlds have small chunks, so that a small and cheap edit crosses their borders.
    pub(super) fn world(&self, dice: &mut Dice<'_>) -> Header {
        let sizes = [(4, 60), (2, 16), (3, 30), (5, 24), (6, 8), (7, 8), (8, 36), (16, 14), (32, 1), (0, 1)];
        let chunk = match (self.bulk, dice.weighted(&sizes)) {
            (Bulk::Mesh, _) => 64,
            (Bulk::Edits, _) => dice.pick(&[16, 12, 32]),
            (Bulk::Length, size) => size.clamp(3, 8),
            (_, size) if self.backlog => size.clamp(2, 4),
            // Most games of cubes have 16, and a face that wide needs a fifth bit.
            (_, 2 | 6) if self.cubes && dice.one_in(2) => 16,
            (_, 0) => u32::try_from(dice.between(9, 64)).expect("it is small"),
            (_, size) => size,
        };
        let terrains = [(Terrain::Flat, 4), (Terrain::Empty, 3), (Terrain::Hills, 2), (Terrain::Caves, 1)];
        let height = match dice.under(32) {
            0..12 => 0.5,
            12..22 => dice.between(-1, 2) as f64,
            31 if self.wild => dice.pick(&[1e-9, -1e19, 1e300, 5e-324]),
            _ => dice.real(-2.0, 3.0),
        };
        let origin = match dice.under(4) {
            0..3 if self.far => dice.each(|dice| if dice.one_in(3) { 0 } else { self.landmark(chunk, dice) }),
            3 => dice.each(|dice| dice.between(-20, 20)),
            _ => [0; 3],
        };
        // A corner lies a third of `dx` along, so those that 3 divides have corners that a log can name exactly.
        let spacings =
            [[7.0, 8.0], [3.0, 4.0], [3.0, 2.0], [6.0, 8.0], [1.0, 1.0], [1.5, 3.0_f64.sqrt()], [1.0, 9.3]];
        let hex = match dice.under(16) {
            0..14 => dice.pick(&spacings),
            14 => dice.each(|dice| dice.real(1.0, 6.0)),
            _ => dice.each(|dice| dice.pick(&[4096.0, 2.0, 100.0])),
        };
        let mut world = Header::default()
            .chunk(chunk)
            .terrain(dice.weighted(&terrains))
            .height(height)
            .seed(dice.under(1000))
            .origin(Cell(origin))
            .autoload(self.bulk != Bulk::Mesh && chunk <= 32 && !dice.one_in(4))
            .hex(hex)
            .inset(dice.weighted(&[(0.0, 8), (0.25, 3), (0.1, 2), (0.5, 2), (0.999, 1)]));
        if self.declared.terrains.contains(&Terrain::Own) && dice.one_in(2) {
            world.terrain = Terrain::Own;
        }
        world.surface = self.cubes.then_some(WorldSurface::Cubes);
        if self.declared.any_material && dice.under(8) >= if self.cubes { 1 } else { 6 } {
            world.materials = Some(palette(dice));
        }
        let world = declared_world(world, &self.declared, dice);
        Header { autoload: world.autoload && world.chunk <= 32, ..world }
    }

    /// How many operations the log has, its `world` included, unless the user says.
    pub(super) fn length(&self, chunk: u32, dice: &mut Dice<'_>) -> u64 {
        match self.bulk {
            Bulk::Mesh => 14 + dice.under(4),
            Bulk::Length => 100 + dice.under(300),
            _ if self.crowd.is_some() => Crowd::length(dice),
            Bulk::None if chunk > 16 && self.cubes => 6 + dice.under(16),
            _ if chunk > 16 || self.bulk == Bulk::Edits => 4 + dice.under(8),
            Bulk::None | Bulk::Edits => 8 + dice.under(45),
        }
    }

    /// A coordinate near one where some type runs out: f32, i32, 32-bit chunks, f64, or the world itself. Past a
    /// declared range, it is one near that range's end.
    pub(super) fn landmark(&self, chunk: u32, dice: &mut Dice<'_>) -> i64 {
        let (chunk, edge) = (i64::from(chunk), i64::MAX - Cell::MARGIN);
        let marks = [1 << 24, 1 << 31, chunk << 31, chunk << 32, 1 << 53, edge - 3 * chunk - 8, edge - chunk];
        let place = if dice.one_in(16) {
            dice.between(-edge, edge)
        } else {
            (dice.pick(&marks) + dice.between(-chunk, chunk)) * dice.pick(&[1, -1])
        };
        let last =
            self.declared.range.map_or(i64::MAX, |range| cast::saturate(range.into()) - 2 * chunk - 16);
        if place.abs() <= last { place } else { place.signum() * (last - dice.between(0, chunk)) }
    }
}

/// The world, with the nearest declared chunk size, and a declared terrain, surface and palette.
pub(super) fn declared_world(mut world: Header, declared: &Declaration, dice: &mut Dice<'_>) -> Header {
    world.chunk =
        declared.chunks.iter().copied().min_by_key(|size| size.abs_diff(world.chunk)).unwrap_or(world.chunk);
    if !declared.terrains.contains(&world.terrain) {
        world.terrain = dice.pick(&declared.terrains);
    }
    match declared.surface {
        Surface::Cubes => world.surface = Some(WorldSurface::Cubes),
        Surface::MarchingCubes | Surface::Dual | Surface::Smooth => world.surface = None,
        Surface::Any => {}
    }
    if !declared.materials.is_empty() {
        world.materials = Some(declared.materials.clone());
    } else if !declared.any_material {
        world.materials = None;
    }
    if declared.lacks_world(&world).is_some() {
        world.origin = Cell::default();
    }
    if let Some([low, high]) = declared.columns
        && !(low.saturating_add(8)..=high.saturating_sub(8)).contains(&world.origin.0[1])
    {
        world.origin.0[1] = low.midpoint(high);
    }
    world
}
