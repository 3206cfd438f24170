//! A program on a pseudo-terminal with no relay, for a caller that is the terminal itself.

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::sync::Mutex;
use std::time::Instant;

use portable_pty::PtySize;
use rustix::event::PollFlags;
use rustix::io::{read, retry_on_intr, write};
use rustix::process::{Pid, Signal, WaitOptions, kill_process_group, waitpid};

use super::lock;
use super::pty::Pty;
use crate::Program;
use crate::readiness::{is_transient, ready};

/// A running program and the master side of its terminal. One thread may read while another writes.
pub struct Session {
    pty: Mutex<Pty>,
    master: OwnedFd,
    /// Gone once the program has been collected, since its pid may then be anyone's.
    leader: Mutex<Option<Pid>>,
}

impl Session {
    /// Starts `program` on a terminal of `size` columns and rows.
    pub fn start(program: &Program, size: (u16, u16)) -> io::Result<Self> {
        let (pty, leader) = Pty::start(program, pty_size(size))?;
        let master = pty.descriptor()?;
        Ok(Self { pty: Mutex::new(pty), master, leader: Mutex::new(Some(leader)) })
    }

    /// Waits for output and returns its length: 0 at the deadline, `None` once the terminal is closed.
    pub fn read(&self, buffer: &mut [u8], deadline: Option<Instant>) -> Option<usize> {
        while ready([Some((self.master.as_fd(), PollFlags::IN))], deadline).ok()? == [true] {
            match read(&self.master, &mut *buffer) {
                Err(error) if is_transient(error) => {}
                // Linux reports the end of a terminal as an error, and macOS as no bytes.
                result => return result.ok().filter(|length| *length > 0),
            }
        }
        Some(0)
    }

    /// Types all of `bytes`, waiting for the program to read them. If it has gone they are dropped.
    pub fn write(&self, mut bytes: &[u8]) {
        while !bytes.is_empty() && lock(&self.leader).is_some() {
            match write(&self.master, bytes) {
                Ok(written) => bytes = &bytes[written..],
                Err(error) if is_transient(error) => {
                    let _ = ready([Some((self.master.as_fd(), PollFlags::OUT))], None);
                }
                Err(_) => return,
            }
        }
    }

    /// Gives the terminal this many columns and rows.
    pub fn resize(&self, size: (u16, u16)) {
        lock(&self.pty).resize(pty_size(size));
    }

    /// Sends the program what a closing terminal would.
    pub fn hang_up(&self) {
        if let Some(leader) = *lock(&self.leader) {
            let _ = kill_process_group(leader, Signal::HUP);
            let _ = kill_process_group(leader, Signal::CONT);
        }
    }

    /// Waits for the program to exit, and says whether it succeeded.
    pub fn wait(&self) -> bool {
        let Some(leader) = *lock(&self.leader) else { return false };
        let ended = retry_on_intr(|| waitpid(Some(leader), WaitOptions::empty()));
        *lock(&self.leader) = None;
        ended.is_ok_and(|ended| ended.is_some_and(|(_, status)| status.exit_status() == Some(0)))
    }
}

fn pty_size((cols, rows): (u16, u16)) -> PtySize {
    PtySize { cols, rows, ..PtySize::default() }
}
