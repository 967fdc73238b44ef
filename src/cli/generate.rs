//! `redig gen`.

use std::io::{self, BufWriter};

use super::{Output, Status, args::GenArgs, files::Target};
use crate::log::{Encoding, Writer};

pub(super) fn run(args: &GenArgs, out: &mut Output) -> Result<Status, String> {
    let mut log = args.logs.generator().log(args.seed);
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
