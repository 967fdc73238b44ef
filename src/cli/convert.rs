//! `redig convert`.

use std::path::Path;

use anyhow::{Result, ensure};

use super::{
    Status,
    args::ReadArgs,
    files::{self, Target},
    warn,
};
use crate::report::shown;

pub(super) fn run(input: &Path, output: &Path, how: &ReadArgs) -> Result<Status> {
    let target = Target::new(output, &[input])?;
    let mut reader = files::open(input, how)?;
    target.fill(|write| reader.by_ref().try_for_each(|record| write(record?.op)))?;
    if let Some(warning) = reader.warning() {
        warn(warning);
    }
    ensure!(
        !reader.cut_an_expect(),
        "{}: written without the log's last `expect`, which is cut off",
        shown(output)
    );
    Ok(Status::Held)
}
