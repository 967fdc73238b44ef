//! Writing files whole or not at all.

use std::{
    fs::{self, File},
    io::{self, Read, Seek},
    path::{Path, PathBuf},
};

use atomic_write_file::AtomicWriteFile;
use same_file::Handle;

use super::{
    FileError,
    folders::{holds_an_operation, is_named_as_log},
};

pub(crate) fn make_folder(folder: &Path) -> Result<(), FileError> {
    fs::create_dir_all(folder).map_err(|error| FileError::io("create the folder", folder, error))
}

/// A place to which a file can be written.
pub(crate) struct Destination<'a>(&'a Path);

impl<'a> Destination<'a> {
    /// Finds what is wrong with the place before any work is spent on filling it.
    pub(crate) fn new(path: &'a Path, inputs: &[&Path]) -> Result<Self, FileError> {
        // Only files are opened to be compared, since opening a pipe can block.
        let file = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok()).flatten();
        let input = |input: &&Path| if *input == "-" { Handle::stdin().ok() } else { file(input) };
        if file(path).is_some_and(|output| inputs.iter().filter_map(input).any(|input| input == output)) {
            return Err(FileError::unfit(path, "the output would overwrite the input"));
        }
        let place = Self(path);
        if path.is_dir() {
            return Err(place.failed(io::ErrorKind::IsADirectory.into()));
        }
        if place.is_stream() { Ok(place) } else { place.unnamed().map(|_| place) }
    }

    /// For a page or an XML file. With its name forgotten, as in `--html logs/*`, it would take a log's.
    pub(crate) fn for_report(path: &'a Path, inputs: &[&Path]) -> Result<Self, FileError> {
        let place = Self::new(path, inputs)?;
        let refuse =
            |what: &str| Err(FileError::unfit(path, format_args!("the report would overwrite {what}")));
        if is_named_as_log(path) || is_named_as_log(&place.real()) {
            return refuse("a file whose name looks like a log's");
        }
        let first =
            path.is_file().then(|| File::open(path).map(io::BufReader::new).ok()?.bytes().next()?.ok());
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        match first.flatten() {
            None | Some(b'<') => Ok(place),
            Some(_) if holds_an_operation(path) => refuse("a log"),
            Some(_) if ["html", "htm", "xml"].iter().any(|known| extension == *known) => Ok(place),
            Some(_) => refuse("a file that is not a report"),
        }
    }

    /// Whether it is a pipe or a device, which is written into and never replaced.
    pub(crate) fn is_stream(&self) -> bool {
        self.0.metadata().is_ok_and(|found| !found.is_file())
    }

    /// A link stays, and its target is replaced or made.
    fn real(&self) -> PathBuf {
        let target = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
        // As many as a system follows, so that a circle of them ends.
        std::iter::successors(Some(self.0.to_owned()), target).take(40).last().unwrap_or_default()
    }

    pub(crate) fn failed(&self, error: io::Error) -> FileError {
        FileError::io("write", self.0, error)
    }

    /// A file beside it that leaves nothing behind, however the process ends.
    fn unnamed(&self) -> Result<File, FileError> {
        let real = self.real();
        let folder = real.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        tempfile::tempfile_in(folder).map_err(|error| self.failed(error))
    }

    /// A file that is replaced keeps its permissions and its owner.
    fn copy_from(&self, mut content: impl Read) -> io::Result<()> {
        if self.is_stream() {
            return io::copy(&mut content, &mut File::options().write(true).open(self.0)?).map(drop);
        }
        let mut file = AtomicWriteFile::open(self.real())?;
        io::copy(&mut content, file.as_file_mut())?;
        file.commit()
    }

    /// For content that takes long to make.
    pub(crate) fn fill<T, E: From<FileError>>(
        &self,
        fill: impl FnOnce(&File) -> Result<T, E>,
    ) -> Result<T, E> {
        if self.is_stream() {
            return fill(&File::options().write(true).open(self.0).map_err(|error| self.failed(error))?);
        }
        let mut file = self.unnamed()?;
        let filled = fill(&file)?;
        file.rewind().and_then(|()| self.copy_from(file)).map_err(|error| self.failed(error))?;
        Ok(filled)
    }

    pub(crate) fn write(&self, text: &str) -> Result<(), FileError> {
        match self.copy_from(text.as_bytes()) {
            // A reader that has gone wants no more.
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(self.failed(error)),
            _ => Ok(()),
        }
    }
}
