//! iTerm2's own escapes for a pane's colour, badge and notifications.
//!
//! `it2` could only colour a pane by changing the person's shared profile.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::Label;
use crate::label::one_line;

/// Takes away the colour and the badge that [`dress`] gave.
pub(super) const UNDRESS: &str = "\x1b]6;1;bg;*;default\x07\x1b]1337;SetBadgeFormat=\x07";

/// The escapes that give the pane they are printed in its member's colour, badge and title.
pub fn dress(label: &Label) -> String {
    let mut escapes = String::new();
    for (channel, level) in ["red", "green", "blue"].into_iter().zip(label.rgb()) {
        escapes.push_str(&format!("\x1b]6;1;bg;{channel};brightness;{level}\x07"));
    }
    let (name, state) = (one_line(&label.name), one_line(&label.state));
    // iTerm2 evaluates `\(...)` in a badge.
    let badge = STANDARD.encode(format!("{name}\n{state}").replace('\\', ""));
    let task =
        label.task.as_deref().map(|task| format!(" · {}", one_line(task))).unwrap_or_default();
    escapes + &format!("\x1b]1337;SetBadgeFormat={badge}\x07\x1b]0;{name} {state}{task}\x07")
}

/// A desktop notification and a bell. The prefix keeps the text from being read as a subcommand.
pub(super) fn notification(text: &str) -> String {
    format!("\x1b]9;paneteam: {}\x07\x07", one_line(text))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn label(task: &str) -> Label {
        let (name, colour, state) = ("ada".into(), "#010203".into(), "idle".into());
        Label { name, colour, state, task: Some(task.into()) }
    }

    #[test]
    fn a_pane_is_dressed_in_colour_badge_and_title() {
        assert_eq!(
            dress(&label("#1 Email")),
            "\x1b]6;1;bg;red;brightness;1\x07\x1b]6;1;bg;green;brightness;2\x07\
             \x1b]6;1;bg;blue;brightness;3\x07\x1b]1337;SetBadgeFormat=YWRhCmlkbGU=\x07\
             \x1b]0;ada idle · #1 Email\x07"
        );
    }

    #[test]
    fn text_cannot_end_its_escape_or_start_another() {
        assert!(dress(&label("a\x07\x1b[2J\u{9c}b")).ends_with("idle · a  [2J b\x07"));
        assert_eq!(notification("4;1\x1b\\"), "\x1b]9;paneteam: 4;1 \\\x07\x07");
    }
}
