//! What a long command needs of its terminal: a line of progress, and Ctrl-C.

use std::{
    io::{self, IsTerminal},
    sync::{
        Arc, LazyLock,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use super::{tell, warn};
use crate::{log::printable, stage::Event};

/// The status with which a shell reports death by Ctrl-C.
const INTERRUPTED: i32 = 130;

/// A flag that Ctrl-C or a request to terminate sets. A second one ends the process, in case a stage hangs.
pub(super) fn stop_flag() -> Arc<AtomicBool> {
    static FLAG: LazyLock<Arc<AtomicBool>> = LazyLock::new(handle_signals);
    FLAG.clone()
}

fn handle_signals() -> Arc<AtomicBool> {
    let flag = Arc::new(AtomicBool::new(false));
    let (shared, mut first) = (flag.clone(), None);
    let handler = move || {
        shared.store(true, Ordering::Relaxed);
        // `timeout` signals the process and then its group, which is one request.
        if first.get_or_insert_with(Instant::now).elapsed() > Duration::from_millis(250) {
            std::process::exit(INTERRUPTED);
        }
    };
    if let Err(error) = ctrlc::set_handler(handler) {
        warn(format_args!("Ctrl-C will not stop this run cleanly: {error}"));
    }
    flag
}

/// One line of progress. A terminal has it redrawn, once the work has taken long enough to be wondered about.
pub(super) struct StatusLine {
    bar: ProgressBar,
    /// When `show` next has something to do.
    due: Duration,
}

impl StatusLine {
    pub(super) fn new(what: &str) -> Self {
        let style = ProgressStyle::with_template("{elapsed}: {wide_msg}").expect("the template is right");
        let bar = ProgressBar::hidden().with_style(style).with_message(printable(what));
        if !io::stderr().is_terminal() {
            return Self { bar, due: Duration::from_secs(5) };
        }
        let delayed = bar.clone();
        thread::spawn(move || {
            thread::sleep(Duration::from_millis(500));
            delayed.set_draw_target(ProgressDrawTarget::stderr());
            delayed.enable_steady_tick(Duration::from_millis(100));
        });
        Self { bar, due: Duration::ZERO }
    }

    pub(super) fn during<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }

    pub(super) fn seconds(&self) -> f64 {
        self.bar.elapsed().as_secs_f64()
    }

    /// Without a terminal it is printed ever more rarely, so that a CI job shows life.
    pub(super) fn show(&mut self, line: impl FnOnce() -> String) {
        let elapsed = self.bar.elapsed();
        if elapsed >= self.due && io::stderr().is_terminal() {
            self.bar.set_message(line());
            self.due = elapsed + Duration::from_millis(100);
        } else if elapsed >= self.due {
            tell(format_args!("{} s: {}", elapsed.as_secs(), line()));
            self.due = elapsed + elapsed.min(Duration::from_secs(300));
        }
    }

    /// Follows a replay of the log of that name, on a terminal only.
    pub(super) fn follow(&self, name: &str, line: u64, event: &Event<'_>) {
        if matches!(event, Event::Began(_)) && line % 256 == 1 {
            self.bar.set_message(format!("{name}, line {line}"));
        } else if let Event::Finished = event {
            self.bar.set_message(format!("{name}, replayed; rerunning it reordered and moved"));
        }
    }

    /// Runs what prints, with the line out of its way.
    pub(super) fn aside<R>(&self, print: impl FnOnce() -> R) -> R {
        self.bar.suspend(print)
    }
}

impl Drop for StatusLine {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
