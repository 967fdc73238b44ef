//! Reading a log as a stream, in whichever encoding it has.

#![expect(clippy::wildcard_enum_match_arm, reason = "over states")]

use std::{
    cell::Cell,
    fs::File,
    io::{BufRead, BufReader},
    path::Path,
    rc::Rc,
};

#[cfg(feature = "replay")]
use super::unpack;
use super::{
    Op, ReadError, binary,
    decoded::{Decoded, Lost},
    error::{Place, Problem},
    input::{Input, Packing, peek},
    sequence::Sequence,
    text,
};

/// An operation, and where it stands in its log.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Record {
    /// The line of a text log or the record of a binary one, counting from 1.
    pub line: u64,
    /// The operation.
    pub op: Op,
}

enum State<'a> {
    Unread(Input<'a>),
    Text(text::Decoder<Input<'a>>),
    Binary(binary::Decoder<Input<'a>>),
    Done,
}

/// An iterator over a log's records. It tells the encoding by content, and ends after the first error. With the
/// `replay` feature, it reads gzip and UTF-16 too.
///
/// ```
/// use redig::log::Reader;
///
/// let error = Reader::new(&br#"{"spere": {"at": [0, 0, 0]}}"#[..], "dig.jsonl").next().unwrap().unwrap_err();
/// assert!(error.to_string().starts_with("dig.jsonl:1:2: unknown operation `spere`"));
/// assert!(error.to_string().ends_with("did you mean `sphere`?"));
/// ```
pub struct Reader<'a> {
    name: String,
    state: State<'a>,
    sequence: Sequence,
    any_record: bool,
    cut_off: Option<(ReadError, Lost)>,
    packing: Rc<Cell<Packing>>,
    reached_end: bool,
    salvages: bool,
    damage: Option<ReadError>,
}

impl<'a> Reader<'a> {
    /// Reads from `input`, which errors call `name`.
    pub fn new(input: impl BufRead + 'a, name: &str) -> Self {
        Self {
            name: name.to_owned(),
            state: State::Unread(Box::new(input)),
            sequence: Sequence::default(),
            any_record: false,
            cut_off: None,
            packing: Rc::default(),
            reached_end: false,
            salvages: false,
            damage: None,
        }
    }

    /// Whether an error after the first record just ends the log there. [`damage`](Self::damage) then has it.
    #[must_use]
    pub fn salvage(self, salvages: bool) -> Self {
        Self { salvages, ..self }
    }

    /// Reads a file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, ReadError> {
        let name = path.as_ref().display().to_string();
        match File::open(path) {
            Ok(file) => Ok(Self::new(BufReader::new(file), &name)),
            Err(error) => Err(ReadError::new(&name, Place::File, Problem::new(error.to_string()))),
        }
    }

    /// What errors call the input.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// After the last record: the incomplete one that followed it, if the writer died while writing one.
    pub fn cut_off(&self) -> Option<&ReadError> {
        self.cut_off.as_ref().map(|(error, _)| error)
    }

    /// Whether that record is an `expect`, as far as it can be read. The log then claims more than was replayed.
    pub(crate) fn cut_an_expect(&self) -> bool {
        matches!(self.cut_off, Some((_, Lost::Expect)))
    }

    /// After the last record: the error at which a salvaged log was ended.
    pub fn damage(&self) -> Option<&ReadError> {
        self.damage.as_ref()
    }

    /// What to tell the user of either, or of a log that was left before its checksum.
    pub(crate) fn warning(&self) -> Option<String> {
        if let Some(cut) = self.cut_off() {
            let kind = if self.cut_an_expect() { ", though it is an `expect`" } else { "" };
            Some(format!("the last record is cut off, and was skipped{kind}: {cut}"))
        } else if let Some(damage) = self.damage() {
            Some(format!("only the records before this error were salvaged: {damage}"))
        } else {
            let unverified = self.packing.get() != Packing::None && !self.reached_end;
            unverified.then(|| {
                format!(
                    "{}: the gzip checksum was not verified, because the log was not read to its end",
                    super::printable(&self.name)
                )
            })
        }
    }

    fn step(&mut self) -> Result<Option<Record>, Problem> {
        self.state = match std::mem::replace(&mut self.state, State::Done) {
            State::Unread(input) => self.sniff(input)?,
            started => started,
        };
        let step = match &mut self.state {
            State::Text(decoder) => decoder.next()?,
            State::Binary(decoder) => decoder.next()?,
            State::Unread(_) | State::Done => return Ok(None),
        };
        let step = match step {
            Decoded::End if self.packing.get() == Packing::CutOff => {
                let message = "the gzip data ends too soon";
                match &self.state {
                    State::Text(decoder) => decoder.cut_at_end(message),
                    _ => Decoded::CutOff(Problem::new(message), Lost::Other),
                }
            }
            step => step,
        };
        match step {
            Decoded::Op(line, op) => {
                self.sequence.accept(&op)?;
                self.any_record = true;
                return Ok(Some(Record { line, op }));
            }
            Decoded::CutOff(problem, _) if !self.any_record => return Err(problem),
            Decoded::CutOff(problem, lost) => self.cut_off = Some((self.locate(problem), lost)),
            Decoded::End => self.reached_end = true,
        }
        self.state = State::Done;
        if self.any_record { Ok(None) } else { Err(Problem::new("the log is empty: it has no operations")) }
    }

    fn sniff(&self, input: Input<'a>) -> Result<State<'a>, Problem> {
        let (start, input) = peek(input)?;
        #[cfg(feature = "replay")]
        let (start, input) = match start[..] {
            [0x1f, 0x8b, ..] => peek(unpack::gzip(input, self.packing.clone()))?,
            _ => (start, input),
        };
        match start[..] {
            [0x1f, 0x8b, ..] => {
                Err(Problem::new("the log is packed with gzip").help("unpack it with `gunzip`"))
            }
            [0x89] | [0x89, b'R', ..] => binary::Decoder::new(input).map(State::Binary),
            [_, ref rest @ ..] if rest == &binary::MAGIC[1..6] => {
                binary::Decoder::new(input).map(State::Binary)
            }
            _ => {
                #[cfg(feature = "replay")]
                let input = unpack::utf8(input);
                Ok(State::Text(text::Decoder::new(input)))
            }
        }
    }

    fn locate(&self, problem: Problem) -> ReadError {
        let place = match &self.state {
            State::Text(decoder) => decoder.place(&problem),
            State::Binary(decoder) => decoder.place(),
            State::Unread(_) | State::Done => Place::File,
        };
        ReadError::new(&self.name, place, problem)
    }
}

impl Iterator for Reader<'_> {
    type Item = Result<Record, ReadError>;

    fn next(&mut self) -> Option<Self::Item> {
        let next = self.step().map_err(|problem| self.locate(problem));
        if next.is_err() {
            self.state = State::Done;
        }
        match next {
            Err(damage) if self.salvages && self.any_record => {
                self.damage = Some(damage);
                None
            }
            Err(damage) if self.any_record => Some(Err(damage.after_records())),
            next => next.transpose(),
        }
    }
}

