//! The log format's brushes in f32, as a game would write them.

use glam::Vec3;
use redig::{
    log::{Edit, Mode},
    space::{Position, Region},
};

pub(super) fn vector(position: Position) -> Vec3 {
    Vec3::from(position.0.map(|axis| axis.to_f64() as f32))
}

#[derive(Clone, Copy)]
enum Form {
    /// Its radius is in the falloff, if it adds.
    Ball(f32),
    Cuboid(Vec3),
    Capsule(Vec3, f32),
    Block,
}

#[derive(Clone, Copy)]
pub(super) struct Shape {
    form: Form,
    at: Vec3,
    mode: Mode,
    strength: f32,
    falloff: f32,
    /// The samples that it can change.
    pub reach: Region,
}

impl Shape {
    pub(super) fn new(edit: Edit) -> Option<Self> {
        let (form, at, mode, strength, falloff) = match edit {
            Edit::Sphere(ball) if ball.mode == Mode::Add => {
                (Form::Ball(0.0), ball.at, ball.mode, ball.strength, ball.radius)
            }
            Edit::Sphere(ball) => {
                (Form::Ball(ball.radius as f32), ball.at, ball.mode, ball.strength, ball.falloff)
            }
            Edit::Box(cuboid) => {
                let form = Form::Cuboid(cuboid.half.map(|half| half as f32).into());
                (form, cuboid.at, cuboid.mode, cuboid.strength, cuboid.falloff)
            }
            Edit::Capsule(capsule) => {
                let form = Form::Capsule(vector(capsule.to) - vector(capsule.at), capsule.radius as f32);
                (form, capsule.at, capsule.mode, capsule.strength, capsule.falloff)
            }
            Edit::Block(block) => {
                (Form::Block, block.cell.into(), Mode::Union, if block.solid { 8.0 } else { -8.0 }, 0.0)
            }
            _ => return None,
        };
        let (at, falloff) = (vector(at), falloff as f32);
        let (low, high) = match form {
            Form::Ball(radius) => (at - radius, at + radius),
            Form::Cuboid(half) => (at - half, at + half),
            Form::Capsule(axis, radius) => (at.min(at + axis) - radius, at.max(at + axis) + radius),
            Form::Block => (at, at),
        };
        let [min, max] = [(low - falloff).floor(), (high + falloff).ceil()]
            .map(|corner| corner.to_array().map(|axis| axis as i64));
        Some(Self { form, at, mode, strength: strength as f32, falloff, reach: Region::new(min, max) })
    }

    /// The cells whose chunks it loads.
    pub(super) fn bounds(&self) -> Region {
        self.reach.grown(1, 1)
    }

    /// What it makes of the density at a point.
    #[inline]
    pub(super) fn on(&self, point: Vec3, density: f32) -> f32 {
        let point = point - self.at;
        let distance = match self.form {
            Form::Block => return if point.abs().max_element() < 0.5 { self.strength } else { density },
            Form::Ball(radius) => point.length() - radius,
            Form::Cuboid(half) => {
                let beyond = point.abs() - half;
                beyond.max(Vec3::ZERO).length() + beyond.max_element().min(0.0)
            }
            Form::Capsule(axis, radius) => {
                let along = (point.dot(axis) / axis.length_squared().max(1e-12)).clamp(0.0, 1.0);
                (point - axis * along).length() - radius
            }
        };
        match self.mode {
            _ if distance >= self.falloff => density,
            Mode::Union => density.max((-distance).clamp(-8.0, 8.0)),
            Mode::Subtract => density.min(distance.clamp(-8.0, 8.0)),
            _ => {
                let t = distance.max(0.0) / self.falloff;
                density + self.strength * (1.0 - t * t * (3.0 - 2.0 * t))
            }
        }
    }
}
