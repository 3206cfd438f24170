//! A team's `config.json`: who is in it, and our own entry there.

use std::path::{Path, PathBuf};

use paneteam_model::{Error, Name, Result, Timestamp};
use paneteam_process::tree;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{NativeTeam, json_file};

/// The field of a roster entry that marks it as ours, and holds the pid of the process behind it.
const JOINED_BY: &str = "paneteamPid";

/// The parts of the roster that we use.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Roster {
    /// The lead's process.
    pub lead_process: LeadProcess,
    /// The lead and its teammates.
    pub members: Vec<Member>,
}

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct LeadProcess {
    pub pid: u32,
    proc_start: Option<String>,
}

/// An entry of the roster.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Member {
    /// The name as Claude Code spells it.
    pub name: String,
    /// One of the eight colour names.
    pub color: Option<String>,
    /// Its working directory.
    pub cwd: PathBuf,
    /// Its pane, if it has one.
    pub tmux_pane_id: String,
    /// It is in the middle of a turn.
    pub is_active: bool,
    /// The paneteam process behind it, if it joined through us.
    pub paneteam_pid: Option<u32>,
}

impl Member {
    /// Whether a running paneteam is behind it.
    pub fn is_guest(&self) -> bool {
        self.paneteam_pid.and_then(tree::started).is_some()
    }

    /// Its name in our spelling. One that has none, or would pass for the person, is not mirrored.
    pub fn our_name(&self) -> Option<Name> {
        Name::slug(&self.name, 64).filter(|name| !name.is_person() && !name.is_runtime())
    }
}

impl Roster {
    /// The directory that the lead works in.
    pub fn project(&self) -> Option<&Path> {
        self.member(&Name::lead()).map(|lead| &*lead.cwd)
    }

    /// The entry for a name, whatever its case.
    pub fn member(&self, name: &Name) -> Option<&Member> {
        self.members.iter().find(|member| member.our_name().as_ref() == Some(name))
    }

    /// A lead that was killed leaves its roster behind, and its pid may since have been reused.
    fn lead_is_running(&self) -> bool {
        let LeadProcess { pid, proc_start } = &self.lead_process;
        let recorded = proc_start.as_ref().filter(|_| cfg!(target_os = "linux"));
        tree::started(*pid)
            .is_some_and(|started| recorded.is_none_or(|at| *at == started.to_string()))
    }
}

/// The place of our teammate in one of Claude Code's teams. Whatever we write there goes through
/// it, and so is written under that teammate's name.
#[derive(Debug, Clone)]
pub struct Seat {
    pub(super) team: NativeTeam,
    pub(super) name: Name,
    pub(super) colour: String,
}

impl NativeTeam {
    fn roster_path(&self) -> PathBuf {
        self.directory().join("config.json")
    }

    /// The roster, or `None` once the team has ended.
    pub(crate) fn live_roster(&self) -> Result<Option<Roster>> {
        Ok(json_file::read(&self.roster_path())?.filter(Roster::lead_is_running))
    }

    /// Adds a member to the roster. A name is free if nobody has it but a `join` that was killed.
    pub(crate) fn take_seat(
        &self,
        name: &Name,
        colour: &str,
        agent: &str,
        cwd: &Path,
    ) -> Result<Seat> {
        let entry = json!({
            "agentId": format!("{name}@{}", self.name),
            "name": name,
            "agentType": agent,
            "color": colour,
            "joinedAt": Timestamp::now().as_millisecond(),
            "tmuxPaneId": "",
            "subscriptions": [],
            "cwd": cwd.to_string_lossy(),
            "isActive": false,
            JOINED_BY: std::process::id(),
        });
        json_file::edit(&self.roster_path(), |mut roster: Option<Value>| {
            let members = roster.as_mut().and_then(members).ok_or_else(|| self.ended())?;
            members.retain(|member| !(is_named(member, name) && is_abandoned(member)));
            if members.iter().any(|member| is_named(member, name)) {
                let cause = format!("team {} already has a member called {name}", self.name);
                return Err(Error::refused(cause, "join under another name"));
            }
            members.push(entry);
            Ok(roster)
        })?;
        Ok(Seat { team: self.clone(), name: name.clone(), colour: colour.to_owned() })
    }

    pub(crate) fn ended(&self) -> Error {
        Error::not_found(format!("team {} has ended", self.name), "start Claude Code again")
    }
}

impl Seat {
    /// Records whether our teammate is in the middle of a turn.
    pub fn set_active(&self, active: bool) -> Result<()> {
        self.edit_own(|members, own| members[own]["isActive"] = active.into())
    }

    /// Takes our teammate off the roster.
    pub fn leave(&self) -> Result<()> {
        self.edit_own(|members, own| drop(members.remove(own)))
    }

    fn edit_own(&self, change: impl FnOnce(&mut Vec<Value>, usize)) -> Result<()> {
        let is_own = |member: &Value| {
            is_named(member, &self.name) && member[JOINED_BY] == std::process::id()
        };
        json_file::edit(&self.team.roster_path(), |roster: Option<Value>| {
            Ok(roster.and_then(|mut roster| {
                let members = members(&mut roster)?;
                let own = members.iter().position(is_own)?;
                change(members, own);
                Some(roster)
            }))
        })
    }
}

fn members(roster: &mut Value) -> Option<&mut Vec<Value>> {
    roster.get_mut("members")?.as_array_mut()
}

fn is_named(member: &Value, name: &Name) -> bool {
    member["name"].as_str().is_some_and(|its| its.eq_ignore_ascii_case(name.as_str()))
}

fn is_abandoned(member: &Value) -> bool {
    u32::deserialize(&member[JOINED_BY]).is_ok_and(|pid| tree::started(pid).is_none())
}
