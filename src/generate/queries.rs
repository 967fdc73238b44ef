//! The queries, and the cameras, boxes and tiles that they ask about.

use super::{
    crowd::{Crowd, NextLeaf, is_about_boxes},
    dice::Dice,
    op_generator::{OpGenerator, recall},
};
use crate::{
    log::{Camera, Depth, Key, Leaf, Pick, Plant, Ray, Target, Tile},
    space::{Aabb, Position},
};

impl OpGenerator {
    /// What a ray aims at. Where boxes are all there is to hit, that is the middle, a face, an edge or a corner of one.
    pub(super) fn target(&self, dice: &mut Dice<'_>) -> Position {
        let aims = is_about_boxes(&self.style.declared) && !dice.one_in(4);
        match aims.then(|| recall(&self.boxes, dice)).flatten() {
            Some((_, Aabb { min, max })) => {
                min.plus(max.minus(*min).map(|side| side * dice.pick(&[0.5, 0.5, 0.5, 0.0, 1.0])))
            }
            // Within a cube, most often an edited one, or just inside a corner of it.
            None if self.setup.header().is_cubes() && !dice.one_in(4) => {
                let edited = recall(&self.edits, dice).filter(|_| !dice.one_in(3)).map(|(_, place)| *place);
                edited
                    .unwrap_or_else(|| self.point(dice))
                    .plus(dice.each(|dice| dice.pick(&[0.5, 0.5, 0.0625, 0.9375])))
            }
            None => self.point(dice),
        }
    }

    /// A ray that passes through `target`, exactly if its numbers allow.
    pub(super) fn ray(&self, target: Position, dice: &mut Dice<'_>) -> Ray {
        let (dir, far) = (self.direction(dice), dice.near_power(5, 12) as f64);
        let back = dice.pick(&[8.0, 4.0, 16.0, 1.0, 0.0, 100.0, far]);
        let from = target.plus(dir.map(|axis| if axis.abs() < 1e4 { -back * axis } else { 0.0 }));
        let max = match dice.under(8) {
            0..6 => self.spoil(if back > 250.0 { 4.0 * back } else { 1000.0 }, dice),
            6 => back,
            _ => self.size(20, dice),
        };
        let length =
            if self.style.wild && dice.one_in(8) { dice.pick(&[1e-200, 1e200, 1e-310]) } else { 1.0 };
        Ray::new(from, dir.map(|axis| axis * length)).max(max)
    }

    pub(super) fn camera(&self, dice: &mut Dice<'_>) -> Camera {
        let Ray { from, dir, .. } = self.ray(self.point(dice), dice);
        let mut camera = Camera::new(from).look(dir);
        camera.depth = dice.pick(&[Depth::ZeroToOne, Depth::NegOneToOne, Depth::Reversed]);
        if dice.one_in(2) {
            camera.up = if dice.one_in(2) { self.direction(dice) } else { camera.up };
            camera.fov = self.spoil(dice.pick(&[60.0, 90.0, 90.0, 1.0, 179.0]), dice);
            camera.size = if dice.one_in(2) { dice.each(|dice| self.size(900, dice)) } else { [512.0; 2] };
            camera.near = self.spoil(dice.pick(&[0.1, 1.0, 3.0]), dice);
            camera.far = self.spoil(dice.pick(&[1000.0, 4.0, 9.5, 1e6]), dice);
        }
        camera
    }

    pub(super) fn pick(&self, dice: &mut Dice<'_>) -> Pick {
        let share: [f64; 2] = match dice.under(4) {
            0 => [0.5; 2],
            1 => dice.each(|dice| dice.pick(&[0.5, 0.0, 1.0, -0.25])),
            _ => dice.each(|dice| dice.between(0, 64) as f64 / 64.0),
        };
        let pixel = [0, 1].map(|axis| self.spoil(share[axis] * self.camera.size[axis], dice));
        let at_hexes = dice.one_in(if self.style.hexes { 2 } else { 5 });
        Pick::new(pixel).target(if at_hexes { Target::Hex } else { Target::Terrain })
    }

