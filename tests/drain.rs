//! The dirty set as a library.

mod common;

use std::{
    collections::BTreeSet,
    panic::{AssertUnwindSafe, catch_unwind},
};

use common::seeded;
use proptest::{prelude::*, sample::select};
use redig::{
    pipeline::drain::DirtySet,
    space::{Cell, Chunk, Grid, Position},
};

fn set(xs: &[i64]) -> DirtySet {
    let mut set = DirtySet::new(Grid::new(16).unwrap());
    set.extend(xs.iter().map(|x| Chunk([*x, 0, 0])));
    set
}

fn order(set: &mut DirtySet, camera: impl Into<Position>) -> Vec<i64> {
    let mut order = Vec::new();
    let mesh = |chunk: Chunk, origin| {
        assert_eq!(origin, Cell([chunk.0[0] * 16, 0, 0]));
        order.push(chunk.0[0]);
    };
    let drained = set.drain(camera.into(), mesh, |_| true);
    assert_eq!((drained.meshed, drained.remaining), (order.len(), 0));
    order
}

#[test]
fn it_drains_nearest_first_with_ties_by_coordinate() {
    let mut set = set(&[2, -2, 0, 1, -1, 0]);
    assert_eq!(order(&mut set, [0, 0, 0]), [-1, 0, -2, 1, 2]);
}

#[test]
fn distances_are_exact_from_one_end_of_the_range_to_the_other() {
    let (far, step) = (i64::MAX / 16 - 20, 1.0 / (1_u64 << 52) as f64);
    assert_eq!(order(&mut set(&[-far - 1, far]), [step, 0.0, 0.0]), [far, -far - 1]);
    assert_eq!(order(&mut set(&[-far - 1, far]), [0, 0, 0]), [-far - 1, far]);
}

#[test]
fn the_budget_is_asked_after_each_chunk() {
    let (mut set, calls) = (set(&[0, 1, 2]), std::cell::RefCell::new(Vec::new()));
    let go_on = |meshed| {
        calls.borrow_mut().push(format!("ask {meshed}"));
        false
    };
    let drained =
        set.drain([0; 3].into(), |chunk, _| calls.borrow_mut().push(format!("mesh {chunk}")), go_on);
    assert_eq!((drained.meshed, drained.remaining), (1, 2));
    assert_eq!(calls.into_inner(), ["mesh [0, 0, 0]", "ask 1"]);
}

#[test]
fn a_panic_in_the_mesher_or_the_budget_loses_no_chunk() {
    let mut set = set(&[0, 1, 2, 3]);
    assert!(
        catch_unwind(AssertUnwindSafe(|| set.drain(
            [0; 3].into(),
            |chunk, _| assert_ne!(chunk.0[0], 1),
            |_| true
        )))
        .is_err()
    );
    assert!(!set.insert(Chunk([1, 0, 0])) && set.len() == 3);
    assert!(catch_unwind(AssertUnwindSafe(|| set.drain([0; 3].into(), |_, _| {}, |_| panic!()))).is_err());
    assert_eq!(order(&mut set, [0, 0, 0]), [2, 3]);
}

#[test]
fn chunks_that_leave_and_return_between_drains_come_once() {
    let mut set = set(&[0, 1, 2, 3]);
    set.drain([0; 3].into(), |_, _| {}, |_| false);
    assert!(set.discard(Chunk([2, 0, 0])) && set.discard(Chunk([3, 0, 0])) && !set.discard(Chunk([0; 3])));
    set.extend([Chunk([2, 0, 0]), Chunk([0; 3])]);
    assert_eq!(order(&mut set, [0, 0, 0]), [0, 1, 2]);
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn it_drains_as_a_sorted_list_does(
        bases in prop::array::uniform3(select(vec![0, 0, 1 << 20, -1 << 50])),
        steps in prop::collection::vec((0..10, prop::array::uniform3(-4_i64..4), 1_usize..4), 1..200),
    ) {
        let (mut set, mut list, mut camera) = (set(&[]), BTreeSet::new(), [0; 3]);
        for (action, near, budget) in steps {
            let chunk = Chunk([0, 1, 2].map(|axis| near[axis] + bases[axis] * i64::from(budget == 1)));
            match action {
                0..6 => prop_assert_eq!(set.insert(chunk), list.insert(chunk)),
                6 => prop_assert_eq!(set.discard(chunk), list.remove(&chunk)),
                7 => camera = chunk.0.map(|axis| 8 * axis),
                _ => {
                    let offset = |chunk: &Chunk, axis: usize| i128::from(16 * chunk.0[axis] + 8 - camera[axis]);
                    let mut nearest = Vec::from_iter(list.clone());
                    nearest.sort_by_key(|chunk| (0..3).map(|axis| offset(chunk, axis).pow(2)).sum::<i128>());
                    nearest.truncate(budget);
                    list.retain(|chunk| !nearest.contains(chunk));
                    let mut taken = Vec::new();
                    set.drain(camera.into(), |chunk, _| taken.push(chunk), |meshed| meshed < budget);
                    prop_assert_eq!(taken, nearest);
                }
            }
            prop_assert_eq!(set.len(), list.len());
        }
    }
}
