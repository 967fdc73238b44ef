//! The rows of the tree against other trees. None has a margin around its boxes, since obvhs takes none.

use glam::Vec3;
use obvhs::{bvh2::Bvh2, ray::RayHit};
use parry3d::partitioning::{self, BvhWorkspace};
use redig::{log::Ray, pipeline::bvh::Bvh, space::Aabb};

use super::{
    Options,
    race::{Lap, Outcome, Race, alike, timed},
    scenery::{Corners, Scenery, exact, scatter},
};

const QUERIES: u32 = 20_000;
const REACH: f32 = 1000.0;

fn scenery(options: &Options) -> Scenery {
    Scenery { count: options.size(8192) as u32, half_width: 256.0 }
}

/// Each side gets its boxes and rays in its own types, made before the clock starts.
trait Side: Default {
    type Box;
    type Ray;

    fn aabb(corners: Corners) -> Self::Box;
    fn ray(from: Vec3, dir: Vec3) -> Self::Ray;
    fn insert(&mut self, leaves: &[(u32, Self::Box)]);
    fn shift(&mut self, leaves: &[(u32, Self::Box)]);
    fn overlap(&self, query: &Self::Box) -> Vec<u32>;
    fn nearest(&self, ray: &Self::Ray) -> Option<f32>;
}

struct Redig(Bvh<u32>);

impl Default for Redig {
    fn default() -> Self {
        Self(Bvh::new(0.0))
    }
}

impl Side for Redig {
    type Box = Aabb;
    type Ray = Ray;

    fn aabb(corners: Corners) -> Aabb {
        exact(corners)
    }

    fn ray(from: Vec3, dir: Vec3) -> Ray {
        Ray::new(from.as_dvec3().to_array(), dir.as_dvec3().into()).max(REACH.into())
    }

    fn insert(&mut self, leaves: &[(u32, Aabb)]) {
        leaves.iter().for_each(|(key, bounds)| _ = self.0.insert(*key, *bounds));
    }

    fn shift(&mut self, leaves: &[(u32, Aabb)]) {
        self.0.insert_all(leaves);
    }

    fn overlap(&self, query: &Aabb) -> Vec<u32> {
        self.0.overlap(query)
    }

    fn nearest(&self, ray: &Ray) -> Option<f32> {
        self.0.nearest(ray, |_, entry| Some(entry)).map(|(_, distance)| distance as f32)
    }
}

#[derive(Default)]
struct Parry(partitioning::Bvh, BvhWorkspace, Vec<parry3d::bounding_volume::Aabb>);

impl Side for Parry {
    type Box = parry3d::bounding_volume::Aabb;
    type Ray = parry3d::query::Ray;

    fn aabb([min, max]: Corners) -> Self::Box {
        Self::Box::new(min.to_array().into(), max.to_array().into())
    }

    fn ray(from: Vec3, dir: Vec3) -> Self::Ray {
        Self::Ray::new(from.to_array().into(), dir.to_array().into())
    }

    fn insert(&mut self, leaves: &[(u32, Self::Box)]) {
        leaves.iter().for_each(|(key, bounds)| self.0.insert(*bounds, *key));
        self.2.extend(leaves.iter().map(|(_, bounds)| bounds));
    }

    fn shift(&mut self, leaves: &[(u32, Self::Box)]) {
        for (key, bounds) in leaves {
            self.0.insert_or_update_partially(*bounds, *key, 0.0);
            self.2[*key as usize] = *bounds;
        }
        self.0.refit(&mut self.1);
    }

    fn overlap(&self, query: &Self::Box) -> Vec<u32> {
        self.0.intersect_aabb(query).collect()
    }

    fn nearest(&self, ray: &Self::Ray) -> Option<f32> {
        let cast = |key: u32, best: f32| {
            parry3d::query::RayCast::cast_local_ray(&self.2[key as usize], ray, best, true)
        };
        self.0.cast_ray(ray, REACH, cast).map(|(_, distance)| distance)
    }
}

#[derive(Default)]
struct Obvhs(Bvh2, Vec<obvhs::aabb::Aabb>);

impl Side for Obvhs {
    type Box = obvhs::aabb::Aabb;
    type Ray = obvhs::ray::Ray;

    fn aabb([min, max]: Corners) -> Self::Box {
        Self::Box::new(min.into(), max.into())
    }

    fn ray(from: Vec3, dir: Vec3) -> Self::Ray {
        Self::Ray::new(from.into(), dir.into(), 0.0, REACH)
    }

    fn insert(&mut self, leaves: &[(u32, Self::Box)]) {
        leaves.iter().for_each(|(key, bounds)| _ = self.0.insert_primitive(*bounds, *key));
        self.1.extend(leaves.iter().map(|(_, bounds)| bounds));
    }

