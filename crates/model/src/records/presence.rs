//! What a member is doing now, and what the rules remember about it between events.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::is_default;
use crate::{MessageId, Name, PermissionMode, State, TaskId, TaskSet, Usage};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Presence {
    pub state: State,
    pub since: Timestamp,
    /// Why it is in that state, for people.
    pub detail: Option<String>,
    pub pane: Option<String>,
    pub pid: Option<u32>,
    pub agent_pid: Option<u32>,
    /// The value in the environment of its processes by which they are proved to be ours.
    pub mark: Option<String>,
    /// The conversation to resume.
    pub session: Option<String>,
    /// Its agent has been ready since it was last launched.
    pub ready: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub turn: Option<Turn>,
    /// Mail that its agent has read but may not have saved. It stays in the mailbox, and is unread
    /// again if the agent is killed first.
    #[serde(skip_serializing_if = "is_default")]
    pub unsaved: BTreeSet<MessageId>,
    /// The task in progress that it has been told about.
    #[serde(skip_serializing_if = "is_default")]
    pub told: Option<TaskId>,
    /// Tasks that a `command` member had when its program was started again. Its next claims
    /// return them.
    #[serde(skip_serializing_if = "is_default")]
    pub inherited: TaskSet,
    /// Turns that ended with that task open.
    #[serde(skip_serializing_if = "is_default")]
    pub lapses: u32,
    /// Refusals in a row by its gates.
    #[serde(skip_serializing_if = "is_default")]
    pub refusals: u32,
    /// Its first prompt is still in its mailbox.
    #[serde(skip_serializing_if = "is_default")]
    pub prompt_unread: bool,
    /// It lost its context and is briefed again with its next mail.
    #[serde(skip_serializing_if = "is_default")]
    pub needs_brief: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub typing: bool,
    /// Its last turn was the person's.
    #[serde(skip_serializing_if = "is_default")]
    pub with_person: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub background: bool,
    /// Members whose reply it expects.
    #[serde(skip_serializing_if = "is_default")]
    pub awaits: BTreeSet<Name>,
    /// Questions it has read and not answered.
    #[serde(skip_serializing_if = "is_default")]
    pub owes: Vec<Debt>,
    /// Turns in a row spent only on other agents' mail.
    #[serde(skip_serializing_if = "is_default")]
    pub chatter: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub interrupt: Option<Interrupt>,
    #[serde(skip_serializing_if = "is_default")]
    pub leaving: Option<Leaving>,
    /// Why it last declined to leave.
    #[serde(skip_serializing_if = "is_default")]
    pub declined: Option<String>,
    /// What its host said before it went.
    #[serde(skip_serializing_if = "is_default")]
    pub ending: Option<Ending>,
    #[serde(skip_serializing_if = "is_default")]
    pub crashes: u32,
    /// Rate limits in a row.
    #[serde(skip_serializing_if = "is_default")]
    pub limits: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub retry_at: Option<Timestamp>,
    /// The permission mode it last reported.
    #[serde(skip_serializing_if = "is_default")]
    pub mode: Option<PermissionMode>,
    /// The last one other than plan.
    #[serde(skip_serializing_if = "is_default")]
    pub working_mode: Option<PermissionMode>,
    #[serde(skip_serializing_if = "is_default")]
    pub usage: Usage,
    /// The last total reported for each conversation.
    #[serde(skip_serializing_if = "is_default")]
    pub totals: BTreeMap<String, Usage>,
    /// The task that its usage counts against.
    #[serde(skip_serializing_if = "is_default")]
    pub spends_on: Option<TaskId>,
}

/// The turn that is running.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Turn {
    pub by_person: bool,
    /// The team gave it something in this turn.
    pub by_team: bool,
    /// It used a tool, or was asked something, since it last reported.
    pub has_news: bool,
    /// A teammate's mail is part of it.
    pub from_peer: bool,
    /// It has reported by mail or with a task's result.
    pub reported: bool,
    /// Its last act was to finish a task, with none to follow.
    pub out_of_work: bool,
}

/// A reply that is owed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Debt {
    pub to: Name,
    pub message: MessageId,
}

/// Why a turn is being cut short, which decides what follows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Interrupt {
    Pause,
    ForMail,
}

/// A request that a member's host should end.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Leaving {
    /// It is busy and may decline.
    Asked {
        by: Name,
        told: bool,
    },
    Now {
        by: Name,
    },
    /// It comes back in a new host: at once, or when its turn has ended.
    Restart {
        now: bool,
        fresh: bool,
    },
}

/// How a member's host ended, when it could say.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Ending {
    /// Its agent exited cleanly, or it was told to go.
    Left,
    /// Its pane was closed, or it was signalled.
    HungUp,
    /// Its agent could not start, or crashed too often.
    Died(String),
}
