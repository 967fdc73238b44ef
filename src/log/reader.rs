//! Reading a log as a stream, in whichever encoding it has.

use std::{
    fs::File,
    io::{BufRead, BufReader, Cursor, Read},
    path::Path,
};

use super::{
    Op, ReadError, binary,
    error::{Place, Problem},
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

/// What a decoder found next.
pub(super) enum Step {
    Op(u64, Op),
    /// The input ends within a record.
    CutOff(Problem),
    End,
}

type Input<'a> = Box<dyn BufRead + 'a>;

enum State<'a> {
    Unread(Input<'a>),
    Text(text::Decoder<Input<'a>>),
    Binary(binary::Decoder<Input<'a>>),
    Done,
}

/// An iterator over a log's records. It tells the encoding by content, and ends after the first error.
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
    cut_off: Option<ReadError>,
}

impl<'a> Reader<'a> {
    /// Reads from `input`, which errors call `name`.
    pub fn new(input: impl BufRead + 'a, name: &str) -> Self {
        let state = State::Unread(Box::new(input));
        Self { name: name.to_owned(), state, sequence: Sequence::default(), any_record: false, cut_off: None }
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
        self.cut_off.as_ref()
    }

    /// What to tell the user of such a record.
    #[cfg(feature = "replay")]
    pub(crate) fn warning(&self) -> Option<String> {
        self.cut_off().map(|cut| format!("the last record is cut off, and was left out: {cut}"))
    }

    fn step(&mut self) -> Result<Option<Record>, Problem> {
        self.state = match std::mem::replace(&mut self.state, State::Done) {
            State::Unread(input) => sniff(input)?,
            started => started,
        };
        let step = match &mut self.state {
            State::Text(decoder) => decoder.next()?,
            State::Binary(decoder) => decoder.next()?,
            State::Unread(_) | State::Done => return Ok(None),
        };
        match step {
            Step::Op(line, op) => {
                self.sequence.accept(&op)?;
                self.any_record = true;
                return Ok(Some(Record { line, op }));
            }
            Step::CutOff(problem) if !self.any_record => return Err(problem),
            Step::CutOff(problem) => self.cut_off = Some(self.locate(problem)),
            Step::End => {}
        }
        self.state = State::Done;
        if self.any_record { Ok(None) } else { Err(Problem::new("the log is empty: it holds no operation")) }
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
        next.transpose()
    }
}

fn sniff(mut input: Input<'_>) -> Result<State<'_>, Problem> {
    let mut start = Vec::new();
    input.by_ref().take(6).read_to_end(&mut start).map_err(|error| Problem::new(error.to_string()))?;
    let binary = match start[..] {
        [0x1f, 0x8b, ..] => {
            return Err(Problem::new("the file is compressed with gzip").help("unpack it with `gunzip`"));
        }
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [0, 1..=127, 0, 1..=127, ..] | [1..=127, 0, 1..=127, 0, ..] => {
            return Err(Problem::new("the file is UTF-16 or UTF-32").help("save it as UTF-8"));
        }
        [0x89, ..] => start.get(1).is_none_or(|second| *second == b'R'),
        _ => start.get(1..) == Some(&binary::MAGIC[1..6]),
    };
    if start.starts_with("\u{feff}".as_bytes()) {
        start.drain(..3);
    }
    let input: Input<'_> = Box::new(Cursor::new(start).chain(input));
    Ok(if binary {
        State::Binary(binary::Decoder::new(input)?)
    } else {
        State::Text(text::Decoder::new(input))
    })
}
