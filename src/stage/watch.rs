//! Knows which stage is running, so that a panic is blamed on the right one.
#![cfg_attr(not(feature = "replay"), allow(dead_code))]

use std::{
    cell::{Cell, RefCell},
    collections::BTreeSet,
    panic::{self, AssertUnwindSafe},
    sync::Once,
};

use super::{Optional, Stage};

thread_local! {
    static RUNNING: Cell<Option<Stage>> = const { Cell::new(None) };
    static CATCHING: Cell<bool> = const { Cell::new(false) };
    static IMPATIENT: Cell<Option<Loss>> = const { Cell::new(None) };
    static STOOD_IN: RefCell<BTreeSet<&'static str>> = const { RefCell::new(BTreeSet::new()) };
    static LOCATION: Cell<Option<String>> = const { Cell::new(None) };
}

/// A stage that can only be called under its name.
pub(crate) struct Watched<T: ?Sized> {
    stage: Stage,
    inner: Box<T>,
}

impl<T: ?Sized> Watched<T> {
    pub(super) fn new(stage: Stage, make: impl FnOnce() -> Box<T>) -> Self {
        Self { stage, inner: running(stage, make) }
    }

    pub(crate) fn call<R>(&mut self, call: impl FnOnce(&mut T) -> R) -> R {
        self.call_as(self.stage, call)
    }

    pub(crate) fn call_as<R>(&mut self, stage: Stage, call: impl FnOnce(&mut T) -> R) -> R {
        running(stage, || call(&mut self.inner))
    }
}

/// A panic skips the reset, which leaves the name for `catch`. A whole engine may have stages inside it.
fn running<R>(stage: Stage, call: impl FnOnce() -> R) -> R {
    let outer = RUNNING.replace(Some(stage));
    let result = call();
    RUNNING.set(outer);
    result
}

/// Has the reference answer a call that the stage lacks, and keeps its name for the report.
pub(crate) fn or_reference<T>(call: &'static str, answer: Optional<T>, reference: impl FnOnce() -> T) -> T {
    answer.unwrap_or_else(|_| {
        STOOD_IN.with_borrow_mut(|calls| calls.insert(call));
        reference()
    })
}

/// Those calls, since this was last asked on this thread.
pub(crate) fn stood_in() -> BTreeSet<&'static str> {
    STOOD_IN.take()
}

/// How an engine's process was lost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Loss {
    Death,
    Hang,
    Memory,
    Garbled,
}

impl Loss {
    /// As a violation's `actual` has it.
    pub(crate) fn words(self) -> &'static str {
        match self {
            Loss::Death => "the end of its process",
            Loss::Hang => "a hang",
            Loss::Memory => "runaway memory",
            Loss::Garbled => "a garbled reply",
        }
    }
}

/// Runs `work` with engines given up far sooner for that loss, which a shrinker would otherwise wait out at
/// every step. What is found so must be confirmed without it.
pub(crate) fn impatiently<R>(loss: Loss, work: impl FnOnce() -> R) -> R {
    let outer = IMPATIENT.replace(Some(loss));
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    IMPATIENT.set(outer);
    result.unwrap_or_else(|payload| panic::resume_unwind(payload))
}

pub(crate) fn is_impatient(loss: Loss) -> bool {
    IMPATIENT.get() == Some(loss)
}

/// Why a call of a stage gave no answer.
#[derive(Clone, Debug)]
pub(crate) enum Cause {
    /// With the source file, line and column.
    Panic { message: String, location: Option<String> },
    /// Its process was lost. `output` is the last that it wrote.
    Lost { loss: Loss, message: String, output: Vec<String> },
    /// The engine cannot run this log, which is no finding.
    Unable(String),
}

#[derive(Clone, Debug)]
pub(crate) struct Crash {
    pub stage: Stage,
    pub cause: Cause,
}

/// Leaves a stage for the `catch` around it. With none around it, that is an ordinary panic.
pub(crate) fn bail(cause: Cause) -> ! {
    match cause {
        _ if CATCHING.get() => panic::resume_unwind(Box::new(cause)),
        Cause::Panic { message, .. } | Cause::Lost { message, .. } | Cause::Unable(message) => {
            panic!("{message}")
        }
    }
}

/// The body of a method that a stage need not have, unless it declares that operation.
pub(crate) fn lacking(op: &str) -> ! {
    bail(Cause::Unable(format!(
        "the engine lacks a method for `{op}`: give it one, or leave `{op}` out of the operations that it declares"
    )))
}

/// Runs `work`, and catches a panic that comes from a stage. Any other is redig's own bug, and goes on up.
pub(crate) fn catch<R>(work: impl FnOnce() -> R) -> Result<R, Crash> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let earlier = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if CATCHING.get() && RUNNING.get().is_some() {
                LOCATION.set(info.location().map(|location| location.to_string().replace('\\', "/")));
            } else {
                earlier(info);
            }
        }));
    });
    RUNNING.set(None);
    let outer = CATCHING.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    CATCHING.set(outer);
    result.map_err(|payload| {
        let Some(stage) = RUNNING.take() else { panic::resume_unwind(payload) };
        let text =
            payload.downcast_ref::<&str>().copied().or(payload.downcast_ref::<String>().map(String::as_str));
        let cause = payload.downcast_ref::<Cause>().cloned().unwrap_or_else(|| Cause::Panic {
            message: text.unwrap_or("a panic without a message").to_owned(),
            location: LOCATION.take(),
        });
        Crash { stage, cause }
    })
}
