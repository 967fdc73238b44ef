//! The kinds of surface. Each names its reference mesher, its marking rule and its oracle here, and nowhere else.

#[cfg(feature = "replay")]
use crate::oracle::surface::{self as oracle, Inspect};
use crate::{
    pipeline::{mark, mark_dual, mesher},
    stage::{Declaration, StandIns, Surface, calls::*},
};

pub(crate) struct SurfaceKind {
    pub stand_ins: StandIns,
    /// Judges a chunk's mesh against its samples.
    #[cfg(feature = "replay")]
    pub oracle: Inspect,
}

pub(crate) fn of(declared: &Declaration) -> SurfaceKind {
    let marching_cubes = match declared.halo {
        Some(0) => <dyn MesherCalls>::local(|_| mesher::Haloless::default()),
        _ => <dyn MesherCalls>::local(|_| mesher::MarchingCubes::default()),
    };
    match declared.surface {
        Surface::MarchingCubes => SurfaceKind {
            stand_ins: StandIns {
                mesher: marching_cubes,
                marker: <dyn MarkerCalls>::local(|setup| mark::ExactMarker::new(setup.grid())),
            },
            #[cfg(feature = "replay")]
            oracle: oracle::marching_cubes,
        },
        // An engine that declares this brings its own mesher.
        Surface::Dual => SurfaceKind {
            stand_ins: StandIns {
                mesher: marching_cubes,
                marker: <dyn MarkerCalls>::local(|setup| mark_dual::DualMarker(setup.grid())),
            },
            #[cfg(feature = "replay")]
            oracle: oracle::dual,
        },
    }
}
