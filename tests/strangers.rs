//! Logs as they arrive: packed, in other encodings, damaged, or made to exhaust the machine.

mod common;

use std::{fs, io::Write};

use common::{parse, print, redig, run};
use flate2::{Compression, write::GzEncoder};
use redig::log::{Base, Encoding, Op, ReadError, Reader, Writer};

const TEXT: &str = include_str!("golden/every-operation.jsonl");
const BINARY: &[u8] = include_bytes!("golden/every-operation.redig");
const DIG: &str = include_str!("../corpora/dig-near-origin.jsonl");

fn gzip(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut packed = GzEncoder::new(Vec::new(), Compression::best());
    packed.write_all(bytes.as_ref()).unwrap();
    packed.finish().unwrap()
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(bytes).collect()
}

/// The operations as text, the error, and whether the log is cut off.
fn read(bytes: &[u8]) -> (String, Option<ReadError>, bool) {
    let (mut reader, mut ops) = (Reader::new(bytes, "log"), Vec::new());
    let error = reader.by_ref().find_map(|record| record.map(|record| ops.push(record.op)).err());
    (print(&ops), error, reader.cut_off().is_some())
}

#[test]
fn packed_and_wide_logs_read_as_the_clean_one_line_for_line() {
    let lines = |bytes: &[u8]| Vec::from_iter(Reader::new(bytes, "log").map(|record| record.unwrap().line));
    let (head, tail) = TEXT.split_at(TEXT.find("\n{\"box").unwrap() + 1);
    let forms = [
        gzip(TEXT),
        gzip(BINARY),
        [gzip(head), gzip(tail)].concat(),
        utf16(TEXT, u16::to_le_bytes),
        utf16(TEXT, u16::to_be_bytes),
        gzip(utf16(TEXT, u16::to_le_bytes)),
        format!("```json{}```", TEXT.trim_end()).into_bytes(),
        format!("\u{feff}{head}\u{feff}\u{a0}{tail}~~~").into_bytes(),
    ];
    for (number, form) in forms.iter().enumerate() {
        assert_eq!(
            (read(form), lines(form)),
            ((TEXT.to_owned(), None, false), lines(TEXT.as_bytes())),
            "{number}"
        );
    }
    let note = "{\"note\": {\"text\": \"\u{e9}\u{1f9f1}\"}}\n";
    assert_eq!(parse(utf16(note, u16::to_le_bytes)), parse(note));
}

