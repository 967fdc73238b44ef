//! The orders that `order-independence` really replays, as a field sees them.

mod common;

use std::{
    collections::BTreeSet,
    sync::{Arc, Mutex},
};

use common::parse;
use redig::{
    check::Invariant,
    fault::Fault,
    log::{Base, Edit, Limits, Op, Refusal},
    pipeline::diff::DiffLayer,
    replay::Replay,
    space::{Cell, Region},
    stage::{Engine, Field, Probed, Spent},
};

/// Tells which edits stood in it at the end, in order.
struct Spy(DiffLayer, Arc<Mutex<Vec<Vec<Edit>>>>);

impl Drop for Spy {
    fn drop(&mut self) {
        self.1.lock().unwrap().push(self.0.edits().to_vec());
    }
}

impl Field for Spy {
    fn apply(&mut self, edit: &Edit) -> Result<(), Refusal> {
        Field::apply(&mut self.0, edit)
    }

    fn read(&mut self, region: Region) -> Vec<f32> {
        self.0.read(region)
    }

    fn probe(&mut self, sample: Cell) -> Probed {
        self.0.probe(sample)
    }

    fn base(&mut self, base: &Base) -> Result<(), Refusal> {
        self.0.base(base)
    }

    fn limit(&mut self, limits: &Limits) -> Result<(), Refusal> {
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
        self.0.reopen()
    }
}

/// One operation for each letter: a, u and s are brushes on one spot, f is far away, and 1 and 0 are blocks.
/// The orders are given by each edit's place among the letters.
fn orders(letters: &str) -> BTreeSet<String> {
    let op = |(at, letter): (usize, char)| match letter {
        'a' | 'u' | 's' | 'f' => {
            let (x, mode) = match letter {
                'a' => (0, "add"),
                'u' => (0, "union"),
                's' => (0, "subtract"),
                _ => (99, "subtract"),
            };
            format!(r#"{{"sphere": {{"at": [{x}, 0.{at}, 0], "mode": "{mode}"}}}}"#)
        }
        '0' | '1' => format!(r#"{{"block": {{"cell": [0, 0, 0], "solid": {}}}}}"#, letter == '1'),
        'U' => r#""undo""#.to_owned(),
        'L' => r#"{"limits": {"edits": 2}}"#.to_owned(),
        'C' => r#"{"custom": {"name": "x"}}"#.to_owned(),
        'D' => r#"{"unload": {"min": [0, 0, 0], "max": [0, 0, 0]}}"#.to_owned(),
        _ => r#""frame""#.to_owned(),
    };
    let ops = parse(letters.chars().enumerate().map(op).collect::<String>());
    let seen = Arc::new(Mutex::new(Vec::new()));
    let shared = seen.clone();
    let engine = Engine::reference().with_field(move |setup| Spy(DiffLayer::new(setup), shared.clone()));
    assert!(
        Replay::default()
            .engine(engine)
            .checks(&[Invariant::OrderIndependence])
            .run_ops("log", ops.clone())
            .unwrap()
            .passed()
    );

    let place = |edit: &Edit| ops.iter().position(|op| *op == Op::from(*edit)).unwrap().to_string();
    let seen = seen.lock().unwrap();
    // A field stops after the last stretch that it has to try, and some never get an edit.
    let longest = seen.iter().map(Vec::len).max();
    seen.iter()
        .filter(|edits| Some(edits.len()) == longest)
        .map(|edits| edits.iter().map(place).collect())
        .collect()
}

fn set(orders: &str) -> BTreeSet<String> {
    orders.split(' ').map(str::to_owned).collect()
}

#[test]
fn up_to_four_commuting_edits_go_in_every_order() {
    assert_eq!(orders("a.aa"), set("023 032 203 230 302 320"));
    assert_eq!(orders("uuuf").len(), 24);
}

#[test]
fn more_go_reversed_and_shuffled() {
    let orders = orders("aaaaaaaa");
    assert!(orders.len() == 5 && orders.contains("76543210"), "{orders:?}");
}

#[test]
fn edits_that_do_not_commute_keep_their_order() {
    assert_eq!(orders("usa"), set("012"));
    assert_eq!(orders("10"), set("01"));
    assert_eq!(orders("ufs"), set("012 021 102"));
    let long = orders("aauu1ssf");
    let level = |edit: char| "0011233".as_bytes()[edit as usize - '0' as usize];
    assert!(
        long.len() > 2
            && long.iter().all(|order| order.chars().filter(|edit| *edit != '7').map(level).is_sorted()),
        "{long:?}"
    );
}

#[test]
fn undo_limits_unload_and_custom_never_change_which_edits_stand() {
    assert_eq!(orders("aaaUaa"), set("0145 1054"));
    assert_eq!(orders("Laaa"), set("12 21"));
    assert_eq!(orders("aDaCa"), set("024"));
}

#[test]
fn a_violation_shows_the_two_orders() {
    let fault: Fault = "diff-float-sum".parse().unwrap();
    let log = parse(include_str!("../corpora/faults/diff-float-sum.jsonl"));
    let violation = &Replay::default().engine(fault.engine()).run_ops("log", log).unwrap().violations[0];
    assert!(
        violation.expected.ends_with("after lines 2, 3, 4")
            && violation.actual.ends_with("after lines 4, 3, 2"),
        "{violation:?}"
    );
}

#[test]
fn edits_that_are_later_undone_are_moved_too() {
    let log = std::fs::read_to_string(common::root().join("corpora/faults/diff-float-sum.jsonl")).unwrap();
    let edits = common::parse(&log).into_iter().filter(|op| op.edit().is_some()).count();
    for undos in 1..=edits {
        let log = common::parse(log.clone() + &"\"undo\"\n".repeat(undos));
        let replay = redig::replay::Replay::default().checks(&[redig::check::Invariant::OrderIndependence]);
        assert!(replay.run_ops("log", log.clone()).unwrap().passed());
        let faulty = replay.engine("diff-float-sum".parse::<redig::fault::Fault>().unwrap().engine());
        assert_eq!(
            faulty.run_ops("log", log).unwrap().violations[0].code.name(),
            "order-independence.sample"
        );
    }
}
