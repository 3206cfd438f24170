//! In-process mode: every member's screen in one terminal, with a panel to move between them.
//!
//! The keyboard stays with one member until the person moves it. If that member goes, keys go
//! nowhere, because words meant for one agent must not land in another.

mod cells;
mod draw;
mod keyboard;
mod layout;
mod pointer;
#[cfg(test)]
mod tests;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crossterm::event::Event;
use jiff::Timestamp;
use paneteam_model::{Name, State};
use paneteam_ops::MemberView;
use paneteam_panes::builtin::{Change, Screen};
use paneteam_panes::{PaneId, Screens};
use ratatui::layout::Rect;

use crate::bindings::Bindings;
use crate::canvas::Canvas;
use crate::dashboard::{Dashboard, Seat};
use crate::flash::Flash;
use crate::snapshot::Snapshot;
use crate::view::{Effect, Input, Order, View};
use crate::{encode, look};

/// Output this soon after a key may be its echo, so it does not wait for the next frame.
const ECHO: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Page {
    One,
    Grid,
    Dashboard,
}

/// What a click on part of the screen means.
#[derive(Clone)]
enum Target {
    Screen(Name),
    Title(Name),
    PanelEntry(Name),
    Tasks,
}

pub struct InProcess {
    screens: Screens,
    panes: HashMap<String, Pane>,
    bindings: Bindings,
    team: Arc<Snapshot>,
    /// It also holds the dialogs and the flash of the other pages.
    dashboard: Dashboard,
    page: Page,
    /// The page that leaving the dashboard returns to.
    last_page: Page,
    /// The member with the keyboard.
    current: Option<Name>,
    /// The entry under the panel's cursor, while the panel has the keyboard.
    picking: Option<Name>,
    panel_columns: usize,
    show_tasks: bool,
    /// Where the person has scrolled the task list to.
    tasks_top: Option<usize>,
    tasks_shown_from: usize,
    targets: Vec<(Rect, Target)>,
    /// The pane that was last told that it has the keyboard.
    focused: Option<Arc<Screen>>,
    typed_at: Option<Instant>,
    /// The member whose screen was sent a press of a button that is still down.
    pressed: Option<Name>,
}

/// A member's screen and the size it was last given, kept here so that drawing one pane never
/// waits for the lock of another.
struct Pane {
    screen: Arc<Screen>,
    size: Option<(u16, u16)>,
}

impl InProcess {
    pub fn new(team: Arc<Snapshot>, screens: Screens, bindings: Bindings) -> Self {
        let mut view = Self {
            screens,
            panes: HashMap::new(),
            bindings,
            dashboard: Dashboard::new(team.clone(), Seat::Leading),
            page: if team.person_leads() { Page::Dashboard } else { Page::One },
            last_page: Page::One,
            current: (!team.person_leads()).then(Name::lead),
            team,
            picking: None,
            panel_columns: 1,
            show_tasks: false,
            tasks_top: None,
            tasks_shown_from: 0,
            targets: Vec::new(),
            focused: None,
            typed_at: None,
            pressed: None,
        };
        view.list_panes();
        view
    }

    /// Finds each member's pane by its label. After a restart the newer pane wins.
    fn list_panes(&mut self) {
        let before = std::mem::take(&mut self.panes);
        for screen in self.screens.list() {
            let name = screen.label().name;
            let same = before.get(&name).filter(|pane| pane.screen.id() == screen.id());
            self.panes.insert(name, Pane { size: same.and_then(|pane| pane.size), screen });
        }
    }

    fn screen_of(&self, name: &Name) -> Option<&Arc<Screen>> {
        self.panes.get(name.as_str()).map(|pane| &pane.screen)
    }

    fn owner_of(&self, id: &PaneId) -> Option<Name> {
        self.panes.iter().find(|(_, pane)| pane.screen.id() == id)?.0.parse().ok()
    }

    /// The members in the panel: all but those that have stopped, unless one of those is in view.
    fn listed(&self) -> Vec<&MemberView> {
        let stays = |member: &&MemberView| {
            member.state != State::Stopped || self.current.as_ref() == Some(&member.name)
        };
        self.team.members.iter().filter(stays).collect()
    }

    /// The screen that keys go to.
    fn typing_into(&self) -> Option<&Arc<Screen>> {
        let ours = self.page == Page::Dashboard
            || self.picking.is_some()
            || self.dashboard.dialogs.is_open();
        self.screen_of(self.current.as_ref().filter(|_| !ours)?)
    }

