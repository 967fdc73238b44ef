//! Knows which stage is running, so that a panic is blamed on the right one.
#![cfg_attr(not(feature = "replay"), allow(dead_code))]

use std::{
    cell::Cell,
    panic::{self, AssertUnwindSafe},
    sync::Once,
};

use super::Stage;

thread_local! {
    static RUNNING: Cell<Option<Stage>> = const { Cell::new(None) };
    static CATCHING: Cell<bool> = const { Cell::new(false) };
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
        running(self.stage, || call(&mut self.inner))
    }
}

/// A panic skips the reset, which leaves the name for `catch`.
fn running<R>(stage: Stage, call: impl FnOnce() -> R) -> R {
    RUNNING.set(Some(stage));
    let result = call();
    RUNNING.set(None);
    result
}

/// A stage's panic.
#[derive(Clone, Debug)]
pub(crate) struct Crash {
    pub stage: Stage,
    pub message: String,
    /// The source file, line and column.
    pub location: Option<String>,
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
        Crash {
            stage,
            message: text.unwrap_or("a panic without a message").to_owned(),
            location: LOCATION.take(),
        }
    })
}
