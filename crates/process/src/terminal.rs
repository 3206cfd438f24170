//! The relay between a host's own terminal and the agent that it runs on a pseudo-terminal.
//!
//! Bytes pass untouched both ways, but for the status protocol and Ctrl-Z. Nothing reaches the
//! agent except the person's input, what [`Terminal::press`] is given, and answers to its queries.

mod keys;
mod pane;
mod pty;
mod relay;
mod screen;
mod session;
mod status;
#[cfg(test)]
mod tests;

use std::io::{self, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};

use signal_hook::consts::{SIGHUP, SIGWINCH};
use signal_hook::iterator::{Handle, Signals};
use tokio::sync::mpsc::UnboundedSender;

pub use self::session::Session;
use crate::Program;
use pane::Pane;
use pty::Pty;
use relay::Relay;
use screen::Screen;

/// Something that happened at the terminal.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TerminalEvent {
    /// The person pressed a key or pasted. A bare Esc and a plain Enter do not count.
    Typed,
    /// The person pressed a plain Enter.
    Submitted,
    /// The agent reported its status: the text after `OSC 7501;`.
    Status(String),
    /// The agent ended. Its output has been relayed, and the terminal's modes are restored.
    Exited(Exit),
    /// The pane was closed, or the host got SIGHUP. May come more than once.
    HungUp,
}

/// How a process ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    /// It exited with this code.
    Code(i32),
    /// This signal ended it.
    Signal(i32),
}

/// A host's terminal, on which it runs one agent at a time.
///
/// Dropping it restores the terminal and hangs up on an agent that is still running.
pub struct Terminal {
    shared: Arc<Shared>,
    signals: Handle,
    running: Mutex<Option<Running>>,
}

/// What the owner, the relay thread and the signal thread all use.
struct Shared {
    pane: Pane,
    events: UnboundedSender<TerminalEvent>,
    /// Present while an agent runs.
    pty: Mutex<Option<Pty>>,
    screen: Mutex<Screen>,
}

/// The relay thread of the latest agent. Closing `presses` ends it.
struct Running {
    presses: UnixStream,
    relay: JoinHandle<()>,
}

impl Terminal {
    /// Takes this process's stdin and stdout. From now on SIGHUP is an event and does not kill.
    pub fn attach(events: UnboundedSender<TerminalEvent>) -> io::Result<Self> {
        Self::between(
            io::stdin().as_fd().try_clone_to_owned()?,
            io::stdout().as_fd().try_clone_to_owned()?,
            events,
        )
    }

    fn between(
        input: OwnedFd,
        output: OwnedFd,
        events: UnboundedSender<TerminalEvent>,
    ) -> io::Result<Self> {
        let pane = Pane::new(input, output);
        let shared =
            Arc::new(Shared { pane, events, pty: Mutex::default(), screen: Mutex::default() });
        let mut signals = Signals::new([SIGHUP, SIGWINCH])?;
        let terminal =
            Self { shared: shared.clone(), signals: signals.handle(), running: Mutex::default() };
        thread::Builder::new().name("terminal-signals".into()).spawn(move || {
            for signal in signals.forever() {
                if signal == SIGHUP {
                    shared.report(TerminalEvent::HungUp);
                } else if let Some(pty) = &*lock(&shared.pty) {
                    pty.resize(shared.pane.size());
                }
            }
        })?;
        Ok(terminal)
    }

    /// Starts an agent and returns its pid. May be called again after [`TerminalEvent::Exited`].
    pub fn run(&self, program: &Program) -> io::Result<u32> {
        // Held from reading the size on, so that a resize in between is not missed.
        let mut slot = lock(&self.shared.pty);
        if slot.is_some() {
            return Err(io::Error::new(
                io::ErrorKind::ResourceBusy,
                "an agent is already running in this pane",
            ));
        }
        *lock(&self.shared.screen) = Screen::default();
        let (presses, pressed) = UnixStream::pair()?;
        let (pty, pid) = Pty::start(program, self.shared.pane.size())?;
        let relay = Relay::new(self.shared.clone(), &pty, pid, pressed)?;
        let relay =
            thread::Builder::new().name("terminal-relay".into()).spawn(move || relay.run())?;
        *slot = Some(pty);
        *lock(&self.running) = Some(Running { presses, relay });
        Ok(pid.as_raw_pid().cast_unsigned())
    }

    /// Sends bytes to the running agent as if they were typed. They raise no event.
    pub fn press(&self, bytes: impl AsRef<[u8]>) {
        if let Some(running) = &mut *lock(&self.running) {
            // Fails only when the agent has gone.
            let _ = running.presses.write_all(bytes.as_ref());
        }
    }

    /// Prints our own text in the pane and ends the line. Control characters are left out.
    pub fn show(&self, text: impl AsRef<str>) {
        let mut shown = String::new();
        for line in text.as_ref().split('\n') {
            shown.extend(line.chars().filter(|&c| c == '\t' || !c.is_control()));
            shown.push_str(if self.shared.pane.is_terminal() { "\r\n" } else { "\n" });
        }
        self.shared.pane.write(shown.as_bytes());
    }

    /// Prints text that the caller has made safe, exactly as it is.
    pub fn write(&self, text: &str) {
        self.shared.pane.write(text.as_bytes());
    }

    /// The last few lines that the latest agent printed, as plain text.
    pub fn last_output(&self) -> String {
        lock(&self.shared.screen).last_lines()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.signals.close();
        if let Some(Running { presses, relay }) = lock(&self.running).take() {
            drop(presses);
            let _ = relay.join();
        }
    }
}

impl Shared {
    fn report(&self, event: TerminalEvent) {
        // With no listener left there is nobody to tell.
        let _ = self.events.send(event);
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
