//! `peers bench`: redig beside its peers, on the same work in one run.

mod cubes;
mod culls;
mod dense;
mod growth;
mod lists;
mod logs;
pub(crate) mod pipe;
mod race;
mod replays;
mod scenery;
mod shape;
mod stages;
mod trees;
mod work;

use std::{
    io::{self, Write},
    path::PathBuf,
    process::ExitCode,
};

use clap::{Parser, builder::PossibleValuesParser};
use redig::check::Invariant;
use serde_json::json;

use race::{Outcome, Target};

/// Times redig and its peers on the same work, and prints the ratios. A missed target is no error; two sides that did
/// not do the same work are.
#[derive(Parser)]
#[command(name = "peers bench", bin_name = "peers bench")]
struct Options {
    /// The rows to run [default: all]
    #[arg(value_name = "ROW", value_parser = PossibleValuesParser::new(ROWS.iter().map(|row| row.name)))]
    rows: Vec<String>,
    /// Print one JSON array
    #[arg(long)]
    json: bool,
    /// A twentieth of the work, once: it tests the benchmark, and its ratios mean little
    #[arg(long)]
    quick: bool,
    /// The recording for the `town` rows, which are skipped without it [default: ../shared/recordings/town.jsonl]
    #[arg(long, value_name = "LOG")]
    town: Option<PathBuf>,
}

impl Options {
    fn size(&self, full: usize) -> usize {
        if self.quick { full / 20 } else { full }
    }
}

struct Row {
    name: &'static str,
    against: &'static str,
    target: Target,
    run: fn(&Options) -> Outcome,
}

const fn row(name: &'static str, against: &'static str, target: Target, run: fn(&Options) -> Outcome) -> Row {
    Row { name, against, target, run }
}

const DENSE: &str = "dense chunks, fast-surface-nets, parry3d";
const TREES: &str = "the faster of obvhs and parry3d";
const SCAN: &str = "a linear scan";
const IN_PROCESS: &str = "in one process";
const TENTH: &str = "a tenth of the log";
const AREA: &str = "in a tenth of the area";
const ALL: &[Invariant] = Invariant::ALL;

const ROWS: &[Row] = {
    use Target::{Faster, Slower};
    &[
        row("play-2000", "brush lists with isomesh", Faster(50.0), replays::against_lists),
        row("play-20000", DENSE, Faster(2.0), replays::play_against_dense),
        row("town", DENSE, Faster(2.0), replays::town_against_dense),
        row("mesh", "fast-surface-nets", Faster(3.0), stages::mesh),
        row("cubes", "binary-greedy-meshing", Faster(1.0), cubes::against_binary_greedy),
        row("cubes-occlusion", "block-mesh without occlusion", Faster(5.0), cubes::against_block_mesh),
        row("queue", "isomesh", Faster(100.0), stages::queue),
        row("tree-insert", TREES, Faster(1.0), trees::insert),
        row("tree-move", TREES, Faster(1.0), trees::shift),
        row("tree-box", TREES, Faster(1.0), trees::overlap),
        row("tree-ray", TREES, Faster(1.0), trees::nearest),
        row("cull", SCAN, Faster(1.0), culls::against_scan),
        row("cull-large", SCAN, Faster(5.0), culls::large_against_scan),
        row("cull-gizmo", "gizmo-renderer's RenderAabbTree", Faster(2.0), culls::against_gizmo),
        row("pipe-whole", IN_PROCESS, Slower(2.0), |options| pipe::against_in_process(options, "whole")),
        row("pipe-mesher", IN_PROCESS, Slower(4.0), |options| pipe::against_in_process(options, "mesher")),
        row("pipe-field", IN_PROCESS, Slower(4.0), |options| pipe::against_in_process(options, "field")),
        row("checks-play", "checks off", Slower(10.0), replays::checks_on_play),
        row("checks-town", "checks off", Slower(10.0), replays::checks_on_town),
        row("checks-cubes", "checks off", Slower(10.0), replays::checks_on_town_as_cubes),
        row("growth", TENTH, Slower(12.0), |options| growth::play(options, &[])),
        row("growth-checked", TENTH, Slower(12.0), |options| growth::play(options, ALL)),
        row("base", TENTH, Slower(12.0), |options| growth::bases(options, &[])),
        row("base-checked", TENTH, Slower(12.0), |options| growth::bases(options, ALL)),
        row("reopen-200", TENTH, Slower(12.0), |options| growth::reopens(options, &[], 200)),
        row("reopen-200-checked", TENTH, Slower(12.0), |options| growth::reopens(options, ALL, 200)),
        row("reopen-20", TENTH, Slower(12.0), |options| growth::reopens(options, &[], 20)),
        row("reopen-20-checked", TENTH, Slower(12.0), |options| growth::reopens(options, ALL, 20)),
        row("hex-ray", AREA, Slower(2.0), |options| growth::hex_rays(options, &[])),
        row("hex-ray-checked", AREA, Slower(2.0), |options| growth::hex_rays(options, ALL)),
        row("two-cores", "one core", Faster(1.8), replays::two_cores),
    ]
};

/// Whether the build may use the widest vectors that this machine has. redig takes those in any build, and its peers
/// do not.
fn is_built_for_this_machine() -> bool {
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    return is_x86_feature_detected!("avx2") == cfg!(target_feature = "avx2")
        && is_x86_feature_detected!("avx512f") == cfg!(target_feature = "avx512f");
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    true
}

pub(crate) fn main() -> ExitCode {
    let options = Options::parse_from(std::env::args_os().skip(1));
    if !options.quick && !is_built_for_this_machine() {
        eprintln!(
            "error: the peers were not built for this machine, which would flatter redig; \
             give cargo `--config peers/native.toml`"
        );
        return ExitCode::from(2);
    }
    let (mut objects, mut status) = (Vec::new(), ExitCode::SUCCESS);
    for row in
        ROWS.iter().filter(|row| options.rows.is_empty() || options.rows.iter().any(|name| name == row.name))
    {
        let (word, goal) = row.target.parts();
        let mut object = json!({"row": row.name, "against": row.against, "measure": word, "target": goal});
        let text = match (row.run)(&options) {
            Ok(race) => {
                let [low, ratio, high] = race.ratios(row.target);
                let verdict = if row.target.is_met(ratio) { "met" } else { "missed" };
                let [ours, theirs] = race.seconds();
                object["verdict"] = verdict.into();
                object["ratio"] = ratio.into();
                object["range"] = json!([low, high]);
                object["seconds"] = json!({"redig": ours, "against": theirs});
                object["work"] = race.work.as_str().into();
                format!(
                    "{ratio:.2}× {word} ({low:.2} to {high:.2}) than {}; target {goal}×, {verdict}\n\
                     {:20}{}: {:.3} ms against {:.3} ms",
                    row.against,
                    "",
                    race.work,
                    ours * 1e3,
                    theirs * 1e3
                )
            }
            Err(problem) => {
                let (verdict, reason) = match problem {
                    race::Problem::Skipped(reason) => ("skipped", reason),
                    race::Problem::Failed(reason) => {
                        status = ExitCode::FAILURE;
                        ("failed", reason)
                    }
                };
                (object["verdict"], object["reason"]) = (verdict.into(), reason.as_str().into());
                format!("{verdict}: {reason}")
            }
        };
        objects.push(object);
        if !options.json && writeln!(io::stdout(), "{:20}{text}", row.name).is_err() {
            break;
        }
    }
    if options.json {
        // A reader that has gone wants no more.
        let _ = writeln!(io::stdout(), "{:#}", serde_json::Value::from(objects));
    }
    status
}
