//! What each operation answers. The expected values are worked out from the formulas.

mod common;

use common::{holds, passing, replay};
use redig::{
    check::Invariant,
    log::{Op, Ray, Reader},
    pipeline::{LimitError, World},
    replay::{Error, ErrorKind, Replay},
    space::{Chunk, Region},
    stage::{Engine, Setup},
};

const ONE_CHUNK: &str = r#"{"load": {"min": [0, 0, 0], "max": [15, 15, 15]}}"#;

#[test]
fn brushes_follow_their_formulas() {
    holds(
        r#"{"world": {"terrain": "empty"}}
        {"sphere": {"at": [0, 0, 0], "radius": 4, "strength": 32}}
        {"probe": {"cell": [1, 0, 0]}} {"expect": {"density": 19, "offset": 27, "solid": true, "within": 0}}
        {"probe": {"cell": [4, 0, 0]}} {"expect": {"offset": 0, "within": 0}}
        {"box": {"at": [50, 0, 0], "half": [1, 2, 3], "strength": 16, "falloff": 10}}
        {"probe": {"cell": [54, 6, 0]}} {"expect": {"density": 0, "solid": false, "within": 0}}
        {"capsule": {"at": [100, 0, 0], "to": [110, 0, 0], "radius": 2, "mode": "union"}}
        {"probe": {"cell": [105, 1, 0]}} {"expect": {"density": 1, "within": 0}}
        {"probe": {"cell": [113, 0, 0]}} {"expect": {"density": -1, "within": 0}}
        {"probe": {"cell": [114, 0, 0]}} {"expect": {"density": -8, "within": 0}}
        {"box": {"at": [105, 0, 0], "half": [3, 1.5, 3], "mode": "subtract"}}
        {"probe": {"cell": [105, 1, 0]}} {"expect": {"density": -0.5, "within": 0}}"#,
    );
}

#[test]
fn base_lies_under_the_edits_and_outlives_undo_clear_and_reopen() {
    holds(
        r#"{"sphere": {"at": [1, 0, 0], "strength": 2}}
        {"block": {"cell": [0, 1, 0], "solid": true}}
        {"base": {"min": [0, 0, 0], "size": [2, 2, 1], "density": [1, 2, 3, 1e-9]}}
        {"probe": {"cell": [1, 0, 0]}} {"expect": {"density": 4, "offset": 2}}
        {"probe": {"cell": [0, 1, 0]}} {"expect": {"density": 8, "offset": 5}}
        "reopen" "undo" "clear"
        {"probe": {"cell": [0, 1, 0]}} {"expect": {"density": 3, "offset": 0}}
        {"probe": {"cell": [1, 1, 0]}} {"expect": {"solid": true}}"#,
    );
}

#[test]
fn refusals_come_in_order_and_at_their_exact_borders() {
    holds(
        r#"{"mark": {"min": [0, 0, 0], "max": [511, 511, 255]}} {"expect": {"refused": "no"}}
        {"mark": {"min": [0, 0, 0], "max": [511, 511, 256]}} {"expect": {"refused": "too_large"}}
        {"block": {"cell": [9223372036854775550, 0, 0], "solid": true}} {"expect": {"refused": "no"}}
        {"block": {"cell": [9223372036854775551, 0, 0], "solid": true}} {"expect": {"refused": "out_of_world"}}
        {"sphere": {"at": [0, -9223372036854775547.9, 0], "radius": 3.1}} {"expect": {"refused": "no"}}
        {"sphere": {"at": [0, -9223372036854775547.9, 0], "radius": 3.2}} {"expect": {"refused": "out_of_world"}}
        {"sphere": {"at": [1e30, 0, 0], "radius": 1e30, "strength": 10001}} {"expect": {"refused": "invalid"}}
        {"sphere": {"at": [1e30, 0, 0], "radius": 999}} {"expect": {"refused": "too_large"}}
        {"capsule": {"at": [1e30, 0, 0], "to": [1e30, 0, 0]}} {"expect": {"refused": "out_of_world"}}
        {"capsule": {"at": [1e30, 0, 0], "to": [2e30, 0, 0]}} {"expect": {"refused": "too_large"}}
        {"base": {"min": [0, 0, 0], "size": [0, 1, 1], "density": []}} {"expect": {"refused": "invalid"}}
        {"base": {"min": [0, 0, 0], "size": [1, 1, 1], "density": [NaN]}} {"expect": {"refused": "invalid"}}
        {"probe": {"cell": [9223372036854775807, 0, 0]}} {"expect": {"refused": "out_of_world"}}
        {"camera": {"at": [0, 0, 0], "fov": 180}} {"expect": {"refused": "invalid"}}
        {"camera": {"at": [0, 1e19, 0]}} {"expect": {"refused": "out_of_world"}}
        {"limits": {"edits": 2, "radius": 1, "volume": 1}}
        {"sphere": {"at": [0, 0, 0]}} {"expect": {"refused": "edit_limit"}}
        "undo" {"sphere": {"at": [0, 0, 0]}} {"expect": {"refused": "radius_limit"}}
        "undo" {"sphere": {"at": [0, 0, 0], "radius": 1}} {"expect": {"refused": "volume_limit"}}"#,
    );
}

