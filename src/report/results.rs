//! The results of a replay, added up for each step and kind, as snapshots and `redig diff` compare them.

use std::collections::BTreeMap;

use crate::{
    check::shown,
    log::{AIR, Class, Op},
    numeric::Hasher,
    pipeline::geometry,
    stage::{
        Called, Declaration, DrawnMesh, Event, Look, Patch, Setup, Stages, WorldState,
        results::{Location, ResultKind, Results},
    },
};

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Sum {
    pub count: u64,
    pub hash: u64,
}

/// An operation, or one frame of it.
#[derive(Clone, Default)]
pub(super) struct StepResults {
    pub line: u64,
    /// Counts the operations that stages see, from 1.
    pub ordinal: u64,
    pub op: &'static str,
    /// How many frames have begun.
    pub frame: u64,
    pub results: BTreeMap<ResultKind, Sum>,
}

/// Whose results are taken.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Source {
    #[default]
    Stages,
    /// A whole engine's answers.
    Answers,
    /// The answers of the reference beside it, in the fields that it knows.
    Beside,
}

#[derive(Default)]
pub(super) struct ResultLog {
    source: Source,
    setup: Setup,
    now: StepResults,
    framed: bool,
    /// That of the reference beside a whole engine.
    beside: WorldState,
    pub steps: Vec<StepResults>,
    /// A step and a kind of result whose items are to be kept, and those items in words.
    pub detail: Option<(usize, ResultKind)>,
    pub items: BTreeMap<Location, String>,
}

impl ResultLog {
    pub(super) fn new(source: Source) -> Self {
        Self { source, ..Self::default() }
    }

    fn add(&mut self, kind: ResultKind, location: Location, hash: u64, words: &dyn Fn() -> String) {
        let sum = self.now.results.entry(kind).or_default();
        sum.count += 1;
        sum.hash = sum
            .hash
            .wrapping_add(Hasher::default().ints(location.offset().unwrap_or_default()).int(hash).finish());
        if self.detail == Some((self.steps.len(), kind)) {
            self.items
                .entry(location)
                .and_modify(|earlier| *earlier += &format!(", then {}", words()))
                .or_insert_with(words);
        }
    }

    /// Ends the step that is running. A replay that has crashed leaves one open.
    pub(super) fn flush(&mut self) {
        let results = std::mem::take(&mut self.now.results);
        self.steps.push(StepResults { results, ..self.now.clone() });
    }

    /// Takes in what a settled whole engine shows. Against the reference, only what each cell is made of can be compared,
    /// and which faces of cubes are drawn.
    pub(super) fn record_look(
        &mut self,
        look: &Look,
        declared: &Declaration,
        is_against_reference: bool,
        stages: &mut Stages,
    ) -> Called<()> {
        let setup = self.setup.clone();
        let origin = setup.header().origin;
        for patch in look.patches.iter().filter(|_| look.is_settled()) {
            let right =
                (self.source == Source::Beside).then(|| stages.field.samples(patch.read)).transpose()?;
            for (cell, at) in shown::cells(patch, &setup) {
                let (solid, material) = match &right {
                    Some(right) => (right.values()[at] > 0.0, right.material(cell)),
                    None => (patch.solid[at], patch.material.get(at).copied()),
                };
                let material =
                    material.filter(|_| setup.header().has_materials() && !patch.material.is_empty());
                let numbers = patch.density.get(at).map(|density| ("density", *density)).into_iter();
                let numbers = numbers
                    .chain(patch.lists.iter().map(|(name, list)| (&**name, list[at])))
                    .filter(|_| !is_against_reference);
                let hash =
                    Hasher::default().int(solid).ints(material.map(|number| setup.material_hash(number)));
                let hash = numbers.clone().fold(hash, |hash, (_, value)| hash.singles(&[value]));
                self.add(ResultKind::Voxels, Location::Sample(cell.minus(origin)), hash.finish(), &|| {
                    let name = material.map_or(if solid { "solid" } else { AIR }.to_owned(), |number| {
                        setup.palette().describe(number)
                    });
                    numbers.clone().fold(name, |words, (list, value)| format!("{words}, {list} {value}"))
                });
            }
            let surfaces = match is_against_reference {
                false => shown::drawn(patch, &setup, declared, true),
                true if setup.header().is_cubes() => {
                    shown::drawn(&self.shared(patch), &setup, declared, false)
                }
                true => BTreeMap::new(),
            };
            for (chunk, hash) in surfaces {
                let location = Location::Chunk(setup.grid().origin(chunk).minus(origin));
                self.add(ResultKind::Surface, location, hash, &|| {
                    format!("a surface with the hash {hash:016x}")
                });
            }
        }
        Ok(())
    }

    /// The chunks of a patch that the reference has loaded too, with the meshes of this side.
    fn shared(&self, patch: &Patch) -> Patch {
        let (grid, mut shared) = (self.setup.grid(), patch.clone());
        shared.asked.retain(|chunk| self.beside.loaded.contains(chunk));
        if let Some(meshes) = shared.meshes.as_mut().filter(|_| self.source == Source::Beside) {
            let drawn =
                |chunk| Some(DrawnMesh::new(grid.origin(chunk), (**self.beside.drawn.get(&chunk)?).clone()));
            *meshes = grid.chunks(patch.read).filter_map(drawn).collect();
        }
        shared
    }

    pub(super) fn record(&mut self, line: u64, event: &Event<'_>) {
        let mut results = Results::stored(&self.setup);
        if self.source == Source::Stages {
            results.of_event(event, &mut |kind, location, hash, words| self.add(kind, location, hash, words));
        } else {
            self.beside.follow(event);
        }
        match (*event, self.source) {
            (Event::Began(Op::World(header)), _) => {
                self.setup = Setup::new((**header).clone()).unwrap_or_default()
            }
            (Event::Began(op), _) if !op.is_remark() => {
                self.now =
                    StepResults { line, ordinal: self.now.ordinal + 1, op: op.name(), ..self.now.clone() };
                self.framed = false;
            }
            (Event::FrameBegan, source) => {
                if std::mem::replace(&mut self.framed, true) && source == Source::Stages {
                    self.flush();
                }
                self.now.frame += 1;
            }
            (Event::Started { job, samples, .. }, Source::Stages)
                if self.detail == Some((self.steps.len(), ResultKind::Read)) =>
            {
                for cell in self.setup.samples(job.chunk, 0).cells() {
                    let location = Location::Sample(cell.minus(self.setup.header().origin));
                    self.items.extend(samples.get(cell).map(|value| (location, value.to_string())));
                }
            }
            (Event::Cast { ray, candidates, .. }, Source::Stages) => {
                for drawn in candidates.iter().filter(|drawn| geometry::entry(ray, &drawn.bounds).is_some()) {
                    self.add(ResultKind::OnRay, results.location(drawn.chunk), 0, &|| {
                        "on the ray".to_owned()
                    });
                }
            }
            (Event::Ended { op, .. }, Source::Stages) if op.is_run() => self.flush(),
            (Event::Answered { op, answer, settled, right }, source) => {
                let beside = (source != Source::Answers).then(|| right.known_to(answer).unwrap_or_default());
                if settled || op.class() != Class::SceneQuery {
                    let add = &mut |kind, location, hash, words: &dyn Fn() -> String| {
                        self.add(kind, location, hash, words)
                    };
                    results.of_answer(op, beside.as_ref().unwrap_or(answer), add);
                }
                self.flush();
            }
            _ => {}
        }
    }
}
