//! An engine's process and all that it starts: keeping Ctrl-C from them, ending them, and measuring their memory.
//!
//! They must end however redig does, which no handler of signals could promise. On Windows a job object sees to that.
//! Unix has no such thing, so there a guardian leads their group: a shell that kills them all when its input closes.

use std::{
    collections::BTreeSet,
    fs, io,
    process::{Command, ExitStatus},
    sync::{Mutex, PoisonError},
    thread,
    time::{Duration, Instant},
};

use process_wrap::std::{ChildWrapper, CommandWrap};

type Child = Box<dyn ChildWrapper>;

/// Reading all of `/proc` is slow, so members are listed less often than they are measured.
const LISTING_INTERVAL: Duration = Duration::from_millis(250);
/// A process that outlasts this is left behind: it may be another user's, or stuck in a driver.
const KILL_TIMEOUT: Duration = Duration::from_secs(5);

pub(super) struct ProcessGroup {
    pub engine: Child,
    /// Until it is reaped, no other group can have its id.
    guardian: Option<Child>,
    members: BTreeSet<u32>,
    /// All other processes at the last listing. A process is born into its group, so these need no second look.
    others: BTreeSet<u32>,
    listed: Instant,
}

impl ProcessGroup {
    pub(super) fn spawn(command: Command) -> io::Result<Self> {
        // macOS makes a pipe and marks it close-on-exec in two steps, and a process that another thread starts between
        // them holds the pipe open.
        static SPAWNING: Mutex<()> = Mutex::new(());
        let _alone = SPAWNING.lock().unwrap_or_else(PoisonError::into_inner);
        let (engine, guardian) = spawn_grouped(command)?;
        Ok(Self {
            members: [engine.id()].into(),
            others: BTreeSet::new(),
            engine,
            guardian,
            listed: Instant::now(),
        })
    }

    /// The resident bytes of all, or 0 where there is no `/proc`.
    pub(super) fn memory(&mut self) -> u64 {
        if !cfg!(target_os = "linux") {
            return 0;
        }
        if let Some(group) = self.guardian.as_ref().map(|guardian| guardian.id())
            && self.listed.elapsed() > LISTING_INTERVAL
        {
            let entries = fs::read_dir("/proc").into_iter().flatten();
            let ids = entries.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
            let is_member = |id: &u32| {
                *id == self.engine.id() || (!self.others.contains(id) && group_of(*id) == Some(group))
            };
            (self.members, self.others) = ids.partition(is_member);
            self.listed = Instant::now();
        }
        self.members.iter().filter_map(|id| resident(*id)).sum()
    }

    pub(super) fn kill(&mut self) {
        if let Some(mut guardian) = self.guardian.take() {
            kill(&mut guardian);
        }
        kill(&mut self.engine);
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        self.kill();
    }
}

/// How a process ended, if it does so in time. Those that it has started may go on.
pub(super) fn wait_for(child: &mut Child, timeout: Duration) -> Option<ExitStatus> {
    let began = Instant::now();
    loop {
        match child.inner_mut().try_wait() {
            Ok(None) if began.elapsed() < timeout => thread::sleep(Duration::from_millis(1)),
            status => return status.ok().flatten(),
        }
    }
}

fn kill(child: &mut Child) {
    let _ = child.start_kill();
    wait_for(child, KILL_TIMEOUT);
}

/// The engine, and the guardian whose group it has joined. The terminal's signals do not reach that group.
#[cfg(unix)]
fn spawn_grouped(mut command: Command) -> io::Result<(Child, Option<Child>)> {
    use std::{os::unix::process::CommandExt, process::Stdio};

    let mut shell = Command::new("/bin/sh");
    // An engine may signal its own group, as a script does that cleans up with `kill 0`.
    shell.args(["-c", "trap '' HUP INT TERM; read _; kill -s KILL 0"]);
    shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
    let mut guardian = CommandWrap::from(shell).wrap(process_wrap::std::ProcessGroup::leader()).spawn()?;
    let engine = command.process_group(guardian.id().cast_signed()).spawn();
    Ok((Box::new(engine.inspect_err(|_| kill(&mut guardian))?), Some(guardian)))
}

/// A new group ignores Ctrl-C, but Ctrl-Break reaches all on a console, so the engine gets a hidden one too.
#[cfg(windows)]
fn spawn_grouped(command: Command) -> io::Result<(Child, Option<Child>)> {
    use process_wrap::std::{CreationFlags, JobObject, KillOnDrop};

    const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
    const CREATE_NO_WINDOW: u32 = 0x800_0000;
    let flags = CreationFlags(CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW);
    Ok((CommandWrap::from(command).wrap(flags).wrap(KillOnDrop).wrap(JobObject).spawn()?, None))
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
