//! Outliving a campaign whose engine aborts or hangs inside redig's own process.
//!
//! The campaign runs in a second copy of the program, at full speed, and leaves its counts in a folder. If that copy is
//! lost, the first goes on from them with the engine behind the protocol, where the loss is a finding like any other.

use std::{
    env,
    ffi::OsString,
    fs,
    io::{self, Read, Write},
    path::Path,
    process::{self, Command, Stdio},
    sync::atomic::Ordering::Relaxed,
    thread,
    time::Duration,
};

use super::{Cli, Status, console::stop_flag};
use crate::{
    campaign::{Checkpoint, Summary},
    stage::watchdog,
};

// The files in that folder.
const COUNTS: &str = "counts";
const NEXT_COUNTS: &str = "counts.new";
const ENDED: &str = "ended";
const HUNG: &str = "hung";

const TICK: Duration = Duration::from_millis(5);

pub(super) enum Ending {
    /// It has said all that there is to say.
    Ended(Status),
    /// `how` completes "the engine ...".
    Lost { how: String, checkpoint: Option<Box<Checkpoint>> },
}

/// Runs this `fuzz` command in another process, with a `seed` if the command has none.
pub(super) fn supervise(cli: &Cli, seed: Option<u64>) -> io::Result<Ending> {
    let folder = tempfile::tempdir()?;
    let mut words = Vec::from_iter(env::args_os().skip(1));
    let before_flags = words.iter().skip(cli.own_args).take_while(|word| *word != "fuzz").count() + 1;
    let mut added = vec![OsString::from("--supervised"), folder.path().into()];
    added.extend(seed.map(|seed| format!("--seed={seed}").into()));
    let at = cli.own_args + before_flags;
    words.splice(at..at, added);

    let stop = stop_flag();
    let mut campaign = Command::new(env::current_exe()?).args(words).stdin(Stdio::piped()).spawn()?;
    let mut is_told = false;
    let status = loop {
        if let Some(status) = campaign.try_wait()? {
            break status;
        } else if let Some(input) = campaign.stdin.as_mut().filter(|_| stop.load(Relaxed) && !is_told) {
            is_told = true;
            _ = input.write_all(b"\n");
        }
        thread::sleep(TICK);
    };
    let file = |name: &str| fs::read(folder.path().join(name)).ok();
    let statuses = [Status::Held, Status::Violated, Status::BadInput];
    if let Some(ended) = statuses.into_iter().find(|status| file(ENDED) == Some(vec![*status as u8])) {
        return Ok(Ending::Ended(ended));
    }
    let how = file(HUNG)
        .map_or(format!("terminated redig's process ({status})"), |_| "hung in redig's process".to_owned());
    Ok(Ending::Lost { how, checkpoint: file(COUNTS).and_then(Checkpoint::decode).map(Box::new) })
}

/// The campaign's end. What it cannot write costs only work: the supervisor then does that again.
pub(super) struct Supervised<'a>(&'a Path);

impl<'a> Supervised<'a> {
    pub(super) fn start(folder: &'a Path, timeout: Duration) -> Self {
        let stop = stop_flag();
        // A byte asks it to stop. The input ends only if the supervisor is gone.
        thread::spawn(move || {
            while io::stdin().read_exact(&mut [0]).is_ok() {
                stop.store(true, Relaxed);
            }
            process::exit(Status::BadInput as i32)
        });
        let hung = folder.join(HUNG);
        thread::spawn(move || {
            watchdog::wait_for_hang(timeout);
            _ = fs::write(hung, []);
            process::exit(Status::BadInput as i32)
        });
        Self(folder)
    }

    pub(super) fn keep(&self, summary: &Summary) {
        let next = self.0.join(NEXT_COUNTS);
        _ = fs::write(&next, Checkpoint::encode(summary))
            .and_then(|()| fs::rename(next, self.0.join(COUNTS)));
    }

    pub(super) fn end(self, status: Status) {
        _ = fs::write(self.0.join(ENDED), [status as u8]);
    }
}
