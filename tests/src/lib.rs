//! The kit behind paneteam's end-to-end tests and benchmarks.
//!
//! Everything is real (the `paneteam` binary, tmux, the agent CLIs) except the model, which
//! follows a script. A test makes one [`Sandbox`] and reaches the rest from it:
//!
//! ```no_run
//! use paneteam_tests::{Sandbox, json, team_tool, text};
//!
//! let sandbox = Sandbox::new();
//! let report = team_tool("SendMessage", json!({"to": "lead", "message": "pong"}));
//! sandbox.model.script("alice", [report, text("Sent.")]);
//!
//! sandbox.start_team("tmux");
//! sandbox.cli(&["spawn", "alice", "--agent", "claude"]).ok();
//! sandbox.cli(&["send", "alice", "ping"]).ok();
//!
//! sandbox.model.hears("alice", "ping");
//! sandbox.pane_of("alice").wait_for("Sent.");
//! assert_eq!(sandbox.cli(&["inbox"]).json()["text"], "pong");
//! ```
//!
//! The kit panics rather than return errors. Every wait has a deadline, and a sandbox that is
//! dropped by a panic prints its panes, the team's events and the model's conversations.

mod agent_homes;
mod claims;
mod command;
mod iterm2;
mod mcp;
mod model;
mod network;
pub mod processes;
mod sandbox;
mod six_tasks;
mod team;
mod tmux;
mod wait;

pub use claims::{assert_has, assert_keys};
pub use command::{Cmd, Output, Running};
pub use iterm2::Iterm2;
pub use mcp::{Mcp, ONE_TOOL_SERVER};
pub use model::reply::{
    Gate, Part, Reply, bash, busy_until, computed, http_error, team_tool, text, tool, write_file,
};
pub use model::request::{Request, SIDE, UNKNOWN, estimate_tokens, tag};
pub use model::{LEAD, Model};
pub use sandbox::{Sandbox, paneteam_binary, tools_dir};
pub use serde_json::{Value, json};
pub use six_tasks::{SixTaskRun, SixTasks};
pub use tmux::{Pane, Size, Tmux};
pub use wait::{patience, wait_for, wait_until};
