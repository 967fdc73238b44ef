//! `--transcript`: a file of what an engine was sent.

use std::{fs::File, io::Read, path::Path};

use anyhow::{Result, ensure};

use super::{Cli, args::CheckArgs};
use crate::{
    log::Op,
    remote::Transcript,
    report::{files::Destination, shown},
};

const START: &[u8] = br#"{"hello":"#;

pub(super) struct TranscriptFile<'a>(Destination<'a>);

impl<'a> TranscriptFile<'a> {
    /// With its name forgotten, as in `--transcript logs/*`, it would take a log's. So it replaces only a transcript.
    pub(super) fn new(cli: &Cli, args: &CheckArgs, path: &'a Path) -> Result<Self> {
        ensure!(
            cli.engine.is_some() || args.engine.engine.is_some(),
            "--transcript records the requests to an engine in another process: pass --engine"
        );
        let place = Destination::new(path, &[])?;
        let mut start = Vec::new();
        if path.is_file() {
            let read =
                File::open(path).and_then(|file| file.take(START.len() as u64).read_to_end(&mut start));
            read.map_err(|error| place.failed(error))?;
        }
        let is_replaceable = start.is_empty() || start == START;
        ensure!(is_replaceable, "{}: refusing to overwrite a file that is not a transcript", shown(path));
        Ok(Self(place))
    }

    /// Keeps what `work` sends, even if that ends in an error.
    pub(super) fn record<T>(&self, cli: &Cli, work: impl FnOnce(&Cli) -> Result<T>) -> Result<T> {
        self.0.fill(|file| {
            let transcript = Transcript::new(file.try_clone());
            let result = work(&Cli { transcript: Some(transcript.clone()), ..cli.clone().isolated(true) });
            transcript.finish().map(|()| result).map_err(|error| self.0.failed(error))
        })?
    }

    /// Keeps what a new process is sent for these logs, each up to its first violation.
    pub(super) fn record_logs(&self, cli: &Cli, args: &CheckArgs, logs: Vec<Vec<Op>>) -> Result<()> {
        self.record(cli, |cli| {
            let replay = args.replay(&cli.checked_engine(args)?).stop_at_first_violation(Default::default());
            for (number, log) in (0..).zip(logs) {
                replay.begin_log(number);
                _ = replay.run_ops("transcript", log);
            }
            Ok(())
        })
    }
}
