//! One running engine: a line in, a line out, and every way in which that fails.
//!
//! Each pipe has a thread of its own, so that an engine which neither reads nor writes can hold nothing up.

use std::{
    collections::VecDeque,
    io::{self, BufRead, BufReader, Read, Write},
    process::Stdio,
    sync::{
        Arc, Mutex, PoisonError,
        mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender},
    },
    thread,
    time::{Duration, Instant},
};

use super::{
    Launcher, Transcript,
    group::{ProcessGroup, wait_for},
};
use crate::stage::Loss;

/// Above the largest list of chunks and the largest mesh.
pub(super) const MAX_LINE: u64 = 256 << 20;
const TAIL_LINES: usize = 20;
const TAIL_WIDTH: u64 = 400;
const TICK: Duration = Duration::from_millis(20);
/// How long an engine is given to exit by itself, and its last words to arrive.
const GRACE: Duration = Duration::from_millis(500);

/// What one call may use.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    pub time: Duration,
    pub memory: u64,
}

/// The end of an engine's standard error and logging.
#[derive(Clone, Default)]
struct Tail(Arc<Mutex<VecDeque<String>>>);

impl Tail {
    fn with<R>(&self, change: impl FnOnce(&mut VecDeque<String>) -> R) -> R {
        change(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Takes in the rest of a line, and keeps its start.
    fn absorb(&self, input: &mut impl BufRead) -> io::Result<()> {
        let mut line = Vec::new();
        input.take(TAIL_WIDTH).read_until(b'\n', &mut line)?;
        let text = String::from_utf8_lossy(&line).trim_end().to_owned();
        self.with(|lines| {
            lines.extend(Some(text).filter(|text| !text.is_empty()));
            lines.drain(..lines.len().saturating_sub(TAIL_LINES));
        });
        if line.ends_with(b"\n") { Ok(()) } else { input.skip_until(b'\n').map(drop) }
    }
}

/// Passes on the lines that start with `{`, if `replies` wants any, until the pipe closes.
fn listen(pipe: impl Read, tail: &Tail, replies: Option<SyncSender<Vec<u8>>>) -> io::Result<()> {
    let mut input = BufReader::with_capacity(1 << 16, pipe);
    if input.fill_buf()?.starts_with("\u{feff}".as_bytes()) {
        input.consume(3);
    }
    while let Some(first) = input.fill_buf()?.first().copied() {
        let Some(replies) = replies.as_ref().filter(|_| first == b'{') else {
            tail.absorb(&mut input)?;
            continue;
        };
        let mut line = Vec::new();
        input.by_ref().take(MAX_LINE).read_until(b'\n', &mut line)?;
        // A line that the engine's death has cut is no reply.
        if (!line.ends_with(b"\n") && (line.len() as u64) < MAX_LINE) || replies.send(line).is_err() {
            break;
        }
    }
    Ok(())
}

pub(super) struct Process {
    group: ProcessGroup,
    requests: Sender<Vec<u8>>,
    replies: Receiver<Vec<u8>>,
    tail: Tail,
    transcript: Option<Transcript>,
    /// Closes once both its outputs have been read to their ends.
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
        let (Some(mut stdin), Some(stdout), Some(stderr)) =
            (engine.stdin().take(), engine.stdout().take(), engine.stderr().take())
        else {
            unreachable!("all three are piped")
        };
        let (requests, queued) = mpsc::channel::<Vec<u8>>();
        let (arrived, replies) = mpsc::sync_channel(1);
        let (open, drained) = mpsc::channel();
        let tail = Tail::default();
        let helper = || thread::Builder::new().stack_size(256 << 10);
        helper().spawn(move || queued.iter().try_for_each(|line| stdin.write_all(&line)))?;
        let pipes: [(Box<dyn Read + Send>, _); 2] =
            [(Box::new(stdout), Some(arrived)), (Box::new(stderr), None)];
        for (pipe, replies) in pipes {
            let (tail, open) = (tail.clone(), open.clone());
            helper().spawn(move || {
                let _ = listen(pipe, &tail, replies);
                drop(open);
            })?;
        }
        let transcript = launcher.transcript.clone();
        Ok(Self { group, requests, replies, tail, transcript, drained, weighed: Instant::now(), memory: 0 })
    }

    /// Sends a line, and waits for one. The error completes "the engine ...".
    pub(super) fn ask(&mut self, line: Vec<u8>, allowed: Allowance) -> Result<Vec<u8>, (Loss, String)> {
        let (began, mut exited) = (Instant::now(), false);
        if self.replies.try_recv().is_ok() {
            let problem = "had already written a line that starts with `{` and answers nothing";
            return Err((Loss::Garbled, problem.to_owned()));
        }
        if let Some(transcript) = &self.transcript {
            transcript.write(&line);
        }
        // If its input is closed, its output will say why.
        let _ = self.requests.send(line);
        loop {
            let reply = self.replies.recv_timeout(TICK);
            if self.weighed.elapsed() >= TICK {
                (self.memory, self.weighed) = (self.group.memory(), Instant::now());
                if self.memory > allowed.memory {
                    let most = allowed.memory >> 20;
                    return Err((Loss::Memory, format!("outgrew its {most} MiB of memory")));
                }
            }
            match reply {
                Ok(line) => return Ok(line),
                Err(RecvTimeoutError::Timeout) if !exited => {}
                Err(_) => return Err(self.ending()),
            }
            if began.elapsed() > allowed.time {
                return Err((Loss::Hang, format!("gave no answer for {} s", allowed.time.as_secs_f64())));
            }
            // A child of its own may hold the pipe open.
            exited = wait_for(&mut self.group.engine, Duration::ZERO).is_some();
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
        self.tail.with(VecDeque::clear);
    }

    /// Ends it, and gives its last words.
    pub(super) fn kill(&mut self) -> Vec<String> {
        self.group.kill();
        self.replies = mpsc::channel().1;
        let _ = self.drained.recv_timeout(GRACE);
        self.tail.with(|lines| lines.drain(..).collect())
    }
}

/// The end of its input asks it to exit, which lets a profiler or a sanitizer write its report.
impl Drop for Process {
    fn drop(&mut self) {
        self.requests = mpsc::channel().0;
        wait_for(&mut self.group.engine, GRACE);
    }
}
