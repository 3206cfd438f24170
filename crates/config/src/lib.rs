//! Reads the files people write: their own config, team files, roles and Claude Code's settings.
//!
//! The person's own files, and a team file that they name, are believed. What a repository's
//! files ask to run or to allow is left out until the person has trusted it.

mod claude;
mod config;
mod document;
mod places;
mod roles;
mod source;
mod team_file;
pub mod trust;

pub use config::{Config, Variant};
pub use places::Places;
pub use team_file::TeamFile;

/// The conventional name of a team file.
pub const TEAM_FILE: &str = "paneteam.toml";

#[cfg(test)]
mod tests;
