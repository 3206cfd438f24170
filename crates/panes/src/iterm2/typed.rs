//! The line that starts a host in a new iTerm2 pane. `it2` can only type it into the pane's shell.

use std::ffi::OsString;

use crate::{Error, Result};

/// A macOS terminal silently cuts a line that is typed ahead of the prompt at 1,024 bytes.
const LONGEST: usize = 1000;

/// A line that means the same to bash, zsh, fish and nushell.
///
/// Ctrl-U drops keys that the person typed as the pane opened. The spaces are for a start-up file
/// that reads a key, and keep the line out of most histories.
pub(super) fn exec_line(argv: &[OsString]) -> Result<String> {
    let refuse = |cause: String| {
        Error::new(cause, "keep paneteam and $PANETEAM_HOME at short, plain paths, or use tmux")
    };
    let mut line = String::from("\x15  exec");
    for word in argv {
        // The shells agree on single quotes only while none of these is inside.
        let quotable =
            |word: &&str| !word.contains(|c: char| c == '\'' || c == '\\' || c.is_control());
        let word = word.to_str().filter(quotable).ok_or_else(|| {
            refuse(format!("{word:?} cannot be typed safely into an iTerm2 pane's shell"))
        })?;
        line.push_str(&format!(" '{word}'"));
    }
    if line.len() > LONGEST {
        return Err(refuse(format!(
            "the command for an iTerm2 pane is longer than {LONGEST} bytes"
        )));
    }
    Ok(line)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(program: &str) -> Result<String> {
        exec_line(&[program.into(), "host".into()])
    }

    #[test]
    fn every_word_is_quoted() {
        assert_eq!(line("/my apps/$x;é").unwrap(), "\x15  exec '/my apps/$x;é' 'host'");
    }

    #[test]
    fn a_word_that_shells_would_read_differently_is_refused() {
        for program in ["/o'brien/paneteam", r"/a\b", "/a\nb"] {
            assert!(
                line(program).unwrap_err().to_string().contains("cannot be typed"),
                "{program}"
            );
        }
    }

    #[test]
    fn a_line_that_macos_would_cut_is_refused() {
        assert!(line(&"x".repeat(1010)).unwrap_err().to_string().contains("longer than"));
    }
}
