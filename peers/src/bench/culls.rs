//! The rows of a frame's refresh and cull: 5% of the leaves move, and the camera turns.

use glam::Vec3;
use redig::{
    log::{Camera, Refusal},
    pipeline::{bvh::Bvh, pick::Projection},
    stage::{Frustum, LeafId, Tree},
};

use super::{
    Options,
    race::{Lap, Outcome, Race, alike, same, timed},
    scenery::{Corners, FRAMES, Scenery, exact},
};

/// The keys that are in view in each frame.
type Seen = Vec<Vec<u32>>;

struct Flight {
    scenery: Scenery,
    views: Vec<Frustum>,
}

impl Flight {
    fn new(count: usize, half_width: f64, far: f64) -> Result<Self, Refusal> {
        let view = |frame: u32| {
            let (sin, cos) = (f64::from(frame) / 16.0).sin_cos();
            Ok(Projection::new(&Camera::new([0, 0, 0]).look([sin, 0.0, cos]).far(far))?.frustum())
        };
        let views = (0..FRAMES).map(view).collect::<Result<_, Refusal>>()?;
        Ok(Self { scenery: Scenery { count: count as u32, half_width }, views })
    }

    fn small(options: &Options) -> Result<Self, Refusal> {
        Self::new(options.size(8192), 256.0, 150.0)
    }

    fn through_tree(&self, mut tree: Bvh<LeafId>) -> Lap<Seen> {
        let named = |leaves: Vec<(u32, _)>| {
            Vec::from_iter(leaves.into_iter().map(|(key, bounds)| (LeafId(key.into()), bounds)))
        };
        tree.put(&named(self.scenery.leaves(exact)));
        let frames = Vec::from_iter(self.scenery.frames(exact).into_iter().map(named));
        let frame = |(moved, view): (&Vec<_>, _)| {
            tree.put(moved);
            Bvh::cull(&tree, view)
        };
        let (seen, seconds) = timed(|| Vec::from_iter(frames.iter().zip(&self.views).map(frame)));
        (seen.iter().map(|leaves| leaves.iter().map(|leaf| leaf.0 as u32).collect()).collect(), seconds)
    }

    fn through_scan(&self) -> Lap<Seen> {
        let mut boxes = self.scenery.leaves(|corners| corners);
        let frames = self.scenery.frames(|corners| corners);
        let frame = |(moved, view): (&Vec<(u32, Corners)>, &Frustum)| {
            moved.iter().for_each(|leaf| boxes[leaf.0 as usize] = *leaf);
            let planes = planes(view);
            let is_seen = |[min, max]: Corners| {
                planes
                    .iter()
                    .all(|(normal, offset)| (normal * min).max(normal * max).element_sum() + offset >= 0.0)
            };
            boxes.iter().filter(|(_, corners)| is_seen(*corners)).map(|(key, _)| *key).collect()
        };
        timed(|| frames.iter().zip(&self.views).map(frame).collect())
    }

    /// The tree answers by its fat boxes, and asks its caller to test the true ones.
    #[cfg(feature = "gizmo")]
    fn through_gizmo(&self, margin: f64) -> Lap<Seen> {
        use gizmo_math::{Aabb, Plane, Vec3A};

        let vector = |vector: Vec3| Vec3A::from(vector.to_array());
        let own = |[min, max]: Corners| Aabb::new(vector(min), vector(max));
        let mut tree = gizmo_renderer::RenderAabbTree::with_fat_margin(margin as f32);
        let mut boxes = Vec::new();
        for (key, bounds) in self.scenery.leaves(own) {
            tree.insert(key, bounds);
            boxes.push(bounds);
        }
        let (frames, mut candidates) = (self.scenery.frames(own), Vec::new());
        let frame = |(moved, view): (&Vec<(u32, Aabb)>, &Frustum)| {
            for &(key, bounds) in moved {
                tree.insert(key, bounds);
                boxes[key as usize] = bounds;
            }
            let planes = planes(view).map(|(normal, distance)| Plane { normal: vector(normal), distance });
            let view = gizmo_math::Frustum { planes };
            candidates.clear();
            tree.query_frustum(&view, &mut candidates);
            candidates.retain(|key| view.intersects_aabb(boxes[*key as usize]));
            candidates.clone()
        };
        timed(|| frames.iter().zip(&self.views).map(frame).collect())
    }

    /// The other side tests planes alone, so it keeps a few more. It need not sort its keys.
    fn race(
        &self,
        options: &Options,
        ours: impl Fn() -> Lap<Seen>,
        theirs: impl Fn() -> Lap<Seen>,
    ) -> Outcome {
        Race::run(options, ours, theirs, |ours, mut theirs| {
            theirs.iter_mut().for_each(|keys| keys.sort_unstable());
            let kept = ours
                .iter()
                .zip(&theirs)
                .all(|(ours, theirs)| ours.iter().all(|key| theirs.binary_search(key).is_ok()));
            same("leaves that the tree sees", &kept, &true)?;
            let [ours, theirs] = [ours, theirs].map(|frames| frames.concat().len());
            alike("leaves seen", ours, theirs, 0.05)?;
            Ok(format!("{FRAMES} frames, {} leaves; {ours} and {theirs} seen", self.scenery.count))
        })
    }

    fn against_scan(&self, options: &Options) -> Outcome {
        self.race(options, || self.through_tree(Bvh::default()), || self.through_scan())
    }
}

/// In f32, and moved outward by more than that rounds.
fn planes(view: &Frustum) -> [(Vec3, f32); 6] {
    view.planes.map(|[x, y, z, w]| (Vec3::new(x as f32, y as f32, z as f32), w as f32 + 1e-3))
}

pub(super) fn against_scan(options: &Options) -> Outcome {
    Flight::small(options)?.against_scan(options)
}

/// Sixteen times the leaves on sixteen times the area, of which a hundredth is in view.
pub(super) fn large_against_scan(options: &Options) -> Outcome {
    Flight::new(options.size(131_072), 1024.0, 200.0)?.against_scan(options)
}

/// Each tree has the margin with which it is fastest.
#[cfg(feature = "gizmo")]
pub(super) fn against_gizmo(options: &Options) -> Outcome {
    let flight = Flight::small(options)?;
    let best = |run: &dyn Fn(f64) -> Lap<Seen>| {
        let laps = [0.5, 1.0, 2.0, 4.0].map(run);
        laps.into_iter().min_by(|a, b| a.1.total_cmp(&b.1)).expect("there are margins")
    };
    flight.race(
        options,
        || best(&|margin| flight.through_tree(Bvh::new(margin))),
        || best(&|margin| flight.through_gizmo(margin)),
    )
}

#[cfg(not(feature = "gizmo"))]
pub(super) fn against_gizmo(_: &Options) -> Outcome {
    Err(super::race::Problem::Skipped("build with --features gizmo".to_owned()))
}
