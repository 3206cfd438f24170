//! Damaged records: each is set aside, replaced by the best that is known, and reported.

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::path::Path;
use std::rc::Rc;

use crate::team::Record;
use crate::{
    Board, Desk, Error, EventKind, Key, Letter, Message, MessageId, Name, Presence, Result, Task,
    TaskId, TaskStatus, Team, decode,
};

/// No counter gets this far by counting, and from here none can overflow.
const LARGEST_ID: u64 = 1 << 53;

/// Reads the record stored under `key`, or says how it is damaged.
pub(crate) fn parse<T: Record>(key: &Key, bytes: &[u8]) -> Result<T, String> {
    let record = decode::<T>(bytes).map_err(|error| error.to_string())?;
    let any: &dyn Any = &record;
    let is_sound = match key {
        Key::Task(id) => any.downcast_ref().is_some_and(|task: &Task| task.id == *id),
        Key::Message(_, letter) => {
            any.downcast_ref().is_some_and(|message: &Message| message.letter() == *letter)
        }
        Key::Board => any.downcast_ref().is_some_and(|board: &Board| board.last_id < LARGEST_ID),
        Key::Desk => any.downcast_ref().is_some_and(|desk: &Desk| desk.last_approval < LARGEST_ID),
        // A number that was cut short is still a number, so its line must have an end.
        Key::Sequence => {
            bytes.contains(&b'\n') && any.downcast_ref().is_some_and(|id: &u64| *id < LARGEST_ID)
        }
        _ => true,
    };
    if is_sound { Ok(record) } else { Err("its id is wrong".into()) }
}

