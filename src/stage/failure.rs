//! Why a call of an engine gave no answer, and turning a stage's panic into that.

use std::{
    any::Any,
    cell::Cell,
    panic::{self, AssertUnwindSafe},
    sync::Once,
};

use super::{Stage, watchdog};

/// The result of a call of an engine, wherever that runs.
pub(crate) type Called<T> = Result<T, Box<Failure>>;

#[derive(Clone, Debug, thiserror::Error)]
#[error("`{call}`: {cause}")]
pub(crate) struct Failure {
    pub stage: Stage,
    /// As the protocol names it.
    pub call: &'static str,
    pub cause: Cause,
}

#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Cause {
    /// With the source file, line and column.
    #[error("{message}")]
    Panic { message: String, location: Option<String> },
    /// Its process was lost. `output` is the last that it wrote.
    #[error("{message}")]
    Lost { loss: Loss, message: String, output: Vec<String> },
    #[error("the engine does not support this call")]
    Unsupported,
    /// The engine cannot run this log, which is no finding.
    #[error("{0}")]
    Unable(String),
}

/// How an engine's process was lost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Loss {
    /// With its exit status as a shell gives it, if it has ended.
    Death(Option<i32>),
    Hang,
    Memory,
    Garbled,
}

impl Cause {
    /// The engine has an operation among its `ops`, and no means to run it.
    pub(crate) fn lacking(op: &str) -> Self {
        Cause::Unable(format!(
            "the engine has no method for `{op}`: implement one, or remove `{op}` from the operations \
             that it declares"
        ))
    }

    pub(crate) fn of(self, stage: Stage, call: &'static str) -> Box<Failure> {
        Box::new(Failure { stage, call, cause: self })
    }
}

/// The answer of a call that an engine may lack.
pub(crate) fn supported<T>(answer: Called<T>) -> Called<Option<T>> {
    match answer {
        Err(failure) if matches!(failure.cause, Cause::Unsupported) => Ok(None),
        answer => answer.map(Some),
    }
}

thread_local! {
    // The panic hook is the only place that learns a panic's location, and it has no other way to hand that on.
    static GUARDED: Cell<bool> = const { Cell::new(false) };
    static LOCATION: Cell<Option<String>> = const { Cell::new(None) };
}

/// Runs the code of a stage in this process, and catches its panic in silence.
pub(super) fn guarded<T>(stage: Stage, call: &'static str, work: impl FnOnce() -> T) -> Called<T> {
    static HOOK: Once = Once::new();
    HOOK.call_once(install_hook);
    let outer = GUARDED.replace(true);
    if !outer {
        watchdog::enter_or_leave_call();
    }
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    if !outer {
        watchdog::enter_or_leave_call();
    }
    GUARDED.set(outer);
    result.map_err(|payload| caught(payload, stage, call))
}

fn install_hook() {
    let earlier = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        if GUARDED.get() {
            LOCATION.set(info.location().map(ToString::to_string));
        } else {
            earlier(info);
        }
    }));
}

fn caught(payload: Box<dyn Any + Send>, stage: Stage, call: &'static str) -> Box<Failure> {
    payload.downcast().unwrap_or_else(|payload| {
        let text =
            payload.downcast_ref::<&str>().copied().or(payload.downcast_ref::<String>().map(String::as_str));
        let message = text.unwrap_or("a panic without a message").to_owned();
        Cause::Panic { message, location: LOCATION.take() }.of(stage, call)
    })
}

/// For a public method whose signature has no room for a failure. If a stage has called that, as a whole engine
/// calls a `World`, its guard gets the failure as it is.
pub(crate) fn raise<T>(failure: Box<Failure>) -> T {
    if GUARDED.get() { panic::resume_unwind(failure) } else { panic!("{failure}") }
}

/// The body of a method that a stage need not have, unless it declares that operation.
pub(super) fn lacking<T>(stage: Stage, op: &'static str) -> T {
    raise(Cause::lacking(op).of(stage, op))
}
