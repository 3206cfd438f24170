//! A file that a person wrote, as clean text, and errors that point into it.

use std::fmt::Display;
use std::fs::File;
use std::io::{ErrorKind as IoKind, Read};
use std::path::{Path, PathBuf};

use paneteam_model::{Error, ErrorKind, Result, text};

#[derive(Debug, Clone)]
pub(crate) struct Source {
    pub path: PathBuf,
    /// With no byte-order mark, and `\n` at the end of each line.
    pub text: String,
}

impl Source {
    /// Reads a file of at most `limit` bytes.
    pub fn read(path: &Path, limit: usize) -> Result<Self> {
        let mut bytes = Vec::new();
        let read =
            File::open(path).and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes));
        read.map_err(|error| {
            let kind = if error.kind() == IoKind::NotFound {
                ErrorKind::NotFound
            } else {
                ErrorKind::Failed
            };
            let message = format!("cannot read {}: {error}", path.display());
            Error::new(kind, message, "check the path, and that it is a file you may read")
        })?;
        if bytes.len() > limit {
            let message = format!("{} is larger than the limit of {limit} bytes", path.display());
            return Err(Error::refused(
                message,
                "move long text to another file, and mention its path",
            ));
        }
        let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
        let source =
            Self { path: path.to_owned(), text: text.replace("\r\n", "\n").replace('\r', "\n") };
        if malformed {
            let at = source.text.find(char::REPLACEMENT_CHARACTER).unwrap_or_default();
            return Err(source.error(at, "this line is not UTF-8", "save the file as UTF-8"));
        }
        Ok(source)
    }

    /// Reads a file that nobody named, if it is there. A pipe or device in its place is not opened.
    pub fn find(path: &Path, limit: usize) -> Result<Option<Self>> {
        path.is_file().then(|| Self::read(path, limit)).transpose()
    }

    /// The number of the line that holds byte `at`.
    pub fn line(&self, at: usize) -> usize {
        1 + self.text.bytes().take(at).filter(|byte| *byte == b'\n').count()
    }

    /// A mistake at byte `at`.
    pub fn error(&self, at: usize, message: impl Display, hint: impl Into<String>) -> Error {
        self.error_on_line(self.line(at), message, hint)
    }

    pub fn error_on_line(
        &self,
        line: usize,
        message: impl Display,
        hint: impl Into<String>,
    ) -> Error {
        let message = format!("{}:{line}: {message}", self.path.display());
        Error::usage(text::printable(&text::clip(&message, 2000)), text::printable(&hint.into()))
    }

    /// Gives the place of byte `at` to an error from elsewhere.
    pub fn locate(&self, at: usize, error: Error) -> Error {
        self.error(at, error.message, error.hint)
    }
}

/// The hint for a word that is none of `choices`: the one it most likely stands for, else all.
pub(crate) fn suggest(typed: &str, what: &str, choices: &[&str]) -> String {
    match text::nearest(typed, choices.iter().copied()) {
        Some(near) => format!("did you mean `{near}`?"),
        None if choices.is_empty() => format!("there are no {what}"),
        None => format!("the {what} are: {}", text::clip(&text::list(choices), 600)),
    }
}
