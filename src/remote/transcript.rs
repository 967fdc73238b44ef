//! A copy of all that an engine is sent.

use std::{
    fs::File,
    io::{self, Write},
    sync::{Arc, Mutex, PoisonError},
};

/// The file, or the first error in writing it.
#[derive(Clone, Debug)]
pub(crate) struct Transcript(Arc<Mutex<io::Result<File>>>);

impl Transcript {
    pub(crate) fn new(file: io::Result<File>) -> Self {
        Self(Arc::new(file.into()))
    }

    pub(super) fn write(&self, line: &[u8]) {
        let mut file = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Ok(Err(error)) = file.as_mut().map(|file| file.write_all(line)) {
            *file = Err(error);
        }
    }

    /// Says whether all was written. Later lines are dropped.
    pub(crate) fn finish(self) -> io::Result<()> {
        let mut file = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        std::mem::replace(&mut *file, Err(io::ErrorKind::BrokenPipe.into())).map(drop)
    }
}
