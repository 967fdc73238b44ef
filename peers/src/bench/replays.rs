//! The rows that replay whole logs.

use std::{num::NonZeroUsize, thread};

use redig::{
    campaign::Campaign,
    check::Invariant,
    log::{Op, Terrain, WorldSurface},
    pipeline::World,
    replay::Replay,
    stage::{Engine, Setup},
};

use super::{
    Options, dense, lists, logs,
    race::{Lap, Outcome, Problem, Race, alike, same, timed, wall_timed},
    work::Work,
};

fn reference(setup: &Setup, log: &[Op]) -> Result<Work, Problem> {
    let (mut world, mut work) = (World::new(&Engine::reference(), setup.clone()), Work::default());
    for op in log {
        let answer = world.apply(op)?;
        work.hits += usize::from(answer.hit == Some(true));
        work.solid += usize::from(answer.solid == Some(true));
    }
    let triangles = world.drawn().map(|(_, mesh)| mesh.indices.len() / 3).sum();
    Ok(Work { meshed: world.stats().jobs as usize, triangles, ..work })
}

type Pipeline = fn(&Setup, &[Op]) -> Result<Work, Problem>;

/// Meshers differ in their triangles, and pipelines in which chunks they load, and in how soon they draw them.
fn against(options: &Options, log: &[Op], peer: Pipeline) -> Outcome {
    let setup = logs::setup(log)?;
    let judge = |ours: Result<Work, Problem>, theirs: Result<Work, Problem>| {
        let (ours, theirs) = (ours?, theirs?);
        alike("chunks meshed", ours.meshed, theirs.meshed, 0.25)?;
        alike("triangles drawn", ours.triangles, theirs.triangles, 0.25)?;
        alike("rays that hit", ours.hits, theirs.hits, 0.1)?;
        same("solid probes", &ours.solid, &theirs.solid)?;
        Ok(format!(
            "{} edits; meshed {} and {}, triangles {} and {}, hits {} and {}",
            logs::edits(log),
            ours.meshed,
            theirs.meshed,
            ours.triangles,
            theirs.triangles,
            ours.hits,
            theirs.hits
        ))
    };
    Race::run(options, || timed(|| reference(&setup, log)), || timed(|| peer(&setup, log)), judge)
}

/// On flat ground, since brush lists need a formula for it, and without rays, since isomesh has none.
pub(super) fn against_lists(options: &Options) -> Outcome {
    let mut log = logs::for_peers(logs::play(Terrain::Flat, options.size(2000)));
    log.retain(|op| !op.is_query());
    against(options, &log, lists::replay)
}

pub(super) fn play_against_dense(options: &Options) -> Outcome {
    against(options, &logs::for_peers(logs::play(Terrain::Hills, options.size(20_000))), dense::replay)
}

pub(super) fn town_against_dense(options: &Options) -> Outcome {
    against(options, &logs::for_peers(logs::town(options)?), dense::replay)
}

/// The number of operations replayed.
pub(super) fn replay(log: &[Op], checks: &[Invariant]) -> Lap<Result<usize, Problem>> {
    let replay = Replay::default().checks(checks);
    timed(|| {
        let report = replay.run_ops("bench", log.iter().cloned())?;
        if report.passed() { Ok(report.ops as usize) } else { Err("the reference broke an invariant".into()) }
    })
}

/// Two replays, each of which must run the whole of its log.
pub(super) fn both(
    options: &Options,
    [(ours, our_checks), (theirs, their_checks)]: [(&[Op], &[Invariant]); 2],
) -> Outcome {
    Race::run(
        options,
        || replay(ours, our_checks),
        || replay(theirs, their_checks),
        |a, b| {
            same("operations", &[a?, b?], &[ours.len(), theirs.len()])?;
            Ok(format!("{} and {} edits", logs::edits(ours), logs::edits(theirs)))
        },
    )
}

pub(super) fn checks_on_play(options: &Options) -> Outcome {
    let log = logs::play(Terrain::Hills, options.size(2000));
    both(options, [(&log, Invariant::ALL), (&log, &[])])
}

pub(super) fn checks_on_town(options: &Options) -> Outcome {
    let log = logs::town(options)?;
    both(options, [(&log, Invariant::ALL), (&log, &[])])
}

pub(super) fn checks_on_town_as_cubes(options: &Options) -> Outcome {
    let mut log = logs::town(options)?;
    if let Some(Op::World(world)) = log.first_mut() {
        world.surface = Some(WorldSurface::Cubes);
    }
    both(options, [(&log, Invariant::ALL), (&log, &[])])
}

pub(super) fn two_cores(options: &Options) -> Outcome {
    if thread::available_parallelism()?.get() < 2 {
        return Err(Problem::Skipped("this machine has one core".to_owned()));
    }
    let campaign = |jobs: usize| {
        let jobs = NonZeroUsize::MIN.saturating_add(jobs - 1);
        wall_timed(|| Campaign::default().seed(1).runs(options.size(600) as u64).jobs(jobs).run())
    };
    Race::run(
        options,
        || campaign(2),
        || campaign(1),
        |two, one| {
            same("what was run", &(two.runs, two.ops, &two.checks), &(one.runs, one.ops, &one.checks))?;
            Ok(format!("{} logs, {} operations, all checks", one.runs, one.ops))
        },
    )
}
