//! `include/redig.h`, built by the system's compiler and read back by redig.
#![cfg(unix)]

mod common;

use std::{fmt::Write, fs, process::Command};

use common::{parse, print, redig, root, seeded};
use proptest::{prelude::*, sample::select, strategy::ValueTree, test_runner::TestRunner};
use redig::{
    log::{Op, Reader},
    space::Coord,
};
use tempfile::{TempDir, tempdir};

const C: &str = "cc -std=c99";
const FAST_CPP: &str = "c++ -x c++ -std=c++11 -O2 -ffast-math";

fn build(compiler: &str) -> TempDir {
    build_program(compiler, "record")
}

fn build_program(compiler: &str, name: &str) -> TempDir {
    let (folder, source) = (tempdir().unwrap(), root().join(format!("tests/c/{name}.c")));
    let mut words =
        compiler.split(' ').chain("-Wall -Wextra -Wconversion -Wshadow -pedantic -Werror -o".split(' '));
    let built = Command::new(words.next().unwrap())
        .args(words)
        .arg(folder.path().join(name))
        .arg(source)
        .current_dir(root())
        .output()
        .unwrap();
    assert!(built.status.success(), "{compiler}: {}", String::from_utf8_lossy(&built.stderr));
    folder
}

/// Runs a line of shell beside the program, and gives its output.
fn shell(folder: &TempDir, line: &str) -> String {
    let run = Command::new("sh").args(["-c", line]).current_dir(folder).output().unwrap();
    assert!(run.status.success(), "{line}: {}", String::from_utf8_lossy(&run.stderr));
    String::from_utf8(run.stdout).unwrap()
}

fn recorded(folder: &TempDir) -> Vec<Op> {
    parse(fs::read(folder.path().join("log.jsonl")).unwrap())
}

fn every_call_reads_back(folder: &TempDir, locale: &str) -> String {
    let half = shell(folder, &format!("LC_ALL={locale} ./record every log.jsonl"));
    assert_eq!(print(&recorded(folder)), print(&parse(include_str!("c/every.jsonl"))));
    half
}

#[test]
fn every_call_reads_back_from_c() {
    every_call_reads_back(&build(C), "C");
}

#[test]
#[cfg(target_os = "linux")]
fn the_msvc_branch_makes_no_deprecated_call_and_shares_its_file() {
    let folder = build(&format!("{C} -D_MSC_VER=1930 -Itests/c/msvc -include share.h"));
    every_call_reads_back(&folder, "C");
}

#[test]
fn what_is_accepted_at_each_limit_replays_and_what_lies_past_it_is_left_out() {
    let folder = build(C);
    shell(&folder, "./record limits log.jsonl");
    let names = Vec::from_iter(recorded(&folder).iter().map(Op::name));
    assert_eq!(names, ["world", "frame", "base", "saw", "undo", "saw", "tile"]);
    let run = redig(folder.path(), &["replay", "log.jsonl", "--checks", "none"], b"");
    assert_eq!((run.status, &*run.err), (0, ""));
}

#[test]
#[ignore = "needs a C++ compiler, and the locales de_DE.UTF-8 and ps_AF.UTF-8"]
fn every_call_reads_back_from_fast_cpp_in_any_locale() {
    let folder = build(FAST_CPP);
    let halves = ["de_DE.UTF-8", "ps_AF.UTF-8"].map(|locale| every_call_reads_back(&folder, locale));
    assert_eq!(halves, ["0,5", "0\u{66b}5"]);
}

#[test]
fn floats_come_back_exactly_and_positions_within_their_last_bit() {
    let cell = prop_oneof![any::<i64>(), -3..3_i64, select(vec![i64::MIN, i64::MAX])];
    let offset = prop_oneof![
        -4.0..4.0_f64,
        -1e-15..1e-15,
        -9e18..9e18,
        (-8..8).prop_map(|halves| f64::from(halves) / 2.0)
    ];
    let cases = prop::collection::vec((cell, offset, prop::num::f64::ANY), 5000);
    let (cases, folder): (Vec<(i64, f64, f64)>, _) =
        (cases.new_tree(&mut TestRunner::new(seeded(1))).unwrap().current(), build(C));
    let mut input = String::new();
    for (cell, offset, radius) in &cases {
        writeln!(input, "{cell} {} {}", offset.to_bits(), radius.to_bits()).unwrap();
    }
    fs::write(folder.path().join("input"), input).unwrap();
    shell(&folder, "./record numbers log.jsonl <input");
    let ops = recorded(&folder);
    assert_eq!(ops.len(), 1 + cases.len());
    for ((cell, offset, radius), op) in cases.into_iter().zip(&ops[1..]) {
        let Op::Sphere(sphere) = op else { panic!("{op:?}") };
        assert!(
            sphere.radius.to_bits() == radius.to_bits() || (sphere.radius.is_nan() && radius.is_nan()),
            "{radius:e}"
        );
        let (read, whole) = (sphere.at.0[0].minus(Coord::from(cell).plus(offset.trunc())), offset.trunc());
        assert!(
            (read - (offset - whole)).abs() < f64::EPSILON,
            "{cell} + {offset:e} came back as {}",
            sphere.at
        );
    }
}

