//! Ends a run of transactions after each single operation on a file, and checks what the next process finds.

mod damage;
mod kills;
mod power_cuts;

use std::cell::RefCell;
use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use paneteam_model::*;
use tempfile::TempDir;

use crate::{EventReader, Home, Store};

type Observer = Box<dyn FnMut(&str, &Path)>;

thread_local! {
    static OBSERVER: RefCell<Option<Observer>> = const { RefCell::new(None) };
}

/// Called when the store has tried to `verb` the file at `path`.
pub(crate) fn after(verb: &str, path: &Path) {
    OBSERVER
        .with_borrow_mut(|observer| observer.iter_mut().for_each(|observe| observe(verb, path)));
}

fn ann() -> Name {
    "ann".parse().unwrap()
}

fn task(key: &str, blockers: &[&str]) -> TaskDraft {
    let blocked_by = blockers.iter().map(ToString::to_string).collect();
    TaskDraft { subject: key.into(), key: Some(key.into()), blocked_by, ..TaskDraft::default() }
}

fn send(store: &Store, text: &str) -> Result<()> {
    store.transact(|team| team.send(&Name::person(), &ann(), &Outgoing::new(text)).map(drop))
}

fn add(store: &Store, drafts: &[TaskDraft]) -> Result<()> {
    store.transact(|team| team.add_tasks(&Name::person(), drafts, true).map(drop))
}

/// Each entry is one durable transaction, or a checkpoint.
const WORK: [fn(&Store) -> Result<()>; 9] = [
    |store| send(store, "first"),
    |store| add(store, &[task("a", &[]), task("b", &["a"]), task("c", &["a", "b"])]),
    |store| store.transact(|team| team.claim(&ann(), None).map(drop)),
    |store| add(store, &[task("d", &["2"])]),
    |store| {
        store
            .transact(|team| team.complete(&ann(), TaskId(1), Some(&"long ".repeat(300))).map(drop))
    },
    Store::checkpoint,
    |store| {
        store.transact(|team| {
            let letters = team.unread(&ann())?;
            team.mark_read(&ann(), &letters)?;
            team.send(&ann(), &Name::person(), &Outgoing::new("reply")).map(drop)
        })
    },
    |store| send(store, "second"),
    |store| store.transact(|team| team.claim(&ann(), None).map(drop)),
];

fn store_in(home: &Path) -> Store {
    Store::open(Home::at(home).unwrap().team(&"t".parse().unwrap())).unwrap()
}

/// A running team whose one member is `ann`.
fn founded() -> (TempDir, Store) {
    let (home, name) = (TempDir::new().unwrap(), "t".parse().unwrap());
    let store = Store::create(Home::at(home.path()).unwrap().team(&name)).unwrap().unwrap();
    let found = |team: &mut Team| {
        team.found(Roster::new(name, "/project".into(), team.now), Settings::default(), None)?;
        team.spawn(
            &Name::person(),
            &[MemberSpec { agent: Some("external".into()), ..MemberSpec::new(ann()) }],
        )?;
        team.open_team(Mode::Headless, 1, None)
    };
    store.transact(found).unwrap();
    (home, store)
}

/// The tasks, the mail and the log, without their times.
fn contents(store: &Store) -> Vec<String> {
    let mut lines = Vec::new();
    let look = |team: &mut Team| {
        for id in team.board()?.all().iter() {
            let Task { status, owner, blocked_by, blocks, result, .. } = &*team.task(id)?;
            lines.push(format!(
                "{id} {status} {owner:?} {blocked_by:?} {blocks:?} {:?}",
                result.as_ref().map(String::len)
            ));
        }
        for mailbox in [ann(), Name::lead()] {
            for letter in team.unread(&mailbox)? {
                lines.push(format!(
                    "{mailbox} {} {:?}",
                    letter.id,
                    team.open(&mailbox, letter)?.map(|mail| mail.text.clone())
                ));
            }
        }
        Ok(())
    };
    store.transact(look).unwrap();
    let mut log = EventReader::from_start(&store.layout);
    lines.extend(
        std::iter::from_fn(|| log.next_event().unwrap()).map(|event| event.event.to_string()),
    );
    lines
}

/// The contents after each number of entries of [`WORK`], when nothing goes wrong.
fn history() -> Vec<Vec<String>> {
    let (_home, store) = founded();
    let mut history = vec![contents(&store)];
    history.extend(WORK.iter().map(|work| work(&store).map(|()| contents(&store)).unwrap()));
    history
}

/// What was acknowledged is there, and the transaction that was under way is whole or absent.
#[track_caller]
fn assert_whole(store: &Store, history: &[Vec<String>], acknowledged: usize) {
    let found = contents(store);
    let allowed: Vec<_> = history.iter().skip(acknowledged).take(2).collect();
    assert!(allowed.contains(&&found), "found {found:?}\nallowed {allowed:?}");
}

/// Works the board to its end, which takes an index that agrees with the task files.
#[track_caller]
fn assert_usable(store: &Store) {
    let finish = |team: &mut Team| {
        while team.board()?.is_open() {
            let id = match team.board()?.task_of(&ann()) {
                Some(id) => id,
                None => team.claim(&ann(), None)?.id,
            };
            team.complete(&ann(), id, None)?;
        }
        Ok(())
    };
    store.transact(finish).unwrap();
}

#[test]
fn a_torn_journal_line_is_cut_off_and_later_entries_count() {
    let (_home, store) = founded();
    let journal = store.layout.dir.join("journal.jsonl");
    fs::write(&journal, fs::read_to_string(&journal).unwrap() + r#"{"writes":[["board.json","#)
        .unwrap();
    WORK[0](&store).unwrap();
    fs::remove_dir_all(store.layout.inbox(&ann())).unwrap();
    fs::write(store.layout.lock(), "another boot").unwrap();
    assert_eq!(contents(&store), history()[1]);
}

#[test]
fn a_journal_that_lost_its_end_does_not_take_the_files_back() {
    let (_home, store) = founded();
    WORK[..5].iter().for_each(|work| work(&store).unwrap());
    let (before, journal) = (contents(&store), store.layout.dir.join("journal.jsonl"));
    let lines = fs::read_to_string(&journal).unwrap();
    fs::write(&journal, lines.split_inclusive('\n').take(3).collect::<String>()).unwrap();
    assert_eq!(contents(&store), before);
    fs::write(store.layout.lock(), "another boot").unwrap();
    assert_eq!(contents(&store), before);
}

#[test]
fn a_team_that_is_being_looked_at_is_removed_whole() {
    for _ in 0..20 {
        let (home, store) = founded();
        WORK[..2].iter().for_each(|work| work(&store).unwrap());
        let removed = AtomicBool::new(false);
        let outcome = std::thread::scope(|scope| {
            scope.spawn(|| {
                while !removed.load(Ordering::Relaxed) {
                    let _ = store.transact(|team| team.task(TaskId(1)).map(drop));
                }
            });
            let outcome = store.remove();
            removed.store(true, Ordering::Relaxed);
            outcome
        });
        outcome.unwrap();
        for dir in ["teams", "tasks"] {
            assert_eq!(fs::read_dir(home.path().join(dir)).unwrap().count(), 0);
        }
    }
}
