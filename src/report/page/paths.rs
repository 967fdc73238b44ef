//! Hides the sender's folders in the text that a page shows.

use std::env;

/// What stands for the folders of a path.
const HIDDEN: &str = "…/";
const SEPARATORS: [char; 2] = ['/', '\\'];

/// The text with each path that leaves the current folder cut down to its last name.
pub(crate) fn without_folders(text: &str) -> String {
    // These two are known, so they are found even where a space would seem to end the path.
    let known = [env::current_dir().ok(), env::home_dir()].into_iter().flatten();
    let known = known.map(|folder| folder.display().to_string()).filter(|folder| folder.contains(' '));
    shorten(&known.fold(text.to_owned(), |text, folder| text.replace(&folder, &folder.replace(' ', "_"))))
}

fn shorten(text: &str) -> String {
    let mut shortened = String::new();
    let mut rest = text;
    while let Some(next) = rest.chars().next() {
        let before = shortened.chars().next_back();
        let is_word_start =
            before.is_none_or(|before| before.is_whitespace() || "'\"`=:,;([{".contains(before));
        if is_word_start && starts_path(rest) {
            let (path, after) = rest.split_at(path_length(rest, before));
            shortened += HIDDEN;
            shortened += path.trim_end_matches(SEPARATORS).rsplit(SEPARATORS).next().unwrap_or_default();
            rest = after;
        } else {
            shortened.push(next);
            rest = &rest[next.len_utf8()..];
        }
    }
    shortened
}

fn starts_path(text: &str) -> bool {
    match text.as_bytes() {
        [b'/', next, ..] => !next.is_ascii_whitespace(),
        [b'~', b'/', ..] | [b'.', b'.', b'/' | b'\\', ..] | [b'\\', b'\\', ..] => true,
        [drive, b':', b'/' | b'\\', ..] => drive.is_ascii_alphabetic(),
        _ => false,
    }
}

/// A quoted path ends at its closing quote, and any other at a space that is not escaped.
fn path_length(text: &str, before: Option<char>) -> usize {
    let line = text.lines().next().unwrap_or_default();
    let quoted = before.filter(|before| "'\"`".contains(*before)).and_then(|quote| line.find(quote));
    let ends = |(at, next): &(usize, char)| {
        (next.is_whitespace() && !line[..*at].ends_with('\\')) || "'\"`;".contains(*next)
    };
    quoted.or_else(|| line.char_indices().find(ends).map(|(at, _)| at)).unwrap_or(line.len())
}
