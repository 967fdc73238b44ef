//! Reading and writing logs, and what is said of a bad one.

mod common;

use std::collections::BTreeSet;

use common::{encode, logs, parse, print, seeded};
use proptest::prelude::*;
use redig::{generate::Profile, log::*};

const TEXT: &str = include_str!("golden/every-operation.jsonl");
const BINARY: &[u8] = include_bytes!("golden/every-operation.redig");

/// The operations before the end or an error, the error, and whether a last record was cut off.
fn read(bytes: &[u8]) -> (Vec<Op>, Option<ReadError>, bool) {
    let (mut reader, mut ops, mut error) = (Reader::new(bytes, "dig.jsonl"), Vec::new(), None);
    for record in &mut reader {
        record.map_or_else(|found| error = Some(found), |record| ops.push(record.op));
    }
    (ops, error, reader.cut_off().is_some())
}

fn error(log: impl AsRef<[u8]>) -> String {
    read(log.as_ref()).1.expect("an error").to_string()
}

/// The golden files are what users have stored. They are never regenerated.
#[test]
fn format_1_reads_and_writes_as_stored() {
    let ops = parse(TEXT);
    assert_eq!(ops.iter().map(Op::name).collect::<BTreeSet<_>>().len(), 28);
    assert_eq!(print(&ops), TEXT);
    assert_eq!(print(&parse(BINARY)), TEXT);
    assert_eq!(encode(&ops, Encoding::Binary), BINARY);
}

#[test]
fn fields_have_their_defaults() {
    let short = r#"{"world": {}} {"limits": {}} {"sphere": {"at": [1, 2, 3]}} {"box": {"at": [1, 2, 3]}} {"frame": {}}
        {"capsule": {"at": [0, 0, 0], "to": [1, 2, 3]}} {"camera": {"at": [1, 2, 3]}} {"pick": {"pixel": [1, 2]}}
        {"ray": {"from": [0, 0, 0], "dir": [1, 0, 0]}} {"tile": {"hex": [1, 2], "height": 3}} {"leaf": {"key": 1}}"#;
    let long = r#"{"world": {"format": 1, "chunk": 16, "terrain": "flat", "height": 0.5, "seed": 0, "origin": [0, 0, 0],
            "autoload": true, "hex": [7, 8], "inset": 0, "meta": null}}
        {"limits": {"edits": 0, "radius": 0, "volume": 0}}
        {"sphere": {"at": [1, 2, 3], "radius": 3, "strength": -10, "falloff": 2, "mode": "add"}}
        {"box": {"at": [1, 2, 3], "half": [5, 5, 5], "strength": -10, "falloff": 2, "mode": "add"}}
        {"frame": {"chunks": 8, "delay": 0, "upload": 1000000}}
        {"capsule": {"at": [0, 0, 0], "to": [1, 2, 3], "radius": 3, "strength": -10, "falloff": 2, "mode": "add"}}
        {"camera": {"at": [1, 2, 3], "look": [0, 0, -1], "up": [0, 1, 0], "fov": 60, "size": [1280, 720], "near": 0.1,
            "far": 1000, "depth": "zero_to_one"}}
        {"pick": {"pixel": [1, 2], "target": "terrain"}}
        {"ray": {"from": [0, 0, 0], "dir": [1, 0, 0], "max": 1000}}
        {"tile": {"hex": [1, 2], "height": 3, "slope": [0, 0], "label": "", "plant": null}}
        {"leaf": {"key": 1, "min": null, "max": null}}"#;
    assert_eq!(parse(short), parse(long));
}

