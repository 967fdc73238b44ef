//! Noticing a call of a stage in this process that does not return.

use std::{
    sync::{
        Arc, Mutex, PoisonError, Weak,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    thread,
    time::Duration,
};

/// How many times a thread has entered or left a stage, and so odd during a call.
type Crossings = AtomicU64;

/// For each thread: its crossings, what they were at the last tick, and for how long they have stood.
static THREADS: Mutex<Vec<(Weak<Crossings>, u64, Duration)>> = Mutex::new(Vec::new());

const TICK: Duration = Duration::from_millis(50);

thread_local! {
    static CROSSINGS: Arc<Crossings> = {
        let own = Arc::default();
        let mut threads = THREADS.lock().unwrap_or_else(PoisonError::into_inner);
        threads.retain(|(crossings, ..)| crossings.strong_count() > 0);
        threads.push((Arc::downgrade(&own), 0, Duration::ZERO));
        own
    };
}

pub(super) fn enter_or_leave_call() {
    // A call in a thread's destructors is not watched.
    _ = CROSSINGS.try_with(|crossings| crossings.store(crossings.load(Relaxed) + 1, Relaxed));
}

/// Returns once some call has taken that long. It counts ticks, so time in which the process was stopped is no hang.
pub(crate) fn wait_for_hang(timeout: Duration) {
    loop {
        thread::sleep(TICK);
        for (crossings, seen, stood) in THREADS.lock().unwrap_or_else(PoisonError::into_inner).iter_mut() {
            let now = crossings.upgrade().map_or(0, |crossings| crossings.load(Relaxed));
            *stood = if now % 2 == 1 && now == *seen { *stood + TICK } else { Duration::ZERO };
            *seen = now;
            if *stood >= timeout {
                return;
            }
        }
    }
}
