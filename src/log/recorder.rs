//! Recording a running game.

use std::{
    fs::File,
    io::{self, BufWriter, Write},
    path::Path,
};

use super::{Answer, Encoding, Header, MAX_DELAY, Op, Writer};

/// Records what a game does and answers, for a bug report.
///
/// Operations are buffered. If the process dies, the log replays up to its last whole record, so
/// [`flush`](Self::flush) once a frame to lose at most that frame. After a write has failed, as on a full disk,
/// every call gives that error again and records nothing: a log with a gap would replay as something that never
/// happened.
///
/// ```
/// use redig::log::{Answer, Encoding, Frame, Header, Ray, Recorder, Sphere};
///
/// let mut recorder = Recorder::new(Vec::new(), Encoding::Binary, Header::default())?;
/// recorder.record(Sphere::new([16, 0, 8]))?;
/// recorder.record(Frame::default())?;
/// recorder.record(Ray::new([16, 20, 8], [0.0, -1.0, 0.0]))?;
/// recorder.saw(Answer::default().hit(true).distance(22.026))?;
/// let log = recorder.finish()?;
/// # Ok::<(), std::io::Error>(())
/// ```
pub struct Recorder<W: Write> {
    writer: Writer<Fused<W>>,
    /// Whether the last operation was turned down, so that a `saw` would be taken for that of the one before.
    turned_down: bool,
}

/// An output that stays failed.
struct Fused<W: Write> {
    out: BufWriter<W>,
    failure: Option<(io::ErrorKind, String)>,
}

impl<W: Write> Fused<W> {
    fn attempt(&mut self, work: impl FnOnce(&mut BufWriter<W>) -> io::Result<()>) -> io::Result<()> {
        if let Some((kind, message)) = &self.failure {
            return Err(io::Error::new(*kind, format!("the recording has stopped: {message}")));
        }
        work(&mut self.out).inspect_err(|error| self.failure = Some((error.kind(), error.to_string())))
    }
}

impl<W: Write> Write for Fused<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.attempt(|out| out.write_all(bytes)).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.attempt(Write::flush)
    }
}

fn invalid(message: String) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, message)
}

impl Recorder<File> {
    /// Records to a file, which is replaced if it is there: as text if its name ends in `.jsonl`, and as binary
    /// if in `.redig`.
    pub fn create(path: impl AsRef<Path>, world: Header) -> io::Result<Self> {
        let path = path.as_ref();
        let encoding = Encoding::of_name(path).ok_or_else(|| {
            invalid(format!("{}: a log's name must end in .jsonl or .redig", path.display()))
        })?;
        // Before an earlier recording is replaced for nothing.
        Writer::new(io::sink(), encoding)?.write(&world.clone().into())?;
        Self::new(File::create(path)?, encoding, world)
    }
}

impl<W: Write> Recorder<W> {
    /// Records to any output. The world is flushed at once, so that there is a log however soon the process dies.
    pub fn new(out: W, encoding: Encoding, world: Header) -> io::Result<Self> {
        let out = Fused { out: BufWriter::with_capacity(64 << 10, out), failure: None };
        let mut recorder = Self { writer: Writer::new(out, encoding)?, turned_down: false };
        recorder.record(world)?;
        recorder.flush().map(|()| recorder)
    }

    /// Records an edit, a frame, a query, or the game's own terrain as a [`Base`](super::Base).
    ///
    /// One that no replay would take, such as a `base` whose list does not fill its size or a `delay` above 65,535,
    /// is an `InvalidInput` error. It is left out, and recording goes on.
    pub fn record(&mut self, op: impl Into<Op>) -> io::Result<()> {
        let op = op.into();
        if self.turned_down && matches!(op, Op::Saw(_) | Op::Expect(_)) {
            let message = format!("the operation that this `{}` refers to was not recorded", op.name());
            return self.flush().and(Err(invalid(message)));
        }
        let written = if let Op::Frame(frame) = &op
            && frame.delay > MAX_DELAY
        {
            let message = format!("`delay` is {} frames, and the limit is {MAX_DELAY}", frame.delay);
            self.flush().and(Err(invalid(message)))
        } else {
            self.writer.write(&op)
        };
        if !op.is_remark() {
            self.turned_down = written.is_err();
        }
        written
    }

    /// Records what the game answered to the last operation: any of the fields that it has.
    pub fn saw(&mut self, answer: Answer) -> io::Result<()> {
        self.record(Op::Saw(answer.into()))
    }

    /// Hands all that is recorded to the output, so that it outlives the process.
    pub fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }

    /// Flushes, and gives the output back. Dropping a recorder flushes too, but cannot tell of an error.
    pub fn finish(self) -> io::Result<W> {
        self.writer.finish()?.out.into_inner().map_err(io::IntoInnerError::into_error)
    }
}
