//! The manual says what the product does.

mod common;

use common::{holds, redig, root};
use redig::{check::Invariant, fault::Fault};

const README: &str = include_str!("../README.md");

fn blocks<'a>(page: &'a str, language: &'a str) -> impl Iterator<Item = &'a str> {
    page.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

#[test]
fn each_report_shown_is_how_the_real_one_ends() {
    for page in [README, include_str!("../docs/command-line.md"), include_str!("../docs/invariants.md")] {
        let (command, shown) = blocks(page, "console").next().unwrap().split_once('\n').unwrap();
        let out = redig(root(), &command.split(' ').skip(2).collect::<Vec<_>>(), b"").out;
        assert!(out.ends_with(shown), "{out}");
    }
}

#[test]
fn each_difference_shown_is_how_the_real_one_starts() {
    for block in blocks(include_str!("../docs/reports.md"), "console") {
        let (command, shown) = block.split_once('\n').unwrap();
        let out = redig(root(), &command.split(' ').skip(2).collect::<Vec<_>>(), b"").out;
        assert!(out.starts_with(shown), "{out}");
    }
}

#[test]
fn the_insta_test_shown_and_its_snapshot_are_the_real_ones() {
    let page = include_str!("../docs/reports.md");
    assert_eq!(blocks(page, "rust").next(), Some(include_str!("insta_example.rs")));
    assert_eq!(blocks(page, "text").next(), Some(include_str!("snapshots/insta_example__one_block.snap")));
}

#[test]
fn the_campaign_shown_is_how_the_real_one_starts() {
    let (command, shown) =
        blocks(include_str!("../docs/fuzzing.md"), "console").next().unwrap().split_once('\n').unwrap();
    let out =
        redig(tempfile::tempdir().unwrap().path(), &command.split(' ').skip(2).collect::<Vec<_>>(), b"").out;
    assert!(out.replace('\\', "/").starts_with(shown), "{out}");
}

#[test]
fn the_readme_s_log_and_count_of_faults_hold() {
    holds(blocks(README, "json").next().unwrap());
    assert!(README.contains(&format!("{} seeded faults", Fault::all().count())));
}

#[test]
fn the_log_that_opens_the_format_s_page_passes() {
    holds(blocks(include_str!("../docs/log-format.md"), "json").next().unwrap());
}

#[test]
fn every_invariant_has_its_section_and_every_fault_is_in_one() {
    let page = include_str!("../docs/invariants.md");
    for invariant in Invariant::ALL {
        let section =
            page.split("\n### ").find(|section| section.starts_with(&format!("{invariant}\n"))).unwrap();
        assert!(
            ["**Verifies", "**Does not", "**Tolerance", "**A failure usually means"]
                .iter()
                .all(|part| section.contains(part))
        );
    }
    assert!(Fault::all().all(|fault| page.contains(&format!("`{fault}`"))));
}

#[test]
fn every_command_for_getting_started_ends_as_the_page_says() {
    let (page, folder) = (include_str!("../docs/getting-started.md"), tempfile::tempdir().unwrap());
    std::fs::write(folder.path().join("dig.jsonl"), blocks(page, "json").next().unwrap()).unwrap();
    let lines: Vec<&str> = blocks(page, "sh").flat_map(str::lines).collect();
    assert_eq!(lines.len(), 9);
    for line in lines {
        let args: Vec<&str> = line.split_whitespace().skip(1).take_while(|word| *word != "#").collect();
        let ended = redig(folder.path(), &args, b"");
        assert_eq!(ended.status, i32::from(line.contains("--fault")), "{line}: {}", ended.err);
    }
}
