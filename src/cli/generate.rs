//! `redig gen`.

use std::io::{self, BufWriter};

use anyhow::Result;

use super::{Cli, Output, Status, args::GenArgs, files::Target};
use crate::log::{Encoding, Writer};

pub(super) fn run(cli: &Cli, args: &GenArgs, out: &mut Output) -> Result<Status> {
    let engine = cli.subject(&args.engine, None)?();
    let mut log = args.logs.generator().within(engine.declaration()).log(args.seed);
    if let Some(path) = &args.output {
        Target::new(path, &[])?.write(log)?;
    } else {
        let mut writer = Writer::new(BufWriter::new(io::stdout().lock()), Encoding::Text)?;
        out.check(log.try_for_each(|op| writer.write(&op)).and_then(|()| writer.flush()));
    }
    Ok(Status::Held)
}
