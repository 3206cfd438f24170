//! Claude Code's own agent teams, which it keeps under `~/.claude`.
//!
//! This crate alone knows their files, and nothing else of paneteam writes there.

mod files;

pub use files::*;