    fn visit(&mut self, name: Name) {
        (self.current, self.picking) = (Some(name), None);
        if self.page == Page::Dashboard {
            self.page = self.last_page;
        }
    }

    /// Tells programs that asked when they gain and lose the keyboard.
    fn report_focus(&mut self) {
        let now = self.typing_into().cloned();
        if now.as_ref().map(|screen| screen.id()) != self.focused.as_ref().map(|screen| screen.id())
        {
            let before = std::mem::replace(&mut self.focused, now.clone());
            before.inspect(|screen| send_focus(screen, false));
            now.inspect(|screen| send_focus(screen, true));
        }
    }

    fn on_change(&mut self, change: Change) -> Option<Effect> {
        let has_keyboard = |id| self.typing_into().is_some_and(|screen| screen.id() == id);
        match &change {
            Change::Output(id) => {
                if has_keyboard(id) && self.typed_at.is_some_and(|at| at.elapsed() < ECHO) {
                    return Some(Effect::Draw);
                }
                let owner = self.owner_of(id)?;
                let shows =
                    |target: &Target| matches!(target, Target::Screen(name) if *name == owner);
                return self
                    .targets
                    .iter()
                    .any(|(_, target)| shows(target))
                    .then_some(Effect::DrawSoon);
            }
            Change::Bell(id) => return has_keyboard(id).then_some(Effect::Bell),
            // Only the member being typed to may replace what is on the clipboard.
            Change::Copied(id, text) => {
                return has_keyboard(id).then(|| Effect::Copy(text.clone()));
            }
            Change::Finished => return Some(Effect::Quit),
            Change::Panes => self.list_panes(),
            Change::Focus(id) => self.visit(self.owner_of(id)?),
            Change::Notice(text) => {
                self.dashboard.flash = Flash::new(text, look::WARNING);
                return Some(Effect::Alert(text.clone()));
            }
        }
        Some(Effect::DrawSoon)
    }

    fn on_event(&mut self, event: Event) -> Vec<Effect> {
        let action = event.as_key_event().and_then(|key| self.bindings.action(key));
        let effect = match (event, action) {
            (Event::Resize(..), _) => Some(Effect::Draw),
            (event, _) if self.dashboard.dialogs.is_open() => return self.on_dashboard(event),
            (_, Some(action)) => self.perform(action),
            (event, _) if self.page == Page::Dashboard => return self.on_dashboard(event),
            (Event::Mouse(mouse), _) => self.point(mouse),
            (Event::Key(key), _) if self.picking.is_some() => self.press_in_panel(key),
            (event, _) => self.forward(event),
        };
        effect.into_iter().collect()
    }

    fn on_dashboard(&mut self, event: Event) -> Vec<Effect> {
        let mut effects = self.dashboard.handle(Input::Terminal(event));
        effects.retain(|effect| match effect {
            Effect::Order(Order::Focus(name)) => {
                self.visit(name.clone());
                false
            }
            _ => true,
        });
        effects
    }
}

fn send_focus(screen: &Screen, gained: bool) {
    let mode = *screen.emulator().term().mode();
    screen.write(encode::focus(gained, mode));
}

impl View for InProcess {
    fn handle(&mut self, input: Input) -> Vec<Effect> {
        let effects = match input {
            Input::Terminal(event) => self.on_event(event),
            Input::Panes(change) => self.on_change(change).into_iter().collect(),
            // The view lasts until the panes have closed, not until the roster says so.
            Input::Team(team) => {
                self.team = team.clone();
                self.dashboard.follow(team);
                vec![Effect::DrawSoon]
            }
            // A dialog that opened now would take keys meant for an agent.
            Input::Outcome(order, outcome) if self.page != Page::Dashboard => {
                self.dashboard.flash = self.dashboard.dialogs.conclude(&order, outcome);
                vec![Effect::DrawSoon]
            }
            other => self.dashboard.handle(other),
        };
        self.report_focus();
        effects
    }

    fn draw(&mut self, canvas: &mut Canvas, now: Timestamp) {
        self.targets.clear();
        self.draw_page(canvas, now);
        self.dashboard.dialogs.draw(canvas);
    }

    fn ages(&self) -> bool {
        self.page == Page::Dashboard || self.dashboard.flash.is_showing()
    }
}
