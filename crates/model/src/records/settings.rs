//! What was read from people's files when the team started. It holds for the whole run.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Error, HookEvent, Kind, PermissionMode, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Settings {
    /// The agent of a teammate that names none, when the person leads.
    pub default_agent: Option<String>,
    /// The person's own agent names, and the kind of each. Their programs and environments are
    /// never stored.
    pub variants: BTreeMap<String, Kind>,
    /// Agents that the lead may spawn unasked, beside its own.
    pub allowed_agents: Vec<String>,
    /// Commands that the person wrote, which an agent may therefore put on a task unasked.
    pub allowed_commands: Vec<String>,
    /// The text of the constraints file.
    pub constraints: Option<String>,
    pub roles: Vec<Role>,
    pub hooks: Vec<Hook>,
    /// One writer a file, in a shared directory.
    pub file_ownership: bool,
    pub worktrees: Worktrees,
    /// The time limit of a `verify` command or build gate.
    pub gate_seconds: u64,
    /// The first wait after a rate limit.
    pub retry_seconds: u64,
    /// How long a member may work with no sign of progress before it is flagged.
    pub stall_seconds: u64,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            default_agent: None,
            variants: BTreeMap::new(),
            allowed_agents: Vec::new(),
            allowed_commands: Vec::new(),
            constraints: None,
            roles: Vec::new(),
            hooks: Vec::new(),
            file_ownership: true,
            worktrees: Worktrees::default(),
            gate_seconds: 600,
            retry_seconds: 15,
            stall_seconds: 1800,
        }
    }
}

impl Settings {
    /// [`Self::stall_seconds`], short enough to add to any instant.
    pub fn stall_after(&self) -> std::time::Duration {
        std::time::Duration::from_secs(self.stall_seconds.min(u32::MAX.into()))
    }

    pub fn has_hook(&self, event: HookEvent) -> bool {
        self.hooks.iter().any(|hook| hook.event == event)
    }

    pub fn role(&self, name: &str) -> Option<&Role> {
        let by_name = self.roles.iter().find(|role| role.name.eq_ignore_ascii_case(name));
        // Taken for a mere label, the name of its file would drop the role's limits.
        by_name.or_else(|| self.roles.iter().find(|role| role.stem.eq_ignore_ascii_case(name)))
    }

    /// The role file for a new teammate, or `None` for a mere label, which has every tool.
    pub fn usable_role(&self, name: &str) -> Result<Option<&Role>> {
        let is_one_slip_away = |role: &&Role| {
            strsim::damerau_levenshtein(&name.to_lowercase(), &role.name.to_lowercase()) == 1
        };
        match (self.role(name), self.roles.iter().find(is_one_slip_away)) {
            (Some(Role { name, problem: Some(problem), .. }), _) => Err(Error::refused(
                format!("the role {name} cannot be used: {problem}"),
                "mend its file and start again",
            )),
            (None, Some(near)) => Err(Error::not_found(
                format!("there is no role called {name}"),
                format!("did you mean `{}`? A mere label must be less like it", near.name),
            )),
            (found, _) => Ok(found),
        }
    }
}

/// A role file from `.claude/agents`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Role {
    pub name: String,
    /// Its file's name, without the extension.
    pub stem: String,
    pub description: String,
    pub prompt: String,
    pub model: Option<String>,
    pub effort: Option<String>,
    pub permission_mode: Option<PermissionMode>,
    pub tools: ToolLimits,
    pub colour: Option<String>,
    pub worktree: bool,
    /// Why the file cannot be used. Spawning with such a role is refused, since going on without
    /// the file would drop its tool limits.
    pub problem: Option<String>,
}

/// The tools a role may use, by Claude Code's names. The team's tools are always kept.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ToolLimits {
    /// `None` allows every tool; an empty list allows none.
    pub allow: Option<Vec<String>>,
    pub deny: Vec<String>,
}

/// One of Claude Code's team hooks.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Hook {
    pub event: HookEvent,
    pub command: String,
    /// With arguments the command is a program; without, a shell line.
    pub args: Option<Vec<String>>,
    pub timeout_seconds: u64,
}

/// How a teammate's worktree is prepared and its work checked.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Worktrees {
    /// Ignored files to copy from the checkout.
    pub copy: Vec<String>,
    /// Runs once in each new worktree.
    pub setup: Option<String>,
    /// Must pass before the integration branch advances.
    pub gate: Option<String>,
}
