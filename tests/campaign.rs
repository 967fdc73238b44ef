//! Campaigns: what they find, that threads and shards change nothing, and how they stop.

mod common;

use std::{
    fs,
    num::NonZeroUsize,
    sync::{
        Arc, Barrier,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
};

use common::{redig, run};
use redig::{
    campaign::{Campaign, Progress, Shard, Stop, Summary},
    fault::Fault,
    replay::Replay,
    report,
    shrink::End,
    stage::Engine,
};
use serde_json::json;
use tempfile::tempdir;

fn with(fault: &str) -> Campaign {
    let fault: Fault = fault.parse().unwrap();
    Campaign::default().engine(move || fault.engine())
}

#[test]
fn every_fault_is_found_from_nothing_and_shrunk_to_a_few_lines() {
    // That a campaign reaches the huge mesh which the last one needs is a test of the generator.
    for fault in Fault::all().filter(|fault| fault.name() != "mesh-16-bit-indices") {
        let summary = with(fault.name()).seed(2).runs(1000).run();
        let [finding] = &summary.findings[..] else { panic!("{fault}: {}", report::campaign(&summary)) };
        let (shrunk, shown) = (&finding.shrunk, report::reproducer(&finding.shrunk, fault.name()));
        assert!(shrunk.violation.stage == fault.stage() && shrunk.log.len() <= 8, "{shown}");
        assert!(Replay::default().run_ops("log", shrunk.log.clone()).unwrap().passed(), "{shown}");
        assert_eq!((summary.stop, summary.runs), (Stop::Failure, finding.run + 1));
    }
}

#[test]
fn the_number_of_jobs_changes_nothing() {
    for keep_going in [false, true] {
        let campaign = with("mark-skips-halo").seed(3).runs(30).keep_going(keep_going);
        let [one, many] = [1, 7].map(|jobs| campaign.clone().jobs(NonZeroUsize::new(jobs).unwrap()).run());
        assert_eq!(one, many);
        assert_eq!(
            (one.runs == 30, one.findings.iter().any(|finding| finding.count > 1)),
            (keep_going, keep_going)
        );
    }
}

#[test]
fn shards_split_the_runs_without_overlap() {
    let campaign = with("mark-counts-queued").seed(5).runs(20).keep_going(true);
    let totals = |summary: Summary| {
        let failures = summary.findings.iter().map(|finding| finding.count).sum();
        Vec::from_iter(
            [summary.runs, summary.ops, failures].into_iter().chain(summary.situations.into_values()),
        )
    };
    let parts = [1, 2, 3].map(|number| totals(campaign.clone().shard(Shard::new(number, 3).unwrap()).run()));
    let whole = totals(campaign.run());
    assert_eq!(
        Vec::from_iter((0..whole.len()).map(|at| parts.iter().map(|part| part[at]).sum::<u64>())),
        whole
    );
    assert_eq!(parts.map(|part| part[0]), [7, 7, 6]);
    assert_eq!(campaign.runs(u64::MAX).shard(Shard::new(u64::MAX, u64::MAX).unwrap()).run().runs, 1);
}

#[test]
fn a_failure_that_does_not_repeat_is_kept_whole() {
    let (fault, made): (Fault, _) = ("mark-truncating-division".parse().unwrap(), AtomicU64::new(0));
    let once = move || if made.fetch_add(1, Relaxed) > 1 { Engine::reference() } else { fault.engine() };
    let finding = Campaign::default().engine(once).seed(1).runs(1).run().findings.remove(0);
    assert_eq!((finding.shrunk.end, finding.shrunk.log.len() as u64), (End::Flaky, finding.ops));
}

#[test]
fn a_failure_behind_a_run_that_hangs_is_filed_on_a_stop() {
    let (fault, stop): (Fault, _) =
        ("mark-truncating-division".parse().unwrap(), Arc::new(AtomicBool::new(false)));
    let (filed, flag) = (Arc::new(Barrier::new(2)), stop.clone());
    let (hang, made) = (filed.clone(), AtomicU64::new(0));
    let engine = move || {
        let nth = made.fetch_add(1, Relaxed);
        if nth == 1 {
            hang.wait();
        }
        flag.fetch_or(nth == 20, Relaxed);
        fault.engine()
    };
    let campaign = Campaign::default().engine(engine).jobs(NonZeroUsize::new(2).unwrap()).keep_going(true);
    let mut released = Some(filed);
    let summary = campaign.stop_on(stop).run_watched(&mut |progress| {
        released
            .take_if(|_| matches!(progress, Progress::Found(_)))
            .iter()
            .for_each(|filed| _ = filed.wait());
    });
    assert!(summary.stop == Stop::Interrupted && !summary.findings.is_empty());
}

#[test]
fn a_panic_outside_the_stages_is_no_pass() {
    let summary = Campaign::default().engine(|| panic!("no engine")).run();
    assert!(matches!(summary.stop, Stop::Panicked(_)) && !summary.passed());
}

#[test]
fn the_command_writes_a_reproducer_that_its_own_command_replays() {
    let folder = tempdir().unwrap();
    let found = run(folder.path(), "fuzz --seed 1 --fault bvh-stale-leaf");
    let command = found.out.lines().find_map(|line| line.strip_prefix("To replay it: redig ")).unwrap();
    let again = run(folder.path(), command);
    assert!(
        command.replace('\\', "/").starts_with("replay findings/bvh-enclosure-bvh-")
            && found.out.contains("campaign: FAIL")
    );
    assert!(
        [found, again]
            .iter()
            .all(|run| run.status == 1 && run.out.contains("bvh-enclosure is violated by the bvh"))
    );
}

#[test]
fn json_is_the_same_for_any_jobs_and_names_the_seed_of_each_finding() {
    let folder = tempdir().unwrap();
    let args =
        "fuzz --seed 1 --runs 12 --keep-going --fault bvh-no-refit --checks bvh-enclosure --json --out it's";
    let one = run(folder.path(), &format!("{args} --jobs 1"));
    let two = run(tempdir().unwrap(), &format!("{args} --jobs 2"));
    let [summary] = &one.json()[..] else { panic!("{}", one.out) };
    assert_eq!((one.status, &one.out), (1, &two.out));
    let head =
        ["format", "verdict", "seed", "profile", "shard", "runs", "stopped"].map(|field| &summary[field]);
    assert_eq!(json!(head), json!([1, "fail", 1, "swarm", "1/1", 12, "runs"]));

    let [finding] = &summary["findings"].as_array().unwrap()[..] else { panic!("{summary}") };
    let file = finding["file"].as_str().unwrap();
    assert_eq!(
        finding["replay"],
        format!("redig replay \"{file}\" --fault bvh-no-refit --checks bvh-enclosure")
    );
    assert_eq!(finding["shrunk_ops"], fs::read_to_string(folder.path().join(file)).unwrap().lines().count());
    let whole = run(folder.path(), &format!("gen --seed {}", finding["seed"])).out;
    assert_eq!(finding["ops"], whole.lines().count());
    assert_eq!(redig(folder.path(), &["replay", "-", "--fault", "bvh-no-refit"], whole.as_bytes()).status, 1);
}

#[test]
fn a_clean_campaign_says_what_it_missed_and_skipped_and_leaves_no_files() {
    let folder = tempdir().unwrap();
    let clean = run(folder.path(), "fuzz --seed 1 --runs 3");
    assert!(clean.status == 0 && clean.out.starts_with("campaign: pass (3 logs"), "{}", clean.out);
    assert!(
        ["\n  reached   ", "\n  missed    ", "expect (no `expect` line"]
            .iter()
            .all(|row| clean.out.contains(row))
    );
    assert!(run(folder.path(), "fuzz --runs 1 --shard 2/2").out.starts_with("campaign: no check ran"));
    assert_eq!(run(folder.path(), "fuzz --runs 1 --checks none --json").json()[0]["verdict"], "skipped");
    assert_eq!(run(folder.path(), "fuzz --time 0.05 --json").json()[0]["stopped"], "time");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn bad_flags_are_refused_before_any_run_and_an_unsaved_finding_is_still_shown() {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("findings"), "").unwrap();
    for flag in [
        "--shard=0/2",
        "--shard=3/2",
        "--shard=1",
        "--time=nan",
        "--time=-1",
        "--jobs=0",
        "--runs=0",
        "--out=findings",
    ] {
        let run = run(folder.path(), &format!("fuzz {flag}"));
        assert!(run.status == 2 && run.err.contains(flag.split('=').nth(1).unwrap()), "{flag}: {}", run.err);
    }
    let unsaved = run(folder.path(), "fuzz --seed 1 --fault mesh-inside-out");
    assert!(
        unsaved.status == 2 && unsaved.out.contains("   1  {\"") && unsaved.err.contains("redig gen --seed")
    );
}

#[cfg(unix)]
#[test]
fn ctrl_c_ends_a_campaign_with_its_summary_and_its_findings() {
    use std::{
        io::{BufRead, BufReader, Read},
        process::{Command, Stdio},
    };

    use nix::{sys::signal, unistd::Pid};

    let folder = tempdir().unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_redig"));
    command.args("fuzz --seed 1 --keep-going --fault mesh-inside-out".split(' ')).current_dir(folder.path());
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let (mut out, mut text) = (BufReader::new(child.stdout.take().unwrap()), String::new());
    out.read_line(&mut text).unwrap();
    signal::kill(Pid::from_raw(child.id().cast_signed()), signal::SIGINT).unwrap();
    out.read_to_string(&mut text).unwrap();
    assert!(
        child.wait().unwrap().code() == Some(1) && text.contains("stopped   it was interrupted"),
        "{text}"
    );
    assert_eq!(run(folder.path(), "replay findings --fault mesh-inside-out").status, 1);
}
