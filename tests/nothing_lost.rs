//! No command loses a user's file, or a finding.

mod common;

use std::{
    collections::BTreeMap,
    env, fs,
    path::Path,
    process::Command,
    sync::atomic::{AtomicU64, Ordering::Relaxed},
};

use common::{folder, run};
use redig::{fault::Fault, harness, stage::Engine};
use tempfile::TempDir;

fn probe(height: i64) -> String {
    format!("{{\"probe\": {{\"cell\": [0, {height}, 0]}}}}\n")
}

fn contents(folder: impl AsRef<Path>) -> BTreeMap<String, String> {
    let files = fs::read_dir(folder).unwrap().map(|file| file.unwrap().path());
    let named = |path: &Path| path.file_name().unwrap().to_str().unwrap().to_owned();
    files.map(|path| (named(&path), fs::read_to_string(path).unwrap())).collect()
}

fn names(folder: impl AsRef<Path>) -> String {
    Vec::from_iter(contents(folder).into_keys()).join(" ")
}

fn put(folder: &TempDir, name: &str, text: &str) {
    fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
    fs::write(folder.path().join(name), text).unwrap();
}

/// Leaves the snapshots as the first release wrote them.
fn forget_origins(folder: &TempDir) {
    for (name, text) in contents(folder.path().join("snaps")) {
        let rows = text.lines().filter(|row| !row.starts_with("input_file: "));
        put(folder, &format!("snaps/{name}"), &rows.map(|row| row.to_owned() + "\n").collect::<String>());
    }
}

/// Stores `stored`, adds `added`, and updates `argument`. Gives the status and the new names, none being lost.
#[track_caller]
fn after_update(stored: &[&str], is_old: bool, added: &[&str], argument: &str) -> (i32, String) {
    let folder = folder(&[]);
    let logs = stored.iter().map(|name| name.replace("//", "/"));
    (0..).zip(logs).for_each(|(at, name)| put(&folder, &name, &probe(at)));
    // The folder that is named ends at a double slash, or else at the first.
    let roots = stored.iter().map(|name| name.split_once("//").or(name.split_once('/')).unwrap().0);
    let roots = Vec::from_iter(roots).join(" ");
    assert_eq!(run(&folder, &format!("snapshot {roots} --dir snaps --update")).status, 0);
    if is_old {
        forget_origins(&folder);
    }
    let before = contents(folder.path().join("snaps"));
    (4..).zip(added).for_each(|(at, name)| put(&folder, name, &probe(at)));
    let [first, second] =
        [(); 2].map(|()| run(&folder, &format!("snapshot {argument} --dir snaps --update")));
    let mut after = contents(folder.path().join("snaps"));
    assert!(
        before.iter().all(|(name, text)| after.remove(name).as_ref() == Some(text)),
        "{}{}",
        first.out,
        second.out
    );
    assert_eq!(first.status, second.status);
    (first.status, Vec::from_iter(after.into_keys()).join(" "))
}

#[test]
fn a_new_subfolder_gets_the_names_that_its_whole_folder_would_give() {
    let both = ["logs/a.jsonl", "logs/b.jsonl"];
    for (stored, added, argument, name) in [
        (&both[..], "logs/new/c.jsonl", "logs/new", "new__c.snap"),
        (&both, "logs/new/a.jsonl", "logs/new", "new__a.snap"),
        (&both, "logs/new/a.jsonl", "logs/new/a.jsonl", "new__a.snap"),
        (&both[..1], "logs/new/a.jsonl", "logs/new/a.jsonl", "new__a.snap"),
        (&both, "logs/new/er/a.jsonl", "logs/new/../new/er/", "new__er__a.snap"),
        (&["logs/x/a.jsonl"], "logs/y/x/a.jsonl", "logs/y/x", "y__x__a.snap"),
    ] {
        for is_old in [false, true] {
            assert_eq!(after_update(stored, is_old, &[added], argument), (0, name.to_owned()), "{argument}");
        }
    }
}

#[test]
fn the_snapshots_of_another_folder_are_neither_removed_nor_replaced() {
    let both = ["logs/a.jsonl", "logs/b.jsonl"];
    for (stored, is_old, added, argument, status) in [
        (&both[..], true, &["far/away/c.jsonl"][..], "far/away", 2),
        (&["logs/a.jsonl", "more/b.jsonl"], true, &[], "logs", 1),
        (&["logs/a.jsonl", "far/more//b.jsonl"], false, &[], "logs", 1),
        (&both, false, &["far/logs/a.jsonl"], "far/logs", 2),
        (&both, false, &["bugs/2026/a.jsonl"], "bugs/2026/a.jsonl", 2),
        (&["logs/new//a.jsonl", "logs/new//b.jsonl"], false, &["logs/a.jsonl"], "logs/a.jsonl", 2),
    ] {
        assert_eq!(after_update(stored, is_old, added, argument), (status, String::new()), "{argument}");
    }
}

