//! Transactions on one team's files.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use paneteam_model::{
    Changes, Error, FORMAT, Key, Letter, Name, Result, Salvage, Source, TaskId, Team, Timestamp,
};

use crate::apply::{Prepared, write_events};
use crate::io::{flush, if_present, names_in, open_or_create, private_dir};
use crate::journal::{Appended, Entry, Journal};
use crate::{Held, Layout, Life, io_error, lock};

/// The lead process checkpoints a journal longer than this, in the background.
const CHECKPOINT_BYTES: u64 = 8 << 20;
/// With no lead process to do so, the writer that passes this length does.
const OVERDUE_BYTES: u64 = 64 << 20;
/// The event log is rotated at the first checkpoint past this length. One older log is kept.
const EVENTS_BYTES: u64 = 32 << 20;

/// Changes with each boot, after which files that were never flushed may be stale.
static BOOT: LazyLock<String> = LazyLock::new(|| {
    let id = if cfg!(target_os = "linux") {
        fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default()
    } else {
        sysinfo::System::boot_time().unwrap_or_default().to_string()
    };
    format!("{:40}", id.trim())
});

/// A handle on one team's state. It holds no file open and can be cloned freely.
#[derive(Debug, Clone)]
pub struct Store {
    pub layout: Layout,
    /// If set, the answer to any transaction that would change something.
    refusal: Option<Error>,
}

/// The team's lock. Its file holds the boot, and how much of the journal has been applied in it.
struct Locked {
    held: Held,
    applied: u64,
}

