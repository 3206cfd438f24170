//! The index of the task files, which lets a claim or a count skip reading them.
//!
//! Everything here but `idle` and `unreported` can be rebuilt from those files.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::is_default;
use crate::{Name, Task, TaskId, TaskSet, TaskStatus};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Board {
    pub last_id: u64,
    pub pending: TaskSet,
    pub completed: TaskSet,
    pub failed: TaskSet,
    /// Tasks in progress, by owner.
    pub active: BTreeMap<Name, TaskSet>,
    /// Pending tasks, by owner.
    pub assigned: BTreeMap<Name, TaskSet>,
    /// Tasks held until their creator's turn ends, by creator.
    pub held: BTreeMap<Name, TaskSet>,
    /// Pending tasks that wait on nothing, grouped by who may take them.
    pub ready: Vec<Queue>,
    /// The `files` of tasks in progress.
    pub files: BTreeMap<TaskId, Vec<String>>,
    /// Members that would take a task now, longest idle first.
    pub idle: Vec<Name>,
    /// Completed tasks whose results the lead has not been sent.
    pub unreported: TaskSet,
}

/// Ready tasks that are alike in who may take them.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Queue {
    #[serde(skip_serializing_if = "is_default")]
    pub owner: Option<Name>,
    #[serde(skip_serializing_if = "is_default")]
    pub role: Option<String>,
    /// They have a `run` command.
    #[serde(skip_serializing_if = "is_default")]
    pub runs: bool,
    /// Filled in only for tasks that once met an overlap, so that those are passed over unread.
    #[serde(skip_serializing_if = "is_default")]
    pub files: Vec<String>,
    pub tasks: TaskSet,
}

impl Board {
    /// The task that `name` is working on.
    pub fn task_of(&self, name: &Name) -> Option<TaskId> {
        self.active.get(name).and_then(TaskSet::first)
    }

    pub fn in_progress(&self) -> TaskSet {
        let mut all = TaskSet::default();
        self.active.values().for_each(|tasks| all.add_all(tasks));
        all
    }

    pub fn with_status(&self, status: TaskStatus) -> TaskSet {
        match status {
            TaskStatus::Pending => self.pending.clone(),
            TaskStatus::InProgress => self.in_progress(),
            TaskStatus::Completed => self.completed.clone(),
            TaskStatus::Failed => self.failed.clone(),
        }
    }

    pub fn all(&self) -> TaskSet {
        let mut all = self.in_progress();
        for tasks in [&self.pending, &self.completed, &self.failed] {
            all.add_all(tasks);
        }
        all
    }

    pub fn is_ready(&self, id: TaskId) -> bool {
        self.ready.iter().any(|queue| queue.tasks.contains(id))
    }

    /// Some task is not completed.
    pub fn is_open(&self) -> bool {
        !(self.pending.is_empty() && self.active.is_empty() && self.failed.is_empty())
    }

    /// The blockers of `task` that are not completed.
    pub fn open_blockers<'a>(&'a self, task: &'a Task) -> impl Iterator<Item = TaskId> + 'a {
        task.blocked_by.iter().copied().filter(|id| !self.completed.contains(*id))
    }

    /// Files `task` where it now belongs.
    pub(crate) fn index(&mut self, task: &Task) {
        let id = task.id;
        self.forget(id);
        self.last_id = self.last_id.max(id.0);
        let by_owner = match task.status {
            TaskStatus::Completed => return self.completed.insert(id),
            TaskStatus::Failed => return self.failed.insert(id),
            TaskStatus::InProgress => &mut self.active,
            TaskStatus::Pending => &mut self.assigned,
        };
        if let Some(owner) = &task.owner {
            by_owner.entry(owner.clone()).or_default().insert(id);
        }
        if task.status == TaskStatus::InProgress {
            if !task.files.is_empty() {
                self.files.insert(id, task.files.clone());
            }
            return;
        }
        self.pending.insert(id);
        if task.held {
            self.held.entry(task.created_by.clone()).or_default().insert(id);
        } else if !task.unapproved && self.open_blockers(task).next().is_none() {
            self.enqueue(task, &[]);
        }
    }

    /// Moves a ready task to the queue of those with the same `files`.
    pub(crate) fn park(&mut self, task: &Task) {
        self.dequeue(task.id);
        self.enqueue(task, &task.files);
    }

    pub(crate) fn forget(&mut self, id: TaskId) {
        for tasks in [&mut self.pending, &mut self.completed, &mut self.failed] {
            tasks.remove(id);
        }
        for by_name in [&mut self.active, &mut self.assigned, &mut self.held] {
            by_name.retain(|_, tasks| {
                tasks.remove(id);
                !tasks.is_empty()
            });
        }
        self.files.remove(&id);
        self.dequeue(id);
    }

    fn dequeue(&mut self, id: TaskId) {
        self.ready.retain_mut(|queue| {
            queue.tasks.remove(id);
            !queue.tasks.is_empty()
        });
    }

    fn enqueue(&mut self, task: &Task, files: &[String]) {
        let runs = task.run.is_some();
        let alike = |queue: &Queue| {
            queue.owner == task.owner
                && queue.role == task.role
                && queue.runs == runs
                && queue.files == files
        };
        let at = self.ready.iter().position(alike).unwrap_or_else(|| {
            let (owner, role) = (task.owner.clone(), task.role.clone());
            self.ready.push(Queue {
                owner,
                role,
                runs,
                files: files.to_vec(),
                tasks: TaskSet::default(),
            });
            self.ready.len() - 1
        });
        self.ready[at].tasks.insert(task.id);
    }
}
