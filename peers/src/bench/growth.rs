//! The rows that hold a job against a tenth of it.

use redig::{
    check::Invariant,
    log::{Base, Camera, Frame, Header, Mode, Op, Ray, Sphere, Terrain},
    space::Region,
};

use super::{
    Options, logs,
    race::{Outcome, Race, same},
    replays::{both, replay},
    scenery::scatter,
};

/// A log of ten times the edits against the shorter one, with the same checks.
fn tenfold(options: &Options, checks: &[Invariant], log: impl Fn(usize) -> Vec<Op>) -> Outcome {
    let edits = options.size(if checks.is_empty() { 2000 } else { 500 });
    both(options, [(&log(10 * edits), checks), (&log(edits), checks)])
}

pub(super) fn play(options: &Options, checks: &[Invariant]) -> Outcome {
    tenfold(options, checks, |edits| logs::play(Terrain::Hills, edits))
}

/// Spheres of every mode on one spot, each followed by a `base` under it and a frame.
pub(super) fn bases(options: &Options, checks: &[Invariant]) -> Outcome {
    let step = |step: usize| {
        let (mode, jitter) = ([Mode::Add, Mode::Union, Mode::Subtract][step % 3], (step % 7) as f64 / 7.0);
        let sphere = Sphere::new([8.0 + jitter, jitter, 8.0]).radius(2.0).mode(mode);
        let base = Base::new([7, -1, 7], [2; 3], vec![(step % 5) as f64 - 2.5; 8]);
        [sphere.into(), Op::Base(base), Frame::default().into()]
    };
    tenfold(options, checks, |edits| (0..edits).flat_map(step).collect())
}

/// A player who digs along a line, and reopens after every so many edits. Each edit is the same work, which is not so
/// in `play`, and each is on new ground, which makes the layer as large as it can be.
pub(super) fn reopens(options: &Options, checks: &[Invariant], every: usize) -> Outcome {
    let step = |step: usize| {
        let (x, mode) = (2.0 * step as f64, [Mode::Add, Mode::Union, Mode::Subtract][step % 3]);
        let sphere = Sphere::new([x, 0.0, 4.0]).mode(mode);
        let ops = [Camera::new([x, 9.0, 4.0]).into(), sphere.into(), Frame::default().into()];
        ops.into_iter().chain((step + 1).is_multiple_of(every).then_some(Op::Reopen))
    };
    let world = Op::World(Header::default().terrain(Terrain::Hills).into());
    tenfold(options, checks, |edits| [world.clone()].into_iter().chain((0..edits).flat_map(step)).collect())
}

/// A square of hills, loaded and settled, and then steep rays from all over it.
fn hex_rays_over(side: usize, rays: usize) -> Vec<Op> {
    let half = 8 * side as i64;
    let ray = |number: u32| {
        let [x, _, z] = (scatter(number, [half as f64; 3]).as_dvec3() + half as f64).to_array();
        let [dx, _, dz] = scatter(5 * number + 3, [0.5; 3]).as_dvec3().to_array();
        Op::HexRay(Ray::new([x, 24.0, z], [dx, -1.0, dz]).max(64.0))
    };
    let world = Op::World(Header::default().terrain(Terrain::Hills).height(8.0).into());
    let load = Op::Load(Region::new([0, 0, 0], [2 * half - 1, 15, 2 * half - 1]));
    [world, load, Op::Settle].into_iter().chain((0..rays as u32).map(ray)).collect()
}

/// What each ray adds to a replay. Both worlds get as many for each chunk, since the first ray near a hex finds its top.
pub(super) fn hex_rays(options: &Options, checks: &[Invariant]) -> Outcome {
    let each = |chunks: usize| {
        let side = options.size(chunks).isqrt();
        let rays = side * side * if checks.is_empty() { 10 } else { 3 };
        let log = hex_rays_over(side, rays);
        let (without, loading) = replay(&log[..log.len() - rays], checks);
        let (with, seconds) = replay(&log, checks);
        let cast = with.and_then(|with| same("rays", &(with - without?), &rays)).map(|()| rays);
        (cast, (seconds - loading).max(f64::EPSILON) / rays as f64)
    };
    Race::run(
        options,
        || each(4000),
        || each(400),
        |large, small| Ok(format!("{} and {} rays", large?, small?)),
    )
}