#[test]
fn a_hex_past_i64_refuses_the_query() {
    holds(
        r#"{"world": {"origin": [-9223372036854775000, 0, 0], "hex": [1, 1]}}
        {"block": {"cell": [9000, 0, 0], "solid": true}} "settle"
        {"hex_ray": {"from": [9000, 9, 0], "dir": [0, -1, 0]}} {"expect": {"refused": "out_of_world"}}
        {"ray": {"from": [9000, 9, 0], "dir": [0, -1, 0]}} {"expect": {"refused": "out_of_world"}}"#,
    );
}

#[test]
fn dirty_is_what_this_operation_marked_or_loaded() {
    holds(
        r#"{"block": {"cell": [8, -40, 8], "solid": true}} {"expect": {"dirty": [[0, -3, 0]]}}
        {"block": {"cell": [8, -40, 8], "solid": true}} {"expect": {"dirty": []}}
        {"block": {"cell": [8, -40, 8], "solid": false}} {"expect": {"dirty": [[0, -3, 0]]}}
        {"sphere": {"at": [8, -43.5, 3], "radius": 1, "strength": 1}} {"expect": {"dirty": 0}}
        {"mark": {"min": [-99, -99, -99], "max": [99, 99, 99]}} {"expect": {"dirty": 1}}
        {"load": {"min": [0, -33, 0], "max": [0, -32, 0]}} {"expect": {"dirty": [[0, -3, 0], [0, -2, 0]]}}
        {"unload": {"min": [0, -33, 0], "max": [0, -33, 0]}} {"expect": {"dirty": []}}
        "clear" {"expect": {"dirty": []}}"#,
    );
}

#[test]
fn an_edit_s_counts_are_those_of_a_recount_by_hand() {
    // The box makes 3³ samples solid: 4³ cells touch them, and the inner 2³ are solid all through.
    let report = passing(
        r#"{"world": {"terrain": "empty"}} {"box": {"at": [8, 8, 8], "half": [1, 1, 1], "strength": 16, "falloff": 0.5}}"#,
    );
    let counts = report.stats.counts;
    assert_eq!(
        [counts.cells, counts.value_changed, counts.output_changed, counts.sign_changed, counts.swept],
        [343, 64, 56, 64, 8]
    );
    assert_eq!([counts.chunks, counts.chunks_changed], [1, 1]);
}

#[test]
fn a_change_that_is_compared_in_parts_counts_as_a_whole() {
    let report = passing(
        r#"{"world": {"terrain": "empty", "chunk": 7}} {"box": {"at": [0, 0, 0], "half": [24, 24, 24], "strength": 16, "falloff": 0.5}} "undo""#,
    );
    let counts = report.stats.counts;
    assert_eq!(
        [counts.cells, counts.value_changed, counts.swept, counts.chunks, counts.chunks_changed],
        [53 * 53 * 53, 125_000, 48 * 48 * 48, 512, 512 - 216]
    );
}

#[test]
fn the_old_mesh_stays_drawn_until_the_job_and_the_whole_upload_are_done() {
    let ray = r#"{"ray": {"from": [8, 9, 8], "dir": [0, -1, 0]}}"#;
    // The new mesh has 13,320 bytes.
    holds(&format!(
        r#"{ONE_CHUNK} "settle" {{"block": {{"cell": [8, 8, 8], "solid": true}}}}
        {{"frame": {{"delay": 2}}}} "frame" {ray} {{"expect": {{"distance": 8.5}}}}
        {{"frame": {{"upload": 13319}}}} {ray} {{"expect": {{"distance": 8.5}}}}
        {{"frame": {{"upload": 0}}}} {ray} {{"expect": {{"distance": 0.5}}}}"#
    ));
}

