//! The engine's end of the protocol, for stages that are written in Rust.

use std::{
    collections::BTreeMap,
    io::{self, BufRead, Read, Write},
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::value::RawValue;

use super::{
    PROTOCOL,
    process::MAX_LINE,
    wire::{Boxed, Hello, Reals},
};
use crate::{
    log::{Base, Custom, Edit, Limits, Ray},
    space::{Aabb, Cell, Chunk, Position, Region},
    stage::{calls::*, *},
};

/// Answers requests until `input` ends, with the stages that were swapped into the engine, or with all if none was.
/// `make` is called for each log. A stage's panic is an answer too.
pub fn serve(make: impl Fn() -> Engine, mut input: impl BufRead, mut output: impl Write) -> io::Result<()> {
    let (mut server, mut line) = (Server { engine: make(), instances: BTreeMap::new() }, Vec::new());
    loop {
        line.clear();
        match input.by_ref().take(MAX_LINE).read_until(b'\n', &mut line)? as u64 {
            0 => return Ok(()),
            MAX_LINE => return Err(io::Error::other(format!("a request has more than {MAX_LINE} bytes"))),
            _ if line.trim_ascii().is_empty() => continue,
            _ => {}
        }
        let mut reply = server.answer(&line, &make).unwrap_or_else(|failure| match failure.cause {
            Cause::Unsupported | Cause::Unable(_) => encode([("unsupported", true)]),
            Cause::Panic { message, location: Some(at) } => encode([("panic", message), ("location", at)]),
            Cause::Panic { message, .. } | Cause::Lost { message, .. } => encode([("panic", message)]),
        });
        reply.push(b'\n');
        output.write_all(&reply)?;
        output.flush()?;
    }
}

fn encode<const N: usize>(fields: [(&str, impl Serialize); N]) -> Vec<u8> {
    serde_json::to_vec(&BTreeMap::from(fields)).expect("a reply has only string keys")
}

// The forms of a reply.
use ask as tell;
use ask as local;
use try_ask as try_tell;

fn try_ask(verdict: Result<impl Serialize, impl Serialize>) -> Vec<u8> {
    verdict.map_or_else(|reason| encode([("refused", reason)]), ask)
}

fn ask(answer: impl Serialize) -> Vec<u8> {
    encode([("ok", answer)])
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
    ($stage:ident $arguments:ident own $method:ident $($rest:tt)*) => {
        own::$method(&mut **$stage, $arguments)
    };
    ($stage:ident $arguments:ident $form:ident $method:ident $($arg:ident: $type:ty,)*) => {{
        $(let $arg: <$type as Argument>::Owned = $arguments.get(stringify!($arg))?;)*
        $stage.$method($(<$type>::lend(&$arg)),*).map($form)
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

            fn call(&mut self, name: &str, arguments: &Arguments<'_>) -> Called<Vec<u8>> {
                match (name, arguments.get("id").ok().and_then(|id| self.instances.get_mut(&id))) {
                    $($(($name, Some(Served::$trait(stage))) => {
                        call!(stage arguments $form $method $($arg: $type,)*)
                    })*)*
                    ("whole.apply", Some(Served::Whole(all))) => all.apply(&arguments.get("op")?).map(ask),
                    ("whole.read", Some(Served::Whole(all))) => all.read(arguments.get("region")?).map(ask),
                    ("whole.drawn", Some(Served::Whole(all))) => all.drawn(arguments.get("region")?).map(ask),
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
}

impl Server {
    fn hello(&self) -> Hello {
        let stages = match &self.engine.own {
            _ if self.engine.whole.is_some() => vec![Role::Whole],
            own if own.is_empty() => Role::STAGES.to_vec(),
            own => own.iter().copied().collect(),
        };
        Hello { protocol: PROTOCOL, stages, declares: self.engine.declaration().clone() }
    }

    fn answer(&mut self, line: &[u8], make: impl Fn() -> Engine) -> Called<Vec<u8>> {
        let request: BTreeMap<&str, Arguments<'_>> = serde_json::from_slice(line).map_err(senseless)?;
        let [(name, arguments)] = &Vec::from_iter(request)[..] else {
            return Err(senseless("it is not one call"));
        };
        match *name {
            "hello" => return Ok(ask(self.hello())),
            "reset" => *self = Server { engine: make(), instances: BTreeMap::new() },
            "new" => {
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
        Ok(tell(()))
    }
}

/// The calls that take another shape on the wire.
mod own {
    use super::*;

    pub(super) fn compare(marker: &mut dyn MarkerCalls, arguments: &Arguments<'_>) -> Called<Vec<u8>> {
        let (region, cells, halo) =
            (arguments.get("region")?, arguments.get("cells")?, arguments.get("halo")?);
        let (before, after) = (&arguments.get("before")?, &arguments.get("after")?);
        let queued = &arguments.get::<Vec<Chunk>>("queued")?;
        marker.compare(&Change { region, cells, before, after, halo, queued }).map(ask)
    }

    pub(super) fn put(tree: &mut dyn TreeCalls, arguments: &Arguments<'_>) -> Called<Vec<u8>> {
        let leaves: Vec<Boxed> = arguments.get("leaves")?;
        tree.put(&Vec::from_iter(leaves.iter().map(|boxed| (boxed.leaf, Aabb::new(boxed.min, boxed.max)))))
            .map(tell)
    }

    pub(super) fn cast(picker: &mut dyn PickerCalls, arguments: &Arguments<'_>) -> Called<Vec<u8>> {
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
        picker.cast(&arguments.get("ray")?, &Vec::from_iter(candidates)).map(ask)
    }

    pub(super) fn unproject(picker: &mut dyn PickerCalls, arguments: &Arguments<'_>) -> Called<Vec<u8>> {
        let Reals(pixel) = arguments.get("pixel")?;
        picker.unproject(&arguments.get("camera")?, pixel).map(Reals).map(ask)
    }
}