impl Team<'_> {
    pub(crate) fn repair<T: Record>(&mut self, key: &Key, damage: &dyn Display) -> Result<()> {
        let salvage = self.source.salvage(key)?;
        let kept = salvage.kept_at.as_ref().map(|path| format!("set aside as {}", path.display()));
        let path = self.source.path(key);
        let path = path.display();
        let what = match &kept {
            Some(kept) => format!("{path} is damaged ({damage}), and was {kept}"),
            None => format!("{path} has been deleted"),
        };
        let kept = kept.unwrap_or_else(|| "deleted".into());
        let restored = salvage.last_good.and_then(|bytes| parse::<T>(key, &bytes).ok());
        let outcome = match (restored, key) {
            (Some(record), _) => {
                self.put(key.clone(), Some(record));
                "Its last good content is restored"
            }
            // A team that is being founded has no roster yet.
            (None, Key::Roster) if salvage.kept_at.is_none() => return Ok(()),
            (None, Key::Roster | Key::Settings) => {
                return Err(Error::failed(
                    format!("{path} is damaged, and so is its spare copy: {damage}"),
                    "mend the file by hand, or start a new team",
                ));
            }
            (None, Key::Task(id)) => {
                let task = self.stand_in(*id, &kept)?;
                self.put(key.clone(), Some(task.clone()));
                self.board_mut()?.index(&task);
                if task.status == TaskStatus::Completed {
                    "The task stays completed"
                } else {
                    "The task is marked as failed"
                }
            }
            (None, Key::Sequence) => {
                self.put(key.clone(), Some(self.unused_message_id()));
                "Message ids go on from a higher number"
            }
            (None, Key::Board) => "It is rebuilt from the task files",
            (None, Key::Desk) => {
                self.put(key.clone(), Some(Desk::default()));
                "The budget and the waiting approvals are lost"
            }
            (None, Key::Presence(name)) => {
                self.put(key.clone(), Some(Presence::default()));
                self.start_afresh(name)?;
                "The member starts a new conversation, with its task and mail"
            }
            (None, _) => "The team goes on without it",
        };
        if *key == Key::Sequence {
            self.pass_unread_ids(0)?;
        }
        self.log(EventKind::Damaged, None, &kept);
        self.tell_person(format!("{what}. {outcome}."))
    }

    /// The journal has been replayed without some lines that could not be read.
    pub fn lost_journal_lines(&mut self, kept_at: &Path) -> Result<()> {
        self.pass_unread_ids(self.unused_message_id())?;
        let kept = format!("set aside as {}", kept_at.display());
        self.log(EventKind::Damaged, None, &kept);
        self.tell_person(format!(
            "The journal is damaged, and a copy was {kept}. The changes in its damaged lines may be undone."
        ))
    }

    /// Takes the id of a new message. Whatever has become of the counter, no unread mail is replaced.
    pub(crate) fn next_message_id(&mut self, mailbox: &Name, wake: bool) -> Result<MessageId> {
        loop {
            let id = MessageId(self.last_message_id()? + 1);
            if self.source.read(&Key::Message(mailbox.clone(), Letter { id, wake }))?.is_none() {
                self.put(Key::Sequence, Some(id.0));
                return Ok(id);
            }
            self.repair::<u64>(&Key::Sequence, &"it is behind the mail")?;
        }
    }

    fn last_message_id(&mut self) -> Result<u64> {
        Ok(self.load_expected(&Key::Sequence)?.map_or(0, |last| *last))
    }

    /// Far above any id that counting has reached, so that order is kept.
    fn unused_message_id(&self) -> u64 {
        self.now.as_millisecond().unsigned_abs()
    }

    /// Moves the counter to `least`, and past every unread message.
    fn pass_unread_ids(&mut self, mut least: u64) -> Result<()> {
        let members = self.roster()?.members.iter().map(|it| it.name.clone()).collect::<Vec<_>>();
        for mailbox in members.into_iter().chain([Name::lead(), Name::person()]) {
            let ids = self.source.unread(&mailbox)?.into_iter().map(|letter| letter.id.0);
            least = ids.filter(|id| *id <= LARGEST_ID).fold(least, u64::max);
        }
        let last = self.last_message_id()?.max(least);
        self.put(Key::Sequence, Some(last));
        Ok(())
    }

    /// What takes a damaged task's place. Unless it was completed it fails, which keeps its dependents blocked.
    fn stand_in(&mut self, id: TaskId, kept: &str) -> Result<Task> {
        let mut task = Task::new(id, "(damaged)".into(), Name::runtime(), self.now);
        let board = self.board()?;
        task.status =
            if board.completed.contains(id) { TaskStatus::Completed } else { TaskStatus::Failed };
        task.result = Some(format!("Its file is damaged, and was {kept}."));
        for other in board.pending.iter().chain(board.failed.iter()) {
            // Read past the transaction, so that one repair does not start another.
            let stored = self.source.read(&Key::Task(other))?;
            let stored = stored.and_then(|bytes| serde_json::from_slice::<Task>(&bytes).ok());
            task.blocks.extend(
                stored.filter(|other| other.blocked_by.contains(&id)).map(|other| other.id),
            );
        }
        Ok(task)
    }

    /// Builds the index afresh from the task files.
    pub fn rebuild_board(&mut self) -> Result<Rc<Board>> {
        let old = self.load::<Board>(&Key::Board)?;
        let is_lost = old.is_none();
        let old = old.unwrap_or_default();
        // Repairing a task needs some index to be in place.
        self.put(Key::Board, Some(Board::clone(&old)));
        let mut ids: BTreeSet<_> = self.source.task_ids()?.into_iter().collect();
        ids.extend(old.all().iter());
        let (mut unread, mut tasks) = (Vec::from_iter(ids.clone()), Vec::new());
        while let Some(id) = unread.pop() {
            let Some(task) = self.load_expected::<Task>(&Key::Task(id))? else { continue };
            // A blocker with no file would hold its dependents back unseen.
            unread.extend(task.blocked_by.iter().filter(|blocker| ids.insert(**blocker)));
            tasks.push(task);
        }
        // A power cut can keep one end of a dependency and lose the other.
        let mut blocks = BTreeMap::<_, Vec<_>>::new();
        tasks.sort_by_key(|task| task.id);
        for task in &tasks {
            task.blocked_by
                .iter()
                .for_each(|blocker| blocks.entry(*blocker).or_default().push(task.id));
        }
        for task in &tasks {
            let blocks = blocks.remove(&task.id).unwrap_or_default();
            if blocks != task.blocks {
                self.put(Key::Task(task.id), Some(Task { blocks, ..Task::clone(task) }));
            }
        }
        tasks.sort_by_key(|task| task.status != TaskStatus::Completed);
        let mut board =
            Board { last_id: old.last_id, unreported: old.unreported.clone(), ..Board::default() };
        tasks.iter().for_each(|task| board.index(task));
        if is_lost {
            // The lead had better hear a result twice than never.
            board.unreported = board.completed.clone();
        }
        self.put(Key::Board, Some(board));
        let roster = self.roster()?;
        self.touched.extend(roster.members.iter().map(|member| member.name.clone()));
        self.unsettled = true;
        self.board()
    }
}
