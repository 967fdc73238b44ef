//! The shared diff layer's own source, built against loom and run in every interleaving.

use std::sync::Arc;

use loom::thread;
use redig::{
    log::{Base, Block, Edit, Header, Limits, Refusal, Terrain},
    pipeline::diff::{DiffLayer, Snapshot},
    space::{Cell, Chunk},
    stage::Setup,
};
use shared::SharedDiff;

mod sync {
    pub use loom::sync::{RwLock, atomic::AtomicU64};
}

#[allow(dead_code)]
#[path = "../src/pipeline/diff/shared.rs"]
mod shared;

const SAMPLE: Cell = Cell([1, 1, 1]);

/// The writer places a block and takes it back, so the sample is solid exactly at version 1.
fn model(reader: fn(&SharedDiff)) {
    loom::model(move || {
        let setup = Setup::new(Header::default().chunk(2).terrain(Terrain::Empty)).unwrap();
        let shared = Arc::new(SharedDiff::new(DiffLayer::new(&setup)));
        let readers = [shared.clone(), shared.clone()].map(|shared| thread::spawn(move || reader(&shared)));
        shared.apply(Block::new(SAMPLE, true)).unwrap();
        shared.undo().unwrap();
        readers.into_iter().for_each(|reader| reader.join().unwrap());
        assert_eq!((shared.version(), shared.has_edits()), (2, false));
    });
}

#[test]
fn a_snapshot_is_whole_and_lies_between_the_versions_around_it() {
    model(|shared| {
        let (before, snapshot, after) = (shared.version(), shared.snapshot(Chunk([0; 3])), shared.version());
        assert!(before <= snapshot.version() && snapshot.version() <= after);
        assert_eq!(snapshot.samples().get(SAMPLE) == Some(8.0), snapshot.version() == 1);
    });
}

#[test]
fn the_flag_belongs_to_the_version() {
    model(|shared| {
        let (before, flag, after) = (shared.version(), shared.has_edits(), shared.version());
        assert!((before..=after).any(|version| flag == (version == 1)));
    });
}

/// The model does reach the states that the two tests above are about.
#[test]
#[should_panic(expected = "an edit was seen")]
fn canary() {
    model(|shared| assert!(!shared.has_edits(), "an edit was seen"));
}
