//! The directories that settings are read from.

use std::path::{Path, PathBuf};

use etcetera::base_strategy::{BaseStrategy, Xdg};
use paneteam_model::{Error, Result};

/// Where one person's files are, seen from one project.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Places {
    pub home: PathBuf,
    /// Claude Code's own directory.
    pub claude_dir: PathBuf,
    /// The directory of paneteam's `config.toml`.
    pub config_dir: PathBuf,
    pub state_dir: PathBuf,
    pub project: PathBuf,
}

impl Places {
    /// Follows `CLAUDE_CONFIG_DIR` and the XDG variables, on macOS too.
    pub fn discover(project: &Path, state_dir: &Path) -> Result<Self> {
        let xdg = xdg()?;
        Ok(Self {
            claude_dir: Self::claude_dir()?,
            config_dir: xdg.config_dir().join("paneteam"),
            state_dir: state_dir.to_owned(),
            project: real(project),
            home: xdg.home_dir().to_owned(),
        })
    }

    /// Claude Code's own directory, by this process's environment.
    pub fn claude_dir() -> Result<PathBuf> {
        let chosen = std::env::var_os("CLAUDE_CONFIG_DIR").filter(|dir| !dir.is_empty());
        chosen.map_or_else(|| Ok(xdg()?.home_dir().join(".claude")), |dir| Ok(dir.into()))
    }

    /// The person's own settings file, which need not exist.
    pub fn config_file(&self) -> PathBuf {
        self.config_dir.join("config.toml")
    }

    /// The project and its parents up to the repository's root, nearest first.
    pub(crate) fn project_levels(&self) -> impl Iterator<Item = &Path> {
        let root = self.project.ancestors().position(|dir| dir.join(".git").exists());
        self.project.ancestors().take(root.unwrap_or(0) + 1)
    }

    /// The `.claude` directory in `dir`, unless it is the person's own, as it is in their home.
    pub(crate) fn claude_dir_in(&self, dir: &Path) -> Option<PathBuf> {
        Some(dir.join(".claude")).filter(|dir| real(dir) != real(&self.claude_dir))
    }
}

fn xdg() -> Result<Xdg> {
    Xdg::new().map_err(|_| Error::failed("cannot find your home directory", "set HOME"))
}

/// `path` with its links resolved, if it exists.
pub(crate) fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}
