//! The engine's end of the protocol, for stages that are written in Rust.

use std::{
    collections::BTreeMap,
    io::{self, BufRead, BufReader, BufWriter, Read, Write},
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::value::RawValue;

use super::{
    PROTOCOL,
    output::MAX_LINE,
    wire::{Boxed, Hello, Reals},
};
use crate::{
    log::{Base, Custom, Edit, Limits, Ray},
    space::{Aabb, Cell, Chunk, Position, Region},
    stage::{
        calls::*,
        packed::{self, Lists, Packed},
        *,
    },
};

/// What a pipe holds.
const BUFFER: usize = 1 << 16;

/// Answers requests until `input` ends, with the stages that were swapped into the engine, or with all if none was.
/// `make` is called for each log. A stage's panic is an answer too.
pub fn serve(make: impl Fn() -> Engine, input: impl BufRead, output: impl Write) -> io::Result<()> {
    serve_with(&make, true, input, output)
}

/// Without `opts_in`, it asks for neither batches nor packed lists.
pub(crate) fn serve_with(
    make: &dyn Fn() -> Engine,
    opts_in: bool,
    input: impl BufRead,
    output: impl Write,
) -> io::Result<()> {
    let mut server = Server { engine: make(), instances: BTreeMap::new(), opts_in, reply: Reply::default() };
    let (mut input, mut output) =
        (BufReader::with_capacity(BUFFER, input), BufWriter::with_capacity(BUFFER, output));
    let mut line = Vec::new();
    loop {
        line.clear();
        match input.by_ref().take(MAX_LINE as u64).read_until(b'\n', &mut line)? {
            0 => return Ok(()),
            MAX_LINE => return Err(io::Error::other(format!("a request has more than {MAX_LINE} bytes"))),
            _ if line.trim_ascii().is_empty() => continue,
            _ => {}
        }
        if let Err(failure) = server.answer(&line, make) {
            server.reply.fail(failure.cause);
        }
        server.reply.line.push(b'\n');
        output.write_all(&server.reply.line)?;
        // Each write wakes redig. Other replies never wait, or an abort would be blamed on an earlier line of the log.
        if !(may_wait(&line) && may_wait(input.buffer()) && input.buffer().contains(&b'\n')) {
            output.flush()?;
        }
    }
}

/// These are sent ahead only within one line of the log.
fn may_wait(request: &[u8]) -> bool {
    let name = request.get(2..).unwrap_or_default();
    let calls = ["field.read\"", "field.materials\"", "field.channels\"", "mesher.mesh\""];
    calls.iter().any(|call| name.starts_with(call.as_bytes()))
}

#[derive(Default)]
struct Reply {
    line: Vec<u8>,
    /// Whether `new` has asked for packed lists.
    is_packed: bool,
}

// The forms of a reply.
impl Reply {
    fn set<const N: usize>(&mut self, fields: [(&str, impl Serialize); N]) {
        self.line.clear();
        packed::write_json(&mut self.line, &BTreeMap::from(fields), self.is_packed);
    }

    fn ask(&mut self, answer: impl Serialize) {
        self.set([("ok", answer)]);
    }

    fn try_ask(&mut self, verdict: Result<impl Serialize, impl Serialize>) {
        match verdict {
            Ok(answer) => self.ask(answer),
            Err(reason) => self.set([("refused", reason)]),
        }
    }

    fn list(&mut self, lists: impl Lists) {
        self.ask(Packed(&lists));
    }

    fn fail(&mut self, cause: Cause) {
        match cause {
            Cause::Unsupported | Cause::Unable(_) => self.set([("unsupported", true)]),
            Cause::Panic { message, location: Some(at) } => self.set([("panic", message), ("location", at)]),
            Cause::Panic { message, .. } | Cause::Lost { message, .. } => self.set([("panic", message)]),
        }
    }
}

macro_rules! form {
    (try_ask) => {
        Reply::try_ask
    };
    (try_tell) => {
        Reply::try_ask
    };
    (list) => {
        Reply::list
    };
    (lists) => {
        Reply::list
    };
    ($other:ident) => {
        Reply::ask
    };
}

fn senseless(problem: impl std::fmt::Display) -> Box<Failure> {
    Cause::Panic { message: format!("the request cannot be read: {problem}"), location: None }
        .of(Stage::Diff, "")
}

#[derive(Deserialize)]
struct Arguments<'a>(#[serde(borrow)] BTreeMap<&'a str, &'a RawValue>);

impl Arguments<'_> {
    fn get<T: DeserializeOwned>(&self, name: &str) -> Called<T> {
        let text = self.0.get(name).ok_or_else(|| senseless(format!("it has no `{name}`")))?;
        serde_json::from_str(text.get()).map_err(senseless)
    }
}

