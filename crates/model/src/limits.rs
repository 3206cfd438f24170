//! The stated limits. Input past one is refused before anything is written.

use crate::{Error, Result};

/// Bytes in a message, prompt, task description or result.
pub const TEXT_BYTES: usize = 1 << 20;
/// Bytes in a plan, a command, standing instructions or the reason for an answer.
pub const PASSAGE_BYTES: usize = 64 << 10;
/// Bytes in a subject, summary, role name or file pattern.
pub const LINE_BYTES: usize = 4096;
/// Members of a team that are not stopped, the lead included.
pub const MEMBERS: usize = 64;
/// Tasks on a board.
pub const TASKS: usize = 100_000;
/// Bytes of mail handed to an agent at once. The rest of a backlog follows in further parts.
pub const DELIVERY_BYTES: usize = 48 << 10;
/// A longer message reaches an agent as its start and the path of the whole.
pub const INLINE_BYTES: usize = 16 << 10;
/// Times a crashed agent is resumed in place.
pub const RESUMES: u32 = 2;
/// Owners a task may lose to crashes before it fails.
pub const LOST_OWNERS: u32 = 2;
/// Refusals in a row after which a gate is a matter for the lead.
pub const REFUSALS: u32 = 3;
/// Turns in a row that an agent may spend only on other agents' mail before that mail is held.
pub const CHATTER: u32 = 12;

/// Refuses `text` if it is longer than `limit` bytes.
pub fn check(what: &str, text: &str, limit: usize) -> Result<()> {
    if text.len() > limit {
        return Err(too_long(what, limit));
    }
    Ok(())
}

/// The refusal for text past a limit.
pub fn too_long(what: &str, limit: usize) -> Error {
    Error::refused(
        format!("the {what} is longer than the limit of {limit} bytes"),
        "put the text in a file and give its path instead",
    )
}
