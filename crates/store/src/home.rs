//! The state directory, which holds any number of teams.

use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use paneteam_model::{Error, Name, Result};

use crate::io::{if_present, names_in, private_dir};
use crate::{Layout, io_error};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Home(PathBuf);

impl Home {
    pub const VARIABLE: &str = "PANETEAM_HOME";

    pub fn at(path: &Path) -> Result<Self> {
        std::path::absolute(path).map(Self).map_err(io_error("find", path))
    }

    /// `$PANETEAM_HOME`, or `paneteam` in the XDG state directory.
    pub fn from_env() -> Result<Self> {
        if let Some(path) = std::env::var_os(Self::VARIABLE).filter(|path| !path.is_empty()) {
            return Self::at(path.as_ref());
        }
        let state = etcetera::base_strategy::Xdg::new().ok().and_then(|xdg| xdg.state_dir());
        let state = state.ok_or_else(|| {
            Error::failed("there is no home directory", "set HOME or PANETEAM_HOME")
        })?;
        Self::at(&state.join("paneteam"))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    pub fn team(&self, name: &Name) -> Layout {
        Layout::new(self.clone(), name.clone())
    }

    pub fn teams(&self) -> Result<Vec<Name>> {
        let mut names: Vec<_> =
            names_in(&self.0.join("teams"))?.iter().filter_map(|name| name.parse().ok()).collect();
        names.sort();
        Ok(names)
    }

    /// A short private directory for sockets, whose paths are limited to about 100 bytes.
    pub fn sockets() -> Result<PathBuf> {
        let user = nix::unistd::getuid();
        let runtime = std::env::var_os("XDG_RUNTIME_DIR").map(PathBuf::from);
        let base = runtime
            .filter(|dir| dir.as_os_str().len() <= 48 && dir.is_dir())
            .unwrap_or_else(|| "/tmp".into());
        let dir = base.join(format!("paneteam-{user}"));
        private_dir(&dir)?;
        let found = fs::symlink_metadata(&dir).map_err(io_error("check", &dir))?;
        if !found.is_dir() || found.uid() != user.as_raw() || found.mode() & 0o077 != 0 {
            let hint = "remove it, or set XDG_RUNTIME_DIR to a private directory";
            return Err(Error::failed(
                format!("{} is not private to this user", dir.display()),
                hint,
            ));
        }
        Ok(dir)
    }

    fn host_entry(&self, pid: u32) -> PathBuf {
        self.0.join("hosts").join(pid.to_string())
    }

    /// Records whose host `pid` is, so that a command can find the member whose tree it runs in.
    pub fn register_host(&self, pid: u32, team: &Name, member: &Name) -> Result<()> {
        private_dir(&self.0.join("hosts"))?;
        let path = self.host_entry(pid);
        fs::write(&path, format!("{team} {member}")).map_err(io_error("write", &path))
    }

    pub fn unregister_host(&self, pid: u32) -> Result<()> {
        let path = self.host_entry(pid);
        if_present(fs::remove_file(&path)).map(drop).map_err(io_error("remove", &path))
    }

    /// The team and member last registered for `pid`. Ids are reused, so this is only a lead to check.
    pub fn registered_host(&self, pid: u32) -> Option<(Name, Name)> {
        let entry = fs::read_to_string(self.host_entry(pid)).ok()?;
        let (team, member) = entry.split_once(' ')?;
        Some((team.parse().ok()?, member.parse().ok()?))
    }
}
