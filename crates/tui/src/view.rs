//! What passes between a view and the loop that runs it. A view does no I/O on the team.

use std::sync::Arc;

use jiff::Timestamp;
use paneteam_model::{Answer, ApprovalId, Error, Letter, MemberSpec, Name, TaskDraft, TaskId};
use paneteam_panes::builtin::Change;

use crate::canvas::Canvas;
use crate::snapshot::Snapshot;

/// Something that the person asked of the team.
#[derive(Clone, Debug, PartialEq)]
pub enum Order {
    Focus(Name),
    Peek(Name),
    /// To one member, or with no name to all.
    Send(Option<Name>, String),
    MarkRead(Vec<Letter>),
    AddTask(Box<TaskDraft>),
    Assign(TaskId, Option<Name>),
    Retry(TaskId),
    Spawn(Box<MemberSpec>),
    Interrupt(Name),
    Restart(Name),
    Stop {
        name: Name,
        force: bool,
    },
    StopTeam,
    Answer(ApprovalId, Answer),
}

/// A reason to run a view.
pub enum Input {
    Terminal(crossterm::event::Event),
    Team(Arc<Snapshot>),
    /// The team could not be read this time.
    Trouble(Error),
    Panes(Change),
    /// An order has been carried out, with what to tell the person, or has failed.
    Outcome(Order, Result<String, Error>),
    /// The view must end: on a signal, or with the reason why it cannot go on.
    End(Option<Error>),
}

/// What a view wants done.
#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    Order(Order),
    /// Draw at once.
    Draw,
    /// Draw with the next frame.
    DrawSoon,
    Bell,
    /// Ring the bell, and raise a desktop notification where the terminal can.
    Alert(String),
    /// Put text on the person's clipboard.
    Copy(String),
    Quit,
}

/// A whole screen and its keys.
pub trait View {
    fn handle(&mut self, input: Input) -> Vec<Effect>;

    fn draw(&mut self, canvas: &mut Canvas, now: Timestamp);

    /// Whether what it shows goes stale with time alone.
    fn ages(&self) -> bool;
}
