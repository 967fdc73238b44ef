//! Random logs that crowd around chunk borders, exact zeros, lattice lines, bad numbers and the ends of i64.

use proptest::{prelude::*, sample::select, strategy::Union};
use redig::{
    log::*,
    space::{Aabb, Cell, Position, Region},
};

pub const WILD: &[f64] = &[
    f64::NAN,
    f64::INFINITY,
    f64::NEG_INFINITY,
    0.0,
    -0.0,
    -1.0,
    5e-324,
    1e-300,
    1e-15,
    1e-7,
    10_000.0,
    10_000.5,
    1e12,
    1e18,
    -1e19,
    2e21,
    1e30,
    -1e30,
    1e300,
    f64::MAX,
    f64::MIN,
];

/// Mostly `usual`, and now and then anything.
fn rarely_wild(usual: impl Strategy<Value = f64> + 'static) -> BoxedStrategy<f64> {
    prop_oneof![60 => usual, 1 => select(WILD)].boxed()
}

/// Whole numbers, halves, tenths and arbitrary ones from `low` to `high`.
pub fn number(low: i32, high: i32) -> BoxedStrategy<f64> {
    let steps = |per: i32| (low * per..=high * per).prop_map(move |step| f64::from(step) / f64::from(per));
    prop_oneof![4 => steps(1), 2 => steps(2), 1 => steps(10), 2 => f64::from(low)..f64::from(high)].boxed()
}

fn size(high: i32) -> BoxedStrategy<f64> {
    rarely_wild(number(0, high).prop_map(|size| if size > 0.0 { size } else { 1.0 }))
}

pub fn three<S: Strategy + Clone>(axis: S) -> impl Strategy<Value = [S::Value; 3]> + Clone {
    [axis.clone(), axis.clone(), axis]
}

pub fn origin() -> impl Strategy<Value = Cell> + Clone {
    let far = vec![
        1 << 24,
        -(1 << 31),
        16 << 32,
        (1 << 53) + 1,
        i64::MAX - 300,
        i64::MIN + 300,
        i64::MAX - 266,
        i64::MIN + 262,
    ];
    let axis = prop_oneof![3 => -20..20_i64, 3 => select(far), 1 => any::<i64>()];
    prop_oneof![Just([0; 3]), three(axis)].prop_map(Cell)
}

pub fn header() -> impl Strategy<Value = Header> {
    let terrain = select(vec![Terrain::Flat, Terrain::Flat, Terrain::Empty, Terrain::Hills, Terrain::Caves]);
    let height = prop_oneof![30 => number(-2, 2), 1 => select(vec![1e-9, -1e19, 1e300])];
    let spacing = select(vec![
        [7.0, 8.0],
        [3.0, 4.0],
        [1.0, 1.0],
        [1.5, 1.732_050_807_568_877_2],
        [1.0, 9.3],
        [4096.0, 2.0],
    ]);
    let shape = (select(vec![3, 4, 5, 8, 8, 16, 16]), terrain, height, 0..3_u64);
    (shape, origin(), prop::bool::weighted(0.8), spacing, select(vec![0.0, 0.0, 0.25, 0.1, 0.999])).prop_map(
        |((chunk, terrain, height, seed), origin, autoload, hex, inset)| {
            Header::default()
                .chunk(chunk)
                .terrain(terrain)
                .height(height)
                .seed(seed)
                .origin(origin)
                .autoload(autoload)
                .hex(hex)
                .inset(inset)
        },
    )
}

pub fn cell(origin: Cell) -> BoxedStrategy<Cell> {
    let near = [-9..=9_i64, -4..=4, -9..=9]
        .prop_map(move |offset| Cell([0, 1, 2].map(|axis| origin.0[axis].saturating_add(offset[axis]))));
    prop_oneof![60 => near, 1 => three(select(vec![i64::MIN, i64::MAX, i64::MAX - 257, i64::MIN + 257, 0])).prop_map(Cell)].boxed()
}

pub fn point(origin: Cell) -> BoxedStrategy<Position> {
    [number(-9, 9), number(-4, 6), number(-9, 9)]
        .map(rarely_wild)
        .prop_map(move |offset| Position::from(origin).plus(offset))
        .boxed()
}

