//! The dashboard: what needs the person, then members, tasks and the feed, with one cursor.

mod details;
mod draw;
mod keys;
pub mod rows;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use crossterm::event::{Event, MouseButton, MouseEvent, MouseEventKind};
use jiff::Timestamp;
use ratatui::layout::{Position, Rect};

pub use self::draw::{progress, task_title};
use crate::canvas::Canvas;
use crate::dialog::Dialogs;
use crate::flash::Flash;
use crate::snapshot::{Item, Need, Snapshot};
use crate::view::{Effect, Input, Order, View};

/// How the dashboard came to be on the screen, which decides what leaving it means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Seat {
    /// Leaving changes nothing for the team.
    Watching,
    /// The same in a popup, which covers the panes and so closes when the person goes to one.
    Glancing,
    /// The team lives as long as this view, so leaving stops it.
    Leading,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Section {
    Needs,
    Members,
    Tasks,
    Feed,
}

impl Section {
    const ALL: [Self; 4] = [Self::Needs, Self::Members, Self::Tasks, Self::Feed];
}

/// Where a section's rows were last drawn, and which of them came first.
#[derive(Clone, Copy, Default)]
struct Shown {
    area: Rect,
    top: usize,
}

pub struct Dashboard {
    team: Arc<Snapshot>,
    seat: Seat,
    needs: Vec<Need>,
    section: Section,
    row: usize,
    /// Until the person moves the cursor, it rests on whatever is most urgent.
    moved: bool,
    shown: [Shown; Section::ALL.len()],
    pub dialogs: Dialogs,
    pub flash: Flash,
}

impl Dashboard {
    pub fn new(team: Arc<Snapshot>, seat: Seat) -> Self {
        let mut dashboard = Self {
            team: team.clone(),
            seat,
            needs: Vec::new(),
            section: Section::Members,
            row: 0,
            moved: false,
            shown: Default::default(),
            dialogs: Dialogs::default(),
            flash: Flash::default(),
        };
        dashboard.follow(team);
        dashboard
    }

    /// How many things wait for the person.
    pub fn need_count(&self) -> usize {
        self.needs.len()
    }

    /// Puts the cursor back on whatever is most urgent.
    pub fn rewind(&mut self) {
        self.moved = false;
        self.follow(self.team.clone());
    }

    /// Takes a newer snapshot, keeping the cursor on the same thing wherever its row has gone.
    pub fn follow(&mut self, team: Arc<Snapshot>) {
        let selected = self.selected();
        self.needs = team.needs();
        self.dialogs.follow(&team);
        self.team = team;
        let count = self.count(self.section);
        if self.moved && count > 0 {
            let row = match &selected {
                Some(Item::Task(id)) if self.section == Section::Tasks => {
                    self.team.graph.place(*id)
                }
                _ => (0..count).find(|row| self.item(self.section, *row) == selected),
            };
            self.row = row.unwrap_or(self.row.min(count - 1));
        } else {
            let first = self.filled_sections().next();
            (self.section, self.row) = (first.unwrap_or(Section::Members), 0);
        }
    }

    /// What in a newer snapshot is worth the person's attention.
    fn news(&self, team: &Snapshot) -> Option<String> {
        if team.graph.is_finished() && !self.team.graph.is_finished() {
            return Some(format!("{} has finished every task", team.name));
        }
        let known = |need: &Need| {
            self.needs.iter().any(|old| (&old.item, old.since) == (&need.item, need.since))
        };
        let need = team.needs().into_iter().find(|need| !known(need))?;
        Some(format!("{} needs you: {}", need.who, need.text))
    }

    fn count(&self, section: Section) -> usize {
        match section {
            Section::Needs => self.needs.len(),
            Section::Members => self.team.members.len(),
            Section::Tasks => self.team.graph.nodes.len(),
            Section::Feed => self.team.feed.len(),
        }
    }

    fn item(&self, section: Section, row: usize) -> Option<Item> {
        Some(match section {
            Section::Needs => self.needs.get(row)?.item.clone(),
            Section::Members => Item::Member(self.team.members.get(row)?.name.clone()),
            Section::Tasks => Item::Task(self.team.graph.nodes.get(row)?.task.id),
            Section::Feed => Item::Event(self.team.feed.get(row)?.0),
        })
    }

