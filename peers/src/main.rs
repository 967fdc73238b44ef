//! redig's command line, on one peer; and the benchmark.

mod bench;

use std::{
    env,
    io::{self, Write},
    process::ExitCode,
};

use redig::cli::Cli;

const USAGE: &str = "\
Usage: peers [--past-findings] NAME COMMAND...
       peers --list
       peers bench [--json] [--quick] [--town LOG] [ROW]...

COMMAND is any of redig's: try `peers NAME --help`. --past-findings waives what docs/findings.md lists.
";

fn main() -> ExitCode {
    let args: Vec<String> = env::args_os().skip(1).map(|arg| arg.to_string_lossy().into_owned()).collect();
    let waives = args.first().is_some_and(|arg| arg == "--past-findings");
    let text = match args.get(usize::from(waives)).map(String::as_str) {
        Some("--list") => {
            redig_peers::all().map(|peer| format!("{:27} {}\n", peer.name, peer.summary)).collect()
        }
        Some("bench") if !waives => return bench::main(),
        Some(bench::pipe::SERVE) if let [_, part] = &args[..] => return bench::pipe::serve(part),
        Some("--help" | "-h") => USAGE.to_owned(),
        name => {
            let Some(peer) = redig_peers::all().find(|peer| Some(peer.name) == name) else {
                let problem =
                    name.map_or("no peer is named".to_owned(), |name| format!("there is no peer {name:?}"));
                eprint!("error: {problem}; `peers --list` has them\n\n{USAGE}");
                return ExitCode::from(2);
            };
            let make = move || if waives { peer.engine_past_findings() } else { (peer.engine)() };
            return Cli::new(make).isolated(peer.isolated).own_args(1 + usize::from(waives)).run();
        }
    };
    // A reader that has gone wants no more.
    let _ = io::stdout().write_all(text.as_bytes());
    ExitCode::SUCCESS
}