#[test]
fn the_longest_wait_names_a_starved_chunk() {
    let busy = r#"{"mark": {"min": [0, 0, 0], "max": [0, 0, 0]}} {"frame": {"chunks": 1}}"#.repeat(9);
    let wait = passing(&format!(r#"{{"load": {{"min": [0, 0, 0], "max": [16, 0, 0]}}}} {busy}"#))
        .stats
        .longest_wait
        .unwrap();
    assert_eq!((wait.frames, wait.chunk), (9, Chunk([1, 0, 0])));
}

#[test]
fn leaves_answer_box_and_frustum_queries_and_let_picks_through() {
    holds(&format!(
        r#"{ONE_CHUNK} "settle"
        {{"leaf": {{"key": "cart", "min": [7, 2, 7], "max": [9, 3, 9]}}}}
        {{"leaf": {{"key": 7, "min": [40, 2, 7], "max": [41, 3, 9]}}}}
        {{"overlap": {{"min": [9, 0.5, 9], "max": [40, 2, 9]}}}} {{"expect": {{"chunks": [[0, 0, 0]], "keys": [7, "cart"]}}}}
        {{"overlap": {{"min": [9.01, 0.51, 9], "max": [39.99, 2, 9]}}}} {{"expect": {{"chunks": [], "keys": []}}}}
        {{"camera": {{"at": [8, 9, 8], "look": [0, -1, 0]}}}}
        "cull" {{"expect": {{"chunks": [[0, 0, 0]], "keys": ["cart"]}}}}
        {{"pick": {{"pixel": [640, 360]}}}} {{"expect": {{"distance": 8.5, "normal": [0, 1, 0], "chunk": [0, 0, 0], "hex": [1, 0]}}}}
        {{"leaf": {{"key": "cart", "min": [7, NaN, 7], "max": [9, 3, 9]}}}} {{"leaf": {{"key": 7}}}}
        {{"overlap": {{"min": [-1e30, -1e30, -1e30], "max": [1e30, 1e30, 1e30]}}}} {{"expect": {{"keys": []}}}}"#
    ));
}

#[test]
fn a_tile_on_a_border_follows_the_chunks_on_either_side() {
    let down = r#"{"hex_ray": {"from": [0, 30, 0], "dir": [0, -1, 0]}}"#;
    let behind = r#"{"min": [-16, 0, -16], "max": [-1, 15, -1]}"#;
    holds(&format!(
        r#"{{"load": {{"min": [16, 0, 0], "max": [16, 0, 0]}}}}
        {{"load": {behind}}} "settle" {down} {{"expect": {{"distance": 29.5}}}}
        {{"unload": {behind}}} {down} {{"expect": {{"hit": false}}}}"#
    ));
}

#[test]
fn tiles_follow_the_drawn_terrain_until_they_are_fixed() {
    let down = r#"{"hex_ray": {"from": [8, 30, 5], "dir": [0, -1, 0]}}"#;
    holds(&format!(
        r#"{down} {{"expect": {{"hit": false}}}}
        {ONE_CHUNK} "settle" {down} {{"expect": {{"distance": 29.5, "hex": [1, 0], "label": ""}}}}
        {{"block": {{"cell": [7, 20, 4], "solid": true}}}} {down} {{"expect": {{"distance": 29.5}}}}
        "settle" {down} {{"expect": {{"distance": 9.5}}}}
        {{"tile": {{"hex": [1, 0], "height": -4}}}} {down} {{"expect": {{"distance": 34}}}}"#
    ));
}

#[test]
fn strips_and_corners_close_the_gaps_between_inset_tops() {
    holds(
        r#"{"world": {"hex": [3, 4], "inset": 0.5}}
        {"tile": {"hex": [0, 0], "height": 0, "label": "low"}} {"tile": {"hex": [1, 0], "height": 3}} {"tile": {"hex": [0, 1], "height": 6}}
        {"hex_ray": {"from": [0, 10, 1.5], "dir": [0, -1, 0]}} {"expect": {"part": "edge", "distance": 8.5, "hex": [0, 0], "label": "low"}}
        {"hex_ray": {"from": [1, 10, 2], "dir": [0, -1, 0]}} {"expect": {"part": "corner", "distance": 7}}
        {"hex_ray": {"from": [0, 10, -1.5], "dir": [0, -1, 0]}} {"expect": {"hit": false}}"#,
    );
}

#[test]
fn rays_of_any_length_and_from_any_distance_are_exact() {
    holds(&format!(
        r#"{ONE_CHUNK} "settle"
        {{"ray": {{"from": [3.25, 9e18, 4], "dir": [0, -1e-300, 0], "max": 1e300}}}} {{"expect": {{"point": [3.25, 0.5, 4], "within": 0}}}}
        {{"ray": {{"from": [-1, 1.5, -1], "dir": [1e300, -1e300, 1e300]}}}} {{"expect": {{"point": [0, 0.5, 0], "distance": 1.732}}}}
        {{"ray": {{"from": [3, -1, 4], "dir": [0, 1, 0], "max": 1.5}}}} {{"expect": {{"distance": 1.5, "normal": [0, 1, 0]}}}}
        {{"ray": {{"from": [3, -1, 4], "dir": [0, 1, 0], "max": 1.499}}}} {{"expect": {{"hit": false}}}}
        {{"hex_ray": {{"from": [0, 5, 0], "dir": [1, 0, 1], "max": 1e18}}}} {{"expect": {{"hit": false}}}}"#
    ));
}

#[test]
fn each_field_of_an_expectation_can_fail() {
    let ray = r#"{"ray": {"from": [8, 9, 9], "dir": [0, -1, 0]}}"#;
    let (hex_ray, probe) = (ray.replace("ray", "hex_ray"), r#"{"probe": {"cell": [0, 0, 0]}}"#);
    let claims = [
        (ray, r#""refused": true"#),
        (ray, r#""hit": false"#),
        (ray, r#""distance": 8.52"#),
        (ray, r#""distance": NaN"#),
        (ray, r#""point": [8, 0.5, 9.02]"#),
        (ray, r#""normal": [0, -1, 0]"#),
        (ray, r#""chunk": [0, -1, 0]"#),
        (ray, r#""hex": [1, 0]"#),
        (&hex_ray, r#""part": "side""#),
        (&hex_ray, r#""label": "sand""#),
        (probe, r#""density": 0.52"#),
        (probe, r#""solid": false"#),
        (probe, r#""offset": 1"#),
        (ONE_CHUNK, r#""dirty": 0"#),
        (ONE_CHUNK, r#""dirty": []"#),
        (ONE_CHUNK, r#""refused": "invalid""#),
        (r#"{"camera": {"at": [8, 9, 30]}} "cull""#, r#""chunks": []"#),
        (r#"{"leaf": {"key": 1, "min": [0, 0, -5], "max": [0, 0, -5]}} "cull""#, r#""keys": []"#),
    ];
    for ((op, claim), kind) in claims.iter().flat_map(|claim| [(claim, "expect"), (claim, "saw")]) {
        let report = replay(&format!(
            "{ONE_CHUNK} \"settle\" {op}\n{{\"note\": {{\"text\": \"\"}}}}\n{{\"{kind}\": {{{claim}}}}}"
        ));
        let found: Vec<_> = report.violations.iter().map(|found| (found.invariant, found.line)).collect();
        assert_eq!(found, [(Invariant::Expect, 3)], "{kind} {claim}");
    }
}

#[test]
fn a_saw_may_be_a_superset_or_another_tied_hit_and_an_expect_may_not() {
    let scene = r#"{"load": {"min": [-16, 0, -16], "max": [15, 0, 15]}} {"block": {"cell": [8, 5, 8], "solid": true}} "settle""#;
    for (op, claim) in [
        (r#"{"ray": {"from": [0, 9, 4], "dir": [0, -1, 0]}}"#, r#""chunk": [0, 0, 0]"#),
        (r#"{"ray": {"from": [0, 9, 4], "dir": [0, -1, 0]}}"#, r#""hex": [0, 1]"#),
        (r#"{"hex_ray": {"from": [0, 9, 4], "dir": [0, -1, 0]}}"#, r#""hex": [0, 1], "part": "top""#),
        (r#"{"overlap": {"min": [1, 0, 1], "max": [2, 2, 2]}}"#, r#""chunks": [[0, 0, 0], [-1, 0, 0]]"#),
        (ONE_CHUNK, r#""dirty": [[0, 0, 0], [0, -1, 0]]"#),
    ] {
        assert_eq!(
            passing(&format!("{scene} {op} {{\"saw\": {{{claim}}}}}")).checks[&Invariant::Expect].runs,
            1
        );
        assert!(!replay(&format!("{scene} {op} {{\"expect\": {{{claim}}}}}")).passed(), "{claim}");
    }
}

#[test]
fn a_saw_of_what_is_drawn_is_skipped_while_work_is_pending() {
    let log = format!(
        r#"{ONE_CHUNK} {{"ray": {{"from": [8, 9, 8], "dir": [0, -1, 0]}}}} {{"saw": {{"hit": true}}}}"#
    );
    assert!(passing(&log).checks[&Invariant::Expect].skipped.unwrap().contains("pending"));
    assert!(
        !replay(&format!(r#"{log} {{"probe": {{"cell": [0, 0, 0]}}}} {{"saw": {{"solid": false}}}}"#))
            .passed()
    );
}

#[test]
fn digests_depend_on_the_world_and_not_on_the_way_there() {
    let digests = |log: &str| {
        passing(&format!(r#"{{"load": {{"min": [-16, -16, -16], "max": [15, 15, 15]}}}} {log}"#))
            .digests
            .unwrap()
    };
    let (dig, deep) =
        (r#"{"sphere": {"at": [0, 0, 0]}}"#, r#"{"sphere": {"at": [0, -9, 0], "strength": 1}}"#);
    assert_eq!(
        digests(dig),
        digests(&format!(r#"{deep} {{"frame": {{"delay": 3}}}} "clear" {dig} {dig} "reopen" "undo""#))
    );
    assert_eq!(digests(""), digests(r#"{"base": {"min": [0, 0, 0], "size": [1, 1, 1], "density": [0.5]}}"#));
    assert!(
        digests(deep).field != digests("").field
            && digests(deep).mesh == digests("").mesh
            && digests(dig).mesh != digests("").mesh
    );
}

#[test]
fn an_origin_off_the_chunk_corners_gives_the_same_answers() {
    let at = |x: i64, y: i64| {
        let log = format!(
            r#"{{"world": {{"terrain": "caves", "origin": [{x}, {y}, 0]}}}} {{"sphere": {{"at": [{x}.25, {y}, 0]}}}} "settle"
            {{"probe": {{"cell": [{x}, {y}, 1]}}}} {{"ray": {{"from": [{x}, {y}, 0], "dir": [1, -1, 0]}}}}"#
        );
        let report = passing(&log);
        let (probe, ray) = (&report.answers[0].answer, &report.answers[1].answer);
        (probe.density, ray.hit, ray.hex, report.digests.unwrap().field)
    };
    assert_eq!(at(0, 0), at(9223372036854775003, -77));
}

#[test]
fn what_would_exhaust_the_machine_is_an_error_that_names_its_line() {
    let tile = format!(r#"{{"tile": {{"hex": [0, 0], "height": 0, "label": "{}"}}}}"#, "x".repeat(1 << 20));
    let long_answers = tile + &r#"{"hex_ray": {"from": [0, 5, 0], "dir": [0, -1, 0]}}"#.repeat(300);
    let far_tiles = r#"{"tile": {"hex": [0, 1000000000000000], "height": 9}} {"hex_ray": {"from": [0, 5, 0], "dir": [0, 0, 1], "max": 1e18}}"#;
    for (log, cause) in [
        (r#"{"frame": {"delay": 1e18}}"#, "`delay`"),
        (r#"{"world": {"chunk": 2}} {"load": {"min": [0, 0, 0], "max": [399, 399, 399]}}"#, "MiB"),
        (r#"{"capsule": {"at": [0, 0, 0], "to": [2000000, 0, 0], "radius": 0.5, "falloff": 0.5}}"#, "work"),
        (far_tiles, "hexes"),
        (r#"{"world": {"chunk": 64}} {"load": {"min": [0, 99, 0], "max": [67108863, 99, 0]}}"#, "samples"),
        (&long_answers, "answers"),
    ] {
        let error =
            Replay::default().checks(&[]).run(Reader::new(format!("\n{log}").as_bytes(), "log")).unwrap_err();
        assert!(
            matches!(error, Error::At { line: 2, kind: ErrorKind::Limit(_), .. })
                && error.to_string().contains(cause),
            "{error}"
        );
    }
    let slow = redig::log::Frame::default().delay(65_536);
    assert_eq!(
        World::new(&Engine::reference(), Setup::default()).apply(&Op::Frame(slow)),
        Err(LimitError::Delay(65_536))
    );
}

#[test]
fn a_hit_on_the_border_of_two_tiles_is_the_lower_hex_s_from_any_direction() {
    let rays = (-6..=6).flat_map(|x| (-3..=3).map(move |z| (x, z))).map(|(x, z)| {
        let ray = format!(r#"{{"from": [{}, 7.5, {}], "dir": [{x}, -7, {z}]}}"#, 0.25 - f64::from(x), 4 - z);
        format!(
            r#"{{"hex_ray": {ray}}} {{"expect": {{"hex": [0, 0], "part": "top", "point": [0.25, 0.5, 4]}}}}"#
        )
    });
    let tiles = r#"{"tile": {"hex": [0, 0], "height": 0.5}} {"tile": {"hex": [0, 1], "height": 0.5}}"#;
    holds(&(tiles.to_owned() + &rays.collect::<String>()));
}

#[test]
fn a_long_hex_ray_is_not_walked_to_what_is_unloaded_or_below_it() {
    holds(&format!(
        r#"{ONE_CHUNK} {{"block": {{"cell": [1000000000, 8, 8], "solid": true}}}} "settle"
        {{"hex_ray": {{"from": [0, 50, 8], "dir": [1, 0, 0], "max": 1e18}}}} {{"expect": {{"hit": false}}}}
        {{"unload": {{"min": [999999990, 0, 0], "max": [1000000009, 9, 9]}}}}
        {{"hex_ray": {{"from": [0, 5, 8], "dir": [1, 0, 0], "max": 1e18}}}} {{"expect": {{"hit": false}}}}"#
    ));
}

#[test]
fn only_a_saw_may_fill_in_the_fields_of_a_miss() {
    let log = r#"{"ray": {"from": [0, 9, 0], "dir": [0, 1, 0]}} {"saw": {"hit": false, "distance": 5}}"#;
    assert!(replay(log).passed() && !replay(&log.replace("saw", "expect")).passed());
    assert_eq!(replay(&log.replace("[0, 1, 0]", "[0, 0, 0]")).violations[0].expected, "refused as invalid");
}

#[test]
fn a_strip_between_tiles_of_very_different_heights_is_hit() {
    for height in [1e3, 1e5, 1e7, 9e8] {
        // The strip rises from z = 3 to z = 5, so the ray meets it where start - 9t = height · (7t - 3) / 2.
        let (start, expected) = (height / 4.0, 3.5 * height / (7.0 * height + 18.0) * 131_f64.sqrt());
        holds(&format!(
            r#"{{"world": {{"terrain": "empty", "inset": 0.25}}}}
            {{"tile": {{"hex": [0, 0], "height": 0}}}} {{"tile": {{"hex": [0, 1], "height": {height}}}}}
            {{"hex_ray": {{"from": [0.6, {start}, 0], "dir": [1, -9, 7]}}}}
            {{"expect": {{"part": "edge", "distance": {expected}, "within": 1e-5}}}}"#
        ));
    }
}

#[test]
fn a_load_is_counted_with_its_list_and_a_ray_with_the_triangles_that_it_scans() {
    let load = |max: [i64; 3]| Op::Load(Region::new([0; 3], max));
    let thousand_chunks = |bytes: u64| {
        World::new(&Engine::reference().max_memory(bytes), Setup::default()).apply(&load([159; 3])).map(drop)
    };
    assert_eq!([1_152_000, 1_151_999].map(thousand_chunks), [Ok(()), Err(LimitError::Memory(1_151_999))]);

    // A ray costs 1,536 / 4 for the indices and 64 for the leaf, and earns 100. The chunk has left about 10,000.
    let mut world = World::new(&Engine::reference().max_work(100_000), Setup::default());
    [load([15; 3]), Op::Settle].iter().for_each(|op| drop(world.apply(op).unwrap()));
    let ray = Ray::new([8, 9, 8], [0.0, -1.0, 0.0]).into();
    let answered = (0..1000).take_while(|_| world.apply(&ray).is_ok()).count();
    assert!((255..262).contains(&answered), "{answered}");
}
