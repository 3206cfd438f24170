//! Text to read, with the keys that act on it: details, questions, confirmations and help.

use crossterm::event::{Event, KeyCode, KeyModifiers, MouseEventKind};
use paneteam_model::{ApprovalId, Name, text};
use unicode_width::UnicodeWidthStr;

use super::{Closing, Dialog, WIDTH, frame, text_width, wrap};
use crate::canvas::{Canvas, window};
use crate::look;
use crate::view::Order;

/// Room for a title and the keys around even the shortest text.
const NARROWEST: u16 = 56;

#[derive(Clone, Debug, Default)]
pub struct Note {
    title: String,
    body: String,
    choices: Vec<(&'static str, &'static str, Closing)>,
    /// Carried out however the note is closed, unless a choice has an order of its own.
    pub on_close: Option<Order>,
    /// The note goes when this has been answered elsewhere.
    pub approval: Option<ApprovalId>,
    /// The body is a screen, so it takes all the width there is.
    pub is_screen: bool,
    /// What Ctrl+C does, if it does more than close the note.
    on_interrupt: Option<Order>,
    top: usize,
    page: usize,
}

impl Note {
    pub fn new(title: impl Into<String>, body: impl Into<String>) -> Self {
        Self { title: title.into(), body: body.into(), ..Self::default() }
    }

    /// Offers a key.
    pub fn or(mut self, key: &'static str, label: &'static str, then: impl Into<Closing>) -> Self {
        self.choices.push((key, label, then.into()));
        self
    }

    /// Asks before a member is stopped.
    pub fn stop(name: &Name) -> Self {
        if name.is_lead() {
            return Self::stop_team();
        }
        let stop = |force| Order::Stop { name: name.clone(), force };
        let body = "If it is busy it is asked, and may decline. Its task goes back on the board.";
        Self::new(format!("Stop {name}?"), body).or("y", "stop", stop(false)).or(
            "f",
            "stop without asking it",
            stop(true),
        )
    }

    /// Asks before the team is stopped.
    pub fn stop_team() -> Self {
        let body = "Every member stops. `paneteam resume` brings them back, with their \
                    conversations, tasks and mail.";
        Self::new("Stop the team?", body).or("y", "stop the team", Order::StopTeam)
    }

    /// Asks the same after Ctrl+C. A second one agrees, as it does in the agents.
    pub fn stop_team_on_interrupt() -> Self {
        let mut note = Self { on_interrupt: Some(Order::StopTeam), ..Self::stop_team() };
        note.body += " Ctrl+C again stops it too.";
        note
    }

    pub(super) fn handle(&mut self, event: &Event) -> Option<Closing> {
        let page = self.page as isize;
        let by = match event {
            Event::Mouse(mouse) if mouse.kind == MouseEventKind::ScrollUp => -3,
            Event::Mouse(mouse) if mouse.kind == MouseEventKind::ScrollDown => 3,
            Event::Key(key) => match key.code {
                KeyCode::Char('c') if key.modifiers == KeyModifiers::CONTROL => {
                    return self.close(self.on_interrupt.clone().map(Closing::from));
                }
                _ if !key.modifiers.is_empty() => 0,
                KeyCode::Esc | KeyCode::Enter | KeyCode::Char('q') => return self.close(None),
                KeyCode::Up | KeyCode::Char('k') => -1,
                KeyCode::Down | KeyCode::Char('j') => 1,
                KeyCode::PageUp => -page,
                KeyCode::PageDown | KeyCode::Char(' ') => page,
                KeyCode::Char(c) => {
                    let choice = self.choices.iter().find(|(key, ..)| key.starts_with(c))?;
                    return self.close(Some(choice.2.clone()));
                }
                _ => 0,
            },
            _ => 0,
        };
        self.top = self.top.saturating_add_signed(by);
        None
    }

    fn close(&self, choice: Option<Closing>) -> Option<Closing> {
        let Closing { order, next } = choice.unwrap_or_default();
        Some(Closing { order: order.or(self.on_close.clone()), next })
    }

    pub(super) fn draw(&mut self, canvas: &mut Canvas) {
        let longest = self.body.lines().map(str::width).max().unwrap_or(0);
        let widest = if self.is_screen { u16::MAX } else { WIDTH };
        let width = text_width(canvas, longest.clamp(NARROWEST.into(), widest.into()) as u16);
        let lines = wrap(&self.body, width);
        let mut keys: Vec<_> = self.choices.iter().map(|(key, label, _)| (*key, *label)).collect();
        keys.push(("Esc", "close"));
        let room = frame(canvas, &self.title, (width, lines.len()), &keys);

        self.page = room.height.into();
        self.top = window(self.top, None, self.page, lines.len());
        for (row, line) in room.rows().zip(&lines[self.top..]) {
            canvas.put(row, line.as_str());
        }
        // Nobody should approve a command without knowing that there is more of it.
        let below = lines.len().saturating_sub(self.top + self.page);
        if below > 0 {
            let more = format!("↓ {}", text::plural(below, "more line"));
            let row = ratatui::layout::Rect { y: room.bottom(), height: 1, ..room };
            canvas.put(row, ratatui::text::Line::styled(more, look::WARNING.bold()));
        }
    }
}

impl From<Note> for Dialog {
    fn from(note: Note) -> Self {
        Self::Note(note)
    }
}
