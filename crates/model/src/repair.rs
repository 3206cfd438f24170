//! Damaged records: each is set aside, replaced by the best that is known, and reported.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::rc::Rc;

use crate::team::Record;
use crate::{Board, Error, EventKind, Key, Name, Result, Task, TaskId, TaskStatus, Team};

impl Team<'_> {
    pub(crate) fn repair<T: Record>(&mut self, key: &Key, damage: &dyn Display) -> Result<()> {
        let salvage = self.source.salvage(key)?;
        let kept = salvage.kept_at.as_ref().map(|path| format!("set aside as {}", path.display()));
        let kept = kept.unwrap_or_else(|| "deleted".into());
        let path = self.source.path(key);
        let path = path.display();
        let restored = salvage.last_good.and_then(|bytes| serde_json::from_slice::<T>(&bytes).ok());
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
                // Far above any id given so far, so order is kept.
                self.put(key.clone(), Some(self.now.as_millisecond()));
                "Message ids go on from a higher number"
            }
            (None, Key::Board) => "It is rebuilt from the task files",
            (None, _) => "The team goes on without it",
        };
        self.log(EventKind::Damaged, None, &kept);
        self.tell_person(format!("{path} is damaged ({damage}), and was {kept}. {outcome}."))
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
        let old = self.load::<Board>(&Key::Board)?.unwrap_or_default();
        // Reading a damaged task needs some index to be in place.
        self.put(Key::Board, Some(Board::default()));
        let mut tasks = Vec::new();
        for id in self.source.task_ids()? {
            tasks.extend(self.find_task(id)?);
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
        self.put(Key::Board, Some(board));
        let roster = self.roster()?;
        self.touched.extend(roster.members.iter().map(|member| member.name.clone()));
        self.unsettled = true;
        self.board()
    }
}
