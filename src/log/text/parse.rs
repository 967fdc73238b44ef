//! JSON text to tokens that remember where each value stood.

use std::io::BufRead;

use super::{
    number,
    source::Source,
    tree::{self, Members, Token},
};
use crate::log::{MAX_VALUES, clipped, error::Problem};

const MAX_DEPTH: usize = 64;

/// The tokens of the next value, which lies inside `depth` lists and objects.
pub(super) fn tokens<R: BufRead>(source: &mut Source<R>, depth: usize) -> Result<Vec<Token>, Problem> {
    // Most operations fit.
    let mut tokens = Vec::with_capacity(32);
    source.values = 0;
    value(source, &mut tokens, depth).map(|()| tokens)
}

fn value<R: BufRead>(source: &mut Source<R>, tokens: &mut Vec<Token>, depth: usize) -> Result<(), Problem> {
    let first = source.peek()?;
    let start = source.cursor;
    source.values += 1;
    if source.values > source.max_values {
        let message = format!("an operation may hold {MAX_VALUES} values, and this one has more");
        return Err(Problem::new(message).at(start));
    }
    let own = tokens.len();
    tokens.push(Token::new(start, 0));
    let length = match first {
        Some(b'{' | b'[') if depth >= MAX_DEPTH => {
            return Err(Problem::new(format!("values nest more than {MAX_DEPTH} deep")).at(start));
        }
        Some(b'{') => {
            items(source, b'}', |source| member(source, tokens, depth + 1))?;
            refuse_duplicates(Members::new(&source.text, &tokens[own + 1..]))?;
            tokens.len() - own
        }
        Some(b'[') => {
            items(source, b']', |source| value(source, tokens, depth + 1))?;
            tokens.len() - own
        }
        Some(b'"') => string(source)?,
        _ if let Some(length) = decimal_length(source.rest().as_bytes()) => {
            source.advance(length);
            length
        }
        _ => word(source)?,
    };
    tokens[own] = Token::new(start, length);
    Ok(())
}

fn member<R: BufRead>(source: &mut Source<R>, tokens: &mut Vec<Token>, depth: usize) -> Result<(), Problem> {
    match source.peek()? {
        Some(b'"') => {}
        Some(b'0'..=b'9') => {
            return Err(expected(source, "a field name").help("is this a decimal comma? Write 2.5, not 2,5"));
        }
        _ => return Err(expected(source, "a field name in double quotes")),
    }
    tokens.push(Token::new(source.cursor, string(source)?));
    if source.peek()? != Some(b':') {
        return Err(expected(source, "`:`"));
    }
    source.advance(1);
    value(source, tokens, depth)
}

fn refuse_duplicates(members: Members<'_>) -> Result<(), Problem> {
    // Sorted, since a set of millions of keys takes more memory.
    let mut keys = Vec::from_iter(members.map(|member| (member.key, member.start)));
    keys.sort_unstable();
    let repeats = keys.windows(2).filter(|pair| pair[0].0 == pair[1].0).map(|pair| &pair[1]);
    match repeats.min_by_key(|(_, start)| start) {
        Some((key, start)) => Err(duplicate(key, *start)),
        None => Ok(()),
    }
}

pub(super) fn duplicate(key: &str, start: usize) -> Problem {
    Problem::new(format!("duplicate key `{}`", brief(key))).help("keep one of the two").at(start)
}

/// What stands between the bracket at the cursor and `close`, with commas between.
fn items<R: BufRead>(
    source: &mut Source<R>,
    close: u8,
    mut item: impl FnMut(&mut Source<R>) -> Result<(), Problem>,
) -> Result<(), Problem> {
    source.advance(1);
    while source.peek()? != Some(close) {
        item(source)?;
        let (item_end, item_line) = (source.cursor, source.line);
        match source.peek()? {
            Some(b',') => source.advance(1),
            Some(byte) if byte == close => {}
            // The fault is at the end of this line, not at the start of the next operation.
            Some(b'{') if source.line > item_line => {
                return Err(Problem::new(format!("a `{}` is missing", char::from(close))).at(item_end));
            }
            _ => return Err(expected(source, &format!("`,` or `{}`", char::from(close)))),
        }
    }
    source.advance(1);
    Ok(())
}

/// Passes a string, and gives its length with its quotes.
pub(super) fn string<R: BufRead>(source: &mut Source<R>) -> Result<usize, Problem> {
    let (start, rest) = (source.cursor, source.rest());
    let inner = &rest.as_bytes()[1..];
    let is_escaped =
        |quote: usize| inner[..quote].iter().rev().take_while(|byte| **byte == b'\\').count() % 2 == 1;
    let closing = memchr::memchr_iter(b'"', inner).find(|quote| !is_escaped(*quote));
    let Some(closing) = closing else {
        source.advance(rest.len());
        return Err(Problem::new("the string is never closed").at(start));
    };
    tree::unquote(&rest[..closing + 2]).map_err(|error| {
        Problem::new("the string holds a bad escape or a control character")
            .help("write a backslash as \\\\ and a tab as \\t")
            .at(start + error.column().saturating_sub(1))
    })?;
    source.advance(closing + 2);
    Ok(closing + 2)
}

pub(super) fn word_length(text: &str) -> usize {
    let in_word = |c: char| {
        c.is_ascii_alphanumeric() || matches!(c, '+' | '-' | '.' | '(' | ')' | '#' | '_' | '\u{221e}')
    };
    text.find(|c| !in_word(c)).unwrap_or(text.len())
}

/// The length of a plain decimal in a list. A mesh has millions, and they need no trial parse.
fn decimal_length(text: &[u8]) -> Option<usize> {
    let digits = |from: usize| from + text[from..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    let sign = usize::from(text.starts_with(b"-"));
    let point = digits(sign);
    let end = if text.get(point) == Some(&b'.') { digits(point + 1) } else { point };
    (point > sign && matches!(text.get(end), Some(b',' | b']'))).then_some(end)
}

/// Passes a number or a keyword, and gives its length.
fn word<R: BufRead>(source: &mut Source<R>) -> Result<usize, Problem> {
    let (start, rest) = (source.cursor, source.rest());
    let length = word_length(rest);
    let word = &rest[..length];
    let checked = match word {
        "" => return Err(expected(source, "a value")),
        _ if tree::keyword(word).is_some() || number::float(word).is_some() => Ok(length),
        "None" => Err(Problem::new("expected a JSON value, found `None`")
            .help("write null, as `json.dumps` does")
            .at(start)),
        _ => Err(Problem::new(format!("expected a JSON value, found `{}`", brief(word))).at(start)),
    };
    source.advance(length);
    checked
}

fn expected<R: BufRead>(source: &Source<R>, wanted: &str) -> Problem {
    let Some(found) = source.rest().chars().next() else {
        let input = if source.line == 0 { "line" } else { "file" };
        return Problem::new(format!("expected {wanted}, but the {input} ends")).at(source.end());
    };
    let problem =
        Problem::new(format!("expected {wanted}, found `{}`", found.escape_debug())).at(source.cursor);
    if "'\u{2018}\u{201c}\u{201d}".contains(found) {
        problem.help("JSON takes plain double quotes")
    } else {
        problem
    }
}

/// Enough of some text to recognise it in a message.
pub(super) fn brief(text: &str) -> String {
    clipped(text, 48)
}
