//! From flags to the engine under test, and back to the command lines that name it.

use std::{env, path::Path, sync::Arc};

use itertools::Itertools;

use super::{
    Cli, MakeEngine,
    args::{CheckArgs, EngineArgs, LimitArgs, LogArgs},
    quote::{quoted, quoted_path},
};
use crate::{
    check::Invariant,
    fault::Fault,
    remote::Launcher,
    replay::{self, Replay},
    stage::Engine,
};

impl EngineArgs {
    pub(super) fn flags(&self) -> String {
        let engine = self.engine.iter().map(|command| format!(" --engine {}", quoted(command)));
        let timeout = self.timeout.map(|time| format!(" --timeout {}", time.as_secs_f64()));
        engine
            .chain(timeout)
            .chain(self.engine_memory.map(|most| format!(" --engine-memory {most}")))
            .collect()
    }
}

impl LimitArgs {
    fn flags(&self) -> String {
        let memory = self.max_memory.map(|bytes| format!(" --max-memory {}MiB", bytes.div_ceil(1 << 20)));
        memory.into_iter().chain(self.max_work.map(|millions| format!(" --max-work {millions}"))).collect()
    }

    /// The same engines, under these limits if any is given.
    pub(super) fn on(&self, make: Option<MakeEngine>) -> Option<MakeEngine> {
        if self.flags().is_empty() {
            return make;
        }
        let (make, allowance) = (make.unwrap_or(Arc::new(Engine::reference)), self.allowance());
        Some(Arc::new(move || Engine { allowance, ..make() }))
    }
}

impl Cli {
    /// The program's own engine, with a fault in it.
    pub(super) fn faulty(&self, fault: Option<Fault>) -> Result<Option<MakeEngine>, String> {
        let Some(fault) = fault else { return Ok(self.engine.clone()) };
        let own = self.engine.clone().unwrap_or(Arc::new(Engine::reference));
        displaces(fault, &own())?;
        Ok(Some(Arc::new(move || fault.install(own()))))
    }

    fn launcher(&self, args: &EngineArgs) -> Result<Option<Launcher>, String> {
        let launcher = match &args.engine {
            Some(_) if self.engine.is_some() => {
                return Err("this program has an engine of its own, so it takes no --engine".to_owned());
            }
            Some(command) => Launcher::shell(command),
            None if self.isolated => {
                let program = env::current_exe()
                    .map_err(|error| format!("cannot find this program, to start it again: {error}"))?;
                Launcher::program(program, env::args_os().skip(1).take(self.own_args).chain(["serve".into()]))
            }
            None if args.flags().is_empty() => return Ok(None),
            None => {
                return Err(
                    "--timeout and --engine-memory are for an engine in another process: give --engine"
                        .to_owned(),
                );
            }
        };
        let launcher = args.timeout.into_iter().fold(launcher, Launcher::timeout);
        Ok(Some(args.engine_memory.into_iter().fold(launcher, |launcher, most| launcher.memory(most << 20))))
    }

    /// What makes the engine for each log, or `None` for the reference as it is.
    pub(super) fn subject(
        &self,
        args: &EngineArgs,
        fault: Option<Fault>,
        waive: &[(String, String)],
    ) -> Result<Option<MakeEngine>, String> {
        let make: Option<MakeEngine> = match self.launcher(args)? {
            Some(launcher) => {
                let remote = launcher.start().map_err(|error| error.to_string())?;
                fault
                    .into_iter()
                    .try_for_each(|fault| displaces(fault, &remote.install(Engine::reference())))?;
                Some(Arc::new(move || {
                    remote.install(fault.map_or_else(Engine::reference, |fault| fault.engine()))
                }))
            }
            None => self.faulty(fault)?,
        };
        if make.is_none() && waive.is_empty() {
            return Ok(None);
        }
        let (make, waive) = (make.unwrap_or(Arc::new(Engine::reference)), waive.to_vec());
        let waiving = move || {
            let engine = make();
            let declared = waive
                .iter()
                .fold(engine.declaration().clone(), |declared, (name, reason)| declared.waive(name, reason));
            engine.declare(declared)
        };
        replay::validate(&waiving()).map_err(|error| error.to_string())?;
        Ok(Some(Arc::new(waiving)))
    }

    pub(super) fn checked_engine(&self, args: &CheckArgs) -> Result<Option<MakeEngine>, String> {
        Ok(args.limits.on(self.subject(&args.engine, args.fault, &args.waive)?))
    }

    /// For the program's own engine, where that runs in this process: the same in a second copy of the program, which
    /// has none of the state that earlier logs have left here. If that cannot start, `make` stands in.
    pub(super) fn in_own_process(&self, args: &CheckArgs, make: Option<&MakeEngine>) -> Option<MakeEngine> {
        let make = make.filter(|_| self.engine.is_some() && !self.isolated)?.clone();
        let (cli, args) = (self.clone().isolated(true), args.clone());
        Some(Arc::new(move || cli.checked_engine(&args).ok().flatten().as_ref().unwrap_or(&make)()))
    }

    /// The words that start this program.
    fn program(&self) -> String {
        let own = env::args_os().take(1 + self.own_args).map(quoted).join(" ");
        if self.engine.is_some() { own } else { "redig".to_owned() }
    }

    /// The command line that replays files as these flags do, or on the reference.
    pub(super) fn replay_command(&self, args: &CheckArgs, paths: &[&Path], on_reference: bool) -> String {
        let path = paths.iter().map(|path| quoted_path(path)).join(" ");
        let command = if on_reference {
            format!("redig replay {path}")
        } else {
            let fault = args.fault.map(|fault| format!(" --fault {fault}"));
            let waivers = args
                .waive
                .iter()
                .map(|(name, reason)| format!(" --waive {}", quoted(format!("{name}={reason}"))));
            format!(
                "{} replay {path}{}{}",
                self.program(),
                args.engine.flags(),
                fault.into_iter().chain(waivers).join("")
            )
        };
        let command = command + &args.limits.flags();
        match &args.checks.0[..] {
            [] => command + " --checks none",
            checks if checks == Invariant::ALL => command,
            checks => format!("{command} --checks {}", checks.iter().join(",")),
        }
    }

    /// The command line that writes the log of a seed.
    pub(super) fn gen_command(&self, args: &EngineArgs, logs: &LogArgs, seed: u64) -> String {
        let ops = logs.ops.map(|ops| format!(" --ops {ops}")).unwrap_or_default();
        format!("{} gen --seed {seed} --profile {}{ops}{}", self.program(), logs.profile, args.flags())
    }
}

/// A replay of one log, on what `subject` gave.
pub(super) fn replay_on(make: Option<&MakeEngine>, checks: &[Invariant]) -> Replay {
    make.into_iter().fold(Replay::default().checks(checks), |replay, make| replay.engine(make()))
}

/// A fault and the engine cannot both be one stage.
fn displaces(fault: Fault, engine: &Engine) -> Result<(), String> {
    match fault.engine().own.into_iter().any(|role| engine.owns(role)) {
        true => Err(format!(
            "the engine has a {} stage of its own, so there is no place for the fault {fault}",
            fault.stage()
        )),
        false => Ok(()),
    }
}
