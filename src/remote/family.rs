//! An engine's process and all that it starts: ending them, and weighing them.

use std::{
    fs, io,
    process::{Child, Command, Stdio},
    time::{Duration, Instant},
};

/// Looking through every process is dear, so members are looked for less often than they are weighed.
const CENSUS: Duration = Duration::from_millis(250);

pub(super) struct Family {
    pub engine: Child,
    /// On Unix, a shell that leads the process group, and kills it when its input closes. That happens however
    /// redig ends, which no handler of signals could promise.
    guardian: Option<Child>,
    members: Vec<u32>,
    counted: Instant,
}

impl Family {
    pub(super) fn spawn(command: &mut Command) -> io::Result<Self> {
        let mut guardian = guardian(command)?;
        let engine =
            command.spawn().inspect_err(|_| guardian.iter_mut().for_each(|guardian| _ = guardian.wait()))?;
        Ok(Self { members: vec![engine.id()], engine, guardian, counted: Instant::now() })
    }

    /// The resident bytes of all, or 0 where there is no `/proc`.
    pub(super) fn memory(&mut self) -> u64 {
        if let Some(group) = self.guardian.as_ref().map(Child::id).filter(|_| self.counted.elapsed() > CENSUS)
        {
            let entries = fs::read_dir("/proc").into_iter().flatten();
            let ids = entries.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
            self.members = ids.filter(|id| *id == self.engine.id() || group_of(*id) == Some(group)).collect();
            self.counted = Instant::now();
        }
        self.members.iter().filter_map(|id| resident(*id)).sum()
    }

    pub(super) fn kill(&mut self) {
        if cfg!(windows) && matches!(self.engine.try_wait(), Ok(None)) {
            let tree = ["/T", "/F", "/PID", &self.engine.id().to_string()];
            let _ = Command::new("taskkill").args(tree).stdout(Stdio::null()).stderr(Stdio::null()).status();
        }
        // Waiting closes its input.
        self.guardian.take().iter_mut().for_each(|guardian| _ = guardian.wait());
        let _ = self.engine.kill();
        let _ = self.engine.wait();
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Starts one, and has `command` join its group.
#[cfg(unix)]
fn guardian(command: &mut Command) -> io::Result<Option<Child>> {
    use std::os::unix::process::CommandExt;

    let mut shell = Command::new("/bin/sh");
    // An engine may signal its own group, as a script does that cleans up with `kill 0`.
    shell.args(["-c", "trap '' HUP INT TERM; read _; kill -s KILL 0"]).process_group(0);
    let guardian = shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    command.process_group(guardian.id().cast_signed());
    Ok(Some(guardian))
}

#[cfg(not(unix))]
fn guardian(_: &mut Command) -> io::Result<Option<Child>> {
    Ok(None)
}

fn group_of(id: u32) -> Option<u32> {
    // The fields after the name, which may hold anything, are the state, the parent and the group.
    let stat = fs::read(format!("/proc/{id}/stat")).ok()?;
    String::from_utf8_lossy(&stat).rsplit(')').next()?.split_whitespace().nth(2)?.parse().ok()
}

fn resident(id: u32) -> Option<u64> {
    let status = fs::read(format!("/proc/{id}/status")).ok()?;
    let kibibytes: u64 =
        String::from_utf8_lossy(&status).split("VmRSS:").nth(1)?.split_whitespace().next()?.parse().ok()?;
    Some(kibibytes << 10)
}
