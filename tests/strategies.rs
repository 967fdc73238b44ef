//! Generated logs from a fuzzer's bytes and from proptest.
#![cfg(all(feature = "arbitrary", feature = "proptest"))]

mod common;

use std::collections::BTreeSet;

use arbitrary::Unstructured;
use common::{print, seeded};
use proptest::{
    prelude::*,
    sample::select,
    test_runner::{TestError, TestRunner},
};
use redig::{
    fault::Fault,
    generate::{ArbitraryLog, Generator, Kind, Profile, strategy},
    log::Op,
    replay::Replay,
    report,
    stage::{Declaration, Setup},
};

#[test]
fn any_bytes_are_a_log_that_the_reference_passes() {
    let seen = std::cell::RefCell::new(BTreeSet::new());
    proptest!(seeded(80), |(bytes in prop::collection::vec(any::<u8>(), 0..1500))| {
        let ArbitraryLog(ops) = Unstructured::new(&bytes).arbitrary().unwrap();
        seen.borrow_mut().extend(ops.iter().filter_map(Kind::of));
        let found = Replay::default().run_ops("bytes", ops.clone()).unwrap();
        prop_assert!(found.passed(), "{}{}", report::brief(&found), print(&ops));
    });
    assert_eq!(Vec::from_iter(seen.take()), Declaration::default().ops);
}

#[test]
fn no_bytes_are_a_world_alone_and_equal_bytes_end_too() {
    assert!(matches!(Generator::default().from_bytes(&mut Unstructured::new(&[]))[..], [Op::World(_)]));
    for (&profile, byte) in
        Profile::ALL.iter().flat_map(|profile| [0, 1, 127, 255].map(|byte| (profile, byte)))
    {
        let ops = Generator::new(profile).ops(50).from_bytes(&mut Unstructured::new(&[byte; 100_000]));
        assert_eq!(ops.len(), 50);
    }
}

#[test]
fn proptest_finds_a_fault_and_takes_operations_out() {
    let fault: Fault = "mark-truncating-division".parse().unwrap();
    let outcome = TestRunner::new(seeded(100)).run(&strategy::log(Generator::default().ops(25)), |ops| {
        prop_assert!(Replay::default().engine(fault.engine()).run_ops("log", ops).unwrap().passed());
        Ok(())
    });
    let Err(TestError::Fail(_, ops)) = outcome else { panic!("{outcome:?}") };
    assert!(matches!(ops[..], [Op::World(_), _]), "{}", print(&ops));
}

#[test]
fn a_single_operation_is_of_its_kind_in_any_world() {
    let ops = (strategy::world(Profile::Extremes), select(Kind::ALL))
        .prop_flat_map(|(world, kind)| (Just(kind), strategy::op(&Setup::new(world).unwrap(), kind)));
    proptest!(seeded(2000), |((kind, op) in ops)| prop_assert_eq!(Kind::of(&op), Some(kind)));
}
