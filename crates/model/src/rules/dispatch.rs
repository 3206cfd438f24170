//! Handing ready tasks to idle members, in the same transaction that made either so.
//!
//! Only the member that gets a task is rung, so the cost does not grow with idle hosts.

use super::overlap;
use crate::{EventKind, Kind, Leaving, Name, Phase, Queue, Result, State, TaskId, Team};

impl Team<'_> {
    /// Applies what follows from the changes so far: states, dispatch, and waking the lead.
    pub fn settle(&mut self) -> Result<()> {
        if !self.unsettled {
            return Ok(());
        }
        let someone_waits = self.review_touched()?;
        if self.roster()?.phase == Phase::Running {
            self.dispatch()?;
            self.review_touched()?;
            // A mirror sees too little of its team to say that it is finished or stuck.
            if !self.roster()?.mirrored {
                self.wake_lead_if_due(someone_waits)?;
            }
        }
        self.unsettled = false;
        Ok(())
    }

    fn review_touched(&mut self) -> Result<bool> {
        let mut someone_waits = false;
        while let Some(name) = self.touched.first().cloned() {
            let roster = self.roster()?;
            if let Some(kind) =
                roster.find(&name).filter(|_| roster.is_own(&name)).map(|member| member.kind)
            {
                self.review(&name, kind)?;
                someone_waits |= self.presence(&name)?.state == State::Waiting;
            }
            self.touched.remove(&name);
        }
        Ok(someone_waits)
    }

    /// Derives a member's resting state and its place among the idle.
    fn review(&mut self, name: &Name, kind: Kind) -> Result<()> {
        let has_task = self.board()?.task_of(name).is_some();
        let state = self.presence(name)?.state;
        if kind.is_model() && state.is_resting() {
            let wait = self.wait_of(name)?;
            self.set_state(name, if wait.is_some() { State::Waiting } else { State::Idle }, wait)?;
        } else if !kind.is_model() && matches!(state, State::Idle | State::Working) {
            self.set_state(name, if has_task { State::Working } else { State::Idle }, None)?;
        }
        let presence = self.presence(name)?;
        if let Some(Leaving::Asked { by, .. }) = &presence.leaving
            && presence.state.is_resting()
            && !has_task
        {
            self.dismiss(name, by)?;
        }
        let idle = presence.state.is_resting() && !kind.pulls() && self.may_take_work(name)?;
        if idle != self.board()?.idle.contains(name) {
            let list = &mut self.board_mut()?.idle;
            list.retain(|other| other != name);
            list.extend(idle.then(|| name.clone()));
        }
        Ok(())
    }

    pub(super) fn may_take_work(&mut self, name: &Name) -> Result<bool> {
        let presence = self.presence(name)?;
        Ok(!presence.typing
            && presence.leaving.is_none()
            && presence.ending.is_none()
            && self.board()?.task_of(name).is_none()
            && self.roster()?.phase != Phase::Stopping)
    }

    pub(super) fn set_state(
        &mut self,
        name: &Name,
        state: State,
        detail: Option<String>,
    ) -> Result<()> {
        let now = self.now;
        let presence = self.presence(name)?;
        if presence.state == state && presence.detail == detail {
            return Ok(());
        }
        drop(presence);
        let presence = self.presence_mut(name)?;
        if presence.state != state {
            presence.since = now;
        }
        (presence.state, presence.detail) = (state, detail);
        self.log(EventKind::State, Some(name), state.as_str());
        Ok(())
    }

    fn dispatch(&mut self) -> Result<()> {
        let board = self.board()?;
        if board.ready.is_empty() || board.idle.is_empty() || self.desk()?.is_over_budget() {
            return Ok(());
        }
        let idle = board.idle.clone();
        drop(board);
        let roster = self.roster()?;
        for name in idle {
            let Some(member) = roster.find(&name) else { continue };
            if self.pick(&name, member.auto_claim)?.is_none() {
                continue;
            }
            // A first prompt may cover one of the unowned tasks; the teammate claims that itself.
            let unowned_too = member.auto_claim && !self.presence(&name)?.prompt_unread;
            if let Some(id) = self.pick(&name, unowned_too)? {
                self.start(&name, id)?;
                self.ring(&name);
            }
        }
        Ok(())
    }

    /// The lowest ready task that `name` owns, else the lowest unowned one that suits it.
    pub(super) fn pick(&mut self, name: &Name, unowned_too: bool) -> Result<Option<TaskId>> {
        loop {
            let board = self.board()?;
            let mut best = None;
            for queue in &board.ready {
                let rank = (queue.owner.is_none(), queue.tasks.first());
                if best.is_none_or(|best| rank < best)
                    && queue.owner.as_ref().map_or(unowned_too, |owner| owner == name)
                    && self.suits(name, queue)?
                    && self.overlapping(&queue.files)?.is_none()
                {
                    best = Some(rank);
                }
            }
            let Some((_, Some(id))) = best else { return Ok(None) };
            drop(board);
            let Some(task) = self.find_task(id)? else {
                self.board_mut()?.forget(id);
                continue;
            };
            if !self.board()?.is_ready(id) {
                continue;
            }
            if self.overlapping(&task.files)?.is_none() {
                return Ok(Some(id));
            }
            self.board_mut()?.park(&task);
        }
    }

    pub(super) fn suits(&mut self, name: &Name, queue: &Queue) -> Result<bool> {
        let roster = self.roster()?;
        let fits_kind = match roster.find(name).map(|member| member.kind) {
            Some(Kind::Shell) => queue.runs,
            // A shell teammate runs a command for no tokens, so a model leaves those to it.
            Some(kind) if kind.is_model() && queue.runs && queue.owner.is_none() => {
                let role = queue.role.as_deref();
                !roster.members.iter().any(|shell| {
                    let takes_commands =
                        shell.kind == Kind::Shell && shell.wanted && shell.auto_claim;
                    takes_commands && role.is_none_or(|role| shell.has_role(role))
                })
            }
            _ => true,
        };
        Ok(fits_kind && queue.role.as_ref().map_or(Ok(true), |role| self.has_role(name, role))?)
    }

    /// A task in progress whose files overlap these.
    pub(super) fn overlapping(&mut self, files: &[String]) -> Result<Option<TaskId>> {
        if files.is_empty() {
            return Ok(None);
        }
        let roster = self.roster()?;
        let found = self
            .board()?
            .files
            .iter()
            .find(|(_, theirs)| overlap::any(&roster.project, files, theirs))
            .map(|(id, _)| *id);
        Ok(if found.is_some() && self.settings()?.file_ownership { found } else { None })
    }
}
