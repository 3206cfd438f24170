//! Writing to a pane's terminal from outside: output that the pane shows, never input to it.

use std::fs::OpenOptions;
use std::io::Write;
use std::path::Path;

use crate::{Error, Result};

/// Writes `escapes` to the terminal device `tty`.
pub(crate) fn write(tty: &Path, escapes: &str) -> Result<()> {
    let written = OpenOptions::new()
        .write(true)
        .open(tty)
        .and_then(|mut tty| tty.write_all(escapes.as_bytes()));
    written.map_err(|error| {
        Error::new(
            format!("cannot write to the terminal {}: {error}", tty.display()),
            "check that the lead's pane is still open",
        )
    })
}
