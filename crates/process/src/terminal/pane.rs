//! The host's own side of the relay: a pane, or no terminal at all.

use std::os::fd::{AsFd, OwnedFd};
use std::sync::Mutex;

use portable_pty::PtySize;
use rustix::event::PollFlags;
use rustix::io::write;
use rustix::termios::{OptionalActions, Termios, isatty, tcgetattr, tcgetwinsize, tcsetattr};

use super::lock;
use crate::readiness::{is_transient, ready};

/// The size that an agent gets when no terminal says otherwise.
const DEFAULT_SIZE: PtySize = PtySize { rows: 40, cols: 120, pixel_width: 0, pixel_height: 0 };

pub struct Pane {
    /// Absent without a terminal: input from a pipe or a file is not the person's keyboard.
    pub keyboard: Option<OwnedFd>,
    output: Mutex<OwnedFd>,
}

impl Pane {
    pub fn new(input: OwnedFd, output: OwnedFd) -> Self {
        Self {
            keyboard: (isatty(&input) && isatty(&output)).then_some(input),
            output: Mutex::new(output),
        }
    }

    pub fn is_terminal(&self) -> bool {
        self.keyboard.is_some()
    }

    pub fn size(&self) -> PtySize {
        let size = self.keyboard.as_ref().and_then(|terminal| tcgetwinsize(terminal).ok());
        size.filter(|size| size.ws_row > 0 && size.ws_col > 0).map_or(DEFAULT_SIZE, |size| {
            PtySize {
                rows: size.ws_row,
                cols: size.ws_col,
                pixel_width: size.ws_xpixel,
                pixel_height: size.ws_ypixel,
            }
        })
    }

    /// Writes all of `bytes`. If the pane has gone they are dropped, and the agent is not held up.
    pub fn write(&self, mut bytes: &[u8]) {
        let output = lock(&self.output);
        while !bytes.is_empty() {
            match write(&*output, bytes) {
                Ok(written) => bytes = &bytes[written..],
                Err(error)
                    if is_transient(error)
                        && ready([Some((output.as_fd(), PollFlags::OUT))], None).is_ok() => {}
                Err(_) => return,
            }
        }
    }

    /// Puts the terminal in raw mode until the result is dropped.
    pub fn raw_mode(&self) -> Option<RawMode> {
        let terminal = self.keyboard.as_ref()?.try_clone().ok()?;
        let before = tcgetattr(&terminal).ok()?;
        let mut raw = before.clone();
        raw.make_raw();
        tcsetattr(&terminal, OptionalActions::Now, &raw).ok()?;
        Some(RawMode { terminal, before })
    }
}

pub struct RawMode {
    terminal: OwnedFd,
    before: Termios,
}

impl Drop for RawMode {
    fn drop(&mut self) {
        let _ = tcsetattr(&self.terminal, OptionalActions::Now, &self.before);
    }
}
