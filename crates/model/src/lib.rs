//! The records of a paneteam and the rules that change them, with no I/O.
//!
//! A [`Team`] is one transaction. It reads records on demand from a [`Source`], its methods are the
//! rules, and [`Team::finish`] dispatches what became ready and returns the [`Changes`] to store.

mod error;
mod id;
pub mod limits;
mod name;
pub mod prose;
mod records;
mod repair;
mod rules;
pub mod shell;
mod signal;
mod source;
mod team;
#[cfg(test)]
mod tests;
pub mod text;
mod words;

pub use error::{Error, ErrorKind, Result};
pub use id::{ApprovalId, MessageId, TaskId, TaskSet};
pub use jiff::Timestamp;
pub use name::Name;
pub use records::*;
pub use rules::*;
pub use signal::{Action, Signal, Usage};
pub use source::{Changes, Key, Salvage, Source};
pub use team::{Team, decode};
pub use words::*;
