//! A marker that looks only at the corners of cells is blamed for the normals that it leaves stale, and no more.

mod common;

use common::{blames, parse};
use redig::{
    check::Invariant,
    log::Refusal,
    pipeline::mark::ExactMarker,
    replay::{Replay, Report},
    report,
    space::{Chunk, Region},
    stage::*,
};

/// With a number to add to its count of changed chunks.
struct Corners(ExactMarker, u64);

impl Marker for Corners {
    fn cover(&mut self, region: Region) -> Result<Vec<Chunk>, Refusal> {
        self.0.cover(region)
    }

    fn compare(&mut self, change: &Change) -> Marked {
        let mut change = *change;
        change.halo = 0;
        let mut marked = self.0.compare(&change);
        marked.counts.iter_mut().for_each(|counts| counts.chunks_changed += self.1);
        marked
    }
}

/// The block lies in the halo of the chunk that starts at x = 16.
fn run(loaded_to: i64, miscount: u64) -> Report {
    let log = format!(
        r#"{{"world": {{"autoload": false}}}} {{"load": {{"min": [0, 0, 0], "max": [{loaded_to}, 0, 0]}}}} "settle"
        {{"block": {{"cell": [15, 1, 5], "solid": true}}}}"#
    );
    let engine =
        Engine::reference().with_marker(move |setup| Corners(ExactMarker::new(setup.grid()), miscount));
    Replay::default().engine(engine).run_ops("scene", parse(log)).unwrap()
}

#[test]
fn it_need_not_count_what_only_the_halo_reaches() {
    let report = run(15, 0);
    assert!(report.passed(), "{}", report::text(&report));
    blames(&run(15, 2), Invariant::Marking, Stage::Mark, "the count of chunks that this edit changed");
}

#[test]
fn stale_normals_are_named_as_such() {
    blames(
        &run(16, 0),
        Invariant::Marking,
        Stage::Mark,
        "a chunk was not marked dirty, though its normals change",
    );
}