#[test]
fn a_copy_of_a_log_nearby_changes_no_comparison() {
    for is_old in [false, true] {
        let folder = folder(&[("logs/a.jsonl", &probe(1)), ("logs/b.jsonl", &probe(2))]);
        run(&folder, "snapshot logs --dir snaps --update");
        if is_old {
            forget_origins(&folder);
        }
        ["a.jsonl", "logs.bak/a.jsonl"].iter().for_each(|copy| put(&folder, copy, &probe(1)));
        put(&folder, "logs/a.jsonl", &probe(3));
        assert!(run(&folder, "snapshot logs --dir snaps").out.contains("snapshots: 1 changed, 1 unchanged"));
        assert_eq!(run(&folder, "snapshot logs --dir snaps --update").status, 0);
        assert_eq!(names(folder.path().join("snaps")), "a.snap b.snap");
    }
}

#[test]
fn stored_snapshots_are_still_found_when_a_folder_above_has_logs_of_the_same_names() {
    let folder =
        folder(&[("logs/a.jsonl", &probe(1)), ("logs/b.jsonl", &probe(2)), ("logs/new/a.jsonl", &probe(3))]);
    run(&folder, "snapshot logs/new/a.jsonl --dir snaps --update");
    run(&folder, "snapshot logs/b.jsonl --dir snaps --update");
    for log in ["logs/new/a.jsonl", "logs/b.jsonl"] {
        assert_eq!(run(&folder, &format!("snapshot {log} --dir snaps")).out, "snapshots: 1 unchanged\n");
    }
}

#[test]
fn a_log_that_is_renamed_or_changed_is_still_updated() {
    let folder = folder(&[("logs/a.jsonl", &probe(1))]);
    run(&folder, "snapshot logs --dir snaps --update");
    fs::rename(folder.path().join("logs/a.jsonl"), folder.path().join("logs/c.jsonl")).unwrap();
    assert_eq!(run(&folder, "snapshot logs --dir snaps --update").status, 0);
    put(&folder, "logs/c.jsonl", &probe(2));
    assert!(run(&folder, "snapshot logs --dir snaps --update").out.contains("c.jsonl: updated"));
    assert_eq!(names(folder.path().join("snaps")), "c.snap");

    // The whole folder is moved into another, which is then stored.
    fs::create_dir(folder.path().join("all")).unwrap();
    fs::rename(folder.path().join("logs"), folder.path().join("all/logs")).unwrap();
    assert!(run(&folder, "snapshot all/logs --dir snaps --update").out.contains("1 unchanged"));
    assert!(contents(folder.path().join("snaps"))["c.snap"].contains("input_file: \"../all/logs/c.jsonl\""));
    assert_eq!(run(&folder, "snapshot all --dir snaps --update").status, 0);
    assert_eq!(names(folder.path().join("snaps")), "logs__c.snap");
}

#[test]
fn pending_snapshots_are_accepted_without_cargo() {
    let folder =
        folder(&[("logs/a.jsonl", &probe(1)), ("logs/b.jsonl", &probe(2)), ("logs/sub/c.jsonl", &probe(3))]);
    assert!(run(&folder, "snapshot logs --dir snaps --pending").out.contains("--accept"));
    put(&folder, "snaps/other.snap.new", "---\nsource: a.rs\n---\n4\n");
    assert_eq!(run(&folder, "snapshot logs/sub --dir snaps --accept").status, 0);
    assert_eq!(names(folder.path().join("snaps")), "a.snap.new b.snap.new other.snap.new sub__c.snap");
    assert!(run(&folder, "snapshot --dir snaps --accept").out.ends_with("snapshots: 2 brought up to date\n"));
    assert_eq!(names(folder.path().join("snaps")), "a.snap b.snap other.snap.new sub__c.snap");
    assert_eq!(run(&folder, "snapshot --dir snaps --accept").out, "snapshots: none is pending\n");
    assert_eq!(run(&folder, "snapshot logs --dir snaps").status, 0);
}

