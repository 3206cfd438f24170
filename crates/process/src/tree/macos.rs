//! Processes on macOS: the process table, and kqueue for exits.

use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::path::Path;

use nix::sys::event::{EvFlags, EventFilter, FilterFlag, KEvent, Kqueue};
use rustix::io::Errno;
use rustix::process::{Pid, Signal, kill_process};
use sysinfo::{ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

use super::Process;

fn look<T>(
    which: ProcessesToUpdate<'_>,
    details: ProcessRefreshKind,
    read: impl Fn(&sysinfo::Process) -> T,
) -> Vec<T> {
    let Ok(mut system) = System::new() else { return Vec::new() };
    let _ = system.refresh_processes_specifics(which, true, details);
    system
        .processes()
        .values()
        .filter(|process| process.status() != ProcessStatus::Zombie)
        .map(read)
        .collect()
}

fn describe(process: &sysinfo::Process) -> Process {
    let parent = process.parent().map_or(0, sysinfo::Pid::as_u32);
    let is_suspended = process.status() == ProcessStatus::Stop;
    Process { pid: process.pid().as_u32(), parent, started: process.start_time(), is_suspended }
}

pub(super) fn find(pid: u32) -> Option<Process> {
    look(
        ProcessesToUpdate::Some(&[sysinfo::Pid::from_u32(pid)]),
        ProcessRefreshKind::nothing(),
        describe,
    )
    .pop()
}

pub(super) fn list() -> Vec<Process> {
    look(ProcessesToUpdate::All, ProcessRefreshKind::nothing(), describe)
}

pub(super) fn has_in_environment(pid: u32, entry: &str) -> bool {
    let details = ProcessRefreshKind::nothing().with_environ(UpdateKind::Always);
    let has_entry =
        |process: &sysinfo::Process| process.environ().iter().any(|found| found == entry);
    look(ProcessesToUpdate::Some(&[sysinfo::Pid::from_u32(pid)]), details, has_entry)
        .contains(&true)
}

pub(super) fn has_open(pid: u32, path: &Path) -> bool {
    let mut lsof = std::process::Command::new("/usr/sbin/lsof");
    lsof.args(["-t", "-a", "-p", &pid.to_string(), "--"]).arg(path);
    lsof.output().is_ok_and(|found| !found.stdout.is_empty())
}

/// Does nothing: macOS does not show one process the limits of another.
pub fn brand(_mark: &str) {}

pub(super) fn is_branded(_pid: u32, _mark: &str) -> bool {
    false
}

/// One particular process. Readable once it has exited.
pub(super) struct Handle {
    pid: Pid,
    exit: Kqueue,
}

impl Handle {
    pub(super) fn open(process: Process) -> Option<Self> {
        let pid = Pid::from_raw(process.pid.cast_signed())?;
        let exit = Kqueue::new().ok()?;
        let filter = EventFilter::EVFILT_PROC;
        let interest =
            KEvent::new(process.pid as usize, filter, EvFlags::EV_ADD, FilterFlag::NOTE_EXIT, 0, 0);
        exit.kevent(&[interest], &mut [], None).ok()?;
        process.is_running().then_some(Self { pid, exit })
    }

    /// Sends a signal; `false` if the process is not ours to signal.
    ///
    /// macOS signals only by pid, so this follows at once on the check that `open` made.
    pub(super) fn signal(&self, signal: Signal) -> bool {
        kill_process(self.pid, signal) != Err(Errno::PERM)
    }
}

impl AsFd for Handle {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.exit.as_fd()
    }
}

/// Does nothing: on macOS orphans go to `launchd`, and only their mark finds them.
pub fn adopt_orphans() -> io::Result<()> {
    Ok(())
}

pub(super) fn collect_adopted() {}
