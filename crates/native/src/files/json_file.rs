//! Reading and changing a JSON file that Claude Code's processes share.

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, thread};

use paneteam_model::{Error, Result};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The age at which a lock is taken to have been left by a process that died.
const STALE: Duration = Duration::from_secs(10);
const PAUSE: Duration = Duration::from_millis(10);

/// Reads of a file that does not parse, before it counts as damaged rather than half written.
const READS: u32 = 20;

/// Claude Code's lock on a file: a directory beside it.
struct Lock(PathBuf);

impl Lock {
    fn take(file: &Path) -> io::Result<Self> {
        let path = file.with_added_extension("lock");
        let deadline = Instant::now() + 2 * STALE;
        loop {
            match fs::create_dir(&path) {
                Ok(()) => return Ok(Self(path)),
                Err(error)
                    if error.kind() == ErrorKind::AlreadyExists && Instant::now() < deadline => {}
                Err(error) => return Err(error),
            }
            let touched = fs::metadata(&path).and_then(|lock| lock.modified());
            if touched.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > STALE)) {
                let _ = fs::remove_dir(&path);
            }
            thread::sleep(PAUSE);
        }
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = fs::remove_dir(&self.0);
    }
}

pub(super) fn failed(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::failed(
        format!("cannot use Claude Code's {}: {cause}", path.display()),
        "check that file; this version of Claude Code may keep its teams in another form",
    )
}

/// The file's contents, or `None` if it is not there. Claude Code rewrites some files in place, so
/// one that does not parse is read again.
pub(super) fn read<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let mut reads = 0;
    loop {
        let bytes = match fs::read(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            bytes => bytes.map_err(|error| failed(path, error))?,
        };
        reads += 1;
        match serde_json::from_slice(&bytes) {
            Err(error) if !error.is_data() && reads < READS => thread::sleep(PAUSE),
            parsed => return parsed.map_err(|error| failed(path, error)),
        }
    }
}

/// Under the file's lock, replaces it with what `change` makes of its contents. With `None` from
/// `change`, a damaged file or a directory that has gone, nothing is written.
pub(super) fn edit<T: DeserializeOwned + Serialize>(
    path: &Path,
    change: impl FnOnce(Option<T>) -> Result<Option<T>>,
) -> Result<()> {
    let _lock = match Lock::take(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return change(None).map(drop),
        lock => lock.map_err(|error| failed(path, error))?,
    };
    match change(read(path)?)? {
        Some(contents) => replace(path, &contents).map_err(|error| failed(path, error)),
        None => Ok(()),
    }
}

fn replace(path: &Path, contents: &impl Serialize) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
    file.write_all(&serde_json::to_vec_pretty(contents)?)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}
