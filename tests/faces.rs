//! The reference mesher of cubes, and what `faces` says of a mesh that is changed after it.

mod common;

use common::seeded;
use proptest::prelude::*;
use redig::{
    Declaration, Engine, Kind, Replay,
    check::Invariant,
    log::{Header, Material, Reader, WorldSurface},
    pipeline::mesher::GreedyCubes,
    report,
    space::{Cell, Chunk},
    stage::{Mesh, Mesher, Samples, Setup, Surface},
};

type Change = fn(&mut Mesh);

struct Changed(GreedyCubes, Change);

impl Mesher for Changed {
    fn halo(&mut self) -> u8 {
        1
    }

    fn mesh(&mut self, chunk: Chunk, samples: &Samples) -> Mesh {
        let mut mesh = self.0.mesh(chunk, samples);
        if !mesh.is_empty() {
            self.1(&mut mesh);
        }
        mesh
    }
}

/// The first violation's code and message, for one cube of glass at [2, 3, 4].
fn judged(change: Change) -> Option<(&'static str, String)> {
    let log = r#"{"world": {"surface": "cubes", "terrain": "empty", "materials": [{"name": "stone"}, {"name": "glass"}]}}
        {"block": {"cell": [2, 3, 4], "material": "glass"}}"#;
    let declared = Declaration::default().surface(Surface::Cubes).any_material(true).ops(Kind::ALL);
    let engine = Engine::reference().with_mesher(move |setup| Changed(GreedyCubes::new(setup), change));
    let report =
        Replay::default().engine(engine.declare(declared)).run(Reader::new(log.as_bytes(), "log")).unwrap();
    assert!(report.checks[&Invariant::Faces].runs > 0, "{}", report::text(&report));
    report.violations.first().map(|found| (found.code.name(), found.message.clone()))
}

/// Adds a triangle of glass, in a mesh without normals or attributes.
fn add(mesh: &mut Mesh, corners: [[f32; 3]; 3]) {
    mesh.normals.clear();
    mesh.attributes.clear();
    let first = u32::try_from(mesh.positions.len()).unwrap();
    mesh.positions.extend(corners);
    mesh.material.extend([2; 3]);
    mesh.indices.extend(first..first + 3);
}

#[test]
fn what_is_left_free_passes() {
    let changes: [Change; 6] = [
        |_| {},
        |mesh| mesh.normals.clear(),
        |mesh| mesh.indices.rotate_left(9),
        |mesh| mesh.indices.chunks_mut(3).for_each(|triangle| triangle.rotate_left(1)),
        |mesh| mesh.positions[0][0] += 0.0005,
        |mesh| add(mesh, [[9.5; 3]; 3]),
    ];
    for (number, change) in changes.into_iter().enumerate() {
        assert_eq!(judged(change), None, "{number}");
    }
}

#[test]
fn each_clause_names_the_cell_and_the_side() {
    // The mesher draws -x first, and +z last.
    let changes: [(Change, &str, &str); 13] = [
        (|mesh| mesh.indices.truncate(30), "faces.missing", "the +z side of cell [2, 3, 4]"),
        (|mesh| mesh.indices.truncate(33), "faces.missing", "the +z side of cell [2, 3, 4]"),
        (|mesh| mesh.indices.extend_from_within(..3), "faces.doubled", "the -x side of cell [2, 3, 4]"),
        (|mesh| mesh.indices.copy_within(..3, 3), "faces.doubled", "the -x side of cell [2, 3, 4]"),
        (|mesh| mesh.indices[..6].reverse(), "faces.inside-out", "the -x side of cell [2, 3, 4]"),
        (|mesh| mesh.material[23] = 1, "faces.material", "the +z side of cell [2, 3, 4]"),
        (|mesh| mesh.normals[0] = [1.0, 0.0, 0.0], "faces.normal", "the -x side of cell [2, 3, 4]"),
        (
            |mesh| add(mesh, [[7.0, 7.0, 7.0], [8.0, 7.0, 7.0], [8.0, 8.0, 7.0]]),
            "faces.forbidden",
            "the +z side of cell [7, 7, 6]",
        ),
        (|mesh| mesh.positions[0][0] += 0.01, "faces.off-lattice", "chunk [0, 0, 0]"),
        (|mesh| mesh.positions[0][1] = f32::NAN, "faces.outside", "chunk [0, 0, 0]"),
        (|mesh| mesh.positions[0][1] = 17.0, "faces.outside", "chunk [0, 0, 0]"),
        (|mesh| mesh.indices[0] = 24, "faces.malformed", "index out of range"),
        (|mesh| mesh.material.clear(), "faces.malformed", "wrong length"),
    ];
    for (number, (change, code, place)) in changes.into_iter().enumerate() {
        let found = judged(change);
        assert!(
            found.as_ref().is_some_and(|found| found.0 == code && found.1.contains(place)),
            "{number}: {found:?}"
        );
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn occlusion_counts_the_opaque_cubes_around_a_vertex(numbers in prop::collection::vec(prop::sample::select(vec![0, 0, 0, 1, 1, 2]), 216)) {
        let materials = vec![Material::new("stone"), Material::new("glass").opaque(false)];
        let setup = Setup::new(Header::default().chunk(4).surface(WorldSurface::Cubes).materials(materials)).unwrap();
        let densities = numbers.iter().map(|number| f32::from(*number) - 0.5).collect();
        let samples = Samples::new(setup.samples(Chunk([0; 3]), 1), densities).unwrap().with_materials(numbers).unwrap();
        let mesh = GreedyCubes::new(&setup).mesh(Chunk([0; 3]), &samples);
        for (vertex, position) in mesh.positions.iter().enumerate() {
            // The cell before the face at this corner, and the way from it to the corner.
            let opposite = mesh.positions[vertex ^ 2];
            let out = [0, 1, 2].map(|axis| position[axis].total_cmp(&opposite[axis]) as i64);
            let front = Cell([0, 1, 2].map(|axis| {
                let plane = (0..=4).find(|plane| f32::from(*plane) == position[axis]).unwrap_or(-1_i8);
                i64::from(plane) - i64::from(out[axis] > 0 || mesh.normals[vertex][axis] < 0.0)
            }));
            let shades = |step: [i64; 3]| samples.material(Cell([0, 1, 2].map(|axis| front.0[axis] + step[axis]))) == Some(1);
            let sides = (0..3).filter(|axis| out[*axis] != 0).map(|axis| [0, 1, 2].map(|other| out[axis] * i64::from(other == axis)));
            let expected = match (sides.filter(|step| shades(*step)).count(), shades(out)) {
                (2, _) => 0.0,
                (1, true) => 1.0,
                (1, false) | (0, true) => 2.0,
                _ => 3.0,
            };
            prop_assert_eq!(mesh.attributes["ao"][vertex], expected);
        }
    }
}
