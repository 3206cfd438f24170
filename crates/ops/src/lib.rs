//! The operations that paneteam's CLI, tools and dashboard share.
//!
//! Each acts for one caller, whose authority the rules check. This crate adds what the rules cannot
//! do themselves: finding the team and the caller, waiting, and running commands.

mod caller;
mod cleaning;
mod finishing;
mod founding;
mod gates;
mod guard;
mod mail;
mod members;
mod status;
mod tasks;
mod teams;
pub mod wire;
mod worktrees;

use std::rc::Rc;
use std::time::Duration;

use paneteam_model::{Error, Name, Result, Roster, Team};
use paneteam_store::{Home, Store, Topic};

pub use caller::{MEMBER_VARIABLE, TEAM_VARIABLE, calling_member, hosted_caller};
pub use cleaning::{clean, clean_older_than, reap, remove_if_unused};
pub use finishing::Completion;
pub use founding::{Founding, found};
pub use gates::{Gates, TASK_VARIABLE};
pub use guard::{Guard, real_path};
pub use mail::Sent;
pub use members::{Stopping, locate};
pub use paneteam_branches::{Branch, Holder, OLDEST_GIT, Preview, REPOSITORY_VARIABLES};
pub use status::{MemberView, Status, TaskCounts};
pub use tasks::TaskView;
pub use teams::{TeamSummary, ended_teams, summaries};

/// How long a killed process may take to let go of its lock.
const DYING: Duration = Duration::from_secs(2);

/// One team, and the member or person on whose behalf it is used.
#[derive(Debug, Clone)]
pub struct Ops {
    pub store: Store,
    pub actor: Name,
}

impl Ops {
    pub fn as_person(store: Store) -> Self {
        Self { store, actor: Name::person() }
    }

    /// Finds the team, which defaults to this project's, and the caller.
    pub fn connect(team: Option<&Name>) -> Result<Self> {
        let home = Home::from_env()?;
        let hosted = hosted_caller(&home);
        let store = match team.or(hosted.as_ref().map(|(team, _)| team)) {
            Some(name) => Store::open(home.team(name))?,
            None => teams::of_this_project(&home)?,
        };
        let actor = caller::identify(&store, hosted)?;
        Ok(Self { store, actor })
    }

    pub fn name(&self) -> &Name {
        &self.store.layout.name
    }

    /// Applies rules in one transaction. They are given the caller's name.
    pub fn apply<T>(&self, rules: impl FnOnce(&mut Team, &Name) -> Result<T>) -> Result<T> {
        self.store.transact(|team| rules(team, &self.actor))
    }

    pub fn roster(&self) -> Result<Rc<Roster>> {
        self.store.transact(|team| team.roster())
    }

    pub fn is_running(&self) -> bool {
        self.store.layout.lead_life().is_held()
    }

    /// Whether the team is not running, also if its lead process was killed just now.
    ///
    /// Such a process holds its lock until its last thread has gone. Unlike a living one it does
    /// not answer, so only a silent lead process is waited for.
    pub fn has_ended(&self) -> Result<bool> {
        if !self.is_running() {
            return Ok(true);
        }
        let socket = self.roster().ok().and_then(|roster| roster.lead_socket.clone());
        if socket.is_some_and(|socket| wire::answers(&socket, DYING)) {
            return Ok(false);
        }
        self.store.layout.lead_life().ends_within(DYING)
    }

    pub fn require_running(&self) -> Result<()> {
        if self.is_running() {
            return Ok(());
        }
        Err(Error::failed(
            format!("team {} is not running", self.name()),
            "`paneteam resume` starts it again",
        ))
    }

    /// Looks at each change of the team until `look` finds something. `what` completes "waiting for".
    pub fn wait_until<T>(
        &self,
        what: &str,
        timeout: Option<Duration>,
        mut look: impl FnMut(&mut Team) -> Result<Option<T>>,
    ) -> Result<T> {
        self.store
            .wait_for(&Topic::Team, timeout, || self.store.transact(&mut look))?
            .ok_or_else(|| timed_out(what))
    }
}

/// The error for a wait that ran out. `what` completes "waiting for".
pub fn timed_out(what: &str) -> Error {
    Error::timed_out(
        format!("timed out waiting for {what}"),
        "`paneteam status` shows where things stand",
    )
}
