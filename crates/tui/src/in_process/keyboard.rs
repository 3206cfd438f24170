//! Where a key goes in in-process mode: to a binding, to the panel, or to the member in view.

use std::time::Instant;

use alacritty_terminal::grid::Scroll;
use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use paneteam_model::Name;

use super::{InProcess, Page, send_focus};
use crate::bindings::Action;
use crate::dialog::Note;
use crate::encode;
use crate::view::Effect;

impl InProcess {
    pub(super) fn perform(&mut self, action: Action) -> Option<Effect> {
        let from_dashboard = self.page == Page::Dashboard;
        match action {
            Action::Next => self.cycle(true),
            Action::Previous => self.cycle(false),
            Action::Dashboard if from_dashboard => self.turn_to(self.last_page),
            Action::Dashboard => self.turn_to(Page::Dashboard),
            Action::Grid if self.page == Page::Grid => self.turn_to(Page::One),
            Action::Grid => self.turn_to(Page::Grid),
            Action::Panel if self.picking.is_some() => self.picking = None,
            Action::Panel => {
                self.turn_to(if from_dashboard { self.last_page } else { self.page });
                self.picking = self.current.clone();
            }
            Action::Tasks if from_dashboard => {}
            Action::Tasks => (self.show_tasks, self.tasks_top) = (!self.show_tasks, None),
            Action::ScrollUp => self.typing_into()?.emulator().scroll(Scroll::PageUp),
            Action::ScrollDown => self.typing_into()?.emulator().scroll(Scroll::PageDown),
        }
        Some(Effect::Draw)
    }

    /// Changes the page. With no member to show, the dashboard is the only one.
    pub(super) fn turn_to(&mut self, page: Page) {
        if self.current.is_none() && page != Page::Dashboard {
            self.current = self.listed().first().map(|member| member.name.clone());
        }
        if page == Page::Dashboard && self.page != page {
            self.last_page = self.page;
            self.dashboard.rewind();
            self.dashboard.dialogs.open_queued();
        }
        self.picking = None;
        self.page = if self.current.is_some() { page } else { Page::Dashboard };
    }

    /// Moves to the next or previous member with a screen. For a person who leads, the dashboard
    /// stands where the lead agent would.
    fn cycle(&mut self, forwards: bool) {
        let has_dashboard = self.team.person_leads() && self.page != Page::Grid;
        let names = self.listed().into_iter().map(|member| Some(member.name.clone()));
        let mut ring: Vec<Option<Name>> =
            has_dashboard.then_some(None).into_iter().chain(names).collect();
        if !forwards {
            ring.reverse();
        }
        let here = self.current.clone().filter(|_| self.page != Page::Dashboard);
        let after = ring.iter().position(|stop| *stop == here).map_or(0, |at| at + 1);
        ring.rotate_left(after);
        let shown =
            |stop: &Option<Name>| stop.as_ref().is_none_or(|name| self.screen_of(name).is_some());
        match ring.into_iter().find(shown) {
            Some(Some(name)) => self.visit(name),
            Some(None) => self.turn_to(Page::Dashboard),
            None => {}
        }
    }

    pub(super) fn press_in_panel(&mut self, key: KeyEvent) -> Option<Effect> {
        let picked = self.picking.clone()?;
        let columns = self.panel_columns as isize;
        match key.code {
            KeyCode::Char('c') if key.modifiers == KeyModifiers::CONTROL => self.picking = None,
            _ if !key.modifiers.is_empty() => {}
            KeyCode::Up => self.pick_by(&picked, -columns),
            KeyCode::Down => self.pick_by(&picked, columns),
            KeyCode::Left => self.pick_by(&picked, -1),
            KeyCode::Right => self.pick_by(&picked, 1),
            KeyCode::Enter => {
                self.page = Page::One;
                self.visit(picked);
            }
            KeyCode::Esc => self.picking = None,
            KeyCode::Char('x') => self.dashboard.dialogs.open(Note::stop(&picked)),
            KeyCode::Char('q') => self.dashboard.dialogs.open(Note::stop_team()),
            // Some terminals keep the F-keys for themselves.
            KeyCode::Char('g') => return self.perform(Action::Grid),
            KeyCode::Char('d') => return self.perform(Action::Dashboard),
            KeyCode::Char('t') => return self.perform(Action::Tasks),
            _ => {}
        }
        Some(Effect::Draw)
    }

    /// With a single row of entries, up and down also move along it.
    fn pick_by(&mut self, picked: &Name, by: isize) {
        let listed = self.listed();
        let by = if listed.len() <= self.panel_columns { by.signum() } else { by };
        let at = listed.iter().position(|member| member.name == *picked).unwrap_or(0);
        let next = listed.get(at.saturating_add_signed(by)).or(listed.last());
        self.picking = next.map(|member| member.name.clone());
    }

    /// Passes a key, a paste or a change of focus to the member in view.
    pub(super) fn forward(&mut self, event: Event) -> Option<Effect> {
        let screen = self.typing_into()?.clone();
        let mode = *screen.emulator().term().mode();
        screen.write(match event {
            Event::Key(key) => encode::key(key, mode),
            Event::Paste(text) => encode::paste(&text, mode),
            other => {
                send_focus(&screen, other == Event::FocusGained);
                return None;
            }
        });
        self.typed_at = Some(Instant::now());
        let mut emulator = screen.emulator();
        let scrolled = emulator.term().grid().display_offset() > 0;
        emulator.scroll(Scroll::Bottom);
        scrolled.then_some(Effect::Draw)
    }
}
