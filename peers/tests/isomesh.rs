//! The findings in isomesh, through its own API.

use std::{cell::RefCell, panic::catch_unwind};

use isomesh::{
    MeshBuffer, RuntimeShape3,
    chunk::{
        ChunkId, ChunkLayout,
        dirty::{DirtySet, mark_edit},
    },
    construct::SampledField,
    marching_cubes::MarchingCubes,
};

/// A closure as a field of any of the versions, with their default gradient.
struct Field<F>(F);

macro_rules! implement_sdf {
    ($($isomesh:ident)*) => {$(
        impl<F: Fn([f64; 3]) -> f64> $isomesh::Sdf for Field<F> {
            type Scalar = f64;

            fn sample(&self, point: [f64; 3]) -> f64 {
                self.0(point)
            }
        }
    )*};
}

implement_sdf!(isomesh isomesh_4 isomesh_6);

fn ground(height: f64) -> Field<impl Fn([f64; 3]) -> f64> {
    Field(move |[_, y, _]: [f64; 3]| y - height)
}

/// Raises the ground over a region, with chunk [0, 0, 0] queued or not. Gives the result and the queue's length.
macro_rules! mark {
    ($isomesh:ident, $min:expr, $max:expr, queued: $queued:expr, rise: $rise:expr) => {{
        use $isomesh::chunk::{ChunkId, ChunkLayout, dirty};
        let (layout, mut queue) = (ChunkLayout::new(16, 1.0, [0.0; 3]).unwrap(), dirty::DirtySet::new());
        if $queued {
            queue.insert(ChunkId::new([0; 3]));
        }
        (dirty::mark_edit(&layout, &ground(0.25), &ground(0.25 + $rise), $min, $max, &mut queue), queue.len())
    }};
}

fn layout() -> ChunkLayout<f64> {
    ChunkLayout::new(16, 1.0, [0.0; 3]).unwrap()
}

fn mesh(field: &impl isomesh::Sdf<Scalar = f64>, samples: u32) -> MeshBuffer<f64> {
    let (shape, mut mesh) = (RuntimeShape3::new([samples; 3]).unwrap(), MeshBuffer::new());
    MarchingCubes::new().extract(field, &shape, [0.0; 3], 1.0, &mut mesh).unwrap();
    mesh
}

#[test]
#[cfg_attr(debug_assertions, should_panic = "overflow")]
fn version_4_marks_nothing_in_a_whole_range_region() {
    let (min, max) = ([i64::MIN; 3], [i64::MAX; 3]);
    assert!(mark!(isomesh_6, min, max, queued: false, rise: 0.5).0.is_err());
    assert!(mark!(isomesh, min, max, queued: false, rise: 0.5).0.is_err());
    assert_eq!(mark!(isomesh_4, [0; 3], [0; 3], queued: false, rise: 0.5).1, 1);
    assert_eq!(mark!(isomesh_4, min, max, queued: false, rise: 0.5).1, 0);
}

#[test]
fn version_4_panics_on_other_huge_regions() {
    let max = [(1 << 61) - 2, 0, 0];
    assert!(catch_unwind(|| mark!(isomesh_4, [0; 3], max, queued: false, rise: 0.5)).is_err());
    assert!(mark!(isomesh_6, [0; 3], max, queued: false, rise: 0.5).0.is_err());
}

#[test]
fn version_6_counts_a_queued_chunk_that_did_not_change() {
    let report = mark!(isomesh_6, [0; 3], [0; 3], queued: true, rise: 0.0).0.unwrap();
    assert_eq!((report.value_changed_cells, report.dirty_chunks), (0, 1));
    assert_eq!(mark!(isomesh, [0; 3], [0; 3], queued: true, rise: 0.0).0.unwrap().dirty_chunks, 0);
}

#[test]
fn an_edit_past_the_i32_lattice_dirties_the_chunk_at_the_origin() {
    let (cell, mut dirty) = ([16 << 32, 0, 0], DirtySet::new());
    mark_edit(&layout(), &ground(0.25), &ground(0.75), cell, cell, &mut dirty).unwrap();
    assert_eq!(Vec::from_iter(dirty.iter()), [ChunkId::new([0; 3])]);
    // The crate's other way from a place to its chunk saturates.
    assert_eq!(layout().chunk_of(layout().world_of_sample(cell)), ChunkId::new([i32::MAX, 0, 0]));
}

#[test]
#[cfg_attr(debug_assertions, should_panic = "overflow")]
fn the_last_cell_is_sampled_at_the_other_end_of_the_world() {
    let asked = RefCell::new(Vec::new());
    let spy = Field(|[x, ..]: [f64; 3]| {
        asked.borrow_mut().push(x);
        1.0
    });
    let cell = layout().cell_of([1e30, 0.0, 0.0]);
    mark_edit(&layout(), &spy, &ground(0.5), cell, cell, &mut DirtySet::new()).unwrap();
    assert_eq!(asked.borrow()[..2], [i64::MAX as f64, i64::MIN as f64]);
}

#[test]
fn a_chunk_whose_normals_change_is_not_marked() {
    let shape = RuntimeShape3::new([33; 3]).unwrap();
    let before: Vec<f64> = (0..33 * 33 * 33).map(|index| f64::from(index / 33 % 33) - 0.5).collect();
    let mut after = before.clone();
    // A block on the ground, one sample past the first chunk's face.
    after[17 + 33 * (1 + 33 * 5)] = -8.0;
    let [before, after] =
        [&before, &after].map(|values| SampledField::new(values, &shape, [0.0; 3], 1.0).unwrap());

    let mut dirty = DirtySet::new();
    mark_edit(&layout(), &before, &after, [0; 3], [31; 3], &mut dirty).unwrap();
    assert_eq!(Vec::from_iter(dirty.iter()), [ChunkId::new([1, 0, 0])]);

    let [before, after] = [before, after].map(|field| mesh(&field, 17));
    assert_eq!(before.positions, after.positions);
    let vertex = before.positions.iter().position(|vertex| *vertex == [16.0, 0.5, 5.0]).unwrap();
    assert_eq!(before.normals[vertex], [0.0, 1.0, 0.0]);
    // The cosine of 75° is 0.2588.
    assert!(after.normals[vertex][1] < 0.25);
}

#[test]
#[cfg_attr(debug_assertions, should_panic = "zero gradient")]
fn a_vertex_beside_samples_of_zero_gets_a_nan_normal() {
    let (shape, mut values) = (RuntimeShape3::new([3; 3]).unwrap(), [0.0; 27]);
    values[0] = -1.0;
    let mesh = mesh(&SampledField::new(&values, &shape, [0.0; 3], 1.0).unwrap(), 3);
    assert_eq!(mesh.triangle_count(), 1);
    assert!(mesh.normals.as_flattened().iter().all(|axis| axis.is_nan()));
}
