//! Inboxes: one JSON array a member, from which the reader deletes what it has taken.
//!
//! Protocol messages are JSON in the text of an ordinary one.

use std::fs;
use std::path::PathBuf;

use paneteam_model::{Name, Result, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Seat, json_file};

/// An unread entry of our teammate's inbox.
#[derive(Debug, Clone, PartialEq)]
pub struct Letter {
    /// The sender, as Claude Code spells it.
    pub from: String,
    /// What it says.
    pub content: Content,
    entry: Value,
}

/// What a letter says.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Content {
    /// Words for the agent.
    #[serde(skip)]
    Text { text: String, summary: Option<String> },
    /// The sender asks our teammate to leave.
    ShutdownRequest { request_id: String },
    /// A task's owner was set. The task's file says the same.
    TaskAssignment {},
}

/// What our teammate can say.
#[derive(Debug, Clone, Copy, Serialize)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Said<'a> {
    /// Words of the agent's.
    #[serde(skip)]
    Text { text: &'a str, summary: Option<&'a str> },
    /// Its turn has ended, with these last words.
    IdleNotification { idle_reason: &'a str, result: &'a str },
    /// It is leaving. No pane is named, since the lead would close that id on its own server.
    ShutdownApproved { request_id: &'a str },
    /// It is staying.
    ShutdownRejected { request_id: &'a str, reason: &'a str },
}

impl Letter {
    fn read(entry: Value) -> Option<Self> {
        let text = entry["text"].as_str().filter(|_| entry["read"] != true)?;
        let content = serde_json::from_str(text).unwrap_or_else(|_| Content::Text {
            text: text.to_owned(),
            summary: entry["summary"].as_str().map(str::to_owned),
        });
        Some(Self { from: entry["from"].as_str()?.to_owned(), content, entry })
    }
}

impl Seat {
    /// The directory of the team's inboxes, which is made if the team is still there.
    fn inboxes(&self) -> PathBuf {
        let directory = self.team.directory().join("inboxes");
        // If this fails, using the directory says why.
        let _ = fs::create_dir(&directory);
        directory
    }

    /// The inbox of `member`. Claude Code spells a file name with `-` for any other character.
    fn inbox(&self, member: &str) -> PathBuf {
        let name = member.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-");
        self.inboxes().join(format!("{name}.json"))
    }

    /// Our teammate's unread mail, oldest first. It stays until [`Seat::remove`].
    pub fn unread(&self) -> Result<Vec<Letter>> {
        let entries: Option<Vec<Value>> = json_file::read(&self.inbox(self.name.as_str()))?;
        Ok(entries.into_iter().flatten().filter_map(Letter::read).collect())
    }

    /// Deletes letters that have been passed on.
    pub fn remove(&self, letters: &[Letter]) -> Result<()> {
        json_file::edit(&self.inbox(self.name.as_str()), |entries: Option<Vec<Value>>| {
            Ok(entries.map(|mut entries| {
                for letter in letters {
                    if let Some(at) = entries.iter().position(|entry| *entry == letter.entry) {
                        entries.remove(at);
                    }
                }
                entries
            }))
        })
    }

    /// Puts a message from our teammate in the lead's inbox.
    pub fn tell_lead(&self, said: Said) -> Result<()> {
        self.send(Name::lead().as_str(), said)
    }

    /// Puts a message from our teammate in the inbox of `to`.
    pub fn send(&self, to: &str, said: Said) -> Result<()> {
        let now = format!("{:.3}", Timestamp::now());
        let mut entry = json!({
            "from": self.name,
            "timestamp": now,
            "color": self.colour,
            "msgV": 1,
            "msg_id": uuid::Uuid::new_v4().to_string(),
            "type": "message",
            "read": false,
        });
        if let Said::Text { text, summary } = said {
            entry["text"] = as_prose(text).into();
            if let Some(summary) = summary {
                entry["summary"] = summary.into();
            }
        } else {
            let mut protocol = json!(said);
            (protocol["from"], protocol["timestamp"]) = (json!(self.name), now.into());
            entry["text"] = protocol.to_string().into();
        }
        json_file::edit(&self.inbox(to), |entries: Option<Vec<Value>>| {
            Ok(Some(entries.into_iter().flatten().chain([entry]).collect()))
        })
    }
}

/// An agent's words, kept from being read as a protocol message such as a permission request.
fn as_prose(text: &str) -> String {
    // JavaScript also trims a byte order mark.
    let bare = text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
    if bare.starts_with('{') { format!("Message:\n{text}") } else { text.to_owned() }
}
