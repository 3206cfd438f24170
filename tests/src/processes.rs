//! Looking at processes, and signalling them by id.

use std::collections::BTreeSet;

pub use nix::sys::signal::Signal;
use sysinfo::{
    Pid, Process, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind,
};

use crate::wait_for;

/// Whether the process is running. One that has exited but is not yet reaped is not.
pub fn alive(pid: u32) -> bool {
    // On Linux it shows as exited once its first thread has, while the others still hold its locks.
    if std::fs::read_dir(format!("/proc/{pid}/task")).is_ok_and(|threads| threads.count() > 1) {
        return true;
    }
    let pid = Pid::from_u32(pid);
    let system = snapshot(ProcessesToUpdate::Some(&[pid]), ProcessRefreshKind::nothing());
    system.process(pid).is_some_and(running)
}

/// The running children of a process, their children, and so on.
pub fn descendants(pid: u32) -> Vec<u32> {
    let system = snapshot(ProcessesToUpdate::All, ProcessRefreshKind::nothing());
    with_descendants(&system, BTreeSet::from([pid])).into_iter().filter(|&id| id != pid).collect()
}

/// A process's arguments joined by spaces, as `ps` shows them; empty if it is gone.
pub fn command_line(pid: u32) -> String {
    let pid = Pid::from_u32(pid);
    let wanted = ProcessRefreshKind::nothing().with_cmd(UpdateKind::Always);
    let system = snapshot(ProcessesToUpdate::Some(&[pid]), wanted);
    let words = system.process(pid).map_or(&[][..], Process::cmd);
    words.join(" ".as_ref()).to_string_lossy().into_owned()
}

/// Sends a signal to one process, which may be gone already.
pub fn signal(pid: u32, signal: Signal) {
    let pid = i32::try_from(pid).ok().filter(|&pid| pid > 1).expect("the id of one process");
    let _ = nix::sys::signal::kill(nix::unistd::Pid::from_raw(pid), signal);
}

/// Waits until none of these processes is running.
#[track_caller]
pub fn wait_gone(pids: &[u32]) {
    let left = || -> Vec<_> {
        pids.iter().filter(|&&pid| alive(pid)).map(|&pid| (pid, command_line(pid))).collect()
    };
    wait_for("processes to end", left, Vec::is_empty);
}

/// The processes that a sandbox started, however far they have detached themselves.
pub(crate) struct Census {
    pub(crate) pids: Vec<u32>,
    /// The sockets of the tmux servers in whose panes some of them run.
    pub(crate) tmux_sockets: BTreeSet<String>,
}

impl Census {
    /// Finds the processes whose `HOME` is `home`, which no one else knows, and their descendants.
    pub(crate) fn of_home(home: &std::path::Path) -> Self {
        let wanted = ProcessRefreshKind::nothing().with_environ(UpdateKind::Always);
        let system = snapshot(ProcessesToUpdate::All, wanted);
        let ours: Vec<_> = (system.processes().values())
            .filter(|process| running(process) && variable(process, "HOME") == home.to_str())
            .collect();
        let tmux_sockets = (ours.iter())
            .filter_map(|process| Some(variable(process, "TMUX")?.split(',').next()?.to_owned()))
            .collect();
        let roots = ours.iter().map(|process| process.pid().as_u32()).collect();
        Self { pids: with_descendants(&system, roots).into_iter().collect(), tmux_sockets }
    }
}

fn snapshot(which: ProcessesToUpdate, wanted: ProcessRefreshKind) -> System {
    let mut system = System::new().expect("the process table");
    system.refresh_processes_specifics(which, true, wanted.without_tasks());
    system
}

fn running(process: &Process) -> bool {
    !matches!(process.status(), ProcessStatus::Zombie | ProcessStatus::Dead)
}

fn variable<'a>(process: &'a Process, name: &str) -> Option<&'a str> {
    process.environ().iter().find_map(|pair| pair.to_str()?.strip_prefix(name)?.strip_prefix('='))
}

fn with_descendants(system: &System, mut family: BTreeSet<u32>) -> BTreeSet<u32> {
    loop {
        let known = family.len();
        for (pid, process) in system.processes() {
            if running(process) && process.parent().is_some_and(|id| family.contains(&id.as_u32()))
            {
                family.insert(pid.as_u32());
            }
        }
        if family.len() == known {
            return family;
        }
    }
}
