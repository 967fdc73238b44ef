//! Proptest strategies, which choose as [`Generator::log`] does.
//!
//! ```
//! use proptest::prelude::*;
//! use redig::{generate::{Generator, Profile, strategy}, replay::Replay};
//!
//! proptest!(ProptestConfig::with_cases(8), |(log in strategy::log(Generator::new(Profile::Borders)))| {
//!     prop_assert!(Replay::default().run_ops("borders", log)?.passed());
//! });
//! ```

use proptest::prelude::*;

use super::{Generator, Kind, Profile, dice::Dice, op_generator::OpGenerator};
use crate::{
    log::{Header, Op},
    numeric::Random,
    stage::{Declaration, Setup},
};

/// A smaller seed is no simpler.
fn seeds() -> impl Strategy<Value = u64> + Clone {
    any::<u64>().no_shrink()
}

/// Whole logs. Proptest shrinks one by taking operations out; [`Shrinker`](crate::shrink::Shrinker) goes further.
pub fn log(generator: Generator) -> impl Strategy<Value = Vec<Op>> + Clone {
    seeds().prop_flat_map(move |seed| {
        let mut ops: Vec<Op> = generator.log(seed).collect();
        let (rest, world) = (ops.split_off(ops.len().min(1)), ops);
        // True shrinks to false, which drops that operation.
        let kept = vec![proptest::bool::weighted(1.0); rest.len()];
        kept.prop_map(move |kept| {
            let rest = rest.iter().zip(kept).filter_map(|(op, kept)| kept.then_some(op));
            world.iter().chain(rest).cloned().collect()
        })
    })
}

/// Worlds, as the logs of a profile have them.
pub fn world(profile: Profile) -> impl Strategy<Value = Header> + Clone {
    seeds().prop_map(move |seed| match Generator::new(profile).log(seed).next() {
        Some(Op::World(world)) => *world,
        _ => unreachable!("a generated log starts with its world"),
    })
}

/// Single operations of one kind, aimed at a world's origin, borders and hexes.
pub fn op(setup: &Setup, kind: Kind) -> impl Strategy<Value = Op> + Clone + use<> {
    let setup = setup.clone();
    let plain = Declaration::default().ops(&[kind]);
    let declared = if setup.header().has_materials() { Declaration::everything() } else { plain };
    let generator = Generator::default().within(&declared).only(&[kind]);
    seeds().prop_map(move |seed| {
        let dice = &mut Dice(&mut Random::new(seed));
        OpGenerator::new(setup.clone(), generator.style(Profile::Swarm, dice), dice).op(kind, dice)
    })
}
