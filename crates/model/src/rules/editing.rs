//! Changing and deleting tasks.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::graph::{check_fields, given};
use crate::{Error, EventKind, Key, Name, Result, Task, TaskEdit, TaskId, TaskStatus, Team};

impl Team<'_> {
    /// A teammate may change a task that it made or owns, or one that is nobody's.
    pub(super) fn check_may_change(&mut self, actor: &Name, task: &Task) -> Result<()> {
        match &task.owner {
            Some(owner) if !actor.directs() && owner != actor && task.created_by != *actor => {
                Err(Error::refused(
                    format!("task {} is {owner}'s", task.id),
                    format!("ask {owner} or the lead to change it"),
                ))
            }
            _ => Ok(()),
        }
    }

    /// Changes a task's fields and dependencies.
    pub fn edit_task(&mut self, actor: &Name, id: TaskId, edit: &TaskEdit) -> Result<Rc<Task>> {
        self.require_own_board()?;
        let before = self.task(id)?;
        self.check_may_change(actor, &before)?;
        let moves = edit.owner.as_ref().is_some_and(|owner| *owner != before.owner);
        if before.status == TaskStatus::Completed && moves {
            return Err(Error::refused(
                format!("task {id} is completed, so its owner says who did it"),
                "add a follow-up task",
            ));
        }
        if before.status == TaskStatus::Completed && (edit.run.is_some() || edit.verify.is_some()) {
            return Err(Error::refused(
                format!("task {id} is completed, so its commands say how it was done and checked"),
                "add a follow-up task",
            ));
        }
        if before.status == TaskStatus::InProgress
            && (moves || edit.files.is_some() || edit.role.is_some() || edit.run.is_some())
        {
            return Err(Error::refused(
                format!(
                    "task {id} is in progress, so its owner, role, files and command are fixed"
                ),
                "release it first",
            ));
        }
        if !actor.is_person()
            && before.verify.is_some()
            && edit.verify.is_some()
            && edit.verify != before.verify
        {
            return Err(Error::refused(
                format!("only the person may change the verify command of task {id}"),
                "make the command pass, or ask the person",
            ));
        }
        let task = self.change_task(id, |task| apply(edit, task))?;
        check_fields(&task)?;
        self.check_owner(&task)?;
        self.vet_edit(actor, &before, &task)?;
        self.edit_edges(actor, &before, edit)?;
        self.log_task(EventKind::TaskEdited, actor, &task);
        let rewritten =
            (&task.subject, &task.description) != (&before.subject, &before.description);
        if let Some(owner) = task.owner.as_ref().filter(|owner| *owner != actor && rewritten)
            && self.presence(owner)?.told == Some(id)
        {
            self.presence_mut(owner)?.told = None;
            self.ring(owner);
        }
        self.task(id)
    }

    fn edit_edges(&mut self, actor: &Name, task: &Task, edit: &TaskEdit) -> Result<()> {
        let kept = edit.blocked_by.as_ref().unwrap_or(&task.blocked_by);
        for &blocker in task.blocked_by.iter().filter(|blocker| !kept.contains(blocker)) {
            self.unlink(blocker, task.id)?;
        }
        let blockers =
            kept.iter().chain(&edit.add_blocked_by).filter(|id| !task.blocked_by.contains(id));
        let blocks = edit.add_blocks.iter().filter(|id| !task.blocks.contains(id));
        let edges: Vec<_> =
            blockers.map(|id| (*id, task.id)).chain(blocks.map(|id| (task.id, *id))).collect();
        for &(blocker, blocked) in &edges {
            self.resolve_blocker(&blocker.to_string(), &BTreeMap::new(), TaskId(u64::MAX))?;
            let blocked = self.task(blocked)?;
            if matches!(blocked.status, TaskStatus::InProgress | TaskStatus::Completed) {
                return Err(Error::refused(
                    format!("task {} has started, so it takes no new blocker", blocked.id),
                    "release it first, or add a follow-up task",
                ));
            }
            if blocked.id != task.id {
                self.log_task(EventKind::TaskEdited, actor, &blocked);
            }
        }
        self.link(&edges)?;
        let completed = self.board()?.completed.clone();
        let blocked: Vec<_> = edges.iter().map(|(_, blocked)| *blocked).collect();
        self.refuse_cycles(&blocked, |id| !completed.contains(id))
    }

    /// Removes a task. Those that waited on it wait no longer.
    pub fn delete_task(&mut self, actor: &Name, id: TaskId) -> Result<Rc<Task>> {
        self.require_own_board()?;
        let task = self.task(id)?;
        if !actor.directs() && task.created_by != *actor {
            return Err(Error::refused(
                format!("task {id} was made by {}", task.created_by),
                "ask the lead",
            ));
        }
        if task.status == TaskStatus::InProgress {
            self.take_from_owner(actor, &task, "deleted")?;
        }
        for &blocker in &task.blocked_by {
            self.unlink(blocker, id)?;
        }
        for &blocked in &task.blocks {
            self.unlink(id, blocked)?;
        }
        self.withdraw_task_approval(id)?;
        self.put::<Task>(Key::Task(id), None);
        let board = self.board_mut()?;
        board.forget(id);
        board.unreported.remove(id);
        if task.held {
            self.ring_for_prompts()?;
        }
        self.log_task(EventKind::TaskDeleted, actor, &task);
        Ok(task)
    }

    fn unlink(&mut self, blocker: TaskId, blocked: TaskId) -> Result<()> {
        if self.find_task(blocker)?.is_some() {
            self.change_task(blocker, |task| task.blocks.retain(|id| *id != blocked))?;
        }
        if self.find_task(blocked)?.is_some() {
            self.change_task(blocked, |task| task.blocked_by.retain(|id| *id != blocker))?;
        }
        Ok(())
    }
}

fn apply(edit: &TaskEdit, task: &mut Task) {
    let fields = [
        (&edit.description, &mut task.description),
        (&edit.role, &mut task.role),
        (&edit.run, &mut task.run),
        (&edit.verify, &mut task.verify),
        (&edit.active_form, &mut task.active_form),
    ];
    for (new, field) in fields.into_iter().filter(|(new, _)| new.is_some()) {
        *field = given(new.as_ref());
    }
    if let Some(subject) = &edit.subject {
        task.subject.clone_from(subject);
    }
    if let Some(owner) = &edit.owner {
        task.owner.clone_from(owner);
    }
    if let Some(files) = &edit.files {
        task.files = files.iter().filter(|pattern| !pattern.is_empty()).cloned().collect();
    }
    task.metadata.extend(edit.metadata.clone());
    task.metadata.retain(|_, value| !value.is_null());
}