pub fn direction() -> BoxedStrategy<[f64; 3]> {
    let lattice = three((-3..=3).prop_map(f64::from));
    let axes = select(vec![
        [0.0, -1.0, 0.0],
        [1.0, 0.0, 0.0],
        [-1.0, -0.0, 0.0],
        [0.0, 0.0, -1.0],
        [0.0, 1.0, 0.0],
        [7.0, -1.0, 12.0],
        [7.0, 0.0, 4.0],
    ]);
    prop_oneof![3 => axes, 3 => lattice, 3 => three(rarely_wild(-1.0..1.0))].boxed()
}

/// Small enough to replay quickly, unless refused.
pub fn edit(origin: Cell) -> BoxedStrategy<Edit> {
    let size =
        |high| size(high).prop_filter("large and legal", |size| *size != 10_000.0 && *size != 10_000.5);
    let strength = rarely_wild(prop_oneof![number(-12, 12), select(vec![-10.0, 10.0, 10_000.0, -10_000.0])]);
    let brush = (
        point(origin),
        size(4),
        strength,
        size(3),
        select(vec![Mode::Add, Mode::Add, Mode::Union, Mode::Subtract]),
    );
    prop_oneof![
        brush.clone().prop_map(|(at, radius, strength, falloff, mode)| Sphere::new(at)
            .radius(radius)
            .strength(strength)
            .falloff(falloff)
            .mode(mode)
            .into()),
        (brush.clone(), [size(3), size(3)]).prop_map(|((at, x, strength, falloff, mode), [y, z])| {
            Cuboid::new(at).half([x, y, z]).strength(strength).falloff(falloff).mode(mode).into()
        }),
        (brush, three(number(-5, 5)), any::<bool>()).prop_map(
            |((at, radius, strength, falloff, mode), to, moves)| {
                Capsule::new(at, if moves { at.plus(to) } else { at })
                    .radius(radius)
                    .strength(strength)
                    .falloff(falloff)
                    .mode(mode)
                    .into()
            }
        ),
        (cell(origin), any::<bool>()).prop_map(|(cell, solid)| Block::new(cell, solid).into()),
    ]
    .boxed()
}

pub fn base(origin: Cell) -> BoxedStrategy<Base> {
    let density = prop_oneof![200 => number(-3, 3), 60 => Just(0.0), 1 => select(WILD)];
    (cell(origin), three(1..=4_i64), prop::collection::vec(density, 64))
        .prop_map(|(min, size, density)| {
            Base::new(min, size, density[..usize::try_from(size.iter().product::<i64>()).unwrap()].to_vec())
        })
        .boxed()
}

pub fn region(origin: Cell) -> BoxedStrategy<Region> {
    let around = (cell(origin), -1..10_i64, 0..10_i64)
        .prop_map(|(cell, below, above)| Region::from(cell).grown(below, above));
    prop_oneof![8 => around, 2 => (cell(origin), cell(origin)).prop_map(|(min, max)| Region::new(min, max))]
        .boxed()
}

pub fn aabb(origin: Cell) -> BoxedStrategy<Aabb> {
    (point(origin), three(rarely_wild(number(0, 6))))
        .prop_map(|(min, extent)| Aabb::new(min, min.plus(extent)))
        .boxed()
}

pub fn ray(origin: Cell) -> BoxedStrategy<Ray> {
    let max = prop_oneof![Just(1000.0), size(20)];
    (point(origin), direction(), max).prop_map(|(from, dir, max)| Ray::new(from, dir).max(max)).boxed()
}

pub fn camera(origin: Cell) -> BoxedStrategy<Camera> {
    let up = prop_oneof![3 => Just([0.0, 1.0, 0.0]), 1 => direction()];
    let fov = rarely_wild(select(vec![60.0, 90.0, 1.0, 179.0]));
    let screen = prop_oneof![Just([1280.0, 720.0]), [size(900), size(900)]];
    let planes = (rarely_wild(select(vec![0.1, 1.0, 3.0])), rarely_wild(select(vec![1000.0, 4.0, 9.5])));
    let depth = select(vec![Depth::ZeroToOne, Depth::NegOneToOne, Depth::Reversed]);
    (point(origin), direction(), up, fov, screen, planes, depth)
        .prop_map(|(at, look, up, fov, size, (near, far), depth)| {
            Camera::new(at).look(look).up(up).fov(fov).size(size).near(near).far(far).depth(depth)
        })
        .boxed()
}

