//! Turns what the person did back into the bytes that a program expects, given the modes it set.

mod keys;
mod mouse;
#[cfg(test)]
mod tests;

use alacritty_terminal::term::TermMode;

pub use keys::key;
pub use mouse::mouse;

/// Pasted text. It loses its control characters, so it cannot end the paste and go on as keys.
pub fn paste(text: &str, mode: TermMode) -> Vec<u8> {
    let mut text = text.replace("\r\n", "\r").replace('\n', "\r");
    text.retain(|c| !c.is_control() || matches!(c, '\r' | '\t'));
    if mode.contains(TermMode::BRACKETED_PASTE) {
        text = format!("\x1b[200~{text}\x1b[201~");
    }
    text.into_bytes()
}

/// The report that a program has gained or lost the keyboard, if it asked for those.
pub fn focus(gained: bool, mode: TermMode) -> &'static [u8] {
    match (mode.contains(TermMode::FOCUS_IN_OUT), gained) {
        (false, _) => b"",
        (true, true) => b"\x1b[I",
        (true, false) => b"\x1b[O",
    }
}
