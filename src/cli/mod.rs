//! The `redig` command line, for the reference or for an engine of your own.

mod args;
mod config;
mod console;
mod convert;
mod demo;
mod diff;
mod doctor;
mod files;
mod fuzz;
mod generate;
mod import;
mod init;
mod junit;
mod quote;
mod replay;
mod reproduction;
mod serve;
mod shrink;
mod snapshot;
mod spool;
mod subject;
mod supervisor;
mod transcript;
mod values;

use std::{
    env,
    fmt::Display,
    io::{self, Write},
    process::ExitCode,
    sync::Arc,
};

use clap::{CommandFactory, Parser};

use self::args::{Args, Command, Listing};
use crate::{
    campaign::Situation,
    check::{Code, Invariant},
    fault::Fault,
    generate::Profile,
    log::{is_obeyed, printable, setters},
    numeric::simd,
    remote::Transcript,
    replay::Verdict,
    stage::{Engine, MakeEngine},
};

/// How a command ended, from best to worst. The number is its exit status.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Held = 0,
    Violated = 1,
    /// Or a run that is incomplete.
    BadInput = 2,
}

impl From<Verdict> for Status {
    fn from(verdict: Verdict) -> Self {
        match verdict {
            Verdict::Pass => Status::Held,
            Verdict::Fail => Status::Violated,
            Verdict::Incomplete => Status::BadInput,
        }
    }
}

/// Runs `redig` on the process's arguments.
pub fn main() -> ExitCode {
    Cli::default().run()
}

/// As [`main`], with every command working on the engines that `make` gives.
///
/// ```no_run
/// use redig::{pipeline::bvh::Bvh, stage::{Engine, LeafId}};
///
/// fn main() -> std::process::ExitCode {
///     redig::cli::main_with(|| Engine::reference().with_tree(|_| Bvh::<LeafId>::default()))
/// }
/// ```
pub fn main_with(make: impl Fn() -> Engine + Send + Sync + 'static) -> ExitCode {
    Cli::new(make).run()
}

/// The command line, with more say than [`main_with`] gives.
#[derive(Clone, Default)]
pub struct Cli {
    engine: Option<MakeEngine>,
    isolated: bool,
    own_args: usize,
    /// Whether a supervisor sees to aborts and hangs, so that a `--timeout` does not isolate the engine.
    is_supervised: bool,
    transcript: Option<Transcript>,
}

setters!(Cli {
    /// The engine then runs in a second copy of this program, behind the protocol, as it does with `--timeout`. That is
    /// slower, and contains aborts, hangs and runaway memory in every command.
    isolated: bool,
    /// So many first arguments are passed over, since the program has read them itself. They are repeated wherever
    /// it is named or started again.
    own_args: usize,
});

impl Cli {
    /// For the engines that `make` gives. It is called for each log.
    pub fn new(make: impl Fn() -> Engine + Send + Sync + 'static) -> Self {
        Self { engine: Some(Arc::new(make)), ..Self::default() }
    }

    /// Runs the command that the process's arguments give.
    pub fn run(&self) -> ExitCode {
        let mut out = Output { closed: false, failed: false };
        let words = Vec::from_iter(env::args_os().take(1).chain(env::args_os().skip(1).skip(self.own_args)));
        let mut args = match Args::try_parse_from(&words) {
            Ok(args) => args,
            Err(help) if !help.use_stderr() => help.exit(),
            Err(problem) => {
                let text = problem.render().to_string();
                junit::void_earlier_results(&words, &text);
                // clap would quote a wrong argument as it is.
                if !words.iter().any(|word| word.to_string_lossy().contains(is_obeyed)) {
                    problem.exit();
                }
                tell(text.trim_end());
                return ExitCode::from(Status::BadInput as u8);
            }
        };
        if let Some(level) = args.simd {
            simd::choose(level);
        }
        if let Err(problem) = config::apply(self, &mut args.command) {
            junit::void_earlier_results(&words, &problem.to_string());
            return ExitCode::from(error(problem) as u8);
        }
        let ended = match args.command {
            Command::Init(args) => init::run(&args, &mut out),
            Command::Doctor(args) => doctor::run(self, &args, &mut out),
            Command::Replay(args) => replay::run(self, &args, &mut out),
            Command::Gen(args) => generate::run(self, &args, &mut out),
            Command::Fuzz(args) => fuzz::run(self, &args, &mut out),
            Command::Shrink(args) => shrink::run(self, &args, &mut out),
            Command::Snapshot(args) => snapshot::run(self, &args, &mut out),
            Command::Diff(args) => diff::run(self, &args, &mut out),
            Command::Serve(args) => serve::run(self, &args, &mut out),
            Command::Convert { input, output, read } => convert::run(&input, &output, &read),
            Command::Import(args) => import::run(&args, &mut out),
            Command::Demo(args) => demo::run(&args, &mut out),
            Command::Completions { shell } => {
                // Into memory first, since the generator panics at a closed pipe.
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Args::command(), "redig", &mut script);
                out.print(&String::from_utf8_lossy(&script));
                Ok(Status::Held)
            }
            Command::List { what } => {
                out.print(&list(what));
                Ok(Status::Held)
            }
        };
        let status = ended.unwrap_or_else(error);
        ExitCode::from(if out.failed { Status::BadInput } else { status } as u8)
    }
}

fn list(what: Listing) -> String {
    let row = |name: &str, summary: &str| format!("{name:20} {summary}\n");
    match what {
        Listing::Checks => Invariant::ALL.iter().map(|check| row(check.name(), check.summary())).collect(),
        Listing::Codes => Code::ALL.iter().map(|code| format!("{code:30} {}\n", code.summary())).collect(),
        Listing::Faults => Fault::all()
            .map(|fault| format!("{fault:30} {:6} {}\n", fault.stage(), fault.summary()))
            .collect(),
        Listing::Profiles => {
            Profile::ALL.iter().map(|profile| row(profile.name(), profile.summary())).collect()
        }
        Listing::Situations => Situation::ALL.iter().map(|rare| row(rare.name(), rare.summary())).collect(),
        Listing::Widths => simd::widths().iter().map(|(name, _)| format!("{name}\n")).collect(),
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
    let lines = Vec::from_iter(message.to_string().split('\n').map(printable));
    let _ = writeln!(io::stderr(), "{}", lines.join("\n"));
}

fn error(message: impl Display) -> Status {
    tell(format_args!("error: {message:#}"));
    Status::BadInput
}

fn warn(message: impl Display) {
    tell(format_args!("warning: {message}"));
}
