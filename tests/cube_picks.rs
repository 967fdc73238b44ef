//! Rays against cubes: the reference's exact answers, and the room that a recording has.

mod common;

use std::collections::BTreeSet;

use common::{blames, holds, passing, replay, seeded};
use proptest::prelude::*;
use redig::{
    check::Invariant,
    log::{Palette, Ray},
    pipeline::pick::cast_cubes,
    space::{Cell, Chunk, Grid, Position},
    stage::{Cubes, Stage},
};

/// Stone at [3, 0, 0], and air that is loaded from -16 to 15.
const WORLD: &str = r#"{"world": {"surface": "cubes", "terrain": "empty", "materials": [{"name": "stone"},
        {"name": "water", "pickable": false}, {"name": "fern", "cube": false}]}}
    {"load": {"min": [-16, -16, -16], "max": [15, 15, 15]}} {"block": {"cell": [3, 0, 0], "material": "stone"}}"#;
const ALONG_X: &str = r#""from": [0.5, 0.5, 0.5], "dir": [1, 0, 0]"#;

fn log(edits: &str, ray: &str, claim: &str) -> String {
    format!(r#"{WORLD} {edits} "settle" {{"ray": {{{ray}}}}} {claim}"#)
}

/// Cell by cell, with a start in quarters of a cell, so that every comparison is of small integers.
fn walk(start: [i64; 3], dir: [i64; 3], solid: &BTreeSet<[i64; 3]>) -> Option<([i64; 3], Option<[i64; 3]>)> {
    let (mut cell, mut before) = (start.map(|quarters| quarters.div_euclid(4)), None);
    while !solid.contains(&cell) {
        let gap = |axis: usize| (4 * (cell[axis] + i64::from(dir[axis] > 0)) - start[axis]).abs();
        let moving = (0..3).filter(|axis| dir[*axis] != 0);
        let axis = moving.min_by(|a, b| (gap(*a) * dir[*b].abs()).cmp(&(gap(*b) * dir[*a].abs())))?;
        before = Some(cell);
        cell[axis] += dir[axis].signum();
        if cell[axis].abs() > 20 {
            return None;
        }
    }
    Some((cell, before))
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn the_reference_is_exact_through_edges_and_corners_anywhere_in_the_world(
        solid in prop::collection::btree_set([-4..4_i64, -4..4_i64, -4..4_i64], 0..60),
        start in [-20..20_i64, -20..20_i64, -20..20_i64],
        dir in [-3..=3_i64, -3..=3_i64, -3..=3_i64],
        origin in prop::sample::select(vec![0, 1 << 53, i64::MAX - 1023, i64::MIN + 1024]),
    ) {
        prop_assume!(dir != [0; 3]);
        let (grid, far) = (Grid::new(2).unwrap(), |cell: [i64; 3]| Cell(cell.map(|axis| axis + origin)));
        let cells = BTreeSet::from_iter(solid.iter().copied().map(far));
        let cubes = |chunk: Chunk| {
            let material = grid.cells(chunk).cells().map(|cell| u16::from(cells.contains(&cell)));
            Cubes::new(chunk, grid.cells(chunk), material.collect()).unwrap()
        };
        let chunks = BTreeSet::from_iter(cells.iter().map(|cell| grid.chunk_of(*cell)));
        let from = Position::from(far([0; 3])).plus(start.map(|quarters| quarters as f64 / 4.0));
        let ray = Ray::new(from, dir.map(|rate| rate as f64));
        let hit = cast_cubes(&ray, &Vec::from_iter(chunks.into_iter().map(cubes)), &Palette::default());
        let expected = walk(start, dir, &solid).map(|(cell, before)| (far(cell), before.map(far)));
        prop_assert_eq!(hit.map(|hit| (hit.cell, hit.before)), expected);
    }
}

#[test]
fn the_example_of_the_manual_holds() {
    let page = include_str!("../docs/cubes.md");
    holds(page.split("```json").nth(1).unwrap().split("```").next().unwrap());
}

#[test]
fn the_reference_answers_every_field_from_the_cubes_as_drawn() {
    let hit = r#"{"expect": {"distance": 2.5, "point": [3, 0.5, 0.5], "cell": [3, 0, 0], "before": [2, 0, 0],
        "normal": [-1, 0, 0], "chunk": [0, 0, 0], "material": "stone", "within": 0}}"#;
    holds(&log("", ALONG_X, hit));
    holds(&log(r#"{"fill": {"min": [0, 0, 0], "max": [2, 0, 0], "material": "water"}}"#, ALONG_X, hit));
    holds(&log("", &format!(r#"{ALONG_X}, "max": 2.5"#), hit));
    holds(&log("", &format!(r#"{ALONG_X}, "max": 2.4999"#), r#"{"expect": {"hit": false}}"#));
    let again =
        |edit: &str, claim: &str| log("", ALONG_X, &format!(r#"{edit} {{"ray": {{{ALONG_X}}}}} {claim}"#));
    holds(&again(r#"{"block": {"cell": [3, 0, 0], "solid": false}}"#, hit));
    holds(&again(r#"{"unload": {"min": [0, 0, 0], "max": [0, 0, 0]}}"#, r#"{"expect": {"hit": false}}"#));
}

#[test]
fn a_ray_from_inside_a_cube_hits_it_at_once_with_no_face() {
    let report = passing(&log("", r#""from": [3.5, 0.5, 0.5], "dir": [1, 0, 0]"#, ""));
    let answer = &report.answers.last().unwrap().answer;
    assert_eq!((answer.distance, answer.cell), (Some(0.0), Some(Cell([3, 0, 0]))));
    assert_eq!((answer.before, answer.normal), (None, None));
}

#[test]
fn a_recording_may_have_any_right_pick() {
    let fern = r#"{"block": {"cell": [1, 0, 0], "material": "fern"}}"#;
    for (edits, ray, seen) in [
        ("", r#""from": [0.5, 1, 0.5], "dir": [1, 0, 0]"#, r#""cell": [3, 0, 0], "before": [2, 0, 0]"#),
        ("", r#""from": [0.5, 0, 0.5], "dir": [1, 0, 0], "max": 9"#, r#""hit": false"#),
        ("", r#""from": [1, -2, 0.5], "dir": [1, 1, 0]"#, r#""cell": [3, 0, 0], "normal": [-1, 0, 0]"#),
        ("", &format!(r#"{ALONG_X}, "max": 2.5"#), r#""hit": false"#),
        (fern, ALONG_X, r#""distance": 1.2, "material": "fern", "normal": [0.6, 0, 0.8]"#),
        (fern, ALONG_X, r#""cell": [3, 0, 0]"#),
    ] {
        let report = passing(&log(edits, ray, &format!(r#"{{"saw": {{{seen}}}}}"#)));
        assert_eq!(report.checks[&Invariant::Expect].runs, 1, "{ray}: {seen}");
    }
}

#[test]
fn what_is_left_free_is_not_counted_as_held() {
    for (ray, seen) in [
        (r#""from": [3.5, 0.5, 0.5], "dir": [1, 0, 0]"#, r#""hit": false"#),
        (r#""from": [0.5, 0.5, 0.5], "dir": [-1, 0, 0]"#, r#""cell": [-40, 0, 0]"#),
        (r#""from": [0.5, 0.5, 0.5], "dir": [-1, 0, 0]"#, r#""distance": 39.5"#),
    ] {
        let report = passing(&log("", ray, &format!(r#"{{"saw": {{{seen}}}}}"#)));
        assert_eq!(report.checks[&Invariant::Expect].runs, 0, "{ray}: {seen}");
    }
}

#[test]
fn a_recording_with_a_wrong_pick_fails() {
    let back = r#""from": [0.5, 0.5, 0.5], "dir": [-1, 0, 0]"#;
    for (ray, seen) in [
        (ALONG_X, r#""hit": false"#),
        (ALONG_X, r#""hit": false, "within": 0.5"#),
        (ALONG_X, r#""distance": 3.6, "within": 0.5"#),
        (ALONG_X, r#""cell": [2, 0, 0], "within": 2"#),
        (ALONG_X, r#""distance": 2.485"#),
        (ALONG_X, r#""distance": 2.515"#),
        (ALONG_X, r#""cell": [2, 0, 0]"#),
        (ALONG_X, r#""before": [3, 1, 0]"#),
        (ALONG_X, r#""normal": [1, 0, 0]"#),
        (ALONG_X, r#""material": "water""#),
        (ALONG_X, r#""point": [3.5, 0.5, 0.5]"#),
        (r#""from": [1, -2, 0.5], "dir": [1, 1, 0]"#, r#""before": [2, -1, 0]"#),
        // These rays go on to what is not loaded, but the hit is said to lie before that.
        (back, r#""cell": [-5, 0, 0]"#),
        (back, r#""cell": [5, 7, 0]"#),
        (back, r#""distance": 4.5"#),
    ] {
        blames(
            &replay(&log("", ray, &format!(r#"{{"saw": {{{seen}}}}}"#))),
            Invariant::Expect,
            Stage::Pick,
            "expect.saw",
        );
    }
}
