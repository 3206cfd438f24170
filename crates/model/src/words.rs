//! The closed vocabularies: modes, kinds and states, each with one spelling in and out.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// Case, `-` and `_` do not count when a word is read.
fn same_word(a: &str, b: &str) -> bool {
    let letters = |word| str::bytes(word).filter(|b| !b"-_ ".contains(b));
    letters(a).map(|b| b.to_ascii_lowercase()).eq(letters(b).map(|b| b.to_ascii_lowercase()))
}

macro_rules! words {
    ($(#[$meta:meta])* $type:ident, $what:literal {
        $($(#[$doc:meta])* $variant:ident = $word:literal $(| $alias:literal)*,)+
    }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(try_from = "String", into = "&'static str")]
        pub enum $type { $($(#[$doc])* $variant,)+ }

        impl $type {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            pub fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $word,)+ }
            }
        }

        impl FromStr for $type {
            type Err = Error;

            fn from_str(text: &str) -> Result<Self> {
                $(if same_word(text, $word) $(|| same_word(text, $alias))* {
                    return Ok(Self::$variant);
                })+
                Err(Error::usage(
                    format!("unknown {} {:?}", $what, crate::text::clip(text, 80)),
                    format!("use one of: {}", [$($word),+].join(", ")),
                ))
            }
        }

        impl TryFrom<String> for $type {
            type Error = String;

            fn try_from(text: String) -> Result<Self, String> {
                text.parse().map_err(|error: Error| format!("{error}: {}", error.hint))
            }
        }

        impl From<$type> for &'static str {
            fn from(word: $type) -> Self {
                word.as_str()
            }
        }

        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.as_str())
            }
        }
    };
}

words! {
    /// Where the members are shown.
    #[derive(Default)]
    Mode, "teammate mode" {
        #[default]
        Auto = "auto",
        Tmux = "tmux",
        Iterm2 = "iterm2",
        InProcess = "in-process",
        Headless = "headless",
    }
}

words! {
    /// What a member runs.
    Kind, "agent" {
        Claude = "claude",
        Codex = "codex",
        Opencode = "opencode",
        /// Runs each task's `run` command.
        Shell = "shell",
        /// Any program, which pulls its mail and tasks with the CLI.
        Command = "command",
        /// Like `Command`, with no process of ours.
        External = "external",
    }
}

impl Kind {
    /// The kinds driven by a model, in the order in which the default is chosen.
    pub const MODELS: [Self; 3] = [Self::Claude, Self::Codex, Self::Opencode];

    pub fn is_model(self) -> bool {
        Self::MODELS.contains(&self)
    }

    /// It fetches its own mail and tasks; nothing is delivered or dispatched to it.
    pub fn pulls(self) -> bool {
        matches!(self, Self::Command | Self::External)
    }
}

words! {
    /// Claude Code's permission modes, strictest first. Other agents map onto them.
    PermissionMode, "permission mode" {
        Plan = "plan",
        DontAsk = "dontAsk",
        Manual = "manual" | "default",
        AcceptEdits = "acceptEdits",
        Auto = "auto",
        Bypass = "bypassPermissions" | "bypass",
    }
}

words! {
    /// What a member is doing.
    #[derive(Default)]
    State, "state" {
        #[default]
        Starting = "starting",
        Working = "working",
        Idle = "idle",
        /// On a peer, a plan, a file or a background job.
        Waiting = "waiting",
        /// By the person, or by the budget.
        Paused = "paused",
        /// Needs the person.
        Blocked = "blocked",
        /// Rate limited; it will be retried.
        Limited = "limited",
        /// Its turn ended in an error.
        Failed = "failed",
        Stopped = "stopped",
        Dead = "dead",
    }
}

impl State {
    pub fn is_gone(self) -> bool {
        matches!(self, Self::Stopped | Self::Dead)
    }

    /// Between turns, and free to be woken.
    pub fn is_resting(self) -> bool {
        matches!(self, Self::Idle | Self::Waiting)
    }
}

words! {
    /// Where a task stands.
    TaskStatus, "task status" {
        Pending = "pending",
        InProgress = "in_progress",
        Completed = "completed",
        Failed = "failed",
    }
}

words! {
    /// What an entry of the approval queue asks for.
    ApprovalKind, "kind of approval" {
        Permission = "permission",
        Question = "question",
        Plan = "plan",
        Command = "command",
        Spawn = "spawn",
    }
}

words! {
    /// When one of Claude Code's team hooks runs.
    HookEvent, "hook event" {
        TeammateIdle = "TeammateIdle",
        TaskCreated = "TaskCreated",
        TaskCompleted = "TaskCompleted",
    }
}

words! {
    /// What a line of the event log records.
    EventKind, "event" {
        TeamStarted = "team_started",
        TeamStopped = "team_stopped",
        Spawned = "spawned",
        /// A member's state changed; the text is the new state.
        State = "state",
        Crashed = "crashed",
        Stalled = "stalled",
        /// A member's settings changed.
        Set = "set",
        Sent = "sent",
        Received = "received",
        TaskCreated = "task_created",
        TaskEdited = "task_edited",
        TaskStarted = "task_started",
        TaskCompleted = "task_completed",
        TaskFailed = "task_failed",
        TaskReleased = "task_released",
        TaskDeleted = "task_deleted",
        Finished = "finished",
        Stuck = "stuck",
        ApprovalAsked = "approval_asked",
        ApprovalClosed = "approval_closed",
        /// A gate refused something, or could not run.
        Gate = "gate",
        /// A member met a file that another holds.
        Conflict = "conflict",
        Usage = "usage",
        Budget = "budget",
        Damaged = "damaged",
    }
}
