//! The boundary between the rules and whatever holds the records.

use std::collections::BTreeSet;
use std::path::PathBuf;

use crate::{Event, Letter, MessageId, Name, Result, TaskId};

/// The address of one record.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    Roster,
    Settings,
    Board,
    Desk,
    Decisions,
    Holds,
    /// The last message id.
    Sequence,
    Presence(Name),
    Task(TaskId),
    /// The whole text of a message too long to hand over inline.
    LongText(MessageId),
    /// A message in the named mailbox.
    Message(Name, Letter),
}

/// The records as they stand when a transaction begins.
pub trait Source {
    fn read(&self, key: &Key) -> Result<Option<Vec<u8>>>;
    /// The messages in a mailbox, oldest first.
    fn unread(&self, mailbox: &Name) -> Result<Vec<Letter>>;
    fn task_ids(&self) -> Result<Vec<TaskId>>;
    /// Keeps a copy of a record that is damaged, and looks for its last good content.
    fn salvage(&self, key: &Key) -> Result<Salvage>;
    fn path(&self, key: &Key) -> PathBuf;
}

/// What is left of a damaged record.
pub struct Salvage {
    /// `None` if the record had been deleted.
    pub kept_at: Option<PathBuf>,
    pub last_good: Option<Vec<u8>>,
}

/// What a transaction did, to be stored whole or not at all.
#[derive(Debug, Default)]
pub struct Changes {
    /// New contents; `None` removes the record.
    pub writes: Vec<(Key, Option<String>)>,
    pub events: Vec<Event>,
    /// Members whose host has something to do.
    pub ring: BTreeSet<Name>,
    /// The lead process has a pane to open, or a team to end.
    pub ring_lead: bool,
    /// Someone is promised that this survives a power cut.
    pub durable: bool,
}
