//! The wording that this crate's errors share.

use std::io;
use std::path::{Path, PathBuf};

use paneteam_model::{Error, text};

const MOST_FILES_NAMED: usize = 20;

/// For `map_err`: says what could not be done to which file.
pub(crate) fn cannot(verb: &str, path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |cause| {
        Error::failed(
            format!("cannot {verb} {}: {cause}", path.display()),
            "check its permissions and the disk's free space",
        )
    }
}

/// Treats a file that is already gone as removed.
pub(crate) fn removed(path: &Path, outcome: io::Result<()>) -> Result<(), Error> {
    match outcome {
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(cannot("remove", path)(cause)),
        _ => Ok(()),
    }
}

/// Names files in a sentence, and counts those past the first few.
pub(crate) fn listing(files: &[PathBuf]) -> String {
    text::list_some(files.iter().map(|file| file.display()), MOST_FILES_NAMED)
}
