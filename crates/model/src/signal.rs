//! What an agent tells its host. Adapters report these facts and decide nothing.

use std::ops::AddAssign;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::PermissionMode;

/// A change in an agent. Repeating one is harmless.
#[derive(Debug, Clone, PartialEq)]
pub enum Signal {
    /// It has started, has the team's tools and can take mail.
    Ready,
    /// The id under which its conversation can be resumed.
    Session(String),
    /// The person gave it a prompt.
    Prompted,
    /// A turn is running: it began, or went on after a dialog.
    Working,
    /// It is about to call a tool that is not the team's, so another model request will follow.
    Acting,
    /// A dialog needs the person. `Working`, `Ready` or the end of the turn lifts this.
    Blocked(String),
    /// The turn ended normally. With `background`, a job it started is still running.
    TurnEnded { last_words: String, background: bool },
    /// The turn was cut short by Esc, a refused permission or an interrupt.
    Interrupted,
    /// The turn ended in a rate limit.
    Limited(String),
    /// The turn ended in any other error.
    Failed(String),
    /// Its conversation was compacted or cleared.
    Forgot,
    /// The running total of one conversation, from the agent's own records.
    Used { session: String, total: Usage },
    /// Its current permission mode.
    Mode(PermissionMode),
}

/// Something an agent is about to do, put to the guard first.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Action {
    /// A tool that only looks.
    Read,
    /// A change to these files, by absolute path.
    Edit(Vec<PathBuf>),
    /// A shell command line.
    Shell(String),
    /// Any other tool, by name.
    Other(String),
}

/// Tokens spent, and money where the agent reports it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Usage {
    /// Input that was not read from the cache.
    pub input_tokens: u64,
    pub cached_tokens: u64,
    pub output_tokens: u64,
    pub cost_usd: Option<f64>,
}

impl Usage {
    /// What counts against a budget. Cache reads do not: they repeat input already counted.
    pub fn tokens(&self) -> u64 {
        self.input_tokens.saturating_add(self.output_tokens)
    }

    /// The growth from an `earlier` total to this one.
    pub fn since(&self, earlier: &Self) -> Self {
        Self {
            input_tokens: self.input_tokens.saturating_sub(earlier.input_tokens),
            cached_tokens: self.cached_tokens.saturating_sub(earlier.cached_tokens),
            output_tokens: self.output_tokens.saturating_sub(earlier.output_tokens),
            cost_usd: self.cost_usd.map(|cost| (cost - earlier.cost_usd.unwrap_or(0.0)).max(0.0)),
        }
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, more: Self) {
        self.input_tokens = self.input_tokens.saturating_add(more.input_tokens);
        self.cached_tokens = self.cached_tokens.saturating_add(more.cached_tokens);
        self.output_tokens = self.output_tokens.saturating_add(more.output_tokens);
        if let Some(cost) = more.cost_usd {
            *self.cost_usd.get_or_insert(0.0) += cost;
        }
    }
}
