//! Violations as data: their codes and evidence, and the waivers, campaigns and shrinking that go by those.

mod common;

use std::collections::BTreeSet;

use common::{folder, parse, redig, root, run};
use redig::{
    Campaign, Declaration, Engine, Replay,
    check::{Code, Invariant},
    fault::Fault,
    pipeline::mesher::MarchingCubes,
    replay::Report,
    shrink::Shrinker,
    space::Chunk,
    stage::{Mesh, Mesher, Samples},
};
use serde_json::json;

const BORDER: &str = "corpora/border-block.jsonl";

/// Waivers and scripts name these. The file gains lines, and never loses one.
#[test]
fn every_code_is_listed_under_its_invariant_and_none_is_lost() {
    let listed = run(root(), "list codes").out;
    let listed = Vec::from_iter(listed.lines().map(|line| line.split(' ').next().unwrap()));
    assert_eq!(listed, Vec::from_iter(Code::ALL.iter().map(|code| code.name())));
    assert_eq!(BTreeSet::from_iter(&listed).len(), listed.len());
    assert_eq!(listed, Vec::from_iter(include_str!("codes.txt").lines()));
    assert!(Code::ALL.iter().all(|code| code.name().starts_with(&format!("{}.", code.invariant()))));
    assert!(Invariant::ALL.iter().all(|check| Code::ALL.iter().any(|code| code.invariant() == *check)));
}

#[test]
fn json_has_the_code_and_typed_evidence() {
    let report =
        run(root(), &format!("replay {BORDER} --fault mark-skips-neighbour --json")).json().remove(0);
    let found = &report["violations"][0];
    assert_eq!(found["code"], "marking.mesh");
    assert_eq!(found["evidence"], json!({"op": "block", "side": "+x", "sample": [16, 5, 3]}));
}

#[test]
fn the_code_row_of_each_fault_is_a_waiver_of_that_violation() {
    for fault in Fault::all().filter(|fault| fault.name() != "mesh-16-bit-indices") {
        let log = format!("corpora/faults/{fault}.jsonl");
        let text = run(root(), &format!("replay {log} --fault {fault}")).out;
        let name = text.lines().find_map(|line| line.strip_prefix("  code      ")).unwrap();
        let waiver = format!("{name}=a=b");
        let args = ["replay", &log, "--json", "--fault", fault.name(), "--waive", &waiver];
        let report = redig(root(), &args, b"").json().remove(0);
        assert_eq!([&report["waived"][0]["name"], &report["waived"][0]["reason"]], [name, "a=b"], "{fault}");
    }
}

#[test]
fn a_waiver_covers_only_the_code_and_the_evidence_that_it_names() {
    for (name, status) in [
        ("marking", 0),
        ("marking.mesh", 0),
        ("marking.normals", 1),
        ("marking.mesh[side=+x]", 0),
        ("marking[ side = +x , op = block ]", 0),
        ("marking.mesh[side=-x]", 1),
        ("marking.mesh[side=+x,op=sphere]", 1),
        ("marking.mesh[on_border=true]", 1),
    ] {
        let args = ["replay", BORDER, "--fault", "mark-skips-neighbour", "--waive", &format!("{name}=known")];
        assert_eq!(redig(root(), &args, b"").status, status, "{name}");
    }
}

#[test]
fn a_waiver_that_could_never_apply_is_an_error_that_says_why() {
    for (name, why) in [
        ("marking:not marked", "CHECK:TEXT, which is no longer supported: use the violation's code"),
        ("marking.mesg", "did you mean `marking.mesh`?"),
        ("marking.mesh[sde=+x]", "did you mean `side`?"),
        ("marking.mesh[side]", "must have the form CHECK, CODE or CODE[KEY=VALUE,...]"),
        ("marking[op=blok]", "did you mean `block`?"),
        ("no-crash[call=field.udno]", "did you mean `field.undo`?"),
        ("seams[on_border=True]", "`on_border` takes true or false"),
        ("marking[side=x]", "`side` takes a sign before each axis"),
        ("no-crash[status=SIGABRT]", "`status` takes a number"),
        ("marking.mesh[]", "must have the form CHECK, CODE or CODE[KEY=VALUE,...]"),
    ] {
        let ended = redig(root(), &["replay", BORDER, "--waive", &format!("{name}=known")], b"");
        assert!(
            ended.status == 2 && ended.err.contains(why) && !ended.err.contains("declaration"),
            "{name}: {}",
            ended.err
        );
    }
}

