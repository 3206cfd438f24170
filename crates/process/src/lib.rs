//! Process trees, pseudo-terminals and bounded commands for paneteam.

pub mod bounded;
mod program;
mod readiness;
mod terminal;
pub mod tree;

pub use bounded::Finished;
pub use program::Program;
pub use terminal::{Exit, Session, Terminal, TerminalEvent};
pub use tree::MARK;
