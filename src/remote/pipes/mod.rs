//! An engine's standard input and output, on which no wait is longer than the caller allows.
//!
//! What is sent is written as the engine takes it, by the next read at the latest. A read gives up with
//! [`TimedOut`](std::io::ErrorKind::TimedOut) after `patience`.

#[cfg(unix)]
mod polled;
#[cfg(not(unix))]
mod threaded;

#[cfg(unix)]
pub(super) use polled::Pipes;
#[cfg(not(unix))]
pub(super) use threaded::Pipes;
