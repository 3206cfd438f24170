//! Mail.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{MessageId, Name, Subject};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Message {
    pub id: MessageId,
    pub from: Name,
    pub to: Name,
    pub text: String,
    pub summary: Option<String>,
    pub timestamp: Timestamp,
    pub purpose: Purpose,
    /// It starts a turn. Other mail rides along with the next one.
    pub wake: bool,
    pub expect_reply: bool,
    pub reply_to: Option<MessageId>,
    /// The task or member whose trouble a notice reports.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub about: Option<Subject>,
}

/// Why a message was sent.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Purpose {
    /// Its sender wrote and sent it.
    #[default]
    Mail,
    /// The work a member was spawned with.
    Prompt,
    /// What its sender said as a turn ended, passed on by paneteam.
    LastWords,
    /// From paneteam itself.
    Notice,
}

/// A message as its mailbox lists it, unopened.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Letter {
    pub id: MessageId,
    pub wake: bool,
}

impl Message {
    pub fn letter(&self) -> Letter {
        Letter { id: self.id, wake: self.wake }
    }
}

/// A message about to be sent.
#[derive(Debug, Clone, PartialEq)]
pub struct Outgoing {
    pub text: String,
    pub summary: Option<String>,
    pub wake: bool,
    pub expect_reply: bool,
    pub reply_to: Option<MessageId>,
    pub about: Option<Subject>,
    /// End the reader's current turn first.
    pub interrupt: bool,
}

impl Outgoing {
    pub fn new(text: impl Into<String>) -> Self {
        let text = text.into();
        Self {
            text,
            summary: None,
            wake: true,
            expect_reply: false,
            reply_to: None,
            about: None,
            interrupt: false,
        }
    }

    pub fn waking(self, wake: bool) -> Self {
        Self { wake, ..self }
    }
}