#[test]
fn a_full_disk_is_an_error_and_leaves_a_log_that_replays_with_a_warning() {
    let folder = build(C);
    shell(&folder, "./record flood no/folder/log.jsonl");
    shell(&folder, "trap '' XFSZ; ulimit -f 3; ./record flood log.jsonl >/dev/null");
    let run = redig(folder.path(), &["replay", "log.jsonl"], b"");
    assert!(run.status == 0 && run.err.contains("the last record is cut off"), "{}", run.err);
    assert!(recorded(&folder).len() > 20);
}

fn every_call_with_materials_reads_back(folder: &TempDir, locale: &str) {
    shell(folder, &format!("LC_ALL={locale} ./materials every log.jsonl"));
    let expected = include_str!("c/materials.jsonl");
    assert_eq!(print(&recorded(folder)), print(&parse(expected)));
    let text = fs::read_to_string(folder.path().join("log.jsonl")).unwrap();
    assert_eq!(text.lines().count(), expected.lines().count());
}

#[test]
fn every_call_with_materials_reads_back_from_c() {
    every_call_with_materials_reads_back(&build_program(C, "materials"), "C");
}

#[test]
#[ignore = "needs a C++ compiler, and the locales de_DE.UTF-8 and ps_AF.UTF-8"]
fn every_call_with_materials_reads_back_from_fast_cpp_in_any_locale() {
    let folder = build_program(FAST_CPP, "materials");
    for locale in ["de_DE.UTF-8", "ps_AF.UTF-8"] {
        every_call_with_materials_reads_back(&folder, locale);
        shell(&folder, &format!("LC_ALL={locale} ./materials refusals log.jsonl"));
    }
}

#[test]
fn wrong_materials_json_and_answers_are_left_out_and_recording_goes_on() {
    let folder = build_program(C, "materials");
    shell(&folder, "./materials refusals log.jsonl");
    let ops = recorded(&folder);
    let mut names = Vec::from_iter(ops.iter().map(Op::name));
    names.dedup();
    assert_eq!(names, ["world", "undo", "probe", "pick", "cull"]);
}

#[test]
fn the_header_takes_the_same_fields_of_an_answer_as_the_reader() {
    // In the order of their bits.
    let fields = [
        r#""refused": false"#,
        r#""dirty": 1"#,
        r#""density": 1"#,
        r#""solid": true"#,
        r#""offset": 1"#,
        r#""hit": true"#,
        r#""distance": 1"#,
        r#""point": [0, 0, 0]"#,
        r#""normal": [0, 1, 0]"#,
        r#""chunk": [0, 0, 0]"#,
        r#""hex": [0, 0]"#,
        r#""part": "top""#,
        r#""label": "fir""#,
        r#""chunks": []"#,
        r#""keys": []"#,
        r#""material": "stone""#,
        r#""cell": [0, 0, 0]"#,
        r#""before": [0, 0, 0]"#,
    ];
    let folder = build_program(C, "materials");
    // The default surface without a palette and with one, then smooth, then cubes.
    for options in ["0 0", "0 2", "1 0", "2 0"] {
        let taken = shell(&folder, &format!("echo {options} | ./materials fields log.jsonl"));
        let text = fs::read_to_string(folder.path().join("log.jsonl")).unwrap();
        let mut lines = text.lines().filter(|line| !line.starts_with(r#"{"saw""#));
        let world = lines.next().unwrap();
        let mut readable = String::new();
        for op in lines {
            for field in fields {
                let log = format!("{world}\n{op}\n{{\"saw\": {{{field}}}}}\n");
                let reads = Reader::new(log.as_bytes(), "log").all(|record| record.is_ok());
                readable.push(if reads { '1' } else { '0' });
            }
            readable.push('\n');
        }
        assert_eq!(taken, readable, "{world}");
    }
}

#[test]
fn the_largest_palette_json_and_runs_replay_and_larger_ones_are_left_out() {
    let folder = build_program(&format!("{C} -O1"), "materials");
    shell(&folder, "./materials limits log.jsonl");
    let names = Vec::from_iter(recorded(&folder).iter().map(Op::name));
    assert_eq!(names, ["world", "block", "cull", "custom", "custom", "base"]);
    let run = redig(folder.path(), &["replay", "log.jsonl", "--checks", "none"], b"");
    assert_eq!(run.status, 0, "{}", run.err);
}

#[test]
fn runs_keep_stored_terrain_small() {
    let folder = build_program(C, "materials");
    shell(&folder, "./materials terrain log.jsonl");
    assert_eq!(recorded(&folder).len(), 121);
    assert!(fs::metadata(folder.path().join("log.jsonl")).unwrap().len() < 300_000);
}
