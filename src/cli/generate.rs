//! `redig gen`.

use std::io::{self, BufWriter};

use super::{Cli, Output, Status, args::GenArgs, files::Target};
use crate::log::{Encoding, Writer};

pub(super) fn run(cli: &Cli, args: &GenArgs, out: &mut Output) -> Result<Status, String> {
    let declared = cli.subject(&args.engine, None, &[])?.map(|make| make().declaration().clone());
    let mut log = args.logs.generator().within(&declared.unwrap_or_default()).log(args.seed);
    match &args.output {
        Some(path) => Target::new(path, None)?.write(log.map(Ok))?,
        None => out.check(Writer::new(BufWriter::new(io::stdout().lock()), Encoding::Text).and_then(
            |mut writer| {
                log.try_for_each(|op| writer.write(&op))?;
                writer.flush()
            },
        )),
    }
    Ok(Status::Held)
}
