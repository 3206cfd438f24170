//! Where each of a team's files is.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;

use paneteam_model::{Key, Letter, MessageId, Name, Result};

use crate::io::names_in;
use crate::{Home, Life};

const QUIET: &str = ".quiet";

#[derive(Debug, Clone)]
pub struct Layout {
    pub home: Home,
    pub name: Name,
    /// `teams/TEAM`.
    pub dir: PathBuf,
    /// `tasks/TEAM`.
    pub tasks: PathBuf,
}

impl Layout {
    pub(crate) fn new(home: Home, name: Name) -> Self {
        let (dir, tasks) = (
            home.path().join("teams").join(name.as_str()),
            home.path().join("tasks").join(name.as_str()),
        );
        Self { home, name, dir, tasks }
    }

    /// A record's path as the journal names it: from the team's directory, with `tasks/` standing
    /// for its task directory. So a state directory can be moved.
    pub(crate) fn relative(key: &Key) -> String {
        match key {
            Key::Roster => "config.json".into(),
            Key::Settings => "settings.json".into(),
            Key::Board => "board.json".into(),
            Key::Desk => "desk.json".into(),
            Key::Decisions => "decisions.json".into(),
            Key::Holds => "holds.json".into(),
            Key::Sequence => "sequence.json".into(),
            Key::Presence(name) => format!("members/{name}.json"),
            Key::Task(id) => format!("tasks/{id}.json"),
            Key::LongText(id) => format!("long/{id}.txt"),
            Key::Message(mailbox, Letter { id, wake }) => {
                format!("inboxes/{mailbox}/{:013}{}.json", id.0, if *wake { "" } else { QUIET })
            }
        }
    }

    /// The second copy of a record that nothing else could rebuild.
    pub(crate) fn spare(key: &Key) -> Option<String> {
        matches!(key, Key::Roster | Key::Settings).then(|| format!("spare/{}", Self::relative(key)))
    }

    pub(crate) fn letter(file_name: &str) -> Option<Letter> {
        let stem = file_name.strip_suffix(".json")?;
        let digits = stem.strip_suffix(QUIET).unwrap_or(stem);
        let id = MessageId(digits.parse().ok().filter(|_| digits.len() >= 13)?);
        Some(Letter { id, wake: digits == stem })
    }

    pub(crate) fn resolve(&self, relative: &str) -> PathBuf {
        relative
            .strip_prefix("tasks/")
            .map_or_else(|| self.dir.join(relative), |file| self.tasks.join(file))
    }

    pub fn record(&self, key: &Key) -> PathBuf {
        self.resolve(&Self::relative(key))
    }

    pub fn inbox(&self, mailbox: &Name) -> PathBuf {
        self.dir.join("inboxes").join(mailbox.as_str())
    }

    pub fn long_texts(&self) -> PathBuf {
        self.dir.join("long")
    }

    /// For the files that a member's agent is launched with.
    pub fn member_dir(&self, name: &Name) -> PathBuf {
        self.dir.join("members").join(name.as_str())
    }

    pub fn events(&self) -> PathBuf {
        self.dir.join("events.jsonl")
    }

    pub(crate) fn older_events(&self) -> PathBuf {
        self.dir.join("events.1.jsonl")
    }

    pub(crate) fn lock(&self) -> PathBuf {
        self.dir.join("lock")
    }

    pub(crate) fn bell(&self, name: &Name) -> PathBuf {
        self.dir.join(format!("members/{name}.bell"))
    }

    pub(crate) fn lead_bell(&self) -> PathBuf {
        self.dir.join("lead.bell")
    }

    /// Held by the lead process while it lives.
    pub fn lead_life(&self) -> Life {
        Life(self.dir.join("lead.lock"))
    }

    /// Held by a member's host while it lives.
    pub fn host_life(&self, name: &Name) -> Life {
        Life(self.dir.join(format!("members/{name}.lock")))
    }

    /// Held from reading a mailbox to its receipt, so that two readers never print one message.
    pub fn reader_life(&self, mailbox: &Name) -> Life {
        Life(self.dir.join(format!("members/{mailbox}.reader")))
    }

    /// Why a lead process with no terminal of its own could not run.
    pub fn lead_log(&self) -> PathBuf {
        self.dir.join("lead.log")
    }

    /// A short private path of this team's own. Adding an extension gives a socket.
    pub fn socket_stem(&self, purpose: &str) -> Result<PathBuf> {
        Ok(Home::sockets()?.join(format!("{}{:08x}", self.socket_prefix(), hash(purpose) >> 32)))
    }

    fn socket_prefix(&self) -> String {
        format!("{:010x}", hash(&self.dir) >> 24)
    }

    /// Removes this team's sockets on which nothing listens. Returns whether others are left.
    pub fn sweep_sockets(&self) -> Result<bool> {
        let (dir, prefix) = (Home::sockets()?, self.socket_prefix());
        let mut any_left = false;
        for name in names_in(&dir)?.iter().filter(|name| name.starts_with(&prefix)) {
            let path = dir.join(name);
            any_left |= UnixStream::connect(&path).is_ok() || fs::remove_file(&path).is_err();
        }
        Ok(any_left)
    }
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
