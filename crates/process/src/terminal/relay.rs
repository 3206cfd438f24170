//! The thread that carries bytes between the pane and one agent, and sleeps when there are none.

use std::io::{self, PipeReader, Read};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rustix::event::PollFlags;
use rustix::io::{read, retry_on_intr, write};
use rustix::process::{Pid, WaitOptions, waitpid};

use super::keys::Keys;
use super::pane::RawMode;
use super::pty::Pty;
use super::status::{PROBE_ANSWER, Report, StatusFilter};
use super::{Exit, Shared, TerminalEvent, lock};
use crate::readiness::{exit_of, is_transient, ready};

const CHUNK: usize = 16 << 10;
/// Input held for an agent that is not reading, beyond which the keyboard is left to wait.
const BACKLOG: usize = 64 << 10;
/// Reads allowed after the agent's exit, since a process that it left may write without end.
const LAST_READS: usize = 64;
/// How long the rest of a key's escape sequence may take to arrive.
const SEQUENCE_GAP: Duration = Duration::from_millis(50);

pub struct Relay {
    shared: Arc<Shared>,
    agent: Pid,
    master: OwnedFd,
    exit: PipeReader,
    presses: UnixStream,
    raw_mode: Option<RawMode>,
    keys: Keys,
    status: StatusFilter,
    to_agent: Vec<u8>,
    keyboard_open: bool,
    master_open: bool,
    sequence_deadline: Option<Instant>,
}

impl Relay {
    pub fn new(
        shared: Arc<Shared>,
        pty: &Pty,
        agent: Pid,
        presses: UnixStream,
    ) -> io::Result<Self> {
        Ok(Self {
            master: pty.descriptor()?,
            exit: exit_of(agent)?,
            raw_mode: shared.pane.raw_mode(),
            shared,
            agent,
            presses,
            keys: Keys::default(),
            status: StatusFilter::default(),
            to_agent: Vec::new(),
            keyboard_open: true,
            master_open: true,
            sequence_deadline: None,
        })
    }

    /// Relays until the agent exits or the terminal is dropped, then puts the pane back in order.
    pub fn run(mut self) {
        let exit = self.carry();
        let Self { shared, raw_mode, master, .. } = self;
        if shared.pane.is_terminal() {
            let undo = lock(&shared.screen).undo_modes();
            shared.pane.write(undo.as_bytes());
        }
        drop((raw_mode, master, lock(&shared.pty).take()));
        if let Some(exit) = exit {
            shared.report(TerminalEvent::Exited(exit));
        }
    }

    fn carry(&mut self) -> Option<Exit> {
        let mut buffer = vec![0; CHUNK];
        loop {
            let listening = self.keyboard_open && self.to_agent.len() < BACKLOG;
            let keyboard = self.shared.pane.keyboard.as_ref().filter(|_| listening);
            let wanted = if self.to_agent.is_empty() {
                PollFlags::IN
            } else {
                PollFlags::IN | PollFlags::OUT
            };
            let interests = [
                keyboard.map(|keyboard| (keyboard.as_fd(), PollFlags::IN)),
                self.master_open.then(|| (self.master.as_fd(), wanted)),
                Some((self.presses.as_fd(), PollFlags::IN)),
                Some((self.exit.as_fd(), PollFlags::IN)),
            ];
            let [typed, printed, pressed, exited] =
                ready(interests, self.sequence_deadline).ok()?;
            if exited {
                (0..LAST_READS).find(|_| !self.read_agent(&mut buffer));
                return Some(self.collect());
            }
            if typed {
                self.read_keyboard(&mut buffer);
            } else if self
                .sequence_deadline
                .take_if(|deadline| Instant::now() >= *deadline)
                .is_some()
            {
                self.keys.give_up(&mut self.to_agent);
            }
            if pressed {
                let count = self.presses.read(&mut buffer).ok().filter(|&count| count > 0)?;
                self.to_agent.extend(&buffer[..count]);
            }
            self.write_agent();
            if printed {
                self.read_agent(&mut buffer);
            }
        }
    }

    fn read_keyboard(&mut self, buffer: &mut [u8]) {
        match self.shared.pane.keyboard.as_ref().map(|keyboard| read(keyboard, &mut *buffer)) {
            Some(Ok(count @ 1..)) => {
                for event in self.keys.scan(&buffer[..count], &mut self.to_agent) {
                    self.shared.report(event);
                }
                self.sequence_deadline =
                    self.keys.is_mid_sequence().then(|| Instant::now() + SEQUENCE_GAP);
            }
            Some(Err(error)) if is_transient(error) => {}
            _ => {
                self.keyboard_open = false;
                self.shared.report(TerminalEvent::HungUp);
            }
        }
    }

    fn write_agent(&mut self) {
        if self.to_agent.is_empty() {
            return;
        }
        match write(&self.master, &self.to_agent) {
            Ok(written) => drop(self.to_agent.drain(..written)),
            Err(error) if is_transient(error) => {}
            Err(_) => self.to_agent.clear(),
        }
    }

    /// Relays one chunk of the agent's output; `false` if there was none.
    fn read_agent(&mut self, buffer: &mut [u8]) -> bool {
        let count = match read(&self.master, &mut *buffer) {
            Ok(count @ 1..) => count,
            Err(error) if is_transient(error) => return false,
            _ => {
                self.master_open = false;
                return false;
            }
        };
        let mut shown = Vec::with_capacity(count);
        for report in self.status.scan(&buffer[..count], &mut shown) {
            match report {
                // Goes out before the terminal can answer the query that closes the probe.
                Report::Probe => self.answer(PROBE_ANSWER),
                Report::Status(status) => self.shared.report(TerminalEvent::Status(status)),
            }
        }
        self.shared.pane.write(&shown);
        let answers = lock(&self.shared.screen).follow(&shown);
        if !self.shared.pane.is_terminal() {
            self.answer(&answers);
        }
        true
    }

    fn answer(&mut self, answer: &[u8]) {
        // An agent that asks without ever reading must not fill our memory.
        if self.to_agent.len() < 2 * BACKLOG {
            self.to_agent.extend(answer);
            self.write_agent();
        }
    }

    fn collect(&self) -> Exit {
        let status =
            retry_on_intr(|| waitpid(Some(self.agent), WaitOptions::empty())).ok().flatten();
        let exit = status.and_then(|(_, status)| {
            status.terminating_signal().map(Exit::Signal).or(status.exit_status().map(Exit::Code))
        });
        // The status is lost only if the pane stalled for so long that it was collected as an orphan.
        exit.unwrap_or(Exit::Code(1))
    }
}
