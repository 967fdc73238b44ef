//! Typed calls to one process of an engine.

use std::{
    collections::{BTreeSet, VecDeque},
    fmt::Display,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
    time::{Duration, Instant},
};

use serde::de::{DeserializeOwned, IgnoredAny};

use super::{
    Launcher, PROTOCOL, StartError,
    process::{Allowance, GRACE, Process},
    wire::{Hello, Never, Reply, Request},
};
use crate::{
    log::{clipped, decode, printable},
    stage::{Cause, Loss, Role},
};

/// A short `timeout` is meant for calls, and a runtime needs longer to start.
const LEAST_TO_START: Duration = Duration::from_secs(5);

fn unreadable(line: &[u8], problem: impl Display) -> String {
    format!(
        "sent a malformed response ({problem}): {}",
        clipped(String::from_utf8_lossy(line).trim_end(), 120)
    )
}

pub(super) fn with_output(problem: &str, output: &[String]) -> String {
    output.iter().fold(printable(problem), |all, line| format!("{all}\n  {}", printable(line)))
}

/// The error completes "the engine ...".
fn read_hello(line: &[u8]) -> Result<Hello, (Loss, String)> {
    let wrong = |problem: String| (Loss::Garbled, problem);
    // Another version may have other fields. It is the cause, so it is named first.
    let version = serde_json::from_slice(line)
        .ok()
        .and_then(|reply: serde_json::Value| reply["ok"]["protocol"].as_u64());
    if let Some(version) = version.filter(|version| *version != u64::from(PROTOCOL)) {
        return Err(wrong(format!("speaks protocol {version}, but this redig speaks {PROTOCOL}")));
    }
    let reply: Reply<Hello, Never> = decode(line).map_err(|problem| wrong(unreadable(line, problem)))?;
    let hello = reply.ok.ok_or_else(|| wrong(unreadable(line, "it has no `ok`")))?;
    match hello.stages.len() {
        0 => Err(wrong("listed no stages".to_owned())),
        2.. if hello.stages.contains(&Role::Whole) => {
            Err(wrong("listed other stages together with `whole`".to_owned()))
        }
        _ => Ok(hello),
    }
}

pub(super) fn start(launcher: &Launcher) -> Result<(Link, Hello), StartError> {
    let mut process =
        Process::spawn(launcher).map_err(|error| StartError(format!("cannot start the engine: {error}")))?;
    let allowed = Allowance { time: launcher.timeout.max(LEAST_TO_START), memory: launcher.memory };
    process.send(Request::new("hello").with("protocol", PROTOCOL).into_line());
    let hello = process.receive(allowed).and_then(|line| read_hello(&line)).map_err(|(loss, problem)| {
        let hint =
            if loss == Loss::Hang { ". Does it end each response with a newline, and flush it?" } else { "" };
        StartError(with_output(
            &format!("on the request `hello`, the engine {problem}{hint}"),
            &process.kill(),
        ))
    })?;
    let link = Link {
        process,
        lost: None,
        impatient: None,
        lacking: BTreeSet::new(),
        unanswered: VecDeque::new(),
        answered_by_last_wait: 0,
        made: 0,
        worlds: 0,
        dropped: Vec::new(),
        served: Some(Vec::new()),
    };
    Ok((link, hello))
}

/// What a call may use, and the most milliseconds and bytes with which any has been answered.
pub(super) struct Limits {
    full: Allowance,
    slowest: AtomicU64,
    largest: AtomicU64,
    round_trips: AtomicU64,
}

impl Limits {
    pub(super) fn new(launcher: &Launcher) -> Self {
        let full = Allowance { time: launcher.timeout, memory: launcher.memory };
        Self { full, slowest: 0.into(), largest: 0.into(), round_trips: 0.into() }
    }

    pub(super) fn round_trips(&self) -> u64 {
        self.round_trips.load(Relaxed)
    }

    fn allowance(&self, impatient: Option<Loss>) -> Allowance {
        let Allowance { mut time, mut memory } = self.full;
        if impatient == Some(Loss::Hang) {
            time = time.min(Duration::from_millis(self.slowest.load(Relaxed).saturating_mul(4).max(100)));
        } else if impatient == Some(Loss::Memory) {
            memory = memory.min(self.largest.load(Relaxed).saturating_mul(2).max(128 << 20));
        }
        Allowance { time, memory }
    }
}

