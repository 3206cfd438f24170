//! A file lock that remembers whether its last holder was killed.

use std::fs::{self, File};
use std::path::Path;

use paneteam_model::Error;

use crate::errors::cannot;

/// Held until dropped. The file is one byte long while it is held, so a killed holder leaves that byte behind.
pub(crate) struct Lock {
    pub file: File,
    pub last_holder_was_killed: bool,
}

impl Lock {
    /// Waits for the lock.
    pub fn take(path: &Path) -> Result<Self, Error> {
        let take = || {
            fs::create_dir_all(path.parent().unwrap_or(path))?;
            let file =
                File::options().read(true).write(true).create(true).truncate(false).open(path)?;
            file.lock()?;
            let last_holder_was_killed = file.metadata()?.len() > 0;
            file.set_len(1)?;
            Ok(Self { file, last_holder_was_killed })
        };
        take().map_err(cannot("lock", path))
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Neither failure does harm: the next holder tidies up for nothing, and closing the file unlocks it too.
        let _ = self.file.set_len(0);
        let _ = self.file.unlock();
    }
}
