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
    for page in [include_str!("../docs/command-line.md"), include_str!("../docs/invariants.md")] {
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
    let log = include_str!("../peers/engines/noa/bugs/empty-chunk-not-meshed.jsonl");
    assert_eq!(blocks(README, "json").next(), Some(log));
    assert!(README.contains(&format!("{} invariants", Invariant::ALL.len())));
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
fn the_readme_and_the_guide_can_be_read_in_ten_minutes() {
    let words = [README, include_str!("../docs/guide.md")].map(|page| page.split_whitespace().count());
    assert!(words[0] + words[1] < 3000, "{words:?}");
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let pages = std::fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = pages.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    let mut broken = Vec::new();
    for page in pages.chain(["README.md", "CHANGELOG.md"].map(|name| root().join(name))) {
        let text = std::fs::read_to_string(&page).unwrap();
        let prose: String = text.split("```").step_by(2).collect();
        let links = prose.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
        for link in links.filter(|link| !link.starts_with("https://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let has_heading = || {
                let text = std::fs::read_to_string(&target).unwrap().to_lowercase();
                let mut headings = text.lines().filter_map(|line| line.strip_prefix('#')?.split_once(' '));
                let is_dropped = |c: char| !c.is_alphanumeric() && !" -_".contains(c);
                headings.any(|(_, heading)| heading.replace(is_dropped, "").replace(' ', "-") == anchor)
            };
            if !target.exists() || !(anchor.is_empty() || has_heading()) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert_eq!(broken, [""; 0]);
}
