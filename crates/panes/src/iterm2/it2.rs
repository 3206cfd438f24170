//! The `it2` command, in the subset that the PyPI package and iTerm2's own copy share.
//!
//! `it2` takes a missing or odd session id to mean the focused pane, or all panes. Every call here
//! that acts on a pane takes a [`Guid`], which cannot be one of those.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use paneteam_process::bounded::{self, Finished};
use serde::Deserialize;

use crate::geometry::{Side, Size};
use crate::{Error, PaneId, Result};

/// Long enough for the person to answer the dialog that macOS may raise on first use.
const TIMEOUT: Duration = Duration::from_secs(30);
const NOT_FOUND: i32 = 3;

pub(super) const INSTALL: &str = "install it with `uv tool install it2` or `pipx install it2`, \
    update to iTerm2 3.7, which includes it, or use `--teammate-mode in-process`";
const ENABLE_API: &str = "in iTerm2, turn on Settings > General > Magic > Enable Python API, \
    and check that `it2 session list` works";

/// The id of one iTerm2 pane.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct Guid(String);

impl Guid {
    /// Reads a bare id, or one with the `w0t0p0:` that `$ITERM_SESSION_ID` has before it.
    pub fn parse(text: &str) -> Option<Self> {
        let id = text.rsplit(':').next()?.trim();
        let shaped = id.split('-').map(str::len).eq([8, 4, 4, 4, 12])
            && id.chars().all(|c| c == '-' || c.is_ascii_hexdigit());
        shaped.then(|| Self(id.to_owned()))
    }

    pub fn pane(&self) -> PaneId {
        PaneId(self.0.clone())
    }
}

impl TryFrom<String> for Guid {
    type Error = String;

    fn try_from(text: String) -> std::result::Result<Self, String> {
        Self::parse(&text).ok_or_else(|| format!("{text:?} is not a session id"))
    }
}

/// A pane, as `it2 session list` describes it.
#[derive(Clone, Debug, Deserialize)]
pub(super) struct Session {
    pub id: Guid,
    pub window_id: String,
    pub tab_id: String,
    pub cols: u16,
    pub rows: u16,
    tty: Option<String>,
}

impl Session {
    pub fn size(&self) -> Size {
        Size { cols: self.cols, rows: self.rows }
    }

    /// The pane's terminal device. iTerm2's own `it2` leaves JSON's escapes in it, as `\/dev\/`.
    pub fn tty(&self) -> Option<PathBuf> {
        self.tty.as_ref().filter(|tty| !tty.is_empty()).map(|tty| tty.replace('\\', "").into())
    }
}

#[derive(Debug)]
pub(super) struct It2 {
    program: PathBuf,
}

impl It2 {
    pub fn new(program: &Path) -> Self {
        Self { program: program.to_owned() }
    }

    pub fn list(&self) -> Result<Vec<Session>> {
        let listed = self.run(&["session", "list", "--json"])?;
        serde_json::from_str(&listed).map_err(|error| self.incompatible(&error.to_string()))
    }

    /// The pane that has the keyboard. This is the one call that leaves the id out, and it only reads.
    pub fn focused(&self) -> Option<Guid> {
        Guid::parse(&self.run(&["session", "get-var", "id"]).ok()?)
    }

    pub fn split(&self, pane: &Guid, side: Side) -> Result<Guid> {
        let mut args = vec!["session", "split", "-s", &pane.0];
        args.extend((side == Side::Right).then_some("-v"));
        let said = self.run(&args)?;
        Guid::parse(&said).ok_or_else(|| self.incompatible(&said))
    }

    /// Opens a tab and returns the tab's id.
    pub fn new_tab(&self, window: &str) -> Result<String> {
        let said = self.run(&["tab", "new", "-w", window])?;
        let tab = said.trim().strip_prefix("Created new tab: ");
        tab.map(str::to_owned).ok_or_else(|| self.incompatible(&said))
    }

    /// Types `line` and Return.
    pub fn type_line(&self, pane: &Guid, line: &str) -> Result<()> {
        self.on_pane(pane, &["session", "run", "-s", &pane.0, "--", line]).map(drop)
    }

    pub fn focus(&self, pane: &Guid) -> Result<()> {
        self.on_pane(pane, &["session", "focus", &pane.0]).map(drop)
    }

    pub fn read(&self, pane: &Guid) -> Result<String> {
        self.on_pane(pane, &["session", "read", "-s", &pane.0])
    }

    /// Closes a pane. One that has gone already is fine.
    pub fn close(&self, pane: &Guid) -> Result<()> {
        let output = self.call(&["session", "close", "-f", "-s", &pane.0])?;
        if output.code == Some(NOT_FOUND) { Ok(()) } else { self.check(output).map(drop) }
    }

    fn on_pane(&self, pane: &Guid, args: &[&str]) -> Result<String> {
        let output = self.call(args)?;
        if output.code == Some(NOT_FOUND) {
            return Err(Error::no_such_pane(&pane.pane()));
        }
        self.check(output)
    }

    fn run(&self, args: &[&str]) -> Result<String> {
        self.check(self.call(args)?)
    }

    fn call(&self, args: &[&str]) -> Result<Finished> {
        let mut command = Command::new(&self.program);
        command.args(args);
        bounded::run(command, b"", TIMEOUT)
            .map_err(|error| Error::new(format!("cannot run it2: {error}"), INSTALL))
    }

    fn check(&self, output: Finished) -> Result<String> {
        if output.succeeded() {
            return Ok(output.stdout);
        }
        if output.timed_out {
            return Err(Error::new("it2 did not answer", ENABLE_API));
        }
        // The cause is on a line that says so, or else ends a traceback.
        let said = output.stderr;
        let cause = said.lines().find_map(|line| line.strip_prefix("Error: "));
        let cause = cause.or(said.trim().lines().last()).unwrap_or("it gave no reason");
        if said.to_lowercase().contains("usage:") {
            return Err(self.incompatible(cause));
        }
        Err(Error::new(format!("it2 failed: {cause}"), ENABLE_API))
    }

    fn incompatible(&self, detail: &str) -> Error {
        let program = self.program.display();
        Error::new(
            format!("{program} is not an it2 that paneteam can use: {}", detail.trim()),
            INSTALL,
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ID: &str = "0B1E4C52-7A39-4D6F-9C80-5E2F1A7B3D44";

    #[test]
    fn an_id_is_read_bare_or_after_a_prefix() {
        for text in [ID.to_owned(), format!("w0t1p2:{ID}"), format!("Created new pane: {ID}\n")] {
            assert_eq!(Guid::parse(&text), Some(Guid(ID.into())), "{text}");
        }
    }

    #[test]
    fn words_that_it2_takes_for_the_focused_pane_or_for_all_are_no_id() {
        for text in ["", "active", "all", "w0t0p0:", "-a", &ID[1..], &ID.replace('B', "X")] {
            assert_eq!(Guid::parse(text), None, "{text}");
        }
    }
}
