//! Starting and ending an engine never waits for ever, and leaves nothing running.
#![cfg(unix)]

use std::{
    fs,
    io::Read,
    path::Path,
    process::{Command, Stdio},
    sync::{Arc, Barrier, mpsc},
    thread,
    time::Duration,
};

use redig::remote::Launcher;
use tempfile::tempdir;

const GREET: &str = r#"read -r line; echo '{"ok": {"protocol": 1, "stages": ["picker"]}}'
    read -r line; echo '{"ok": null}'"#;

/// Runs work whose only way to fail may be never to end.
fn ends<R: Send + 'static>(work: impl FnOnce() -> R + Send + 'static) -> R {
    let (done, result) = mpsc::channel();
    thread::spawn(move || done.send(work()));
    result.recv_timeout(Duration::from_secs(60)).expect("it ends")
}

/// Opens a named pipe for the engine's processes to hold. What is returned waits until they have all gone.
fn watch(pipe: &Path) -> impl FnOnce() + use<> {
    assert!(Command::new("mkfifo").arg(pipe).status().unwrap().success());
    let pipe = pipe.to_owned();
    let reader = thread::spawn(move || fs::File::open(pipe).unwrap().read_to_end(&mut Vec::new()).unwrap());
    move || assert_eq!(ends(move || reader.join().unwrap()), 0)
}

/// An engine with a child does something, and then never answers.
fn is_a_hang_and_is_killed(mischief: &str) {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("log.jsonl"), "\"undo\"\n").unwrap();
    let all_gone = watch(&folder.path().join("alive"));
    let engine = format!("exec 8>alive; sleep 300 & {mischief}; wait");
    let mut command = Command::new(env!("CARGO_BIN_EXE_redig"));
    command.args(["replay", "log.jsonl", "--timeout=1", "--engine", &engine]).current_dir(&folder);
    let output = ends(move || command.stdin(Stdio::null()).output().unwrap());
    let err = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(2) && err.contains("did not respond"), "{err}");
    all_gone();
}

/// The fifth field is the process group, whose id is the guardian's.
#[cfg(target_os = "linux")]
const FIND_GUARDIAN: &str = "read -r _ _ _ _ guardian _ </proc/$$/stat";

#[cfg(target_os = "linux")]
#[test]
fn an_engine_ends_though_the_guardian_s_pipe_has_leaked() {
    is_a_hang_and_is_killed(&format!("{FIND_GUARDIAN}; exec 9>/proc/$guardian/fd/0"));
}

#[cfg(target_os = "linux")]
#[test]
fn an_engine_ends_though_the_guardian_is_dead() {
    is_a_hang_and_is_killed(&format!("{FIND_GUARDIAN}; kill -s KILL $guardian"));
}

#[test]
fn an_engine_ends_though_its_group_is_stopped() {
    is_a_hang_and_is_killed("kill -s STOP 0");
}

#[test]
fn engines_that_start_at_once_each_end_alone() {
    const THREADS: usize = 8;
    let folder = tempdir().unwrap();
    for round in 0..10 {
        let together = Arc::new(Barrier::new(THREADS));
        let starting = Vec::from_iter((0..THREADS).map(|number| {
            let pipe = folder.path().join(format!("{round}-{number}"));
            let all_gone = watch(&pipe);
            let script = format!("exec 8>\"$0\"; sleep 300 & {GREET}; read -r line");
            let launcher = Launcher::program("sh", ["-c", &script, pipe.to_str().unwrap()]);
            let together = together.clone();
            thread::spawn(move || {
                together.wait();
                (launcher.start().unwrap(), all_gone)
            })
        }));
        // The later ones still run, with any pipe that has leaked to them.
        for (remote, all_gone) in Vec::from_iter(starting.into_iter().map(|thread| thread.join().unwrap())) {
            ends(move || drop(remote));
            all_gone();
        }
    }
}
