//! A team that mirrors one of Claude Code's own. Its members and its board are copies, apart from
//! the teammates that joined through us and what they do with their tasks.

use std::path::PathBuf;

use crate::{
    Error, EventKind, Key, Kind, MemberSpec, Name, Result, State, Task, TaskId, TaskStatus, Team,
};

/// A member that Claude Code runs.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Mirrored {
    pub name: Name,
    pub cwd: PathBuf,
    pub colour: Option<String>,
    pub state: State,
    pub pane: Option<String>,
}

impl Team<'_> {
    /// Makes these the mirrored members. Any other that was mirrored has stopped.
    pub fn mirror_members(&mut self, members: &[Mirrored]) -> Result<()> {
        for Mirrored { name, cwd, colour, state, pane } in members {
            let roster = self.roster()?;
            if roster.find(name).is_none() || self.presence(name)?.state.is_gone() {
                let (agent, cwd) = (Some(Kind::External.to_string()), Some(cwd.clone()));
                let spec = MemberSpec { agent, cwd, ..MemberSpec::new(name.clone()) };
                self.spawn(&Name::person(), &[spec])?;
                let member = self.member_mut(name)?;
                member.agent = Kind::Claude.to_string();
                member.colour = colour.clone().unwrap_or(member.colour.clone());
            } else if roster.is_own(name) {
                continue;
            }
            self.set_state(name, *state, None)?;
            if self.presence(name)?.pane != *pane {
                self.presence_mut(name)?.pane = pane.clone();
            }
        }
        let roster = self.roster()?;
        for member in
            roster.members.iter().filter(|member| member.wanted && !roster.is_own(&member.name))
        {
            if members.iter().all(|listed| listed.name != member.name) {
                self.member_mut(&member.name)?.wanted = false;
                self.set_state(&member.name, State::Stopped, None)?;
            }
        }
        Ok(())
    }

    /// Puts these copies on the board, and removes each task that no longer `exists`.
    pub fn mirror_tasks(
        &mut self,
        copies: Vec<Task>,
        exists: impl Fn(TaskId) -> bool,
    ) -> Result<()> {
        let mut changed = false;
        for id in self.board()?.all().iter().filter(|id| !exists(*id)) {
            let task = self.task(id)?;
            self.take_if_own(&task, "deleted")?;
            self.put::<Task>(Key::Task(id), None);
            self.board_mut()?.forget(id);
            self.log_task(EventKind::TaskDeleted, &Name::lead(), &task);
            changed = true;
        }
        for copy in copies {
            changed |= self.mirror_task(copy)?;
        }
        // What is ready depends on other tasks, which may have changed after it was filed.
        for id in self.board()?.pending.iter().filter(|_| changed) {
            let task = self.task(id)?;
            self.board_mut()?.index(&task);
        }
        Ok(())
    }

    /// Returns whether the copy differs from what was there.
    fn mirror_task(&mut self, copy: Task) -> Result<bool> {
        let before = self.find_task(copy.id)?;
        let moved = |before: &Task| (before.status, &before.owner) != (copy.status, &copy.owner);
        let (event, task) = match before.as_deref() {
            None => (EventKind::TaskCreated, copy),
            Some(before) if moved(before) => {
                self.take_if_own(before, "changed")?;
                let event = match copy.status {
                    TaskStatus::Completed => EventKind::TaskCompleted,
                    TaskStatus::InProgress => EventKind::TaskStarted,
                    _ => EventKind::TaskEdited,
                };
                (event, copy)
            }
            Some(before) => {
                let Task { subject, description, blocked_by, blocks, .. } = copy;
                let task = Task { subject, description, blocked_by, blocks, ..before.clone() };
                if task == *before {
                    return Ok(false);
                }
                (EventKind::TaskEdited, task)
            }
        };
        let by = task.owner.clone().filter(|_| event != EventKind::TaskCreated);
        self.log_task(event, &by.unwrap_or(Name::lead()), &task);
        self.board_mut()?.index(&task);
        if let Some(owner) = task
            .owner
            .clone()
            .filter(|owner| self.roster().is_ok_and(|roster| roster.is_own(owner)))
        {
            self.ring(&owner);
            self.touched.insert(owner);
        }
        self.put(Key::Task(task.id), Some(task));
        Ok(true)
    }

    /// Tells a teammate of ours that the task it is working on is no longer its own.
    fn take_if_own(&mut self, task: &Task, verb: &str) -> Result<()> {
        let roster = self.roster()?;
        if task.status == TaskStatus::InProgress
            && task.owner.iter().any(|owner| roster.is_own(owner))
        {
            self.take_from_owner(&Name::lead(), task, verb)?;
        }
        Ok(())
    }

    /// Refuses a change to a board that is only a copy.
    pub(super) fn require_own_board(&mut self) -> Result<()> {
        if self.roster()?.mirrored {
            let cause = "this team's tasks are Claude Code's, and can only be claimed, finished or released here";
            return Err(Error::refused(cause, "ask the lead to add or change a task"));
        }
        Ok(())
    }

    /// Refuses to act on a member that Claude Code runs.
    pub(super) fn require_own_member(&mut self, name: &Name) -> Result<()> {
        let roster = self.roster()?;
        if roster.find(name).is_some() && !roster.is_own(name) {
            return Err(Error::refused(
                format!("{name} is run by Claude Code"),
                "use its own pane, or ask its lead",
            ));
        }
        Ok(())
    }
}
