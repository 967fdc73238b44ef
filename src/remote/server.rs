//! The engine's end of the protocol, for stages that are written in Rust.

use std::{
    collections::BTreeMap,
    io::{self, BufRead, Read, Write},
};

use serde::{Serialize, de::IgnoredAny};

use super::{
    PROTOCOL,
    process::MAX_LINE,
    wire::{Direction, Hello, Never, Reply, Request, Ticket},
};
use crate::{
    log::decode,
    space::{Aabb, Region},
    stage::{
        watch::{self, Cause, Watched},
        *,
    },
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
        let mut reply = match decode(&line) {
            Ok(Request::Reset {}) => {
                server = Server { engine: make(), instances: BTreeMap::new() };
                ok(())
            }
            Ok(request) => match watch::catch(|| server.answer(request)).map_err(|crash| crash.cause) {
                Ok(reply) => reply.unwrap_or_else(|problem| panic(problem, None)),
                Err(Cause::Unable(_)) => unsupported(),
                Err(Cause::Panic { message, location }) => panic(message, location),
                Err(Cause::Lost { message, .. }) => panic(message, None),
            },
            Err(_) if is_unknown(&line) => unsupported(),
            Err(problem) => panic(format!("the request cannot be read: {problem}"), None),
        };
        reply.push(b'\n');
        output.write_all(&reply)?;
        output.flush()?;
    }
}

/// Whether it is a call that a later redig has added.
fn is_unknown(line: &[u8]) -> bool {
    let calls = serde_json::from_slice::<BTreeMap<String, IgnoredAny>>(line).unwrap_or_default();
    calls.len() == 1 && calls.keys().all(|name| !Request::NAMES.contains(&name.as_str()))
}

fn encode<T: Serialize, E: Serialize>(reply: Reply<T, E>) -> Vec<u8> {
    serde_json::to_vec(&reply).expect("a reply has only string keys")
}

fn verdict<T: Serialize, E: Serialize>(verdict: Result<T, E>) -> Vec<u8> {
    encode(match verdict {
        Ok(answer) => Reply { ok: Some(answer), ..Reply::default() },
        Err(reason) => Reply { refused: Some(reason), ..Reply::default() },
    })
}

fn ok<T: Serialize>(answer: T) -> Vec<u8> {
    verdict::<T, Never>(Ok(answer))
}

fn unsupported() -> Vec<u8> {
    encode::<(), Never>(Reply { unsupported: Some(true), ..Reply::default() })
}

fn optional<T: Serialize>(answer: Optional<T>) -> Vec<u8> {
    answer.map_or_else(|_| unsupported(), ok)
}

fn panic(message: String, location: Option<String>) -> Vec<u8> {
    encode::<(), Never>(Reply { panic: Some(message), location, ..Reply::default() })
}