    fn new_box(&self, dice: &mut Dice<'_>) -> Aabb {
        let (min, most) = (self.point(dice), dice.pick(&[2, 2, 6, 40, 0]));
        let extent = dice.each(|dice| self.spoil(self.number(0, most, dice), dice));
        Aabb::new(min, if self.style.far && dice.one_in(16) { self.point(dice) } else { min.plus(extent) })
    }

    /// The next of a crowd that began when the log had `first` leaves.
    pub(super) fn crowd_leaf(&self, crowd: Crowd, first: i64, dice: &mut Dice<'_>) -> Option<Leaf> {
        let new = |bounds| Some(Leaf::new(Key::from(self.leaves), Some(bounds)));
        match crowd.next(self.home, self.leaves - first, dice) {
            NextLeaf::At(bounds) => new(bounds),
            NextLeaf::Anywhere => new(self.new_box(dice)),
            NextLeaf::Removed => recall(&self.boxes, dice).map(|(key, _)| Leaf::new(key.clone(), None)),
            NextLeaf::Stray => None,
        }
    }

    pub(super) fn leaf(&self, dice: &mut Dice<'_>) -> Leaf {
        if let Some(leaf) = self.style.crowd.and_then(|crowd| self.crowd_leaf(crowd, 0, dice)) {
            return leaf;
        }
        let earlier = recall(&self.boxes, dice).filter(|_| dice.one_in(2));
        let Some((key, Aabb { min, max })) = earlier.cloned() else {
            let key = match dice.under(12) {
                0..10 => Key::from(self.leaves),
                10 => Key::Name(self.leaves.to_string()),
                _ => Key::Number(
                    i128::from(self.leaves) + dice.pick(&[1 << 32, -(1 << 63), 1 << 63, 1 << 16, 1 << 53]),
                ),
            };
            return Leaf::new(key, Some(self.new_box(dice)));
        };
        let bounds = match dice.under(10) {
            0..3 => {
                let step = dice.each(|dice| self.number(-3, 3, dice));
                Aabb::new(min.plus(step), max.plus(step))
            }
            3 => Aabb::new(min, min.plus(max.minus(min).map(|side| side * dice.pick(&[0.5, 0.0, 0.125])))),
            4 => Aabb::new(min, max).grown(self.size(8, dice)),
            5 => self.new_box(dice),
            6 => recall(&self.boxes, dice).map_or(Aabb::new(min, max), |(_, other)| *other),
            7 => Aabb::new(max.plus([1, 0, 0]), min),
            8 if self.style.wild => Aabb::new(min, max.plus([0.0, f64::NAN, 0.0])),
            _ => return Leaf::new(key, None),
        };
        Leaf::new(key, Some(bounds))
    }

    pub(super) fn overlap(&self, dice: &mut Dice<'_>) -> Aabb {
        match (dice.under(8), recall(&self.boxes, dice)) {
            // It touches at one corner, or misses by a hair.
            (0..3, Some((_, other))) => {
                let min = other.max.plus([dice.pick(&[0.0, 0.0, 1e-9]), 0.0, 0.0]);
                Aabb::new(min, min.plus([1; 3]))
            }
            (3, _) if self.style.far => Aabb::new([i64::MIN; 3], [i64::MAX; 3]),
            _ => self.new_box(dice),
        }
    }

    pub(super) fn tile(&self, dice: &mut Dice<'_>) -> Tile {
        let mut hex = self.hex(dice);
        if self.style.far && dice.one_in(24) {
            hex.0[dice.index(2)] = dice.pick(&[i64::MAX, i64::MIN, 1 << 32]);
        }
        let height =
            if dice.one_in(16) { dice.pick(&[1e3, -1e5, 1e7, 9e8]) } else { self.number(-3, 4, dice) };
        let mut tile = Tile::new(hex, self.spoil(height, dice));
        if dice.one_in(2) {
            tile.slope = dice.each(|dice| self.spoil(self.number(-1, 1, dice), dice));
        }
        if dice.one_in(3) {
            tile.plant = Some(Plant::new(self.size(dice.pick(&[1, 2, 6]), dice), self.size(4, dice)));
        }
        if dice.one_in(2) {
            tile.label = dice.pick(&["grass", "rock", "sand"]).to_owned();
        }
        tile
    }
}
