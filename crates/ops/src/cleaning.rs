//! Ending what a killed run left behind, and removing ended teams.

use std::time::{Duration, Instant};

use nix::sys::signal::{SIGKILL, kill};
use nix::unistd::Pid;
use paneteam_model::{Error, ErrorKind, EventKind, Name, Phase, Purpose, Result, State};
use paneteam_process::tree;
use paneteam_store::{EventReader, Home, Store};

use crate::{Branch, Ops};

/// A host leaves by itself once its lead has gone, and is killed if it has not after this long.
const LEAVING: Duration = Duration::from_secs(3);
/// A team's own tmux server ends a moment after its lead process.
const SERVER_ENDING: Duration = Duration::from_secs(2);

/// Ends every process of an earlier run, and puts back the tmux options it changed. The caller
/// holds the team's lead lock.
pub fn reap(store: &Store) -> Result<()> {
    let roster = store.transact(|team| team.roster())?;
    let deadline = Instant::now() + LEAVING;
    for member in &roster.members {
        let presence = store.transact(|team| team.presence(&member.name))?;
        let life = store.layout.host_life(&member.name);
        let has_left = life.ends_within(deadline.saturating_duration_since(Instant::now()))?;
        // The held lock proves that the id is still the host's.
        if let Some(pid) = presence.pid.filter(|_| !has_left) {
            let _ = kill(Pid::from_raw(pid.cast_signed()), SIGKILL);
        }
        life.wait()?;
        if let Some(mark) = &presence.mark {
            tree::end_marked(mark, Duration::ZERO);
        }
        if let Some(pid) = presence.pid {
            store.layout.home.unregister_host(pid)?;
        }
    }
    store.layout.sweep_sockets()?;
    match &roster.tmux_socket {
        Some(socket) if roster.phase != Phase::Stopped => {
            Ok(paneteam_panes::tmux::restore(socket)?)
        }
        _ => Ok(()),
    }
}

/// Finishes the stopping of a team whose lead process was killed, or could not record its end.
pub(crate) fn close_abandoned(store: &Store) -> Result<()> {
    let Some(_alone) = store.layout.lead_life().take()? else { return Ok(()) };
    if matches!(store.transact(|team| team.roster())?.phase, Phase::Running | Phase::Stopping) {
        reap(store)?;
        // On a full disk it has stopped all the same, and `resume` needs no record of that.
        let _ = store.transact(|team| team.close_team());
    }
    Ok(())
}

/// Removes a team that is not running. Returns the branches that are kept for their unmerged work.
pub fn clean(home: &Home, name: &Name) -> Result<Vec<Branch>> {
    let ops = Ops::as_person(Store::open(home.team(name))?);
    let store = &ops.store;
    let alone = if ops.has_ended()? { store.layout.lead_life().take()? } else { None };
    let Some(_alone) = alone else {
        return Err(Error::refused(
            format!("team {name} is running"),
            "stop it first with `paneteam stop`",
        ));
    };
    match reap(store) {
        // A team whose founder was killed has no roster, and never ran.
        Err(error) if error.kind == ErrorKind::NotFound => {}
        reaped => reaped?,
    }
    let began = Instant::now();
    while store.layout.sweep_sockets()? && began.elapsed() < SERVER_ENDING {
        std::thread::sleep(Duration::from_millis(10));
    }
    // Where the repository has gone, nothing says that a worktree's work is merged, so it stays.
    let kept = ops.tidy_branches().or_else(|_| ops.stranded_worktrees()).unwrap_or_default();
    ops.store.remove().map(|()| kept)
}

/// Removes an ended team that never had a teammate, a task, a turn or any mail but its lead's first
/// prompt, so that it does not pass for the project's latest. Returns whether it was such a team.
pub fn remove_if_unused(store: &Store) -> Result<bool> {
    let mut is_used = store.transact(|team| {
        // The person's comes second, to include the notice about any of the lead's that is damaged.
        let persons = team.roster()?.mailbox(&Name::person());
        let has_mail =
            team.open_unread(&Name::lead())?.iter().any(|mail| mail.purpose != Purpose::Prompt)
                || !team.unread(&persons)?.is_empty();
        Ok(has_mail || team.roster()?.teammates().next().is_some() || team.board()?.last_id > 0)
    })?;
    let mut log = EventReader::from_start(&store.layout);
    while !is_used && let Some(event) = log.next_event()? {
        let works = event.text.as_deref() == Some(State::Working.as_str());
        is_used = event.event == EventKind::Received || (event.event == EventKind::State && works);
    }
    if is_used { Ok(false) } else { store.remove().map(|()| true) }
}

/// Removes the teams in which nothing has happened for `days`. One that cannot be removed stays.
pub fn clean_older_than(home: &Home, days: u64, spared: &Name) {
    let age = Duration::from_secs(days.max(1).saturating_mul(24 * 3600));
    for name in home.teams().unwrap_or_default().into_iter().filter(|name| name != spared) {
        let last_event = home.team(&name).events().metadata().and_then(|found| found.modified());
        if last_event.is_ok_and(|time| time.elapsed().is_ok_and(|elapsed| elapsed > age)) {
            let _ = clean(home, &name);
        }
    }
}
