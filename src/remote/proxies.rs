//! The calls of each stage, as requests to an engine's process.

use std::{collections::BTreeMap, sync::Arc};

use serde::de::{DeserializeOwned, IgnoredAny, IntoDeserializer, value};

use super::{
    pool::{Lease, Opened},
    wire::{Boxed, Never, Reals, Request},
};
use crate::{
    log::{
        Answer, Base, Camera, Custom, Edit, Json, Limits, Op, Problem, Ray, Refusal, Target, clipped, decode,
    },
    space::{Aabb, Cell, Chunk, Hex, Position, Region},
    stage::{calls::*, packed::Packed, *},
};

struct Proxy {
    opened: Opened,
    stage: Stage,
    setup: Setup,
    /// The meshes of the jobs in flight, by serial, which stay on this side.
    meshes: BTreeMap<u64, Arc<Mesh>>,
}

macro_rules! call {
    ($proxy:ident local $($rest:tt)*) => {
        call!($proxy own $($rest)*)
    };
    ($proxy:ident list $name:literal $method:ident($region:ident)) => {
        $proxy.ask_about($name, $region)?.map(|Packed(list)| list).ok_or_else(|| $proxy.no_answer($name))
    };
    // An engine may answer null to every call that it does not know.
    ($proxy:ident lists $name:literal $method:ident($region:ident)) => {
        Ok($proxy.ask_about($name, $region)?.map(|Packed(lists)| lists).unwrap_or_default())
    };
    ($proxy:ident own $name:literal $method:ident($($arg:ident),*)) => {
        Proxy::$method($proxy, $proxy.request($name), $($arg),*)
    };
    ($proxy:ident $form:ident $name:literal $method:ident($($arg:ident),*)) => {
        $proxy.$form($proxy.request($name)$(.with(stringify!($arg), $arg))*)
    };
}

macro_rules! proxies {
    ($($role:ident $with:ident $trait:ident $calls:ident $stage:ident {
        $($name:literal $form:ident $method:ident($($arg:ident: $type:ty),*) -> $answer:ty;)*
    })*) => {
        /// Swaps in one of the engine's stages.
        pub(super) fn install(engine: Engine, role: Role, lease: Arc<Lease>) -> Engine {
            let open = move |stage: Stage, setup: &Setup| {
                let opened = lease.open(role, setup).map_err(|cause| cause.of(stage, "new"))?;
                Called::Ok(Box::new(Proxy { opened, stage, setup: setup.clone(), meshes: BTreeMap::new() }))
            };
            let mut engine = engine.owning(role);
            match role {
                $(Role::$trait => engine.$role = Arc::new(move |setup| Ok(open(Stage::$stage, setup)?)),)*
                Role::Whole => engine.whole = Some(Arc::new(move |setup| Ok(open(Stage::Diff, setup)?))),
            }
            engine
        }

        $(impl $calls for Proxy {$(
            fn $method(&mut self, $($arg: $type),*) -> Called<$answer> {
                call!(self $form $name $method($($arg),*))
            }
        )*})*
    };
}
stage_calls!(proxies);

impl Calls for Proxy {
    fn setup(&self) -> &Setup {
        &self.setup
    }

    fn reject(&self, stage: Stage, call: &'static str, problem: &str) -> Box<Failure> {
        self.opened.link().0.lose(Loss::Garbled, call, problem).of(stage, call)
    }

    fn batches(&self) -> bool {
        self.opened.hello().batches
    }

    fn calls_at_once(&self) -> usize {
        32
    }

    fn send_ahead(&self, call: Upcoming<'_>) {
        if self.batches() {
            self.opened.link().0.send((name_of(call), Some(self.opened.id)), || self.request_for(call));
        }
    }
}

