//! A team's tasks: one file each.

use std::fs;

use paneteam_model::{Result, TaskId, TaskStatus};
use serde::Deserialize;
use serde_json::{Map, Value};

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
    pub(crate) fn tasks(&self) -> Vec<(TaskId, Result<Task>)> {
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
    /// Sets the status of a task that is our teammate's or nobody's, and not completed. Our teammate
    /// then owns it, unless it goes back to `pending`.
    pub fn report(&self, id: TaskId, status: TaskStatus) -> Result<()> {
        let path = self.team.task_directory().join(format!("{id}.json"));
        let is_open_to_us = |task: &Map<String, Value>| {
            let text = |field| task.get(field).and_then(Value::as_str).unwrap_or_default();
            (text("owner").is_empty() || text("owner").parse().as_ref() == Ok(&self.name))
                && text("status") != TaskStatus::Completed.as_str()
        };
        json_file::edit(&path, |task| {
            Ok(task.filter(is_open_to_us).map(|mut task| {
                task.insert("status".into(), status.as_str().into());
                match status {
                    TaskStatus::Pending => task.remove("owner"),
                    _ => task.insert("owner".into(), self.name.as_str().into()),
                };
                task
            }))
        })
    }
}
