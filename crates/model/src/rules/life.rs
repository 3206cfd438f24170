//! The life of a team and of its hosts: founded, opened, crashed, resumed, closed.

use crate::{
    Board, Desk, Ending, EventKind, Key, Kind, Leaving, Mode, Name, Phase, Result, Roster,
    Settings, State, Team, limits,
};

impl Team<'_> {
    /// Writes the first records of a new team.
    pub fn found(&mut self, roster: Roster, settings: Settings, budget: Option<u64>) -> Result<()> {
        self.put(Key::Roster, Some(roster));
        self.put(Key::Settings, Some(settings));
        self.put(Key::Board, Some(Board::default()));
        self.put(Key::Sequence, Some(0_u64));
        self.put(Key::Desk, Some(Desk { budget, ..Desk::default() }));
        self.changes.durable = true;
        Ok(())
    }

    /// A lead process has taken the team, for the first time or to resume it. The caller has ended
    /// every process of an earlier run.
    pub fn open_team(
        &mut self,
        mode: Mode,
        lead_pid: u32,
        tmux_socket: Option<std::path::PathBuf>,
    ) -> Result<()> {
        let now = self.now;
        let roster = self.roster_mut()?;
        (roster.phase, roster.mode, roster.started) = (Phase::Running, mode, now);
        (roster.lead_pid, roster.tmux_socket) = (Some(lead_pid), tmux_socket);
        self.desk_mut()?.farewell = None;
        self.log(EventKind::TeamStarted, None, mode.as_str());
        for member in self.roster()?.members.iter().filter(|member| member.wanted) {
            let name = &member.name;
            if let Some(Leaving::Now { .. }) = self.presence(name)?.leaving {
                self.forget_host(name)?;
                self.depart(name, State::Stopped, None)?;
            } else {
                self.presence_mut(name)?.crashes = 0;
                self.relaunch(name, false)?;
            }
        }
        Ok(())
    }

    /// Tells every host to go. Members keep their tasks and mail for `resume`.
    pub fn stop_team(&mut self) -> Result<()> {
        if self.roster()?.phase == Phase::Running {
            self.roster_mut()?.phase = Phase::Stopping;
            for member in &self.roster()?.members {
                self.ring(&member.name);
            }
        }
        Ok(())
    }

    /// The lead is leaving of its own accord, and `output` is the last that its agent printed.
    pub fn lead_leaves(&mut self, output: &str) -> Result<()> {
        let unseen = if self.presence(&Name::lead())?.ready { "" } else { output };
        if self.roster()?.phase == Phase::Running {
            self.desk_mut()?.farewell = Some(unseen.into());
        }
        Ok(())
    }

    /// The lead process is about to exit, and no host is left.
    pub fn close_team(&mut self) -> Result<()> {
        let roster = self.roster_mut()?;
        (roster.phase, roster.lead_pid) = (Phase::Stopped, None);
        for member in self.roster()?.members.iter().filter(|member| member.wanted) {
            self.forget_host(&member.name)?;
            if !self.presence(&member.name)?.state.is_gone() {
                self.set_state(&member.name, State::Stopped, None)?;
            }
        }
        self.log(EventKind::TeamStopped, None, "");
        Ok(())
    }

    /// The members that should be running and have no host, now marked as being started.
    pub fn hosts_to_start(
        &mut self,
        mut new_mark: impl FnMut() -> String,
    ) -> Result<Vec<(Name, String)>> {
        let roster = self.roster()?;
        let mut starting = Vec::new();
        for member in
            roster.members.iter().filter(|member| member.wanted && roster.phase == Phase::Running)
        {
            let presence = self.presence(&member.name)?;
            if presence.state == State::Starting && presence.mark.is_none() {
                let mark = self.presence_mut(&member.name)?.mark.insert(new_mark());
                starting.push((member.name.clone(), mark.clone()));
            }
        }
        Ok(starting)
    }

    /// Nothing is known any more of what a member was doing.
    pub(crate) fn start_afresh(&mut self, name: &Name) -> Result<()> {
        let roster = self.roster()?;
        match roster.find(name).filter(|it| it.wanted && roster.phase == Phase::Running) {
            Some(member) => self.await_host(name, member.kind),
            None => self.set_state(name, State::Stopped, None),
        }
    }

    /// A host with this mark is running. If the record of that was lost, the host is replaced,
    /// since only a new one reports everything again.
    pub fn host_runs(&mut self, name: &Name, mark: &str) -> Result<()> {
        if self.presence(name)?.mark.is_none() {
            let presence = self.presence_mut(name)?;
            presence.mark = Some(mark.into());
            presence.leaving = Some(Leaving::Restart { now: true, fresh: false });
            self.ring(name);
        }
        Ok(())
    }

    pub(super) fn await_host(&mut self, name: &Name, kind: Kind) -> Result<()> {
        self.changes.ring_lead = true;
        self.presence_mut(name)?.ready = kind == Kind::External;
        self.set_state(
            name,
            if kind == Kind::External { State::Idle } else { State::Starting },
            None,
        )
    }

    pub(super) fn relaunch(&mut self, name: &Name, fresh: bool) -> Result<()> {
        self.forget_host(name)?;
        let presence = self.presence_mut(name)?;
        presence.leaving = None;
        if fresh {
            presence.session = None;
        }
        self.lose_agent(name)
    }

    /// The agent's process has gone and another will take its place, and must be told where it was.
    fn lose_agent(&mut self, name: &Name) -> Result<()> {
        let kind = self.member(name)?.kind;
        let before = self.presence(name)?;
        let cut_short = self.end_turn(name)?.is_some() || before.retry_at.is_some();
        let active = self.board()?.active.get(name).cloned().unwrap_or_default();
        let presence = self.presence_mut(name)?;
        if kind == Kind::Command {
            presence.inherited = active;
        }
        (presence.told, presence.lapses, presence.retry_at) = (None, 0, None);
        (presence.typing, presence.background, presence.agent_pid) = (false, false, None);
        presence.unsaved.clear();
        presence.needs_brief |= kind.is_model() && before.ready;
        if cut_short && presence.session.is_some() {
            self.notify(
                name,
                "You were restarted in the middle of a turn. Check what was done, then go on."
                    .into(),
                true,
            )?;
        }
        self.await_host(name, kind)
    }

    fn forget_host(&mut self, name: &Name) -> Result<()> {
        let presence = self.presence_mut(name)?;
        (presence.pid, presence.agent_pid, presence.pane) = (None, None, None);
        (presence.mark, presence.ending) = (None, None);
        presence.unsaved.clear();
        Ok(())
    }

    /// A member's agent ended badly. Returns whether its host should resume it in place.
    pub fn agent_crashed(&mut self, name: &Name, how: &str) -> Result<bool> {
        self.log(EventKind::Crashed, Some(name), how);
        let presence = self.presence_mut(name)?;
        let has_started = presence.ready || presence.crashes > 0;
        if !has_started || presence.crashes >= limits::RESUMES {
            let what =
                if has_started { "its agent kept crashing" } else { "its agent could not start" };
            presence.ending = Some(Ending::Died(format!("{what}: {how}")));
            return Ok(false);
        }
        presence.crashes += 1;
        self.lose_agent(name)?;
        self.add_to_digest(format!("{name} crashed and was resumed"))?;
        Ok(true)
    }

    /// A member's host and all its processes have gone.
    pub fn host_gone(&mut self, name: &Name) -> Result<()> {
        let before = self.presence(name)?;
        self.forget_host(name)?;
        let running = self.roster()?.phase == Phase::Running;
        match (&before.leaving, &before.ending) {
            (Some(Leaving::Now { .. }), _) => self.depart(name, State::Stopped, None),
            _ if !running => self.set_state(name, State::Stopped, None),
            (Some(Leaving::Restart { fresh, .. }), _) => self.relaunch(name, *fresh),
            (_, Some(Ending::Left | Ending::HungUp)) if name.is_lead() => {
                self.set_state(name, State::Stopped, None)?;
                self.stop_team()
            }
            (_, Some(Ending::Left | Ending::HungUp)) => self.depart(name, State::Stopped, None),
            (_, ending) => {
                let why =
                    if let Some(Ending::Died(why)) = ending { why } else { "its host was killed" };
                if name.is_lead() {
                    self.set_state(name, State::Dead, Some(why.into()))?;
                    return self.stop_team();
                }
                self.depart(name, State::Dead, Some(why.into()))
            }
        }
    }
}
