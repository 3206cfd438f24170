//! One transaction: records loaded on demand, changed in memory, and handed back as [`Changes`].

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{
    Board, Changes, Decisions, Desk, Error, Event, EventKind, Holds, Key, Letter, Member, Message,
    MessageId, Name, Presence, Result, Roster, Settings, Source, Task, TaskId, repair, text,
};

/// A team during one transaction. If a rule returns an error, drop it: nothing has been stored.
pub struct Team<'a> {
    pub(crate) source: &'a dyn Source,
    pub now: Timestamp,
    slots: BTreeMap<Key, Slot>,
    pub(crate) changes: Changes,
    /// Members whose state must be looked at again before the transaction ends.
    pub(crate) touched: BTreeSet<Name>,
    /// Something changed that can make work ready or the team quiet.
    pub(crate) unsettled: bool,
}

pub(crate) trait Record: Serialize + DeserializeOwned + Clone + 'static {}
impl<T: Serialize + DeserializeOwned + Clone + 'static> Record for T {}

struct Slot {
    value: Option<Rc<dyn Any>>,
    stored: Option<Vec<u8>>,
    changed: bool,
    encode: fn(&dyn Any) -> serde_json::Result<String>,
}

fn encode<T: Record>(value: &dyn Any) -> serde_json::Result<String> {
    serde_json::to_string_pretty(value.downcast_ref::<T>().expect("a key has one type"))
        .map(|json| json + "\n")
}

/// Reads a record, also one that an editor has saved with a byte order mark.
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> serde_json::Result<T> {
    serde_json::from_slice(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes))
}

impl<'a> Team<'a> {
    pub fn new(source: &'a dyn Source, now: Timestamp) -> Self {
        let (slots, changes, touched) = Default::default();
        Self { source, now, slots, changes, touched, unsettled: false }
    }

    /// Applies what follows from the changes so far, and returns all that must be stored.
    pub fn finish(mut self) -> Result<Changes> {
        self.settle()?;
        for (key, slot) in self.slots.into_iter().filter(|(_, slot)| slot.changed) {
            let content =
                slot.value.map(|value| (slot.encode)(&*value)).transpose().map_err(|error| {
                    Error::failed(
                        format!("cannot store the team's state: {error}"),
                        "use paths that are valid UTF-8",
                    )
                })?;
            if content.as_ref().map(String::as_bytes) != slot.stored.as_deref() {
                self.changes.writes.push((key, content));
            }
        }
        Ok(self.changes)
    }

    pub(crate) fn load<T: Record>(&mut self, key: &Key) -> Result<Option<Rc<T>>> {
        if !self.slots.contains_key(key) {
            let stored = self.source.read(key)?;
            let parsed = stored.as_deref().map(|bytes| repair::parse::<T>(key, bytes)).transpose();
            let (value, damage) = match parsed {
                Ok(value) => (value.map(|value| Rc::new(value) as Rc<dyn Any>), None),
                Err(damage) => (None, Some(damage)),
            };
            self.slots.insert(
                key.clone(),
                Slot { value, stored, changed: damage.is_some(), encode: encode::<T> },
            );
            if let Some(damage) = damage {
                self.repair::<T>(key, &damage)?;
            }
        }
        Ok(self.slots[key].value.clone().map(|value| value.downcast().expect("a key has one type")))
    }

    /// Loads a record that should exist, and repairs it if something has deleted it.
    pub(crate) fn load_expected<T: Record>(&mut self, key: &Key) -> Result<Option<Rc<T>>> {
        if self.load::<T>(key)?.is_none() && !self.slots[key].changed {
            self.put::<T>(key.clone(), None);
            self.repair::<T>(key, &"it is missing")?;
        }
        self.load(key)
    }

    /// Replaces a record, or with `None` removes it.
    pub(crate) fn put<T: Record>(&mut self, key: Key, value: Option<T>) {
        // An unread record must not compare equal to a removal.
        let stored = self.slots.remove(&key).map_or(Some(Vec::new()), |slot| slot.stored);
        let value = value.map(|value| Rc::new(value) as Rc<dyn Any>);
        self.slots.insert(key, Slot { value, stored, changed: true, encode: encode::<T> });
    }

