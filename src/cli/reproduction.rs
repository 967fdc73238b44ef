//! The log and the command that a page hands to its reader, who has none of the sender's files.

use std::{
    env,
    fs::File,
    io::{self, BufReader, Read},
    path::Path,
};

use anyhow::{Context, Result};

use super::{
    Cli,
    args::{CheckArgs, ReplayArgs},
    files::{self, Log},
    quote::quoted,
};
use crate::{
    log::{Reader, printable},
    replay::GapKind,
    report::{
        page::{Attachment, Reproduction, without_folders},
        shown,
    },
};

/// What the reader replaces by the command of their own copy of the engine.
const PLACEHOLDER: &str = "ENGINE";

/// Reads a log for its page.
pub(super) fn read(cli: &Cli, args: &ReplayArgs, path: &Path) -> Result<(Log, Reproduction)> {
    let is_file = path != "-" && path.is_file();
    let input: Box<dyn Read> = if path == "-" {
        Box::new(io::stdin().lock())
    } else {
        Box::new(File::open(path).with_context(|| shown(path))?)
    };
    let mut attachment = Attachment::default();
    let mut input = BufReader::new(attachment.copying(input));
    let reader = Reader::new(&mut input, &path.display().to_string()).salvage(args.read.salvage);
    let log = files::hold(reader, &args.check.limits, args.until.unwrap_or(u64::MAX))?;
    // A stream may never end, so only a file is read on past `--until` or past damage.
    if is_file {
        io::copy(&mut input, &mut io::sink()).with_context(|| shown(path))?;
    }
    drop(input);
    let is_partial = !is_file && log.gap.as_ref().is_some_and(|gap| gap.kind != GapKind::Cut);

    let name = attachment.name(is_file.then_some(path));
    let (check, engine) = portable(&args.check);
    let mut command = cli.replay_command(&check, &[Path::new(&name)], false);
    if cli.engine.is_some() {
        command = command.replacen(&cli.program(), &own_program(cli), 1);
    }
    if args.read.salvage {
        command += " --salvage";
    }
    Ok((log, Reproduction { name, command, until: args.until, engine, is_partial, log: attachment }))
}

/// The flags with what `redig.toml` gave spelled out. An engine command that names the sender's folders cannot run
/// elsewhere, so it is replaced, and returned without them.
fn portable(check: &CheckArgs) -> (CheckArgs, Option<String>) {
    let mut check = check.clone();
    check.engine.config = None;
    if let Some(configured) = check.engine.configured.take() {
        check.waive.splice(..0, configured.waivers);
    }
    for waiver in &mut check.waive {
        waiver.name = without_folders(&waiver.name);
        waiver.reason = without_folders(&waiver.reason);
    }
    let shortened = check.engine.engine.as_deref().map(without_folders);
    if shortened == check.engine.engine {
        return (check, None);
    }
    check.engine.engine = Some(PLACEHOLDER.to_owned());
    (check, shortened.as_deref().map(printable))
}

/// The words that start a program with an engine of its own, without its folder.
fn own_program(cli: &Cli) -> String {
    let mut words = env::args_os().take(1 + cli.own_args);
    let program = words.next().unwrap_or_default();
    let program = quoted(Path::new(&program).file_name().unwrap_or_default());
    words.fold(program, |all, word| all + " " + &quoted(without_folders(&word.to_string_lossy())))
}
