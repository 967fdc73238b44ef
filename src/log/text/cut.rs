//! Telling a last record that was cut off from a typing slip, which must not be passed over.

use super::{
    parse,
    source::{CUT_CHARACTER, Source},
    tree,
};
use crate::log::decoded::Lost;

const EXPECT: &str = "expect";

/// What is lost with the unfinished text at the end of a log. `None` if it cannot be the start of one record: it
/// closes, or it has taken in later ones.
pub(super) fn classify(text: &str) -> Option<Lost> {
    let text = text.trim_end_matches(CUT_CHARACTER);
    if text.contains("\n{") {
        return None;
    }
    let mut source = Source::new(text.as_bytes());
    let mut operation: Option<String> = None;
    let mut depth = 0;
    // The line of the last token, and whether that was a `{` which opened it.
    let (mut line, mut opened_line) = (0, false);
    while let Ok(Some(byte)) = source.peek() {
        let is_first_on_line = std::mem::replace(&mut line, source.line) != line;
        let may_name_a_record = std::mem::replace(&mut opened_line, byte == b'{' && is_first_on_line);
        match byte {
            b'{' | b'[' => depth += 1,
            b'}' | b']' if depth == 1 => return None,
            b'}' | b']' => depth -= 1,
            b'"' => {
                let start = source.cursor;
                let Ok(length) = parse::string(&mut source) else {
                    let name = source.text[start + 1..].split('\\').next().unwrap_or_default();
                    // No other operation starts with an `e`.
                    if !name.is_empty() && EXPECT.starts_with(&name.to_ascii_lowercase()) {
                        operation.get_or_insert_with(|| EXPECT.to_owned());
                    }
                    break;
                };
                let name = tree::unquote(&source.text[start..][..length]).ok()?;
                let Some(operation) = &operation else {
                    operation = Some(name.to_ascii_lowercase());
                    continue;
                };
                // `data` and `meta` may have any key, so there only the layout tells.
                let is_opaque = depth > 2 && matches!(&**operation, "custom" | "world");
                let is_expect = name.eq_ignore_ascii_case(EXPECT) && matches!(source.peek(), Ok(Some(b':')));
                if is_expect && (may_name_a_record || !is_opaque) {
                    return None;
                }
                continue;
            }
            _ => {}
        }
        let character = source.rest().chars().next().map_or(1, char::len_utf8);
        source.advance(parse::word_length(source.rest()).max(character));
    }
    Some(if operation.as_deref() == Some(EXPECT) { Lost::Expect } else { Lost::Other })
}