    fn shift(&mut self, leaves: &[(u32, Self::Box)]) {
        for (key, bounds) in leaves {
            self.0.move_primitive(*bounds, *key);
            self.1[*key as usize] = *bounds;
        }
    }

    fn overlap(&self, query: &Self::Box) -> Vec<u32> {
        let mut found = Vec::new();
        self.0.aabb_traverse(*query, |tree, node| {
            found.push(tree.primitive_indices[tree.nodes[node as usize].first_index as usize]);
            true
        });
        found
    }

    fn nearest(&self, ray: &Self::Ray) -> Option<f32> {
        let mut hit = RayHit::none();
        let cast = |ray: &Self::Ray, slot: usize| {
            self.1[self.0.primitive_indices[slot] as usize].intersect_ray(ray).max(0.0)
        };
        self.0.ray_traverse(*ray, &mut hit, cast).then_some(hit.t)
    }
}

fn filled<S: Side>(options: &Options) -> Lap<S> {
    let (mut tree, leaves) = (S::default(), scenery(options).leaves(S::aabb));
    timed(|| {
        tree.insert(&leaves);
        tree
    })
}

/// The number of keys that some box queries find, and their sum.
fn queried<S: Side>(tree: &S, options: &Options) -> Lap<(usize, u64)> {
    let query =
        |number: u32| S::aabb([-8.0, 8.0].map(|reach| scenery(options).place(3 * number + 5) + reach));
    let queries: Vec<S::Box> = (0..options.size(QUERIES as usize) as u32).map(query).collect();
    let keys = queries.iter().flat_map(|query| tree.overlap(query));
    timed(|| keys.fold((0, 0), |(count, sum), key| (count + 1, sum + u64::from(key))))
}

fn inserted<S: Side>(options: &Options) -> Lap<(usize, u64)> {
    let (tree, seconds) = filled::<S>(options);
    (queried(&tree, options).0, seconds)
}

fn shifted<S: Side>(options: &Options) -> Lap<(usize, u64)> {
    let (mut tree, frames) = (filled::<S>(options).0, scenery(options).frames(S::aabb));
    let ((), seconds) = timed(|| frames.iter().for_each(|frame| tree.shift(frame)));
    (queried(&tree, options).0, seconds)
}

fn overlapped<S: Side>(options: &Options) -> Lap<(usize, u64)> {
    queried(&filled::<S>(options).0, options)
}

/// The number of rays that hit, and their whole length in cells.
fn cast<S: Side>(options: &Options) -> Lap<(usize, u64)> {
    let ray = |number: u32| {
        S::ray(
            scenery(options).place(3 * number + 5),
            (scatter(5 * number + 3, [64.0, 8.0, 64.0]) + 0.01).normalize(),
        )
    };
    let (tree, rays) =
        (filled::<S>(options).0, Vec::from_iter((0..options.size(QUERIES as usize) as u32).map(ray)));
    let hits = rays.iter().filter_map(|ray| tree.nearest(ray));
    timed(|| hits.fold((0, 0), |(count, sum), distance| (count + 1, sum + distance as u64)))
}

type Run = fn(&Options) -> Lap<(usize, u64)>;

/// `share` is how far the sides' answers may differ.
fn race(options: &Options, what: &str, share: f64, [ours, obvhs, parry]: [Run; 3]) -> Outcome {
    let both = || {
        let ((a, obvhs), (b, parry)) = (obvhs(options), parry(options));
        (([a, b], if obvhs < parry { "obvhs" } else { "parry3d" }), obvhs.min(parry))
    };
    Race::run(
        options,
        || ours(options),
        both,
        |ours, (theirs, faster)| {
            for theirs in theirs {
                alike("the number of answers", ours.0, theirs.0, share)?;
                alike("the sum of answers", ours.1 as usize, theirs.1 as usize, share)?;
            }
            Ok(format!(
                "{} leaves, {what}, {} answers; {faster} is the faster",
                scenery(options).count,
                ours.0
            ))
        },
    )
}

pub(super) fn insert(options: &Options) -> Outcome {
    race(options, "one at a time", 0.0, [inserted::<Redig>, inserted::<Obvhs>, inserted::<Parry>])
}

pub(super) fn shift(options: &Options) -> Outcome {
    race(options, "5% moved in each frame", 0.0, [shifted::<Redig>, shifted::<Obvhs>, shifted::<Parry>])
}

pub(super) fn overlap(options: &Options) -> Outcome {
    race(options, "boxes of 16 cells", 0.0, [overlapped::<Redig>, overlapped::<Obvhs>, overlapped::<Parry>])
}

/// f32 can miss a grazing ray.
pub(super) fn nearest(options: &Options) -> Outcome {
    race(options, "rays", 0.002, [cast::<Redig>, cast::<Obvhs>, cast::<Parry>])
}
