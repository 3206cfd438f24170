//! The process that runs a paneteam: panes and liveness.
//!
//! It opens a pane for each member that the roster wants running, which is all there is to spawn,
//! restart and resume, and records each host's end. The team lives as long as it does.

mod commission;
mod door;
mod minder;
mod notices;
mod supervisor;

use std::collections::BTreeMap;
use std::path::PathBuf;

use paneteam_config::Variant;
use paneteam_model::{Error, Mode, Result};
use paneteam_panes::Panes;
use paneteam_store::{Held, Store};

pub use notices::notice;

/// How a team is to be run.
pub struct Setup {
    pub store: Store,
    pub mode: Mode,
    pub panes: Box<dyn Panes>,
    pub tmux_socket: Option<PathBuf>,
    /// The lead agent takes this process's terminal rather than a pane.
    pub lead_here: bool,
    pub variants: BTreeMap<String, Variant>,
}

/// A team that this process has taken, and must now [`run`](Lead::run).
pub struct Lead(supervisor::Supervisor, Store);

impl Lead {
    /// Takes the team, ending whatever an earlier run left behind.
    pub fn take(setup: Setup) -> Result<Self> {
        let name = &setup.store.layout.name;
        let alive = setup.store.layout.lead_life().take()?.ok_or_else(|| {
            Error::refused(format!("team {name} is already running"), "`paneteam attach` shows it")
        })?;
        paneteam_ops::reap(&setup.store)?;
        let store = setup.store.clone();
        Ok(Self(supervisor::Supervisor::open(setup, alive)?, store))
    }

    /// Runs the team until it is stopped. It counts as running until the returned lock is dropped.
    pub fn run(self) -> Result<Held> {
        let ops = paneteam_ops::Ops::as_person(self.1);
        let alive = self.0.run()?;
        // What cannot be removed now is kept, and `clean` tries again.
        let _ = ops.tidy_branches();
        Ok(alive)
    }
}

fn unable(error: std::io::Error) -> Error {
    Error::failed(format!("cannot run the team: {error}"), "see `paneteam doctor`")
}
