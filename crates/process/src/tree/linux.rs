//! Processes on Linux: `/proc`, pidfds and adoption as a subreaper.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{process, thread};

use rustix::io::Errno;
use rustix::process::{
    Pid, PidfdFlags, Resource, Rlimit, Signal, WaitOptions, getpid, getrlimit, pidfd_open,
    pidfd_send_signal, set_child_subreaper, setrlimit, waitpid,
};
use signal_hook::consts::SIGCHLD;
use signal_hook::iterator::Signals;

use super::Process;

/// How long a waiter has to collect a child that leads a session before it counts as adopted.
const WAITER_HEAD_START: Duration = Duration::from_secs(2);

static ADOPTING: AtomicBool = AtomicBool::new(false);

/// The fields of `/proc/PID/stat` that we use.
struct Stat {
    process: Process,
    group: u32,
    session: u32,
    exited: bool,
}

impl Stat {
    fn read(pid: u32) -> Option<Self> {
        let mut buffer = [0; 1024];
        let length = File::open(format!("/proc/{pid}/stat")).ok()?.read(&mut buffer).ok()?;
        // The name comes first, in parentheses, and may hold any byte.
        let after_name = memchr::memrchr(b')', &buffer[..length])? + 1;
        let fields: Vec<_> =
            str::from_utf8(&buffer[after_name..length]).ok()?.split_whitespace().take(20).collect();
        let [state, parent, group, session, .., threads, _, started] = fields[..] else {
            return None;
        };
        Some(Self {
            process: Process {
                pid,
                parent: parent.parse().ok()?,
                started: started.parse().ok()?,
                is_suspended: state == "T",
            },
            group: group.parse().ok()?,
            session: session.parse().ok()?,
            // A process whose first thread has ended shows as a zombie while the others run.
            exited: matches!(state, "Z" | "X") && matches!(threads, "0" | "1"),
        })
    }

    fn all() -> impl Iterator<Item = Self> {
        let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
        entries.filter_map(|entry| Self::read(entry.file_name().to_str()?.parse().ok()?))
    }

    fn running(self) -> Option<Process> {
        (!self.exited).then_some(self.process)
    }
}

pub(super) fn find(pid: u32) -> Option<Process> {
    Stat::read(pid)?.running()
}

pub(super) fn list() -> Vec<Process> {
    Stat::all().filter_map(Stat::running).collect()
}

pub(super) fn has_in_environment(pid: u32, entry: &str) -> bool {
    fs::read(format!("/proc/{pid}/environ")).is_ok_and(|environment| {
        environment.split(|&byte| byte == 0).any(|found| found == entry.as_bytes())
    })
}

pub(super) fn has_open(pid: u32, path: &Path) -> bool {
    let Ok(path) = path.canonicalize() else { return false };
    let mut open = fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten();
    open.any(|descriptor| descriptor.path().read_link().is_ok_and(|target| target == path))
}

/// Marks this process and its descendants in a way that outlasts `env -i`, and a daemon that writes
/// its title over its environment: by the limit on file locks, which Linux passes on and never applies.
pub fn brand(mark: &str) {
    let limit = Rlimit { current: Some(brand_of(mark)), ..getrlimit(Resource::Locks) };
    // Under a lower hard limit this fails, and the environment is then the only mark.
    let _ = setrlimit(Resource::Locks, limit);
}

pub(super) fn is_branded(pid: u32, mark: &str) -> bool {
    let limits = fs::read_to_string(format!("/proc/{pid}/limits")).unwrap_or_default();
    let locks = limits.split_once("Max file locks");
    locks.and_then(|(_, rest)| rest.split_whitespace().next()?.parse().ok()) == Some(brand_of(mark))
}

/// 62 bits of the mark's FNV-1a hash, which unlike the standard hasher's is the same in every build.
fn brand_of(mark: &str) -> u64 {
    let step = |hash: u64, byte: u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    (1 << 62) | (mark.bytes().fold(0xcbf2_9ce4_8422_2325, step) >> 2)
}

/// One particular process. Readable once it has exited.
pub(super) struct Handle(OwnedFd);

impl Handle {
    pub(super) fn open(process: Process) -> Option<Self> {
        let handle =
            pidfd_open(Pid::from_raw(process.pid.cast_signed())?, PidfdFlags::empty()).ok()?;
        // Checked after opening, so that the handle is of the process that was listed.
        process.is_running().then_some(Self(handle))
    }

    /// Sends a signal; `false` if the process is not ours to signal.
    pub(super) fn signal(&self, signal: Signal) -> bool {
        pidfd_send_signal(&self.0, signal) != Err(Errno::PERM)
    }
}

impl AsFd for Handle {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

/// Makes orphans among this process's descendants its children, so that none leaves its tree.
///
/// They are collected when they exit. Children that this process started itself are left to
/// whoever waits for them.
pub fn adopt_orphans() -> io::Result<()> {
    if ADOPTING.swap(true, Ordering::Relaxed) {
        return Ok(());
    }
    let mut exits = Signals::new([SIGCHLD])?;
    thread::Builder::new().name("orphans".into()).spawn(move || {
        for _ in exits.forever() {
            let doubtful = collect_adopted();
            thread::sleep(WAITER_HEAD_START);
            let unclaimed = |zombie: &Process| {
                Stat::read(zombie.pid)
                    .is_some_and(|now| now.process.identity() == zombie.identity())
            };
            doubtful.into_iter().filter(unclaimed).for_each(collect);
        }
    })?;
    Ok(set_child_subreaper(Some(getpid()))?)
}

/// Collects the exited children that this process cannot have started itself.
///
/// One that it started is in its group or leads another. Those that lead a session are returned:
/// each is either a daemon that was adopted or an agent whose waiter is about to collect it.
pub(super) fn collect_adopted() -> Vec<Process> {
    let mut doubtful = Vec::new();
    let Some(this) = Stat::read(process::id()).filter(|_| ADOPTING.load(Ordering::Relaxed)) else {
        return doubtful;
    };
    for child in Stat::all().filter(|stat| stat.exited && stat.process.parent == this.process.pid) {
        let pid = child.process.pid;
        if child.session == pid {
            doubtful.push(child.process);
        } else if child.session != this.session || ![this.group, pid].contains(&child.group) {
            collect(child.process);
        }
    }
    doubtful
}

fn collect(zombie: Process) {
    if let Some(pid) = Pid::from_raw(zombie.pid.cast_signed()) {
        let _ = waitpid(Some(pid), WaitOptions::NOHANG);
    }
}
