//! A thread that takes a look whenever one of Claude Code's teams, or its mirror, changes.

use std::sync::mpsc::{self, Sender};
use std::thread::{self, JoinHandle};

use notify::{Config, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use paneteam_store::{Store, Topic};

use crate::NativeTeam;

#[derive(PartialEq)]
enum Wake {
    Changed,
    Stop,
}

/// Dropping it ends the thread, after a last look.
pub(crate) struct Follower {
    wake: Sender<Wake>,
    thread: Option<JoinHandle<()>>,
}

impl Follower {
    /// Calls `look` now and after each change, with `true` for the last call.
    pub fn start(
        native: NativeTeam,
        mirror: Store,
        mut look: impl FnMut(bool) + Send + 'static,
    ) -> Self {
        let (wake, woken) = mpsc::channel();
        let (ours, theirs) = (wake.clone(), wake.clone());
        let thread = thread::spawn(move || {
            let watch = mirror.watch(&Topic::Team, move || drop(ours.send(Wake::Changed)));
            // Opens and closes are left out, or each look would prompt the next.
            let config = Config::default().with_event_kinds(EventKindMask::CORE);
            let mut watcher =
                RecommendedWatcher::new(move |_| drop(theirs.send(Wake::Changed)), config);
            let team = native.directory();
            let mut unwatched = vec![team.join("inboxes"), team, native.task_directory()];
            let mut last = false;
            loop {
                // Claude Code makes a directory when it first needs it. Until then the rescan serves.
                if let Ok(watcher) = &mut watcher {
                    unwatched
                        .retain(|path| watcher.watch(path, RecursiveMode::NonRecursive).is_err());
                }
                look(last);
                if last {
                    return;
                }
                let first = woken.recv_timeout(watch.rescan()).ok();
                last = first.into_iter().chain(woken.try_iter()).any(|wake| wake == Wake::Stop);
            }
        });
        Self { wake, thread: Some(thread) }
    }
}

impl Drop for Follower {
    fn drop(&mut self) {
        let _ = self.wake.send(Wake::Stop);
        self.thread.take().map(JoinHandle::join);
    }
}
