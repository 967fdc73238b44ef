//! `redig convert`.

use std::{
    fs::File,
    io::{self, BufWriter},
    path::Path,
};

use super::{
    inputs::{self, shown},
    warn,
};
use crate::log::Writer;

/// The output appears whole or not at all, and never in place of the input.
pub(super) fn run(input: &Path, output: &Path) -> Result<(), String> {
    let encoding = inputs::encoding(output)
        .ok_or_else(|| format!("{}: the output's name must end in .jsonl or .redig", shown(output)))?;
    if input.canonicalize().is_ok_and(|input| output.canonicalize().is_ok_and(|output| input == output)) {
        return Err(format!("{}: the output would replace the input", shown(output)));
    }
    let mut reader = inputs::open(input).map_err(|error| error.to_string())?;
    let failed = |error: io::Error| format!("cannot write {}: {error}", shown(output));
    let folder = output.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // Created as any file is, so that it gets the user's usual permissions.
    let file = tempfile::Builder::new()
        .prefix(".redig")
        .make_in(folder, |path| File::create_new(path))
        .map_err(failed)?;

    let mut writer = Writer::new(BufWriter::new(file.as_file()), encoding).map_err(failed)?;
    for record in &mut reader {
        writer.write(&record.map_err(|error| error.to_string())?.op).map_err(failed)?;
    }
    writer.finish().and_then(|_| file.as_file().sync_all()).map_err(failed)?;
    file.persist(output).map_err(|error| failed(error.error))?;
    reader
        .cut_off()
        .into_iter()
        .for_each(|cut| warn(format_args!("the last record is cut off, and was left out: {cut}")));
    Ok(())
}
