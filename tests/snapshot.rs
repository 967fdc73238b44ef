//! `redig snapshot`, its helper, and JUnit files.

mod common;

use std::{fs, panic, path::Path};

use common::{root, run};
use redig::{
    fault::Fault,
    generate::{Generator, Profile},
    harness,
    log::Reader,
    pipeline::bvh::Bvh,
    replay::Replay,
    report,
    stage::{Engine, LeafId},
};
use tempfile::{TempDir, tempdir};

fn project() -> TempDir {
    let folder = tempdir().unwrap();
    fs::create_dir_all(folder.path().join("logs/more")).unwrap();
    for (from, to) in [("border-block", "border"), ("last-block-removed", "more/last")] {
        fs::copy(
            root().join(format!("corpora/{from}.jsonl")),
            folder.path().join(format!("logs/{to}.jsonl")),
        )
        .unwrap();
    }
    folder
}

fn listing(folder: &Path) -> String {
    let mut names = Vec::from_iter(
        fs::read_dir(folder.join("snaps"))
            .into_iter()
            .flatten()
            .map(|file| file.unwrap().file_name().into_string().unwrap()),
    );
    names.sort();
    names.join(" ")
}

#[test]
fn nothing_is_written_unasked_and_missing_and_orphaned_snapshots_fail() {
    let folder = project();
    let step = |flags: &str, status: i32, said: &str, files: &str| {
        let run = run(&folder, &format!("snapshot {flags} --dir snaps"));
        assert!(
            run.status == status && (run.out.clone() + &run.err).contains(said),
            "{flags}: {}{}",
            run.out,
            run.err
        );
        assert_eq!(listing(folder.path()), files, "{flags}");
    };
    let both = "border.snap more__last.snap";
    step("logs", 1, "snapshots: 2 missing", "");
    step("logs --pending", 1, "cargo insta review", "border.snap.new more__last.snap.new");
    step("logs --update", 0, "border.jsonl: stored", both);
    step("logs", 0, "snapshots: 2 unchanged", both);
    for part in ["logs/border.jsonl", "logs/more", "logs/more/last.jsonl"] {
        step(&format!("{part} --update"), 0, "snapshots: 1 unchanged\n", both);
    }

    fs::write(folder.path().join("logs/more/last.jsonl"), "{\"sphre\": {}}\n").unwrap();
    step("logs --update", 2, "did you mean `sphere`", both);
    fs::rename(folder.path().join("logs/more/last.jsonl"), folder.path().join("logs/Border.redig")).unwrap();
    step("logs", 2, "would share one snapshot", both);
    fs::remove_file(folder.path().join("logs/Border.redig")).unwrap();
    step("logs", 1, "more__last.snap: this snapshot has no log", both);
    step("logs misspelt --update", 2, "misspelt", both);
    fs::write(folder.path().join("snaps/other.snap"), "---\nsource: a.rs\n---\n4\n").unwrap();
    step("logs --update", 1, "more__last.snap: removed", "border.snap other.snap");
    fs::rename(folder.path().join("snaps/other.snap"), folder.path().join("snaps/border.snap")).unwrap();
    step("logs --update", 2, "another tool's", "border.snap");
}

#[test]
fn a_change_leads_with_its_first_line_and_stage_and_an_open_bug_can_be_stored() {
    let folder = project();
    run(&folder, "snapshot logs --dir snaps --update");
    for (fault, first) in [
        ("mark-skips-neighbour", "at line 5 (`block`), in the mark stage"),
        ("mesh-inside-out", "at line 4 (`settle`), in the mesh stage"),
        ("pick-normal-inward", "at line 7 (`ray`), in the pick stage"),
    ] {
        let changed = run(&folder, &format!("snapshot logs --dir snaps --fault {fault}"));
        assert!(
            changed.status == 1
                && changed
                    .out
                    .replace('\\', "/")
                    .starts_with(&format!("logs/border.jsonl: first changed {first}\n")),
            "{}",
            changed.out
        );
        assert!(changed.out.contains("\n  + line ") && !changed.out.contains('\x1b'));
    }
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_redig"));
    command.args("snapshot logs --dir snaps --fault mesh-inside-out".split(' ')).current_dir(&folder);
    assert!(
        String::from_utf8(command.env_remove("NO_COLOR").env("CLICOLOR_FORCE", "1").output().unwrap().stdout)
            .unwrap()
            .contains("\x1b[32m+ line 4")
    );

    let statuses = [" --update --fault mesh-inside-out", " --fault mesh-inside-out", ""]
        .map(|flags| run(&folder, &format!("snapshot logs --dir snaps{flags}")).status);
    assert_eq!(statuses, [0, 0, 1]);
}

#[test]
fn a_stored_snapshot_survives_git_and_insta_and_a_newer_one_is_refused() {
    let folder = project();
    run(&folder, "snapshot logs --dir snaps --update");
    let path = folder.path().join("snaps/border.snap");
    let stored = fs::read_to_string(&path).unwrap();
    fs::write(
        &path,
        stored
            .replace("source: redig", "source: tests/a.rs\nexpression: text")
            .trim_end()
            .replace('\n', "\r\n"),
    )
    .unwrap();
    assert_eq!(run(&folder, "snapshot logs --dir snaps").status, 0);
    fs::write(&path, stored.replace("format 1", "format 2")).unwrap();
    assert!(run(&folder, "snapshot logs --dir snaps --update").err.contains("newer format"));
}

