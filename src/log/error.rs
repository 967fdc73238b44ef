//! Errors that point into a log.

use std::{fmt, io};

/// A log could not be read. It displays with the file, the place, the line itself and, where it can, a
/// suggested fix.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReadError(Box<Details>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Details {
    file: String,
    place: Place,
    problem: Problem,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Place {
    File,
    Record(u64),
    /// `excerpt` is the line, or a window of a long one, and `caret` counts its characters before the fault.
    Text {
        line: u64,
        column: usize,
        excerpt: String,
        caret: usize,
    },
}

impl Place {
    /// The place of byte `at` of `text`, which is line `line`.
    pub(super) fn in_line(line: u64, text: &str, at: usize) -> Place {
        const SIDE: usize = 70;
        let (before, after) = text.split_at(text.floor_char_boundary(at));
        let column = before.chars().count();
        let before: String = before.chars().skip(column.saturating_sub(SIDE)).collect();
        let before =
            format!("{}{}", if column > SIDE { "..." } else { "" }, printable(&before.replace('\t', " ")));
        let shown: String = after.chars().take(SIDE).collect();
        let cut = if shown.len() < after.len() { "..." } else { "" };
        let excerpt = format!("{before}{}{cut}", printable(&shown.replace('\t', " ")));
        Place::Text { line, column: column + 1, excerpt, caret: before.chars().count() }
    }
}

impl ReadError {
    pub(super) fn new(file: &str, place: Place, problem: Problem) -> Self {
        Self(Box::new(Details { file: file.to_owned(), place, problem }))
    }

    /// For an error that follows whole records. Without a suggested fix, it says how to get those.
    pub(super) fn after_records(mut self) -> Self {
        let help = "if it cannot be fixed, --salvage reads the log up to this error";
        self.0.problem.help.get_or_insert(help.to_owned());
        self
    }

    /// The line of a text log or the record of a binary one, counting from 1.
    pub fn line(&self) -> Option<u64> {
        match self.0.place {
            Place::File => None,
            Place::Record(line) | Place::Text { line, .. } => Some(line),
        }
    }

    /// The column in a text log, in characters from 1.
    pub fn column(&self) -> Option<usize> {
        if let Place::Text { column, .. } = self.0.place { Some(column) } else { None }
    }

    /// What is wrong, without the place.
    pub fn message(&self) -> &str {
        &self.0.problem.message
    }
}

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (file, message) = (printable(&self.0.file), printable(&self.0.problem.message));
        match &self.0.place {
            Place::File => write!(f, "{file}: {message}")?,
            Place::Record(record) => write!(f, "{file}: record {record}: {message}")?,
            Place::Text { line, column, excerpt, caret } => {
                let gutter = " ".repeat(line.to_string().len());
                writeln!(f, "{file}:{line}:{column}: {message}")?;
                write!(f, " {line} | {excerpt}\n {gutter} | {:caret$}^", "")?;
            }
        }
        self.0.problem.help.iter().try_for_each(|help| write!(f, "\n help: {}", printable(help)))
    }
}

impl std::error::Error for ReadError {}

/// What is wrong, before it has a file and a line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}{}", help.as_ref().map(|help| format!("; {help}")).unwrap_or_default())]
pub(crate) struct Problem {
    pub message: String,
    pub help: Option<String>,
    /// The byte of the text that is at fault.
    pub at: Option<usize>,
    /// The field that is at fault, for those who know no bytes.
    pub field: Option<&'static str>,
    /// The text within that field that is at fault, and how many equal ones come before it.
    pub item: Option<Box<(String, usize)>>,
}

impl Problem {
    pub(super) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), help: None, at: None, field: None, item: None }
    }

    pub(super) fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Keeps a place that is already known, since the innermost is the most exact.
    pub(super) fn at(self, at: usize) -> Self {
        Self { at: self.at.or(Some(at)), ..self }
    }

    pub(super) fn item(self, text: &str, earlier: usize) -> Self {
        Self { item: Some((text.to_owned(), earlier).into()), ..self }
    }

    pub(super) fn field(self, field: &'static str) -> Self {
        Self { field: Some(field), ..self }
    }
}

impl From<io::Error> for Problem {
    fn from(error: io::Error) -> Self {
        error.downcast().unwrap_or_else(|error: io::Error| Problem::new(error.to_string()))
    }
}

/// Whether a terminal would obey it, or reorder text for it.
pub(crate) fn is_obeyed(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Escapes those, so that text from a log stays text.
pub(crate) fn printable(text: &str) -> String {
    text.chars().map(|c| if is_obeyed(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

/// The nearest of `known` to a misspelt `name`, or else all of them.
pub(crate) fn suggest(name: &str, known: &[&str]) -> String {
    let name: String = name.to_lowercase().chars().take(64).collect();
    let close = |candidate: &&&str| {
        let typos = strsim::damerau_levenshtein(&name, candidate);
        typos <= candidate.len().div_ceil(3)
            || (name.len() >= 3 && (candidate.starts_with(&name) || name.starts_with(**candidate)))
    };
    match known.iter().filter(close).min_by_key(|candidate| strsim::damerau_levenshtein(&name, candidate)) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None if known.is_empty() => "it takes none".to_owned(),
        None => format!("the choices are {}", known.join(", ")),
    }
}

/// At most `width` bytes of a text, and dots if it had more.
pub(crate) fn clipped(text: &str, width: usize) -> String {
    let dots = if text.len() > width { "..." } else { "" };
    format!("{}{dots}", &text[..text.floor_char_boundary(width)])
}

/// The first few items with commas between, and how many more there are.
pub(crate) fn listed(items: impl IntoIterator<Item = impl fmt::Display>, most: usize) -> String {
    let mut items = items.into_iter();
    let shown = Vec::from_iter(items.by_ref().take(most).map(|item| item.to_string())).join(", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
