//! Running tmux: several commands in one call, with every argument kept as plain text.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use paneteam_process::bounded::{self, Finished};

use crate::{Error, Result};

const TIMEOUT: Duration = Duration::from_secs(20);
const OLDEST: (u32, u32) = (3, 2);
const INSTALL: &str = "install tmux 3.2 or later (`brew install tmux`, `apt install tmux`), or use `--teammate-mode in-process`";

/// Commands that the server runs in order with nothing in between, stopping at the first error.
#[derive(Debug, Default)]
pub(super) struct Chain {
    words: Vec<OsString>,
}

impl Chain {
    /// A chain of one command.
    pub fn of(command: &[&str]) -> Self {
        let mut chain = Self::default();
        chain.then(command);
        chain
    }

    pub fn then(&mut self, command: &[&str]) -> &mut Self {
        if !self.words.is_empty() {
            self.words.push(";".into());
        }
        self.words.extend(command.iter().map(|word| literal(word.as_ref())));
        self
    }

    /// Gives the last command the program that its new pane runs.
    pub fn running(&mut self, argv: &[OsString]) -> &mut Self {
        self.words.push("--".into());
        // tmux hands a lone word to a shell, which would split and expand it.
        if argv.len() == 1 {
            self.words.extend(["/bin/sh", "-c", r#"exec "$0""#].map(OsString::from));
        }
        self.words.extend(argv.iter().map(|word| literal(word)));
        self
    }

    pub fn is_empty(&self) -> bool {
        self.words.is_empty()
    }
}

/// Protects a final `;`, which would end the command even after `--`.
fn literal(word: &OsStr) -> OsString {
    match word.as_bytes().strip_suffix(b";") {
        Some(start) => OsString::from_vec([start, br"\;"].concat()),
        None => word.to_owned(),
    }
}

/// Talks to the server on one socket.
#[derive(Clone, Debug)]
pub(super) struct Client {
    socket: PathBuf,
}

impl Client {
    pub fn new(socket: &Path) -> Self {
        Self { socket: socket.to_owned() }
    }

    pub fn socket(&self) -> &Path {
        &self.socket
    }

    /// The tmux command for `chain`, with `flags` for tmux itself.
    pub fn command(&self, flags: &[&str], chain: &Chain) -> Command {
        let mut command = Command::new("tmux");
        command.arg("-S").arg(&self.socket).args(flags).args(&chain.words);
        command
    }

    /// Runs `chain` and returns its output, whether or not a command failed.
    pub fn attempt(&self, chain: &Chain) -> Result<Finished> {
        // Without -u, tmux mangles what it prints unless the locale is UTF-8.
        call(self.command(&["-u", "-f", "/dev/null"], chain))
    }

    /// Runs `chain` and returns what it printed.
    pub fn run(&self, chain: &Chain) -> Result<String> {
        let output = self.attempt(chain)?;
        if !output.succeeded() {
            return Err(self.refusal(&output));
        }
        Ok(output.stdout)
    }

    /// Whether a server listens on the socket.
    pub fn is_up(&self) -> bool {
        std::os::unix::net::UnixStream::connect(&self.socket).is_ok()
    }

    pub fn refusal(&self, output: &Finished) -> Error {
        let said = if output.timed_out { "it did not answer" } else { &output.stderr };
        let hint = if said.contains("command too long") || said.contains("failed to send command") {
            "tmux takes about 16 kB of arguments: put long text in a file".to_owned()
        } else {
            format!("see what `tmux -S {} list-panes -a` says", self.socket.display())
        };
        Error::new(format!("tmux failed: {}", said.trim()), hint)
    }
}

fn call(command: Command) -> Result<Finished> {
    bounded::run(command, b"", TIMEOUT)
        .map_err(|error| Error::new(format!("cannot run tmux: {error}"), INSTALL))
}

/// The version of the tmux on `PATH`, or why it cannot be used.
pub fn installed() -> Result<String> {
    which::which("tmux").map_err(|_| Error::new("tmux is not installed", INSTALL))?;
    let mut command = Command::new("tmux");
    command.arg("-V");
    let output = call(command)?;
    let version = output.stdout.trim().trim_start_matches("tmux ");
    check_version(version)?;
    Ok(version.to_owned())
}

/// Refuses a release before [`OLDEST`]. Builds with no release number, such as `master` and
/// OpenBSD's, are recent ones.
pub(super) fn check_version(version: &str) -> Result<()> {
    let mut numbers = version.split(|c: char| !c.is_ascii_digit()).filter_map(|n| n.parse().ok());
    match numbers.next().zip(numbers.next()) {
        Some(release) if release < OLDEST => {
            Err(Error::new(format!("tmux {version} is too old"), INSTALL))
        }
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn releases_from_3_2_and_unnumbered_builds_are_accepted() {
        for version in ["3.2", "3.2a", "3.10", "next-3.7", "4.0", "master", "openbsd-7.4"] {
            assert_eq!(check_version(version), Ok(()), "{version}");
        }
    }

    #[test]
    fn an_older_release_is_refused_with_the_remedy() {
        for version in ["3.1c", "2.9a", "1.8"] {
            let error = check_version(version).unwrap_err();
            assert_eq!(error.to_string(), format!("tmux {version} is too old"));
            assert!(error.hint().contains("3.2 or later"));
        }
    }
}
