//! `redig.toml`.
#![cfg(unix)]

mod common;

use std::fs;

use common::{folder, redig, run};

/// It fails on an engine with the fault `mark-skips-neighbour`.
const LOG: &str = include_str!("../corpora/border-block.jsonl");

fn faulty(rest: &str) -> String {
    format!("engine = '{} serve --fault mark-skips-neighbour'\n{rest}", env!("CARGO_BIN_EXE_redig"))
}

#[test]
fn a_campaign_needs_no_flags_and_its_command_replays_the_finding() {
    let place = folder(&[("redig.toml", &faulty("[fuzz]\nruns = 200\nout = 'kept'"))]);
    let summary = run(&place, "fuzz --json").json().remove(0);
    let finding = &summary["findings"][0];
    let replay = finding["replay"].as_str().unwrap();
    assert_eq!(replay, format!("redig replay {}", finding["file"].as_str().unwrap()));
    assert!(replay.contains(" kept/") && run(&place, &replay["redig ".len()..]).status == 1, "{replay}");
}

#[test]
fn a_flag_takes_the_place_of_its_key_and_either_end_of_a_campaign_of_both() {
    let place = folder(&[("redig.toml", &faulty("[fuzz]\nruns = 3"))]);
    let runs =
        |flags: &str| run(&place, &format!("fuzz --json --ops=1{flags}")).json()[0]["runs"].as_u64().unwrap();
    assert_eq!([runs(""), runs(" --runs=5")], [3, 5]);
    assert_eq!(run(&place, "fuzz --json --ops=1 --time=0.2").json()[0]["stopped"], "time");
}

#[test]
fn its_waivers_are_for_its_own_engine() {
    let waiver = "[[waivers]]\nname = 'marking'\nreason = 'known'";
    let place = folder(&[("redig.toml", &faulty(waiver)), ("log.jsonl", LOG)]);
    let report = run(&place, "replay log.jsonl --json").json().remove(0);
    assert!(report["verdict"] == "pass" && report["waived"][0]["reason"] == "known", "{report}");

    let other = format!("--engine={} serve --fault mark-skips-neighbour", env!("CARGO_BIN_EXE_redig"));
    assert_eq!(redig(place.path(), &["replay", "log.jsonl", &other], b"").status, 1);
    let report = run(&place, "replay log.jsonl --json --no-config").json().remove(0);
    assert!(report["verdict"] == "pass" && report["waived"][0].is_null(), "{report}");
}

#[test]
fn one_beside_a_log_or_above_the_folder_is_never_read() {
    let config = "build = 'touch built'\nengine = 'touch started'";
    let place =
        folder(&[("report/redig.toml", config), ("report/log.jsonl", LOG), ("report/below/log.jsonl", LOG)]);
    assert_eq!(run(&place, "replay report/log.jsonl").status, 0);
    assert_eq!(run(&place, "replay report").status, 0);
    assert_eq!(redig(&place.path().join("report/below"), &["replay", "log.jsonl"], b"").status, 0);
    assert!(!place.path().join("report/built").exists());

    // When it is named, its commands run in its own folder.
    assert_eq!(run(&place, "replay report/log.jsonl --config report/redig.toml").status, 2);
    assert!(["built", "started"].iter().all(|name| place.path().join("report").join(name).exists()));
}

#[test]
fn it_is_read_as_editors_save_it() {
    let text = faulty("# é\n").replace('\n', "\r\n");
    let utf16 = Vec::from_iter(format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes));
    for bytes in [format!("\u{feff}{text}").into_bytes(), utf16] {
        let place = folder(&[("log.jsonl", LOG)]);
        fs::write(place.path().join("redig.toml"), bytes).unwrap();
        assert_eq!(run(&place, "replay log.jsonl").status, 1);
    }
}

#[test]
fn a_mistake_in_it_is_named() {
    for (text, cause) in [
        ("[fuzz]\nruns = 1", "the file sets no `engine`"),
        ("engin = 'x'", "unknown field `engin`"),
        ("engine = python3 x.py", "line 1"),
        ("engine = 'x'\ntimeout = -1", "`timeout`: give a number of seconds"),
        ("[fuzz]\nruns = 0", "nonzero"),
        ("engine = 'x'\n[fuzz]\njobs = 5000", "`jobs`"),
        ("[[waivers]]\nname = 'seams'", "missing field `reason`"),
        (&faulty("[[waivers]]\nname = 'seems'\nreason = 'x'"), "did you mean `seams`"),
        ("engine = 'x'\nbuild = 'exit 3'", "the `build` command failed"),
        ("engine = \"\\u001b[2J\"", "the engine ended"),
    ] {
        let ended = run(folder(&[("redig.toml", text)]), "fuzz --runs=1");
        assert!(
            ended.status == 2 && ended.err.contains(cause) && !ended.err.contains('\x1b'),
            "{text}: {}",
            ended.err
        );
    }
    assert!(run(folder(&[]), "fuzz --config missing.toml").err.contains("missing.toml"));
}
