//! The list of built-in panes, shared between the backend and whoever draws them.

use std::sync::Arc;

use alacritty_terminal::sync::FairMutex;

use super::{Emulator, Screen};
use crate::PaneId;

/// Lines kept above each screen when somebody can scroll back to them.
const SCROLLBACK: usize = 5000;

/// Something that a viewer should act on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    /// A pane opened, closed or was relabelled.
    Panes,
    /// A pane has drawn something since [`Screen::mark_seen`].
    Output(PaneId),
    /// A pane rang the bell.
    Bell(PaneId),
    /// A pane put text on the clipboard.
    Copied(PaneId, String),
    /// The person asked to see this pane.
    Focus(PaneId),
    /// A notice for the person.
    Notice(String),
    /// The team has ended.
    Finished,
}

enum Viewer {
    /// Headless: changes go nowhere.
    Nobody,
    /// A viewer is starting, and these changes wait for it.
    Expected(Vec<Change>),
    Listening(Box<dyn Fn(Change) + Send>),
}

struct Shared {
    screens: Vec<Arc<Screen>>,
    size: (u16, u16),
    viewer: Viewer,
    finished: bool,
}

/// A handle on the panes of a [`super::Builtin`]. Clones share them.
#[derive(Clone)]
pub struct Screens(Arc<FairMutex<Shared>>);

impl Screens {
    pub(super) fn new(size: (u16, u16)) -> Self {
        let shared = Shared { screens: Vec::new(), size, viewer: Viewer::Nobody, finished: false };
        Self(Arc::new(FairMutex::new(shared)))
    }

    /// The open panes, oldest first.
    pub fn list(&self) -> Vec<Arc<Screen>> {
        self.0.lock().screens.clone()
    }

    /// The pane with this id, if it is open.
    pub fn get(&self, pane: &PaneId) -> Option<Arc<Screen>> {
        self.0.lock().screens.iter().find(|screen| screen.id() == pane).cloned()
    }

    /// Calls `listener` with every change, starting with those that it missed. It runs on the
    /// panes' threads under this handle's lock, so it should only pass the change on.
    pub fn subscribe(&self, listener: impl Fn(Change) + Send + 'static) {
        let mut shared = self.0.lock();
        if let Viewer::Expected(missed) = &mut shared.viewer {
            missed.drain(..).for_each(&listener);
        }
        shared.viewer = Viewer::Listening(Box::new(listener));
    }

    /// Sets the size, as columns and rows, at which new panes open.
    pub fn open_at(&self, size: (u16, u16)) {
        self.0.lock().size = size;
    }

    /// Whether the team has ended.
    pub fn finished(&self) -> bool {
        self.0.lock().finished
    }

    pub(super) fn expect_viewer(&self) {
        let mut shared = self.0.lock();
        if matches!(shared.viewer, Viewer::Nobody) {
            shared.viewer = Viewer::Expected(Vec::new());
        }
    }

    /// The emulator for a new pane.
    pub(super) fn blank(&self) -> Emulator {
        let shared = self.0.lock();
        let watched = !matches!(shared.viewer, Viewer::Nobody);
        Emulator::new(shared.size, if watched { SCROLLBACK } else { 0 })
    }

    pub(super) fn announce(&self, change: Change) {
        match &mut self.0.lock().viewer {
            Viewer::Nobody => {}
            Viewer::Expected(missed) => missed.push(change),
            Viewer::Listening(listener) => listener(change),
        }
    }

    pub(super) fn add(&self, screen: Arc<Screen>) {
        self.0.lock().screens.push(screen);
        self.announce(Change::Panes);
    }

    pub(super) fn remove(&self, pane: &PaneId) -> Option<Arc<Screen>> {
        let removed = self.0.lock().screens.extract_if(.., |screen| screen.id() == pane).next()?;
        self.announce(Change::Panes);
        Some(removed)
    }

    pub(super) fn finish(&self) {
        let mut shared = self.0.lock();
        shared.screens.drain(..).for_each(|screen| screen.hang_up());
        shared.finished = true;
        drop(shared);
        self.announce(Change::Finished);
    }
}