/// Never regenerated: users have stored snapshots of this format.
#[test]
fn the_first_format_is_still_what_is_written() {
    let log = Reader::open(root().join("tests/golden/every-operation.jsonl")).unwrap();
    assert_eq!(
        report::snapshot(&Replay::default().checks(&[]), log).unwrap(),
        include_str!("golden/every-operation.snapshot")
    );
}

/// Written by the first release, and never regenerated.
#[test]
fn stored_snapshots_of_failing_waived_and_whole_replays_still_compare_equal() {
    let whole = format!("\"{}\" serve --whole", env!("CARGO_BIN_EXE_redig"));
    let faulty = format!("{whole} --fault mark-skips-neighbour");
    for (dir, flags) in [
        ("failing", &["--fault", "mark-skips-neighbour"][..]),
        ("crashed", &["--fault", "mesh-scratch-overflow"]),
        ("waived", &["--fault", "mark-skips-neighbour", "--waive", "marking=known"]),
        ("whole", &["--engine", &whole]),
        ("whole-failing", &["--engine", &faulty]),
        ("whole-waived", &["--engine", &faulty, "--waive", "marking=known"]),
    ] {
        let args = [&["snapshot", "logs", "--dir", dir], flags].concat();
        let run = common::redig(&root().join("tests/golden/snapshots"), &args, b"");
        assert!(
            run.status == 0 && run.out.contains("snapshots: 3 unchanged"),
            "{dir}: {}{}",
            run.out,
            run.err
        );
    }
}

#[test]
fn a_long_log_s_snapshot_is_short_and_neither_its_length_nor_another_tree_changes_it() {
    let take = |ops: u64, engine: Engine| {
        let log = common::print(&Vec::from_iter(Generator::new(Profile::Play).ops(ops).log(3)));
        report::snapshot(&Replay::default().checks(&[]).engine(engine), Reader::new(log.as_bytes(), "log"))
            .unwrap()
    };
    let (short, long) = (take(300, Engine::reference()), take(1500, Engine::reference()));
    assert!(
        long.lines().count() < 600 && long.starts_with(&short[..short.find("lines 289-").unwrap()]),
        "{long}"
    );
    assert_eq!(short, take(300, Engine::reference().with_tree(|_| Bvh::<LeafId>::new(0.0))));
}

#[test]
fn the_helper_does_the_same_in_a_test() {
    let folder = project();
    let check = |fault: Option<Fault>| {
        let make = move || fault.map_or_else(Engine::reference, |fault| fault.engine());
        let failure = panic::catch_unwind(|| {
            harness::snapshots(folder.path().join("logs"), folder.path().join("snaps"), make)
        });
        failure.err().map(|failure| *failure.downcast::<String>().unwrap())
    };
    assert!(check(None).unwrap().contains("has no snapshot") && listing(folder.path()).is_empty());
    run(&folder, "snapshot logs --dir snaps --update");
    assert_eq!(check(None), None);
    assert!(
        check("mark-skips-neighbour".parse().ok())
            .unwrap()
            .contains("first changed at line 5 (`block`), in the mark stage")
    );
}

#[test]
fn junit_has_a_case_for_each_log_and_text_stays_text() {
    let folder = project();
    let label = r#"{"tile": {"hex": [0, 0], "height": 0, "label": "]]><x a='\u0001\uffff'>&"}}
        {"hex_ray": {"from": [0, 5, 0], "dir": [0, -1, 0]}} {"expect": {"label": ""}}"#;
    fs::write(folder.path().join("logs/a&b.jsonl"), label).unwrap();
    fs::write(folder.path().join("logs/bad.jsonl"), "<bad>\n").unwrap();
    for (command, totals) in [
        ("replay logs", r#"tests="4" failures="1" errors="1" skipped="0""#),
        ("replay logs --checks none", r#"tests="4" failures="0" errors="1" skipped="3""#),
        ("snapshot logs --dir snaps", r#"tests="4" failures="3" errors="1" skipped="0""#),
    ] {
        assert_eq!(run(&folder, &format!("{command} --junit out.xml")).status, 2);
        let xml = fs::read_to_string(folder.path().join("out.xml")).unwrap();
        assert!(
            xml.contains(totals) && xml.contains("a&amp;b.jsonl") && xml.contains("&lt;bad&gt;"),
            "{xml}"
        );
        assert!(!xml.contains("<x") && !xml.contains(['\u{1}', '\u{ffff}']), "{xml}");
    }
    assert!(
        run(&folder, "replay --junit logs/bad.jsonl logs/border.jsonl")
            .err
            .contains("name looks like a log's")
    );
    for flags in ["logs/border.jsonl --html logs/border.jsonl", "logs --junit logs/border.jsonl"] {
        assert!(run(&folder, &format!("replay {flags}")).err.contains("would overwrite the input"));
    }
    assert!(run(&folder, "replay logs --html page.html").err.contains("takes one log"));
}

#[cfg(unix)]
#[test]
fn a_report_goes_through_a_link_and_into_a_pipe() {
    let folder = project();
    fs::write(folder.path().join("real.xml"), "").unwrap();
    std::os::unix::fs::symlink("real.xml", folder.path().join("link.xml")).unwrap();
    run(&folder, "replay logs --checks none --junit link.xml");
    assert!(fs::read_to_string(folder.path().join("real.xml")).unwrap().contains("<testsuite"));

    let pipe = folder.path().join("pipe");
    assert!(std::process::Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let reader = std::thread::spawn(move || fs::read_to_string(pipe).unwrap());
    run(&folder, "replay logs --checks none --junit pipe");
    assert!(!folder.path().join("pipe").is_file() && reader.join().unwrap().contains("<testsuite"));
}
