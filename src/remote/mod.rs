//! The stage traits as JSON Lines on a program's standard input and output: both ends.
//!
//! ```no_run
//! use redig::{campaign::Campaign, remote::Launcher, stage::Engine};
//!
//! let remote = Launcher::shell("python3 picker.py").start()?;
//! let summary = Campaign::default().engine(move || remote.install(Engine::reference())).runs(100).run();
//! assert!(summary.passed());
//! # Ok::<(), redig::remote::StartError>(())
//! ```

mod group;
mod launcher;
mod link;
mod output;
mod pipes;
mod pool;
mod process;
mod proxies;
mod server;
mod transcript;
mod wire;

use std::sync::Arc;

pub use launcher::Launcher;
pub use server::serve;
#[cfg(feature = "cli")]
pub(crate) use server::serve_with;
pub(crate) use transcript::Transcript;

use self::pool::{Lease, ProcessPool};
use crate::stage::{Declaration, Engine, Role};

/// The version of the protocol.
pub const PROTOCOL: u32 = 1;

/// An engine did not start, or did not greet as the protocol says.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct StartError(String);

impl Launcher {
    /// Starts the engine, and asks what it has.
    pub fn start(self) -> Result<Remote, StartError> {
        ProcessPool::new(self).map(|pool| Remote(pool.into()))
    }
}

/// An engine's processes: one for each replay that is running, kept for the next, and started again when lost
/// or after a panic.
/// They and their children end when the last clone is dropped, or this process ends in any way.
#[derive(Clone)]
pub struct Remote(Arc<ProcessPool>);

impl Remote {
    /// What the engine declares.
    pub fn declaration(&self) -> &Declaration {
        &self.0.hello.declares
    }

    /// How many times redig has waited for the engine to answer what it had just sent, over all its processes.
    pub fn round_trips(&self) -> u64 {
        self.0.limits.round_trips()
    }

    /// `base` with this engine's stages and declaration. Make one for each log.
    pub fn install(&self, base: Engine) -> Engine {
        let lease = Arc::new(Lease::new(self.0.clone()));
        let engine =
            self.roles().iter().fold(base, |engine, role| proxies::install(engine, *role, lease.clone()));
        Engine { host: Some(lease), ..engine.declare(self.declaration().clone()) }
    }

    pub(crate) fn roles(&self) -> &[Role] {
        &self.0.hello.stages
    }
}