/// A call's name, and the instance that it is for.
pub(super) type Call = (&'static str, Option<u64>);

/// A process, and what is known of it.
pub(super) struct Link {
    pub process: Process,
    /// Why it is not to be called again.
    pub lost: Option<Cause>,
    /// The loss for which it is given up sooner.
    pub impatient: Option<Loss>,
    /// The calls that it has said it lacks.
    lacking: BTreeSet<&'static str>,
    /// The requests whose replies have yet to be read, oldest first.
    unanswered: VecDeque<Call>,
    /// How many of those were on their way when redig last began to wait. Their replies cost no round trip of their own.
    answered_by_last_wait: usize,
    pub made: u64,
    /// How many worlds of a whole engine it has ever made.
    pub worlds: u32,
    /// The instances that it has yet to be told to drop.
    pub dropped: Vec<u64>,
    /// The numbers of the logs that it has served, unless one of them had none.
    pub served: Option<Vec<u64>>,
}

impl Link {
    pub(super) fn lose(&mut self, loss: Loss, call: &str, problem: &str) -> Cause {
        let message = format!("on the request `{call}`, it {problem}");
        self.lost.insert(Cause::Lost { loss, message, output: self.process.kill() }).clone()
    }

    /// Sends a request, whose reply the same call will read. Only an engine that takes batches gets more than one.
    pub(super) fn send(&mut self, call @ (name, _): Call, request: impl FnOnce() -> Request) {
        if self.lost.is_some() || self.lacking.contains(name) {
            return;
        } else if self.unanswered.is_empty() && self.process.has_replied() {
            self.lose(
                Loss::Garbled,
                name,
                "had already written a line that starts with `{` but answers no request",
            );
            return;
        }
        self.process.send(request().into_line());
        self.unanswered.push_back(call);
    }

    /// Passes over the replies to what was sent ahead and is no longer wanted. The log has not come to those requests, so
    /// a process that fails at one, or is slow, is only not used again.
    pub(super) fn abandon(&mut self, limits: &Limits) {
        let began = Instant::now();
        self.answered_by_last_wait = 0;
        for (name, _) in std::mem::take(&mut self.unanswered) {
            let allowed = Allowance { time: GRACE.saturating_sub(began.elapsed()), ..limits.full };
            let is_sound = |line: Vec<u8>| {
                decode::<Reply<IgnoredAny, IgnoredAny>>(&line).is_ok_and(|reply| reply.panic.is_none())
            };
            if self.lost.is_none() && !self.process.receive(allowed).is_ok_and(is_sound) {
                self.lose(Loss::Garbled, name, "failed on a request that was sent ahead in a batch");
            }
        }
    }

    /// An `ok` that is absent or null is `None`.
    pub(super) fn call<T: DeserializeOwned, E: DeserializeOwned>(
        &mut self,
        limits: &Limits,
        call @ (name, _): Call,
        request: impl FnOnce() -> Request,
    ) -> Result<Result<Option<T>, E>, Cause> {
        if self.unanswered.front() != Some(&call) {
            if self.lost.is_none() && self.lacking.contains(name) {
                return Err(Cause::Unsupported);
            }
            self.abandon(limits);
            self.send(call, request);
        }
        if let Some(cause) = &self.lost {
            return Err(cause.clone());
        }
        if self.answered_by_last_wait == 0 {
            self.answered_by_last_wait = self.unanswered.len();
            limits.round_trips.fetch_add(1, Relaxed);
        }
        self.answered_by_last_wait -= 1;
        self.unanswered.pop_front();
        let began = Instant::now();
        let line = self.process.receive(limits.allowance(self.impatient));
        let line = line.map_err(|(loss, problem)| self.lose(loss, name, &problem))?;
        limits.slowest.fetch_max(began.elapsed().as_millis().try_into().unwrap_or(u64::MAX), Relaxed);
        limits.largest.fetch_max(self.process.memory, Relaxed);
        match decode(&line).map_err(|problem| self.lose(Loss::Garbled, name, &unreadable(&line, problem)))? {
            // Whatever the exception left half done would fail later logs.
            Reply { panic: Some(message), location, .. } => {
                Err(self.lost.insert(Cause::Panic { message, location }).clone())
            }
            Reply { unsupported: Some(true), .. } => {
                // A whole engine may lack one operation, and a field one `custom`, and yet have the next.
                if !matches!(name, "whole.apply" | "field.custom") {
                    self.lacking.insert(name);
                }
                Err(Cause::Unsupported)
            }
            Reply { ok, refused, .. } => Ok(refused.map_or(Ok(ok), Err)),
        }
    }

    /// For the calls that manage instances. An engine without state may lack them all.
    pub(super) fn manage(
        &mut self,
        limits: &Limits,
        name: &'static str,
        request: impl FnOnce() -> Request,
    ) -> Result<(), Cause> {
        match self.call::<IgnoredAny, Never>(limits, (name, None), request) {
            Ok(_) | Err(Cause::Unsupported) => Ok(()),
            Err(cause) => Err(cause),
        }
    }

    /// Whether some of them have been sent ahead, and nothing else.
    pub(super) fn awaits_only_new(&self) -> bool {
        !self.unanswered.is_empty() && self.unanswered.iter().all(|(_, instance)| instance.is_none())
    }

    /// Reads the replies to those of them that were sent ahead.
    pub(super) fn confirm(&mut self, limits: &Limits) -> Result<(), Cause> {
        while let Some(&(name, None)) = self.unanswered.front() {
            self.manage(limits, name, || unreachable!("it has been sent"))?;
        }
        Ok(())
    }
}
