//! The words that models read: their briefs, and the envelopes around mail and tasks.

mod branches;
mod briefs;
mod envelopes;

pub use branches::isolated_work;
pub use briefs::{brief, delegate_mode, reminder_of_team};
pub use envelopes::{
    assignment, inert, mail, notice, offer, reminder_of_task, results, shutdown_request, task_line,
};
