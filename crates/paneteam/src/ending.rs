//! The end of a team, for the command that started it: its time limit, and what is said and kept.

use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use paneteam_model::{Error, Name, Phase, Result, State, text};
use paneteam_ops::{Ops, remove_if_unused};

use crate::cli::Global;
use crate::commands::{run, status};
use crate::output;

/// Stops the team when `--timeout` runs out.
pub struct TimeLimit {
    _cancel: mpsc::Sender<()>,
    expired: mpsc::Receiver<()>,
}

impl TimeLimit {
    pub fn start(ops: &Ops, timeout: Option<Duration>) -> Self {
        let ((_cancel, cancelled), (expire, expired)) = (mpsc::channel(), mpsc::channel());
        if let Some(timeout) = timeout {
            let store = ops.store.clone();
            thread::spawn(move || {
                if cancelled.recv_timeout(timeout) == Err(mpsc::RecvTimeoutError::Timeout)
                    && expire.send(()).is_ok()
                {
                    let _ = store.transact(|team| team.stop_team());
                }
            });
        }
        Self { _cancel, expired }
    }
}

/// Says how the team ended. `lead_was_here` if what its agent printed is still on this terminal.
pub fn conclude(global: &Global, ops: &Ops, limit: TimeLimit, lead_was_here: bool) -> Result<()> {
    check_lead(ops)?;
    let roster = ops.roster()?;
    let outcome = if roster.runs_to_end { run::report(global, ops) } else { Ok(()) };
    let resume = format!("`paneteam resume --team {}` brings it back", ops.name());
    if limit.expired.try_recv().is_ok() {
        return Err(Error::timed_out("the time ran out, and the team was stopped", resume));
    }
    if roster.phase != Phase::Stopped {
        return Err(Error::failed("the team's lead process was killed", resume));
    }
    if let Some(farewell) = farewell(ops)? {
        if !(lead_was_here || global.json || farewell.is_empty()) {
            output::print(&farewell)?;
        }
        remove_if_unused(&ops.store)?;
    }
    if !roster.runs_to_end && roster.teammates().next().is_some() {
        output::note(format!("Team {} has stopped. {resume}.", ops.name()));
    }
    outcome
}

/// Says how a detached team stands once its members have started, which its lead may not outlast.
pub fn report_start(global: &Global, ops: &Ops) -> Result<()> {
    check_lead(ops)?;
    let Some(farewell) = farewell(ops)? else { return status::show(global, &ops.status()?) };
    ops.store.layout.lead_life().wait()?;
    let status = ops.status()?;
    remove_if_unused(&ops.store)?;
    output::warn(format!("the lead exited at once, which ended the team\n{farewell}").trim_end());
    status::show(global, &status)
}

/// What the lead printed, if it has left a team that has no results to keep.
fn farewell(ops: &Ops) -> Result<Option<String>> {
    let (roster, desk) = ops.store.transact(|team| Ok((team.roster()?, team.desk()?)))?;
    Ok(desk.farewell.as_deref().filter(|_| !roster.runs_to_end).map(text::printable))
}

/// Fails if the lead agent died.
fn check_lead(ops: &Ops) -> Result<()> {
    let lead = ops.store.transact(|team| team.presence(&Name::lead()))?;
    if lead.state != State::Dead {
        return Ok(());
    }
    let hint = if lead.session.is_none() && remove_if_unused(&ops.store)? {
        "`paneteam doctor` checks the agents; `paneteam demo` needs none".into()
    } else {
        format!("`paneteam resume --team {}` brings the team back", ops.name())
    };
    Err(Error::failed(
        format!("the lead is dead: {}", lead.detail.as_deref().unwrap_or_default()),
        hint,
    ))
}
