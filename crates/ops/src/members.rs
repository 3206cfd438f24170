//! Starting, stopping and reaching members.

use std::path::Path;
use std::time::Duration;

use paneteam_model::{Error, Kind, Leaving, MemberSpec, Name, Result, State, Team};

use crate::wire::{self, Request};
use crate::{MemberView, Ops, cleaning, timed_out};

/// How a request to stop stands.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Stopping {
    Gone,
    /// It is busy, and has been asked.
    Asked,
    Declined(String),
}

/// Makes each directory absolute and real, since the rules compare it with the project's.
pub fn locate(specs: &[MemberSpec], base: &Path) -> Result<Vec<MemberSpec>> {
    let locate = |spec: &MemberSpec| {
        let Some(cwd) = &spec.cwd else { return Ok(spec.clone()) };
        let missing = || {
            Error::not_found(
                format!("{} is not a directory", cwd.display()),
                "create it, or name one that exists",
            )
        };
        let cwd =
            base.join(cwd).canonicalize().ok().filter(|cwd| cwd.is_dir()).ok_or_else(missing)?;
        Ok(MemberSpec { cwd: Some(cwd), ..spec.clone() })
    };
    specs.iter().map(locate).collect()
}

impl Ops {
    /// Adds teammates, all or none. A relative directory is taken from this process's.
    pub fn spawn(&self, specs: &[MemberSpec]) -> Result<()> {
        self.require_running()?;
        let specs = locate(specs, Path::new("."))?;
        self.apply(|team, actor| {
            team.spawn(actor, &specs)?;
            self.isolate(team, &specs)
        })?;
        self.prepare_externals(&specs)
    }

    /// Waits until each member is ready, blocked or gone.
    pub fn wait_for_start(&self, names: &[Name], timeout: Option<Duration>) -> Result<()> {
        self.wait_until("the agent to start", timeout, |team| {
            for name in names {
                let (member, presence) = (team.member(name)?, team.presence(name)?);
                let state = self.true_state(team, &member)?;
                let restarting =
                    matches!(presence.leaving, Some(Leaving::Restart { now: true, .. }));
                let placed = presence.pane.is_some()
                    || presence.mark.is_none()
                    || member.kind == Kind::External;
                if !state.is_gone() && (state == State::Starting || restarting || !placed) {
                    return Ok(None);
                }
            }
            Ok(Some(()))
        })
    }

    pub fn member(&self, name: &Name) -> Result<MemberView> {
        self.store.transact(|team| {
            let member = team.member(name)?;
            self.member_view(team, &member)
        })
    }

    /// Asks teammates to stop, all or none.
    pub fn request_stop(&self, names: &[Name], force: bool) -> Result<()> {
        self.apply(|team, actor| {
            names.iter().try_for_each(|name| team.request_stop(actor, name, force))
        })
    }

    /// Waits until a teammate has gone or declined; with `patient` off, also until it has been asked.
    pub fn wait_for_stop(
        &self,
        name: &Name,
        patient: bool,
        timeout: Option<Duration>,
    ) -> Result<Stopping> {
        let has_ended = self.has_ended()?;
        let stopping =
            self.wait_until(&format!("{name} to stop"), timeout, |team: &mut Team| {
                let presence = team.presence(name)?;
                Ok(match (&presence.leaving, &presence.declined) {
                    _ if presence.state.is_gone() || has_ended || !self.is_running() => {
                        Some(Stopping::Gone)
                    }
                    (Some(Leaving::Asked { .. }), _) if !patient => Some(Stopping::Asked),
                    (None, Some(reason)) => Some(Stopping::Declined(reason.clone())),
                    _ => None,
                })
            })?;
        if stopping == Stopping::Gone {
            // A worktree that cannot be removed is kept, and the member has stopped all the same.
            let _ = self.tidy_worktree(name);
        }
        Ok(stopping)
    }

    /// Stops the whole team, and returns when its processes and panes are gone.
    pub fn stop_team(&self, timeout: Option<Duration>) -> Result<()> {
        let socket = self.apply(|team, actor| {
            team.require_person(actor, "stop the whole team")?;
            Ok(team.roster()?.lead_socket.clone().unwrap_or_default())
        })?;
        let stop = |team: &mut Team| {
            if team.roster()?.lead_pid == Some(std::process::id()) {
                team.lead_leaves("")?;
            }
            team.stop_team()
        };
        if let Err(unrecorded) = self.store.transact(stop)
            && !self.has_ended()?
        {
            wire::ask::<()>(&socket, &Request::Stop).map_err(|_| unrecorded)?;
        }
        if !self.store.layout.lead_life().ends_within(timeout.unwrap_or(Duration::MAX))? {
            return Err(timed_out("the team to stop"));
        }
        cleaning::close_abandoned(&self.store)
    }

    /// Brings a member's pane into view and gives it the keyboard.
    pub fn focus(&self, name: &Name) -> Result<()> {
        self.apply(|team, actor| team.require_person(actor, "move the keyboard"))?;
        self.ask_lead(name, Request::Focus).map(drop)
    }

    /// The text on a member's screen.
    pub fn peek(&self, name: &Name) -> Result<String> {
        self.ask_lead(name, Request::Peek)
    }

    fn ask_lead(&self, name: &Name, request: fn(Name) -> Request) -> Result<String> {
        let roster = self.roster()?;
        if !name.is_lead() {
            roster.member(name)?;
        }
        self.require_running()?;
        let socket = roster.lead_socket.clone().unwrap_or_default();
        Ok(wire::ask(&socket, &request(name.clone()))?.0)
    }
}
