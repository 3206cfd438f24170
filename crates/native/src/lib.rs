//! Claude Code's own agent teams, which it keeps under `~/.claude`.
//!
//! Such a team is copied into a team of ours, its mirror, where Claude Code's members have no
//! process. Every command and the dashboard then work on it unchanged. A [`View`] is a temporary,
//! read-only mirror. To join, a mirror is run with a teammate of ours in it, and a [`Bridge`] carries
//! that teammate's mail and tasks across.
//!
//! This crate alone knows Claude Code's files, and nothing else of paneteam writes there.

mod bridge;
mod files;
mod follower;
mod mirror;
mod neighbourhood;
mod view;

pub use bridge::Bridge;
pub use files::{NativeTeam, claude_home};
pub use mirror::found_mirror;
pub use neighbourhood::panes_beside;
pub use view::View;
