//! What is open for the team as a whole: approvals, news for the lead, the budget, held files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{ApprovalId, ApprovalKind, MessageId, Name, TaskId, Usage};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Desk {
    pub last_approval: u64,
    pub approvals: Vec<Approval>,
    /// Commands that the person wrote or approved during the run.
    pub allowed_commands: BTreeSet<String>,
    /// Lines that ride along with the lead's next wake-up.
    pub digest: Vec<String>,
    /// The newest output that the lead has not seen.
    pub unseen: Option<MessageId>,
    pub batches: Vec<Batch>,
    /// Why the board is stuck, as last announced.
    pub stuck: Option<String>,
    pub usage: Usage,
    pub budget: Option<u64>,
    /// Members whose turn the budget cut short.
    pub halted: BTreeSet<Name>,
    /// The latest retry that any rate-limited member has planned.
    pub last_retry: Option<Timestamp>,
    /// Set if the team was ended from the lead's seat: what its agent printed, if it was never ready.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub farewell: Option<String>,
}

impl Desk {
    pub fn is_over_budget(&self) -> bool {
        self.budget.is_some_and(|budget| self.usage.tokens() >= budget)
    }

    /// The approvals that nobody has answered.
    pub fn waiting(&self) -> impl Iterator<Item = &Approval> {
        self.approvals.iter().filter(|approval| approval.answer.is_none())
    }
}

/// The prompts of one spawn call. Their answers wake the asker together.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Batch {
    pub asker: Name,
    pub waiting: BTreeSet<Name>,
}

/// Something that waits for a yes or a no.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Approval {
    pub id: ApprovalId,
    /// Who asks.
    pub member: Name,
    pub kind: ApprovalKind,
    pub text: String,
    pub since: Timestamp,
    pub subject: Option<Subject>,
    /// Set while the answer to a dialog is on its way to the member's host.
    pub answer: Option<Answer>,
}

/// What an approval releases, or a notice is about.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Subject {
    Task(TaskId),
    Member(Name),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Answer {
    pub approve: bool,
    /// The reason, the feedback, or the answer to a question.
    pub text: Option<String>,
}

/// What was settled by `[DECISION]` mail, oldest first, each with its sender.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Decisions(pub Vec<String>);

/// The files being edited, by absolute path.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Holds(pub BTreeMap<PathBuf, Hold>);

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Hold {
    pub holder: Name,
    /// Members whose edit was refused, to be told when the file is free.
    pub waiters: BTreeSet<Name>,
    /// When its holder last began something that could change it.
    pub touched: Timestamp,
}
