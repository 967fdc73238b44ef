//! Which check judges each invariant, for an engine in stages and for a whole one.

use super::context::Check;
use crate::{
    check::{
        Invariant,
        common::words::{DIRTY_CUBES, OWN_FIELD},
        engine, stages,
    },
    log::{Kind, Terrain},
    stage::{Declaration, Engine, Setup, Tolerance},
};

/// A check, or why none applies.
type Choice = Result<Box<dyn Check>, &'static str>;

fn new<T: Check + Default + 'static>() -> Choice {
    Ok(Box::new(T::default()))
}

pub(crate) fn check(invariant: Invariant, engine: &Engine, setup: &Setup) -> Choice {
    let declared = engine.declaration();
    if invariant == Invariant::Field && declared.own_field {
        Err(OWN_FIELD)
    } else if engine.whole.is_some() {
        of_whole(invariant, declared, setup)
    } else {
        of_stages(invariant, declared)
    }
}

fn of_stages(invariant: Invariant, declared: &Declaration) -> Choice {
    match invariant {
        Invariant::Field => new::<engine::field::Field>(),
        Invariant::OrderIndependence => new::<stages::order_independence::OrderIndependence>(),
        Invariant::Refusal => new::<stages::refusal::Refusal>(),
        Invariant::RoundTrip => new::<stages::round_trip::RoundTrip>(),
        Invariant::Marking => new::<stages::marking::Marking>(),
        Invariant::NoLivelock => new::<stages::no_livelock::NoLivelock>(),
        Invariant::NearestFirst => new::<stages::nearest_first::NearestFirst>(),
        Invariant::Freshness => new::<stages::freshness::Freshness>(),
        Invariant::Seams => new::<stages::seams::Seams>(),
        Invariant::Faces => new::<stages::faces::Faces>(),
        Invariant::Pool => new::<stages::pool::Pool>(),
        Invariant::BvhEnclosure => new::<stages::bvh_enclosure::BvhEnclosure>(),
        Invariant::Culling => new::<stages::culling::Culling>(),
        Invariant::Picking => new::<stages::picking::Picking>(),
        Invariant::HexPicking => new::<stages::hex_picking::HexPicking>(),
        Invariant::ExtremeRegions => new::<stages::extreme_regions::ExtremeRegions>(),
        Invariant::Translation if declared.tolerance != Tolerance::default() => {
            Err("the engine declares a tolerance, so its rounding may depend on the place")
        }
        Invariant::Translation => new::<stages::translation::Translation>(),
        Invariant::Determinism => new::<stages::determinism::Determinism>(),
        Invariant::NoCrash => new::<engine::no_crash::NoCrash>(),
        Invariant::Expect => new::<engine::expect::Expect>(),
    }
}

fn of_whole(invariant: Invariant, declared: &Declaration, setup: &Setup) -> Choice {
    // These hold the engine to the reference's field.
    let by_the_field = |check: Choice| match setup.header().terrain {
        _ if declared.own_field => Err(OWN_FIELD),
        _ if setup.palette().materials().iter().any(|material| material.moves) => {
            Err("a material moves by itself")
        }
        Terrain::Flat | Terrain::Empty => check,
        Terrain::Hills | Terrain::Caves => Err("the noise of this terrain is the engine's own"),
    };
    match invariant {
        Invariant::Field => by_the_field(new::<engine::field::Field>()),
        Invariant::OrderIndependence if declared.ops.contains(&Kind::Probe) => {
            new::<engine::order_independence::OrderIndependence>()
        }
        Invariant::OrderIndependence => Err("the engine is whole, and has no `probe`"),
        Invariant::Refusal => new::<engine::refusal::Refusal>(),
        Invariant::Marking if setup.header().is_cubes() => Err(DIRTY_CUBES),
        Invariant::Marking if declared.tolerance.density > 0.0 => {
            Err("the engine's densities are coarser, so it may see fewer changes")
        }
        Invariant::Marking => by_the_field(new::<engine::marking::Marking>()),
        Invariant::Culling => by_the_field(new::<engine::culling::Culling>()),
        Invariant::Picking if setup.header().is_cubes() => {
            by_the_field(new::<engine::cube_picking::CubePicking>())
        }
        Invariant::Picking => by_the_field(new::<engine::picking::Picking>()),
        Invariant::HexPicking => by_the_field(new::<engine::hex_picking::HexPicking>()),
        Invariant::Determinism => new::<engine::determinism::Determinism>(),
        Invariant::NoCrash => new::<engine::no_crash::NoCrash>(),
        Invariant::Expect => new::<engine::expect::Expect>(),
        Invariant::RoundTrip
        | Invariant::NoLivelock
        | Invariant::NearestFirst
        | Invariant::Freshness
        | Invariant::Seams
        | Invariant::Faces
        | Invariant::Pool
        | Invariant::BvhEnclosure
        | Invariant::ExtremeRegions
        | Invariant::Translation => Err("the engine is whole, so its stages are not seen"),
    }
}

/// Of two checks that trip on one event, the lower is the better account of the fault, and so runs first.
#[expect(clippy::wildcard_enum_match_arm, reason = "over invariants")]
pub(crate) fn precedence(invariant: Invariant) -> u8 {
    match invariant {
        Invariant::Determinism | Invariant::RoundTrip | Invariant::Marking => 0,
        Invariant::ExtremeRegions => 1,
        _ => 2,
    }
}