/// The type of an argument, and how one that has been read is handed to a stage.
trait Argument<'a> {
    type Owned: DeserializeOwned;

    fn lend(owned: &'a Self::Owned) -> Self;
}

impl<'a, T: ToOwned<Owned: DeserializeOwned> + ?Sized> Argument<'a> for &'a T {
    type Owned = T::Owned;

    fn lend(owned: &'a T::Owned) -> Self {
        std::borrow::Borrow::borrow(owned)
    }
}

macro_rules! by_value {
    ($($type:ty),*) => {$(
        impl Argument<'_> for $type {
            type Owned = Self;

            fn lend(owned: &Self) -> Self {
                owned.clone()
            }
        }
    )*};
}
by_value!(Cell, Chunk, Handle, Position, Region, Vec<Job>, u64, usize);

macro_rules! call {
    ($stage:ident $arguments:ident $reply:ident own $method:ident $($rest:tt)*) => {
        own::$method(&mut **$stage, $arguments).map(|answer| $reply.ask(answer))
    };
    ($stage:ident $arguments:ident $reply:ident $form:ident $method:ident $($arg:ident: $type:ty,)*) => {{
        $(let $arg: <$type as Argument>::Owned = $arguments.get(stringify!($arg))?;)*
        $stage.$method($(<$type>::lend(&$arg)),*).map(|answer| form!($form)($reply, answer))
    }};
}

macro_rules! server {
    ($($role:ident $with:ident $trait:ident $calls:ident $stage:ident {
        $($name:literal $form:ident $method:ident($($arg:ident: $type:ty),*) -> $answer:ty;)*
    })*) => {
        enum Served {
            $($trait(Box<dyn $calls>),)*
            Whole(Box<dyn WholeCalls>),
        }

        impl Server {
            fn make(&self, role: Role, setup: &Setup) -> Called<Served> {
                match (role, &self.engine.whole) {
                    $((Role::$trait, _) => (self.engine.$role)(setup).map(Served::$trait),)*
                    (Role::Whole, Some(make)) => make(setup).map(Served::Whole),
                    (Role::Whole, None) => Err(senseless("this engine is not whole")),
                }
            }

            fn call(&mut self, name: &str, arguments: &Arguments<'_>) -> Called<()> {
                let reply = &mut self.reply;
                match (name, arguments.get("id").ok().and_then(|id| self.instances.get_mut(&id))) {
                    $($(($name, Some(Served::$trait(stage))) => {
                        call!(stage arguments reply $form $method $($arg: $type,)*)
                    })*)*
                    ("whole.apply", Some(Served::Whole(all))) => Ok(reply.ask(all.apply(&arguments.get("op")?)?)),
                    ("whole.read", Some(Served::Whole(all))) => Ok(reply.ask(all.read(arguments.get("region")?)?)),
                    ("whole.drawn", Some(Served::Whole(all))) => Ok(reply.ask(all.drawn(arguments.get("region")?)?)),
                    _ if NAMES.contains(&name) => Err(senseless("no `new` has made that stage with that `id`")),
                    // A later redig has added it.
                    _ => Err(Cause::Unsupported.of(Stage::Diff, "")),
                }
            }
        }
    };
}
stage_calls!(server);

