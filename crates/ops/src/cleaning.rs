//! Ending what a killed run left behind, and removing ended teams.

use std::time::Duration;

use paneteam_model::{Error, Name, Phase, Result};
use paneteam_process::tree;
use paneteam_store::{Home, Store};

use crate::{Branch, Ops};

/// Ends every process of an earlier run, and puts back the tmux options it changed. The caller
/// holds the team's lead lock.
pub fn reap(store: &Store) -> Result<()> {
    let roster = store.transact(|team| team.roster())?;
    for member in &roster.members {
        let presence = store.transact(|team| team.presence(&member.name))?;
        if let Some(mark) = &presence.mark {
            tree::end_marked(mark, Duration::ZERO);
        }
        // A host leaves by itself once its lead has gone.
        store.layout.host_life(&member.name).wait()?;
        if let Some(pid) = presence.pid {
            store.layout.home.unregister_host(pid)?;
        }
    }
    match &roster.tmux_socket {
        Some(socket) if roster.phase != Phase::Stopped => {
            Ok(paneteam_panes::tmux::restore(socket)?)
        }
        _ => Ok(()),
    }
}

/// Removes a team that is not running. Returns the branches that are kept for their unmerged work.
pub fn clean(home: &Home, name: &Name) -> Result<Vec<Branch>> {
    let store = Store::open(home.team(name))?;
    let Some(_alone) = store.layout.lead_life().take()? else {
        return Err(Error::refused(
            format!("team {name} is running"),
            "stop it first with `paneteam stop`",
        ));
    };
    reap(&store)?;
    let ops = Ops::as_person(store);
    // Where the repository has gone, nothing says that a worktree's work is merged, so it stays.
    let kept = ops.tidy_branches().unwrap_or_default();
    ops.store.remove().map(|()| kept)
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
