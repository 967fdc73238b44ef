//! Seeded faults: plausible wrong stages that prove the checks can fail. Each is silent until its trigger,
//! and knows nothing of the checks.

#![expect(clippy::wildcard_enum_match_arm, reason = "over bugs")]

/// The bugs of one file, each a variant of its `Bug` with a name and what goes wrong. Its `install` swaps one in.
macro_rules! bugs {
    ($($variant:ident $name:literal $summary:literal;)*) => {
        #[derive(Clone, Copy, PartialEq)]
        enum Bug { $($variant,)* }

        pub(super) const SEEDS: &[crate::fault::Seed] =
            &[$(($name, $summary, |engine| install(engine, Bug::$variant))),*];
    };
}

mod bvh;
mod cube_mesh;
mod cube_pick;
mod diff;
mod jobs;
mod mark;
mod materials;
mod mesh;
mod pick;
mod pool;
mod queue;

use std::{fmt, str::FromStr};

use crate::{
    log::{UnknownName, by_name},
    stage::{Engine, Stage},
};

/// One wrong stage among the reference ones.
///
/// ```
/// use redig::{fault::Fault, stage::Stage};
///
/// let fault: Fault = "bvh-no-refit".parse()?;
/// assert_eq!(fault.stage(), Stage::Bvh);
/// # Ok::<(), redig::log::UnknownName>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Fault {
    name: &'static str,
    summary: &'static str,
    stage: Stage,
    install: Install,
}

/// Swaps the wrong stage in.
type Install = fn(Engine) -> Engine;

/// A name, what goes wrong, and the stage that does it.
type Seed = (&'static str, &'static str, Install);

impl Fault {
    /// Every fault, in the order of the pipeline.
    pub fn all() -> impl Iterator<Item = Fault> {
        let stages = [
            (Stage::Diff, diff::SEEDS),
            (Stage::Diff, materials::SEEDS),
            (Stage::Mark, mark::SEEDS),
            (Stage::Drain, queue::SEEDS),
            (Stage::Drain, jobs::SEEDS),
            (Stage::Mesh, mesh::SEEDS),
            (Stage::Mesh, cube_mesh::SEEDS),
            (Stage::Pool, pool::SEEDS),
            (Stage::Bvh, bvh::SEEDS),
            (Stage::Pick, pick::SEEDS),
            (Stage::Pick, cube_pick::SEEDS),
        ];
        stages.into_iter().flat_map(|(stage, seeds)| {
            seeds.iter().map(move |&(name, summary, install)| Fault { name, summary, stage, install })
        })
    }

    /// Its name, as `--fault` takes it.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// What goes wrong, in one line.
    pub fn summary(&self) -> &'static str {
        self.summary
    }

    /// The stage that is wrong.
    pub fn stage(&self) -> Stage {
        self.stage
    }

    /// The reference stages with this one swapped in. Make one for each log, since a fault may keep state.
    pub fn engine(&self) -> Engine {
        self.install(Engine::reference())
    }

    pub(crate) fn install(&self, engine: Engine) -> Engine {
        // But for its bug, each takes all that the reference does.
        let declared = engine.declaration().clone();
        (self.install)(engine).declare(declared)
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}

impl FromStr for Fault {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        by_name("fault", Fault::all(), |fault| fault.name, name)
    }
}
