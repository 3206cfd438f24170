//! Process trees: who started us, and ending everything that a member started.
//!
//! A process is ended only after it was seen to carry our mark or to descend from one that
//! does, and then through a handle that cannot come to mean another process.

#[cfg_attr(target_os = "linux", path = "tree/linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "tree/macos.rs")]
mod system;
#[cfg(test)]
pub(crate) mod tests;

use std::collections::{HashMap, HashSet};
use std::os::fd::AsFd;
use std::path::Path;
use std::time::{Duration, Instant};
use std::{iter, process};

use rustix::event::PollFlags;
use rustix::process::Signal;

use crate::readiness::ready;
use system::Handle;
pub use system::{adopt_orphans, brand};

/// The environment variable whose value, unique to a member, marks that member's processes.
pub const MARK: &str = "PANETEAM_MARK";

/// How long to wait for a killed process; one stuck in the kernel must not hang the caller.
const KILL_PATIENCE: Duration = Duration::from_secs(5);

/// A running process, as the system lists it.
#[derive(Clone, Copy)]
struct Process {
    pid: u32,
    parent: u32,
    /// When it started, which tells it from a later process with the same pid.
    started: u64,
    is_suspended: bool,
}

impl Process {
    fn identity(self) -> (u32, u64) {
        (self.pid, self.started)
    }

    fn is_running(self) -> bool {
        system::find(self.pid).is_some_and(|now| now.started == self.started)
    }
}

/// The pids of this process's parent, its parent's parent and so on.
pub fn ancestors() -> Vec<u32> {
    lineage(std::os::unix::process::parent_id())
}

/// `pid`, then its parent's and so on.
pub fn lineage(pid: u32) -> Vec<u32> {
    let parent_of = |&pid: &u32| system::find(pid).map(|process| process.parent);
    iter::successors(Some(pid), parent_of).take_while(|&pid| pid != 0).collect()
}

/// When a running process started, in the system's own unit: clock ticks since boot on Linux.
pub fn started(pid: u32) -> Option<u64> {
    system::find(pid).map(|process| process.started)
}

/// Ends every process that carries `mark`, and their descendants, but never this one.
///
/// They get SIGTERM, and SIGKILL after `grace`. Blocks until none is left.
pub fn end_marked(mark: &str, grace: Duration) {
    let entry = format!("{MARK}={mark}");
    let carries = |pid| system::is_branded(pid, mark) || system::has_in_environment(pid, &entry);
    end(|process| carries(process.pid), grace);
}

/// Ends every descendant of this process, as [`end_marked`] does. Returns whether all of them left
/// when asked.
pub fn end_descendants(grace: Duration) -> bool {
    let this = process::id();
    end(|process| process.parent == this, grace)
}

/// Continues the suspended processes that have the file at `path` open.
pub fn continue_users_of(path: &Path) {
    let is_user = |process: &Process| process.is_suspended && system::has_open(process.pid, path);
    for handle in system::list().into_iter().filter(is_user).filter_map(Handle::open) {
        handle.signal(Signal::CONT);
    }
}

fn end(is_root: impl Fn(Process) -> bool, grace: Duration) -> bool {
    let mut patient = true;
    let mut start = Instant::now();
    // Remembered between rounds, because a process loses its lineage when its parent exits.
    let mut condemned = HashSet::new();
    let mut untouchable = HashSet::new();
    while start.elapsed() < grace.saturating_add(KILL_PATIENCE) {
        let mut found =
            with_descendants(|process| condemned.contains(&process.identity()) || is_root(process));
        found.retain(|process| !untouchable.contains(&process.identity()));
        let Some(&awaited) = found.first() else { break };
        if condemned.is_empty() {
            // On a busy machine, finding them could use up their grace.
            start = Instant::now();
        }
        patient = start.elapsed() < grace;
        for process in found {
            let first_sight = condemned.insert(process.identity());
            let signals: &[Signal] = match (patient, first_sight) {
                // A stopped process acts on SIGTERM only once it is continued.
                (true, true) => &[Signal::TERM, Signal::CONT],
                (true, false) => continue,
                (false, _) => &[Signal::KILL],
            };
            let Some(handle) = Handle::open(process) else { continue };
            if !signals.iter().all(|&signal| handle.signal(signal)) {
                untouchable.insert(process.identity());
            }
        }
        if let Some(handle) =
            Handle::open(awaited).filter(|_| !untouchable.contains(&awaited.identity()))
        {
            let wait = if patient { grace } else { grace.saturating_add(KILL_PATIENCE) };
            let _ = ready([Some((handle.as_fd(), PollFlags::IN))], start.checked_add(wait));
        }
    }
    system::collect_adopted();
    patient
}

/// The chosen processes and all below them, parents first. This process ends its branch.
fn with_descendants(is_chosen: impl Fn(Process) -> bool) -> Vec<Process> {
    let this = process::id();
    let others = system::list().into_iter().filter(|process| process.pid != this);
    let (mut found, rest): (Vec<_>, Vec<_>) = others.partition(|&process| is_chosen(process));
    let mut children: HashMap<u32, Vec<Process>> = HashMap::new();
    for process in rest {
        children.entry(process.parent).or_default().push(process);
    }
    let mut visited = 0;
    while let Some(&parent) = found.get(visited) {
        // A child older than its parent belongs to an earlier holder of that pid.
        let own = children
            .remove(&parent.pid)
            .into_iter()
            .flatten()
            .filter(|child| child.started >= parent.started);
        found.extend(own);
        visited += 1;
    }
    found
}
