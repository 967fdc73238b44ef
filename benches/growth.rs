//! How costs grow, as ratios of two workloads that take turns in one process: `cargo bench`.

use std::{hint::black_box, time::Instant};

use redig::{
    check::Invariant,
    log::{Camera, Frame, Mode, Op, Pick, Sphere, Target},
    pipeline::diff::DiffLayer,
    replay::Replay,
    space::{Cell, Region},
    stage::Setup,
};

const ROUNDS: usize = 3;

fn seconds(work: &mut impl FnMut()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

fn compare(name: &str, mut work: impl FnMut(), mut against: impl FnMut()) {
    let mut ratios = [(); ROUNDS].map(|()| seconds(&mut work) / seconds(&mut against));
    ratios.sort_by(f64::total_cmp);
    println!("{name:64} {:5.1}× ({:.1} to {:.1})", ratios[ROUNDS / 2], ratios[0], ratios[ROUNDS - 1]);
}

/// Every mode in turn, all on one spot.
fn dab(step: u32) -> Sphere {
    let (mode, jitter) =
        ([Mode::Add, Mode::Union, Mode::Subtract][step as usize % 3], f64::from(step % 7) / 7.0);
    Sphere::new([8.0 + jitter, jitter, 8.0]).radius(2.0).mode(mode)
}

fn pile(edits: u32) -> DiffLayer {
    let mut layer = DiffLayer::new(&Setup::default());
    (0..edits).for_each(|step| assert!(layer.apply(dab(step)).is_ok()));
    layer
}

fn read(layer: DiffLayer) -> impl FnMut() {
    let region = Region::from(Cell([8, 0, 8])).grown(4, 4);
    move || (0..50_000).for_each(|_| drop(black_box(layer.samples(region))))
}

fn edit_and_undo(mut layer: DiffLayer) -> impl FnMut() {
    move || (0..10_000).for_each(|step| assert!(layer.apply(dab(step)).is_ok() && layer.undo().is_some()))
}

fn one_spot(edits: u32) -> Vec<Op> {
    (0..edits).flat_map(|step| [dab(step).into(), Frame::default().into()]).collect()
}

/// A player who digs along a line, and picks at the ground and its tiles.
fn walk(edits: u32) -> Vec<Op> {
    let step = |x: f64| {
        let (camera, pick) = (Camera::new([x, 5.0, 0.0]).look([0.0, -1.0, 0.0]), Pick::new([640.0, 360.0]));
        [
            camera.into(),
            Sphere::new([x, 0.0, 0.0]).into(),
            Frame::default().into(),
            pick.into(),
            pick.target(Target::Hex).into(),
        ]
    };
    (0..edits).map(f64::from).flat_map(step).collect()
}

fn replay(log: Vec<Op>, checks: &'static [Invariant]) -> impl FnMut() {
    move || {
        assert!(
            Replay::default()
                .checks(checks)
                .run_ops("bench", log.clone())
                .is_ok_and(|report| report.passed())
        )
    }
}

fn main() {
    let all = Invariant::ALL;
    compare("reading samples under 100,000 edits, against 10", read(pile(100_000)), read(pile(10)));
    compare(
        "an edit and its undo on 100,000 edits, against 10",
        edit_and_undo(pile(100_000)),
        edit_and_undo(pile(10)),
    );
    compare(
        "5,000 edits on one spot with all checks, against 500",
        replay(one_spot(5000), all),
        replay(one_spot(500), all),
    );
    compare(
        "20,000 edits on one spot with no checks, against 2,000",
        replay(one_spot(20_000), &[]),
        replay(one_spot(2000), &[]),
    );
    compare(
        "a walk of 2,000 edits with all checks, against 200",
        replay(walk(2000), all),
        replay(walk(200), all),
    );
}
