//! The command that starts an engine.

use std::{ffi::OsString, path::PathBuf, process::Command, time::Duration};

use super::Transcript;
use crate::log::setters;

/// How to start an engine, and what it may use.
#[derive(Clone, Debug)]
pub struct Launcher {
    program: OsString,
    args: Vec<OsString>,
    /// The end of the command line, which is passed on without quoting.
    #[cfg(windows)]
    verbatim: Option<String>,
    pub(super) timeout: Duration,
    pub(super) memory: u64,
    pub(crate) transcript: Option<Transcript>,
    /// Where it starts, if not in the current folder.
    pub(crate) folder: Option<PathBuf>,
}

setters!(Launcher {
    /// A call that takes longer is a hang.
    timeout: Duration,
    /// More resident bytes, its children's included, are runaway memory. Only Linux tells them.
    memory: u64,
});

impl Launcher {
    pub(crate) const TIMEOUT: Duration = Duration::from_secs(10);

    /// A program and its arguments. A call may take 10 seconds, and the engine 2 GiB.
    pub fn program(
        program: impl Into<OsString>,
        args: impl IntoIterator<Item = impl Into<OsString>>,
    ) -> Self {
        let args = args.into_iter().map(Into::into).collect();
        Self {
            program: program.into(),
            args,
            #[cfg(windows)]
            verbatim: None,
            timeout: Self::TIMEOUT,
            memory: 2 << 30,
            transcript: None,
            folder: None,
        }
    }

    /// A command for `sh`, or on Windows for `cmd`.
    pub fn shell(command: &str) -> Self {
        #[cfg(not(windows))]
        return Self::program("sh", ["-c", command]);
        // cmd does not read the `\"` of a quoted argument. With /S it strips the outer quotes and no others. /D skips
        // the user's AutoRun commands, which may print or change the folder, and /V:OFF leaves `!` alone.
        #[cfg(windows)]
        return Self {
            verbatim: Some(format!("\"{command}\"")),
            ..Self::program("cmd", ["/D", "/V:OFF", "/S", "/C"])
        };
    }

    pub(crate) fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(&self.args);
        if let Some(folder) = &self.folder {
            command.current_dir(folder);
        }
        #[cfg(windows)]
        if let Some(verbatim) = &self.verbatim {
            std::os::windows::process::CommandExt::raw_arg(&mut command, verbatim);
        }
        command
    }
}