    fn selected(&self) -> Option<Item> {
        self.item(self.section, self.row)
    }

    fn filled_sections(&self) -> impl DoubleEndedIterator<Item = Section> + Clone + '_ {
        Section::ALL.into_iter().filter(|section| self.count(*section) > 0)
    }

    /// Moves the cursor to the next or the previous section, onto a row that is already in view.
    fn leave_section(&mut self, forwards: bool) {
        let sections: Vec<_> = self.filled_sections().collect();
        let Some(at) = sections.iter().position(|section| *section == self.section) else { return };
        let section =
            sections[(at + if forwards { 1 } else { sections.len() - 1 }) % sections.len()];
        let Shown { area, top } = self.shown[section as usize];
        let last = top + usize::from(area.height).saturating_sub(1);
        self.select(section, if forwards && section != Section::Feed { top } else { last });
    }

    fn select(&mut self, section: Section, row: usize) {
        let last = self.count(section).saturating_sub(1);
        (self.section, self.row, self.moved) = (section, row.min(last), true);
    }

    /// A click selects a row, and a click on the selected row opens it.
    fn point(&mut self, mouse: MouseEvent) -> Option<Effect> {
        let at = Position::new(mouse.column, mouse.row);
        let section = self.filled_sections().find(|s| self.shown[*s as usize].area.contains(at))?;
        let Shown { area, top } = self.shown[section as usize];
        let under = top + usize::from(at.y - area.y);
        let from = if section == self.section { self.row } else { under };
        match mouse.kind {
            MouseEventKind::ScrollUp => self.select(section, from.saturating_sub(1)),
            MouseEventKind::ScrollDown => self.select(section, from + 1),
            MouseEventKind::Down(MouseButton::Left) if under < self.count(section) => {
                if (section, under) == (self.section, self.row) {
                    return self.open();
                }
                self.select(section, under);
            }
            _ => {}
        }
        None
    }
}

impl View for Dashboard {
    fn handle(&mut self, input: Input) -> Vec<Effect> {
        let effect = match input {
            Input::Team(team) => {
                // A team that had already ended is there to be looked at.
                if !team.running && (self.team.running || self.seat == Seat::Leading) {
                    return vec![Effect::Quit];
                }
                // The lead process alerts the terminal that it runs in, but not a watcher's.
                let news = self.news(&team).filter(|_| self.seat == Seat::Watching);
                self.follow(team);
                return vec![news.map_or(Effect::DrawSoon, Effect::Alert)];
            }
            Input::Trouble(error) => {
                self.flash = Flash::of(&Err(error));
                None
            }
            Input::End(_) => return vec![Effect::Quit],
            Input::Outcome(Order::Focus(_), Ok(_)) if self.seat == Seat::Glancing => {
                return vec![Effect::Quit];
            }
            Input::Outcome(order, outcome) => {
                self.flash = self.dialogs.conclude(&order, outcome);
                self.dialogs.open_queued();
                None
            }
            Input::Terminal(Event::Mouse(MouseEvent { kind: MouseEventKind::Moved, .. }))
            | Input::Panes(_) => return Vec::new(),
            Input::Terminal(event) if self.dialogs.is_open() => {
                self.dialogs.handle(&event).map(Effect::Order)
            }
            Input::Terminal(Event::Key(key)) => {
                self.flash = Flash::default();
                self.press(key)
            }
            Input::Terminal(Event::Mouse(mouse)) => self.point(mouse),
            Input::Terminal(_) => None,
        };
        if let Some(Effect::Order(order)) = &effect {
            self.flash = Flash::under_way(order);
        }
        effect.into_iter().chain([Effect::Draw]).collect()
    }

    fn draw(&mut self, canvas: &mut Canvas, now: Timestamp) {
        self.draw_in(canvas, canvas.area(), now);
        self.dialogs.draw(canvas);
    }

    fn ages(&self) -> bool {
        true
    }
}
