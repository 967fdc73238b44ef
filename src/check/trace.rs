//! A hash of every stage's every result, relative to the origin. Where two runs' traces part, the stage that
//! gave the first different result had the same input in both.

use super::{Aftermath, Lines, Place, violation::Finding};
use crate::{
    log::Refused,
    space::{Cell, Chunk, Position},
    stage::{Event, Hasher, LeafId, Setup, Stage},
};

#[derive(Clone, Copy)]
struct Entry {
    line: u64,
    frame: u64,
    stage: Stage,
    what: &'static str,
    op: &'static str,
    chunk: Option<Chunk>,
    hash: u64,
}

pub(super) struct Trace {
    origin: Cell,
    size: i128,
    frame: u64,
    op: &'static str,
    /// A sum over the samples that the running operation changed, since its parts depend on where it is.
    changed: Option<u64>,
    entries: Vec<Entry>,
}

impl Trace {
    pub(super) fn new(setup: &Setup) -> Self {
        Self {
            origin: setup.header().origin,
            size: setup.grid().size().into(),
            frame: 0,
            op: "world",
            changed: None,
            entries: Vec::new(),
        }
    }

    fn chunks(&self, chunks: &[Chunk]) -> Hasher {
        let corners = chunks.iter().flat_map(|chunk| {
            [0, 1, 2].map(|axis| i128::from(chunk.0[axis]) * self.size - i128::from(self.origin.0[axis]))
        });
        Hasher::default().ints(corners)
    }

    fn point(&self, hasher: Hasher, point: Position) -> Hasher {
        hasher.reals(point.minus(self.origin.into()))
    }

    fn push(&mut self, line: u64, stage: Stage, what: &'static str, chunk: Option<Chunk>, hash: Hasher) {
        self.entries.push(Entry {
            line,
            frame: self.frame,
            stage,
            what,
            op: self.op,
            chunk,
            hash: hash.finish(),
        });
    }

    pub(super) fn record(&mut self, line: u64, event: &Event<'_>) {
        let start = Hasher::default();
        if let Event::Compared { change, .. } = event {
            let values = change.before.values().iter().zip(change.after.values());
            let changed = change
                .after
                .region()
                .cells()
                .zip(values)
                .filter(|(sample, (old, new))| old != new && change.cells.contains(*sample));
            let hashes = changed.map(|(sample, (_, new))| {
                start.ints(sample.minus(self.origin)).reals([f64::from(*new)]).finish()
            });
            self.changed = Some(hashes.fold(self.changed.unwrap_or(0), u64::wrapping_add));
            return;
        }
        if let Some(changed) = self.changed.take() {
            self.push(line, Stage::Diff, "the changed samples", None, start.int(changed));
        }
        // A set may come in any order.
        let leaves = |leaves: &[LeafId]| {
            start.int(leaves.iter().map(|leaf| start.int(leaf.0).finish()).fold(0, u64::wrapping_add))
        };
        let verdict = |refused: Refused| start.bytes(refused.to_string().as_bytes());
        let (stage, what, chunk, hash) = match *event {
            Event::Began(op) => return self.op = op.name(),
            Event::FrameBegan => return self.frame += 1,
            Event::Decided { verdict: decided, .. } => {
                (Stage::Diff, "the verdict", None, verdict((&decided).into()))
            }
            Event::Probed { probed, .. } => {
                (Stage::Diff, "the probed sample", None, start.reals([probed.density, probed.offset]))
            }
            Event::Covered { chunks, .. } => (Stage::Mark, "the verdict", None, verdict(chunks.into())),
            Event::Loaded(chunks) | Event::Unloaded(chunks) | Event::Pushed(chunks) => {
                (Stage::Mark, "the marked chunks", None, self.chunks(chunks))
            }
            Event::Taken { chunks, .. } if !chunks.is_empty() => {
                (Stage::Drain, "the chunks taken", Some(chunks[0]), self.chunks(chunks))
            }
            Event::Started { job, samples, .. } => {
                self.push(
                    line,
                    Stage::Diff,
                    "a chunk's samples",
                    Some(job.chunk),
                    start.singles(samples.values()),
                );
                (Stage::Mesh, "a mesh", Some(job.chunk), start.int(job.mesh.digest()))
            }
            Event::Delivered(job) => {
                (Stage::Drain, "the jobs delivered", Some(job.chunk), start.int(job.serial))
            }
            Event::Uploaded { upload, .. } if upload.bytes > 0 => {
                (Stage::Pool, "the upload", None, start.int(upload.bytes).int(upload.arrived.len() as u64))
            }
            Event::Overlapped { leaves: found, .. }
            | Event::Culled { leaves: Some(found), .. }
            | Event::Crossed { leaves: Some(found), .. } => {
                (Stage::Bvh, "the leaves found", None, leaves(found))
            }
            Event::Cast { hit, .. } => {
                let hash = hit.map_or(start, |hit| {
                    self.point(self.chunks(&[hit.chunk]), hit.point).reals([hit.distance]).reals(hit.normal)
                });
                (Stage::Pick, "the hit", hit.map(|hit| hit.chunk), hash)
            }
            Event::Unprojected { dir, .. } => (Stage::Pick, "the pixel's ray", None, start.reals(dir)),
            Event::Located { hex, .. } => {
                (Stage::Pick, "the hex", None, start.ints(hex.into_iter().flat_map(|hex| hex.0)))
            }
            Event::Walked { crossings, .. } => (
                Stage::Pick,
                "the hex walk",
                None,
                start.ints(crossings.iter().flat_map(|crossing| crossing.hex.0)),
            ),
            Event::CastTiles { hit, .. } => (
                Stage::Pick,
                "the tile hit",
                None,
                hit.map_or(start, |hit| start.ints(hit.hex.0).reals([hit.distance]).int(hit.part as u8)),
            ),
            _ => return,
        };
        self.push(line, stage, what, chunk, hash);
    }
}

