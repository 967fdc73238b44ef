//! The camera, the hex walk and the tiles as a library.

mod common;

use common::{logs, seeded};
use proptest::{prelude::*, sample::select};
use redig::{
    log::*,
    pipeline::{
        World,
        pick::{HexWalk, Projection, Tiling, surface_at},
    },
    space::{Cell, Hex, Position, Region},
    stage::{Candidate, Column, Engine, Setup},
};

const DOWN: [f64; 3] = [0.0, -1.0, 0.0];

fn hexes_within(reach: i64) -> impl Iterator<Item = Hex> {
    (-reach..=reach).flat_map(move |q| (-reach..=reach).map(move |r| Hex([q, r])))
}

/// Uneven, sloped tiles around the origin.
fn board(setup: &Setup) -> Vec<Column> {
    let column = |hex @ Hex([q, r]): Hex| {
        let mut column =
            Column::new(hex, setup.hexes().centre(hex).unwrap().plus([0, (q * 5 + r * 3) % 4, 0]));
        column.slope = [q as f64 / 8.0, r as f64 / -4.0];
        column
    };
    hexes_within(3).map(column).collect()
}

#[test]
fn each_depth_convention_maps_the_two_planes_as_it_says() {
    for (depth, ends) in
        [(Depth::ZeroToOne, [0.0, 1.0]), (Depth::NegOneToOne, [-1.0, 1.0]), (Depth::Reversed, [1.0, 0.0])]
    {
        let projection = Projection::new(&Camera::new([0; 3]).near(2.0).far(8.0).depth(depth)).unwrap();
        for (ahead, depth) in [(2.0, ends[0]), (8.0, ends[1]), (3.2, (ends[0] + ends[1]) / 2.0)] {
            assert!((projection.unproject([640.0, 360.0], depth).0[2].to_f64() + ahead).abs() < 1e-12);
            assert!((projection.project([0.0, 0.0, -ahead].into()).unwrap().1 - depth).abs() < 1e-12);
        }
        assert_eq!(projection.project([0, 0, 1].into()), None);
    }
}

#[test]
fn the_top_left_pixel_is_up_and_to_the_left_even_when_looking_along_up() {
    for (look, corner) in [
        ([0.0, 0.0, -1.0], [-2.0, 1.0, -1.0]),
        (DOWN, [-2.0, -1.0, -1.0]),
        ([0.0, 5.0, 0.0], [2.0, 1.0, -1.0]),
    ] {
        let camera = Camera::new([0; 3]).look(look).fov(90.0).size([200.0, 100.0]).near(1.0);
        let found = Projection::new(&camera).unwrap().unproject([0.0, 0.0], 0.0).minus(corner.into());
        assert!(found.iter().all(|axis| axis.abs() < 1e-12), "{look:?}");
    }
}

#[test]
fn walks_end_for_vertical_rays_along_edges_and_through_corners() {
    let hexes = Setup::new(Header::default().hex([3.0, 4.0])).unwrap().hexes();
    let walk = |from: [f64; 3], dir, max| {
        HexWalk::new(&hexes, &Ray::new(from, dir).max(max))
            .take(99)
            .map(|passage| passage.crossing.hex.0)
            .collect::<Vec<_>>()
    };
    assert_eq!(walk([2.0, 0.0, 0.0], DOWN, 1e300), [[0, 0]]);
    assert_eq!(walk([0.0, 0.0, 2.0], [1.0, 0.0, 0.0], 6.0), [[0, 0], [1, 0], [2, 0]]);
    assert_eq!(walk([0.0, 0.0, 0.0], [-1.0, 0.0, 0.0], 6.0), [[0, 0], [-1, 0], [-2, 1]]);
    assert_eq!(walk([0.0; 3], [0.0; 3], 6.0), [[0; 2]; 0]);
}

