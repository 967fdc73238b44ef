//! The finding in hexx, through its own API. Each test passes while it stands.

use hexx::{Hex, hex};

/// A line along the x axis, as steps from its start.
fn row(start: i32, length: i32) -> Vec<i32> {
    Vec::from_iter(hex(start, 0).line_to(hex(start + length, 0)).map(|hex| hex.x - start))
}

#[test]
fn a_far_line_repeats_one_hex_and_skips_the_next() {
    assert_eq!(row(1000, 6), [0, 1, 2, 3, 4, 5, 6]);
    assert_eq!(row((1 << 23) + 1, 6), [0, 1, 1, 3, 4, 5, 6]);
}

#[test]
fn a_further_line_does_not_hold_its_own_start() {
    let start = hex((1 << 24) + 1, 0);
    assert_eq!(Vec::from_iter(start.line_to(start)), [start - Hex::X]);
}

#[test]
fn a_slanted_line_has_a_gap_much_nearer() {
    let (start, step) = (hex(259_495, -203_397), hex(-85, 1));
    let widest = |start: Hex| {
        Vec::from_iter(start.line_to(start + step)).windows(2).map(|pair| pair[0].distance_to(pair[1])).max()
    };
    assert_eq!([widest(Hex::ZERO), widest(start)], [Some(1), Some(2)]);
}
