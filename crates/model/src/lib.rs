//! The records of a paneteam and the rules that change them, with no I/O.

mod error;
mod id;
pub mod limits;
mod name;
mod records;
mod signal;
pub mod text;
mod words;

pub use error::{Error, ErrorKind, Result};
pub use id::{ApprovalId, MessageId, TaskId, TaskSet};
pub use jiff::Timestamp;
pub use name::Name;
pub use records::*;
pub use signal::{Action, Signal, Usage};
pub use words::*;
