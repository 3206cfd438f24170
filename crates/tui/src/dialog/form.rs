//! A few labelled lines to fill in, which become an order.

use crossterm::cursor::SetCursorStyle;
use crossterm::event::{Event, KeyCode, KeyModifiers};
use paneteam_model::{
    Answer, ApprovalId, Error, MemberSpec, Name, Result, Task, TaskDraft, TaskId, text,
};
use ratatui::layout::{Position, Rect};
use ratatui::text::Line;
use tui_input::Input;
use tui_input::backend::crossterm::to_input_request;
use unicode_width::UnicodeWidthStr;

use super::{Closing, Dialog, WIDTH, frame, text_width, wrap};
use crate::canvas::{Canvas, take_top};
use crate::look::{BAD, BOLD, DIM};
use crate::view::Order;

/// Stand-ins of one column for pasted characters that a one-line field cannot show.
const SHOWN_AS: [(char, &str); 2] = [('\n', "␤"), ('\t', "␉")];

#[derive(Clone, Copy, Debug)]
enum Purpose {
    Send,
    AddTask,
    Assign(TaskId),
    Spawn,
    Answer(ApprovalId, bool),
}

#[derive(Clone, Debug)]
struct Field {
    label: &'static str,
    /// Shown while it is empty.
    help: &'static str,
    input: Input,
}

#[derive(Clone, Debug)]
pub struct Form {
    title: String,
    purpose: Purpose,
    fields: Vec<Field>,
    at: usize,
    /// Why it was not accepted.
    pub error: Option<Error>,
}

impl Form {
    fn new(title: String, purpose: Purpose, fields: &[(&'static str, &'static str)]) -> Self {
        let field = |&(label, help)| Field { label, help, input: Input::default() };
        Self { title, purpose, fields: fields.iter().map(field).collect(), at: 0, error: None }
    }

    /// A message to one member, or with no name to all.
    pub fn send(to: Option<&Name>) -> Self {
        let fields = [("To", "a member, or * for everyone"), ("Message", "")];
        let mut form = Self::new("Send a message".into(), Purpose::Send, &fields);
        form.fields[0].input = to.map_or("*", Name::as_str).into();
        Self { at: 1, ..form }
    }

    pub fn add_task() -> Self {
        let fields = [
            ("Subject", ""),
            ("Details", "optional"),
            ("After", "optional: tasks to wait for, like 2, 3"),
            ("Owner", "optional: otherwise the first free teammate"),
            ("Command", "optional: makes it a task for a shell teammate"),
        ];
        Self::new("Add a task".into(), Purpose::AddTask, &fields)
    }

    pub fn assign(task: &Task) -> Self {
        let title = format!("Assign #{} {}", task.id, task.subject);
        Self::new(title, Purpose::Assign(task.id), &[("Owner", "a member, or empty for anyone")])
    }

    pub fn spawn() -> Self {
        let fields = [
            ("Name", ""),
            ("Prompt", "optional: work to start now"),
            ("Agent", "optional: claude, codex, opencode or shell"),
            ("Role", "optional: a role from .claude/agents"),
        ];
        Self::new("Spawn a teammate".into(), Purpose::Spawn, &fields)
    }

    /// The words that go with a yes or a no.
    pub fn answer(id: ApprovalId, member: &Name, approve: bool) -> Self {
        let (verb, field) =
            if approve { ("Answer", ("Answer", "")) } else { ("Deny", ("Reason", "optional")) };
        Self::new(format!("{verb} {member}"), Purpose::Answer(id, approve), &[field])
    }

    fn value(&self, at: usize) -> Option<String> {
        let shown = self.fields[at].input.value().trim().to_owned();
        let value = SHOWN_AS.iter().fold(shown, |text, (c, as_)| text.replace(as_, &c.to_string()));
        (!value.is_empty()).then_some(value)
    }

    fn required(&self, at: usize) -> Result<String> {
        let empty = || Error::usage(format!("{} is empty", self.fields[at].label), "fill it in");
        self.value(at).ok_or_else(empty)
    }

    fn name(&self, at: usize) -> Result<Option<Name>> {
        self.value(at).map(|name| name.parse()).transpose()
    }

