//! A program of the user's own, whose engine runs in its process. Given a command, this file is that program.

use std::{
    env,
    path::Path,
    process::{self, Command, ExitCode, Output},
    sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed},
    thread,
};

use redig::{
    log::{Answer, Kind, Op},
    stage::{Declaration, Engine, Whole},
};
use serde_json::Value;

static POISONED: AtomicBool = AtomicBool::new(false);
static WORLDS: AtomicU32 = AtomicU32::new(0);

/// At the fourth `clear` in a row it does what `BUG` says. After a panic, it panics at everything.
struct Game {
    bug: String,
    clears: u32,
}

impl Whole for Game {
    fn apply(&mut self, op: &Op) -> Answer {
        self.clears = if *op == Op::Clear { self.clears + 1 } else { 0 };
        match &*self.bug {
            "abort" | "abort-and-panic" if self.clears == 4 => process::abort(),
            "exit" if self.clears == 4 => process::exit(0),
            "hang" if self.clears == 4 => loop {
                thread::park();
            },
            "panic" if self.clears == 4 => POISONED.store(true, Relaxed),
            "abort-in-process" if WORLDS.load(Relaxed) == 20 && env::args().any(|arg| arg == "fuzz") => {
                process::abort()
            }
            _ => {}
        }
        assert!(!POISONED.load(Relaxed), "poisoned");
        assert!(
            self.bug != "abort-and-panic" || !matches!(op, Op::Block(block) if block.cell.0 == [0, 0, 0])
        );
        Answer::default()
    }
}

fn engine() -> Engine {
    let declared =
        Declaration::default().ops(&[Kind::Undo, Kind::Clear, Kind::Block]).bad_numbers(false).range(300);
    let game = |_: &_| {
        WORLDS.fetch_add(1, Relaxed);
        Game { bug: env::var("BUG").unwrap(), clears: 0 }
    };
    Engine::reference().with_whole(game).declare(declared)
}

fn run(folder: &Path, bug: &str, args: &str) -> (Output, Value) {
    let mut command = Command::new(env::current_exe().unwrap());
    let output =
        command.args(args.split(' ')).arg("--json").env("BUG", bug).current_dir(folder).output().unwrap();
    let json = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{bug}: {output:?}"));
    (output, json)
}

fn a_finding_is_confirmed_in_a_new_copy_of_the_program() {
    let folder = tempfile::tempdir().unwrap();
    let (_, summary) = run(folder.path(), "panic", "fuzz --seed=1 --jobs=1");
    let finding = &summary["findings"][0];
    assert_eq!(finding["shrunk_ops"], 4, "{summary}");
    let (_, report) = run(folder.path(), "panic", &format!("replay {}", finding["file"].as_str().unwrap()));
    assert_eq!(report["verdict"], "fail");
}

fn an_abort_an_exit_and_a_hang_are_findings() {
    for (bug, code) in [("abort", "no-crash.exit"), ("exit", "no-crash.exit"), ("hang", "no-crash.hang")] {
        let folder = tempfile::tempdir().unwrap();
        let (output, summary) = run(folder.path(), bug, "fuzz --seed=1 --timeout=1");
        let finding = &summary["findings"][0];
        assert!(
            output.status.code() == Some(1) && finding["code"] == code && finding["shrunk_ops"] == 4,
            "{summary}"
        );
        let (_, replay) = finding["replay"].as_str().unwrap().split_once(" replay ").unwrap();
        assert_eq!(run(folder.path(), bug, &format!("replay {replay}")).1["violations"][0]["code"], code);
        for (bug, status) in [(bug, "fails"), ("none", "fixed")] {
            let (_, summary) = run(folder.path(), bug, "fuzz --seed=1 --timeout=1 --runs=1 --only=undo");
            assert_eq!(summary["stored"][0]["status"], status, "{summary}");
        }
    }
}

/// `--engine-memory` has the engine behind the protocol from the start.
fn a_campaign_that_goes_on_after_an_abort_has_the_same_summary() {
    let campaign = |seed: u32, flags: &str| {
        let folder = tempfile::tempdir().unwrap();
        let args = format!("fuzz --seed={seed} --runs=60 --jobs=1 --keep-going{flags}");
        let (_, mut summary) = run(folder.path(), "abort-and-panic", &args);
        summary["findings"].as_array_mut().unwrap().iter_mut().for_each(|found| _ = found["replay"].take());
        summary
    };
    // The panic must come first, so that there is a finding to carry over.
    let (seed, resumed) = (1..20)
        .map(|seed| (seed, campaign(seed, "")))
        .find(|(_, summary)| {
            [0, 1].map(|at| &summary["findings"][at]["code"]) == ["no-crash.panic", "no-crash.exit"]
        })
        .unwrap();
    assert_eq!(resumed, campaign(seed, " --engine-memory=999"));
}

fn an_abort_that_no_log_repeats_is_no_pass() {
    let folder = tempfile::tempdir().unwrap();
    let (output, summary) = run(folder.path(), "abort-in-process", "fuzz --runs=30 --jobs=1");
    assert!(
        output.status.code() == Some(2) && summary["verdict"] == "incomplete" && summary["runs"] == 30,
        "{summary}"
    );
}

fn main() -> ExitCode {
    let args = Vec::from_iter(env::args().skip(1));
    if args.first().is_some_and(|command| ["fuzz", "replay", "serve"].contains(&&**command)) {
        return redig::cli::main_with(engine);
    }
    // A runner that asks for a list of tests gets none.
    if !args.iter().any(|arg| arg == "--list") {
        a_finding_is_confirmed_in_a_new_copy_of_the_program();
        an_abort_an_exit_and_a_hang_are_findings();
        a_campaign_that_goes_on_after_an_abort_has_the_same_summary();
        an_abort_that_no_log_repeats_is_no_pass();
        println!("4 passed, 0 failed");
    }
    ExitCode::SUCCESS
}
