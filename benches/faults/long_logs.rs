//! How long `redig shrink` takes over logs of 10,000 operations.

use std::{fs, process::Command};

use redig::{
    fault::Fault,
    generate::{Generator, Profile},
    log::{Op, Reader},
    report,
};

use crate::{
    contenders::{Outcome, REDIG, shows, timed},
    table::median,
};

const OPS: usize = 10_000;
const RUNS: usize = 3;

/// Each fault with operations that show it, where no player goes. A player's own log shows none of these, so the
/// failure cannot come early, and its causes lie thousands of operations apart.
const BURIED: [(&str, &str); 3] = [
    (
        "diff-unload-loses-edits",
        r#"{"block": {"cell": [500, 20, 8], "solid": true}} {"unload": {"min": [500, 20, 8], "max": [500, 20, 8]}}"#,
    ),
    (
        "diff-saturating-sum",
        r#"{"sphere": {"at": [500, 0, 8], "strength": 10000}} {"sphere": {"at": [500, 0, 8], "strength": 10000}}
           {"sphere": {"at": [500, 0, 8], "strength": 10000}} {"sphere": {"at": [500, 0, 8], "strength": 10000}}"#,
    ),
    (
        "hex-ignores-slope",
        r#"{"tile": {"hex": [70, 0], "height": 2, "slope": [0.5, 0]}}
           {"hex_ray": {"from": [492, 30, 280], "dir": [0, -1, 0]}}"#,
    ),
];

/// Faults that the player's own operations show: one at once, and one only when the whole log has been run again.
const PLAIN: [&str; 2] = ["mark-skips-halo", "drain-float-distance"];

fn row(fault: Fault, cause: &str, needles: Vec<Op>) -> Outcome<()> {
    let mut log: Vec<Op> = Generator::new(Profile::Play).ops((OPS - needles.len()) as u64).log(1).collect();
    let step = OPS / needles.len().max(1);
    needles.into_iter().zip(1..).for_each(|(op, nth)| log.insert(nth * step - 1, op));
    let folder = tempfile::tempdir()?;
    let [long, short] = ["long.jsonl", "short.jsonl"].map(|name| folder.path().join(name));
    fs::write(&long, report::log(&log))?;
    let mut command = Command::new(REDIG);
    command.arg("shrink").arg(long).args(["--fault", fault.name(), "-o"]).arg(&short);
    let times = (0..RUNS).map(|_| Ok(timed(&mut command)?.1)).collect::<Outcome<Vec<f64>>>()?;
    if !shows(&short, fault)? {
        return Err(format!("the shrunk log does not show {fault}").into());
    }
    println!(
        "| `{fault}` | {cause} | {:.1} | {} |",
        median(&times),
        fs::read_to_string(short)?.lines().count()
    );
    Ok(())
}

pub fn print() -> Outcome<()> {
    println!("\n| fault | shown by | seconds | lines left |\n|---|---|--:|--:|");
    for fault in PLAIN {
        row(fault.parse()?, "the player's own operations", Vec::new())?;
    }
    for (fault, text) in BURIED {
        let needles =
            Reader::new(text.as_bytes(), fault).map(|record| Ok(record?.op)).collect::<Outcome<Vec<Op>>>()?;
        row(fault.parse()?, &format!("{} operations, spread to the last line", needles.len()), needles)?;
    }
    Ok(())
}
