//! The findings in old versions of isomesh, through its own API.

use std::panic::catch_unwind;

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
