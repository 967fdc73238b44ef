//! How two snapshots differ.

use similar::{
    ChangeTag,
    algorithms::{Capture, Replace, myers},
};

use crate::{log::printable, stage::Stage};

/// How much of a diff is shown. The first change says most, and the rest follows from it.
const MAX_ROWS: usize = 40;

/// What a row is about, in words.
fn subject(row: &str) -> String {
    match row.split_whitespace().collect::<Vec<_>>()[..] {
        ["line", line, op, "answer", ..] => format!("at line {line}, in the answer of the `{op}`"),
        ["line", line, op, stage, ..] => format!("at line {line} (`{op}`), in the {stage} stage"),
        ["lines", lines, _, stage, ..] => format!("within lines {lines}, in the {stage} stage"),
        [label, ..] => format!("in the `{label}` row"),
        [] => "in a blank row".to_owned(),
    }
}

/// Rows in the order of a snapshot: by line, and then as the stages follow one another.
fn rank(row: &str) -> (u64, usize) {
    let words: Vec<&str> = row.split_whitespace().collect();
    let lines = words.get(1).filter(|_| row.starts_with("line"));
    let line = lines.and_then(|lines| lines.split('-').next()?.parse().ok());
    let stage = Stage::ALL.iter().position(|stage| words.get(3) == Some(&stage.name()));
    (line.unwrap_or(u64::MAX), stage.unwrap_or(usize::MAX))
}

/// The first line and stage that changed.
pub(crate) fn first(stored: &str, now: &str) -> String {
    let same = stored.lines().zip(now.lines()).take_while(|(a, b)| a == b).count();
    let rows = [stored, now].into_iter().filter_map(|text| text.lines().nth(same));
    printable(&rows.min_by_key(|row| rank(row)).map(subject).unwrap_or_default())
}

/// The rows that changed, with one around them. `colour` adds a terminal's escapes.
pub(crate) fn rows(stored: &str, now: &str, colour: bool) -> String {
    let [old, new] = [stored, now].map(|text| text.lines().collect::<Vec<_>>());
    let mut changes = Replace::new(Capture::new());
    let Ok(()) = myers::diff(&mut changes, &old, 0..old.len(), &new, 0..new.len());
    let mut rows = Vec::new();
    for group in changes.into_inner().into_grouped_ops(1) {
        if !rows.is_empty() {
            rows.push("  ...".to_owned());
        }
        rows.extend(group.iter().flat_map(|op| op.iter_changes(&old, &new)).map(|change| {
            let row = format!("{} {}", change.tag(), printable(change.value().trim_end()));
            match (change.tag(), colour) {
                (ChangeTag::Delete, true) => format!("\x1b[31m{row}\x1b[0m"),
                (ChangeTag::Insert, true) => format!("\x1b[32m{row}\x1b[0m"),
                _ => row,
            }
        }));
    }
    if let more @ 1.. = rows.drain(MAX_ROWS.min(rows.len())..).count() {
        rows.push(format!("  and {more} more rows"));
    }
    rows.iter().map(|row| format!("  {row}\n")).collect()
}
