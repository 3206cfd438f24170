//! Boxes drawn over a view, which take every key while they are open.

mod form;
mod note;
mod stack;

use crossterm::event::Event;
use ratatui::layout::{Constraint, Margin, Rect};
use ratatui::text::Line;
use ratatui::widgets::{Block, BorderType, Widget};

pub use form::Form;
pub use note::Note;
pub use stack::Dialogs;

use crate::canvas::{Canvas, take_bottom};
use crate::look;
use crate::view::Order;

/// The widest that text is laid out, unless it is a picture of a screen.
const WIDTH: u16 = 100;

#[derive(Clone, Debug)]
pub enum Dialog {
    Note(Note),
    Form(Form),
}

/// What happens as a dialog closes.
#[derive(Clone, Debug, Default)]
pub struct Closing {
    pub order: Option<Order>,
    pub next: Option<Box<Dialog>>,
}

impl From<Order> for Closing {
    fn from(order: Order) -> Self {
        Self { order: Some(order), next: None }
    }
}

impl From<Form> for Closing {
    fn from(form: Form) -> Self {
        Self { order: None, next: Some(Box::new(Dialog::Form(form))) }
    }
}

impl Dialog {
    /// Takes an event, and says what follows if it closed the dialog.
    pub fn handle(&mut self, event: &Event) -> Option<Closing> {
        match self {
            Self::Note(note) => note.handle(event),
            Self::Form(form) => form.handle(event),
        }
    }

    pub fn draw(&mut self, canvas: &mut Canvas) {
        canvas.cursor = None;
        canvas.buffer.set_style(canvas.area(), look::DIM);
        match self {
            Self::Note(note) => note.draw(canvas),
            Self::Form(form) => form.draw(canvas),
        }
    }
}

/// The columns left for text in a box that wants `width` of them.
fn text_width(canvas: &Canvas, width: u16) -> u16 {
    width.min(canvas.area().width.saturating_sub(4)).max(1)
}

/// Draws a centred box for `size` columns and rows of text, and returns the room that it has.
fn frame(canvas: &mut Canvas, title: &str, size: (u16, usize), keys: &[(&str, &str)]) -> Rect {
    let height = u16::try_from(size.1 + 4).unwrap_or(u16::MAX);
    let area = canvas.area().centered(Constraint::Length(size.0 + 4), Constraint::Length(height));
    canvas.clear(area);
    let title = Line::styled(format!(" {} ", look::one_line(title)), look::BOLD);
    Block::bordered()
        .border_type(BorderType::Rounded)
        .title(title)
        .render(area, &mut canvas.buffer);
    let mut inner = area.inner(Margin::new(1, 1));
    let row = take_bottom(&mut inner, 1);
    canvas.put(row, look::hints(keys, row.width));
    take_bottom(&mut inner, 1);
    inner.inner(Margin::new(1, 0))
}

/// Somebody's text as safe lines of at most `width` columns.
fn wrap(words: &str, width: u16) -> Vec<String> {
    let words = paneteam_model::text::printable(words.trim_end()).replace('\t', "    ");
    textwrap::wrap(&words, usize::from(width)).into_iter().map(String::from).collect()
}
