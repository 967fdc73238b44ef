//! Which check judges each invariant, for an engine in stages and for a whole one.

use super::context::Check;
use crate::{
    check::{
        Invariant,
        common::words::{DIRTY_CUBES, OWN_FIELD},
        engine, stages,
    },
    log::{Kind, Terrain},
    stage::{Declaration, Engine, Setup, Shows, Tolerance},
};

const ROUNDS_BY_PLACE: &str = "the engine declares a tolerance, so its rounding may depend on position";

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
        Invariant::Field => new::<stages::field::Field>(),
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
        Invariant::Translation if declared.tolerance != Tolerance::default() => Err(ROUNDS_BY_PLACE),
        Invariant::Translation => new::<stages::translation::Translation>(),
        Invariant::Determinism => new::<stages::determinism::Determinism>(),
        Invariant::NoCrash => new::<engine::no_crash::NoCrash>(),
        Invariant::Expect => new::<engine::expect::Expect>(),
        Invariant::Generation | Invariant::Streaming | Invariant::Durability | Invariant::Continuity => {
            Err("only for a whole engine")
        }
    }
}

fn of_whole(invariant: Invariant, declared: &Declaration, setup: &Setup) -> Choice {
    let (is_cubes, tolerance) = (setup.header().is_cubes(), declared.tolerance);
    match invariant {
        Invariant::RoundTrip | Invariant::Generation | Invariant::Durability if declared.own_field => {
            Err(OWN_FIELD)
        }
        Invariant::Field | Invariant::RoundTrip | Invariant::Generation | Invariant::Durability => {
            new::<engine::voxels::Voxels>()
        }
        Invariant::OrderIndependence => new::<engine::order_independence::OrderIndependence>(),
        Invariant::Refusal => new::<engine::refusal::Refusal>(),
        Invariant::Marking if is_cubes => Err(DIRTY_CUBES),
        Invariant::Marking if tolerance.density > 0.0 => {
            Err("the engine declares a density tolerance, so it may detect fewer changes")
        }
        Invariant::Marking if declared.needs_load => Err("the engine loads chunks only on request"),
        Invariant::Marking => new::<engine::marking::Marking>(),
        Invariant::NoLivelock if declared.workers => Err("the engine works on background threads or timers"),
        Invariant::NoLivelock | Invariant::Continuity if !declared.takes(Kind::Frame) => {
            Err("the engine has no `frame`")
        }
        Invariant::NoLivelock => new::<engine::no_livelock::NoLivelock>(),
        Invariant::Freshness => new::<engine::freshness::Freshness>(),
        Invariant::Seams => new::<engine::drawing::Seams>(),
        Invariant::Faces => new::<engine::drawing::Faces>(),
        Invariant::Continuity => new::<engine::continuity::Continuity>(),
        Invariant::Streaming => new::<engine::streaming::Streaming>(),
        Invariant::Culling => new::<engine::culling::Culling>(),
        Invariant::Picking if is_cubes => new::<engine::cube_picking::CubePicking>(),
        Invariant::Picking => new::<engine::picking::Picking>(),
        Invariant::HexPicking => new::<engine::hex_picking::HexPicking>(),
        Invariant::Translation if setup.header().terrain == Terrain::Own => {
            Err("the engine generates its own terrain")
        }
        Invariant::Translation if tolerance.density > 0.0 || tolerance.vertex > 0.0 => Err(ROUNDS_BY_PLACE),
        Invariant::Translation => new::<engine::translation::Translation>(),
        Invariant::Determinism => new::<engine::determinism::Determinism>(),
        Invariant::NoCrash => new::<engine::no_crash::NoCrash>(),
        Invariant::Expect => new::<engine::expect::Expect>(),
        Invariant::NearestFirst | Invariant::Pool | Invariant::BvhEnclosure | Invariant::ExtremeRegions => {
            Err("a whole engine does not expose its stages")
        }
    }
}

/// One check judges a whole engine's voxels, and blames a wrong one on any of these.
const OF_VOXELS: [Invariant; 4] =
    [Invariant::Field, Invariant::RoundTrip, Invariant::Generation, Invariant::Durability];

pub(crate) fn are_one_check(invariants: [Invariant; 2], engine: &Engine) -> bool {
    engine.whole.is_some() && invariants.iter().all(|invariant| OF_VOXELS.contains(invariant))
}

/// Whether its check starts other instances once the replay is over.
pub(crate) fn reruns(invariant: Invariant, engine: &Engine) -> bool {
    let of_whole = [Invariant::NoLivelock, Invariant::Freshness, Invariant::Streaming];
    invariant.reruns()
        || (engine.whole.is_some() && (of_whole.contains(&invariant) || OF_VOXELS.contains(&invariant)))
}

/// Whether its check has work left once the replay is over. `freshness` judges the digests then.
pub(crate) fn concludes(invariant: Invariant, engine: &Engine) -> bool {
    invariant == Invariant::Freshness || reruns(invariant, engine)
}

/// The call that a whole engine lacks, if its check needs that.
pub(crate) fn unseen(invariant: Invariant, shows: Shows) -> Option<&'static str> {
    use Invariant::*;
    let needs_meshes = [Seams, Faces, Continuity].contains(&invariant);
    if !shows.voxels
        && (needs_meshes || [NoLivelock, Freshness, Translation, Generation, Streaming].contains(&invariant))
    {
        Some("the whole engine has no `whole.read`")
    } else {
        (!shows.meshes && needs_meshes).then_some("the whole engine has no `whole.drawn`")
    }
}

/// Of two checks that trip on one event, the lower is the better account of the fault, and so runs first.
#[expect(clippy::wildcard_enum_match_arm, reason = "over invariants")]
pub(crate) fn precedence(invariant: Invariant, engine: &Engine) -> u8 {
    match invariant {
        _ if engine.whole.is_some() && OF_VOXELS.contains(&invariant) => 0,
        Invariant::Determinism | Invariant::RoundTrip | Invariant::Marking => 1,
        Invariant::ExtremeRegions => 2,
        Invariant::Freshness | Invariant::Streaming if engine.whole.is_some() => 2,
        _ => 3,
    }
}
