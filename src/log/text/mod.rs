//! The text encoding. As its reader, serde_json would lose a position's digits and refuse a bare `NaN`, so a small
//! parser keeps each value's text and place, and serde is fed from that.

mod cut;
mod deserialize;
mod lines;
mod number;
mod parse;
mod print;
mod source;
mod spaced;
mod tree;

use std::io::BufRead;

pub(super) use print::line;
use serde::Deserialize;

use self::{
    deserialize::Value,
    source::Source,
    tree::{Kind, Node, Token},
};
use super::{
    FORMAT, MAX_VALUES, Op,
    decoded::{Decoded, Lost},
    error::{Place, Problem},
    world::unknown_format,
};

pub(super) struct Decoder<R> {
    source: Source<R>,
    /// Whether the log is one JSON array, whose bracket is still open.
    in_array: bool,
    started: bool,
    /// The newest operation, for errors that are found after parsing.
    last: Option<Vec<Token>>,
}

impl<R: BufRead> Decoder<R> {
    pub(super) fn new(input: R) -> Self {
        Self { source: Source::new(input), in_array: false, started: false, last: None }
    }

    pub(super) fn next(&mut self) -> Result<Decoded, Problem> {
        self.decode().map_err(|problem| match problem.at.and_then(|at| self.source.text.as_bytes().get(at)) {
            Some(0) => {
                problem.help("text with zero bytes may be UTF-16 with no byte-order mark: save it as UTF-8")
            }
            _ => problem,
        })
    }

    fn decode(&mut self) -> Result<Decoded, Problem> {
        self.last = None;
        loop {
            self.source.forget_earlier_lines();
            match self.source.peek_between_records()? {
                Some(b'[') if !self.started => self.in_array = true,
                Some(b']') if self.in_array => self.in_array = false,
                Some(b',') if self.started => {}
                Some(b'{' | b'"') => break,
                Some(_) if self.source.rest() == source::CUT_CHARACTER => break,
                Some(_) => {
                    return Err(Problem::new(
                        "this is not an operation: a log line looks like {\"probe\": {\"cell\": [0, 0, 0]}}",
                    )
                    .help("to keep this text as a comment, put `#` before it")
                    .at(self.source.cursor));
                }
                None if self.in_array => return Ok(self.cut_at_end("the list of operations is never closed")),
                // They fell in a comment.
                None if self.source.ends_in_zeros => return Ok(self.cut_at_end("the rest is zero bytes")),
                None => return Ok(Decoded::End),
            }
            self.started = true;
            self.source.advance(1);
        }
        self.started = true;
        self.source.forget_earlier_lines();
        let (line, start) = (self.source.line, self.source.cursor);
        let tokens = match parse::tokens(&mut self.source, 0) {
            Ok(tokens) => self.last.insert(tokens),
            Err(problem) if self.source.ends_mid_line() => {
                return match cut::classify(&self.source.text[start..]) {
                    Some(lost) => Ok(Decoded::CutOff(problem, lost)),
                    None => Err(problem),
                };
            }
            Err(problem) => return Err(problem),
        };
        let node = Node::new(&self.source.text, tokens);
        refuse_newer_format(node)?;
        Ok(Decoded::Op(line, Op::deserialize(Value::new(node))?))
    }

    /// A cut between two records, placed at the end of the last line that was read.
    pub(super) fn cut_at_end(&self, message: &str) -> Decoded {
        let problem = Problem::new(message);
        Decoded::CutOff(
            if self.source.line == 0 { problem } else { problem.at(self.source.end()) },
            Lost::Other,
        )
    }

    pub(super) fn place(&self, problem: &Problem) -> Place {
        let last = self.last.as_ref().map(|tokens| Node::new(&self.source.text, tokens));
        let node = last.map(|op| problem.field.and_then(|name| field(op, name)).unwrap_or(op));
        let item =
            |node: Node<'_>| problem.item.as_deref().and_then(|(text, earlier)| node.find(text, *earlier));
        let in_last = node.map(|node| item(node).unwrap_or(node.start()));
        problem.at.or(in_last).map_or(Place::File, |at| self.source.place(at))
    }
}

/// The value of an operation's field.
fn field<'a>(op: Node<'a>, name: &str) -> Option<Node<'a>> {
    let Kind::Object(mut ops) = op.kind() else { return None };
    let Kind::Object(mut fields) = ops.next()?.value.kind() else { return None };
    fields.find(|member| member.key.eq_ignore_ascii_case(name)).map(|member| member.value)
}

/// A newer log may have fields that this version lacks. The version is the cause, so it is named first.
fn refuse_newer_format(op: Node<'_>) -> Result<(), Problem> {
    let Kind::Object(mut ops) = op.kind() else { return Ok(()) };
    if ops.any(|op| op.key.eq_ignore_ascii_case("world"))
        && let Some(node) = field(op, "format")
    {
        let format = u32::deserialize(Value::new(node))?;
        if format > FORMAT {
            return Err(Problem::new(unknown_format(format)).at(node.start()));
        }
    }
    Ok(())
}

/// Fails if a line that was written holds more values than a reader takes.
pub(super) fn check_value_count(line: &[u8]) -> Result<(), Problem> {
    // Each value takes at least a byte.
    if line.len() <= MAX_VALUES { Ok(()) } else { parse::tokens(&mut Source::new(line), 0).map(drop) }
}

/// One JSON value as strict JSON on one line.
pub(super) fn compact(text: &str) -> Option<String> {
    let mut source = Source::new(text.as_bytes());
    // The value will lie inside an operation and its fields.
    let tokens = parse::tokens(&mut source, 2).ok()?;
    let compact = Node::new(&source.text, &tokens).compact();
    source.peek().ok()?.is_none().then_some(compact)
}

/// A line of the protocol, with numbers in any spelling that a log may have.
pub(crate) fn decode<T: serde::de::DeserializeOwned>(line: &[u8]) -> Result<T, Problem> {
    let mut source = Source::of_line(str::from_utf8(line).map_err(|_| Problem::new("it is not UTF-8"))?);
    let tokens = parse::tokens(&mut source, 0)?;
    if source.peek()?.is_some() {
        return Err(Problem::new("more text follows it"));
    }
    T::deserialize(Value::new(Node::new(&source.text, &tokens)))
}
