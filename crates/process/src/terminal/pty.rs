//! The agent's side of the relay: its pseudo-terminal, and starting it there.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use portable_pty::{CommandBuilder, MasterPty, PtySize, native_pty_system};
use rustix::io::ioctl_fionbio;
use rustix::process::Pid;
use rustix::termios::{InputModes, OptionalActions, tcgetattr, tcsetattr};

use crate::Program;

/// The master side. The library's writer is never taken: dropping it would type Enter and Ctrl-D.
pub struct Pty(Box<dyn MasterPty + Send>);

impl Pty {
    /// Starts `program` as the leader of a new session.
    pub fn start(program: &Program, size: PtySize) -> io::Result<(Self, Pid)> {
        check(program)?;
        let pair = native_pty_system().openpty(size).map_err(io::Error::other)?;
        let pty = Self(pair.master);
        let master = pty.descriptor()?;
        ioctl_fionbio(&master, true)?;
        let mut modes = tcgetattr(&master)?;
        modes.input_modes |= InputModes::IUTF8;
        tcsetattr(&master, OptionalActions::Now, &modes)?;

        let mut command = CommandBuilder::from_argv(program.argv.clone());
        command.cwd(&program.cwd);
        command.env_clear();
        for (key, value) in &program.env {
            command.env(key, value);
        }
        let child = pair.slave.spawn_command(command).map_err(io::Error::other)?;
        let pid = child.process_id().and_then(|pid| Pid::from_raw(pid.cast_signed()));
        Ok((pty, pid.ok_or_else(|| io::Error::other("the agent started without a pid"))?))
    }

    /// A descriptor to read and write it with, which does not block.
    #[expect(unsafe_code)]
    pub fn descriptor(&self) -> io::Result<OwnedFd> {
        let raw = self.0.as_raw_fd().ok_or(io::ErrorKind::Unsupported)?;
        // SAFETY: `self` owns the descriptor and outlives this borrow.
        unsafe { BorrowedFd::borrow_raw(raw) }.try_clone_to_owned()
    }

    pub fn resize(&self, size: PtySize) {
        let _ = self.0.resize(size);
    }
}

/// Refuses what the library would hide: it swaps a missing directory for the home directory, and
/// reports a script with a missing interpreter as started.
fn check(program: &Program) -> io::Result<()> {
    let missing = |what: String| io::Error::new(io::ErrorKind::NotFound, what);
    if !program.cwd.is_dir() {
        return Err(missing(format!("the directory {} does not exist", program.cwd.display())));
    }
    let name = program.argv.first().ok_or_else(|| missing("no program was given".into()))?;
    let file = which::which_in(name, program.var("PATH"), &program.cwd)
        .map_err(|_| missing(format!("{} was not found, or is not executable", name.display())))?;
    match interpreter(&file) {
        Some(path) if !program.cwd.join(&path).is_file() => Err(missing(format!(
            "{} needs the interpreter {path:?}, which does not exist",
            file.display()
        ))),
        _ => Ok(()),
    }
}

fn interpreter(script: &Path) -> Option<PathBuf> {
    let mut start = [0; 256];
    let length = File::open(script).ok()?.read(&mut start).ok()?;
    let line = start[..length].strip_prefix(b"#!")?.trim_ascii_start();
    Some(OsStr::from_bytes(line.split(|byte| b" \t\n".contains(byte)).next()?).into())
}
