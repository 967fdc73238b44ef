//! What one seed decides for its whole log: the world, and which operations and habits are switched on.
//!
//! A log that may do everything seldom does the same thing often enough to matter: its `clear`s undo its piles
//! and its `settle`s empty its backlog. So each log gets only a part.

use std::sync::Arc;

use super::{
    Kind, Profile,
    crowd::{Crowd, is_about_boxes},
    dice::Dice,
    kinds::{Burst, QUERIES},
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

pub(super) struct Style {
    pub declared: Arc<Declaration>,
    pub cubes: bool,
    /// The kinds that it may have, and with their weights those that are switched on.
    pub allowed: Vec<Kind>,
    pub kinds: Vec<(Kind, u64)>,
    pub modes: Vec<Mode>,
    pub grains: Vec<Grain>,
    /// Chooses the material of most edits, so that what one material does, as a lamp does, meets itself.
    pub favourite: Option<usize>,
    pub burst: Option<Burst>,
    /// One burst in this many is doubled, and so on, at most so many times.
    pub growth_odds: u64,
    pub most_doublings: u32,
    /// One place in this many lies on a chunk's border, and one in that many at an earlier edit.
    pub border_odds: u64,
    pub revisit_odds: u64,
    /// Whether there are NaNs, infinities and absurd sizes.
    pub wild: bool,
    /// Whether there are places far from the first.
    pub far: bool,
    /// What the strengths of its brushes are multiplied by.
    pub force: f64,
    /// Whether most operations are leaves, in one pattern.
    pub crowd: Option<Crowd>,
    pub backlog: bool,
    /// Whether places lie on the edges and corners of hexes.
    pub hexes: bool,
    /// Whether chunks come and go, and the engine saves and crashes.
    pub streams: bool,
    /// The queries that follow a change, and how many changes in turn get one.
    pub looks: Vec<(Kind, u64)>,
    pub look_odds: u64,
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
        let (swarm, caps) = (matches!(profile, Profile::Swarm | Profile::Caps), profile == Profile::Caps);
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
        let burst = (caps || (swarm && dice.one_in(5))).then(|| Burst::roll(allowed, dice));
        let queries = QUERIES.into_iter().filter(|kind| allowed.contains(kind));
        let mut looks = Vec::from_iter(queries.map(|kind| (kind, favoured.weight(kind))));
        looks.retain(|(_, weight)| *weight > 0 && !dice.one_in(4));
        let modes = [Mode::Add, Mode::Add, Mode::Union, Mode::Subtract, Mode::Paint]
            .into_iter()
            .filter(|mode| declared.modes.contains(mode));
        Self {
            cubes,
            allowed: allowed.to_vec(),
            kinds,
            modes: dice.some_of(&Vec::from_iter(modes)),
            grains: dice.some_of(&[Whole, Whole, Halves, Eighths, Tenths, Any]),
            favourite: dice.one_in(2).then(|| dice.index(1 << 16)),
            burst,
            growth_odds: if caps { 2 } else { 3 },
            most_doublings: if caps { 8 } else { 4 },
            border_odds: if profile == Profile::Borders { 1 } else { dice.pick(&[2, 4, 16]) },
            revisit_odds: dice.pick(&[3, 2, 8, 3, 2, 8, 1]),
            wild: wild && declared.bad_numbers,
            far,
            force: dice.weighted(&[(1.0, 12), (16.0, 1), (1000.0, 3)]),
            crowd: crowded.then(|| Crowd::roll(dice)),
            backlog,
            hexes,
            streams,
            looks,
            look_odds: dice.pick(&[4, 1, 2, 16]),
            declared,
        }
    }

    /// Most worlds have small chunks, so that a small and cheap edit crosses their borders.
    pub(super) fn world(&self, dice: &mut Dice<'_>) -> Header {
        let sizes = [(4, 60), (2, 16), (3, 30), (5, 24), (6, 8), (7, 8), (8, 36), (16, 14), (32, 1), (0, 1)];
        let chunk = match (self.burst, dice.weighted(&sizes)) {
            // Only the last has room for 65,536 vertices.
            (Some(Burst::Surface), _) => dice.weighted(&[(8, 4), (16, 3), (32, 2)]),
            (Some(Burst::Size), size) => size.max(dice.pick(&[4, 8, 16])),
            (_, size) if self.backlog => size.clamp(2, 4),
            // Most games of cubes have 16.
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
            .autoload(chunk <= 32 && !dice.one_in(4))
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

    /// How many operations are rolled for the log, beside its burst and its looks.
    pub(super) fn length(&self, chunk: u32, dice: &mut Dice<'_>) -> u64 {
        match self.burst {
            _ if self.crowd.is_some() => Crowd::length(dice),
            // Whatever follows a burst works on all that it has made.
            Some(_) if chunk > 16 => 1,
            Some(_) => 1 + dice.under(12),
            None if chunk > 16 && self.cubes => 2 + dice.under(12),
            None if chunk > 16 => 2 + dice.under(7),
            None if dice.one_in(100) => 100 + dice.under(300),
            None => 5 + dice.under(40),
        }
    }

    /// A power of two of cells or of chunks, within the declared range. The widths that code packs them in are likeliest.
    pub(super) fn power_of_two(&self, chunk: i64, dice: &mut Dice<'_>) -> i64 {
        let unit = dice.pick(&[chunk, chunk, 1]);
        let most = i64::from((self.declared.range.unwrap_or(1 << 56) / unit.unsigned_abs()).max(16).ilog2());
        let common = dice.pick(&[32, 16, 8, 7, 9, 10, 11, 12, 15, 20, 21, 24, 31]);
        unit << if common <= most && !dice.one_in(4) { common } else { dice.between(4, most.min(56)) }
    }

    /// A coordinate near one where some type runs out: f32, i32, 32-bit chunks, f64, the world itself, or a field of
    /// any width that holds cells or chunks. Past a declared range, it is one near that range's end.
    pub(super) fn landmark(&self, chunk: u32, dice: &mut Dice<'_>) -> i64 {
        let (chunk, edge) = (i64::from(chunk), i64::MAX - Cell::MARGIN);
        let marks = [1 << 24, 1 << 31, chunk << 31, chunk << 32, 1 << 53, edge - 3 * chunk - 8, edge - chunk];
        let place = match dice.under(16) {
            15 => dice.between(-edge, edge),
            roll => {
                let has_room = self.declared.range.is_none() && roll < 10;
                let mark = if has_room {
                    dice.pick(&marks)
                } else if roll < 4 {
                    edge
                } else {
                    self.power_of_two(chunk, dice)
                };
                (mark.min(edge - chunk) + dice.between(-chunk, chunk)) * dice.pick(&[1, -1])
            }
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
