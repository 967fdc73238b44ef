//! From flags to the engine under test, and back to the command lines that name it.

use std::{env, fmt::Display, path::Path, sync::Arc};

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;

use super::{
    Cli, MakeEngine,
    args::{CheckArgs, EngineArgs, LimitArgs, LogArgs},
    config,
    console::stop_flag,
    quote::{quoted, quoted_path},
};
use crate::{
    check::{Code, Invariant},
    fault::Fault,
    remote::Launcher,
    replay::{self, Replay},
    shrink::{Shrinker, Shrunk},
    stage::{Engine, Waiver},
};

/// A flag with its value, if it has one.
pub(super) fn flag(name: &str, value: Option<impl Display>) -> String {
    value.map(|value| format!(" --{name} {value}")).unwrap_or_default()
}

impl EngineArgs {
    /// As they were typed.
    pub(super) fn flags(&self) -> String {
        if let Some(configured) = &self.configured {
            return configured.flags.clone();
        }
        flag("engine", self.engine.as_ref().map(quoted))
            + &flag("timeout", self.timeout.map(|time| time.as_secs_f64()))
            + &flag("engine-memory", self.engine_memory)
            + &flag("config", self.config.as_deref().map(quoted_path))
            + if self.no_config { " --no-config" } else { "" }
    }

    fn has_limits(&self) -> bool {
        self.timeout.is_some() || self.engine_memory.is_some()
    }
}

impl LimitArgs {
    fn flags(&self) -> String {
        let memory = self.max_memory.map(|bytes| format!("{}MiB", bytes.div_ceil(1 << 20)));
        flag("max-memory", memory) + &flag("max-work", self.max_work)
    }

    /// The same engines, under these limits if any is given.
    pub(super) fn on(&self, make: MakeEngine) -> MakeEngine {
        let allowance = self.allowance();
        if self.flags().is_empty() { make } else { Arc::new(move || Engine { allowance, ..make() }) }
    }
}

impl CheckArgs {
    pub(super) fn replay(&self, make: &MakeEngine) -> Replay {
        Replay::default().checks(&self.checks.0).engine(make())
    }
}

impl Cli {
    /// The program's own engine, or else the reference, with a fault in it.
    pub(super) fn faulty(&self, fault: Option<Fault>) -> Result<MakeEngine> {
        let own = self.engine.clone().unwrap_or(Arc::new(Engine::reference));
        let Some(fault) = fault else { return Ok(own) };
        displaces(fault, &own())?;
        Ok(Arc::new(move || fault.install(own())))
    }

    /// Whether it starts a second copy of this program as the engine.
    fn isolates(&self, args: &EngineArgs) -> bool {
        self.isolated || (self.engine.is_some() && !self.is_supervised && args.has_limits())
    }

    fn launcher(&self, args: &EngineArgs) -> Result<Option<Launcher>> {
        let launcher = match &args.engine {
            Some(_) if self.engine.is_some() => {
                bail!("this program has a built-in engine, so it does not take --engine")
            }
            Some(command) => Launcher::shell(command),
            None if self.isolates(args) => {
                let program = env::current_exe()
                    .context("cannot find this program's executable to start a copy of it")?;
                Launcher::program(program, env::args_os().skip(1).take(self.own_args).chain(["serve".into()]))
            }
            None if self.is_supervised || !args.has_limits() => return Ok(None),
            None => {
                bail!(
                    "--timeout and --engine-memory apply only to an engine in another process: pass --engine"
                )
            }
        };
        let mut launcher = args.timeout.into_iter().fold(launcher, Launcher::timeout);
        launcher.folder = args.configured.as_ref().and_then(|configured| configured.folder.clone());
        launcher.transcript = self.transcript.clone();
        Ok(Some(args.engine_memory.into_iter().fold(launcher, |launcher, most| launcher.memory(most << 20))))
    }

    /// What makes the engine for each log.
    pub(super) fn subject(&self, args: &EngineArgs, fault: Option<Fault>) -> Result<MakeEngine> {
        let Some(launcher) = self.launcher(args)? else { return self.faulty(fault) };
        let remote = launcher.start()?;
        if let Some(fault) = fault {
            displaces(fault, &remote.install(Engine::reference()))?;
        }
        replay::validate(&remote.install(Engine::reference()))?;
        Ok(Arc::new(move || remote.install(fault.map_or_else(Engine::reference, |fault| fault.engine()))))
    }

