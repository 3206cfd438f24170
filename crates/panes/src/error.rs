//! The one error of this crate: a cause, and what the person can do about it.

/// The result of anything done to panes.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a pane could not be used. It displays as the cause; [`Error::hint`] is the remedy.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause}")]
pub struct Error {
    cause: String,
    hint: String,
}

impl Error {
    /// An error with its remedy.
    pub fn new(cause: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { cause: cause.into(), hint: hint.into() }
    }

    /// A pane was asked for that has closed, or that was never the team's.
    pub fn no_such_pane(pane: &crate::PaneId) -> Self {
        Self::new(
            format!("the team has no open pane {pane}"),
            "see `paneteam status` for the members that are running",
        )
    }

    /// What the person can do about it.
    pub fn hint(&self) -> String {
        self.hint.clone()
    }
}

impl From<Error> for paneteam_model::Error {
    fn from(error: Error) -> Self {
        Self::failed(error.cause, error.hint)
    }
}
