//! The system's shell: the commands that redig prints for it, and the engines that it starts through it.

mod common;

use std::{
    fs,
    path::Path,
    process::{Command, Output},
};

use base64::{Engine, engine::general_purpose::STANDARD};
use common::redig;
use tempfile::tempdir;

const REDIG: &str = env!("CARGO_BIN_EXE_redig");
const LOG: &str = include_str!("../corpora/border-block.jsonl");
const SHELLS: &[&str] = if cfg!(windows) { &["cmd"] } else { &["sh", "bash"] };

/// Runs a command as if it were pasted, with this build on the path.
fn paste(shell: &str, folder: &Path, line: &str) -> Output {
    let mut command = Command::new(shell);
    #[cfg(windows)]
    std::os::windows::process::CommandExt::raw_arg(&mut command, format!("/D /S /C \"{line}\""));
    #[cfg(not(windows))]
    command.args(["-c", line]);
    let inherited = std::env::var_os("PATH").unwrap();
    let path =
        [Path::new(REDIG).parent().unwrap().to_owned()].into_iter().chain(std::env::split_paths(&inherited));
    command.env("PATH", std::env::join_paths(path).unwrap()).current_dir(folder).output().unwrap()
}

/// Shrinks a failing log into `output`, and checks that each shell replays that file by the printed command.
fn printed_command_replays(output: impl AsRef<Path>, engine: &str, reason: &str) {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("log.jsonl"), LOG).unwrap();
    let mut to = std::ffi::OsString::from("--output=");
    to.push(output.as_ref());
    let mut shrink = Command::new(REDIG);
    shrink.args(["shrink", "log.jsonl", "--checks=marking", "--engine", engine]).arg(to);
    let shrunk = shrink.arg(format!("--waive=seams={reason}")).current_dir(&folder).output().unwrap();
    assert_eq!(shrunk.status.code(), Some(1), "{shrunk:?}");
    let out = String::from_utf8(shrunk.stdout).unwrap();
    let line = out.split_once("To replay it: ").unwrap().1.trim_end_matches('\n');
    assert!(!line.contains(|c: char| c.is_control() || c == '\u{202e}'), "{line:?}");
    for shell in SHELLS {
        let replayed = paste(shell, folder.path(), line);
        let report = String::from_utf8_lossy(&replayed.stdout);
        assert!(
            replayed.status.code() == Some(1) && report.contains("marking is violated"),
            "{line}: {replayed:?}"
        );
    }
}

fn faulty_engine() -> String {
    format!("\"{REDIG}\" serve --fault \"mark-skips-neighbour\"")
}

#[test]
fn a_printed_command_keeps_the_shell_s_own_characters() {
    for name in ["-a b.jsonl", "it's %PATH% & $HOME ^(!).jsonl"] {
        printed_command_replays(name, &faulty_engine(), r#"a "b & c" \"#);
    }
}

#[cfg(unix)]
#[test]
fn a_printed_command_spells_control_characters() {
    let engine = format!("# \u{1b}[2J\u{9b}\n\t{}\n", faulty_engine());
    printed_command_replays("-\u{1b}[31m\n\u{202e}'%s\\n.jsonl", &engine, "known\r\u{7}\n\n");
}

/// macOS refuses such a name.
#[cfg(target_os = "linux")]
#[test]
fn a_printed_command_names_a_file_that_is_not_utf_8() {
    use std::{ffi::OsStr, os::unix::ffi::OsStrExt};

    printed_command_replays(OsStr::from_bytes(b"caf\xe9\x81.jsonl"), &faulty_engine(), "known");
}

#[test]
fn a_page_made_from_standard_input_holds_the_log_and_names_its_download() {
    let folder = tempdir().unwrap();
    assert_eq!(redig(folder.path(), &["replay", "-", "--html", "page.html"], LOG.as_bytes()).status, 0);
    let page = fs::read_to_string(folder.path().join("page.html")).unwrap();
    let unpack = |id: &str| {
        let packed = page.split(&format!("<script id=\"{id}\"")).nth(1).unwrap().split(['>', '<']).nth(1);
        miniz_oxide::inflate::decompress_to_vec_zlib(&STANDARD.decode(packed.unwrap()).unwrap()).unwrap()
    };
    let data: serde_json::Value = serde_json::from_slice(&unpack("data")).unwrap();
    assert_eq!(data["reproduction"]["command"], "redig replay log.jsonl");
    assert_eq!(unpack("attachment"), LOG.as_bytes());
}

#[test]
fn an_engine_s_command_keeps_its_quotes_and_redirections() {
    let folder = tempdir().unwrap();
    let program = Path::new(".").join("my engine").join(Path::new(REDIG).file_name().unwrap());
    fs::create_dir(folder.path().join("my engine")).unwrap();
    // Linux will not run a copy that another test's new process still holds open.
    #[cfg(unix)]
    std::os::unix::fs::symlink(REDIG, folder.path().join(&program)).unwrap();
    #[cfg(not(unix))]
    fs::copy(REDIG, folder.path().join(&program)).unwrap();
    let engine = format!("\"{}\" \"serve\" 2>>\"a & b.log\"", program.display());
    let replayed =
        redig(folder.path(), &["replay", "-", "--checks=marking", "--engine", &engine], LOG.as_bytes());
    assert_eq!(replayed.status, 0, "{}", replayed.err);
    assert!(folder.path().join("a & b.log").exists());
}