#[test]
fn a_corner_is_outlined_by_its_triangle_and_anything_else_by_its_hex() {
    let setup = Setup::new(Header::default().hex([3.0, 4.0]).inset(0.5)).unwrap();
    let (tiling, columns) = (
        Tiling::new(&setup),
        hexes_within(1).map(|hex| Column::new(hex, setup.hexes().centre(hex).unwrap())).collect::<Vec<_>>(),
    );
    let outline = |x: f64, z: f64| {
        let ray = Ray::new([x, 5.0, z], DOWN);
        let hit = tiling.cast(&ray, &columns).unwrap();
        let segments = tiling.outline(&ray, &hit, &columns, 2.0);
        let mut top: Vec<Position> =
            segments.concat().into_iter().filter(|end| end.0[1] == 0.into()).collect();
        top.sort();
        top.dedup();
        (hit.part, segments.len(), top)
    };
    let points =
        |points: &[[f64; 2]]| points.iter().map(|&[x, z]| [x, 0.0, z].into()).collect::<Vec<Position>>();
    assert_eq!(outline(2.0, 0.1), (Part::Corner, 9, points(&[[1.0, 0.0], [2.5, -1.0], [2.5, 1.0]])));
    let hex = points(&[[-1.0, 0.0], [-0.5, -1.0], [-0.5, 1.0], [0.5, -1.0], [0.5, 1.0], [1.0, 0.0]]);
    assert_eq!([outline(0.0, 0.0), outline(0.0, 1.5)], [(Part::Top, 18, hex.clone()), (Part::Edge, 18, hex)]);
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_pixel_s_ray_is_the_same_anywhere_and_projects_back(
        far_out in logs::edits().prop_map(|(world, _)| world.origin), look in logs::three(-1.0..1.0), pixel in [0.0..1280.0, 0.0..720.0], depth in 0.0..1.0,
    ) {
        let [here, there] = [Cell([0; 3]), far_out].map(|at| Projection::new(&Camera::new(at).look(look)).unwrap());
        let point = there.unproject(pixel, depth);
        prop_assert_eq!(point.minus(far_out.into()), here.unproject(pixel, depth).minus(Position::default()));
        let ([x, y], found) = there.project(point).unwrap();
        prop_assert!((x - pixel[0]).abs() < 1e-6 && (y - pixel[1]).abs() < 1e-6 && (found - depth).abs() < 1e-9);
    }

    #[test]
    fn passages_join_end_to_end_and_hold_their_middles(from in logs::three(prop_oneof![(-18..18).prop_map(|halves| f64::from(halves) / 2.0), -9.0..9.0]), dir in logs::three(-1.0..1.0)) {
        let (hexes, mut at) = (Setup::default().hexes(), Position::from(from));
        for passage in HexWalk::new(&hexes, &Ray::new(from, dir).max(60.0)) {
            prop_assert_eq!(passage.entry, at);
            at = passage.exit;
            let middle = passage.entry.plus(at.minus(passage.entry).map(|axis| axis / 2.0));
            prop_assert!(passage.crossing.exit - passage.crossing.enter < 1e-9 || hexes.hex_at(middle) == Some(passage.crossing.hex));
        }
        prop_assert!((at.minus(from.into()).iter().map(|axis| axis * axis).sum::<f64>().sqrt() - 60.0).abs() < 1e-9);
    }

    /// Quarters of a cell land on the rims, creases and corners of these hexes.
    #[test]
    fn no_ray_falls_between_tops_strips_and_corners(inset in select(vec![0.0, 0.25, 0.5, 0.9]), x in -16..16, z in -16..16, lean in -1..=1) {
        let setup = Setup::new(Header::default().hex([3.0, 4.0]).inset(inset)).unwrap();
        let ray = Ray::new([f64::from(x) / 4.0, 8.0, f64::from(z) / 4.0], [f64::from(lean) / 8.0, -1.0, 0.0]);
        let hit = Tiling::new(&setup).cast(&ray, &board(&setup)).unwrap();
        prop_assert!(hit.distance < 14.0 && (hit.part != Part::Side || inset == 0.0), "{hit:?}");
    }

    /// The driver gathers only the tiles near a clipped walk. Here every tile of the world is tried.
    #[test]
    fn a_hex_ray_equals_a_cast_against_all_tiles(
        inset in select(vec![0.0, 0.3]), edit in logs::edits().prop_filter_map("far out", |(world, edits)| (world.origin == Cell([0; 3])).then(|| edits[0])), from in logs::three(-40.0..40.0), to in logs::three(-9.0..9.0),
    ) {
        let setup = Setup::new(Header::default().chunk(8).terrain(Terrain::Hills).hex([3.0, 4.0]).inset(inset).autoload(false)).unwrap();
        let mut world = World::new(&Engine::reference(), setup.clone());
        [Op::Load(Region::new([-8; 3], [7; 3])), edit.into(), Op::Settle].iter().for_each(|op| drop(world.apply(op)));
        let meshes: Vec<_> = world.drawn().map(|(chunk, mesh)| Candidate::new(chunk, setup.grid().origin(chunk), mesh)).collect();
        let column = |hex| Some(Column::new(hex, surface_at(setup.hexes().centre(hex)?, meshes.iter().copied())?));
        let ray = Ray::new(from, [0, 1, 2].map(|axis| to[axis] - from[axis]));
        let right = Tiling::new(&setup).cast(&ray, &hexes_within(6).filter_map(column).collect::<Vec<_>>());
        let answer = world.apply(&Op::HexRay(ray)).unwrap();
        prop_assert_eq!(answer.hex.zip(answer.part), right.map(|hit| (hit.hex, hit.part)));
        prop_assert!(right.is_none_or(|hit| (hit.distance - answer.distance.unwrap()).abs() < 1e-9));
    }
}

#[test]
fn a_hex_that_only_ties_gets_the_exact_distance_of_its_neighbour() {
    let setup = Setup::default();
    let side = setup.hexes().spacing()[1] / 2.0;
    let columns = [0, 1].map(|r| Column::new(Hex([0, r]), setup.hexes().centre(Hex([0, r])).unwrap()));
    let ray = Ray::new([0.0, 10.0, side + 1e-11], [0.0, -1.0, 0.0]);
    let hit = Tiling::new(&setup).cast(&ray, &columns).unwrap();
    assert_eq!((hit.hex, hit.distance), (Hex([0, 0]), 10.0));
}
