//! Typed calls to an engine's process, and the sharing of processes between logs.

use std::{
    collections::BTreeSet,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use serde::{
    Deserialize,
    de::{DeserializeOwned, IgnoredAny},
};

use super::{
    Launcher, PROTOCOL,
    process::{Allowance, Process},
    wire::{Hello, Never, Reply, Request},
};
use crate::{
    log::{decode, printable},
    stage::{
        Optional, Role, Setup, Unsupported,
        watch::{self, Cause, Loss},
    },
};

/// A short `timeout` is meant for calls, and a runtime needs longer to start.
const LEAST_TO_START: Duration = Duration::from_secs(5);

fn locked<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

fn encode(request: &Request) -> Vec<u8> {
    let mut line = serde_json::to_vec(request).expect("a request has only string keys");
    line.push(b'\n');
    line
}

fn excerpt(line: &[u8]) -> String {
    let cut = if line.len() > 120 { "..." } else { "" };
    format!("{}{cut}", String::from_utf8_lossy(&line[..line.len().min(120)]).trim_end())
}

fn with_output(problem: &str, output: &[String]) -> String {
    output.iter().fold(printable(problem), |all, line| format!("{all}\n  {}", printable(line)))
}

fn read_hello(line: &[u8]) -> Result<Hello, String> {
    #[derive(Deserialize)]
    struct Versioned {
        ok: Version,
    }
    #[derive(Deserialize)]
    struct Version {
        protocol: u32,
    }
    // Another version may have other fields. It is the cause, so it is named first.
    if let Ok(Versioned { ok: Version { protocol } }) = serde_json::from_slice(line)
        && protocol != PROTOCOL
    {
        return Err(format!("speaks protocol {protocol}, and this redig speaks {PROTOCOL}"));
    }
    let hello =
        decode::<Reply<Hello, Never>>(line).and_then(|reply| reply.ok.ok_or("it has no `ok`".to_owned()));
    let hello = hello
        .map_err(|problem| format!("gave a reply that cannot be read ({problem}): {}", excerpt(line)))?;
    match hello.stages.len() {
        0 => Err("named no stage".to_owned()),
        2.. if hello.stages.contains(&Role::Whole) => Err("named other stages beside `whole`".to_owned()),
        _ => Ok(hello),
    }
}

fn start(launcher: &Launcher) -> Result<(Link, Hello), String> {
    let mut process =
        Process::spawn(launcher).map_err(|error| format!("cannot start the engine: {error}"))?;
    let allowed = Allowance { time: launcher.timeout.max(LEAST_TO_START), memory: launcher.memory };
    let reply =
        process.ask(encode(&Request::Hello { protocol: PROTOCOL }), allowed).map_err(|(loss, problem)| {
            problem
                + if loss == Loss::Hang {
                    ". Does it end each reply with a newline, and flush it?"
                } else {
                    ""
                }
        });
    match reply.and_then(|line| read_hello(&line)) {
        Ok(hello) => {
            Ok((Link { process, lost: None, lacking: BTreeSet::new(), made: 0, dropped: Vec::new() }, hello))
        }
        Err(problem) => Err(with_output(&format!("asked `hello`, the engine {problem}"), &process.kill())),
    }
}

/// A process, and what is known of it.
struct Link {
    process: Process,
    lost: Option<Cause>,
    /// The calls that it has said it lacks.
    lacking: BTreeSet<&'static str>,
    made: u64,
    /// The instances that it has yet to be told to drop.
    dropped: Vec<u64>,
}

impl Link {
    fn lose(&mut self, loss: Loss, call: &str, problem: &str) -> Cause {
        let message = format!("asked `{call}`, it {problem}");
        self.lost.insert(Cause::Lost { loss, message, output: self.process.kill() }).clone()
    }

    /// An `ok` that is absent or null is `None`.
    fn call<T: DeserializeOwned, E: DeserializeOwned>(
        &mut self,
        stable: &Stable,
        request: &Request,
    ) -> Result<Optional<Result<Option<T>, E>>, Cause> {
        let (name, began) = (request.name(), Instant::now());
        if let Some(cause) = &self.lost {
            return Err(cause.clone());
        } else if self.lacking.contains(name) {
            return Ok(Err(Unsupported));
        }
        let line = self.process.ask(encode(request), stable.allowance());
        let line = line.map_err(|(loss, problem)| self.lose(loss, name, &problem))?;
        stable.slowest.fetch_max(began.elapsed().as_millis().try_into().unwrap_or(u64::MAX), Relaxed);
        stable.largest.fetch_max(self.process.memory, Relaxed);
        match decode::<Reply<T, E>>(&line) {
            Err(problem) => {
                let problem = format!("gave a reply that cannot be read ({problem}): {}", excerpt(&line));
                Err(self.lose(Loss::Garbled, name, &problem))
            }
            Ok(Reply { panic: Some(message), location, .. }) => Err(Cause::Panic { message, location }),
            Ok(Reply { unsupported: Some(true), .. }) => {
                // A whole engine may lack one operation, and a field one `custom`, and yet have the next.
                self.lacking.extend(
                    (!matches!(request, Request::Operate { .. } | Request::Custom { .. })).then_some(name),
                );
                Ok(Err(Unsupported))
            }
            Ok(Reply { ok, refused, .. }) => Ok(Ok(refused.map_or(Ok(ok), Err))),
        }
    }

    /// For the calls that manage instances. An engine without state may lack them all.
    fn manage(&mut self, stable: &Stable, request: &Request) -> Result<(), Cause> {
        self.call::<IgnoredAny, Never>(stable, request).map(drop)
    }
}

/// All the processes of one engine.
pub(super) struct Stable {
    launcher: Launcher,
    pub hello: Hello,
    idle: Mutex<Vec<Arc<Mutex<Link>>>>,
    /// The most milliseconds and bytes with which any call has been answered.
    slowest: AtomicU64,
    largest: AtomicU64,
}

impl Stable {
    pub(super) fn new(launcher: Launcher) -> Result<Self, String> {
        let (link, hello) = start(&launcher)?;
        Ok(Self {
            launcher,
            hello,
            idle: vec![Arc::new(link.into())].into(),
            slowest: 0.into(),
            largest: 0.into(),
        })
    }

    fn allowance(&self) -> Allowance {
        let Launcher { timeout: mut time, mut memory, .. } = self.launcher;
        if watch::is_impatient(Loss::Hang) {
            time = time.min(Duration::from_millis(self.slowest.load(Relaxed).saturating_mul(4).max(100)));
        } else if watch::is_impatient(Loss::Memory) {
            memory = memory.min(self.largest.load(Relaxed).saturating_mul(2).max(128 << 20));
        }
        Allowance { time, memory }
    }

    /// A process that has forgotten all earlier logs. One that dies of being told so is not this log's fault.
    fn fresh(&self) -> Result<Arc<Mutex<Link>>, Cause> {
        let reset = |link: &Mutex<Link>| {
            let mut link = locked(link);
            link.process.forget_output();
            (link.made, link.dropped) = (0, Vec::new());
            link.manage(self, &Request::Reset {})
        };
        let idle = locked(&self.idle).pop();
        if let Some(link) = idle.filter(|link| reset(link).is_ok()) {
            return Ok(link);
        }
        let (link, hello) = start(&self.launcher).map_err(Cause::Unable)?;
        if hello != self.hello {
            return Err(Cause::Unable(
                "the engine declared something else when it was started again".to_owned(),
            ));
        }
        let link = Mutex::new(link);
        // It has been told nothing of any log, so this is no finding.
        reset(&link).map(|()| link.into()).map_err(|cause| match cause {
            Cause::Lost { message, output, .. } => {
                Cause::Unable(with_output(&format!("the engine was lost: {message}"), &output))
            }
            Cause::Panic { message, .. } | Cause::Unable(message) => {
                Cause::Unable(printable(&format!("`reset` failed: {message}")))
            }
        })
    }
}

/// The use of one process, for one log.
pub(super) struct Lease {
    stable: Arc<Stable>,
    link: Mutex<Option<Arc<Mutex<Link>>>>,
}

impl Lease {
    pub(super) fn new(stable: Arc<Stable>) -> Self {
        Self { stable, link: None.into() }
    }

    pub(super) fn open(self: &Arc<Self>, stage: Role, setup: &Setup) -> Instance {
        let made = || {
            let mut held = locked(&self.link);
            let link = held
                .take()
                .filter(|link| locked(link).lost.is_none())
                .map_or_else(|| self.stable.fresh(), Ok)?;
            let mut process = locked(held.insert(link.clone()));
            let (id, ids) = (process.made, std::mem::take(&mut process.dropped));
            process.made += 1;
            if !ids.is_empty() {
                process.manage(&self.stable, &Request::Drop { ids })?;
            }
            process
                .manage(&self.stable, &Request::New { id, stage, world: setup.header().clone().into() })?;
            Ok(Instance { id, link, lease: self.clone() })
        };
        made().unwrap_or_else(|cause| watch::bail(cause))
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        // A process that has grown is not kept, or a slow leak would be blamed on whichever log came last.
        let fit = |link: &Arc<Mutex<Link>>| {
            let link = locked(link);
            link.lost.is_none() && link.process.memory <= self.stable.launcher.memory / 2
        };
        let link = locked(&self.link).take().filter(fit);
        locked(&self.stable.idle).extend(link);
    }
}

/// One stage in an engine's process. A call that gets no answer does not return, but leaves as a panic would.
pub(super) struct Instance {
    pub id: u64,
    link: Arc<Mutex<Link>>,
    lease: Arc<Lease>,
}

impl Instance {
    pub(super) fn declared_halo(&self) -> Option<u8> {
        self.lease.stable.hello.declares.halo
    }

    /// For a call that may be refused, or answer null.
    pub(super) fn call<T: DeserializeOwned, E: DeserializeOwned>(
        &self,
        request: &Request,
    ) -> Optional<Result<Option<T>, E>> {
        let result = locked(&self.link).call(&self.lease.stable, request);
        result.unwrap_or_else(|cause| watch::bail(cause))
    }

    /// For a reply that can be read, and still is no answer.
    pub(super) fn garbled(&self, request: &Request, problem: &str) -> ! {
        let cause = locked(&self.link).lose(Loss::Garbled, request.name(), problem);
        watch::bail(cause)
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        locked(&self.link).dropped.push(self.id);
    }
}
