//! Panes for a paneteam: where each member's terminal is shown.
//!
//! The lead process drives one [`Panes`] from one thread, and every call blocks. A pane runs a host
//! and nothing else, so a backend knows nothing of agents, mail or tasks.

pub mod builtin;
mod choice;
mod error;
mod geometry;
pub mod iterm2;
mod label;
mod terminal;
pub mod tmux;

use std::ffi::OsString;
use std::fmt;
use std::time::Duration;

pub use builtin::{Builtin, Screens};
pub use choice::{Choice, Place, Surroundings, choose};
pub use error::{Error, Result};
pub use iterm2::Iterm2;
pub use label::Label;
pub use tmux::{PrivateServer, Tmux, attach};

/// A backend's own name for a pane: `%7` in tmux, a GUID in iTerm2.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct PaneId(pub String);

impl fmt::Display for PaneId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// A place that shows members' terminals side by side.
pub trait Panes: Send {
    /// The pane that this process runs in, where the lead is shown.
    fn home(&self) -> Option<PaneId>;

    /// Opens a pane that runs `argv`, leaving the keyboard where it is.
    ///
    /// `reported_in` waits up to the given time for the program to show that it has started. Only a
    /// backend that has to type the command calls it, to learn whether to type it again.
    fn open(
        &mut self,
        argv: &[OsString],
        label: &Label,
        reported_in: &dyn Fn(Duration) -> bool,
    ) -> Result<PaneId>;

    /// Relabels panes, the home pane included. A pane that has gone is skipped.
    fn label(&mut self, labels: &[(PaneId, Label)]) -> Result<()>;

    /// Brings a pane into view and gives it the keyboard.
    fn focus(&mut self, pane: &PaneId) -> Result<()>;

    /// The text on a pane's screen.
    fn read(&mut self, pane: &PaneId) -> Result<String>;

    /// Closes a pane that this backend opened. One that has already gone is fine, and any other
    /// pane is left alone.
    fn close(&mut self, pane: &PaneId) -> Result<()>;

    /// Shows a notice where the person is. It is never typed into a pane.
    fn notify(&mut self, text: &str) -> Result<()>;

    /// Closes the panes that are left and restores every setting that was changed.
    fn finish(&mut self) -> Result<()>;
}
