//! Claiming a task. One task has one owner.

use std::rc::Rc;

use crate::{Error, EventKind, Name, Result, Task, TaskId, TaskStatus, Team, text};

impl Team<'_> {
    /// Starts the task `id` for `actor`, or else the next one that suits it.
    pub fn claim(&mut self, actor: &Name, id: Option<TaskId>) -> Result<Rc<Task>> {
        let roster = self.roster()?;
        let member = if actor.is_person() { None } else { Some(roster.member(actor)?) };
        if member.is_some() && self.presence(actor)?.state.is_gone() {
            return Err(Error::refused(format!("{actor} has left the team"), "restart it first"));
        }
        if let Some(id) = self.take_inherited(actor, id)?.or(id) {
            let task = self.task(id)?;
            if task.status == TaskStatus::InProgress && task.owner.as_ref() == Some(actor) {
                self.note_told(actor, id)?;
                return Ok(task);
            }
        }
        // A worktree holds the work of one task.
        if member.is_some_and(|member| !member.kind.pulls() || member.worktree)
            && let Some(current) = self.board()?.task_of(actor)
        {
            return Err(Error::refused(
                format!("{actor} is already working on task {current}"),
                "complete or release that one first",
            ));
        }
        let id = match id {
            Some(id) => self.check_claim(actor, id).map(|()| id)?,
            None => self.pick(actor, true)?.ok_or_else(|| {
                Error::not_found(
                    format!("no task is ready for {actor}"),
                    "use --wait to wait for one",
                )
            })?,
        };
        let task = self.start(actor, id)?;
        self.note_told(actor, id)?;
        Ok(task)
    }

    /// The task, `wanted` or any, that an earlier run of this member's program left in progress.
    fn take_inherited(&mut self, name: &Name, wanted: Option<TaskId>) -> Result<Option<TaskId>> {
        let (presence, board) = (self.presence(name)?, self.board()?);
        let is_open = |id: &TaskId| board.active.get(name).is_some_and(|own| own.contains(*id));
        let found =
            presence.inherited.iter().filter(is_open).find(|id| wanted.is_none_or(|it| it == *id));
        if let Some(id) = found {
            self.presence_mut(name)?.inherited.remove(id);
        }
        Ok(found)
    }

    pub(super) fn check_claim(&mut self, actor: &Name, id: TaskId) -> Result<()> {
        let task = self.task(id)?;
        let refuse = |why: String, hint: &str| {
            Err(Error::refused(format!("cannot start task {id}: {why}"), hint))
        };
        match (task.status, &task.owner) {
            (TaskStatus::Completed, _) => {
                return refuse("it is completed".into(), "take another task");
            }
            (TaskStatus::Failed, _) => return refuse("it has failed".into(), "retry it first"),
            (_, Some(owner)) if owner != actor => {
                return refuse(format!("it is {owner}'s"), "take another task");
            }
            _ => {}
        }
        let board = self.board()?;
        let blockers: Vec<_> = board.open_blockers(&task).take(10).collect();
        if let Some(failed) = blockers.iter().find(|id| board.failed.contains(**id)) {
            return refuse(
                format!("it waits on task {failed}, which failed"),
                "retry that task, or remove the dependency",
            );
        }
        if !blockers.is_empty() {
            return refuse(
                format!("it waits on task {}", text::list(blockers)),
                "it is handed out when it is ready",
            );
        }
        if task.unapproved {
            return refuse(
                "its command waits for the person's approval".into(),
                "`paneteam approvals` shows it",
            );
        }
        if task.held && task.created_by != *actor {
            return refuse(
                format!("{} is still setting it up", task.created_by),
                "it is handed out when it is ready",
            );
        }
        if let Some(other) = self.overlapping(&task.files)? {
            return refuse(
                format!("its files overlap those of task {other}"),
                "it is handed out when that one ends",
            );
        }
        self.check_role(actor, &task)
    }

    pub(super) fn check_role(&mut self, name: &Name, task: &Task) -> Result<()> {
        match &task.role {
            Some(role) if !self.has_role(name, role)? => Err(Error::refused(
                format!("task {} needs the role {role}, which {name} does not have", task.id),
                "leave it to a teammate with that role, or change the task's role",
            )),
            _ => Ok(()),
        }
    }

    /// The person may take any role.
    pub(super) fn has_role(&mut self, name: &Name, role: &str) -> Result<bool> {
        Ok(name.is_person()
            || self.roster()?.find(name).is_some_and(|member| member.has_role(role)))
    }

    pub(super) fn start(&mut self, owner: &Name, id: TaskId) -> Result<Rc<Task>> {
        let task = self.change_task(id, |task| {
            (task.status, task.owner, task.held) =
                (TaskStatus::InProgress, Some(owner.clone()), false);
            task.refusals = 0;
        })?;
        self.log_task(EventKind::TaskStarted, owner, &task);
        self.touched.insert(owner.clone());
        if self.roster()?.is_model(owner) {
            self.presence_mut(owner)?.spends_on = Some(id);
            self.dissolve_batch(owner)?;
        }
        if self.desk()?.stuck.is_some() {
            self.desk_mut()?.stuck = None;
        }
        Ok(task)
    }

    /// The task is in front of its owner, so its host need not deliver it.
    fn note_told(&mut self, owner: &Name, id: TaskId) -> Result<()> {
        if self.roster()?.is_model(owner) {
            let presence = self.presence_mut(owner)?;
            presence.told = Some(id);
            if let Some(turn) = &mut presence.turn {
                turn.out_of_work = false;
            }
        }
        Ok(())
    }

    /// Claims the next task for a member that has just finished one, saving it a turn.
    pub fn take_next(&mut self, name: &Name) -> Result<Option<Rc<Task>>> {
        let roster = self.roster()?;
        let Some(member) = roster.find(name) else {
            return Ok(None);
        };
        if !self.may_take_work(name)? || self.desk()?.is_over_budget() {
            return Ok(None);
        }
        let Some(id) = self.pick(name, member.auto_claim)? else { return Ok(None) };
        let task = self.start(name, id)?;
        self.note_told(name, id)?;
        Ok(Some(task))
    }
}
