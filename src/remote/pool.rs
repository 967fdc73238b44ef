//! The sharing of an engine's processes between logs.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::{
    Launcher, StartError,
    link::{self, Limits, Link, with_output},
    wire::{Hello, Request},
};
use crate::{
    log::printable,
    stage::{Cause, Host, Loss, Role, Setup},
};

type Shared = Arc<Mutex<Link>>;

fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// All the processes of one engine.
pub(super) struct ProcessPool {
    launcher: Launcher,
    pub hello: Hello,
    pub limits: Limits,
    idle: Mutex<Vec<Shared>>,
}

impl ProcessPool {
    pub(super) fn new(launcher: Launcher) -> Result<Self, StartError> {
        let (link, hello) = link::start(&launcher)?;
        Ok(Self { limits: Limits::new(&launcher), launcher, hello, idle: vec![Arc::new(link.into())].into() })
    }

    fn can_use(&self, link: &Link) -> bool {
        link.lost.is_none() && self.hello.declares.instances.is_none_or(|most| link.worlds < most)
    }

    fn reset(&self, link: &Mutex<Link>) -> Result<(), Cause> {
        let mut link = locked(link);
        link.process.forget_output();
        link.made = 0;
        link.impatient = None;
        link.dropped.clear();
        link.manage(&self.limits, "reset", || Request::new("reset"))
    }

    fn start(&self) -> Result<Shared, Cause> {
        let (link, hello) = link::start(&self.launcher).map_err(|StartError(why)| Cause::Unable(why))?;
        if hello != self.hello {
            return Err(Cause::Unable("the engine's declaration changed when it was restarted".to_owned()));
        }
        let link = Mutex::new(link);
        // It has been told nothing of any log, so this is no finding.
        self.reset(&link).map(|()| link.into()).map_err(|cause| {
            Cause::Unable(if let Cause::Lost { message, output, .. } = cause {
                with_output(&format!("the engine failed: {message}"), &output)
            } else {
                printable(&format!("`reset` failed: {cause}"))
            })
        })
    }
}

/// The use of one process, for one log at a time.
pub(super) struct Lease {
    pool: Arc<ProcessPool>,
    state: Mutex<LeaseState>,
}

#[derive(Default)]
struct LeaseState {
    link: Option<Shared>,
    /// Whether `link` has been reset for the log that is running.
    is_ready: bool,
    wants_new: bool,
    number: Option<u64>,
    impatient: Option<Loss>,
    /// How many logs `link` had served before this one.
    earlier: usize,
}

impl Lease {
    pub(super) fn new(pool: Arc<ProcessPool>) -> Self {
        Self { pool, state: Mutex::default() }
    }

    /// A process that has been told to forget all earlier logs. One that is lost over that is a finding, if it is known
    /// which logs it had served.
    fn link(&self) -> Result<Shared, Cause> {
        let mut state = locked(&self.state);
        let held = state.link.take().filter(|link| self.pool.can_use(&locked(link)));
        if let Some(link) = held.clone().filter(|_| state.is_ready) {
            return Ok(state.link.insert(link).clone());
        }
        let suits = |link: &Shared| match &locked(link).served {
            Some(served) => served.is_empty() || !state.wants_new,
            None => state.number.is_none() && !state.wants_new,
        };
        // One that does not suit has ended before the next starts.
        let used = held.or_else(|| locked(&self.pool.idle).pop());
        let used = used.filter(suits).map(|link| (self.pool.reset(&link), link));
        let has_served =
            |link: &Shared| locked(link).served.as_ref().is_some_and(|served| !served.is_empty());
        let used = used.filter(|(reset, link)| reset.is_ok() || (state.number.is_some() && has_served(link)));
        let (reset, link) = used.map_or_else(|| self.pool.start().map(|link| (Ok(()), link)), Ok)?;
        let mut process = locked(&link);
        let mut served = process.served.take().zip(state.number);
        state.earlier = served.as_ref().map_or(0, |(served, _)| served.len());
        if let Some((served, number)) = &mut served {
            served.push(*number);
        }
        process.served = served.map(|(served, _)| served);
        process.impatient = state.impatient;
        drop(process);
        state.is_ready = true;
        state.wants_new = false;
        state.link = Some(link.clone());
        reset.map(|()| link)
    }

    pub(super) fn open(self: &Arc<Self>, stage: Role, setup: &Setup) -> Result<Opened, Cause> {
        let link = self.link()?;
        let mut process = locked(&link);
        let id = process.made;
        process.made += 1;
        process.worlds = process.worlds.saturating_add((stage == Role::Whole).into());
        let Hello { batches, packed, .. } = self.pool.hello;
        let mut requests = Vec::new();
        if !process.dropped.is_empty() {
            requests.push(Request::new("drop").with("ids", std::mem::take(&mut process.dropped)));
        }
        let new =
            Request::new("new").with("id", id).with("stage", stage).with("world", setup.header_in_full());
        requests.push(if packed { new.with("packed", true) } else { new });
        for request in requests {
            if batches {
                process.send((request.name, None), || request);
            } else {
                process.manage(&self.pool.limits, request.name, || request)?;
            }
        }
        // With one stage to blame, the next call can do this, which saves a round trip.
        if self.pool.hello.stages.len() > 1 {
            process.confirm(&self.pool.limits)?;
        }
        Ok(Opened { id, link: link.clone(), lease: self.clone() })
    }
}

impl Host for Lease {
    fn restart(&self) {
        let mut state = locked(&self.state);
        state.is_ready = false;
        state.wants_new = true;
    }

    fn begin_log(&self, number: u64) {
        let mut state = locked(&self.state);
        state.is_ready = false;
        state.number = Some(number);
    }

    fn lose_patience(&self, loss: Loss) {
        locked(&self.state).impatient = Some(loss);
    }

    fn earlier_logs(&self) -> Vec<u64> {
        let state = locked(&self.state);
        let Some(link) = &state.link else { return Vec::new() };
        locked(link).served.iter().flatten().take(state.earlier).copied().collect()
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        // A process that has grown is not kept, or a slow leak would be blamed on whichever log came last.
        let fit = |link: &Shared| {
            let link = locked(link);
            self.pool.can_use(&link) && link.process.memory <= self.pool.launcher.memory / 2
        };
        let mut state = locked(&self.state);
        let link = state.link.take().filter(|link| !state.wants_new && fit(link));
        locked(&self.pool.idle).extend(link);
    }
}

/// One stage in an engine's process.
pub(super) struct Opened {
    /// The number that `new` gave it.
    pub id: u64,
    link: Shared,
    lease: Arc<Lease>,
}

impl Opened {
    pub(super) fn hello(&self) -> &Hello {
        &self.lease.pool.hello
    }

    pub(super) fn link(&self) -> (MutexGuard<'_, Link>, &Limits) {
        (locked(&self.link), &self.lease.pool.limits)
    }
}

impl Drop for Opened {
    fn drop(&mut self) {
        let (mut link, limits) = self.link();
        link.abandon(limits);
        link.dropped.push(self.id);
    }
}