    /// The same, with the waivers and the limits that the flags give.
    pub(super) fn checked_engine(&self, args: &CheckArgs) -> Result<MakeEngine> {
        Ok(args.limits.on(self.waiving(&args.engine, args.fault, &args.waive)?))
    }

    /// The subject, with the waivers of `redig.toml` and more.
    pub(super) fn waiving(
        &self,
        args: &EngineArgs,
        fault: Option<Fault>,
        more: &[Waiver],
    ) -> Result<MakeEngine> {
        let make = self.subject(args, fault)?;
        let configured = args.configured.iter().flat_map(|configured| &configured.waivers);
        let waivers = Vec::from_iter(configured.chain(more).cloned());
        let waiving = move || {
            let mut engine = make();
            Arc::make_mut(&mut engine.declared).waivers.extend(waivers.iter().cloned());
            engine
        };
        replay::validate(&waiving())?;
        Ok(Arc::new(waiving))
    }

    /// It stops at Ctrl-C. The program's own engine is confirmed in a second copy of the program, which has none of the
    /// state that earlier logs have left here, unless that cannot start.
    pub(super) fn shrinker(&self, args: &CheckArgs) -> Result<Shrinker> {
        let engine = self.checked_engine(args)?;
        let isolated = (self.engine.is_some() && !self.isolates(&args.engine)).then(|| -> MakeEngine {
            let (cli, args, engine) = (self.clone().isolated(true), args.clone(), engine.clone());
            Arc::new(move || cli.checked_engine(&args).as_ref().unwrap_or(&engine)())
        });
        Ok(Shrinker { engine, isolated, checks: args.checks.0.clone(), stop: stop_flag() })
    }

    /// The words that start this program.
    pub(super) fn program(&self) -> String {
        let own = env::args_os().take(1 + self.own_args).map(quoted).join(" ");
        if self.engine.is_some() { own } else { "redig".to_owned() }
    }

    /// The command line that replays files as these flags do, or on the reference.
    pub(super) fn replay_command(&self, args: &CheckArgs, paths: &[&Path], on_reference: bool) -> String {
        let path = paths.iter().map(|path| quoted_path(path)).join(" ");
        let mut command = format!("redig replay {path}");
        if Path::new(config::NAME).is_file() {
            command += " --no-config";
        }
        if !on_reference {
            command = format!(
                "{} replay {path}{}{}",
                self.program(),
                args.engine.flags(),
                flag("fault", args.fault)
            );
            for Waiver { name, reason } in &args.waive {
                command += &format!(" --waive {}", quoted(format!("{name}={reason}")));
            }
        }
        let command = command + &args.limits.flags();
        match &args.checks.0[..] {
            [] => command + " --checks none",
            checks if checks == Invariant::ALL => command,
            checks => format!("{command} --checks {}", checks.iter().join(",")),
        }
    }

    /// The same for a shrunk log. One that ends or hangs the program's own engine is replayed in a second copy.
    pub(super) fn reproducing_command(&self, args: &CheckArgs, paths: &[&Path], shrunk: &Shrunk) -> String {
        let code = shrunk.violation.code;
        let mut args = args.clone();
        if self.engine.is_some()
            && !self.isolated
            && code.invariant() == Invariant::NoCrash
            && code != Code::CrashPanic
        {
            args.engine.timeout.get_or_insert(Launcher::TIMEOUT);
        }
        self.replay_command(&args, paths, shrunk.on_reference)
    }

    /// The command line that writes the log of a seed.
    pub(super) fn gen_command(&self, args: &EngineArgs, logs: &LogArgs, seed: u64) -> String {
        format!("{} gen --seed {seed}{}{}", self.program(), logs.flags(), args.flags())
    }
}

/// A fault and the engine cannot both be one stage.
fn displaces(fault: Fault, engine: &Engine) -> Result<()> {
    let (is_taken, stage) = (fault.engine().own.into_iter().any(|role| engine.owns(role)), fault.stage());
    ensure!(
        !is_taken,
        "the engine has its own {stage} stage, so the seeded fault {fault} cannot replace that stage"
    );
    Ok(())
}
