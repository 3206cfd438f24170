//! The roster: who should be running, and how.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::is_default;
use crate::{Error, Kind, Mode, Name, PermissionMode, Result, text};

/// The version of the on-disk format that this build writes.
pub const FORMAT: u32 = 1;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Roster {
    pub version: u32,
    pub name: Name,
    /// The directory the team was started in.
    pub project: PathBuf,
    pub started: Timestamp,
    pub mode: Mode,
    pub phase: Phase,
    /// The team ends with its board, as under `paneteam run`.
    #[serde(default)]
    pub runs_to_end: bool,
    /// It is a copy of one of Claude Code's own teams, whose members are its external ones.
    #[serde(default, skip_serializing_if = "is_default")]
    pub mirrored: bool,
    /// The lead may coordinate but not edit.
    #[serde(default)]
    pub delegate: bool,
    /// The permission mode that the person gave for the team.
    pub permission_mode: Option<PermissionMode>,
    pub lead_pid: Option<u32>,
    /// Where the lead process takes requests.
    pub lead_socket: Option<PathBuf>,
    pub tmux_socket: Option<PathBuf>,
    /// The LABEL in `paneteam/LABEL/...`, the team's git branches, once it has had a member with a worktree.
    #[serde(default, skip_serializing_if = "is_default")]
    pub branch_label: Option<String>,
    /// The top of the checkout that holds the project, known from the same moment.
    #[serde(default, skip_serializing_if = "is_default")]
    pub checkout: Option<PathBuf>,
    pub members: Vec<Member>,
}

/// The git branch on which the work of isolated members converges.
pub fn integration_branch(label: &str) -> String {
    format!("paneteam/{label}/integration")
}

/// What the lead process was last doing. Whether it is alive is told by its lock.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Phase {
    /// Members and tasks are being added; no lead process has taken the team yet.
    Preparing,
    Running,
    Stopping,
    Stopped,
}

impl Roster {
    pub fn new(name: Name, project: PathBuf, started: Timestamp) -> Self {
        Self {
            version: FORMAT,
            name,
            project,
            started,
            mode: Mode::Auto,
            phase: Phase::Preparing,
            runs_to_end: false,
            mirrored: false,
            delegate: false,
            permission_mode: None,
            lead_pid: None,
            lead_socket: None,
            tmux_socket: None,
            branch_label: None,
            checkout: None,
            members: Vec::new(),
        }
    }

    pub fn find(&self, name: &Name) -> Option<&Member> {
        self.members.iter().find(|member| member.name == *name)
    }

    /// The member called `name`, or an error that lists who there is.
    pub fn member(&self, name: &Name) -> Result<&Member> {
        self.find(name).ok_or_else(|| {
            let names = || self.members.iter().map(|member| member.name.as_str());
            let hint = match text::nearest(name.as_str(), names()) {
                _ if self.members.is_empty() => "the team has no members yet; spawn one".into(),
                Some(near) => {
                    format!("did you mean {near}? The members are: {}", text::list(names()))
                }
                None => format!("the members are: {}", text::list(names())),
            };
            Error::not_found(format!("team {} has no member called {name}", self.name), hint)
        })
    }

    /// The lead agent. Without one, the person leads.
    pub fn lead(&self) -> Option<&Member> {
        self.members.iter().find(|member| member.name.is_lead())
    }

    pub fn teammates(&self) -> impl Iterator<Item = &Member> {
        self.members.iter().filter(|member| !member.name.is_lead())
    }

    /// The mailbox that holds mail for `name`. A person who leads shares the lead's.
    pub fn mailbox(&self, name: &Name) -> Name {
        if name.is_person() && self.lead().is_none() { Name::lead() } else { name.clone() }
    }

    /// Whether `name` is a member, and not only a copy of one that Claude Code runs.
    pub fn is_own(&self, name: &Name) -> bool {
        self.find(name).is_some_and(|member| !self.mirrored || member.kind != Kind::External)
    }

    /// Whether `name` is a member driven by a model.
    pub fn is_model(&self, name: &Name) -> bool {
        self.find(name).is_some_and(|member| member.kind.is_model())
    }
}

/// A member, with every default of its [`MemberSpec`] settled.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Member {
    pub name: Name,
    /// A kind, or one of the person's variants.
    pub agent: String,
    pub kind: Kind,
    pub cwd: PathBuf,
    pub colour: String,
    /// It should be running. A dead member stays wanted, so that `resume` brings it back.
    pub wanted: bool,
    /// It takes tasks that nobody owns.
    pub auto_claim: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub role: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub instructions: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub model: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub effort: Option<String>,
    /// `None` leaves it to the agent's own settings.
    #[serde(default, skip_serializing_if = "is_default")]
    pub permission_mode: Option<PermissionMode>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub worktree: bool,
    /// It works from plans.
    #[serde(default, skip_serializing_if = "is_default")]
    pub plans: bool,
    /// It is read-only until a plan of its is approved.
    #[serde(default, skip_serializing_if = "is_default")]
    pub needs_plan: bool,
    /// It was spawned in plan mode, so its permission mode is settled when its plan is approved.
    #[serde(default, skip_serializing_if = "is_default")]
    pub awaits_mode: bool,
    /// Arguments for the agent; for a `command` member, the whole command line.
    #[serde(default, skip_serializing_if = "is_default")]
    pub args: Vec<String>,
}

impl Member {
    pub(crate) fn has_role(&self, role: &str) -> bool {
        self.role.as_ref().is_some_and(|own| own.eq_ignore_ascii_case(role))
    }
}

/// A request for a member, from the CLI, a tool call or a team file.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct MemberSpec {
    pub name: Name,
    pub agent: Option<String>,
    #[serde(alias = "subagent_type")]
    pub role: Option<String>,
    /// Work to start now.
    pub prompt: Option<String>,
    /// Standing text for its brief, which starts no turn.
    pub instructions: Option<String>,
    pub model: Option<String>,
    pub effort: Option<String>,
    pub permission_mode: Option<PermissionMode>,
    pub cwd: Option<PathBuf>,
    #[serde(default)]
    pub worktree: bool,
    #[serde(default)]
    pub plan: bool,
    #[serde(default = "yes")]
    pub auto_claim: bool,
    #[serde(default)]
    pub args: Vec<String>,
}

fn yes() -> bool {
    true
}

impl MemberSpec {
    pub fn new(name: Name) -> Self {
        Self {
            name,
            agent: None,
            role: None,
            prompt: None,
            instructions: None,
            model: None,
            effort: None,
            permission_mode: None,
            cwd: None,
            worktree: false,
            plan: false,
            auto_claim: true,
            args: Vec::new(),
        }
    }
}