/// Three bugs in one stage, each in chunks of its own.
struct ThreeBugs;

impl Mesher for ThreeBugs {
    fn halo(&mut self) -> u8 {
        1
    }

    fn mesh(&mut self, chunk: Chunk, samples: &Samples) -> Mesh {
        let mut mesh = MarchingCubes::default().mesh(chunk, samples);
        assert!(chunk.0[0] != 1, "chunk one");
        assert!(chunk.0[0] != 2, "chunk two");
        assert!(chunk.0[0] != 3 + (1 << 20) + 4, "chunk three, moved");
        if chunk.0[0] == -1 {
            mesh.normals.fill([0.0; 3]);
        } else if chunk.0[0] == -2 {
            mesh.indices.reverse();
        }
        mesh
    }
}

fn three_bugs(waiver: Option<&str>) -> Engine {
    let declared = waiver.into_iter().fold(Declaration::default(), |all, name| all.waive(name, "known"));
    Engine::reference().with_mesher(|_| ThreeBugs).declare(declared)
}

fn load(chunk: i64) -> String {
    format!(r#"{{"load": {{"min": [{0}, 0, 0], "max": [{0}, 0, 0]}}}} "settle" "#, 16 * chunk)
}

fn replay(waiver: Option<&str>, log: &str) -> Report {
    Replay::default().engine(three_bugs(waiver)).run_ops("log", parse(log)).unwrap()
}

#[test]
fn waiving_one_panic_hides_no_other() {
    let source = replay(None, &load(1)).violations[0].evidence.source.clone().unwrap();
    let line = source.rsplit_once(':').unwrap().0.trim_start_matches("tests/");
    for (name, waived) in [
        (format!("no-crash.panic[source={source}]"), [true, false]),
        (format!("no-crash.panic[source={line}]"), [true, false]),
        (format!("no-crash.panic[source={}]", &line[..line.len() - 1]), [false, false]),
        (format!("no-crash.panic[source={}]", &line[1..]), [false, false]),
        ("no-crash.panic[source=codes.rs]".to_owned(), [true, true]),
        ("no-crash.panic[panic=chunk tw]".to_owned(), [false, true]),
    ] {
        assert_eq!(
            [1, 2].map(|chunk| replay(Some(&name), &load(chunk)).violations.is_empty()),
            waived,
            "{name}"
        );
    }
}

#[test]
fn a_campaign_keeps_a_finding_for_each_code_and_each_line_that_panics() {
    let summary = Campaign::default().engine(|| three_bugs(None)).seed(1).runs(150).keep_going(true).run();
    let violations = summary.findings.iter().map(|finding| &finding.shrunk.violation);
    let mut found = Vec::from_iter(violations.map(|found| (found.code, found.evidence.panic.as_deref())));
    found.sort();
    // Triangles that are turned over also fail to meet their neighbours.
    found.retain(|(code, _)| *code != Code::SeamsCrack);
    let panics = ["chunk one", "chunk two"].map(|text| (Code::CrashPanic, Some(text)));
    assert_eq!(found, [[(Code::SeamsNormalLength, None), (Code::SeamsInsideOut, None)], panics].concat());
}

/// Moving this log home would give the other code of `seams`, in a simpler log.
#[test]
fn the_shrinker_keeps_the_code() {
    let shrinker = Shrinker::default().engine(|| three_bugs(None));
    let shrunk = shrinker.shrink("log", parse(load(-2) + &load(-1))).unwrap();
    assert_eq!((shrunk.violation.code, shrunk.log.len()), (Code::SeamsInsideOut, 1));
}

#[test]
fn a_stored_snapshot_that_names_a_waiver_by_its_text_still_compares_equal() {
    let project = folder(&[("logs/border.jsonl", &std::fs::read_to_string(root().join(BORDER)).unwrap())]);
    let command =
        "snapshot logs --dir snapshots --fault mark-skips-neighbour --waive marking.mesh[side=+x]=known";
    assert_eq!(run(&project, &format!("{command} --update")).status, 0);
    let path = project.path().join("snapshots/border.snap");
    let stored = std::fs::read_to_string(&path).unwrap();
    for (row, status) in [("marking:not marked from line 5", 0), ("marking:not marked from line 6", 1)] {
        assert!(stored.contains("marking from line 5"));
        std::fs::write(&path, stored.replace("marking from line 5", row)).unwrap();
        assert_eq!(run(&project, command).status, status);
    }
}

#[cfg(unix)]
#[test]
fn a_panic_is_waived_by_its_place_and_text_however_the_engine_spells_them() {
    let engine = r#"read _; echo '{"ok": {"protocol": 1, "stages": ["queue"]}}'; read _; echo '{}'; read _
printf '%s\n' '{"panic": "KeyError: [1] a=b, c", "location": "C:\\game\\a,b.py:57"}'"#;
    for name in
        ["[source=C:/game/a,b.py:57,call=new]", r"[source=game\a,b.py]", "[panic=KeyError: [1] a=b, c]"]
    {
        let args = [
            "replay",
            BORDER,
            "--json",
            "--engine",
            engine,
            "--waive",
            &format!("no-crash.panic{name}=known"),
        ];
        let report = redig(root(), &args, b"").json().remove(0);
        assert_eq!(report["waived"][0]["first"]["evidence"]["source"], "C:/game/a,b.py:57", "{name}");
    }
}

#[test]
fn a_crash_in_a_second_run_names_the_operation_that_was_running_there() {
    let log = r#"{"load": {"min": [48, 0, 0], "max": [48, 0, 0]}} {"frame": {}} "cull" {"frame": {}}"#;
    let found = replay(None, log).violations.remove(0);
    assert!(found.message.contains("when the log is moved"), "{}", found.message);
    assert_eq!((found.code, found.evidence.op, found.frame), (Code::CrashPanic, Some("frame"), 1));
    assert_eq!(found.line, 2);
}

#[test]
fn an_echo_has_its_code() {
    let found = replay(None, &(load(-2) + &load(-1))).violations.remove(0);
    assert_eq!([found.code, found.echoes[0].code], [Code::SeamsInsideOut, Code::SeamsNormalLength]);
}

#[cfg(unix)]
#[test]
fn a_campaign_tells_exits_apart_by_their_call_and_status() {
    let engine = r#"while read -r line; do case "$line" in
        '{"hello"'*) echo '{"ok": {"protocol": 1, "stages": ["picker"]}}' ;;
        '{"picker.cast"'* | '{"picker.unproject"'*) exit 3 ;;
        '{"picker.walk"'*'"dir":[0.0,'*) exit 4 ;;
        '{"picker.walk"'*) exit 5 ;;
        *) echo '{"unsupported": true}' ;;
    esac; done"#;
    let args =
        ["fuzz", "--json", "--seed=1", "--runs=60", "--checks=none", "--keep-going", "--engine", engine];
    let summary = redig(folder(&[]).path(), &args, b"").json().remove(0);
    let findings =
        summary["findings"].as_array().unwrap().iter().map(|found| &found["violation"]["evidence"]);
    let mut found = Vec::from_iter(findings.map(|facts| format!("{} {}", facts["call"], facts["status"])));
    found.sort();
    assert_eq!(
        found,
        [r#""picker.cast" 3"#, r#""picker.unproject" 3"#, r#""picker.walk" 4"#, r#""picker.walk" 5"#]
    );
}
