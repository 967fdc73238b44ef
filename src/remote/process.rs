//! One running engine: lines in, lines out, and every way in which that fails.

use std::{
    io,
    process::Stdio,
    sync::mpsc::{self, Receiver},
    thread,
    time::{Duration, Instant},
};

use super::{
    Launcher, Transcript,
    group::{ProcessGroup, wait_for},
    output::{Output, Step, Tail},
    pipes::Pipes,
};
use crate::stage::Loss;

const TICK: Duration = Duration::from_millis(20);
/// How long an engine is given to exit by itself, and its last words to arrive.
pub(super) const GRACE: Duration = Duration::from_millis(500);

/// What one call may use.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    pub time: Duration,
    pub memory: u64,
}

pub(super) struct Process {
    group: ProcessGroup,
    output: Output<Pipes>,
    tail: Tail,
    transcript: Option<Transcript>,
    /// Closes once its standard error has been read to its end.
    drained: Receiver<()>,
    weighed: Instant,
    /// Its resident bytes when last weighed.
    pub memory: u64,
}

impl Process {
    pub(super) fn spawn(launcher: &Launcher) -> io::Result<Self> {
        let mut command = launcher.command();
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut group = ProcessGroup::spawn(command)?;
        let engine = &mut group.engine;
        let (Some(stdin), Some(stdout), Some(stderr)) =
            (engine.stdin().take(), engine.stdout().take(), engine.stderr().take())
        else {
            unreachable!("all three are piped")
        };
        let tail = Tail::default();
        let output = Output::new(Pipes::new(stdin, stdout)?, true, tail.clone());
        let mut logging = Output::new(stderr, false, tail.clone());
        let (open, drained) = mpsc::channel();
        thread::Builder::new().stack_size(256 << 10).spawn(move || {
            while !matches!(logging.step(), Step::Closed) {}
            drop(open);
        })?;
        let transcript = launcher.transcript.clone();
        Ok(Self { group, output, tail, transcript, drained, weighed: Instant::now(), memory: 0 })
    }

    pub(super) fn send(&mut self, line: Vec<u8>) {
        if let Some(transcript) = &self.transcript {
            transcript.write(&line);
        }
        self.output.pipe.get_mut().send(line);
    }

    fn step(&mut self, patience: Duration) -> Step {
        self.output.pipe.get_mut().patience = patience;
        self.output.step()
    }

    /// Whether a reply has arrived already.
    pub(super) fn has_replied(&mut self) -> bool {
        // An engine may log without end.
        for _ in 0..1024 {
            match self.step(Duration::ZERO) {
                Step::Reply(_) => return true,
                Step::More => {}
                Step::Silence | Step::Closed => break,
            }
        }
        false
    }

    /// Waits for the next reply. The error completes "the engine ...".
    pub(super) fn receive(&mut self, allowed: Allowance) -> Result<Vec<u8>, (Loss, String)> {
        let (began, mut exited) = (Instant::now(), None);
        loop {
            let step = self.step(TICK);
            let is_tick = self.weighed.elapsed() >= TICK;
            if is_tick {
                (self.memory, self.weighed) = (self.group.memory(), Instant::now());
                if self.memory > allowed.memory {
                    let most = allowed.memory >> 20;
                    return Err((Loss::Memory, format!("exceeded its memory limit of {most} MiB")));
                }
            }
            match (step, exited) {
                (Step::Reply(line), _) => return Ok(line),
                (Step::Closed, _) | (Step::Silence, Some(_)) => return Err(self.ending()),
                (Step::More, Some(since)) if Instant::now() - since > GRACE => return Err(self.ending()),
                _ if began.elapsed() > allowed.time => {
                    return Err((
                        Loss::Hang,
                        format!("did not respond for {} s", allowed.time.as_secs_f64()),
                    ));
                }
                // A child of its own may hold the pipe open.
                (_, None) if is_tick => {
                    exited = wait_for(&mut self.group.engine, Duration::ZERO).map(|_| Instant::now());
                }
                _ => {}
            }
        }
    }

    fn ending(&mut self) -> (Loss, String) {
        let Some(status) = wait_for(&mut self.group.engine, GRACE) else {
            return (Loss::Death(None), "closed its standard output".to_owned());
        };
        #[cfg(unix)]
        let code = std::os::unix::process::ExitStatusExt::signal(&status)
            .map(|signal| 128 + signal)
            .or(status.code());
        #[cfg(not(unix))]
        let code = status.code();
        let words = status.to_string().replace(" (core dumped)", "").replace(':', "");
        (Loss::Death(code), format!("ended with {words}"))
    }

    pub(super) fn forget_output(&self) {
        self.tail.take();
    }

    /// Ends it, and gives its last words.
    pub(super) fn kill(&mut self) -> Vec<String> {
        self.group.kill();
        let began = Instant::now();
        while began.elapsed() < GRACE && !matches!(self.step(TICK), Step::Closed) {}
        let _ = self.drained.recv_timeout(GRACE.saturating_sub(began.elapsed()));
        self.tail.take()
    }
}

/// The end of its input asks it to exit, which lets a profiler or a sanitizer write its report.
impl Drop for Process {
    fn drop(&mut self) {
        self.output.pipe.get_mut().close_input();
        let began = Instant::now();
        while began.elapsed() < GRACE
            && !matches!(self.step(TICK), Step::Closed)
            && wait_for(&mut self.group.engine, Duration::ZERO).is_none()
        {}
        wait_for(&mut self.group.engine, GRACE.saturating_sub(began.elapsed()));
    }
}