/// Runs one of this file's tests again, in a process of its own.
fn child(test: &str, folder: &TempDir) -> Command {
    let mut command = Command::new(env::current_exe().unwrap());
    command.args(["--exact", test]).current_dir(folder).env("REDIG_TEST_CHILD", "1");
    command
}

fn is_child() -> bool {
    env::var_os("REDIG_TEST_CHILD").is_some()
}

#[test]
fn the_harness_tells_cargo_insta_which_snapshots_are_in_use() {
    if is_child() {
        return harness::snapshots("logs", "snaps", Engine::reference);
    }
    let folder =
        folder(&[("logs/a.jsonl", &probe(1)), ("logs/b.jsonl", &probe(2)), ("logs/c.jsonl", &probe(3))]);
    run(&folder, "snapshot logs --dir snaps --update");
    put(&folder, "logs/b.jsonl", &probe(4));
    fs::remove_file(folder.path().join("logs/c.jsonl")).unwrap();
    let mut test = child("the_harness_tells_cargo_insta_which_snapshots_are_in_use", &folder);
    test.env("INSTA_SNAPSHOT_REFERENCES_FILE", "used").env("INSTA_UPDATE", "new");
    assert!(!test.output().unwrap().status.success());
    assert_eq!(names(folder.path().join("snaps")), "a.snap b.snap c.snap");
    let used = fs::read_to_string(folder.path().join("used")).unwrap();
    let used = Vec::from_iter(used.lines().map(|path| fs::canonicalize(path).unwrap()));
    assert_eq!(
        used,
        ["a", "b"].map(|name| folder.path().join(format!("snaps/{name}.snap")).canonicalize().unwrap())
    );

    assert!(
        test.envs([("INSTA_CARGO_INSTA", "1"), ("INSTA_FORCE_PASS", "1")]).output().unwrap().status.success()
    );
    assert_eq!(names(folder.path().join("snaps")), "a.snap b.snap b.snap.new c.snap");
}

/// The project's one test runs this file's test as its child, so that redig is not built again.
#[test]
#[ignore = "needs cargo-insta"]
fn the_real_cargo_insta_keeps_accepts_and_deletes_the_right_snapshots() {
    let test = format!(
        r#"#[test] fn snapshots() {{
            let mut test = std::process::Command::new({:?});
            test.args(["--exact", "the_harness_tells_cargo_insta_which_snapshots_are_in_use"]);
            assert!(test.env("REDIG_TEST_CHILD", "1").status().unwrap().success());
        }}"#,
        env::current_exe().unwrap()
    );
    let folder = folder(&[
        ("Cargo.toml", "[package]\nname = \"game\"\nedition = \"2024\"\n[workspace]\n"),
        ("src/lib.rs", &test),
        ("logs/a.jsonl", &probe(1)),
        ("logs/b.jsonl", &probe(2)),
    ]);
    let insta = |args: &str, succeeds: bool, files: &str| {
        let mut command = Command::new("cargo");
        command
            .arg("insta")
            .args(args.split(' '))
            .current_dir(&folder)
            .env_remove("CI")
            .env_remove("INSTA_UPDATE");
        let output = command.env("CARGO_TARGET_DIR", folder.path().join("target")).output().unwrap();
        let said =
            String::from_utf8_lossy(&output.stderr).into_owned() + &String::from_utf8_lossy(&output.stdout);
        assert_eq!(
            (output.status.success(), &*names(folder.path().join("snaps"))),
            (succeeds, files),
            "{args}: {said}"
        );
    };
    insta("test", false, "a.snap.new b.snap.new");
    insta("accept", true, "a.snap b.snap");
    insta("test --unreferenced=delete", true, "a.snap b.snap");
    put(&folder, "logs/a.jsonl", &probe(3));
    insta("test --check", false, "a.snap b.snap");
    fs::remove_file(folder.path().join("logs/b.jsonl")).unwrap();
    insta("test --accept --unreferenced=delete", true, "a.snap");
    assert_eq!(run(&folder, "snapshot logs --dir snaps").out, "snapshots: 1 unchanged\n");
}

#[test]
fn a_failure_is_on_disk_before_an_abort_in_shrinking_can_lose_it() {
    let fault: Fault = "mark-truncating-division".parse().unwrap();
    if is_child() {
        let (made, test) = (AtomicU64::new(0), std::thread::current().id());
        // Workers replay the campaign's logs. This thread asks for the declaration, and then shrinks.
        return harness::test("logs", move || {
            if std::thread::current().id() == test && made.fetch_add(1, Relaxed) > 0 {
                std::process::exit(99);
            }
            fault.engine()
        });
    }
    let folder = folder(&[]);
    let test = child("a_failure_is_on_disk_before_an_abort_in_shrinking_can_lose_it", &folder).output();
    assert_eq!(test.unwrap().status.code(), Some(99));
    assert_eq!(run(&folder, &format!("replay logs --fault {fault}")).status, 1);

    assert_eq!(run(&folder, &format!("fuzz --seed 1 --fault {fault}")).status, 1);
    assert_eq!(contents(folder.path().join("findings")).len(), 1);
}

