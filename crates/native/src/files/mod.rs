//! The files of one of Claude Code's teams: roster, inboxes and tasks.
//!
//! Every change is made under Claude Code's lock for that file, as an edit of the JSON that is
//! there, so fields that we do not know are kept. No directory of a team that has ended is made again.

mod inbox;
mod json_file;
mod roster;
mod tasks;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::{env, fs};

pub(crate) use inbox::{Content, Letter, Said};
use paneteam_model::{Error, Name, Result, text};
pub(crate) use roster::{Member, Roster, Seat};
pub(crate) use tasks::Task;

/// Where Claude Code keeps its state.
pub fn claude_home() -> PathBuf {
    let named = env::var_os("CLAUDE_CONFIG_DIR").filter(|directory| !directory.is_empty());
    named.map_or_else(|| env::home_dir().unwrap_or_default().join(".claude"), PathBuf::from)
}

/// A team of Claude Code's.
#[derive(Debug, Clone)]
pub struct NativeTeam {
    home: PathBuf,
    name: String,
}

impl NativeTeam {
    /// The teams under `home` whose lead is running, with their rosters.
    fn running(home: &Path) -> Vec<(Self, Roster)> {
        let entries = fs::read_dir(home.join("teams")).into_iter().flatten().flatten();
        let mut names: Vec<_> =
            entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        names.sort();
        let teams = names.into_iter().map(|name| Self { home: home.to_owned(), name });
        teams.filter_map(|team| team.live_roster().ok()?.map(|roster| (team, roster))).collect()
    }

    /// The running team called `name`, else the one whose lead works in or above `directory`.
    pub fn find(home: &Path, name: Option<&Name>, directory: &Path) -> Result<Self> {
        let running = Self::running(home);
        let fits = |(team, roster): &&(Self, Roster)| match name {
            Some(name) => team.mirror_name().is_ok_and(|its| its == *name),
            None => roster.project().is_some_and(|project| directory.starts_with(project)),
        };
        let described = |(team, roster): &(Self, Roster)| {
            format!(
                "{} ({})",
                team.name,
                text::list(roster.members.iter().map(|member| &member.name))
            )
        };
        let mut fitting: Vec<_> = running.iter().filter(fits).collect();
        // Every session has a team from its start, so one with teammates is the one meant.
        if fitting.iter().any(|(_, roster)| roster.members.len() > 1) {
            fitting.retain(|(_, roster)| roster.members.len() > 1);
        }
        match fitting[..] {
            [(team, _)] => Ok(team.clone()),
            [] => Err(Error::not_found(
                match name {
                    Some(name) => format!("Claude Code is running no team called {name}"),
                    None => "Claude Code is running no team in this project".to_owned(),
                },
                if running.is_empty() {
                    "start one with `CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS=1 claude --teammate-mode tmux`".to_owned()
                } else {
                    format!(
                        "pass --team with one of: {}",
                        text::list(running.iter().map(described))
                    )
                },
            )),
            _ => Err(Error::usage(
                "Claude Code is running several teams in this project",
                format!(
                    "pass --team with one of: {}",
                    text::list(fitting.into_iter().map(described))
                ),
            )),
        }
    }

    /// Its name, such as `session-527337f8`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The name of the team of ours that mirrors it.
    pub fn mirror_name(&self) -> Result<Name> {
        Name::slug(&self.name, 64).map_or_else(|| self.name.parse(), Ok)
    }

    /// Whether a teammate of ours called `name` is on its roster.
    pub fn has_guest(&self, name: &Name) -> Result<bool> {
        Ok(self
            .live_roster()?
            .is_some_and(|roster| roster.member(name).is_some_and(Member::is_guest)))
    }

    /// Whether it is more than the lone lead that every session of Claude Code has.
    pub fn has_teammates(&self) -> Result<bool> {
        Ok(self.live_roster()?.is_some_and(|roster| roster.members.len() > 1))
    }

    /// Whether its lead watches its inbox, as it does once it has spawned a teammate itself.
    pub fn lead_reads_mail(&self) -> Result<bool> {
        let own =
            |roster: Roster| roster.members.iter().filter(|it| it.paneteam_pid.is_none()).count();
        Ok(self.live_roster()?.map_or(0, own) > 1)
    }

    /// The directory of its roster and inboxes.
    pub(crate) fn directory(&self) -> PathBuf {
        self.home.join("teams").join(&self.name)
    }

    /// The directory of its tasks, which is not there until the first task is.
    pub(crate) fn task_directory(&self) -> PathBuf {
        self.home.join("tasks").join(&self.name)
    }
}
