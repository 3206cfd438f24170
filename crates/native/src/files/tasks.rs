//! A team's tasks: one file each.

use std::fs;

use paneteam_model::{Result, TaskId, TaskStatus};
use serde::Deserialize;
use serde_json::Value;

use super::{NativeTeam, Seat, json_file};

/// The parts of a task that we use.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Task {
    /// Its id.
    pub id: TaskId,
    /// Its title.
    pub subject: String,
    /// Its details.
    pub description: Option<String>,
    /// Never `failed`, which Claude Code does not have.
    pub status: TaskStatus,
    /// Any text, since Claude Code does not check it.
    pub owner: Option<String>,
    /// They may form a cycle, or have been deleted.
    #[serde(default)]
    pub blocked_by: Vec<TaskId>,
}

impl NativeTeam {
    /// Every task, by id. A file that cannot be read gives its id and the error.
    pub fn tasks(&self) -> Vec<(TaskId, Result<Task>)> {
        let entries = fs::read_dir(self.task_directory()).into_iter().flatten().flatten();
        let mut tasks: Vec<_> = entries
            .filter_map(|entry| {
                let id = entry.file_name().to_str()?.strip_suffix(".json")?.parse().ok()?;
                Some((id, json_file::read(&entry.path()).transpose()?))
            })
            .collect();
        tasks.sort_by_key(|(id, _)| *id);
        tasks
    }
}

impl Seat {
    /// Sets the status of a task, if it is still our teammate's and not completed. A task that goes
    /// back to `pending` loses its owner.
    pub fn report(&self, id: TaskId, status: TaskStatus) -> Result<()> {
        let path = self.team.task_directory().join(format!("{id}.json"));
        let is_ours = |task: &Value| {
            let owner = task["owner"].as_str().and_then(|owner| owner.parse().ok());
            owner.as_ref() == Some(&self.name) && task["status"] != TaskStatus::Completed.as_str()
        };
        json_file::edit(&path, |task: Option<Value>| {
            Ok(task.filter(is_ours).map(|mut task| {
                task["status"] = status.as_str().into();
                if let Some(fields) = task.as_object_mut().filter(|_| status == TaskStatus::Pending)
                {
                    fields.remove("owner");
                }
                task
            }))
        })
    }
}