#[cfg(unix)]
#[test]
fn a_campaign_that_is_killed_while_it_shrinks_leaves_the_whole_log() {
    let folder = folder(&[]);
    let serve = format!("'{}' serve --fault mark-truncating-division", env!("CARGO_BIN_EXE_redig"));
    // The first log of this seed fails, so no other process starts until the shrunk log is confirmed.
    let engine = format!("if [ -e started ]; then kill -s KILL $PPID; fi; touch started; exec {serve}");
    let mut command = Command::new(env!("CARGO_BIN_EXE_redig"));
    command.current_dir(&folder).args([
        "fuzz",
        "--seed=2",
        "--jobs=1",
        "--checks=marking",
        "--engine",
        &engine,
    ]);
    assert_eq!(command.output().unwrap().status.code(), None);
    assert_eq!(run(&folder, "replay findings --fault mark-truncating-division").status, 1);
}

#[test]
fn a_report_replaces_no_log_whatever_that_is_called() {
    let files = [
        ("a.json", &*probe(1)),
        ("b.json", &probe(2)),
        ("c.html", &probe(3)),
        ("typo.json", "{\"sphre\": {}}"),
    ];
    let folder = folder(&files);
    let before = contents(&folder);
    for flag in ["--html", "--junit"] {
        for name in ["a.json", "c.html", "typo.json"] {
            let refused = run(&folder, &format!("replay {flag} {name} b.json"));
            assert!(
                refused.status == 2 && refused.err.contains("the report would overwrite"),
                "{}",
                refused.err
            );
        }
    }
    assert_eq!(run(&folder, "snapshot --dir snaps --junit a.json b.json").status, 2);
    assert_eq!(contents(&folder), before);
    assert_eq!([(); 2].map(|()| run(&folder, "replay b.json --html page --junit results").status), [0, 0]);
}

#[cfg(unix)]
#[test]
fn a_file_that_is_replaced_keeps_its_mode() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = folder(&[
        ("a.jsonl", &probe(1)),
        ("out.jsonl", ""),
        ("out.html", ""),
        ("out.xml", ""),
        ("s/a.snap", ""),
    ]);
    for (name, mode, command) in [
        ("out.jsonl", 0o600, "gen -o out.jsonl"),
        ("out.jsonl", 0o664, "convert a.jsonl out.jsonl"),
        ("out.html", 0o600, "replay a.jsonl --html out.html"),
        ("out.xml", 0o640, "replay a.jsonl --junit out.xml"),
        ("s/a.snap", 0o600, "snapshot a.jsonl --dir s --update"),
    ] {
        let path = folder.path().join(name);
        fs::set_permissions(&path, fs::Permissions::from_mode(mode)).unwrap();
        assert_eq!(run(&folder, command).status, 0);
        let now = path.metadata().unwrap();
        assert_eq!((now.permissions().mode() & 0o777, now.len() > 0), (mode, true), "{command}");
    }
    symlink("made.jsonl", folder.path().join("link.jsonl")).unwrap();
    run(&folder, "gen -o link.jsonl");
    assert!(folder.path().join("link.jsonl").is_symlink() && folder.path().join("made.jsonl").is_file());
}

#[cfg(unix)]
#[test]
fn a_write_that_is_interrupted_leaves_the_old_file_and_nothing_else() {
    use std::{io::Write, process::Stdio};

    let folder = folder(&[("out.jsonl", "old")]);
    let mut command = Command::new(env!("CARGO_BIN_EXE_redig"));
    command.current_dir(&folder).args(["convert", "-", "out.jsonl"]).stdin(Stdio::piped());
    let mut child = command.spawn().unwrap();
    // Far more than a pipe holds, so most of it has been written out.
    child.stdin.as_mut().unwrap().write_all(probe(1).repeat(20_000).as_bytes()).unwrap();
    child.kill().unwrap();
    assert_eq!(child.wait().unwrap().code(), None);
    assert_eq!(contents(&folder), BTreeMap::from([("out.jsonl".to_owned(), "old".to_owned())]));
}
