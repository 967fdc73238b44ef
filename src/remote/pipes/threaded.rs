//! A thread for each pipe, since Windows cannot poll one.

use std::{
    collections::VecDeque,
    io::{self, ErrorKind, Read, Write},
    process::{ChildStdin, ChildStdout},
    sync::mpsc::{self, Receiver, RecvTimeoutError, Sender},
    thread,
    time::Duration,
};

pub(in crate::remote) struct Pipes {
    input: Sender<Vec<u8>>,
    output: Receiver<Vec<u8>>,
    unread: VecDeque<u8>,
    pub patience: Duration,
}

impl Pipes {
    pub(in crate::remote) fn new(mut stdin: ChildStdin, mut stdout: ChildStdout) -> io::Result<Self> {
        let (input, unwritten) = mpsc::channel::<Vec<u8>>();
        let (arrived, output) = mpsc::sync_channel(16);
        thread::Builder::new().spawn(move || unwritten.iter().try_for_each(|line| stdin.write_all(&line)))?;
        thread::Builder::new().spawn(move || {
            let mut buffer = vec![0; 1 << 16];
            while let Ok(count @ 1..) = stdout.read(&mut buffer)
                && arrived.send(buffer[..count].to_vec()).is_ok()
            {}
        })?;
        Ok(Self { input, output, unread: VecDeque::new(), patience: Duration::ZERO })
    }

    pub(in crate::remote) fn send(&mut self, line: Vec<u8>) {
        // If its input is closed, its output will say why.
        let _ = self.input.send(line);
    }

    pub(in crate::remote) fn close_input(&mut self) {
        self.input = mpsc::channel().0;
    }
}

impl Read for Pipes {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.unread.is_empty() {
            match self.output.recv_timeout(self.patience) {
                Ok(bytes) => self.unread = bytes.into(),
                Err(RecvTimeoutError::Timeout) => return Err(ErrorKind::TimedOut.into()),
                Err(RecvTimeoutError::Disconnected) => {}
            }
        }
        self.unread.read(buffer)
    }
}
