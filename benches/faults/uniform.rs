//! The baseline: the generator that one would write first. Every kind of operation is as likely as any other, and
//! every number is uniform in a sensible range, in the default world or one of cubes. The checks are the same.

use std::time::Instant;

use rand_chacha::{
    ChaCha8Rng,
    rand_core::{Rng, SeedableRng},
};
use redig::{
    fault::Fault,
    generate::Kind,
    log::*,
    replay::Replay,
    space::{Aabb, Region},
};

use crate::contenders::{OTHER_SECONDS, Outcome};

const OPS: usize = 30;
/// A chunk each way from the origin, so that edits meet.
const SPAN: i64 = 16;

const MATERIALS: [&str; 4] = ["stone", "dirt", "glass", AIR];

struct Uniform(ChaCha8Rng);

impl Uniform {
    fn count(&mut self, below: u64) -> u64 {
        self.0.next_u64() % below
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[usize::try_from(self.count(choices.len() as u64)).expect("it is an index")]
    }

    fn integers<const N: usize>(&mut self, span: i64) -> [i64; N] {
        [(); N].map(|()| self.count(2 * span.cast_unsigned() + 1).cast_signed() - span)
    }

    fn reals<const N: usize>(&mut self, low: f64, high: f64) -> [f64; N] {
        [(); N].map(|()| low + (high - low) * self.count(1 << 53) as f64 / (1_u64 << 53) as f64)
    }

    fn log(&mut self) -> Vec<Op> {
        let cubes = self.pick(&[false, true]);
        let [stone, dirt, glass, _] = MATERIALS.map(Material::new);
        let world =
            Header::default().surface(WorldSurface::Cubes).materials(vec![stone, dirt, glass.opaque(false)]);
        cubes.then(|| world.into()).into_iter().chain([(); OPS].map(|()| self.op(cubes))).collect()
    }

    fn op(&mut self, cubes: bool) -> Op {
        let (at, dir, sizes) =
            (self.reals(-SPAN as f64, SPAN as f64), self.reals(-1.0, 1.0), self.reals(0.0, 5.0));
        let ([strength], [falloff]) = (self.reals(-20.0, 20.0), self.reals(0.0, 3.0));
        let (cell, mode) = (self.integers(SPAN), self.pick(Mode::ALL));
        let material = self.pick(&MATERIALS);
        let region =
            Region::from(redig::space::Cell(cell)).hull(&redig::space::Cell(self.integers(SPAN)).into());
        let bounds = Aabb::new(at, [0, 1, 2].map(|axis| at[axis] + sizes[axis]));
        match self.pick(Kind::ALL) {
            Kind::Sphere => {
                Sphere::new(at).radius(sizes[0]).strength(strength).falloff(falloff).mode(mode).into()
            }
            Kind::Box => Cuboid::new(at).half(sizes).strength(strength).falloff(falloff).mode(mode).into(),
            Kind::Capsule => {
                let capsule = Capsule::new(at, [0, 1, 2].map(|axis| at[axis] + 5.0 * dir[axis]));
                capsule.radius(sizes[0]).strength(strength).falloff(falloff).mode(mode).into()
            }
            Kind::Block if cubes => Block::of(cell, material).into(),
            Kind::Block => Block::new(cell, strength > 0.0).into(),
            Kind::Fill if cubes => Fill::new(region.min, region.max).material(material).into(),
            Kind::Fill => Fill::new(region.min, region.max).into(),
            Kind::Write => Op::Write(Base::new(cell, [3; 3], self.reals::<27>(-8.0, 8.0).into())),
            Kind::Evaluate => Evaluate::new(at).into(),
            Kind::Base => Base::new(cell, [3; 3], self.reals::<27>(-8.0, 8.0).into()).into(),
            Kind::Limits => {
                Limits::default().edits(self.count(20)).radius(sizes[0]).volume(1000.0 * sizes[1]).into()
            }
            Kind::Undo => Op::Undo,
            Kind::Clear => Op::Clear,
            Kind::Reopen => Op::Reopen,
            Kind::Mark => Op::Mark(region),
            Kind::Load => Op::Load(region),
            Kind::Unload => Op::Unload(region),
            Kind::Camera => Camera::new(at).look(dir).into(),
            Kind::Frame => Frame::default()
                .chunks(self.count(16))
                .delay(self.count(4))
                .upload(self.count(1 << 20))
                .into(),
            Kind::Probe => Probe::new(cell).into(),
            Kind::Ray => Op::Ray(Ray::new(at, dir)),
            Kind::HexRay => Op::HexRay(Ray::new(at, dir)),
            Kind::Pick => {
                Pick::new(self.reals(0.0, 720.0)).target(self.pick(&[Target::Terrain, Target::Hex])).into()
            }
            Kind::Leaf => Leaf::new(self.count(8).cast_signed(), Some(bounds)).into(),
            Kind::Overlap => Op::Overlap(bounds),
            Kind::Cull => Op::Cull,
            Kind::Tile => Tile::new(self.integers(2), at[1]).slope([dir[0], dir[2]]).into(),
            _ => Op::Settle,
        }
    }
}

/// Prints `caught` if a log fails in the fault's stage before the time is up.
pub fn hunt(fault: Fault, seed: u64) -> Outcome<()> {
    let (mut uniform, began) = (Uniform(ChaCha8Rng::seed_from_u64(seed)), Instant::now());
    while began.elapsed().as_secs() < OTHER_SECONDS.into() {
        let report = Replay::default().engine(fault.engine()).run_ops("uniform", uniform.log())?;
        if report.violations.iter().any(|violation| violation.stage == fault.stage()) {
            println!("caught");
            break;
        }
    }
    Ok(())
}
