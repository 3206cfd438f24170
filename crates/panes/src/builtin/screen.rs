//! One built-in pane: a program, its terminal, and the two threads that serve it.
//!
//! A pane has threads of its own so that a neighbour's flood of output never stands in line before
//! the echo of a key, and a program that stops reading never blocks whoever types.

use std::ffi::OsString;
use std::io;
use std::ops::DerefMut;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, SyncSender};
use std::thread;

use alacritty_terminal::sync::FairMutex;
use paneteam_process::{Program, Session};

use super::emulator::{Effects, Emulator};
use super::screens::{Change, Screens};
use crate::{Label, PaneId};

/// Writes kept for a program that is not reading. Past this they are dropped, as a terminal would.
const INPUT_BACKLOG: usize = 4096;

/// Variables that describe the terminal around us, which a pane's program is not in.
const OUTER_TERMINAL: [&str; 7] = [
    "TMUX",
    "TMUX_PANE",
    "TERM_PROGRAM",
    "TERM_PROGRAM_VERSION",
    "LC_TERMINAL",
    "LC_TERMINAL_VERSION",
    "ITERM_SESSION_ID",
];

/// A program and what it has drawn.
pub struct Screen {
    id: PaneId,
    label: FairMutex<Label>,
    emulator: FairMutex<Emulator>,
    session: Arc<Session>,
    input: SyncSender<Vec<u8>>,
    unseen: AtomicBool,
}

impl Screen {
    /// Starts `argv` and adds its screen to `screens`. Like a tmux pane with `remain-on-exit
    /// failed`, the screen goes when the program succeeds and stays to be read when it fails.
    pub(super) fn open(
        id: PaneId,
        argv: &[OsString],
        label: Label,
        screens: &Screens,
    ) -> io::Result<()> {
        let env = std::env::vars_os().collect();
        let mut program = Program { argv: argv.to_vec(), env, cwd: "/".into() };
        program.set_env("TERM", "xterm-256color");
        OUTER_TERMINAL.iter().for_each(|name| program.remove_env(name));
        let emulator = screens.blank();
        let session = Arc::new(Session::start(&program, emulator.size())?);
        let (input, typed) = mpsc::sync_channel::<Vec<u8>>(INPUT_BACKLOG);
        let screen = Arc::new(Self {
            id,
            label: FairMutex::new(label),
            emulator: FairMutex::new(emulator),
            session: session.clone(),
            input,
            unseen: AtomicBool::new(false),
        });
        thread::Builder::new()
            .name("pane input".into())
            .spawn(move || typed.iter().for_each(|bytes| session.write(&bytes)))?;

        screens.add(screen.clone());
        let screens = screens.clone();
        thread::Builder::new().name("pane output".into()).spawn(move || {
            screen.follow_output(&screens);
            if screen.session.wait() {
                screens.remove(&screen.id);
            }
        })?;
        Ok(())
    }

    /// The backend's name for this pane.
    pub fn id(&self) -> &PaneId {
        &self.id
    }

    /// Who is in the pane and what they are doing.
    pub fn label(&self) -> Label {
        self.label.lock().clone()
    }

    /// Locks the emulator. The program's output waits meanwhile, so be quick.
    pub fn emulator(&self) -> impl DerefMut<Target = Emulator> + '_ {
        self.emulator.lock()
    }

    /// Asks for one [`Change::Output`] at the next output. Call it before drawing: a screen that
    /// nobody draws then costs its viewer nothing, however much it changes.
    pub fn mark_seen(&self) {
        self.unseen.store(false, Ordering::SeqCst);
    }

    /// Types `bytes` into the program, without waiting for it to read them.
    pub fn write(&self, bytes: impl Into<Vec<u8>>) {
        let bytes = bytes.into();
        if !bytes.is_empty() {
            let _ = self.input.try_send(bytes);
        }
    }

    /// Gives the screen this many columns and rows.
    pub fn resize(&self, size: (u16, u16)) {
        let mut emulator = self.emulator();
        let before = emulator.size();
        emulator.resize(size);
        if emulator.size() != before {
            self.session.resize(emulator.size());
        }
    }

    pub(super) fn set_label(&self, label: Label) {
        *self.label.lock() = label;
    }

    /// Tells the program that its terminal has closed.
    pub(super) fn hang_up(&self) {
        self.session.hang_up();
    }

    /// Emulates the program's output until every process has closed the terminal.
    fn follow_output(&self, screens: &Screens) {
        let mut buffer = [0; 8192];
        loop {
            let deadline = self.emulator().update_deadline();
            let effects = match self.session.read(&mut buffer, deadline) {
                None => break,
                Some(0) => self.emulator().end_update(),
                Some(length) => self.emulator().feed(&buffer[..length]),
            };
            self.act_on(effects, screens);
        }
        let effects = self.emulator().end_update();
        self.act_on(effects, screens);
    }

    fn act_on(&self, effects: Effects, screens: &Screens) {
        self.write(effects.replies);
        if let Some(text) = effects.copied {
            screens.announce(Change::Copied(self.id.clone(), text));
        }
        if effects.bell {
            screens.announce(Change::Bell(self.id.clone()));
        }
        if !self.unseen.swap(true, Ordering::SeqCst) {
            screens.announce(Change::Output(self.id.clone()));
        }
    }
}
