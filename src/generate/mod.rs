//! Makes logs: from a seed, from a fuzzer's bytes, as proptest strategies, and by mutating others.
//!
//! All four go through one `OpGenerator`, which aims at chunk borders, earlier edits, exact zeros, lattice lines, hex
//! corners, bad numbers and the ends of i64. Of the engine that will replay the log, it knows only what that declares.

mod aim;
mod burst;
#[cfg(feature = "arbitrary")]
mod bytes;
mod change;
mod cost;
mod crowd;
mod dice;
mod edits;
mod kinds;
mod look;
mod materials;
mod mutate;
mod op_generator;
mod palette;
mod play;
mod profile;
mod queries;
mod recording;
mod room;
mod run;
mod script;
mod spending;
#[cfg(feature = "proptest")]
pub mod strategy;
mod streaming;
mod style;

#[cfg(feature = "arbitrary")]
pub use bytes::ArbitraryLog;
pub(crate) use cost::Meter;
pub use mutate::Mutator;
pub use profile::Profile;

pub use crate::log::Kind;

use std::sync::Arc;

use self::{dice::Dice, recording::Recording, script::Script, style::Style};
use crate::{
    log::Op,
    numeric::Random,
    stage::{Declaration, Setup},
};

/// Which logs to make.
///
/// A seed gives the same log on every machine, but may give another in the next release. Keep the log.
///
/// ```
/// use redig::{generate::{Generator, Profile}, replay::Replay};
///
/// let report = Replay::default().run_ops("borders", Generator::new(Profile::Borders).ops(20).log(7))?;
/// assert!(report.passed() && report.ops == 20);
/// # Ok::<(), redig::replay::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Generator {
    profile: Profile,
    kinds: Vec<Kind>,
    ops: Option<u64>,
    declared: Arc<Declaration>,
    recording: Option<Arc<Recording>>,
}

impl Default for Generator {
    fn default() -> Self {
        Self::new(Profile::default())
    }
}

impl Generator {
    /// Logs of a profile, each as long as its seed says: most have about 40 operations, or 100 of `play`.
    ///
    /// They keep to the default [`Declaration`], so an engine that declares nothing takes them. Cubes, materials and
    /// the newer operations come with [`within`](Self::within), or with the profiles `blocks` and `streaming`.
    pub fn new(profile: Profile) -> Self {
        let declared = if matches!(profile, Profile::Blocks | Profile::Streaming) {
            Declaration::everything()
        } else {
            Declaration::default()
        };
        Self { profile, kinds: Kind::ALL.to_vec(), ops: None, declared: declared.into(), recording: None }
    }

    pub(crate) fn profile(self, profile: Profile) -> Self {
        Self { profile, ..self }
    }

    /// Gives each log this many operations, its `world` included. A shorter log is the start of a longer one.
    #[must_use]
    pub fn ops(self, count: u64) -> Self {
        Self { ops: Some(count), ..self }
    }

    /// Keeps to these kinds of operation, among those that are declared. An empty list changes nothing.
    #[must_use]
    pub fn only(self, kinds: &[Kind]) -> Self {
        if kinds.is_empty() { self } else { Self { kinds: kinds.to_vec(), ..self } }
    }

    /// Starts each log as this one, as a part of it or as a mutation of either, without its claims and notes. What
    /// [`ops`](Self::ops) and [`only`](Self::only) say then holds for the operations that are added.
    #[must_use]
    pub fn onward_from(self, log: impl IntoIterator<Item = Op>) -> Self {
        Self { recording: Some(Recording::new(log).into()), ..self }
    }

    /// Keeps to what an engine declares. A campaign does this by itself.
    #[must_use]
    pub fn within(self, declared: &Declaration) -> Self {
        // No replay takes an impossible declaration, and it is the replay that says why.
        if declared.problem().is_some() { self } else { Self { declared: declared.clone().into(), ..self } }
    }

    /// The kinds that are both wanted and declared.
    fn kinds(&self) -> Vec<Kind> {
        let mut kinds = self.kinds.clone();
        kinds.retain(|kind| {
            self.declared.takes(*kind) && (*kind != Kind::Tool || !self.declared.tools.is_empty())
        });
        if kinds.is_empty() { vec![Kind::Settle] } else { kinds }
    }

    fn allows(&self, op: &Op, setup: &Setup) -> bool {
        Kind::of(op).is_none_or(|kind| self.kinds.contains(&kind))
            && self.declared.lacks(op, &setup.hexes()).is_none()
    }

    fn style(&self, profile: Profile, dice: &mut Dice<'_>) -> Style {
        Style::roll(profile, &self.kinds(), self.declared.clone(), dice)
    }

    /// The log of a seed, made as it is taken. It starts with its `world`.
    pub fn log(&self, seed: u64) -> impl Iterator<Item = Op> + use<> {
        let mut random = Random::new(seed);
        let mut script = Script::new(self, &mut Dice(&mut random));
        std::iter::from_fn(move || script.next(&mut Dice(&mut random)))
    }
}
