//! Every way of making normals passes, and normals that are plainly wrong do not.

mod common;

use redig::{
    campaign::{Campaign, Summary},
    check::Invariant,
    log::Ray,
    pipeline::{mesher::MarchingCubes, pick},
    report,
    space::{Cell, Chunk},
    stage::*,
};

type Vector = [f32; 3];

fn unit(vector: Vector) -> Vector {
    let length = vector.iter().map(|axis| axis * axis).sum::<f32>().sqrt();
    if length > 1e-15 { vector.map(|axis| axis / length) } else { [0.0, 1.0, 0.0] }
}

fn front([a, b, c]: [Vector; 3]) -> Vector {
    let side = |to: Vector, axis: usize| to[axis % 3] - a[axis % 3];
    [0, 1, 2].map(|k| side(b, k + 1) * side(c, k + 2) - side(b, k + 2) * side(c, k + 1))
}

/// The reference's triangles, with other normals.
#[derive(Clone, Copy)]
struct Shaded(fn(&mut Mesh, &Samples));

impl Mesher for Shaded {
    fn halo(&mut self) -> u8 {
        1
    }

    fn mesh(&mut self, chunk: Chunk, samples: &Samples) -> Mesh {
        let mut mesh = MarchingCubes::default().mesh(chunk, samples);
        self.0(&mut mesh, samples);
        mesh
    }
}

fn flat(mesh: &mut Mesh, _: &Samples) {
    let positions = Vec::from_iter(mesh.triangles().flatten());
    let normals = mesh.triangles().flat_map(|triangle| [unit(front(triangle)); 3]).collect();
    *mesh = Mesh::new(positions, normals, (0..).take(mesh.indices.len()).collect());
}

/// As a game engine's "recalculate normals" does, which knows nothing of the next chunk.
fn of_own_triangles(mesh: &mut Mesh, _: &Samples) {
    let mut sums = vec![[0.0; 3]; mesh.positions.len()];
    for (corners, triangle) in mesh.indices.chunks(3).zip(mesh.triangles()) {
        for corner in corners {
            sums[*corner as usize] = [0, 1, 2].map(|k| sums[*corner as usize][k] + front(triangle)[k]);
        }
    }
    mesh.normals = sums.into_iter().map(unit).collect();
}

/// Central differences at the nearest sample, which read no further than `reach` past the chunk.
fn at_nearest_sample(mesh: &mut Mesh, samples: &Samples, reach: i64) {
    let (corner, size) = (samples.region().min.0, samples.extent()[0] as i64 - 3);
    let density = |at: [i64; 3]| {
        samples.get(Cell([0, 1, 2].map(|k| corner[k] + 1 + at[k].clamp(-reach, size + reach)))).unwrap()
    };
    for (normal, position) in mesh.normals.iter_mut().zip(&mesh.positions) {
        #[allow(clippy::cast_possible_truncation)]
        let at = position.map(|axis| axis.round() as i64);
        let beside = |axis: usize, by: i64| density([0, 1, 2].map(|k| at[k] + by * i64::from(k == axis)));
        *normal = unit([0, 1, 2].map(|axis| beside(axis, -1) - beside(axis, 1)));
    }
}

fn each(mesh: &mut Mesh, change: fn(Vector) -> Vector) {
    mesh.normals.iter_mut().for_each(|normal| *normal = unit(change(*normal)));
}

fn campaign(engine: Engine, check: Invariant, runs: u64) -> Summary {
    let engine = engine.declare(Declaration::default());
    Campaign::default().engine(move || engine.clone()).checks(&[check]).seed(1).runs(runs).run()
}

#[track_caller]
fn passes(summary: &Summary) {
    let found = summary.findings.first().map(|found| report::reproducer(&found.shrunk, "found"));
    assert!(summary.passed(), "{}", found.unwrap_or_default());
}

fn code(summary: &Summary) -> Option<&'static str> {
    summary.findings.first().map(|found| found.shrunk.violation.code.name())
}

fn shaded(shade: fn(&mut Mesh, &Samples)) -> Summary {
    campaign(Engine::reference().with_mesher(move |_| Shaded(shade)), Invariant::Seams, 200)
}

