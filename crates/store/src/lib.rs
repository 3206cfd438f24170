//! A paneteam's state on disk: transactions, locks and watching.
//!
//! A transaction holds the team's one lock, applies rules to the records, appends what changed to
//! the journal as one line, and then writes the files. The line is the commit: a crash before it
//! leaves nothing, and after it the next transaction finishes the job. Only the journal is
//! flushed, once and outside the lock; after a reboot it is replayed.

mod apply;
#[cfg(test)]
mod crash_tests;
mod events;
mod home;
mod io;
mod journal;
mod layout;
mod life;
mod lock;
mod store;
mod watch;

pub use events::EventReader;
pub use home::Home;
pub use io::io_error;
pub use layout::Layout;
pub use life::{Held, Life};
pub use store::Store;
pub use watch::{Topic, Watch};