#[cfg(all(test, feature = "replay"))]
mod tests {
    use std::io::Write;

    use flate2::{Compression, write::GzEncoder};

    use super::*;
    use crate::log::{Answer, Encoding, Writer};

    const PROBE: &str = "{\"probe\": {\"cell\": [0, 0, 0]}}";

    /// Of a log that is cut off after one record: the line of the cut, and whether it took an `expect`.
    fn cut(bytes: &[u8]) -> (Option<u64>, bool) {
        let mut reader = Reader::new(bytes, "log");
        assert_eq!(reader.by_ref().map(Result::unwrap).count(), 1);
        (reader.cut_off().expect("a cut").line(), reader.cut_an_expect())
    }

    /// Without the end of the stream.
    fn gzip(bytes: &[u8]) -> Vec<u8> {
        let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
        packed.write_all(bytes).and_then(|()| packed.flush()).unwrap();
        packed.get_ref().clone()
    }

    #[test]
    fn a_cut_expect_is_told_from_any_other_cut_in_every_form_of_text() {
        let cases = [
            (r#"{"expect":{"solid":true}"#, true),
            (r#"{"EXPECT": {"sol"#, true),
            (r#"{"\u0065xpect": {"#, true),
            (r#"{"expect""#, true),
            (r#"{"Ex"#, true),
            (r#"{"e"#, true),
            ("{ # why\n  \"expect\": {\n    \"density\": 1.#IN", true),
            ("{", false),
            (r#"{""#, false),
            (r#"{"exit"#, false),
            (r#"{"saw": {"solid": true}"#, false),
            (r#"{"limits": {"e"#, false),
            (r#"{"note": {"text": "expect""#, false),
            (r#"{"custom": {"name": "a", "data": [{"expect": {"#, false),
        ];
        for (last, is_expect) in cases {
            let wanted = (Some(1 + last.lines().count() as u64), is_expect);
            for log in [format!("{PROBE}\n{last}"), format!("[{PROBE},\n  {last}")] {
                let wide = Vec::from_iter(format!("\u{feff}{log}").encode_utf16().flat_map(u16::to_le_bytes));
                for bytes in [log.as_bytes(), &wide] {
                    assert_eq!(cut(bytes), wanted, "{log}");
                    assert_eq!(cut(&gzip(bytes)), wanted, "{log}");
                    for zeros in [1, 64, 65] {
                        assert_eq!(cut(&[bytes, &vec![0; zeros]].concat()), wanted, "{log}");
                    }
                }
            }
            assert_eq!(cut(format!("{PROBE} {last}").as_bytes()).1, is_expect, "{last}");
        }
    }

    #[test]
    fn a_cut_binary_expect_is_told_by_its_tag() {
        let answer = Box::new(Answer::default().refused(crate::log::Refused::Any));
        for (last, is_expect) in [(Op::Expect(answer.clone()), true), (Op::Saw(answer), false)] {
            let mut writer = Writer::new(Vec::new(), Encoding::Binary).unwrap();
            writer.write(&Op::Undo).unwrap();
            let start = writer.output().len();
            writer.write(&last).unwrap();
            let bytes = writer.finish().unwrap();
            for length in start + 1..bytes.len() {
                let (kept, wanted) = (&bytes[..length], (Some(2), is_expect && length > start + 8));
                for form in [kept.to_vec(), gzip(kept), [kept, &[0; 99]].concat()] {
                    assert_eq!(cut(&form), wanted, "{length}");
                }
            }
        }
    }

    #[test]
    fn a_cut_between_records_has_a_line() {
        assert_eq!(cut(&gzip(format!("# a\n{PROBE}\n").as_bytes())), (Some(2), false));
        assert_eq!(cut(format!("[\n{PROBE},\n").as_bytes()), (Some(2), false));
        assert_eq!(cut(format!("{PROBE}\n# a comm\0\0\0\0").as_bytes()), (Some(2), false));
    }

    #[test]
    fn zeros_may_start_within_a_character() {
        assert_eq!(cut(b"\"cull\"\n{\"expect\": {\"keys\": [\"caf\xc3\0\0\0"), (Some(2), true));
    }

    #[test]
    fn an_expect_that_an_unclosed_record_takes_in_is_an_error() {
        for last in [
            "{\"probe\":\n  {\"expect\": {\"solid\": true}}",
            "{\"probe\": {\"cell\": [0, 0, {\"Expect\": {\"solid\": true}}",
            "{\"probe\": {\"cell\": [0, 0, 0]}, \"expect\": {\"solid\": true}",
            "{\"custom\": {\"data\": [\n  \"cull\",\n  {\"expect\": {\"keys\": []}}\n]",
            "{\"custom\": {\"data\": [\n  \"cull\",\n  {\n    \"expect\": {\"keys\": []}\n  }",
            "{\"custom\": {\"data\": [\r{\"undo\": {}}",
            "{\"saw\": {\"solid\": true}, \"saw\": {\"solid\": true}}",
        ] {
            let log = format!("{PROBE}\n{last}");
            let error = Reader::new(log.as_bytes(), "log").find_map(Result::err);
            assert!(error.is_some_and(|error| error.line() >= Some(2)), "{last}");
        }
    }
}