macro_rules! instances {
    ($($name:ident: $trait:ident),*) => {
        enum Instance {
            $($trait(Watched<dyn $trait>),)*
        }

        impl Server {$(
            fn $name<R>(&mut self, id: u64, call: impl FnOnce(&mut (dyn $trait + 'static)) -> R) -> Result<R, String> {
                match self.instances.get_mut(&id) {
                    Some(Instance::$trait(stage)) => Ok(stage.call(call)),
                    _ => Err(format!("no `new` has made a {} with the id {id}", stringify!($name))),
                }
            }
        )*}
    };
}

instances! {
    field: Field, marker: Marker, queue: Queue, jobs: Jobs, mesher: Mesher, pool: Pool, tree: Tree, picker: Picker,
    whole: Whole
}

struct Server {
    engine: Engine,
    instances: BTreeMap<u64, Instance>,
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

    fn make(&self, stage: Role, setup: &Setup) -> Option<Instance> {
        let engine = &self.engine;
        Some(match stage {
            Role::Field => Instance::Field(engine.new_field(setup)),
            Role::Marker => Instance::Marker(engine.new_marker(setup)),
            Role::Queue => Instance::Queue(engine.new_queue(setup)),
            Role::Jobs => Instance::Jobs(engine.new_jobs(setup)),
            Role::Mesher => Instance::Mesher(engine.new_mesher(setup)),
            Role::Pool => Instance::Pool(engine.new_pool(setup)),
            Role::Tree => Instance::Tree(engine.new_tree(setup)),
            Role::Picker => Instance::Picker(engine.new_picker(setup)),
            Role::Whole => Instance::Whole(engine.new_whole(setup)?),
        })
    }

    /// The error is a request that makes no sense.
    fn answer(&mut self, request: Request) -> Result<Vec<u8>, String> {
        match request {
            Request::Hello { .. } => Ok(ok(self.hello())),
            Request::Reset {} => Ok(ok(())),
            Request::New { id, stage, world } => {
                let setup = Setup::new(*world).map_err(|error| error.to_string())?;
                self.instances.insert(id, self.make(stage, &setup).ok_or("this engine is not whole")?);
                Ok(ok(()))
            }
            Request::Drop { ids } => {
                ids.iter().for_each(|id| _ = self.instances.remove(id));
                Ok(ok(()))
            }

            Request::Apply { id, edit } => self.field(id, |field| field.apply(&edit)).map(verdict),
            Request::Read { region, .. } if region.volume() > Region::MAX_CELLS => {
                Err("the region is too large to read".to_owned())
            }
            Request::Read { id, region } => self.field(id, |field| field.read(region)).map(ok),
            Request::Probe { id, cell } => self.field(id, |field| field.probe(cell)).map(ok),
            Request::Base { id, base } => self.field(id, |field| field.base(&base)).map(verdict),
            Request::Limit { id, limits } => self.field(id, |field| field.limit(&limits)).map(verdict),
            Request::Spent { id } => self.field(id, Field::spent).map(ok),
            Request::Undo { id } => self.field(id, Field::undo).map(ok),
            Request::Clear { id } => self.field(id, Field::clear).map(ok),
            Request::Reopen { id } => self.field(id, Field::reopen).map(verdict),
            Request::Custom { id, custom } => self.field(id, |field| field.custom(&custom)).map(optional),
            Request::Unload { id, chunks } => self.field(id, |field| field.unload(&chunks)).map(ok),
            Request::Memory { id } => self.field(id, Field::memory).map(ok),

            Request::Cover { id, region } => self.marker(id, |marker| marker.cover(region)).map(verdict),
            Request::Compare { id, region, cells, before, after, halo, queued } => {
                let (before, after) = (&before.samples()?, &after.samples()?);
                let change = Change { region, cells, before, after, halo, queued: &queued };
                self.marker(id, |marker| marker.compare(&change)).map(ok)
            }

            Request::Push { id, chunks } => self.queue(id, |queue| queue.push(&chunks)).map(ok),
            Request::Withdraw { id, chunks } => self.queue(id, |queue| queue.remove(&chunks)).map(ok),
            Request::Take { id, camera, budget } => {
                self.queue(id, |queue| queue.take(camera, budget)).map(ok)
            }
            Request::Waiting { id } => self.queue(id, Queue::waiting).map(ok),

            Request::Start { id, jobs, delay } => {
                let jobs =
                    jobs.iter().map(|job| Job::new(job.serial, job.chunk, Default::default())).collect();
                self.jobs(id, |board| board.start(jobs, delay)).map(ok)
            }
            Request::Cancel { id, chunks } => self.jobs(id, |jobs| jobs.cancel(&chunks)).map(ok),
            Request::Tick { id } => self.jobs(id, Jobs::tick).map(|jobs| {
                ok(Vec::from_iter(jobs.iter().map(|job| Ticket { serial: job.serial, chunk: job.chunk })))
            }),
            Request::InFlight { id } => self.jobs(id, Jobs::in_flight).map(ok),

            Request::Halo { id } => self.mesher(id, Mesher::halo).map(ok),
            Request::Mesh { id, chunk, samples } => {
                let samples = samples.samples()?;
                self.mesher(id, |mesher| mesher.mesh(chunk, &samples)).map(ok)
            }

            Request::Load { id, mesh } => self.pool(id, |pool| pool.load(&mesh)).map(verdict),
            Request::Upload { id, budget } => self.pool(id, |pool| pool.upload(budget)).map(ok),
            Request::Free { id, handle } => self.pool(id, |pool| pool.free(handle)).map(verdict),
            Request::Spans { id, handle } => self.pool(id, |pool| pool.spans(handle)).map(optional),
            Request::ReadBack { id, handle } => self.pool(id, |pool| pool.read(handle)).map(optional),
            Request::Usage { id } => self.pool(id, Pool::usage).map(optional),

            Request::Put { id, leaves } => {
                let leaves =
                    Vec::from_iter(leaves.iter().map(|boxed| (boxed.leaf, Aabb::new(boxed.min, boxed.max))));
                self.tree(id, |tree| tree.put(&leaves)).map(ok)
            }
            Request::Remove { id, leaves } => self.tree(id, |tree| tree.remove(&leaves)).map(ok),
            Request::Overlap { id, bounds } => self.tree(id, |tree| tree.overlap(&bounds)).map(ok),
            Request::Cull { id, frustum } => self.tree(id, |tree| tree.cull(&frustum)).map(optional),
            Request::Along { id, ray } => self.tree(id, |tree| tree.along(&ray)).map(optional),
            Request::Nodes { id } => self.tree(id, Tree::nodes).map(optional),
            Request::Bounds { id } => self.tree(id, Tree::bounds).map(ok),

            Request::Cast { id, ray, candidates } => {
                let candidates = Vec::from_iter(candidates.iter().map(|drawn| Candidate {
                    chunk: drawn.chunk,
                    origin: drawn.origin,
                    bounds: drawn.bounds,
                    mesh: &drawn.mesh,
                }));
                self.picker(id, |picker| picker.cast(&ray, &candidates)).map(ok)
            }
            Request::Unproject { id, camera, pixel } => {
                self.picker(id, |picker| picker.unproject(&camera, pixel).map(Direction)).map(optional)
            }
            Request::HexAt { id, point } => self.picker(id, |picker| picker.hex_at(point)).map(optional),
            Request::Walk { id, ray, limit } => {
                self.picker(id, |picker| picker.walk(&ray, limit)).map(optional)
            }
            Request::CastTiles { id, ray, columns } => {
                self.picker(id, |picker| picker.cast_tiles(&ray, &columns)).map(optional)
            }

            Request::Operate { id, op } => self.whole(id, |whole| whole.apply(&op)).map(ok),
        }
    }
}
