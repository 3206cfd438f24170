//! Watching for changes. Watch first, then look: an event says only that a look is due.

use std::sync::mpsc;
use std::time::{Duration, Instant};

use notify::{Config, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use paneteam_model::{Name, Result};

use crate::Store;
use crate::io::{open_or_create, private_dir};

/// Covers a missed event, and a file system that gives none.
const RESCAN: Duration = Duration::from_secs(5);
/// The pace of looking when no watch can be had, as when inotify's limits are used up.
const UNWATCHED_RESCAN: Duration = Duration::from_millis(100);

/// What to be woken for.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Topic {
    /// Any change to the team.
    Team,
    /// This member's mailbox and its orders.
    Member(Name),
    /// The roster, for the lead process.
    Lead,
}

/// Calls back on each change, until dropped.
pub struct Watch(Option<RecommendedWatcher>);

impl Watch {
    /// How long to wait for a call before looking anyway.
    pub fn rescan(&self) -> Duration {
        if self.is_live() { RESCAN } else { UNWATCHED_RESCAN }
    }

    /// False if the system refused the watch.
    pub fn is_live(&self) -> bool {
        self.0.is_some()
    }
}

impl Store {
    pub fn watch(&self, topic: &Topic, on_change: impl Fn() + Send + 'static) -> Watch {
        let (file, inbox) = match topic {
            // The lock file is written at the end of each transaction, and never replaced.
            Topic::Team => (self.layout.lock(), None),
            Topic::Member(name) => (self.layout.bell(name), Some(self.layout.inbox(name))),
            Topic::Lead => (self.layout.lead_bell(), None),
        };
        let start = || {
            open_or_create(&file).ok()?;
            // Opens and closes are left out, or each look would prompt the next.
            let config = Config::default().with_event_kinds(EventKindMask::CORE);
            let mut watcher = RecommendedWatcher::new(move |_| on_change(), config).ok()?;
            watcher.watch(&file, RecursiveMode::NonRecursive).ok()?;
            if let Some(inbox) = &inbox {
                private_dir(inbox).ok()?;
                watcher.watch(inbox, RecursiveMode::NonRecursive).ok()?;
            }
            Some(watcher)
        };
        Watch(start())
    }

    /// Looks until `look` finds something. `None` if the time runs out first.
    pub fn wait_for<T>(
        &self,
        topic: &Topic,
        timeout: Option<Duration>,
        mut look: impl FnMut() -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        let deadline = timeout.and_then(|timeout| Instant::now().checked_add(timeout));
        if let Some(found) = look()? {
            return Ok(Some(found));
        }
        let (changed, changes) = mpsc::sync_channel(1);
        // This sender keeps the channel open when there is no watcher to hold the other.
        let on_change = changed.clone();
        let watch = self.watch(topic, move || _ = on_change.try_send(()));
        loop {
            if let Some(found) = look()? {
                return Ok(Some(found));
            }
            let left = deadline.map_or(Duration::MAX, |deadline| {
                deadline.saturating_duration_since(Instant::now())
            });
            if left.is_zero() {
                return Ok(None);
            }
            let _ = changes.recv_timeout(left.min(watch.rescan()));
        }
    }
}