#[test]
fn a_mesher_may_shade_in_any_way() {
    passes(&shaded(flat));
    passes(&shaded(|mesh, samples| at_nearest_sample(mesh, samples, 1)));
    passes(&shaded(|mesh, _| each(mesh, |normal| normal.map(|axis| (axis * 127.0).round()))));
}

#[test]
fn placeholders_are_not_judged_and_the_summary_says_so() {
    let summary = shaded(|mesh, _| mesh.normals.fill([0.0, 1.0, 0.0]));
    passes(&summary);
    assert!(summary.sampled[&Invariant::Seams].keys().any(|how| how.contains("placeholders")));
}

#[test]
fn wrong_normals_are_found() {
    assert_eq!(
        code(&shaded(|mesh, _| each(mesh, |normal| normal.map(|axis| -axis)))),
        Some("seams.normal-side")
    );
    let changes: [fn(&mut Mesh, &Samples); 3] = [
        |mesh, _| each(mesh, |[x, y, z]| [z, y, x]),
        |mesh, _| each(mesh, |[x, y, z]| [x, y, -z]),
        |mesh, _| mesh.normals.reverse(),
    ];
    for change in changes {
        let found = code(&shaded(change));
        assert!(matches!(found, Some("seams.normal" | "seams.normal-side" | "seams.light")), "{found:?}");
    }
}

#[test]
fn a_seam_of_light_is_found() {
    assert_eq!(code(&shaded(of_own_triangles)), Some("seams.light"));
    assert_eq!(code(&shaded(|mesh, samples| at_nearest_sample(mesh, samples, 0))), Some("seams.light"));
}

/// The reference's hit, with a normal made from its own and from those of the nearest vertex.
struct Aimed(fn([f64; 3], [f64; 3]) -> [f64; 3]);

impl Picker for Aimed {
    fn cast(&mut self, ray: &Ray, candidates: &[Candidate]) -> Option<Hit> {
        let mut hit = pick::cast(ray, candidates)?;
        let drawn = candidates.iter().find(|drawn| drawn.chunk == hit.chunk).unwrap();
        let point = hit.point.minus(drawn.origin.into());
        let is_hit = |triangle: &[Vector; 3]| {
            let along = unit(front(*triangle)).map(f64::from);
            let within = |k: usize| {
                let values = triangle.map(|corner| f64::from(corner[k]));
                values.iter().any(|value| *value <= point[k] + 1e-6)
                    && values.iter().any(|value| *value >= point[k] - 1e-6)
            };
            (0..3).all(|k| (along[k] - hit.normal[k]).abs() < 1e-6 && within(k))
        };
        let own =
            drawn.mesh.indices.chunks(3).zip(drawn.mesh.triangles()).filter(|(_, triangle)| is_hit(triangle));
        let mean = match Vec::from_iter(own)[..] {
            [(corners, _)] => [0, 1, 2]
                .map(|k| corners.iter().map(|at| f64::from(drawn.mesh.normals[*at as usize][k])).sum()),
            _ => hit.normal,
        };
        let normal = self.0(hit.normal, mean);
        let length = normal.iter().map(|axis| axis * axis).sum::<f64>().sqrt();
        hit.normal = normal.map(|axis| axis / length);
        Some(hit)
    }
}

#[test]
fn a_hit_s_normal_is_its_triangle_s_or_lies_among_those_of_its_vertices() {
    let aimed = |aim| campaign(Engine::reference().with_picker(move |_| Aimed(aim)), Invariant::Picking, 300);
    passes(&aimed(|own, _| own.map(|axis| (axis * 127.0).round())));
    passes(&aimed(|own, mean| if (0..3).map(|k| own[k] * mean[k]).sum::<f64>() > 0.01 { mean } else { own }));
    let snapped = aimed(|own, _| {
        let longest = own.iter().fold(0.0, |most: f64, axis| most.max(axis.abs()));
        own.map(|axis| if axis.abs() == longest { axis } else { 0.0 })
    });
    assert_eq!(code(&snapped), Some("picking.normal"));
}
