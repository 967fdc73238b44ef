//! Hides the sender's folders in the text that a page shows.

use std::env;

/// What stands for the folders of a path.
const HIDDEN: &str = "…/";
const SEPARATORS: [char; 2] = ['/', '\\'];
const QUOTES: [char; 3] = ['\'', '"', '`'];

/// The text with each path cut down to its last name, unless it plainly stays in the current folder.
pub(crate) fn without_folders(text: &str) -> String {
    // These two are known, so they are found even where a space would seem to end the path.
    let known = [env::current_dir().ok(), env::home_dir()].into_iter().flatten();
    let known = known.map(|folder| folder.display().to_string()).filter(|folder| folder.contains(' '));
    let text = known.fold(text.to_owned(), |text, folder| text.replace(&folder, &folder.replace(' ', "_")));
    let user = env::home_dir().and_then(|home| Some(home.file_name()?.to_string_lossy().replace(' ', "_")));
    shorten(&text, user.as_deref())
}

fn shorten(text: &str, user: Option<&str>) -> String {
    let mut shortened = String::new();
    let mut rest = text;
    while let Some(next) = rest.chars().next() {
        let word = rest.split(ends_word).next().unwrap_or_default();
        let length = if names_folders(word) {
            let path = &rest[..path_length(rest, shortened.chars().next_back())];
            // What comes before the path, such as `-I`, is kept.
            let start = path.find(['/', '\\', '~']).unwrap_or(0);
            shortened += path[..start].trim_end_matches('.');
            shortened += HIDDEN;
            shortened += last_name(path, user);
            path.len()
        } else {
            let length = word.len().max(next.len_utf8());
            shortened += &rest[..length];
            length
        };
        rest = &rest[length..];
    }
    shortened
}

fn ends_word(next: char) -> bool {
    next.is_whitespace() || QUOTES.contains(&next) || "=<>".contains(next)
}

/// Anything may stand before a path, so every word with folders in it counts, unless it is plainly relative.
fn names_folders(word: &str) -> bool {
    let is_plain = |name: &str| {
        let is_in_name = |next: char| next.is_alphanumeric() || "._-".contains(next);
        !["", ".."].contains(&name) && !name.starts_with('-') && name.chars().all(is_in_name)
    };
    let separator = if word.contains('/') { '/' } else { '\\' };
    // With one separator, it is more often a fraction, an escape or a closing tag.
    let is_path = word.matches(SEPARATORS).count() > 1 || word.starts_with(['~', '.']);
    is_path && !word.rsplit(separator).skip(1).all(is_plain)
}

/// Nothing for a home folder, which has its user's name.
fn last_name<'a>(path: &'a str, user: Option<&str>) -> &'a str {
    let mut names = path.rsplit(SEPARATORS).filter(|name| !name.is_empty());
    let (name, folder) = (names.next().unwrap_or_default(), names.next().unwrap_or_default());
    let is_home = ["home", "users"].iter().any(|homes| folder.eq_ignore_ascii_case(homes))
        || name.starts_with('~')
        || user == Some(name.trim_end_matches(|last: char| !last.is_alphanumeric()));
    if is_home { "" } else { name }
}

/// A quoted path ends at its closing quote, and any other at a space that is not escaped.
fn path_length(text: &str, before: Option<char>) -> usize {
    let line = text.lines().next().unwrap_or_default();
    let quoted = before.filter(|before| QUOTES.contains(before)).and_then(|quote| line.find(quote));
    let ends = |(at, next): &(usize, char)| {
        (next.is_whitespace() && !line[..*at].ends_with('\\')) || QUOTES.contains(next)
    };
    quoted.or_else(|| line.char_indices().find(ends).map(|(at, _)| at)).unwrap_or(line.len())
}