    /// What the form says, as an order.
    pub fn order(&self) -> Result<Order> {
        Ok(match self.purpose {
            Purpose::Send if self.required(0)? == "*" => Order::Send(None, self.required(1)?),
            Purpose::Send => Order::Send(self.name(0)?, self.required(1)?),
            Purpose::AddTask => {
                let after = self.value(2).unwrap_or_default().replace([',', '#'], " ");
                Order::AddTask(Box::new(TaskDraft {
                    subject: self.required(0)?,
                    description: self.value(1),
                    blocked_by: after.split_whitespace().map(String::from).collect(),
                    owner: self.name(3)?,
                    run: self.value(4),
                    ..TaskDraft::default()
                }))
            }
            Purpose::Assign(task) => Order::Assign(task, self.name(0)?),
            Purpose::Spawn => Order::Spawn(Box::new(MemberSpec {
                prompt: self.value(1),
                agent: self.value(2),
                role: self.value(3),
                ..MemberSpec::new(self.required(0)?.parse()?)
            })),
            Purpose::Answer(id, approve) => {
                let text = if approve { Some(self.required(0)?) } else { self.value(0) };
                Order::Answer(id, Answer { approve, text })
            }
        })
    }

    pub(super) fn handle(&mut self, event: &Event) -> Option<Closing> {
        let count = self.fields.len();
        match event {
            Event::Paste(pasted) => self.paste(pasted),
            Event::Key(key) => match key.code {
                KeyCode::Esc => return Some(Closing::default()),
                KeyCode::Char('c') if key.modifiers == KeyModifiers::CONTROL => {
                    return Some(Closing::default());
                }
                KeyCode::Tab | KeyCode::Down => self.at = (self.at + 1) % count,
                KeyCode::BackTab | KeyCode::Up => self.at = (self.at + count - 1) % count,
                KeyCode::Enter if !key.modifiers.is_empty() => self.paste("\n"),
                KeyCode::Enter => match self.order() {
                    Ok(order) => return Some(order.into()),
                    Err(error) => self.error = Some(error),
                },
                _ => _ = self.fields[self.at].input.handle(to_input_request(event)?),
            },
            _ => {}
        }
        None
    }

    fn paste(&mut self, pasted: &str) {
        let pasted = text::printable(&pasted.replace("\r\n", "\n").replace('\r', "\n"));
        let pasted = SHOWN_AS.iter().fold(pasted, |text, (c, as_)| text.replace(*c, as_));
        let input = &mut self.fields[self.at].input;
        let (cursor, old) = (input.cursor(), || input.value().chars());
        let value = old().take(cursor).chain(pasted.chars()).chain(old().skip(cursor)).collect();
        *input = Input::new(value).with_cursor(cursor + pasted.chars().count());
    }

    pub(super) fn draw(&self, canvas: &mut Canvas) {
        let width = text_width(canvas, WIDTH.min(canvas.area().width.saturating_sub(10).max(40)));
        let complaint = |error: &Error| wrap(&format!("\n✗ {}", error.with_hint()), width);
        let complaint = self.error.as_ref().map(complaint).unwrap_or_default();
        let mut keys = vec![("Enter", "done"), ("Tab", "next field"), ("Esc", "cancel")];
        keys.retain(|(key, _)| *key != "Tab" || self.fields.len() > 1);
        let rows = self.fields.len() + complaint.len();
        let mut room = frame(canvas, &self.title, (width, rows), &keys);

        let indent =
            self.fields.iter().map(|field| field.label.len()).max().unwrap_or(0) as u16 + 2;
        for (at, Field { label, help, input }) in self.fields.iter().enumerate() {
            let row = take_top(&mut room, 1);
            canvas.put(row, Line::styled(*label, if at == self.at { BOLD } else { DIM }));
            let row = Rect { x: row.x + indent, width: row.width.saturating_sub(indent), ..row };
            let hidden = input.visual_scroll(usize::from(row.width).saturating_sub(2));
            canvas.put(
                row,
                match input.value() {
                    "" => Line::styled(*help, DIM),
                    value => Line::raw(after_columns(value, hidden)),
                },
            );
            if at == self.at && !row.is_empty() {
                let x = row.x + input.visual_cursor().saturating_sub(hidden) as u16;
                canvas.cursor = Some((Position::new(x, row.y), SetCursorStyle::DefaultUserShape));
            }
        }
        for (row, line) in room.rows().zip(complaint) {
            canvas.put(row, Line::styled(line, BAD));
        }
    }
}

impl From<Form> for Dialog {
    fn from(form: Form) -> Self {
        Self::Form(form)
    }
}

/// `words` without its first `columns` columns.
fn after_columns(mut words: &str, mut columns: usize) -> &str {
    while columns > 0 && !words.is_empty() {
        let (first, rest) = words.split_at(words.ceil_char_boundary(1));
        (words, columns) = (rest, columns.saturating_sub(first.width()));
    }
    words
}
