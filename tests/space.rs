//! Exact arithmetic, below zero and at both ends of i64.

mod common;

use common::{logs::three, seeded};
use proptest::{prelude::*, sample::select};
use redig::space::*;

fn coord(text: &str) -> Coord {
    text.parse().unwrap()
}

fn any_axis() -> impl Strategy<Value = i64> + Clone {
    prop_oneof![
        -70..70_i64,
        any::<i64>(),
        (0..70_i64).prop_map(|in_| i64::MIN + in_),
        (0..70_i64).prop_map(|in_| i64::MAX - in_)
    ]
}

#[test]
fn a_coordinate_keeps_every_digit() {
    for (text, cell, fraction) in [
        ("9223372036854775000.25", 9223372036854775000, 0.25),
        ("-9223372036854775807.75", i64::MIN, 0.25),
        ("-0.25", -1, 0.75),
        ("922337203685477500025e-2", 9223372036854775000, 0.25),
        ("0.0000000000000000000009007199254740993e37", 9007199254740993, 0.0),
        ("+12.", 12, 0.0),
        ("-0.0", 0, 0.0),
        ("1e-999999999999999999999", 0, 0.0),
    ] {
        assert_eq!((coord(text).cell(), coord(text).fraction()), (Some(cell), fraction), "{text}");
    }
    assert_eq!(coord("9223372036854775808").cell(), None);
    assert!(["", "1,5", "0x10", "1e", "--1"].iter().all(|text| text.parse::<Coord>().is_err()));
}

#[test]
fn digits_round_to_the_nearest_step_and_ties_to_even() {
    // 2^-53 and three times that, in full.
    assert_eq!(coord("0.00000000000000011102230246251565404236316680908203125").fixed(), Some(0));
    assert_eq!(coord("0.00000000000000011102230246251565404236316680908203126").fixed(), Some(1));
    assert_eq!(coord("0.00000000000000033306690738754696212708950042724609375").fixed(), Some(2));
    assert_eq!(coord("0.1").to_string(), "0.1");
}

#[test]
fn wild_coordinates_keep_their_value_and_their_order() {
    let ascending =
        ["nan", "-inf", "-1e300", "-2e21", "-1e21", "-1", "0", "1e21", "2e21", "1e30", "inf"].map(coord);
    assert!(ascending.is_sorted_by(|a, b| a < b));
    assert!(ascending.iter().all(|value| coord(&value.to_string()) == *value));
    assert_eq!(ascending.iter().filter(|value| !value.is_finite()).count(), 3);
    assert_eq!(coord("1e30").to_f64(), 1e30);
}

#[test]
fn a_region_over_the_whole_range_neither_wraps_nor_spins() {
    let (whole, grid) = (Region::new([i64::MIN; 3], [i64::MAX; 3]), Grid::new(3).unwrap());
    assert_eq!((whole.extent(), whole.volume(), grid.count(whole)), ([1 << 64; 3], u128::MAX, u128::MAX));
    assert_eq!(whole.grown(9, 9), whole);
    for axis in 0..3 {
        let mut inverted = whole;
        (inverted.min.0[axis], inverted.max.0[axis]) = (1, 0);
        assert_eq!((inverted.volume(), inverted.cells().count(), grid.chunks(inverted).count()), (0, 0, 0));
    }
}

#[test]
fn the_world_ends_256_cells_inside_i64() {
    let inside =
        [i64::MIN + 255, i64::MIN + 256, i64::MAX - 256, i64::MAX - 255].map(|y| Cell([0, y, 0]).in_world());
    assert_eq!(inside, [false, true, true, false]);
}

#[test]
fn hex_ties_go_to_the_lowest_x_and_then_z() {
    let hexes = HexGrid::new(Cell([0; 3]), [3.0, 4.0]).unwrap();
    for ([x, z], hex) in [
        ([0.0, 2.0], [0, 0]),
        ([0.0, -2.0], [0, -1]),
        ([2.0, 0.0], [0, 0]),
        ([-2.0, 0.0], [-1, 0]),
        ([1.5, 1.0], [0, 0]),
    ] {
        assert_eq!(hexes.hex_at([x, 0.0, z].into()), Some(Hex(hex)), "{x} {z}");
    }
}

#[test]
fn a_hex_past_i64_is_none() {
    let hexes = HexGrid::new(Cell([i64::MIN, 0, 0]), [1.0, 1.0]).unwrap();
    assert_eq!(hexes.hex_at([-2, 0, 0].into()), Some(Hex([i64::MAX - 1, -(i64::MAX / 2)])));
    assert_eq!(hexes.hex_at([2, 0, 0].into()), None);
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn a_coordinate_reads_back_as_printed(cell in any_axis(), fraction in 0..1_i128 << 52) {
        let value = Coord::from_fixed((i128::from(cell) << 52) + fraction);
        prop_assert_eq!(coord(&value.to_string()), value);
        prop_assert_eq!(value.minus(cell.into()), value.fraction());
    }

    #[test]
    fn a_cell_lies_in_its_chunk(cell in three(any_axis()).prop_map(Cell), size in 2..=64_u32) {
        let grid = Grid::new(size).unwrap();
        let chunk = grid.chunk_of(cell);
        prop_assert!(grid.cells(chunk).contains(cell));
        for axis in 0..3 {
            prop_assert!((0..i128::from(size)).contains(&(i128::from(cell.0[axis]) - i128::from(chunk.0[axis]) * i128::from(size))));
        }
    }

    #[test]
    fn a_region_has_the_chunks_of_its_cells(min in three(any_axis()).prop_map(Cell), span in -1..7_i64, size in 2..6_u32) {
        let (region, grid) = (Region::from(min).grown(0, span), Grid::new(size).unwrap());
        let chunks: std::collections::BTreeSet<_> = region.cells().map(|cell| grid.chunk_of(cell)).collect();
        prop_assert_eq!(grid.count(region), chunks.len() as u128);
        prop_assert!(grid.chunks(region).eq(chunks));
        prop_assert!(region.cells().enumerate().all(|(at, cell)| region.index(cell) == at));
    }

    #[test]
    fn a_hex_holds_its_centre_and_nearly_its_corners(
        origin in three(any_axis()).prop_map(Cell),
        hex in [-1_i64 << 50..1 << 50, -1_i64 << 50..1 << 50].prop_map(Hex),
        spacing in [select(vec![1.0, 7.0, 4096.0, 1.1]), select(vec![1.0, 8.0, 4096.0, 2.7])],
    ) {
        let hexes = HexGrid::new(origin, spacing).unwrap();
        let centre = hexes.centre(hex).unwrap();
        for [x, z] in hexes.corners() {
            prop_assert_eq!(hexes.hex_at(centre.plus([x * 0.999_999, 0.0, z * 0.999_999])), Some(hex));
            prop_assert_ne!(hexes.hex_at(centre.plus([x * 1.000_001, 0.0, z * 1.000_001])), Some(hex));
        }
    }
}

#[test]
fn a_difference_rounds_once_at_every_size() {
    for bits in 0..120 {
        for tail in [-1, 0, 1, 3, (1 << 51) + 1, 0x5555_5555_5555_5555] {
            for fixed in
                [(1_i128 << bits) + tail, (3 << bits >> 1) - tail].into_iter().flat_map(|at| [at, -at])
            {
                let nearest = fixed as f64 / (1_u64 << 52) as f64;
                assert_eq!(Coord::from_fixed(fixed).minus(0.into()).to_bits(), nearest.to_bits(), "{fixed}");
            }
        }
    }
}
