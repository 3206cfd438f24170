//! A task, with Claude Code's field names, and the requests that make and change one.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::is_default;
use crate::{Name, TaskId, TaskStatus, Usage};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Task {
    pub id: TaskId,
    pub subject: String,
    pub description: Option<String>,
    pub status: TaskStatus,
    pub owner: Option<Name>,
    /// Every task this one waits on, completed ones included.
    pub blocked_by: Vec<TaskId>,
    pub blocks: Vec<TaskId>,
    pub result: Option<String>,
    pub created_by: Name,
    /// When it last changed status.
    pub since: Timestamp,
    #[serde(default, skip_serializing_if = "is_default")]
    pub role: Option<String>,
    /// Globs of the files it changes. Tasks that overlap are never in progress together.
    #[serde(default, skip_serializing_if = "is_default")]
    pub files: Vec<String>,
    /// The command that does it, for a `shell` teammate.
    #[serde(default, skip_serializing_if = "is_default")]
    pub run: Option<String>,
    /// The command that must pass before it completes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub verify: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub active_form: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub metadata: Map<String, Value>,
    /// Its creator's turn is still running, and may yet add owners and blockers.
    #[serde(default, skip_serializing_if = "is_default")]
    pub held: bool,
    /// An agent wrote its commands, and the person has not approved them yet.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unapproved: bool,
    /// The last member that started it and did not complete it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub begun_by: Option<Name>,
    /// What that member left is a failed attempt, not an interrupted one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub retried: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub lost_owners: u32,
    /// How often its gates have refused its present owner.
    #[serde(default, skip_serializing_if = "is_default")]
    pub refusals: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub usage: Usage,
}

impl Task {
    pub fn new(id: TaskId, subject: String, created_by: Name, now: Timestamp) -> Self {
        Self {
            id,
            subject,
            description: None,
            status: TaskStatus::Pending,
            owner: None,
            blocked_by: Vec::new(),
            blocks: Vec::new(),
            result: None,
            created_by,
            since: now,
            role: None,
            files: Vec::new(),
            run: None,
            verify: None,
            active_form: None,
            metadata: Map::new(),
            held: false,
            unapproved: false,
            begun_by: None,
            retried: false,
            lost_owners: 0,
            refusals: 0,
            usage: Usage::default(),
        }
    }

    /// The commands that paneteam would run for it.
    pub fn commands(&self) -> impl Iterator<Item = &String> {
        self.run.iter().chain(&self.verify)
    }
}

/// A request for a task.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct TaskDraft {
    pub subject: String,
    pub description: Option<String>,
    /// A handle by which other drafts of the same request name it.
    pub key: Option<String>,
    /// Keys of the same request, or ids.
    pub blocked_by: Vec<String>,
    pub owner: Option<Name>,
    pub role: Option<String>,
    pub files: Vec<String>,
    pub run: Option<String>,
    pub verify: Option<String>,
    pub active_form: Option<String>,
    pub metadata: Map<String, Value>,
}

/// Changes to a task. `None` leaves a field alone; an empty string clears it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct TaskEdit {
    pub subject: Option<String>,
    pub description: Option<String>,
    /// `Some(None)` takes the owner away.
    pub owner: Option<Option<Name>>,
    pub role: Option<String>,
    pub files: Option<Vec<String>>,
    pub run: Option<String>,
    pub verify: Option<String>,
    /// Replaces the blockers.
    pub blocked_by: Option<Vec<TaskId>>,
    pub add_blocked_by: Vec<TaskId>,
    pub add_blocks: Vec<TaskId>,
    pub active_form: Option<String>,
    /// Merged in; a null removes its key.
    pub metadata: Map<String, Value>,
}
