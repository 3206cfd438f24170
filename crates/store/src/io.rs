//! File system errors, with the path and a remedy.

use std::fs::{DirBuilder, File};
use std::io::{self, ErrorKind};
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;

use paneteam_model::{Error, Result};

/// Describes a failure to `verb` the file at `path`.
pub fn io_error<'a>(verb: &'a str, path: &'a Path) -> impl FnOnce(io::Error) -> Error + 'a {
    // Each operation on a file comes through here, so it is where the crash tests strike.
    #[cfg(test)]
    crate::crash_tests::after(verb, path);
    move |error| {
        let hint = match error.kind() {
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded => {
                "free some space and try again; nothing is lost"
            }
            ErrorKind::ReadOnlyFilesystem | ErrorKind::PermissionDenied => {
                "make it writable, or set PANETEAM_HOME to a directory that is"
            }
            _ => "check that path and try again",
        };
        Error::failed(format!("cannot {verb} {}: {error}", path.display()), hint)
    }
}

/// Turns "not found" into `None`.
pub(crate) fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

pub(crate) fn private_dir(path: &Path) -> Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path).map_err(io_error("create", path))
}

/// Opens for reading and writing. Never truncating keeps watchers asleep.
pub(crate) fn open_or_create(path: &Path) -> io::Result<File> {
    File::options().read(true).write(true).create(true).truncate(false).open(path)
}

/// The names in a directory, which need not exist.
pub(crate) fn names_in(dir: &Path) -> Result<Vec<String>> {
    let entries = if_present(dir.read_dir()).map_err(io_error("list", dir))?.into_iter().flatten();
    let names = entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
    names.collect::<io::Result<_>>().map_err(io_error("list", dir))
}

pub(crate) fn flush(path: &Path) -> Result<()> {
    if_present(File::open(path).and_then(|file| file.sync_all()))
        .map(drop)
        .map_err(io_error("flush", path))
}