impl Store {
    /// Makes the directories of a new team. `None` if the name is taken.
    pub fn create(layout: Layout) -> Result<Option<Self>> {
        private_dir(layout.dir.parent().expect("a team is in a directory"))?;
        match fs::create_dir(&layout.dir) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => return Ok(None),
            made => made.map_err(io_error("create", &layout.dir))?,
        }
        for dir in [
            &layout.tasks,
            &layout.dir.join("members"),
            &layout.long_texts(),
            &layout.inbox(&Name::lead()),
        ] {
            private_dir(dir)?;
        }
        layout.dir.ancestors().skip(1).take(2).try_for_each(flush)?;
        Ok(Some(Self { layout, refusal: None }))
    }

    /// Opens an existing team, refusing one that a newer paneteam wrote.
    pub fn open(layout: Layout) -> Result<Self> {
        #[derive(serde::Deserialize)]
        struct Versioned {
            version: u32,
        }
        let path = layout.record(&Key::Roster);
        let roster = if_present(fs::read(&path)).map_err(io_error("read", &path))?;
        if roster.is_none() && !layout.dir.is_dir() {
            let message = format!("there is no team called {}", layout.name);
            return Err(Error::not_found(message, "`paneteam teams` lists the teams"));
        }
        match roster.and_then(|bytes| serde_json::from_slice(&bytes).ok()) {
            Some(Versioned { version }) if version > FORMAT => Err(Error::failed(
                format!(
                    "team {} is stored in format {version}, and this paneteam reads up to {FORMAT}",
                    layout.name
                ),
                "upgrade paneteam; nothing has been changed",
            )),
            _ => Ok(Self { layout, refusal: None }),
        }
    }

    /// A handle on the same team that answers every change with `refusal`.
    pub fn read_only(&self, refusal: Error) -> Self {
        Self { layout: self.layout.clone(), refusal: Some(refusal) }
    }

    /// Runs `rules` under the team's lock, and stores what they changed, whole or not at all.
    /// When this returns, what the rules marked as durable is flushed.
    pub fn transact<T>(&self, rules: impl FnOnce(&mut Team) -> Result<T>) -> Result<T> {
        let mut locked = self.lock()?;
        let mut team = Team::new(self, Timestamp::now());
        let value = rules(&mut team)?;
        let changes = team.finish()?;
        if let Some(refusal) = self.refusal.as_ref().filter(|_| !changes.writes.is_empty()) {
            return Err(refusal.clone());
        }
        let unflushed = self.commit(&mut locked, changes)?;
        let overdue = locked.applied > OVERDUE_BYTES;
        drop(locked);
        if let Some(journal) = unflushed {
            journal.flush()?;
        }
        if overdue {
            // The change is safe in the journal whether or not this works.
            let _ = self.checkpoint();
        }
        Ok(value)
    }

    /// Finds out whether `rules` would pass, and stores nothing.
    pub fn rehearse<T>(&self, rules: impl FnOnce(&mut Team) -> Result<T>) -> Result<T> {
        let _locked = self.lock()?;
        rules(&mut Team::new(self, Timestamp::now()))
    }

    /// Takes the lock, and finishes whatever a crash or a reboot left undone.
    fn lock(&self) -> Result<Locked> {
        let path = self.layout.lock();
        // Looking works on a read-only disk too.
        let file = open_or_create(&path).or_else(|error| File::open(&path).map_err(|_| error));
        let held =
            file.and_then(|file| lock::take(file, &path)).map_err(io_error("lock", &path))?;
        let mut mark = [0; 64];
        let read = held.0.read_at(&mut mark, 0).map_err(io_error("read", &path))?;
        let mark = String::from_utf8_lossy(&mark[..read]);
        let applied =
            mark.strip_prefix(&*BOOT).and_then(|applied| applied.trim().parse::<u64>().ok());
        let mut locked = Locked { held, applied: applied.unwrap_or(0) };
        let (journal, retired) = (Journal::current(&self.layout), Journal::retired(&self.layout));
        let length = journal.len()?;
        if applied == Some(length) || (applied.is_none() && length + retired.len()? == 0) {
            return Ok(locked);
        }
        if applied.is_some_and(|applied| applied > length) {
            // The files are ahead of a journal that has lost its end, and replaying it would take them back.
            journal.discharge(&self.layout)?;
        } else if applied.is_none() {
            // Its events were flushed when it was retired.
            retired.read_from(0, |entry| Prepared::new(&self.layout, &entry)?.apply())?;
        }
        locked.applied = journal.read_from(
            applied.filter(|applied| *applied < length).unwrap_or(0),
            |entry| {
                Prepared::new(&self.layout, &entry)?.apply()?;
                write_events(&self.layout, &entry).map_err(io_error("write", &self.layout.events()))
            },
        )?;
        journal.truncate(locked.applied)?;
        // The writer that crashed rang nobody.
        let mut team = Team::new(self, Timestamp::now());
        if let Ok(roster) = team.roster() {
            roster.members.iter().for_each(|member| team.ring(&member.name));
            if applied.is_none() {
                // A power cut can leave a task file ahead of the journal.
                team.rebuild_board()?;
                for journal in [&retired, &journal] {
                    if let Some(path) = journal.path_if_damaged()? {
                        let kept_at = self.set_aside(path)?;
                        kept_at.iter().try_for_each(|path| team.lost_journal_lines(path))?;
                    }
                }
            }
            self.commit(&mut locked, Changes { ring_lead: true, ..team.finish()? })?;
        }
        self.mark(&locked)?;
        Ok(locked)
    }

    fn mark(&self, locked: &Locked) -> Result<()> {
        let mark = format!("{}{:20}\n", *BOOT, locked.applied);
        locked
            .held
            .0
            .write_all_at(mark.as_bytes(), 0)
            .map_err(io_error("write", &self.layout.lock()))
    }

    /// Returns the journal if it has yet to be flushed.
    fn commit(&self, locked: &mut Locked, changes: Changes) -> Result<Option<Appended>> {
        let mut unflushed = None;
        if !(changes.writes.is_empty() && changes.events.is_empty()) {
            let entry = self.entry(changes.writes, &changes.events);
            let prepared = Prepared::new(&self.layout, &entry)?;
            let (journal, length) =
                Journal::current(&self.layout).append(locked.applied, &entry)?;
            // Part of a graph must not reach the medium before the entry that makes it whole.
            if prepared.publishes() > 1
                && entry.writes.iter().filter(|(path, _)| path.starts_with("tasks/")).count() > 1
            {
                journal.flush()?;
            }
            prepared.apply()?;
            // The change is committed, so a log that has no room must not make it look failed.
            let _ = write_events(&self.layout, &entry);
            locked.applied = length;
            self.mark(locked)?;
            unflushed = changes.durable.then_some(journal);
        }
        let bells = changes.ring.iter().map(|name| self.layout.bell(name));
        for bell in bells.chain(changes.ring_lead.then(|| self.layout.lead_bell())) {
            // A bell that does not ring is covered by its owner's slow rescan.
            let _ = open_or_create(&bell).and_then(|file| file.write_all_at(b"\n", 0));
        }
        Ok(unflushed)
    }

    fn entry(&self, writes: Vec<(Key, Option<String>)>, events: &[paneteam_model::Event]) -> Entry {
        let mut entry = Entry::default();
        for (key, content) in writes {
            entry.writes.extend(Layout::spare(&key).map(|spare| (spare, content.clone())));
            entry.writes.push((Layout::relative(&key), content));
        }
        for event in events {
            entry.events += &serde_json::to_string(event).expect("an event always serialises");
            entry.events.push('\n');
        }
        if !events.is_empty() {
            entry.events_at = self.layout.events().metadata().map_or(0, |found| found.len());
        }
        entry
    }

    pub fn needs_checkpoint(&self) -> bool {
        Journal::current(&self.layout).len().is_ok_and(|length| length > CHECKPOINT_BYTES)
    }

    /// Flushes the files that the journal covers and drops it, which bounds it and the event log.
    /// Transactions go on meanwhile.
    pub fn checkpoint(&self) -> Result<()> {
        let Some(_alone) = Life(self.layout.dir.join("checkpoint.lock")).take()? else {
            return Ok(());
        };
        let (journal, retired) = (Journal::current(&self.layout), Journal::retired(&self.layout));
        retired.discharge(&self.layout)?;
        let mut locked = self.lock()?;
        if locked.applied == 0 {
            return Ok(());
        }
        let events = self.layout.events();
        flush(&events)?;
        journal.rename_to(&retired)?;
        locked.applied = 0;
        self.mark(&locked)?;
        if events.metadata().is_ok_and(|found| found.len() > EVENTS_BYTES) {
            fs::rename(&events, self.layout.older_events()).map_err(io_error("rename", &events))?;
        }
        drop(locked);
        retired.discharge(&self.layout)
    }

    /// Copies a damaged file into `damaged`. `None` if it has been deleted.
    fn set_aside(&self, path: &Path) -> Result<Option<PathBuf>> {
        let Some(changed) = if_present(path.metadata()).map_err(io_error("read", path))? else {
            return Ok(None);
        };
        let damaged = self.layout.dir.join("damaged");
        // Named for its time of change, so that finding the same damage twice keeps one copy.
        let within = path.strip_prefix(&self.layout.dir).ok();
        let within = within.or_else(|| path.strip_prefix(self.layout.home.path()).ok());
        let name = within.unwrap_or(path).to_string_lossy().replace('/', "-");
        let kept_at = damaged.join(format!("{name}.{}.{}", changed.mtime(), changed.mtime_nsec()));
        private_dir(&damaged)?;
        fs::copy(path, &kept_at).map_err(io_error("set aside", path))?;
        Ok(Some(kept_at))
    }

    /// Deletes the team's state. It is moved away under its lock first, or whoever is still looking
    /// would put files back while they are being deleted.
    pub fn remove(&self) -> Result<()> {
        let Layout { dir, tasks, name, .. } = &self.layout;
        let remove = |dir: &Path| {
            if_present(fs::remove_dir_all(dir)).map(drop).map_err(io_error("remove", dir))
        };
        let away = dir.with_file_name(format!(".{name}.removed"));
        remove(&away)?;
        let path = self.layout.lock();
        let _locked = if_present(File::open(&path).and_then(|file| lock::take(file, &path)))
            .map_err(io_error("lock", &path))?;
        remove(tasks)?;
        if_present(fs::rename(dir, &away)).map_err(io_error("remove", dir))?;
        remove(&away)
    }
}

