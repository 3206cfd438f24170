//! A line of the event log.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{EventKind, MessageId, Name, TaskId};

/// Something that happened. Every change to a task or to a member's state has one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub time: Timestamp,
    pub event: EventKind,
    /// Who did it, or to whom it happened.
    pub member: Option<Name>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub task: Option<TaskId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<MessageId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub to: Option<Name>,
    /// One short, printable line.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
}
