//! One stored snapshot, in insta's format.

use std::{
    env,
    fs::{self, File},
    io::{self, Write},
    path::{self, Path},
};

use super::FORMAT;
use crate::report::{FileError, files::Destination, json::to_json};

const SOURCE: &str = "source: redig";

pub(super) struct Stored {
    /// What is compared.
    pub body: String,
    /// What the replay left unchecked. It stands in the header, so that a choice of checks changes no comparison.
    pub description: Option<String>,
    /// The way to its log from its own folder.
    pub input_file: Option<String>,
}

impl Stored {
    /// The file, if there is one. Git may have changed its line ends, and an editor its last.
    pub(super) fn read(path: &Path) -> Result<Option<Self>, FileError> {
        let bytes = match fs::read(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            read => read.map_err(|error| FileError::io("read", path, error))?,
        };
        let text = String::from_utf8_lossy(&bytes).replace("\r\n", "\n");
        let text = text.trim_start_matches('\u{feff}');
        let parts = text.strip_prefix("---").and_then(|rest| rest.split_once("\n---\n"));
        let (header, body) = parts.map_or(("", text.trim()), |(header, body)| (header, body.trim()));
        let is_foreign = header.lines().any(|line| line.starts_with("source: ") && line != SOURCE);
        match body.lines().next() {
            Some(first) if first != FORMAT && first.starts_with(FORMAT.trim_end_matches('1')) => {
                Err(FileError::unfit(path, "this snapshot has a newer format: use a newer redig"))
            }
            _ if is_foreign && !body.contains(FORMAT) => Err(FileError::unfit(
                path,
                "this is another tool's snapshot: use a separate folder for --dir",
            )),
            _ => {
                let field = |name: &str| {
                    let text = header.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))?;
                    Some(serde_json::from_str(text).unwrap_or_else(|_| text.to_owned()))
                };
                let [description, input_file] = ["description", "input_file"].map(field);
                Ok(Some(Self { body: format!("{body}\n"), description, input_file }))
            }
        }
    }

    /// The file, if it is there and redig wrote it.
    pub(super) fn own(path: &Path) -> Option<Self> {
        Self::read(path).ok()?.filter(|stored| stored.body.starts_with(FORMAT))
    }

    pub(super) fn write(&self, path: &Path) -> Result<(), FileError> {
        let mut header = format!("{SOURCE}\n");
        for (name, text) in [("description", &self.description), ("input_file", &self.input_file)] {
            if let Some(text) = text {
                header += &format!("{name}: {}\n", to_json(text));
            }
        }
        Destination::new(path, &[])?.write(&format!("---\n{header}---\n{}", self.body))
    }
}

pub(super) fn remove(path: &Path) -> Result<(), FileError> {
    match fs::remove_file(path) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(FileError::io("remove", path, error)),
        _ => Ok(()),
    }
}

/// Tells `cargo insta test` that a snapshot is in use. With `--unreferenced`, it deletes all others.
pub(super) fn reference(path: &Path) -> Result<(), FileError> {
    let Some(list) = env::var_os("INSTA_SNAPSHOT_REFERENCES_FILE") else { return Ok(()) };
    let append = || {
        let line = format!("{}\n", path::absolute(path)?.display());
        File::options().append(true).create(true).open(&list)?.write_all(line.as_bytes())
    };
    append().map_err(|error| FileError::io("write", list.as_ref(), error))
}
