//! The generator's logs, as proptest strategies.

use proptest::prelude::*;
use redig::{
    Declaration,
    generate::{Generator, Profile},
    log::{Edit, Header, Kind, Op},
};

pub const EDITS: &[Kind] = &[Kind::Sphere, Kind::Box, Kind::Capsule, Kind::Block];

pub fn three<S: Strategy + Clone>(axis: S) -> impl Strategy<Value = [S::Value; 3]> + Clone {
    [axis.clone(), axis.clone(), axis]
}

/// Logs of `length` operations that keep to `kinds`, each of one of the `profiles`.
pub fn log(profiles: &[Profile], kinds: &[Kind], length: u64) -> impl Strategy<Value = Vec<Op>> + use<> {
    log_within(&Declaration::default(), profiles, kinds, length)
}

pub fn log_within(
    declared: &Declaration,
    profiles: &[Profile],
    kinds: &[Kind],
    length: u64,
) -> impl Strategy<Value = Vec<Op>> + use<> {
    let generators =
        profiles.iter().map(|profile| Generator::new(*profile).within(declared).only(kinds).ops(length));
    (prop::sample::select(Vec::from_iter(generators)), any::<u64>())
        .no_shrink()
        .prop_map(|(generator, seed)| generator.log(seed).collect())
}

/// A world, and up to eight edits in it.
pub fn edits() -> impl Strategy<Value = (Header, Vec<Edit>)> {
    let logs = (2..10_u64).prop_flat_map(|length| log(&[Profile::Swarm, Profile::Extremes], EDITS, length));
    logs.prop_map(|ops| {
        let Op::World(header) = &ops[0] else { panic!("a generated log starts with its world") };
        ((**header).clone(), ops.iter().filter_map(Op::edit).collect())
    })
}
