//! Waiting on several descriptors at once, and a child's exit as one of them.

use std::io::{self, PipeReader};
use std::os::fd::BorrowedFd;
use std::thread;
use std::time::Instant;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::{Errno, retry_on_intr};
use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};

/// A descriptor and what to wait for on it; `None` is never ready.
pub type Interest<'a> = Option<(BorrowedFd<'a>, PollFlags)>;

/// Waits until something is ready or has hung up, and says which. At the deadline none is.
pub fn ready<const N: usize>(
    interests: [Interest<'_>; N],
    deadline: Option<Instant>,
) -> io::Result<[bool; N]> {
    let mut polled: Vec<_> = interests
        .iter()
        .flatten()
        .map(|&(fd, flags)| PollFd::from_borrowed_fd(fd, flags))
        .collect();
    retry_on_intr(|| {
        let left = deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
        poll(&mut polled, left.and_then(|left| Timespec::try_from(left).ok()).as_ref())
    })?;
    let mut answers = polled.iter().map(|fd| !fd.revents().is_empty());
    Ok(interests.map(|interest| interest.is_some() && answers.next() == Some(true)))
}

/// A pipe that becomes readable when the child exits.
///
/// The child is left uncollected, so its pid and its group's stay its own until the caller waits.
pub fn exit_of(child: Pid) -> io::Result<PipeReader> {
    let (exited, alive) = io::pipe()?;
    thread::Builder::new().name("child-exit".into()).spawn(move || {
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOWAIT;
        let _ = retry_on_intr(|| waitid(WaitId::Pid(child), options));
        drop(alive);
    })?;
    Ok(exited)
}

/// Whether a non-blocking read or write failed only for now.
pub fn is_transient(error: Errno) -> bool {
    error == Errno::AGAIN || error == Errno::INTR
}