fn name_of(call: Upcoming<'_>) -> &'static str {
    match call {
        Upcoming::Read(name, _) => name,
        Upcoming::Mesh(..) => "mesher.mesh",
        Upcoming::Apply(_) => "whole.apply",
    }
}

// The forms of a reply.
impl Proxy {
    fn request(&self, name: &'static str) -> Request {
        Request::new(name).packed(self.opened.hello().packed).with("id", self.opened.id)
    }

    fn request_for(&self, call: Upcoming<'_>) -> Request {
        match call {
            Upcoming::Read(name, region) => self.request(name).with("region", region),
            Upcoming::Mesh(chunk, samples) => {
                self.request(name_of(call)).with("chunk", chunk).with("samples", samples)
            }
            Upcoming::Apply(op) => self.request(name_of(call)).with("op", op),
        }
    }

    /// `request` is not made if it has been sent ahead.
    fn call<T: DeserializeOwned, E: DeserializeOwned>(
        &self,
        name: &'static str,
        request: impl FnOnce() -> Request,
    ) -> Called<Result<Option<T>, E>> {
        let (mut link, limits) = self.opened.link();
        let (call, mut request) = ((name, Some(self.opened.id)), Some(request));
        let mut request = || request.take().expect("it is sent once")();
        if link.awaits_only_new() {
            link.send(call, &mut request);
        }
        link.confirm(limits).map_err(|cause| cause.of(self.stage, "new"))?;
        link.call(limits, call, request).map_err(|cause| cause.of(self.stage, name))
    }

    fn send<T: DeserializeOwned, E: DeserializeOwned>(
        &self,
        request: Request,
    ) -> Called<Result<Option<T>, E>> {
        self.call(request.name, || request)
    }

    fn ask_about<T: DeserializeOwned>(&self, name: &'static str, region: Region) -> Called<Option<T>> {
        self.call::<T, Never>(name, || self.request_for(Upcoming::Read(name, region)))
            .map(|Ok(answer)| answer)
    }

    fn no_answer(&self, name: &'static str) -> Box<Failure> {
        self.reject(self.stage, name, "sent a response whose `ok` is missing or null")
    }

    fn try_tell<E: DeserializeOwned>(&self, request: Request) -> Called<Result<(), E>> {
        Ok(self.send::<IgnoredAny, E>(request)?.map(drop))
    }

    fn tell(&self, request: Request) -> Called<()> {
        self.try_tell::<Never>(request).map(|Ok(())| ())
    }

    fn try_ask<T: DeserializeOwned, E: DeserializeOwned>(&self, request: Request) -> Called<Result<T, E>> {
        let name = request.name;
        // Only an answer that is an `Option` can be null.
        let null = || T::deserialize(IntoDeserializer::<value::Error>::into_deserializer(())).ok();
        match self.send::<T, E>(request)? {
            Ok(answer) => answer.or_else(null).map(Ok).ok_or_else(|| self.no_answer(name)),
            Err(reason) => Ok(Err(reason)),
        }
    }

    fn ask<T: DeserializeOwned>(&self, request: Request) -> Called<T> {
        self.try_ask::<T, Never>(request).map(|Ok(answer)| answer)
    }
}

// The calls that take another shape on the wire, or of which this end does a part.
impl Proxy {
    /// An engine may answer null to every call that it does not know.
    fn show<T: DeserializeOwned>(&self, name: &'static str, region: Region) -> Called<T> {
        self.ask_about(name, region)?.ok_or_else(|| Cause::Unsupported.of(self.stage, name))
    }

    fn mesh(&self, request: Request, chunk: Chunk, samples: &Samples) -> Called<Mesh> {
        let Ok(mesh) =
            self.call::<_, Never>(request.name, || self.request_for(Upcoming::Mesh(chunk, samples)))?;
        mesh.ok_or_else(|| self.no_answer(request.name))
    }

    fn compare(&self, request: Request, change: &Change<'_>) -> Called<Marked> {
        let Change { region, cells, before, after, halo, queued } = *change;
        let request =
            request.with("region", region).with("cells", cells).with("before", before).with("after", after);
        self.ask(request.with("halo", halo).with("queued", queued))
    }

    fn start(&mut self, request: Request, jobs: Vec<Job>, delay: u64) -> Called<()> {
        self.meshes.extend(jobs.iter().map(|job| (job.serial, job.mesh.clone())));
        self.tell(request.with("jobs", jobs).with("delay", delay))
    }

    fn tick(&mut self, request: Request) -> Called<Vec<Job>> {
        let mut jobs: Vec<Job> = self.ask(request)?;
        for job in &mut jobs {
            // One that is delivered twice, or was never started, is for the checks to name.
            job.mesh = self.meshes.remove(&job.serial).unwrap_or_default();
        }
        Ok(jobs)
    }

    fn in_flight(&mut self, request: Request) -> Called<usize> {
        let count = self.ask(request)?;
        if count == 0 {
            self.meshes.clear();
        }
        Ok(count)
    }

    fn put(&self, request: Request, leaves: &[(LeafId, Aabb)]) -> Called<()> {
        let leaves = leaves.iter().map(|&(leaf, Aabb { min, max })| Boxed { leaf, min, max });
        self.tell(request.with("leaves", Vec::from_iter(leaves)))
    }

    fn cast(&self, request: Request, ray: &Ray, candidates: &[Candidate<'_>]) -> Called<Option<Hit>> {
        self.ask(request.with("ray", ray).with("candidates", candidates))
    }

    fn unproject(&self, request: Request, camera: &Camera, pixel: [f64; 2]) -> Called<[f64; 3]> {
        self.ask(request.with("camera", camera).with("pixel", Reals(pixel))).map(|Reals(dir)| dir)
    }
}

impl WholeCalls for Proxy {
    fn apply(&mut self, op: &Op) -> Called<Answer> {
        self.stage = op.stage();
        match supported(self.call::<Json, _>("whole.apply", || self.request_for(Upcoming::Apply(op))))? {
            Some(Ok(Some(answer))) => read_answer(&answer, op).map_err(|problem| {
                let problem =
                    format!("sent a malformed answer ({problem}): {}", clipped(answer.as_str(), 120));
                self.reject(self.stage, "whole.apply", &problem)
            }),
            Some(Ok(None)) => Ok(Answer::default()),
            Some(Err(refused)) => Ok(Answer::default().refused(refused)),
            None if matches!(op, Op::Custom(_) | Op::Settle) => Ok(Answer::default()),
            // `pick` is declared for both its targets, and most engines have no hexes.
            None if matches!(op, Op::Pick(pick) if pick.target == Target::Hex) => Ok(Answer::default()),
            None => Err(Cause::lacking(op.name()).of(self.stage, "whole.apply")),
        }
    }

    fn read(&mut self, region: Region) -> Called<Voxels> {
        self.show("whole.read", region)
    }

    fn drawn(&mut self, region: Region) -> Called<Vec<DrawnMesh>> {
        self.show("whole.drawn", region)
    }
}

/// JavaScript writes NaN as `null`. So that is what it means for a number that the answer must have.
fn read_answer(json: &Json, op: &Op) -> Result<Answer, Problem> {
    let mut answer: Answer = decode(json.as_str().as_bytes())?;
    // The text is compact, and a quote within a string is escaped.
    let nan = |name: &str| json.as_str().contains(&format!("\"{name}\": null")).then_some(f64::NAN);
    if answer.refusal().is_none() && answer.hit == Some(true) {
        answer.distance = answer.distance.or_else(|| nan("distance"));
    }
    if answer.refusal().is_none() && op.can_answer("density") {
        answer.density = answer.density.or_else(|| nan("density"));
        answer.offset = answer.offset.or_else(|| nan("offset"));
    }
    Ok(answer)
}
