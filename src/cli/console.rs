//! What a long command needs of its terminal: a line of progress, and Ctrl-C.

use std::{
    io::{self, IsTerminal},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
        mpsc::{self, RecvTimeoutError},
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
        warn(format_args!("Ctrl-C will not stop this cleanly: {error}"));
    }
    flag
}

/// One line that is redrawn on a terminal. Elsewhere it is printed ever more rarely, so that a CI job shows life.
pub(super) struct Ticker {
    bar: Option<ProgressBar>,
    began: Instant,
    due: Duration,
}

impl Ticker {
    pub(super) fn new() -> Self {
        let style = ProgressStyle::with_template("{wide_msg}").expect("the template is right");
        let bar = io::stderr().is_terminal().then(|| ProgressBar::no_length().with_style(style));
        let due = if bar.is_some() { Duration::ZERO } else { Duration::from_secs(5) };
        Self { bar, began: Instant::now(), due }
    }

    pub(super) fn seconds(&self) -> f64 {
        self.began.elapsed().as_secs_f64()
    }

    pub(super) fn show(&mut self, line: impl FnOnce() -> String) {
        let elapsed = self.began.elapsed();
        if elapsed < self.due {
            return;
        }
        let line = format!("{} s: {}", elapsed.as_secs(), line());
        match &self.bar {
            Some(bar) => bar.set_message(line),
            None => tell(line),
        }
        let pause = if self.bar.is_some() {
            Duration::from_millis(100)
        } else {
            elapsed.min(Duration::from_secs(300))
        };
        self.due = elapsed + pause;
    }

    /// Runs what prints, with the line out of its way.
    pub(super) fn aside<R>(&self, print: impl FnOnce() -> R) -> R {
        match &self.bar {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }
}

impl Drop for Ticker {
    fn drop(&mut self) {
        self.bar.iter().for_each(ProgressBar::finish_and_clear);
    }
}

/// The progress of a replay: on a terminal only, and only once it has taken long enough to be wondered about.
pub(super) struct Spinner(ProgressBar);

impl Spinner {
    pub(super) fn during<R>(what: &str, work: impl FnOnce(&Spinner) -> R) -> R {
        let style = ProgressStyle::with_template("{elapsed}: {wide_msg}").expect("the template is right");
        let spinner = Self(ProgressBar::hidden().with_style(style).with_message(printable(what)));
        if !io::stderr().is_terminal() {
            return work(&spinner);
        }
        let (bar, (running, ended)) = (&spinner.0, mpsc::channel::<()>());
        thread::scope(|scope| {
            scope.spawn(move || {
                let goes_on = |millis| {
                    ended.recv_timeout(Duration::from_millis(millis)) == Err(RecvTimeoutError::Timeout)
                };
                if goes_on(500) {
                    bar.set_draw_target(ProgressDrawTarget::stderr());
                    bar.tick();
                    while goes_on(100) {
                        bar.tick();
                    }
                    bar.finish_and_clear();
                }
            });
            let _running = running;
            work(&spinner)
        })
    }

    /// Follows a replay of the log of that name.
    #[expect(clippy::wildcard_enum_match_arm, reason = "over events")]
    pub(super) fn follow(&self, name: &str, line: u64, event: &Event<'_>) {
        match event {
            Event::Began(_) if line % 256 == 1 => self.0.set_message(format!("{name}, line {line}")),
            Event::Finished => {
                self.0.set_message(format!("{name}, replayed; checking other orders and places"))
            }
            _ => {}
        }
    }

    /// Runs what prints, with the line out of its way.
    pub(super) fn aside<R>(&self, print: impl FnOnce() -> R) -> R {
        self.0.suspend(print)
    }
}