pub fn tile() -> BoxedStrategy<Tile> {
    let axis = prop_oneof![50 => -2..=2_i64, 1 => select(vec![i64::MIN, i64::MAX])];
    let slope = prop_oneof![Just([0.0; 2]), [number(-1, 1), number(-1, 1)].map(rarely_wild)];
    let plant = prop::option::weighted(0.3, (size(6), size(4)));
    (
        [axis.clone(), axis],
        prop_oneof![9 => rarely_wild(number(-4, 4)), 1 => select(vec![1e3, -1e5, 1e7, 9e8])],
        slope,
        plant,
    )
        .prop_map(|(hex, height, slope, plant)| {
            let tile = Tile::new(hex, height).slope(slope).label(&format!("{hex:?}"));
            plant.into_iter().fold(tile, |tile, (radius, height)| tile.plant(Plant::new(radius, height)))
        })
        .boxed()
}

/// The operation of that name.
pub fn op(name: &str, origin: Cell) -> BoxedStrategy<Op> {
    match name {
        "edit" => edit(origin).prop_map_into().boxed(),
        "base" => base(origin).prop_map_into().boxed(),
        "limits" => (0..5_u64, rarely_wild(number(0, 4)), rarely_wild(select(vec![0.0, 2.0, 216.0, 900.0])))
            .prop_map(|(edits, radius, volume)| {
                Limits::default().edits(edits).radius(radius).volume(volume).into()
            })
            .boxed(),
        "undo" => Just(Op::Undo).boxed(),
        "clear" => Just(Op::Clear).boxed(),
        "reopen" => Just(Op::Reopen).boxed(),
        "mark" => region(origin).prop_map(Op::Mark).boxed(),
        "load" => region(origin).prop_map(Op::Load).boxed(),
        "unload" => region(origin).prop_map(Op::Unload).boxed(),
        "camera" => camera(origin).prop_map_into().boxed(),
        "frame" => (
            select(vec![0, 1, 3, 8, u64::MAX]),
            select(vec![0, 0, 1, 4]),
            select(vec![0, 1, 700, 5000, 1_000_000, u64::MAX]),
        )
            .prop_map(|(chunks, delay, upload)| {
                Frame::default().chunks(chunks).delay(delay).upload(upload).into()
            })
            .boxed(),
        "settle" => Just(Op::Settle).boxed(),
        "probe" => cell(origin).prop_map(|cell| Probe::new(cell).into()).boxed(),
        "ray" => ray(origin).prop_map(Op::Ray).boxed(),
        "hex_ray" => ray(origin).prop_map(Op::HexRay).boxed(),
        "pick" => (
            prop_oneof![Just([640.0, 360.0]), [number(-9, 1300), number(0, 720)].map(rarely_wild)],
            select(vec![Target::Terrain, Target::Hex]),
        )
            .prop_map(|(pixel, target)| Pick::new(pixel).target(target).into())
            .boxed(),
        "leaf" => (0..9_i64, prop::option::weighted(0.9, aabb(origin)))
            .prop_map(|(key, bounds)| Leaf::new(key, bounds).into())
            .boxed(),
        "overlap" => aabb(origin).prop_map(Op::Overlap).boxed(),
        "cull" => Just(Op::Cull).boxed(),
        "tile" => tile().prop_map_into().boxed(),
        _ => panic!("no operation is called {name}"),
    }
}

/// Every name that `op` takes, the commoner ones more than once.
pub const ALL: &str = "edit edit edit edit base limits undo clear reopen mark load unload camera frame frame settle settle \
                       probe ray ray hex_ray pick leaf overlap cull tile";

/// A world, then one of each operation in `first`, then up to `most` of those in `names`.
pub fn log(first: &'static str, names: &'static str, most: usize) -> impl Strategy<Value = Vec<Op>> {
    header().prop_flat_map(move |header| {
        let ops =
            |names: &str| names.split_whitespace().map(|name| op(name, header.origin)).collect::<Vec<_>>();
        (ops(first), prop::collection::vec(Union::new(ops(names)), 1..=most))
            .prop_map(move |(first, rest)| [vec![header.clone().into()], first, rest].concat())
    })
}
