//! A set of stage factories.

use std::{collections::BTreeSet, sync::Arc};

use serde::{Deserialize, Serialize};

use super::{calls::*, *};
use crate::log::Kind;

/// Makes the engine for one replay.
pub(crate) type MakeEngine = Arc<dyn Fn() -> Engine + Send + Sync>;

/// The reference stages that depend on what an engine declares.
pub(crate) struct StandIns {
    pub mesher: Factory<dyn MesherCalls>,
    pub marker: Factory<dyn MarkerCalls>,
}

macro_rules! engine {
    ($($role:ident $with:ident $trait:ident $calls:ident $stage:ident { $($rows:tt)* })*) => {
        /// A factory for each stage, and what they declare. Start from [`Engine::reference`], and swap in your own.
        /// Each call of a factory must give a stage that knows nothing of the others.
        #[derive(Clone)]
        pub struct Engine {
            $(pub(crate) $role: Factory<dyn $calls>,)*
            pub(crate) whole: Option<Factory<dyn WholeCalls>>,
            pub(crate) stand_ins: fn(&Declaration) -> StandIns,
            /// The stages that were swapped in.
            pub(crate) own: BTreeSet<Role>,
            pub(crate) declared: Arc<Declaration>,
            pub(crate) allowance: Allowance,
            pub(crate) host: Option<Arc<dyn Host>>,
        }

        /// A trait that an engine may have an implementation of.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub(crate) enum Role {
            $($trait,)*
            Whole,
        }

        impl Role {
            pub(crate) const STAGES: &[Role] = &[$(Role::$trait),*];
        }

        /// One of each stage, and the mesher's halo.
        pub(crate) struct Stages {
            $(pub $role: Box<dyn $calls>,)*
            pub halo: u8,
        }

        impl Engine {
            $(
                #[doc = concat!("Swaps the [`", stringify!($trait), "`].")]
                #[must_use]
                pub fn $with<T: $trait + 'static>(
                    self,
                    make: impl Fn(&Setup) -> T + Send + Sync + 'static,
                ) -> Self {
                    Self { $role: <dyn $calls>::local(make), ..self.owning(Role::$trait) }
                }
            )*

            pub(crate) fn stages(&self, setup: &Setup) -> Called<Stages> {
                let mut stages = Stages { $($role: (self.$role)(setup)?,)* halo: 0 };
                stages.halo = self.halo_of(&mut *stages.mesher)?;
                Ok(stages)
            }
        }
    };
}
stage_calls!(engine);

impl Engine {
    /// Has a replay judge the answers of a [`Whole`] engine, and no stage.
    #[must_use]
    pub fn with_whole<T: Whole + 'static>(self, make: impl Fn(&Setup) -> T + Send + Sync + 'static) -> Self {
        let engine = Self { whole: Some(<dyn WholeCalls>::local(make)), ..self.owning(Role::Whole) };
        let declared = engine.declaration().clone();
        engine.declare(declared)
    }

    /// Until it says otherwise, the user's code is sent only what the default declaration has.
    pub(crate) fn owning(mut self, role: Role) -> Self {
        if self.own.is_empty() && *self.declared == Declaration::everything() {
            self.declared = Arc::default();
        }
        self.own.insert(role);
        self
    }

    fn halo_of(&self, mesher: &mut dyn MesherCalls) -> Called<u8> {
        let halo = match (supported(mesher.halo())?, self.declared.halo) {
            (Some(halo), _) | (None, Some(halo)) => halo,
            (None, None) => return Err(Cause::Unsupported.of(Stage::Mesh, "mesher.halo")),
        };
        let problem = || format!("gave {halo}, and the most is 8");
        if halo <= 8 { Ok(halo) } else { Err(mesher.reject(Stage::Mesh, "mesher.halo", &problem())) }
    }

    /// Says what the stages that are swapped in support, in place of any earlier declaration.
    #[must_use]
    pub fn declare(mut self, declared: Declaration) -> Self {
        let StandIns { mesher, marker } = (self.stand_ins)(&declared);
        if !self.own.contains(&Role::Mesher) {
            self.mesher = mesher;
        }
        if !self.own.contains(&Role::Marker) {
            self.marker = marker;
        }
        // The reference stages keep the budget beside a whole engine, and can only do that by their own rule.
        let no_limits = self.whole.is_some() && declared.volume != VolumeRule::Reference;
        Self { declared: declared.without(if no_limits { &[Kind::Limits] } else { &[] }).into(), ..self }
    }

    /// What it declares.
    pub fn declaration(&self) -> &Declaration {
        &self.declared
    }

    /// A replay on it stops with an error before it would hold more bytes than this, by its own estimate. The default
    /// is 2 GiB.
    #[must_use]
    pub fn max_memory(mut self, bytes: u64) -> Self {
        self.allowance.memory = bytes;
        self
    }

    /// A replay on it stops with an error before it would do more work than this at a stretch, counted as samples that
    /// are meshed. Each operation earns a thousandth of it back, so length alone never meets it. The default is 10^9.
    #[must_use]
    pub fn max_work(mut self, samples: u64) -> Self {
        self.allowance.work = samples;
        self
    }

    pub(crate) fn in_new_process(self) -> Self {
        if let Some(host) = &self.host {
            host.restart();
        }
        self
    }

    /// Whether the user's code does that work, as a stage or within a whole engine.
    pub(crate) fn owns(&self, role: Role) -> bool {
        self.own.contains(&role) || self.whole.is_some()
    }
}