    fn load_or_default<T: Record + Default>(&mut self, key: &Key) -> Result<Rc<T>> {
        Ok(self.load(key)?.unwrap_or_default())
    }

    /// A record that was just read as `current`, for changing.
    fn edit<T: Record>(&mut self, key: &Key, mut current: Rc<T>) -> &mut T {
        let slot = self.slots.get_mut(key).expect("the record was just read");
        slot.changed = true;
        slot.value = None;
        Rc::make_mut(&mut current);
        let value = slot.value.insert(current);
        Rc::get_mut(value).and_then(|value| value.downcast_mut()).expect("the copy is not shared")
    }

    pub fn roster(&mut self) -> Result<Rc<Roster>> {
        self.load_expected(&Key::Roster)?.ok_or_else(|| {
            let path = self.source.path(&Key::Roster);
            Error::not_found(
                format!("there is no roster at {}", path.display()),
                "`paneteam teams` lists the teams",
            )
        })
    }

    pub fn roster_mut(&mut self) -> Result<&mut Roster> {
        let roster = self.roster()?;
        (self.unsettled, self.changes.durable, self.changes.ring_lead) = (true, true, true);
        Ok(self.edit(&Key::Roster, roster))
    }

    pub fn member(&mut self, name: &Name) -> Result<Member> {
        self.roster()?.member(name).cloned()
    }

    pub(crate) fn member_mut(&mut self, name: &Name) -> Result<&mut Member> {
        self.roster()?.member(name)?;
        self.touched.insert(name.clone());
        let members = &mut self.roster_mut()?.members;
        Ok(members
            .iter_mut()
            .find(|member| member.name == *name)
            .expect("the member was just found"))
    }

    pub fn settings(&mut self) -> Result<Rc<Settings>> {
        Ok(self.load_expected(&Key::Settings)?.unwrap_or_default())
    }

    pub fn board(&mut self) -> Result<Rc<Board>> {
        match self.load_expected(&Key::Board)? {
            Some(board) => Ok(board),
            None => self.rebuild_board(),
        }
    }

    pub(crate) fn board_mut(&mut self) -> Result<&mut Board> {
        let board = self.board()?;
        self.unsettled = true;
        Ok(self.edit(&Key::Board, board))
    }

    pub fn desk(&mut self) -> Result<Rc<Desk>> {
        Ok(self.load_expected(&Key::Desk)?.unwrap_or_default())
    }

    pub(crate) fn desk_mut(&mut self) -> Result<&mut Desk> {
        let desk = self.desk()?;
        Ok(self.edit(&Key::Desk, desk))
    }

    pub fn decisions(&mut self) -> Result<Rc<Decisions>> {
        self.load_or_default(&Key::Decisions)
    }

    pub(crate) fn decisions_mut(&mut self) -> Result<&mut Decisions> {
        let decisions = self.decisions()?;
        Ok(self.edit(&Key::Decisions, decisions))
    }

    pub fn holds(&mut self) -> Result<Rc<Holds>> {
        self.load_or_default(&Key::Holds)
    }

    pub(crate) fn holds_mut(&mut self) -> Result<&mut Holds> {
        let holds = self.holds()?;
        Ok(self.edit(&Key::Holds, holds))
    }

    pub fn presence(&mut self, name: &Name) -> Result<Rc<Presence>> {
        let key = Key::Presence(name.clone());
        if let Some(presence) = self.load(&key)? {
            return Ok(presence);
        }
        // The transaction that adds a member to the roster also gives it its first record.
        let is_due = self.roster()?.is_own(name) && !self.slots[&Key::Roster].changed;
        Ok(if is_due { self.load_expected(&key)? } else { None }.unwrap_or_default())
    }

    pub fn presence_mut(&mut self, name: &Name) -> Result<&mut Presence> {
        let presence = self.presence(name)?;
        self.touched.insert(name.clone());
        self.unsettled = true;
        Ok(self.edit(&Key::Presence(name.clone()), presence))
    }

    pub fn find_task(&mut self, id: TaskId) -> Result<Option<Rc<Task>>> {
        match self.load(&Key::Task(id))? {
            None if self.board()?.all().contains(id) => self.load_expected(&Key::Task(id)),
            found => Ok(found),
        }
    }

