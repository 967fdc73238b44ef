//! A parsed value, kept as places in its text. A token takes 8 bytes, so memory stays near the size of the line.

use std::borrow::Cow;

use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use super::spaced::Spaced;
use crate::space::cast;

/// A value or a key. The tokens of a list's or an object's contents follow its own.
#[derive(Clone, Copy)]
pub(super) struct Token {
    start: u32,
    /// In tokens for a list or an object, its own included, and otherwise in bytes.
    length: u32,
}

impl Token {
    pub(super) fn new(start: usize, length: usize) -> Self {
        Self { start: cast::place(start), length: cast::place(length) }
    }
}

/// One value of text that the parser has accepted.
#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    text: &'a str,
    tokens: &'a [Token],
}

pub(super) enum Kind<'a> {
    Null,
    Bool(bool),
    Number(&'a str),
    Text(Cow<'a, str>),
    List(Items<'a>),
    Object(Members<'a>),
}

impl<'a> Node<'a> {
    pub(super) const EMPTY_OBJECT: Node<'static> =
        Node { text: "{}", tokens: &[Token { start: 0, length: 1 }] };

    /// `tokens` are those of one whole value in `text`.
    pub(super) fn new(text: &'a str, tokens: &'a [Token]) -> Self {
        Self { text, tokens }
    }

    #[inline]
    pub(super) fn start(self) -> usize {
        cast::index(self.tokens[0].start)
    }

    /// This and the next two are quicker than `kind`, for lists of millions of numbers.
    #[inline]
    pub(super) fn items(self) -> Option<Items<'a>> {
        (self.first() == b'[').then(|| Items { text: self.text, tokens: &self.tokens[1..] })
    }

    /// The text of a number that starts with a digit or a minus sign.
    #[inline]
    pub(super) fn digits(self) -> Option<&'a str> {
        matches!(self.first(), b'0'..=b'9' | b'-').then(|| self.spelling())
    }

    #[inline]
    pub(super) fn is_null(self) -> bool {
        self.first().eq_ignore_ascii_case(&b'n') && self.spelling().eq_ignore_ascii_case("null")
    }

    #[inline]
    fn first(self) -> u8 {
        self.text.as_bytes()[self.start()]
    }

    pub(super) fn kind(self) -> Kind<'a> {
        let contents = Items { text: self.text, tokens: &self.tokens[1..] };
        match self.first() {
            b'[' => Kind::List(contents),
            b'{' => Kind::Object(Members(contents)),
            b'"' => Kind::Text(self.string()),
            b'0'..=b'9' | b'-' => Kind::Number(self.spelling()),
            _ => keyword(self.spelling()).unwrap_or(Kind::Number(self.spelling())),
        }
    }

    /// Where a string that it holds at any depth starts, past so many equal ones.
    pub(super) fn find(self, text: &str, earlier: usize) -> Option<usize> {
        let all = (0..self.tokens.len()).map(|at| Self { tokens: &self.tokens[at..], ..self });
        let is_string = |node: &Self| node.first() == b'"';
        all.filter(is_string).filter(|node| node.string() == text).nth(earlier).map(Self::start)
    }

    /// The text of what is neither a list nor an object.
    #[inline]
    fn spelling(self) -> &'a str {
        &self.text[self.start()..][..cast::index(self.tokens[0].length)]
    }

    fn string(self) -> Cow<'a, str> {
        unquote(self.spelling()).expect("the parser has accepted this string")
    }

    /// Strict JSON on one line.
    pub(super) fn compact(self) -> String {
        let mut json = Spaced { terse: false, tight: false }.print(&self).expect("memory takes any write");
        json.shrink_to_fit();
        String::from_utf8(json).expect("JSON is UTF-8")
    }
}

/// Numbers keep their digits. Those that JSON cannot hold become strings.
impl Serialize for Node<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.kind() {
            Kind::Null => serializer.serialize_unit(),
            Kind::Bool(value) => serializer.serialize_bool(value),
            Kind::Number(digits) if let Ok(number) = serde_json::from_str::<&RawValue>(digits) => {
                number.serialize(serializer)
            }
            Kind::Number(other) => serializer.serialize_str(other),
            Kind::Text(text) => serializer.serialize_str(&text),
            Kind::List(items) => serializer.collect_seq(items),
            Kind::Object(members) => serializer.collect_map(members.map(|member| (member.key, member.value))),
        }
    }
}

/// `true`, `false` or `null`, in any letter case.
pub(super) fn keyword(word: &str) -> Option<Kind<'static>> {
    match word {
        _ if word.eq_ignore_ascii_case("true") => Some(Kind::Bool(true)),
        _ if word.eq_ignore_ascii_case("false") => Some(Kind::Bool(false)),
        _ if word.eq_ignore_ascii_case("null") => Some(Kind::Null),
        _ => None,
    }
}

/// What a string with its quotes stands for.
pub(super) fn unquote(quoted: &str) -> serde_json::Result<Cow<'_, str>> {
    // With no early exit, it is vectorised. A packed list is a long string.
    if quoted.bytes().fold(false, |any, byte| any | (byte == b'\\') | (byte < b' ')) {
        serde_json::from_str(quoted).map(Cow::Owned)
    } else {
        Ok(Cow::Borrowed(&quoted[1..quoted.len() - 1]))
    }
}

#[derive(Clone)]
pub(super) struct Items<'a> {
    text: &'a str,
    tokens: &'a [Token],
}

impl<'a> Iterator for Items<'a> {
    type Item = Node<'a>;

    #[inline]
    fn next(&mut self) -> Option<Node<'a>> {
        let first = self.tokens.first()?;
        let has_contents = matches!(self.text.as_bytes()[cast::index(first.start)], b'[' | b'{');
        let (item, rest) = self.tokens.split_at(if has_contents { cast::index(first.length) } else { 1 });
        self.tokens = rest;
        Some(Node::new(self.text, item))
    }
}

pub(super) struct Member<'a> {
    pub key: Cow<'a, str>,
    /// That of the key.
    pub start: usize,
    pub value: Node<'a>,
}

#[derive(Clone)]
pub(super) struct Members<'a>(Items<'a>);

impl<'a> Members<'a> {
    /// `tokens` are those of keys and values in turn.
    pub(super) fn new(text: &'a str, tokens: &'a [Token]) -> Self {
        Self(Items { text, tokens })
    }
}

impl<'a> Iterator for Members<'a> {
    type Item = Member<'a>;

    fn next(&mut self) -> Option<Member<'a>> {
        let key = self.0.next()?;
        Some(Member { key: key.string(), start: key.start(), value: self.0.next()? })
    }
}
