//! The `redig` command line.

mod args;
mod convert;
mod inputs;
mod replay;

use std::{
    fmt::Display,
    io::{self, Write},
    process::ExitCode,
};

use clap::Parser;

use self::args::{Args, Command, Listing};
use crate::{check::Invariant, fault::Fault};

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
    let status = match Args::parse().command {
        Command::Replay(args) => replay::run(&args, &mut out),
        Command::Convert { input, output } => {
            convert::run(&input, &output).map_or_else(error, |()| Status::Held)
        }
        Command::List { what } => {
            let rows: Vec<String> = match what {
                Listing::Checks => {
                    Invariant::ALL.iter().map(|check| format!("{check:20} {}\n", check.summary())).collect()
                }
                Listing::Faults => Fault::all()
                    .map(|fault| format!("{fault:30} {:6} {}\n", fault.stage(), fault.summary()))
                    .collect(),
            };
            out.print(&rows.concat());
            Status::Held
        }
    };
    ExitCode::from(if out.failed { Status::BadInput } else { status } as u8)
}

/// Standard output, which a reader may close early.
struct Output {
    closed: bool,
    failed: bool,
}

impl Output {
    fn print(&mut self, text: &str) {
        if !self.closed
            && let Err(problem) = io::stdout().write_all(text.as_bytes()).and_then(|()| io::stdout().flush())
        {
            (self.closed, self.failed) = (true, problem.kind() != io::ErrorKind::BrokenPipe);
            if self.failed {
                error(format_args!("cannot write to standard output: {problem}"));
            }
        }
    }
}

// If standard error cannot be written either, there is nobody left to tell.

fn error(message: impl Display) -> Status {
    let _ = writeln!(io::stderr(), "error: {message}");
    Status::BadInput
}

fn warn(message: impl Display) {
    let _ = writeln!(io::stderr(), "warning: {message}");
}
