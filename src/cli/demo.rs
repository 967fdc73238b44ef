//! `redig demo`.

use anyhow::{Context, Result};

use super::{Output, Status, args::DemoArgs, console::StatusLine, files::Target, quote::quoted_path};
use crate::{
    campaign::Campaign,
    log::Record,
    replay::Replay,
    report::{
        self, count,
        files::{Destination, make_folder},
        page::page,
        shown,
    },
};

/// Far more logs than the hardest fault takes.
const MAX_RUNS: u64 = 100_000;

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

    let log: Vec<Record> = (1..).zip(shrunk.log.clone()).map(|(line, op)| Record { line, op }).collect();
    let command = format!("redig replay {} --fault {fault}", quoted_path(&log_path));
    let report = Replay::default().engine(make()).run_records(&name, &log, &mut |_, _, _| Ok(()))?;
    page_file.write(&page(&log, &report, make(), &command)?)?;
    out.print(&format!("\nTo see it, open {}\nTo replay it: {command}\n", shown(&page_path)));
    Ok(Status::Held)
}
