//! The end of an owner's work on a task: completed, failed or released.

use std::rc::Rc;

use crate::{
    Error, EventKind, Name, Result, Subject, Task, TaskId, TaskStatus, Team, limits, text,
};

impl Team<'_> {
    /// Refuses unless `actor` may finish the task now. Gates run between this and [`Self::complete`].
    pub fn check_finish(&mut self, actor: &Name, id: TaskId) -> Result<Rc<Task>> {
        let task = self.task(id)?;
        let refuse = |why: String, hint: &str| {
            Err(Error::refused(format!("cannot finish task {id}: {why}"), hint))
        };
        match (task.status, &task.owner) {
            (TaskStatus::Completed, _) => {
                refuse("it is already completed".into(), "go on to other work")
            }
            (TaskStatus::Failed, _) => refuse("it has failed".into(), "retry it first"),
            (_, Some(owner)) if owner != actor => {
                refuse(format!("it is {owner}'s"), "only its owner can finish it")
            }
            (TaskStatus::InProgress, _) => Ok(task),
            (TaskStatus::Pending, Some(_)) => self.check_claim(actor, id).map(|()| task),
            (TaskStatus::Pending, None) => {
                self.check_claim(actor, id)?;
                refuse("nobody has claimed it".into(), "claim it first")
            }
        }
    }

    /// Like [`Self::check_finish`], with what only a completion needs.
    pub fn check_complete(&mut self, actor: &Name, id: TaskId) -> Result<Rc<Task>> {
        let task = self.check_finish(actor, id)?;
        let refuse = |why: &str, hint: &str| {
            Err(Error::refused(format!("cannot complete task {id}: {why}"), hint))
        };
        if task.unapproved {
            return refuse(
                "its command waits for the person's approval",
                "end your turn; you are told the answer",
            );
        }
        if self.roster()?.find(actor).is_some_and(|member| member.needs_plan) {
            return refuse(
                "your plan is not approved",
                "submit it with SubmitPlan, then end your turn",
            );
        }
        Ok(task)
    }

    pub fn complete(&mut self, actor: &Name, id: TaskId, result: Option<&str>) -> Result<Rc<Task>> {
        self.check_complete(actor, id)?;
        let task = self.close(actor, id, TaskStatus::Completed, result)?;
        self.log_task(EventKind::TaskCompleted, actor, &task);
        for &blocked in &task.blocks {
            if let Some(blocked) = self.find_task(blocked)? {
                self.board_mut()?.index(&blocked);
            }
        }
        self.board_mut()?.unreported.insert(id);
        if actor.is_lead() && !self.board()?.is_open() && self.board()?.unreported.len() == 1 {
            // The lead need not be woken with its own result.
            self.board_mut()?.unreported.remove(id);
            self.log(EventKind::Finished, None, "");
        }
        Ok(task)
    }

    /// Gives up on a task. Its dependents stay blocked, and the lead is woken.
    pub fn fail(&mut self, actor: &Name, id: TaskId, result: Option<&str>) -> Result<Rc<Task>> {
        self.check_finish(actor, id)?;
        self.mark_failed(actor, id, result)
    }

    pub(super) fn mark_failed(
        &mut self,
        by: &Name,
        id: TaskId,
        result: Option<&str>,
    ) -> Result<Rc<Task>> {
        let task = self.close(by, id, TaskStatus::Failed, result)?;
        self.log_task(EventKind::TaskFailed, by, &task);
        if self.roster()?.mailbox(by) != Name::lead() {
            let why = text::tail(result.unwrap_or("no reason was given"), 4000);
            self.tell_lead_about(
                Subject::Task(id),
                format!(
                    "Task {id} ({}) failed with {by}: {why}",
                    text::headline(&task.subject, 80)
                ),
            )?;
        }
        Ok(task)
    }

    fn close(
        &mut self,
        by: &Name,
        id: TaskId,
        status: TaskStatus,
        result: Option<&str>,
    ) -> Result<Rc<Task>> {
        limits::check("result", result.unwrap_or_default(), limits::TEXT_BYTES)?;
        let before = self.task(id)?;
        if let (TaskStatus::InProgress, Some(owner)) = (before.status, &before.owner) {
            self.free(owner)?;
        }
        drop(before);
        if self.roster()?.is_model(by)
            && let Some(turn) = &mut self.presence_mut(by)?.turn
        {
            (turn.reported, turn.has_news, turn.out_of_work) = (true, false, true);
        }
        self.change_task(id, |task| {
            (task.status, task.held, task.result) = (status, false, result.map(Into::into))
        })
    }

    /// Puts a started or assigned task back for anyone to take.
    pub fn release(&mut self, actor: &Name, id: TaskId) -> Result<Rc<Task>> {
        let task = self.task(id)?;
        match (task.status, &task.owner) {
            (TaskStatus::Completed, _) => Err(Error::refused(
                format!("task {id} is completed"),
                "add a new task for any further work",
            )),
            (TaskStatus::Failed, _) => Err(Error::refused(
                format!("task {id} has failed"),
                "retry it to have it done again",
            )),
            (_, Some(owner)) if owner != actor && !actor.directs() => Err(Error::refused(
                format!("task {id} is {owner}'s"),
                "only its owner or the lead can release it",
            )),
            // An idle model is given the task again, so this could go on for ever.
            (TaskStatus::InProgress, Some(owner))
                if owner == actor
                    && task.begun_by == task.owner
                    && self.roster()?.is_model(actor) =>
            {
                Err(Error::refused(
                    format!("you have given task {id} back once already"),
                    "if you cannot do it, mark it as failed and say why",
                ))
            }
            _ => self.put_back(actor, &task),
        }
    }

    pub(super) fn put_back(&mut self, actor: &Name, task: &Task) -> Result<Rc<Task>> {
        let begun = task.status == TaskStatus::InProgress;
        if begun {
            self.take_from_owner(actor, task, "released")?;
        }
        let task = self.change_task(task.id, |task| {
            let owner = task.owner.take();
            task.status = TaskStatus::Pending;
            if begun {
                (task.begun_by, task.retried) = (owner, false);
            }
        })?;
        self.log_task(EventKind::TaskReleased, actor, &task);
        Ok(task)
    }

    /// Makes a failed task pending again.
    pub fn retry(&mut self, actor: &Name, id: TaskId) -> Result<Rc<Task>> {
        let task = self.task(id)?;
        self.check_may_change(actor, &task)?;
        if task.status != TaskStatus::Failed {
            return Err(Error::refused(
                format!("task {id} is {}", task.status),
                "only a failed task can be retried",
            ));
        }
        let task = self.change_task(id, |task| {
            (task.status, task.result, task.lost_owners) = (TaskStatus::Pending, None, 0);
            (task.begun_by, task.retried) = (task.owner.take(), true);
        })?;
        if task.unapproved {
            self.vet_commands(actor, &[id])?;
        }
        self.log_task(EventKind::TaskReleased, actor, &task);
        self.task(id)
    }

    /// Ends an owner's hold on a task in progress, and tells it if that was someone else's doing.
    pub(super) fn take_from_owner(&mut self, actor: &Name, task: &Task, verb: &str) -> Result<()> {
        let Some(owner) = &task.owner else { return Ok(()) };
        let presence = self.presence(owner)?;
        if owner != actor && !presence.state.is_gone() && !owner.is_person() {
            let wake = presence.turn.is_some();
            self.notify(
                owner,
                format!("{actor} {verb} task {}. It is no longer yours: stop work on it.", task.id),
                wake,
            )?;
            self.ring(owner);
        }
        self.free(owner)
    }

    fn free(&mut self, owner: &Name) -> Result<()> {
        self.touched.insert(owner.clone());
        if self.roster()?.is_model(owner) {
            let presence = self.presence_mut(owner)?;
            (presence.told, presence.lapses, presence.refusals, presence.chatter) = (None, 0, 0, 0);
            presence.crashes = 0;
            self.release_files(owner, None)?;
            self.stop_waiting_for_files(owner)?;
        }
        Ok(())
    }
}
