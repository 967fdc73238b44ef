//! How many logs it takes to find each fault inside a whole engine.

use std::{fs::File, process::Command};

use redig::{
    Campaign,
    fault::Fault,
    log::{Encoding, Op, Writer},
    pipeline::World,
    stage::{Engine, Tolerance},
};

use crate::{
    contenders::{Outcome, REDIG},
    table::median,
};

/// It lists the faults that a whole engine does not show, and names no other in backticks.
const PAGE: &str = include_str!("../../docs/whole-engines.md");
/// These need a mesh of 65,536 vertices, and a palette of 256 materials.
const GREAT_SIZES: [&str; 2] = ["mesh-16-bit-indices", "mesh-8-bit-materials"];

/// What `serve --whole` serves. The same logs fail without the pipe, and sooner.
fn engine(fault: Fault) -> Engine {
    let stages = fault.engine().max_memory(u64::MAX).max_work(u64::MAX);
    let declared = stages.declaration().clone().tolerance(Tolerance::default().distance(0.001));
    Engine::reference().declare(declared).with_whole(move |setup| World::new(&stages, setup.clone()))
}

/// Whether a log fails behind the pipe with the fault, and passes without it.
fn shows(log: &[Op], fault: Fault) -> Outcome<bool> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("log.jsonl");
    let mut writer = Writer::new(File::create(&path)?, Encoding::Text)?;
    log.iter().try_for_each(|op| writer.write(op))?;
    writer.finish()?;
    let status = |flags: &str| {
        let engine = format!("--engine='{REDIG}' serve --whole {flags}");
        Command::new(REDIG).arg("replay").arg(&path).arg(engine).output().map(|output| output.status.code())
    };
    Ok(status(&format!("--fault {fault}"))? == Some(1) && status("")? == Some(0))
}

pub fn print(filter: &str) -> Outcome<()> {
    println!("| fault | logs, for seeds 1 to 5 |\n|---|---|");
    let mut all = Vec::new();
    for fault in
        Fault::all().filter(|fault| fault.name().contains(filter) && !PAGE.contains(&format!("`{fault}`")))
    {
        let runs = if GREAT_SIZES.contains(&fault.name()) { 3000 } else { 300 };
        let mut row = Vec::new();
        for seed in 1..=5 {
            let summary = Campaign::default().engine(move || engine(fault)).seed(seed).runs(runs).run();
            row.push(match summary.findings.first() {
                Some(found) if shows(&found.shrunk.log, fault)? => (found.run + 1) as f64,
                Some(_) => return Err(format!("{fault}, seed {seed}: its finding does not show it").into()),
                None => f64::INFINITY,
            });
        }
        println!("| `{fault}` | {row:?} |");
        all.extend(row);
    }
    let missed = all.iter().filter(|logs| logs.is_infinite()).count();
    println!("\nOf {} campaigns, {missed} missed, and the median took {} logs.", all.len(), median(&all));
    Ok(())
}
