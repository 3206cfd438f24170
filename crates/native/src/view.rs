//! Looking at one of Claude Code's teams without writing anything of its.

use std::collections::BTreeSet;

use paneteam_model::{Error, Kind, Mode, Phase, Result, Settings};
use paneteam_ops::{Founding, Ops};
use paneteam_store::{Home, Store, io_error};
use tempfile::TempDir;

use crate::NativeTeam;
use crate::follower::Follower;
use crate::mirror::{copy_members, copy_tasks, found_mirror};

/// A mirror in a temporary directory, kept up to date until it is dropped.
pub struct View {
    /// The mirror, which refuses every change.
    pub ops: Ops,
    _follower: Follower,
    _directory: TempDir,
}

impl View {
    /// Mirrors `native`.
    pub fn open(native: NativeTeam) -> Result<Self> {
        let directory = tempfile::tempdir().map_err(io_error("write in", &std::env::temp_dir()))?;
        // With an agent to default to, a spawn gets as far as being refused like any other change.
        let settings =
            Settings { default_agent: Some(Kind::Claude.to_string()), ..Settings::default() };
        let founding = Founding { settings, ..Founding::default() };
        let store = found_mirror(&native, &Home::at(directory.path())?, founding)?.store;
        let mut running = store.layout.lead_life().take()?;
        refresh(&native, &store)?;

        let ops = Ops::as_person(store.read_only(Error::refused(
            format!("team {} is Claude Code's own, and is shown read-only", native.name()),
            "ask its lead, or add a teammate of yours with `paneteam join`",
        )));
        let follower = Follower::start(native.clone(), store.clone(), move |last| {
            // After a failure the view stays as it was until the next look.
            if !last && refresh(&native, &store) == Ok(false) {
                drop(running.take());
            }
        });
        Ok(Self { ops, _follower: follower, _directory: directory })
    }
}

/// Copies the team as it is now. Returns whether it is still running.
fn refresh(native: &NativeTeam, mirror: &Store) -> Result<bool> {
    let Some(roster) = native.live_roster()? else { return Ok(false) };
    let in_panes = roster.members.iter().any(|member| member.tmux_pane_id.starts_with('%'));
    let tasks = native.tasks();
    mirror.transact(|team| {
        let ours = team.roster_mut()?;
        ours.phase = Phase::Running;
        ours.lead_pid = Some(roster.lead_process.pid);
        ours.mode = if in_panes { Mode::Tmux } else { Mode::InProcess };
        copy_members(team, &roster)?;
        copy_tasks(team, &tasks, &BTreeSet::new())
    })?;
    Ok(true)
}
