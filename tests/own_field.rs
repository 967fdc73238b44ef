//! Wrong fields that trip the clauses of the diff layer's checks which no seeded fault reaches.

mod common;

use common::{blames, parse};
use redig::{
    check::Invariant::*,
    log::{Base, Block, Edit, Limits, Refusal as Reason},
    pipeline::diff::DiffLayer,
    replay::Replay,
    space::{Cell, Region},
    stage::{self, Engine, Probed, Spent, Stage},
};

const LOG: &str = r#"{"limits": {"radius": 3}} {"sphere": {"at": [8, 0, 8]}} {"sphere": {"at": [8, 0, 8], "radius": 4}}
    {"block": {"cell": [9223372036854775807, 0, 0], "solid": true}} {"probe": {"cell": [8, 0, 8]}} "reopen""#;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Slip {
    RefusesAfterWriting,
    AcceptsTheEdge,
    OffsetIsDensity,
    ReadsShort,
    SavesNothing,
    CannotLoad,
    LosesSecondEdit,
}

struct Slipping(DiffLayer, Slip);

impl stage::Field for Slipping {
    fn apply(&mut self, edit: &Edit) -> Result<(), Reason> {
        match (self.0.apply(*edit), self.1) {
            (Err(Reason::OutOfWorld), Slip::AcceptsTheEdge) => {
                self.0.apply(Block::new([0; 3], true)).map(drop)
            }
            (Err(reason), Slip::RefusesAfterWriting) => {
                self.base(&Base::new([8, 1, 8], [1; 3], vec![5.0])).and(Err(reason))
            }
            (verdict, _) => verdict.map(drop),
        }
    }

    fn read(&mut self, region: Region) -> Vec<f32> {
        self.0.read(region).split_off(usize::from(self.1 == Slip::ReadsShort))
    }

    fn probe(&mut self, sample: Cell) -> Probed {
        let right = self.0.probe(sample);
        Probed::new(right.density, if self.1 == Slip::OffsetIsDensity { right.density } else { right.offset })
    }

    fn base(&mut self, base: &Base) -> Result<(), Reason> {
        self.0.base(base)
    }

    fn limit(&mut self, limits: &Limits) -> Result<(), Reason> {
        self.0.limit(limits)
    }

    fn spent(&mut self) -> Spent {
        self.0.spent()
    }

    fn undo(&mut self) {
        self.0.undo();
    }

    fn clear(&mut self) {
        self.0.clear();
    }

    fn reopen(&mut self) -> Result<(), String> {
        match self.1 {
            Slip::SavesNothing => self.clear(),
            Slip::LosesSecondEdit if self.0.edits().len() == 2 => self.undo(),
            Slip::CannotLoad => return Err("bad magic".to_owned()),
            _ => {}
        }
        Ok(())
    }
}

#[test]
fn each_slip_is_one_violation_by_the_diff_stage() {
    for (slip, invariant, message) in [
        (Slip::RefusesAfterWriting, Refusal, "a refused edit changed a sample"),
        (Slip::AcceptsTheEdge, ExtremeRegions, "should be refused was accepted"),
        (Slip::OffsetIsDensity, Field, "the probed offset"),
        (Slip::ReadsShort, NoCrash, "`field.read` gave"),
        (Slip::SavesNothing, RoundTrip, "`reopen` changed a sample"),
        (Slip::CannotLoad, RoundTrip, "could not load"),
    ] {
        let engine = Engine::reference().with_field(move |setup| Slipping(DiffLayer::new(setup), slip));
        let report = Replay::default().engine(engine).run_ops(&format!("{slip:?}"), parse(LOG)).unwrap();
        blames(&report, invariant, Stage::Diff, message);
    }
}

#[test]
fn a_reopen_that_is_sampled_is_still_judged_on_what_is_new() {
    let long = r#"{"world": {"autoload": false}} {"fill": {"min": [1, 4, 4], "max": [2400, 4, 4]}}"#;
    let block = r#"{"block": {"cell": [4, 20, 4], "solid": true}}"#;
    let log = parse(format!(r#"{long} {} {block} "reopen""#, r#""reopen" "#.repeat(20)));
    let slip = Slip::LosesSecondEdit;
    let engine = Engine::reference().with_field(move |setup| Slipping(DiffLayer::new(setup), slip));
    let engine = engine.declare(redig::Declaration::default().ops(redig::log::Kind::ALL));
    let report = Replay::default().engine(engine).checks(&[RoundTrip]).run_ops("long", log).unwrap();
    blames(&report, RoundTrip, Stage::Diff, "round-trip.reopen");
    assert!(!report.checks[&RoundTrip].sampled.is_empty());
}