impl Source for Store {
    fn read(&self, key: &Key) -> Result<Option<Vec<u8>>> {
        let path = self.path(key);
        if_present(fs::read(&path)).map_err(io_error("read", &path))
    }

    fn unread(&self, mailbox: &Name) -> Result<Vec<Letter>> {
        let mut letters: Vec<_> = names_in(&self.layout.inbox(mailbox))?
            .iter()
            .filter_map(|name| Layout::letter(name))
            .collect();
        letters.sort_unstable();
        Ok(letters)
    }

    fn task_ids(&self) -> Result<Vec<TaskId>> {
        Ok(names_in(&self.layout.tasks)?
            .iter()
            .filter_map(|name| name.strip_suffix(".json")?.parse().ok())
            .collect())
    }

    fn salvage(&self, key: &Key) -> Result<Salvage> {
        let relative = Layout::relative(key);
        let kept_at = self.set_aside(&self.path(key))?;
        let mut last_good =
            Layout::spare(key).and_then(|spare| fs::read(self.layout.resolve(&spare)).ok());
        for journal in [Journal::retired(&self.layout), Journal::current(&self.layout)] {
            journal.read_from(0, |entry| {
                if let Some((_, content)) =
                    entry.writes.into_iter().rfind(|(path, _)| *path == relative)
                {
                    last_good = content.map(String::into_bytes);
                }
                Ok(())
            })?;
        }
        Ok(Salvage { kept_at, last_good })
    }

    fn path(&self, key: &Key) -> PathBuf {
        self.layout.record(key)
    }
}
