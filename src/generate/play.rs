//! The `play` profile: what a recording of a game looks like.

use glam::DVec3;

use super::{dice::Dice, style::declared_world};
use crate::{
    log::{Block, Camera, Capsule, Cuboid, Frame, Header, Mode, Op, Pick, Ray, Sphere, Terrain},
    space::{Position, Region, cast},
    stage::Declaration,
};

/// The player keeps this near the origin, so that a long log edits no more volume than a short one could.
const RANGE: f64 = 96.0;
const EYES: f64 = 9.0;

pub(super) struct Player {
    feet: DVec3,
    heading: DVec3,
}

/// To a sixty-fourth of a cell, so that lines are short.
fn short(vector: DVec3) -> [f64; 3] {
    ((vector * 64.0).round() / 64.0 + 0.0).into()
}

impl Player {
    /// A player, and the first operations of the log.
    pub(super) fn new(declared: &Declaration, dice: &mut Dice<'_>) -> (Self, Vec<Op>) {
        let terrain = dice.pick(&[Terrain::Hills, Terrain::Hills, Terrain::Caves, Terrain::Flat]);
        let world = declared_world(Header::default().terrain(terrain).seed(dice.under(1000)), declared, dice);
        let start = vec![world.into(), Op::Load(Region::new([-16; 3], [15; 3])), Op::Settle];
        (Self { feet: DVec3::ZERO, heading: DVec3::NEG_Z }, start)
    }

    fn walk(&mut self, dice: &mut Dice<'_>) {
        let turn = DVec3::new(-self.heading.z, 0.0, self.heading.x) * dice.real(-0.7, 0.7);
        let homeward = if self.feet.abs().max_element() > RANGE { -self.feet / RANGE } else { DVec3::ZERO };
        self.heading = (self.heading + turn + homeward).normalize_or(DVec3::X);
        self.feet += self.heading * dice.real(0.0, 4.0);
    }

    /// A few steps, a look, and one stroke of a brush.
    pub(super) fn turn(&mut self, dice: &mut Dice<'_>) -> Vec<Op> {
        self.walk(dice);
        let eyes = self.feet + DVec3::Y * EYES;
        let mut tip = self.feet + self.heading * dice.real(4.0, 12.0) + DVec3::Y * dice.real(-4.0, 2.0);
        let mut ops = vec![
            Camera::new(short(eyes)).look(short(tip - eyes)).into(),
            Pick::new([640.0, 360.0].map(|middle| middle + dice.between(-100, 100) as f64)).into(),
        ];
        let (tool, radius) = (dice.under(16), dice.pick(&[3.0, 2.0, 4.0]));
        let strength = dice.pick(&[-10.0, -10.0, -4.0, 10.0]);
        let drag = DVec3::from(dice.each(|dice| dice.real(-1.0, 1.0))) * DVec3::new(1.2, 0.4, 1.2);
        for _ in 0..dice.between(3, 12) {
            let at = Position::from(short(tip));
            tip += drag;
            ops.push(match tool {
                0..11 => Sphere::new(at).radius(radius).strength(strength).into(),
                11 => Sphere::new(at).radius(radius).mode(Mode::Subtract).into(),
                12 => Capsule::new(at, short(tip)).radius(radius - 1.0).strength(strength).into(),
                13 => Cuboid::new(at).half([radius - 1.0; 3]).mode(Mode::Union).into(),
                _ => Block::new(short(tip).map(|axis| cast::truncate(axis.floor())), strength > 0.0).into(),
            });
            if dice.one_in(2) {
                ops.push(Frame::default().delay(dice.pick(&[0, 0, 0, 1, 2])).into());
            }
        }
        match dice.under(12) {
            0 => ops.push(Op::Undo),
            1 | 2 => ops.push(Op::Cull),
            3 | 4 => ops.push(Ray::new(short(eyes), [0.0, -1.0, 0.0]).into()),
            _ => {}
        }
        ops.push(Frame::default().into());
        ops
    }
}
