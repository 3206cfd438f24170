//! The team as it truly is: stored states, corrected by who holds their locks.

use std::path::PathBuf;

use paneteam_model::{
    Kind, Member, Mode, Name, Phase, Result, State, TaskId, Team, Timestamp, Usage,
};
use serde::Serialize;

use crate::{Branch, Ops};

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Status {
    pub team: Name,
    pub mode: Mode,
    pub running: bool,
    pub lead_pid: Option<u32>,
    pub tmux_socket: Option<PathBuf>,
    pub members: Vec<MemberView>,
    pub tasks: TaskCounts,
    /// How many approvals are waiting.
    pub approvals: usize,
    /// The person's unread mail.
    pub unread: usize,
    pub usage: Usage,
    pub budget: Option<u64>,
    /// Filled in only by [`Ops::status`], since it takes git to find out.
    pub branches: Vec<Branch>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TaskCounts {
    pub pending: usize,
    pub in_progress: usize,
    pub completed: usize,
    pub failed: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct MemberView {
    pub name: Name,
    pub agent: String,
    pub state: State,
    pub cwd: PathBuf,
    pub pane: Option<String>,
    /// Its host's.
    pub pid: Option<u32>,
    pub agent_pid: Option<u32>,
    pub task: Option<TaskId>,
    pub unread: usize,
    /// `None` if nothing recorded its state, as when its whole team was killed.
    pub since: Option<Timestamp>,
    pub detail: Option<String>,
    pub role: Option<String>,
    pub colour: String,
    pub usage: Usage,
}

impl Ops {
    pub fn status(&self) -> Result<Status> {
        let status = self.store.transact(|team| self.status_in(team))?;
        // A repository that has been moved must not hide the rest.
        Ok(Status { branches: self.branches().unwrap_or_default(), ..status })
    }

    pub fn status_in(&self, team: &mut Team) -> Result<Status> {
        let (roster, board, desk) = (team.roster()?, team.board()?, team.desk()?);
        let running = self.is_running();
        Ok(Status {
            team: roster.name.clone(),
            mode: roster.mode,
            running,
            lead_pid: roster.lead_pid.filter(|_| running),
            tmux_socket: roster.tmux_socket.clone().filter(|_| running),
            members: roster
                .members
                .iter()
                .map(|member| self.member_view(team, member))
                .collect::<Result<_>>()?,
            tasks: TaskCounts {
                pending: board.pending.len(),
                in_progress: board.in_progress().len(),
                completed: board.completed.len(),
                failed: board.failed.len(),
            },
            approvals: desk.waiting().count(),
            unread: team.unread(&roster.mailbox(&Name::person()))?.len(),
            usage: desk.usage,
            budget: desk.budget,
            branches: Vec::new(),
        })
    }

    pub(crate) fn member_view(&self, team: &mut Team, member: &Member) -> Result<MemberView> {
        let name = &member.name;
        let presence = team.presence(name)?;
        let state = self.true_state(team, member)?;
        let here = !state.is_gone();
        let has_pane = here && team.roster()?.mode != Mode::Headless;
        let paused = state.is_resting() && member.kind.is_model() && team.desk()?.is_over_budget();
        Ok(MemberView {
            name: name.clone(),
            agent: member.agent.clone(),
            state: if paused { State::Paused } else { state },
            cwd: member.cwd.clone(),
            pane: presence.pane.clone().filter(|_| has_pane),
            pid: presence.pid.filter(|_| here),
            agent_pid: presence.agent_pid.filter(|_| here),
            task: team.board()?.task_of(name),
            unread: team.unread(name)?.len(),
            since: (state == presence.state).then_some(presence.since),
            detail: presence.detail.clone().filter(|_| state == presence.state),
            role: member.role.clone(),
            colour: member.colour.clone(),
            usage: presence.usage,
        })
    }

    pub(crate) fn true_state(&self, team: &mut Team, member: &Member) -> Result<State> {
        let presence = team.presence(&member.name)?;
        if presence.state.is_gone()
            || (presence.pid.is_some() && self.store.layout.host_life(&member.name).is_held())
        {
            return Ok(presence.state);
        }
        let running = self.is_running();
        // The lead process is about to record that an orderly host has gone, and to close its pane.
        let leaving = presence.leaving.is_some()
            || presence.ending.is_some()
            || team.roster()?.phase == Phase::Stopping;
        Ok(match member.kind {
            _ if team.roster()?.phase == Phase::Preparing => State::Starting,
            Kind::External if !running => State::Stopped,
            _ if running && (presence.pid.is_none() || leaving) => presence.state,
            _ => State::Dead,
        })
    }
}