#[test]
fn other_spellings_read_alike() {
    let clean = "{\"block\": {\"cell\": [3, -20, 0], \"solid\": true}}\n{\"settle\": {}}\n";
    for log in [
        &format!("\u{feff}{clean}"),
        &clean.replace('\n', "\r\n"),
        &format!("# a\r{}", clean.replace('\n', "\r")),
        &format!("```json\n# a\n\n  // b\n{clean}```"),
        clean.trim_end(),
        "[{\"block\": {\n\"cell\": [3.0, -2e1,\n\"0\"], \"solid\": True}},\n\"settle\"]",
        r#"{"Block": {"CELL": [300e-2, -20, -0.0], "Solid": true}} "Settle""#,
    ] {
        assert_eq!(read(log.as_bytes()), (parse(clean), None, false), "{log}");
    }
    let numbers = |text: &str| print(&parse(format!(r#"{{"ray": {{"from": [{text}], "dir": [{text}]}}}}"#)));
    for text in ["NaN, Infinity, -Infinity", "-nan(ind), 1e999, -inf", r#""NAN", "+inf", "-1e999""#] {
        assert_eq!(numbers(text), numbers(r#""nan", "inf", "-inf""#));
    }
}

#[test]
fn lines_count_from_one_past_comments_and_blanks() {
    let log = "# a\n\n{\"settle\":\n{}}\n\"undo\"\n";
    assert_eq!(
        Reader::new(log.as_bytes(), "log").map(|record| record.unwrap().line).collect::<Vec<_>>(),
        [3, 5]
    );
}

#[test]
fn every_kind_of_line_end_counts_alike() {
    let log = "# a\n\n\n{\"settle\":\n{}}\n\"undo\" // b\n{\"frame\":\n  {\"dely\": 1}}\n";
    for end in ["\n", "\r\n", "\r", "\r\r\n"] {
        let bytes = log.replace('\n', end).into_bytes();
        // A buffer may end between CR and LF.
        for capacity in [1, 999] {
            let reader = Reader::new(std::io::BufReader::with_capacity(capacity, &bytes[..]), "log");
            let lines = reader.map(|record| record.map(|record| record.line).map_err(|error| error.line()));
            assert_eq!(Vec::from_iter(lines), [Ok(4), Ok(6), Err(Some(8))], "{end:?}");
        }
        assert_eq!(error(&bytes), error(log));
        assert!(error(format!("\"undo\"{end}{{\"settle\": {{}}{end}")).contains(":2:14: "), "{end:?}");
    }
}

#[test]
fn a_long_log_with_carriage_returns_is_not_one_operation() {
    let line = format!("\"undo\" #{}\r", " ".repeat(1 << 20));
    let log = line.repeat(33);
    assert_eq!(Reader::new(log.as_bytes(), "log").last().unwrap().unwrap().line, 33);
}

#[test]
fn text_that_is_no_log_line_is_told_what_one_looks_like() {
    for text in [
        "I dug a hole, and the mesh stayed.",
        "> {\"settle\": {}}",
        "version https://git-lfs.github.com/spec/v1",
        "1. Dig",
        "2 holes",
        "[Bug] no hole",
        "null",
        "<!DOCTYPE html>",
        "\u{4f60}\u{597d}",
    ] {
        for (log, line) in [(format!("{text}\n\"undo\"\n"), 1), (format!("\"undo\"\n{text}"), 2)] {
            let shown = error(&log);
            assert!(shown.starts_with(&format!("dig.jsonl:{line}:")), "{shown}");
            assert!(
                shown.contains("a log line looks like {\"") && shown.contains("put `#` before it"),
                "{shown}"
            );
            assert_eq!(parse(log.replace(text, &format!("#{text}"))), [Op::Undo]);
        }
    }
}

#[test]
fn an_error_shows_the_place_and_the_mend() {
    let shown = error("{\"settle\": {}}\n{\"sphere\": {\"at\": [0, 0, 0], \"raduis\": 2}}\n");
    let expected = r#"dig.jsonl:2:30: unknown field `raduis` in `sphere`
 2 | {"sphere": {"at": [0, 0, 0], "raduis": 2}}
   |                              ^
 help: did you mean `radius`?"#;
    assert_eq!(shown, expected);
}

#[test]
fn each_kind_of_bad_line_names_its_cause() {
    let cases = [
        (r#"{"hexray": {}}"#, "1:2: unknown operation `hexray`", "`hex_ray`?"),
        (r#"{"world": {"terrain": "hils"}}"#, "1:23: unknown terrain `hils`", "`hills`?"),
        (r#"{"sphere": [1, 2]}"#, "1:12: `sphere` takes an object, not a list of 2", ""),
        (r#"{"sphere": {"radius": 1}}"#, "1:12: missing field `at`", ""),
        (r#"  "sphere""#, "1:3: missing field `at`", ""),
        (r#"{"sphere": {"at": [1, 2]}}"#, "1:19: `at` takes a list of 3 numbers", ""),
        (r#"{"sphere": {"at": [1,5, 2, 3]}}"#, "1:19: `at` takes a list of 3 numbers", "decimal comma"),
        (r#"{"sphere": {"at": [1, 2, 3], "radius": 2,5}}"#, "1:42: expected a field name", "decimal comma"),
        (r#"{"frame": {"delay": 1, "Delay": 2}}"#, "1:24: duplicate key `Delay`", ""),
        (r#"{"frame": {"delay": -1}}"#, "1:21: `delay` takes a whole number from 0 to", ""),
        (r#"{"probe": {"cell": [0.5, 0, 0]}}"#, "1:21: `cell` takes a whole number, not 0.5", ""),
        (r#"{"probe": {"cell": [3.00000000000000000001, 0, 0]}}"#, "1:21: `cell` takes a whole number", ""),
        (r#"{"probe": {"cell": [9223372036854775808, 0, 0]}}"#, "1:21: `cell` takes a whole number from", ""),
        (r#"{"settle": {"frames": 2}}"#, "1:13: unknown field `frames` in `settle`", "takes none"),
        (r#"{"settle": {}, "undo": {}}"#, "1:16: a second key, `undo`", "one operation per line"),
        (r#"{'settle': {}}"#, "1:2: expected a field name in double quotes", "plain double quotes"),
        ("{\"settle\": {}\n{\"undo\": {}}", "1:14: a `}` is missing", ""),
        (r#"{"note": {"text": "C:\dig"}}"#, "the string holds a bad escape", ""),
        (r#"{"world": {"chunk": 65}}"#, "1:21: `chunk` must be from 2 to 64, not 65", ""),
        (r#"{"world": {"hex": [7, 0.5]}}"#, "1:19: each spacing in `hex`", ""),
        (r#"{"world": {"inset": 1}}"#, "1:21: `inset` must be", ""),
        (r#"{"world": {"height": NaN}}"#, "1:22: `height` must be finite", ""),
        (r#"{"world": {"gravity": 9, "format": 2}}"#, "1:36: this log has format 2", "newer redig"),
        ("{\"world\": {}}\n{\"world\": {}}", "2:1: a second `world`", ""),
        ("\"undo\"\n{\"world\": {}}", "2:1: `world` comes after other operations", ""),
        (r#"{"expect": {"hit": true}}"#, "1:1: `expect` has no operation above it", ""),
        ("\"settle\"\n{\"saw\": {\"hit\": true}}", "2:1: `saw` has nothing to match", ""),
        ("\"cull\"\n{\"expect\": {\"within\": 1}}", "2:1: `expect` names no field", ""),
        (
            "\"cull\"\n{\"expect\": {\"hit\": true}}",
            "2:20: the `cull` above never returns `hit`",
            "chunks, keys",
        ),
        (
            "\"undo\"\n{\"expect\": {\"refused\": \"to_large\"}}",
            "2:24: unknown value `to_large`",
            "`too_large`?",
        ),
        (
            r#"{"base": {"min": [0, 0, 0], "size": [2, 1, 1], "density": [1]}}"#,
            "1:59: `size` [2, 1, 1] needs 2 densities",
            "",
        ),
        ("# nothing", "dig.jsonl: the log is empty", ""),
        (&format!("{{\"custom\": {}", "[".repeat(100_000)), "values nest more than 64 deep", ""),
    ];
    for (log, cause, mend) in cases {
        let shown = error(format!("{log}\n"));
        assert!(shown.contains(cause) && shown.contains(mend) && shown.len() < 400, "{shown}");
    }
    for (bytes, cause) in [
        (&b"\x1f\x8b\x08"[..], "the gzip data ends too soon"),
        (b"\x1f\x8bnot gzip at all", "the gzip data is damaged"),
        (b"{\0\"\0u\0", "UTF-16 with no byte-order mark"),
        (b"\xff\xfe\0\0{\0\0\0", "this is not an operation"),
        (b"PK\x03\x04\x14\0\x08\x9c", "this is not UTF-8 text"),
        (b"SQLite format 3\0", "this is not an operation"),
        (b"{\"leaf\": {\"key\": 1, \"min\": None}}\n", "write null"),
        (b"\"undo\"\n\"\xe9t\xe9\"\n", "2:2: this is not UTF-8"),
    ] {
        assert!(error(bytes).contains(cause), "{}", error(bytes));
    }
}

#[test]
fn text_from_a_log_cannot_drive_the_terminal() {
    let shown = error("{\"\\u001b[2J\": {}} \u{1b}[31m\u{202e}\n");
    assert!(!shown.contains(['\u{1b}', '\u{202e}']) && shown.contains("\\u{1b}[2J"), "{shown}");
}

#[test]
fn a_line_without_end_is_refused_at_the_limit() {
    let endless = std::io::BufReader::new(std::io::repeat(b' '));
    let error = Reader::new(endless, "log").next().unwrap().unwrap_err();
    assert!(error.message().contains(&MAX_RECORD_BYTES.to_string()), "{error}");
}

#[test]
fn every_truncation_keeps_the_whole_records_and_says_so() {
    for (bytes, encoding) in [(TEXT.as_bytes(), Encoding::Text), (BINARY, Encoding::Binary)] {
        let all = parse(bytes);
        let newline = usize::from(encoding == Encoding::Text);
        let ends: Vec<usize> = (1..=all.len()).map(|count| encode(&all[..count], encoding).len()).collect();
        for length in 0..bytes.len() {
            let (ops, error, cut_off) = read(&bytes[..length]);
            let whole = ends.iter().filter(|end| **end - newline <= length).count();
            assert_eq!(
                (print(&ops), error.is_some()),
                (print(&all[..whole]), whole == 0),
                "{length}: {error:?}"
            );
            assert_eq!(cut_off, whole > 0 && length > ends[whole - 1], "{length}");
        }
    }
}

#[test]
fn every_changed_byte_of_a_binary_log_is_an_error() {
    for (at, flip) in (0..BINARY.len()).flat_map(|at| (1..=255).map(move |flip| (at, flip))) {
        let mut bytes = BINARY.to_vec();
        bytes[at] ^= flip;
        let (ops, error, _) = read(&bytes);
        assert!(TEXT.starts_with(&print(&ops)));
        assert_eq!(error.unwrap_or_else(|| panic!("byte {at}")).line().unwrap_or(1), ops.len() as u64 + 1);
    }
}

#[test]
fn what_a_later_version_adds_is_named_as_such() {
    let record = |body: &[u8]| {
        let length = u32::try_from(body.len()).unwrap();
        [
            &BINARY[..16],
            &length.to_le_bytes(),
            &(!length).to_le_bytes(),
            body,
            &crc32fast::hash(body).to_le_bytes(),
        ]
        .concat()
    };
    assert_eq!(parse(record(&[7])), [Op::Undo]);
    for body in [&[28][..], &[7, 1, 0]] {
        assert!(
            error(record(body)).contains(
                "record 1: the record is intact, but has an operation that this redig does not know"
            )
        );
    }
    assert!(
        error([&BINARY[..8], &[2, 0, 0, 0, 0xfd, 0xff, 0xff, 0xff]].concat())
            .contains("this log has format 2")
    );
}

#[test]
fn the_writer_refuses_what_no_reader_would_take() {
    let mut writer = Writer::new(Vec::new(), Encoding::Text).unwrap();
    assert!(
        writer.write(&Header::default().chunk(1).into()).unwrap_err().to_string().contains("`chunk` must be")
    );
    writer.write(&Op::Settle).unwrap();
    assert_eq!(writer.finish().unwrap(), b"{\"settle\": {}}\n");
}

#[test]
fn a_slip_near_the_end_does_not_pass_for_a_record_that_was_cut_off() {
    for log in ["\"undo\"\ngarbage", "\"undo\"\n{\"custom\": {\"data\": [\n{\"undo\": {}}"] {
        assert!(read(log.as_bytes()).1.is_some(), "{log}");
    }
    assert_eq!(read(b"\"undo\"\n{\n  \"frame\": {\n    \"chu"), (vec![Op::Undo], None, true));
}

#[test]
fn serde_json_reads_the_types_exactly_too() {
    let ops: Vec<Op> = TEXT.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(print(&ops), TEXT);
    assert!(serde_json::from_str::<Op>(r#"{"sphere": {"at": [0, 0, 0], "raduis": 9}}"#).is_err());
}

#[test]
fn a_huge_budget_is_unlimited_and_a_huge_seed_is_an_error() {
    let most = Frame::default().chunks(u64::MAX).upload(u64::MAX);
    assert_eq!(parse(r#"{"frame": {"chunks": Infinity, "upload": 1e30}}"#), [most.into()]);
    assert!(error(r#"{"world": {"seed": 1e30}}"#).contains("`seed` takes a whole number from 0 to"));
}

#[test]
fn opaque_json_keeps_its_digits_and_quotes_what_json_lacks() {
    assert_eq!(Json::new("[1.10, 1e400, NaN]").unwrap().as_str(), r#"[1.10, 1e400, "NaN"]"#);
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn any_log_survives_both_encodings(ops in logs::log(&[Profile::Swarm, Profile::Extremes], Kind::ALL, 30)) {
        let binary = encode(&ops, Encoding::Binary);
        prop_assert_eq!(encode(&parse(print(&parse(&binary))), Encoding::Binary), binary);
    }

    #[test]
    fn damaged_text_is_read_or_refused_on_one_of_its_lines(
        changes in prop::collection::vec((any::<prop::sample::Index>(), prop::sample::select(&b"{}[]\",:\\\n\r-e.09 #\xc3\x00"[..])), 1..4),
    ) {
        let mut bytes = TEXT.as_bytes().to_vec();
        changes.into_iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = byte);
        if let Some(error) = read(&bytes).1 {
            prop_assert!(error.line().is_none_or(|line| (1..=44).contains(&line)) && error.to_string().starts_with("dig.jsonl:"));
        }
    }
}
