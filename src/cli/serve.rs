//! `redig serve`.

use std::io;

use anyhow::{Result, bail};

use super::{Cli, Output, Status, args::ServeArgs};
use crate::{
    pipeline::World,
    remote,
    stage::{Engine, Role},
};

/// Tighter than a whole engine is held to when it says nothing, since these are the reference's own meshes.
const WHOLE_TOLERANCE: f64 = 0.001;

pub(super) fn run(cli: &Cli, args: &ServeArgs, out: &mut Output) -> Result<Status> {
    let make = cli.faulty(args.fault)?;
    let served = || {
        let mut engine = make();
        if args.whole && engine.whole.is_none() {
            let mut declared = engine.declaration().clone();
            declared.tolerance.distance = declared.tolerance.distance.max(WHOLE_TOLERANCE);
            // The limits are those of the replay that drives it.
            let engine = engine.max_memory(u64::MAX).max_work(u64::MAX);
            return Engine::reference()
                .declare(declared)
                .with_whole(move |setup| World::new(&engine, setup.clone()));
        }
        // The reference server has every stage, and not the faulty one alone.
        engine.own.extend(Role::STAGES.iter().filter(|_| cli.engine.is_none()));
        engine
    };
    match remote::serve_with(&served, !args.plain, io::stdin().lock(), io::stdout()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => bail!("cannot serve: {error}"),
        ended => out.check(ended),
    }
    Ok(Status::Held)
}