/// Runs `log` in the world `setup`, and judges its results against those of the replay. `how` completes "differs".
pub(super) fn run_and_compare(cx: &mut Aftermath<'_>, setup: &Setup, log: Lines<'_>, how: &str) {
    let Some(first) = &cx.mirror.trace else { return };
    let mut second = Trace::new(setup);
    let end = (cx.out.line, cx.out.frame);
    cx.out.variation = Some(how.to_owned());
    let digests = cx.rerun.run(setup, log, &mut |line, event, _| {
        second.record(line, event);
        (cx.out.line, cx.out.frame) = (line, second.frame);
    });
    (cx.out.line, cx.out.frame) = end;
    let Some(digests) = digests else {
        return cx.out.sampled("a run that met replay's limits is not compared");
    };

    let key = |entry: Option<&Entry>| {
        entry.map(|entry| (entry.line, entry.frame, entry.stage, entry.what, entry.hash))
    };
    let pairs = (0..first.entries.len().max(second.entries.len()))
        .map(|at| [first.entries.get(at), second.entries.get(at)]);
    let finding = match pairs.into_iter().find(|[a, b]| key(*a) != key(*b)) {
        Some(pair) => {
            pair.into_iter().flatten().min_by_key(|entry| (entry.line, entry.frame, entry.stage)).map(
                |entry| {
                    // If the two are different results, the earlier is the one that the other run lacks.
                    let [expected, actual] = pair.map(|other| {
                        match other.filter(|other| {
                            (other.line, other.frame, other.what) == (entry.line, entry.frame, entry.what)
                        }) {
                            Some(other) => format!("a result with the hash {:016x}", other.hash),
                            None => "none".to_owned(),
                        }
                    });
                    (cx.out.line, cx.out.frame) = (entry.line, entry.frame);
                    let place = entry
                        .chunk
                        .filter(|_| pair[0].is_some_and(|own| std::ptr::eq(own, entry)))
                        .map_or(Place::Op(entry.op), Place::Chunk);
                    Finding::new(
                        entry.stage,
                        place,
                        format!("the first result to differ {how} is {}", entry.what),
                        expected,
                        actual,
                    )
                },
            )
        }
        None => (digests != cx.digests).then(|| {
            Finding::new(
                Stage::Diff,
                Place::Op("settle"),
                format!("the final digests differ {how}"),
                cx.digests,
                digests,
            )
        }),
    };
    cx.out.judge(finding.map(Finding::symptom));
    (cx.out.line, cx.out.frame) = end;
}
