//! The board, as the CLI, the tools and the dashboard use it.

use std::rc::Rc;
use std::time::Duration;

use paneteam_model::{
    Board, ErrorKind, HookEvent, Name, Result, Task, TaskDraft, TaskId, TaskStatus, Team, Usage,
};
use serde::Serialize;

use crate::Ops;

/// Tasks read under one hold of the lock, so that a long list keeps nobody waiting.
const PAGE: usize = 500;

/// A task as it is printed.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TaskView {
    pub id: TaskId,
    pub subject: String,
    pub description: Option<String>,
    pub status: TaskStatus,
    pub ready: bool,
    pub owner: Option<Name>,
    pub blocked_by: Vec<TaskId>,
    pub blocks: Vec<TaskId>,
    pub result: Option<String>,
    pub role: Option<String>,
    pub files: Vec<String>,
    pub run: Option<String>,
    pub verify: Option<String>,
    /// The blockers that are not completed.
    #[serde(skip)]
    pub waits_on: Vec<TaskId>,
    #[serde(skip)]
    pub usage: Usage,
}

impl TaskView {
    pub fn new(task: &Task, board: &Board) -> Self {
        let task = task.clone();
        Self {
            waits_on: board.open_blockers(&task).collect(),
            ready: board.is_ready(task.id),
            id: task.id,
            subject: task.subject,
            description: task.description,
            status: task.status,
            owner: task.owner,
            blocked_by: task.blocked_by,
            blocks: task.blocks,
            result: task.result,
            role: task.role,
            files: task.files,
            run: task.run,
            verify: task.verify,
            usage: task.usage,
        }
    }

    pub(crate) fn of(task: &Task, team: &mut Team) -> Result<Self> {
        Ok(Self::new(task, &*team.board()?))
    }
}

impl Ops {
    /// Applies a rule that returns a task, and shows that task.
    pub fn with_task(
        &self,
        rule: impl FnOnce(&mut Team, &Name) -> Result<Rc<Task>>,
    ) -> Result<TaskView> {
        self.apply(|team, actor| {
            let task = rule(team, actor)?;
            TaskView::of(&task, team)
        })
    }

    /// Adds a graph of tasks, all or nothing.
    pub fn add_tasks(&self, drafts: &[TaskDraft], start: bool) -> Result<Vec<TaskView>> {
        let show = |team: &mut Team, ids: Vec<TaskId>| -> Result<Vec<_>> {
            ids.into_iter().map(|id| TaskView::of(&*team.task(id)?, team)).collect()
        };
        let ungated = self.apply(|team, actor| {
            if team.settings()?.has_hook(HookEvent::TaskCreated) {
                return Ok(None);
            }
            let ids = team.add_tasks(actor, drafts, start)?;
            show(team, ids).map(Some)
        })?;
        if let Some(tasks) = ungated {
            return Ok(tasks);
        }
        let ids = self.pass_creation_gates(drafts)?;
        self.apply(|team, actor| {
            let ids = team.add_reserved(actor, drafts, ids, start)?;
            show(team, ids)
        })
    }

    /// The tasks with a status, or all, lowest id first.
    pub fn tasks(&self, status: Option<TaskStatus>) -> Result<Vec<TaskView>> {
        let board = self.store.transact(|team| team.board())?;
        let ids: Vec<_> =
            status.map_or_else(|| board.all(), |status| board.with_status(status)).iter().collect();
        let mut views = Vec::with_capacity(ids.len());
        for page in ids.chunks(PAGE) {
            self.store.transact(|team| {
                for id in page {
                    if let Some(task) = team.find_task(*id)? {
                        views.push(TaskView::of(&task, team)?);
                    }
                }
                Ok(())
            })?;
        }
        Ok(views)
    }

    /// Claims the task `id`, or else the next that suits the caller.
    pub fn claim(&self, id: Option<TaskId>) -> Result<TaskView> {
        let task = self.with_task(|team, actor| team.claim(actor, id))?;
        self.note_claim(task.id).map(|()| task)
    }

    /// Claims a task as soon as one is ready for the caller.
    pub fn claim_when_ready(
        &self,
        id: Option<TaskId>,
        timeout: Option<Duration>,
    ) -> Result<TaskView> {
        let task = self.wait_until("a task to be ready", timeout, |team| {
            let not_yet = match id {
                Some(id) => {
                    team.task(id)?.status == TaskStatus::Pending && !team.board()?.is_ready(id)
                }
                None => false,
            };
            match team.claim(&self.actor, id) {
                Ok(task) => TaskView::of(&task, team).map(Some),
                Err(error) if not_yet || (id.is_none() && error.kind == ErrorKind::NotFound) => {
                    Ok(None)
                }
                Err(error) => Err(error),
            }
        })?;
        self.note_claim(task.id).map(|()| task)
    }
}
