//! The one dialog that a view has open, and what becomes of it when its order is answered.

use crossterm::event::Event;
use paneteam_model::{Error, Result};

use super::{Dialog, Form, Note};
use crate::canvas::Canvas;
use crate::flash::Flash;
use crate::snapshot::Snapshot;
use crate::view::Order;

#[derive(Default)]
pub struct Dialogs {
    open: Option<Dialog>,
    /// Forms whose orders are under way. One that fails comes back, so nothing is typed twice.
    submitted: Vec<(Order, Form)>,
    /// What came back while the keyboard was elsewhere.
    queued: Vec<Dialog>,
}

impl Dialogs {
    pub fn is_open(&self) -> bool {
        self.open.is_some()
    }

    pub fn open(&mut self, dialog: impl Into<Dialog>) {
        self.queued.push(dialog.into());
        self.open_queued();
    }

    /// Opens what has been waiting, unless another dialog is open.
    pub fn open_queued(&mut self) {
        self.open = self.open.take().or_else(|| self.queued.pop());
    }

    /// Gives an event to the open dialog, and returns the order if that ended in one.
    pub fn handle(&mut self, event: &Event) -> Option<Order> {
        let closing = self.open.as_mut()?.handle(event)?;
        let next = closing.next.map(|next| *next).or_else(|| self.queued.pop());
        if let Some(Dialog::Form(form)) = std::mem::replace(&mut self.open, next) {
            self.submitted.extend(closing.order.clone().map(|order| (order, form)));
        }
        closing.order
    }

    /// Returns the news of how an order ended, and queues a dialog where that is not enough.
    pub fn conclude(&mut self, order: &Order, outcome: Result<String, Error>) -> Flash {
        let form = self.submitted.extract_if(.., |(sent, _)| sent == order).next();
        match (order, outcome, form) {
            (_, Err(error), Some((_, mut form))) => {
                form.error = Some(error.clone());
                self.queued.push(form.into());
                Flash::of(&Err(error))
            }
            (Order::Peek(name), Ok(screen), _) => {
                let mut note = Note::new(format!("{name}'s screen"), screen);
                note.is_screen = true;
                self.queued.push(note.into());
                Flash::default()
            }
            (_, outcome, _) => Flash::of(&outcome),
        }
    }

    /// Closes a question that has been answered elsewhere.
    pub fn follow(&mut self, team: &Snapshot) {
        if let Some(Dialog::Note(Note { approval: Some(id), .. })) = &self.open
            && !team.approvals.iter().any(|approval| approval.id == *id)
        {
            self.open = self.queued.pop();
        }
    }

    pub fn draw(&mut self, canvas: &mut Canvas) {
        if let Some(dialog) = &mut self.open {
            dialog.draw(canvas);
        }
    }
}