struct Server {
    engine: Engine,
    instances: BTreeMap<u64, Served>,
    opts_in: bool,
    reply: Reply,
}

impl Server {
    fn hello(&self) -> Hello {
        let stages = match &self.engine.own {
            _ if self.engine.whole.is_some() => vec![Role::Whole],
            own if own.is_empty() => Role::STAGES.to_vec(),
            own => own.iter().copied().collect(),
        };
        let declares = self.engine.declaration().clone();
        Hello { protocol: PROTOCOL, stages, declares, batches: self.opts_in, packed: self.opts_in }
    }

    fn answer(&mut self, line: &[u8], make: &dyn Fn() -> Engine) -> Called<()> {
        let request: BTreeMap<&str, Arguments<'_>> = serde_json::from_slice(line).map_err(senseless)?;
        let [(name, arguments)] = &Vec::from_iter(request)[..] else {
            return Err(senseless("it is not one call"));
        };
        match *name {
            "hello" => {
                self.reply.ask(self.hello());
                return Ok(());
            }
            "reset" => (self.engine, self.instances) = (make(), BTreeMap::new()),
            "new" => {
                self.reply.is_packed = arguments.get("packed").unwrap_or(false);
                let setup = Setup::new(arguments.get("world")?).map_err(senseless)?;
                self.instances.insert(arguments.get("id")?, self.make(arguments.get("stage")?, &setup)?);
            }
            "drop" => arguments.get::<Vec<u64>>("ids")?.iter().for_each(|id| _ = self.instances.remove(id)),
            "field.read" | "field.materials" | "whole.read" | "whole.drawn"
                if arguments.get::<Region>("region")?.volume() > Region::MAX_CELLS =>
            {
                return Err(senseless("the region is too large to read"));
            }
            _ => return self.call(name, arguments),
        }
        self.reply.ask(());
        Ok(())
    }
}

/// The calls that take another shape on the wire.
mod own {
    use super::*;

    pub(super) fn compare(marker: &mut dyn MarkerCalls, arguments: &Arguments<'_>) -> Called<Marked> {
        let (region, cells, halo) =
            (arguments.get("region")?, arguments.get("cells")?, arguments.get("halo")?);
        let (before, after) = (&arguments.get("before")?, &arguments.get("after")?);
        let queued = &arguments.get::<Vec<Chunk>>("queued")?;
        marker.compare(&Change { region, cells, before, after, halo, queued })
    }

    pub(super) fn put(tree: &mut dyn TreeCalls, arguments: &Arguments<'_>) -> Called<()> {
        let leaves: Vec<Boxed> = arguments.get("leaves")?;
        tree.put(&Vec::from_iter(leaves.iter().map(|boxed| (boxed.leaf, Aabb::new(boxed.min, boxed.max)))))
    }

    pub(super) fn cast(picker: &mut dyn PickerCalls, arguments: &Arguments<'_>) -> Called<Option<Hit>> {
        #[derive(Deserialize)]
        struct Drawn {
            chunk: Chunk,
            origin: Cell,
            bounds: Aabb,
            mesh: Mesh,
        }
        let drawn: Vec<Drawn> = arguments.get("candidates")?;
        let candidates = drawn.iter().map(|&Drawn { chunk, origin, bounds, ref mesh }| Candidate {
            chunk,
            origin,
            bounds,
            mesh,
        });
        picker.cast(&arguments.get("ray")?, &Vec::from_iter(candidates))
    }

    pub(super) fn unproject(picker: &mut dyn PickerCalls, arguments: &Arguments<'_>) -> Called<Reals<3>> {
        let Reals(pixel) = arguments.get("pixel")?;
        picker.unproject(&arguments.get("camera")?, pixel).map(Reals)
    }
}
