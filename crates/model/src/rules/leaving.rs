//! Asking members to leave, and what is released when they have gone.

use crate::{Error, Kind, Leaving, Name, Result, State, Subject, Team, limits, text};

impl Team<'_> {
    /// Stops an idle teammate at once. A busy one is asked, and may decline, unless `force`.
    pub fn request_stop(&mut self, actor: &Name, name: &Name, force: bool) -> Result<()> {
        self.require_own_member(name)?;
        let kind = self.member(name)?.kind;
        if actor != name {
            self.require_director(actor, "stop a teammate", "ask the lead")?;
        }
        if name.is_lead() {
            return Err(Error::refused(
                "the lead stops only with its team",
                "use `paneteam stop` with no name",
            ));
        }
        let presence = self.presence(name)?;
        if presence.state.is_gone() {
            self.member_mut(name)?.wanted = false;
            // The members of a stopped team keep their tasks for `resume`, which this one will miss.
            self.presence_mut(name)?.leaving = Some(Leaving::Now { by: actor.clone() });
            return self.depart(name, State::Stopped, None);
        }
        let has_task = self.board()?.task_of(name).is_some();
        let can_answer = kind != Kind::External && !self.desk()?.is_over_budget();
        let winding_down = presence.turn.as_ref().is_some_and(|turn| turn.out_of_work) && !has_task;
        let busy = (presence.state == State::Working && !winding_down)
            || (presence.state.is_resting() && has_task);
        self.presence_mut(name)?.declined = None;
        let is_told_to_go = matches!(presence.leaving, Some(Leaving::Now { .. }));
        if force || is_told_to_go || !busy || !can_answer || actor == name {
            return self.dismiss(name, actor);
        }
        self.presence_mut(name)?.leaving = Some(Leaving::Asked { by: actor.clone(), told: false });
        self.ring(name);
        if kind == Kind::Command {
            self.notify(
                name,
                format!("{actor} asks you to stop. You are stopped when your task ends."),
                true,
            )?;
        }
        Ok(())
    }

    pub(super) fn dismiss(&mut self, name: &Name, by: &Name) -> Result<()> {
        let presence = self.presence_mut(name)?;
        presence.leaving = Some(Leaving::Now { by: by.clone() });
        if presence.mark.is_none() {
            // No host has been started, so there is none to wait for.
            return self.depart(name, State::Stopped, None);
        }
        self.ring(name);
        self.changes.ring_lead = true;
        Ok(())
    }

    /// A busy teammate's answer to a request to stop.
    pub fn answer_shutdown(
        &mut self,
        name: &Name,
        approve: bool,
        reason: Option<&str>,
    ) -> Result<()> {
        let Some(Leaving::Asked { by, .. }) = self.presence(name)?.leaving.clone() else {
            return Err(Error::refused(
                "nobody has asked you to shut down",
                "go on with your work",
            ));
        };
        if approve {
            return self.dismiss(name, &by);
        }
        let reason =
            text::clip(reason.unwrap_or("it gave no reason"), limits::LINE_BYTES).into_owned();
        let presence = self.presence_mut(name)?;
        (presence.leaving, presence.declined) = (None, Some(reason.clone()));
        self.log(crate::EventKind::Set, Some(name), &format!("declined to stop: {reason}"));
        // Claude Code's lead gets the answer in its own protocol.
        if by.is_lead() && !self.roster()?.mirrored {
            self.tell_lead(format!("{name} declined to shut down: {reason}"))?;
        }
        Ok(())
    }

    /// Gives a member a new host. With `fresh` it starts a new conversation.
    pub fn restart(&mut self, actor: &Name, name: &Name, fresh: bool) -> Result<()> {
        self.require_own_member(name)?;
        self.require_director(actor, "restart a member", "ask the lead")?;
        let member = self.member(name)?;
        let presence = self.presence(name)?;
        if !member.wanted && presence.session.is_none() && !actor.is_person() {
            // It may be one whose spawn the person has not approved.
            return Err(Error::refused(format!("{name} has never run"), "spawn it again"));
        }
        if !member.wanted && !actor.is_person() {
            self.check_revival(&member)?;
        }
        self.withdraw_where(|approval| approval.subject == Some(Subject::Member(name.clone())))?;
        self.check_room(name)?;
        self.member_mut(name)?.wanted = true;
        self.presence_mut(name)?.crashes = 0;
        if presence.mark.is_none() {
            return self.relaunch(name, fresh);
        }
        self.presence_mut(name)?.leaving = Some(Leaving::Restart { now: true, fresh });
        self.ring(name);
        Ok(())
    }

    /// A member has gone for good: its task and files are released, and those who wait are told.
    pub(super) fn depart(&mut self, name: &Name, state: State, why: Option<String>) -> Result<()> {
        let before = self.presence(name)?;
        self.end_turn(name)?;
        self.set_state(name, state, why.clone())?;
        let presence = self.presence_mut(name)?;
        (presence.leaving, presence.retry_at, presence.typing, presence.background) =
            (None, None, false, false);
        presence.awaits.clear();
        presence.owes.clear();
        if state == State::Stopped {
            self.member_mut(name)?.wanted = false;
        }
        self.withdraw_where(|approval| match &approval.subject {
            Some(subject) => *subject == Subject::Member(name.clone()),
            None => approval.member == *name,
        })?;
        let released = self.release_tasks(name, state == State::Dead, before.ready)?;
        self.release_files(name, None)?;
        for other in &self.roster()?.members {
            if self.presence(&other.name)?.awaits.contains(name) {
                self.presence_mut(&other.name)?.awaits.remove(name);
                self.notify(&other.name, format!("{name} is {state} and will not reply."), true)?;
            }
        }
        let by = match &before.leaving {
            Some(Leaving::Now { by } | Leaving::Asked { by, .. }) => Some(by),
            _ => None,
        };
        let line = format!(
            "{name} is {state}{}{released}",
            why.map(|why| format!(": {why}")).unwrap_or_default()
        );
        let lead_knows =
            by.is_some_and(|by| self.roster().is_ok_and(|roster| roster.mailbox(by).is_lead()));
        if name.is_lead() {
            // The team ends with its lead.
        } else if state == State::Dead || (!released.is_empty() && !lead_knows) {
            self.tell_lead_about(Subject::Member(name.clone()), line)?;
        } else if !lead_knows {
            self.add_to_digest(line)?;
        }
        self.answer_batch(name, None).map(drop)
    }

    /// Returns a sentence for the lead about the tasks that were in progress.
    fn release_tasks(&mut self, name: &Name, crashed: bool, had_started: bool) -> Result<String> {
        let board = self.board()?;
        let mut released = Vec::new();
        for id in board.active.get(name).iter().flat_map(|tasks| tasks.iter()) {
            let task = self.change_task(id, |task| {
                task.lost_owners = task.lost_owners.saturating_add(crashed.into())
            })?;
            if task.lost_owners >= limits::LOST_OWNERS {
                self.mark_failed(
                    name,
                    id,
                    Some(&format!("{} owners died while working on it", task.lost_owners)),
                )?;
            } else {
                released.push(self.put_back(name, &task)?.id);
            }
        }
        // One that never started keeps what was set aside for it, since it is likely to be spawned again.
        for id in
            board.assigned.get(name).filter(|_| had_started).iter().flat_map(|tasks| tasks.iter())
        {
            let task = self.task(id)?;
            self.put_back(name, &task)?;
        }
        Ok(if released.is_empty() {
            String::new()
        } else {
            format!("\nIts task {} is released.", text::list(released))
        })
    }
}
