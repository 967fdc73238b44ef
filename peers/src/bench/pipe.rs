//! Campaigns on an engine in another process, against the same campaigns in this one.

use std::{env, io, num::NonZeroUsize, process::ExitCode};

use redig::{
    Campaign,
    campaign::Summary,
    pipeline::{World, diff::DiffLayer, mesher::MarchingCubes},
    remote::{self, Launcher},
    stage::{Engine, Surface, Tolerance},
};

use super::{
    Options,
    race::{Outcome, Problem, Race, same, timed},
};

/// The first word of the command line on which this program is the engine.
pub(crate) const SERVE: &str = "bench-engine";
const LOGS: usize = 40;

/// Each declares all that the reference takes, but that the mesher has only smooth worlds.
fn engine(part: &str) -> Engine {
    let declared = Engine::reference().declaration().clone();
    match part {
        "field" => Engine::reference().with_field(DiffLayer::new).declare(declared),
        "mesher" => Engine::reference()
            .with_mesher(|_| MarchingCubes::default())
            .declare(declared.surface(Surface::MarchingCubes)),
        // As `redig serve --whole` is.
        _ => Engine::reference()
            .declare(declared.tolerance(Tolerance::default().distance(0.001)))
            .with_whole(|setup| World::new(&Engine::reference(), setup.clone())),
    }
}

pub(crate) fn serve(part: &str) -> ExitCode {
    remote::serve(|| engine(part), io::stdin().lock(), io::stdout())
        .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn campaign(options: &Options) -> Campaign {
    Campaign::default().seed(1).runs(options.size(LOGS) as u64).jobs(NonZeroUsize::MIN)
}

/// With its round trips. The engine has ended by the time that this returns.
fn over_the_pipe(options: &Options, part: &str) -> Result<(Summary, u64), Problem> {
    let remote = Launcher::program(env::current_exe()?, [SERVE, part]).start()?;
    let own = remote.clone();
    let summary = campaign(options).engine(move || own.install(Engine::reference())).run();
    Ok((summary, remote.round_trips()))
}

pub(super) fn against_in_process(options: &Options, part: &'static str) -> Outcome {
    if !cfg!(unix) {
        return Err(Problem::Skipped("only Unix tells the CPU time of another process".to_owned()));
    }
    Race::run(
        options,
        || timed(|| over_the_pipe(options, part)),
        || timed(|| campaign(options).engine(move || engine(part)).run()),
        |piped, here| {
            let (there, round_trips) = piped?;
            let work = |summary: &Summary| (summary.passed(), summary.ops, summary.checks.clone());
            same("what was run", &work(&there), &work(&here))?;
            let each = round_trips as f64 / here.ops as f64;
            Ok(format!("{} logs, {} operations, {each:.2} round trips for each", here.runs, here.ops))
        },
    )
}