#[test]
fn what_dotnet_and_old_printf_write_are_numbers() {
    let at = |numbers: &str| print(&parse(format!(r#"{{"sphere": {{"at": [{numbers}]}}}}"#)));
    assert_eq!(at("1.#INF00, -1.#INF, -1.#IND00"), at("inf, -inf, nan"));
    assert_eq!(at("\u{221e}, \"-\u{221e}\", 1.#QNAN0"), at("inf, -inf, nan"));
    assert!(read(b"{\"sphere\": {\"at\": [1.#J, 0, 0]}}\n").1.is_some());
}

#[test]
fn every_truncation_of_a_packed_or_wide_log_keeps_whole_records_and_is_not_silent() {
    for (bytes, is_packed) in
        [(gzip(TEXT), true), (gzip(BINARY), true), (utf16(TEXT, u16::to_le_bytes), false)]
    {
        let mut kept = 0;
        for length in 0..bytes.len() {
            let (ops, error, cut_off) = read(&bytes[..length]);
            assert!(
                TEXT.starts_with(&ops) && ops.len() >= kept && error.is_some() == ops.is_empty(),
                "{length}: {error:?}"
            );
            let ends_a_line =
                !is_packed && length % 2 == 0 && length >= 2 && b"}\r\n".contains(&bytes[length - 2]);
            assert!(ops.is_empty() || cut_off || ends_a_line, "{length}");
            kept = ops.len();
        }
        assert_eq!(kept, TEXT.len());
    }
}

#[test]
fn zeros_that_a_crash_left_at_the_end_are_a_cut() {
    let first = TEXT.split_inclusive('\n').next().unwrap();
    for length in first.len()..first.len() + 20 {
        assert_eq!(
            read(&[&TEXT.as_bytes()[..length], &[0; 99]].concat()),
            (first.to_owned(), None, true),
            "{length}"
        );
    }
}

#[test]
fn so_they_are_in_a_binary_log_unless_anything_follows_them() {
    for length in (16..BINARY.len()).filter(|length| BINARY[*length] != 0) {
        let (whole, padded) = (read(&BINARY[..length]).0, [&BINARY[..length], &[0; 512]].concat());
        if !whole.is_empty() {
            assert_eq!(read(&padded), (whole, None, true), "{length}");
        }
        assert!(read(&[&padded[..], &[1]].concat()).1.is_some(), "{length}");
    }
}

#[test]
fn a_gzip_checksum_that_fails_or_is_not_reached_is_said() {
    let mut packed = gzip(DIG);
    let replay = |bytes: &[u8], until| redig(common::root(), &["replay", "-", "--until", until], bytes);
    assert_eq!(replay(&packed, "999").err, "");
    *packed.iter_mut().nth_back(5).unwrap() ^= 1;
    assert!(replay(&packed, "999").err.contains("any record above may be wrong"));
    assert!(replay(&packed, "2").err.contains("the gzip checksum was not verified"));
}

#[test]
fn huge_edits_that_the_player_s_limits_refuse_are_answers() {
    let huge = r#"{"sphere": {"at": [0, 0, 0], "radius": 190}}"#.repeat(50);
    for limits in [r#""radius": 10"#, r#""volume": 1e6"#, r#""edits": 1"#] {
        let stats = common::passing(&format!(
            r#"{{"limits": {{{limits}}}}} {{"sphere": {{"at": [0, 0, 0]}}}} {huge}"#
        ))
        .stats;
        assert_eq!((stats.applied, stats.refused), (1, 50));
    }
    // The sphere's volume is 268,082.6.
    let exact = r#"{"limits": {"radius": 40, "volume": 268083, "edits": 1}} {"sphere": {"at": [0, 0, 0], "radius": 40}}"#;
    let stats = common::passing(exact).stats;
    assert!(stats.applied == 1 && stats.counts.cells > 0 && stats.jobs > 0);
}

#[test]
fn no_changed_byte_of_a_packed_log_is_misread_in_silence() {
    let packed = gzip(TEXT);
    for (at, flip) in (0..packed.len()).flat_map(|at| [1, 0x10, 0xff].map(|flip| (at, flip))) {
        let mut bytes = packed.clone();
        bytes[at] ^= flip;
        let (ops, error, cut_off) = read(&bytes);
        assert!(ops == TEXT || error.is_some() || cut_off, "byte {at}");
    }
}

#[test]
fn damage_names_its_record_and_salvage_takes_what_comes_before() {
    let folder = tempfile::tempdir().unwrap();
    let mut binary = BINARY.to_vec();
    binary[BINARY.len() / 2] ^= 1;
    let record = read(&binary).1.unwrap().line().unwrap();
    fs::write(folder.path().join("a.redig"), &binary).unwrap();
    let refused = run(&folder, "replay a.redig");
    assert!(
        refused.err.contains(&format!("record {record}: ")) && refused.err.contains("--salvage"),
        "{}",
        refused.err
    );
    assert_eq!((refused.status, &*refused.out), (2, ""));
    assert_eq!(run(&folder, "convert a.redig b.jsonl --salvage").status, 0);
    let salvaged = fs::read_to_string(folder.path().join("b.jsonl")).unwrap();
    assert!(TEXT.starts_with(&salvaged) && salvaged.lines().count() as u64 == record - 1);

    let damaged = format!("{DIG}\0\0\0\0\n\"clear\"\n");
    let [clean, rest] = [DIG, &damaged]
        .map(|log| redig(folder.path(), &["replay", "-", "--json", "--salvage"], log.as_bytes()));
    assert_eq!((rest.status, &rest.json()[0]["digest"], &*clean.err), (0, &clean.json()[0]["digest"], ""));
    let line = DIG.lines().count() + 1;
    assert!(
        rest.err
            .starts_with(&format!("warning: only the records before this error were salvaged: -:{line}:1")),
        "{}",
        rest.err
    );
    assert_eq!(redig(folder.path(), &["replay", "-", "--salvage"], b"nothing whole\n").status, 2);
}

#[test]
fn a_folder_s_packed_logs_count_and_its_other_files_do_not() {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in
        [("a.jsonl.gz", gzip(DIG)), ("b.tar.gz", gzip("tar")), ("notes.txt", b"hello".to_vec())]
    {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    assert_eq!(run(&folder, "replay . --json").json().len(), 1);
    assert_eq!(run(&folder, "snapshot . --dir stored --update").status, 0);
    assert!(folder.path().join("stored/a.snap").exists());
}

#[test]
fn a_gzip_bomb_and_an_operation_of_too_many_values_are_refused() {
    let bomb = gzip(format!("#{}\n", " ".repeat(1 << 20))).repeat(64);
    assert!(read(&bomb).1.unwrap().message().contains("gzip data unpacks to more than the limit"));
    let crowd = format!(r#"{{"world": {{"meta": [{}0]}}}}"#, "0,".repeat(1 << 22));
    assert!(read(format!("{crowd}\n").as_bytes()).1.unwrap().message().contains("may hold 4194304 values"));
    let base = Op::from(Base::new([0; 3], [1 << 22, 1, 1], vec![0.0; 1 << 22]));
    let refused = Writer::new(Vec::new(), Encoding::Text).unwrap().write(&base).unwrap_err();
    assert!(refused.to_string().contains("may hold 4194240 samples"), "{refused}");
}

#[cfg(target_os = "linux")]
#[test]
fn a_small_log_that_asks_too_much_is_refused_within_a_small_address_space() {
    let huge = |x: usize| format!(r#"{{"sphere": {{"at": [{x}, 0, 0], "radius": 199}}}}"#);
    let far_tiles = r#"{"tile": {"hex": [0, 0], "height": 9}} {"tile": {"hex": [0, 1e17], "height": 9}}"#;
    let small_load = r#"{"load": {"min": [0, 64, 0], "max": [63, 127, 63]}}"#;
    let fine_hexes = r#"{"world": {"chunk": 32, "hex": [1, 1]}} {"load": {"min": [0, 0, 0], "max": [255, 0, 0]}} "settle""#;
    let high_ray =
        r#"{"tile": {"hex": [0, 0], "height": 99}} {"hex_ray": {"from": [2, 50, 9], "dir": [1, 0, 0]}}"#;
    let cases = [
        (fine_hexes.to_owned() + high_ray, "--max-work 2", "2 million"),
        (huge(0).repeat(200), "", "--max-work"),
        ((0..200).map(|at| huge(1000 * at)).collect(), "", "--max-work"),
        (huge(0), "--max-memory 256MiB", "more than 256 MiB"),
        (
            r#"{"world": {"chunk": 2}} {"load": {"min": [0, 0, 0], "max": [399, 399, 399]}}"#.to_owned(),
            "",
            "2048 MiB",
        ),
        (r#"{"frame": {"delay": 1e18}}"#.to_owned(), "", "`delay`"),
        (
            format!(r#"{far_tiles} {{"hex_ray": {{"from": [0, 5, 20], "dir": [0, 0, 1], "max": 1e18}}}}"#),
            "",
            "hexes",
        ),
        ("\"undo\"".repeat(100_000), "--max-memory 8", "more than 8 MiB"),
        ("\"undo\"".repeat(100_000), "--max-memory 8 --checks none --html page.html", "more than 8 MiB"),
        (
            small_load.to_owned()
                + &r#""settle" {"mark": {"min": [0, 64, 0], "max": [63, 127, 63]}}"#.repeat(99),
            "--max-work 5",
            "5 million",
        ),
        (
            r#"{"block": {"cell": [0, 0, 0], "solid": false}} {"frame": {"delay": 65535}}"#.to_owned(),
            "--max-work 9",
            "9 million",
        ),
        (
            r#"{"sphere": {"at": [0, 0, 0], "radius": 20}}"#.to_owned() + &"\"reopen\"".repeat(99),
            "--max-work 5",
            "5 million",
        ),
    ];
    let folder = tempfile::tempdir().unwrap();
    for (log, flags, cause) in cases {
        fs::write(folder.path().join("log.jsonl"), &log).unwrap();
        let script = format!("ulimit -v 700000; exec \"$0\" replay log.jsonl {flags}");
        let mut shell = std::process::Command::new("sh");
        let ended =
            shell.args(["-c", &script, env!("CARGO_BIN_EXE_redig")]).current_dir(&folder).output().unwrap();
        let err = String::from_utf8(ended.stderr).unwrap();
        assert!(
            ended.status.code() == Some(2) && err.contains("log.jsonl:1: ") && err.contains(cause),
            "{log:.90}: {err}"
        );
    }
}

#[test]
fn length_alone_meets_no_limit_and_the_flags_raise_them() {
    let dig = "{\"block\": {\"cell\": [4, 0, 4], \"solid\": false}}\n\"settle\"\n\"undo\"\n\"settle\"\n";
    let replay = |log: &str, flags: &[&str]| {
        redig(common::root(), &[&["replay", "-", "--checks", "none"], flags].concat(), log.as_bytes())
    };
    assert_eq!(replay(&dig.repeat(2000), &["--max-work", "16"]).status, 0);
    let leaves: String = (0..500)
        .map(|key| format!(r#"{{"leaf": {{"key": {key}, "min": [0, 0, -9], "max": [1, 1, -8]}}}}"#))
        .collect();
    let culls = leaves + &"\"cull\"".repeat(5000);
    assert_eq!(replay(&culls, &["--max-memory", "1MiB"]).status, 0);
    let listed = replay(&culls, &["--max-memory", "16MiB", "--json"]);
    assert!(listed.out.len() > 8 << 20 && listed.json()[0]["answers"][4999]["keys"][499] == 499);
    let too_many = replay(&culls, &["--max-memory", "4MiB", "--json"]);
    assert!(
        too_many.status == 2 && too_many.out.is_empty() && too_many.err.contains("exceed the 4 MiB"),
        "{}",
        too_many.err
    );
    let large = r#"{"sphere": {"at": [0, 0, 0], "radius": 60}}"#;
    let limits =
        [["--max-work", "5"], ["--max-work", "50"], ["--max-memory", "8M"], ["--max-memory", "0.5GiB"]];
    assert_eq!(limits.map(|flags| replay(large, &flags).status), [2, 0, 2, 0]);
    for size in ["2147483648", "12kb", "much"] {
        assert!(replay(large, &["--max-memory", size]).err.contains("such as 512MiB"), "{size}");
    }
}

#[test]
fn the_reference_beside_a_whole_engine_keeps_to_that_engine_s_limits() {
    use redig::{pipeline::World, replay::Replay, stage::Engine};

    let engine = Engine::reference().with_whole(|setup| World::new(&Engine::reference(), setup.clone()));
    let log = parse(r#"{"sphere": {"at": [0, 0, 0], "radius": 30}}"#);
    let error = Replay::default().engine(engine.max_memory(1 << 20)).run_ops("log", log).unwrap_err();
    assert!(error.to_string().contains("more than 1 MiB"), "{error}");
}
