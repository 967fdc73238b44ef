//! `redig demo`.

use std::fs;

use anyhow::{Context, Result};

use super::{Output, Status, args::DemoArgs, console::StatusLine, files::Target, quote::quoted_path};
use crate::{
    campaign::Campaign,
    fault::Fault,
    log::Reader,
    replay::Replay,
    report::{
        self, count,
        files::{Destination, make_folder},
        page::{Attachment, Reproduction, page},
        shown,
    },
};

/// Far more logs than the hardest fault takes.
const MAX_RUNS: u64 = 100_000;

/// A shrunk log changes one sample, which is hard to see. This one digs a pit beside a chunk border, and loses a wall.
const SCENE: &str = include_str!("demo.jsonl");
const SCENE_FAULT: &str = "mark-skips-neighbour";

/// The page of a log's text, which it offers for download as `name`.
fn page_of(text: &[u8], name: String, fault: Fault) -> Result<String> {
    let log: Vec<_> = Reader::new(text, &name).collect::<Result<_, _>>()?;
    let report = Replay::default().engine(fault.engine()).run_records(&name, &log, &mut |_, _, _| Ok(()))?;
    let mut attachment = Attachment::default();
    attachment.push(text);
    let command = format!("redig replay {name} --fault {fault}");
    let reproduction =
        Reproduction { name, command, until: None, engine: None, is_partial: false, log: attachment };
    Ok(page(&log, &report, fault.engine(), reproduction)?)
}

/// The bug is meant to be there, so finding it is success.
pub(super) fn run(&DemoArgs { fault, out: ref folder }: &DemoArgs, out: &mut Output) -> Result<Status> {
    let [log_path, page_path] =
        ["jsonl", "html"].map(|extension| folder.join(format!("{fault}.{extension}")));
    make_folder(folder)?;
    let (log_file, page_file) = (Target::new(&log_path, &[])?.terse(), Destination::new(&page_path, &[])?);
    out.print(&format!("The {} stage now has the bug {fault}: {}.\n", fault.stage(), fault.summary()));

    let make = move || fault.engine();
    let campaign = Campaign::default().seed(1).runs(MAX_RUNS).engine(make);
    let summary = StatusLine::new("replaying generated logs").during(|| campaign.run());
    let finding =
        summary.findings.first().with_context(|| format!("{MAX_RUNS} logs did not show the bug"))?;
    let (shrunk, name) = (&finding.shrunk, shown(&log_path));
    log_file.write(shrunk.log.iter().cloned())?;
    let (from, to) = (count(finding.ops, "operation"), shrunk.log.len());
    out.print(&format!("Generated log {} shows it, and shrinks from {from} to {to}.\n\n", finding.run));
    out.print(&report::reproducer(shrunk, &name));

    if fault.to_string() == SCENE_FAULT {
        page_file.write(&page_of(SCENE.as_bytes(), "pit.jsonl".to_owned(), fault)?)?;
        out.print("\nThe page shows the same bug with a larger edit: a pit that is missing a wall.");
    } else {
        page_file.write(&page_of(&fs::read(&log_path)?, format!("{fault}.jsonl"), fault)?)?;
    }
    let command = format!("redig replay {} --fault {fault}", quoted_path(&log_path));
    out.print(&format!("\nTo see it, open {}\nTo replay it: {command}\n", shown(&page_path)));
    Ok(Status::Held)
}
