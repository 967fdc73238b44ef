//! Both pipes on the caller's thread. Handing each line to another would double the cost of a round trip.

use std::{
    collections::VecDeque,
    io::{self, ErrorKind, Read, Write},
    process::{ChildStdin, ChildStdout},
    time::Duration,
};

use rustix::event::{PollFd, PollFlags, poll};

pub(in crate::remote) struct Pipes {
    input: Option<ChildStdin>,
    unwritten: VecDeque<u8>,
    output: ChildStdout,
    pub patience: Duration,
}

impl Pipes {
    pub(in crate::remote) fn new(input: ChildStdin, output: ChildStdout) -> io::Result<Self> {
        rustix::io::ioctl_fionbio(&input, true)?;
        Ok(Self { input: Some(input), unwritten: VecDeque::new(), output, patience: Duration::ZERO })
    }

    pub(in crate::remote) fn send(&mut self, line: Vec<u8>) {
        if self.unwritten.is_empty() {
            self.unwritten = line.into();
        } else {
            self.unwritten.extend(&line);
        }
    }

    pub(in crate::remote) fn close_input(&mut self) {
        self.input = None;
    }

    /// As much as the pipe takes now.
    fn write(&mut self) {
        let Some(input) = self.input.as_mut().filter(|_| !self.unwritten.is_empty()) else { return };
        match input.write(self.unwritten.as_slices().0) {
            Ok(count) => _ = self.unwritten.drain(..count),
            Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
            // Its output will say why.
            Err(_) => self.close_input(),
        }
    }
}

impl Read for Pipes {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.write();
        let mut waits = vec![PollFd::new(&self.output, PollFlags::IN)];
        if let Some(input) = self.input.as_ref().filter(|_| !self.unwritten.is_empty()) {
            waits.push(PollFd::new(input, PollFlags::OUT));
        }
        match poll(&mut waits, self.patience.try_into().ok().as_ref())? {
            0 => Err(ErrorKind::TimedOut.into()),
            _ if waits[0].revents().is_empty() => Err(ErrorKind::Interrupted.into()),
            _ => self.output.read(buffer),
        }
    }
}
