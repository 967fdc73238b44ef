//! A window of lines over the input, which keeps only those of the operation being read.

use std::io::BufRead;

use super::lines::Lines;
use crate::log::{
    MAX_RECORD_BYTES, MAX_VALUES,
    error::{Place, Problem},
};

/// With what a browser leaves in pasted text, and the mark at the start of each file that was joined to another.
const BLANKS: [char; 7] = [' ', '\t', '\n', '\r', '\u{a0}', '\u{200b}', '\u{feff}'];
/// What is read in place of a character that the end of the file cuts.
pub(super) const CUT_CHARACTER: &str = "\u{fffd}";

pub(super) struct Source<R> {
    lines: Lines<R>,
    /// Whole lines. The cursor is always in the last of them.
    pub text: String,
    pub cursor: usize,
    /// Where the last line starts, and its number.
    line_start: usize,
    pub line: u64,
    exhausted: bool,
    pub ends_in_zeros: bool,
    /// Those of the current operation, which the parser counts, and the most that it may have.
    pub values: usize,
    pub max_values: usize,
}

impl Source<&[u8]> {
    /// One line that has been read already, under its reader's own limit.
    pub(super) fn of_line(line: &str) -> Self {
        Self { text: line.trim_end().to_owned(), max_values: usize::MAX, ..Self::new(&[]) }
    }
}

impl<R: BufRead> Source<R> {
    pub(super) fn new(input: R) -> Self {
        Self {
            lines: Lines::new(input),
            text: String::new(),
            cursor: 0,
            line_start: 0,
            line: 0,
            exhausted: false,
            ends_in_zeros: false,
            values: 0,
            max_values: MAX_VALUES,
        }
    }

    /// What is left of the current line.
    pub(super) fn rest(&self) -> &str {
        &self.text[self.cursor..]
    }

    pub(super) fn advance(&mut self, bytes: usize) {
        self.cursor += bytes;
    }

    /// The byte after the last one that is not white space.
    pub(super) fn end(&self) -> usize {
        self.text.trim_end().len()
    }

    /// Whether all input is used up and its last line has no newline, as when its writer was killed.
    pub(super) fn ends_mid_line(&self) -> bool {
        !self.text.ends_with('\n')
            && ["", CUT_CHARACTER].contains(&self.rest())
            && self.text.len() < MAX_RECORD_BYTES
    }

    pub(super) fn forget_earlier_lines(&mut self) {
        self.text.drain(..self.line_start);
        self.cursor -= std::mem::take(&mut self.line_start);
    }

    /// The next byte that is not white space or a comment.
    #[inline]
    pub(super) fn peek(&mut self) -> Result<Option<u8>, Problem> {
        match self.text.as_bytes()[self.cursor..] {
            // Nearly always, and a mesh has millions of values.
            [byte @ (b'+'..=b'.' | b'0'..=b'}'), ..] => Ok(Some(byte)),
            _ => self.skip(false),
        }
    }

    /// As [`peek`](Self::peek), also passing over Markdown fences and forgetting what it passes.
    pub(super) fn peek_between_records(&mut self) -> Result<Option<u8>, Problem> {
        self.skip(true)
    }

    fn skip(&mut self, between_records: bool) -> Result<Option<u8>, Problem> {
        loop {
            let rest = self.rest().trim_start_matches(BLANKS);
            if let Some(mark) = ['`', '~'].into_iter().find(|mark| between_records && is_fence(rest, *mark)) {
                // Only the fence and its language, since chat programs put the log on the same line.
                let after = rest.trim_start_matches(mark).trim_start_matches(' ');
                self.cursor =
                    self.text.len() - after.trim_start_matches(|c: char| c.is_ascii_alphanumeric()).len();
                continue;
            }
            if !rest.is_empty() && !rest.starts_with('#') && !rest.starts_with("//") {
                self.cursor = self.text.len() - rest.len();
                return Ok(self.rest().bytes().next());
            }
            self.cursor = self.text.len();
            if between_records {
                self.forget_earlier_lines();
            }
            if !self.read_line()? {
                return Ok(None);
            }
        }
    }

    fn read_line(&mut self) -> Result<bool, Problem> {
        if self.exhausted {
            return Ok(false);
        }
        let mut bytes = self.lines.next(MAX_RECORD_BYTES + 1).map_err(|error| {
            let problem = Problem::from(error);
            if self.line == 0 { problem } else { problem.at(self.text.len().saturating_sub(1)) }
        })?;
        self.exhausted = !bytes.ends_with(b"\n");
        if bytes.is_empty() {
            return Ok(false);
        }
        // After a crash, a file system fills what never reached the disk with zeros.
        if self.exhausted && bytes.len() <= MAX_RECORD_BYTES {
            self.ends_in_zeros = replace_zeros_with_a_cut(&mut bytes);
        }
        // The line before may belong to the last operation, so it is not counted yet.
        let too_long = self.line_start + bytes.len() > MAX_RECORD_BYTES;
        (self.line_start, self.line) = (self.text.len(), self.line + 1);
        let invalid = std::str::from_utf8(&bytes).err();
        // Each bad byte would take three, and an error shows only the first of them.
        bytes.truncate(invalid.map_or(bytes.len(), |error| error.valid_up_to() + 1024));
        self.text.push_str(&String::from_utf8_lossy(&bytes));
        if too_long {
            return Err(Problem::new(format!(
                "an operation may take {MAX_RECORD_BYTES} bytes, and this one has more"
            ))
            .at(self.line_start));
        }
        match invalid {
            // Without a length, the fault is a character that the end of the file cuts, and the parser
            // reports that.
            Some(error) if error.error_len().is_some() => Err(Problem::new("this is not UTF-8 text")
                .help("a log is JSON Lines in UTF-8, or redig's binary format")
                .at(self.line_start + error.valid_up_to())),
            _ => Ok(true),
        }
    }

    pub(super) fn place(&self, at: usize) -> Place {
        let at = self.text.floor_char_boundary(at);
        let start = self.text[..at].rfind('\n').map_or(0, |newline| newline + 1);
        let later = self.text[start.min(self.line_start)..self.line_start].matches('\n').count();
        let line = self.text[start..].lines().next().unwrap_or("");
        // No editor counts a byte-order mark as a column.
        let shown = line.trim_start_matches('\u{feff}');
        Place::in_line(self.line - later as u64, shown, (at - start).saturating_sub(line.len() - shown.len()))
    }
}

/// Says whether the last line ended in zero bytes.
fn replace_zeros_with_a_cut(line: &mut Vec<u8>) -> bool {
    // An odd number of them is half a character of UTF-16.
    let padded = line.strip_suffix(CUT_CHARACTER.as_bytes()).unwrap_or(line);
    if !padded.ends_with(b"\0") {
        return false;
    }
    line.truncate(padded.iter().rposition(|byte| *byte != 0).map_or(0, |last| last + 1));
    // They may start within a character.
    if let Err(error) = std::str::from_utf8(line)
        && error.error_len().is_none()
    {
        line.truncate(error.valid_up_to());
    }
    line.extend(CUT_CHARACTER.bytes());
    true
}

fn is_fence(text: &str, mark: char) -> bool {
    text.chars().take(3).eq([mark; 3])
}
