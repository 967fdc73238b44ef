//! The logs that the replay rows share.

use std::path::Path;

use redig::{
    generate::{Generator, Profile},
    log::{Header, Op, Reader, Terrain},
    pipeline::pick::Projection,
    stage::Setup,
};

use super::{Options, race::Problem};

const TOWN: &str = "../shared/recordings/town.jsonl";

pub(super) fn edits(log: &[Op]) -> usize {
    log.iter().filter(|op| op.edit().is_some()).count()
}

pub(super) fn setup(log: &[Op]) -> Result<Setup, Problem> {
    let header =
        if let Some(Op::World(header)) = log.first() { (**header).clone() } else { Header::default() };
    Ok(Setup::new(header)?)
}

/// The first `play` log on that terrain, up to its last edit.
pub(super) fn play(terrain: Terrain, edits: usize) -> Vec<Op> {
    let generator = Generator::new(Profile::Play).ops(4 * edits as u64);
    let suits = |seed: &u64| matches!(generator.log(*seed).next(), Some(Op::World(world)) if world.terrain == terrain);
    let (seed, mut seen) = ((1..).find(suits).expect("`play` has that terrain"), 0);
    let wanted = |op: &Op| {
        seen += usize::from(op.edit().is_some());
        seen <= edits
    };
    generator.log(seed).take_while(wanted).chain([Op::Settle]).collect()
}

pub(super) fn town(options: &Options) -> Result<Vec<Op>, Problem> {
    if options.town.is_none() && !Path::new(TOWN).exists() {
        return Err(Problem::Skipped(format!("there is no {TOWN}; name the recording with --town")));
    }
    let reader = Reader::open(options.town.as_deref().unwrap_or(Path::new(TOWN)))?;
    let mut log = reader.map(|record| Ok(record?.op)).collect::<Result<Vec<Op>, Problem>>()?;
    log.truncate(options.size(log.len()));
    log.push(Op::Settle);
    Ok(log)
}

/// What a peer's pipeline can run too: picks become their rays, and `cull` and `expect` go.
pub(super) fn for_peers(log: Vec<Op>) -> Vec<Op> {
    let mut view = None;
    let plain = |op: Op| match op {
        Op::Camera(camera) => {
            view = Projection::new(&camera).ok();
            Some(op)
        }
        Op::Pick(pick) => view.as_ref()?.ray(pick.pixel).map(Op::Ray),
        Op::Cull | Op::Expect(_) | Op::Note(_) => None,
        _ => Some(op),
    };
    log.into_iter().filter_map(plain).collect()
}
