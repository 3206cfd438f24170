//! The process that runs one member of a paneteam.
//!
//! A host owns one agent and its descendants. It reports what the agent does to the rules, and
//! carries out what they order. When its lead process goes, it ends them all and leaves.

mod command;
mod environment;
mod host;
mod idling;
mod job;
mod model;
mod shell;

use std::path::Path;

use paneteam_model::Result;
use paneteam_ops::wire::{self, Commission, Request};

/// Reports in to the lead process at `socket`, and hosts the member that it names. Call this
/// before the process has a second thread.
pub fn run(socket: &Path, ticket: &str) -> Result<()> {
    let (commission, lead) =
        wire::ask::<Commission>(socket, &Request::Host { ticket: ticket.into() })?;
    environment::adopt(&commission);
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_all().build().map_err(host::unable)?;
    let local = tokio::task::LocalSet::new();
    let outcome =
        local.block_on(&runtime, async { host::Host::start(commission, lead)?.serve().await });
    runtime.shutdown_background();
    outcome
}