    pub fn task(&mut self, id: TaskId) -> Result<Rc<Task>> {
        let missing = || {
            Error::not_found(format!("there is no task {id}"), "list the tasks to see their ids")
        };
        self.find_task(id)?.ok_or_else(missing)
    }

    /// Changes a task and keeps the index true to it.
    pub(crate) fn change_task(
        &mut self,
        id: TaskId,
        change: impl FnOnce(&mut Task),
    ) -> Result<Rc<Task>> {
        let now = self.now;
        let task = self.task(id)?;
        let task = self.edit(&Key::Task(id), task);
        let (status, was_held) = (task.status, task.held);
        change(task);
        if task.status != status {
            task.since = now;
            self.changes.durable = true;
        }
        let task = self.task(id)?;
        self.board_mut()?.index(&task);
        if was_held && !task.held {
            self.ring_for_prompts()?;
        }
        Ok(task)
    }

    /// The unread mail of a mailbox, oldest first.
    pub fn unread(&mut self, mailbox: &Name) -> Result<Vec<Letter>> {
        let mut letters = self.source.unread(mailbox)?;
        let key = |id| Key::Message(mailbox.clone(), Letter { id: MessageId(id), wake: id != 0 });
        for (key, slot) in self.slots.range(key(0)..=key(u64::MAX)) {
            let Key::Message(_, letter) = key else { continue };
            match (letters.binary_search(letter), &slot.value) {
                (Err(at), Some(_)) => letters.insert(at, *letter),
                (Ok(at), None) => drop(letters.remove(at)),
                _ => {}
            }
        }
        if !letters.is_empty() {
            let unsaved = self.unsaved(mailbox)?;
            letters.retain(|letter| !unsaved.contains(&letter.id));
        }
        Ok(letters)
    }

    /// The mail that has had its receipt, and whose files are still kept.
    fn unsaved(&mut self, mailbox: &Name) -> Result<BTreeSet<MessageId>> {
        if !self.roster()?.is_model(mailbox) {
            return Ok(BTreeSet::new());
        }
        Ok(self.presence(mailbox)?.unsaved.clone())
    }

    /// Whether a message that was sent has had its receipt. The cost does not grow with a backlog.
    pub fn is_received(&mut self, message: &Message) -> Result<bool> {
        let mailbox = self.roster()?.mailbox(&message.to);
        Ok(self.unsaved(&mailbox)?.contains(&message.id)
            || self.open(&mailbox, message.letter())?.is_none())
    }

    /// `None` if the message has been taken, or was damaged.
    pub fn open(&mut self, mailbox: &Name, letter: Letter) -> Result<Option<Rc<Message>>> {
        self.load(&Key::Message(mailbox.clone(), letter))
    }

    /// Those of the messages that can be opened.
    pub fn open_all(&mut self, mailbox: &Name, letters: &[Letter]) -> Result<Vec<Rc<Message>>> {
        letters.iter().filter_map(|letter| self.open(mailbox, *letter).transpose()).collect()
    }

    /// All the unread mail of a mailbox, oldest first.
    pub fn open_unread(&mut self, mailbox: &Name) -> Result<Vec<Rc<Message>>> {
        let letters = self.unread(mailbox)?;
        self.open_all(mailbox, &letters)
    }

    /// Adds a line to the event log.
    pub fn log(&mut self, event: EventKind, member: Option<&Name>, text: &str) -> &mut Event {
        let text = Some(text::headline(text, 200)).filter(|text| !text.is_empty());
        let event = Event {
            time: self.now,
            event,
            member: member.cloned(),
            task: None,
            message: None,
            to: None,
            text,
        };
        self.changes.events.push_mut(event)
    }

    pub(crate) fn log_task(&mut self, event: EventKind, member: &Name, task: &Task) {
        self.changes.durable = true;
        self.log(event, Some(member), &task.subject).task = Some(task.id);
    }

    /// Has a member's host look for orders.
    pub fn ring(&mut self, name: &Name) {
        self.changes.ring.insert(name.clone());
    }
}
