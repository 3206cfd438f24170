//! What is remembered about one worktree between processes.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use paneteam_model::Error;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use crate::errors::cannot;

/// The default claims nothing, so a lost or damaged record leads to no removal and no rollback.
#[derive(Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Record {
    /// The directory is being made or removed, so it holds nobody's work.
    pub disposable: bool,
    /// The task whose work the worktree holds.
    pub task: Option<String>,
    /// Which time the task was started.
    pub attempt: String,
    /// That work includes what was set aside for the task, so completing it makes the task's branch needless.
    pub inherited: bool,
    /// A change of files that began and is not known to have ended.
    pub moving: Option<Move>,
    /// The ignored files that were copied in. They are never committed, even if they stop being ignored.
    pub copied: Vec<PathBuf>,
}

/// A merge of `target`, or a switch to it, in a worktree that was clean at `from`.
#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct Move {
    pub from: String,
    pub target: String,
}

impl Record {
    pub fn read(path: &Path) -> Result<Self, Error> {
        match fs::read(path) {
            Ok(bytes) => Ok(serde_json::from_slice(&bytes).unwrap_or_default()),
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(Self::default()),
            Err(cause) => Err(cannot("read", path)(cause)),
        }
    }

    /// Flushed with its directory: a stale `disposable` after a power cut would cost somebody their work.
    pub fn write(&self, path: &Path) -> Result<(), Error> {
        let write = || {
            let dir = path.parent().unwrap_or(path);
            let mut file = NamedTempFile::new_in(dir)?;
            file.write_all(&serde_json::to_vec_pretty(self)?)?;
            file.as_file().sync_all()?;
            file.persist(path)?;
            fs::File::open(dir)?.sync_all()
        };
        write().map_err(cannot("write", path))
    }
}
