//! The kinds of surface. Each names its reference mesher, its marking rule and its oracle here, and nowhere else.

use std::sync::Arc;

#[cfg(feature = "replay")]
use crate::oracle::surface::{self as oracle, Inspect};
use crate::{
    pipeline::{mark, mesher},
    stage::{Declaration, Setup, StandIns, Surface, calls::*},
};

pub(crate) struct SurfaceKind {
    pub stand_ins: StandIns,
    /// Judges a smooth chunk's mesh against its samples. Cubes have a check of their own, `faces`.
    #[cfg(feature = "replay")]
    pub oracle: Inspect,
}

/// The declaration decides the kind of a smooth world. A world of cubes has only one.
pub(crate) fn of(declared: &Declaration) -> SurfaceKind {
    let mut kind = smooth(declared);
    let cubes = cubes(declared);
    kind.stand_ins.mesher = by_world(kind.stand_ins.mesher, cubes.mesher);
    kind.stand_ins.marker = by_world(kind.stand_ins.marker, cubes.marker);
    kind
}

fn by_world<T: ?Sized + 'static>(smooth: Factory<T>, cubes: Factory<T>) -> Factory<T> {
    Arc::new(move |setup| if setup.header().is_cubes() { cubes(setup) } else { smooth(setup) })
}

fn smooth(declared: &Declaration) -> SurfaceKind {
    let marching_cubes = match declared.halo {
        Some(0) => <dyn MesherCalls>::local(|_| mesher::Haloless::default()),
        _ => <dyn MesherCalls>::local(|_| mesher::MarchingCubes::default()),
    };
    match declared.surface {
        Surface::MarchingCubes | Surface::Cubes | Surface::Any | Surface::Smooth => SurfaceKind {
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
                marker: <dyn MarkerCalls>::local(|setup| mark::DualMarker(setup.grid())),
            },
            #[cfg(feature = "replay")]
            oracle: oracle::dual,
        },
    }
}

fn cubes(&Declaration { halo, occlusion, .. }: &Declaration) -> StandIns {
    let mesher = move |setup: &Setup| {
        let mesher = mesher::GreedyCubes::new(setup).occlusion(occlusion);
        if halo == Some(0) { mesher.without_halo() } else { mesher }
    };
    StandIns {
        mesher: <dyn MesherCalls>::local(mesher),
        marker: <dyn MarkerCalls>::local(|setup| mark::CubeMarker::new(setup.grid())),
    }
}
