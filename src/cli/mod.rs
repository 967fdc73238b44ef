//! The `redig` command line.

mod args;
mod console;
mod convert;
mod files;
mod fuzz;
mod generate;
mod inputs;
mod replay;
mod shrink;

use std::{
    fmt::Display,
    io::{self, Write},
    process::ExitCode,
};

use clap::Parser;

use self::args::{Args, Command, Listing};
use crate::{campaign::Situation, check::Invariant, fault::Fault, generate::Profile};

/// How a command ended, from best to worst. The number is its exit status.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Held = 0,
    Violated = 1,
    BadInput = 2,
}

/// Runs `redig` on the process's arguments.
pub fn main() -> ExitCode {
    let mut out = Output { closed: false, failed: false };
    let ended = match Args::parse().command {
        Command::Replay(args) => Ok(replay::run(&args, &mut out)),
        Command::Gen(args) => generate::run(&args, &mut out),
        Command::Fuzz(args) => fuzz::run(&args, &mut out),
        Command::Shrink(args) => shrink::run(&args, &mut out),
        Command::Convert { input, output } => convert::run(&input, &output),
        Command::List { what } => {
            out.print(&list(what));
            Ok(Status::Held)
        }
    };
    let status = ended.unwrap_or_else(error);
    ExitCode::from(if out.failed { Status::BadInput } else { status } as u8)
}

fn list(what: Listing) -> String {
    let row = |name: &str, summary: &str| format!("{name:20} {summary}\n");
    match what {
        Listing::Checks => Invariant::ALL.iter().map(|check| row(check.name(), check.summary())).collect(),
        Listing::Faults => Fault::all()
            .map(|fault| format!("{fault:30} {:6} {}\n", fault.stage(), fault.summary()))
            .collect(),
        Listing::Profiles => {
            Profile::ALL.iter().map(|profile| row(profile.name(), profile.summary())).collect()
        }
        Listing::Situations => Situation::ALL.iter().map(|rare| row(rare.name(), rare.summary())).collect(),
    }
}

/// Standard output, which a reader may close early.
struct Output {
    closed: bool,
    failed: bool,
}

impl Output {
    fn print(&mut self, text: &str) {
        if !self.closed {
            self.check(io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush()));
        }
    }

    /// Takes in how a write to it went.
    fn check(&mut self, written: io::Result<()>) {
        if let Err(problem) = written {
            (self.closed, self.failed) = (true, problem.kind() != io::ErrorKind::BrokenPipe);
            if self.failed {
                error(format_args!("cannot write to standard output: {problem}"));
            }
        }
    }
}

/// If standard error cannot be written either, there is nobody left to tell.
fn tell(message: impl Display) {
    let _ = writeln!(io::stderr(), "{message}");
}

fn error(message: impl Display) -> Status {
    tell(format_args!("error: {message}"));
    Status::BadInput
}

fn warn(message: impl Display) {
    tell(format_args!("warning: {message}"));
}
