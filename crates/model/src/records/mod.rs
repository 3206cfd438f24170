//! The records of a team. Each is one JSON file; a field added later needs a default.

mod board;
mod desk;
mod event;
mod message;
mod presence;
mod roster;
mod settings;
mod task;

pub use board::{Board, Queue};
pub use desk::{Answer, Approval, Batch, Decisions, Desk, Hold, Holds, Subject};
pub use event::Event;
pub use message::{Letter, Message, Outgoing, Purpose};
pub use presence::{Debt, Ending, Interrupt, Leaving, Presence, Turn};
pub use roster::{FORMAT, Member, MemberSpec, Phase, Roster, integration_branch};
pub use settings::{Hook, Role, Settings, ToolLimits, Worktrees};
pub use task::{Task, TaskDraft, TaskEdit};

/// Lets serde leave out a field that holds nothing, which keeps the files short.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
