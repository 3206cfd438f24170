//! Keys, in xterm's encoding or, for a program that asked for it, kitty's.

use alacritty_terminal::term::TermMode;
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

/// The bytes of a key press; none for a key that terminals do not report.
pub fn key(key: KeyEvent, mode: TermMode) -> Vec<u8> {
    let (code, held) = match key.code {
        KeyCode::BackTab => (KeyCode::Tab, key.modifiers | KeyModifiers::SHIFT),
        KeyCode::Char(c) if c.is_uppercase() => (key.code, key.modifiers | KeyModifiers::SHIFT),
        code => (code, key.modifiers),
    };
    let kitty =
        mode.intersects(TermMode::DISAMBIGUATE_ESC_CODES | TermMode::REPORT_ALL_KEYS_AS_ESC);
    let bytes = function_key(code, held, mode)
        .or_else(|| kitty.then(|| kitty_key(code, held)).flatten())
        .or_else(|| xterm_key(code, held));
    bytes.unwrap_or_default().into_bytes()
}

/// The number by which both encodings name the modifiers.
fn parameter(held: KeyModifiers) -> u8 {
    let bits = [KeyModifiers::SHIFT, KeyModifiers::ALT, KeyModifiers::CONTROL, KeyModifiers::SUPER];
    1 + bits.iter().rev().fold(0, |sum, bit| sum * 2 + u8::from(held.contains(*bit)))
}

/// Arrows, editing keys and F-keys, which are the same in both.
fn function_key(code: KeyCode, held: KeyModifiers, mode: TermMode) -> Option<String> {
    let (number, last) = match code {
        KeyCode::Up => (1, 'A'),
        KeyCode::Down => (1, 'B'),
        KeyCode::Right => (1, 'C'),
        KeyCode::Left => (1, 'D'),
        KeyCode::End => (1, 'F'),
        KeyCode::Home => (1, 'H'),
        KeyCode::Insert => (2, '~'),
        KeyCode::Delete => (3, '~'),
        KeyCode::PageUp => (5, '~'),
        KeyCode::PageDown => (6, '~'),
        KeyCode::F(n @ 1..=4) => (1, char::from(b'O' + n)),
        KeyCode::F(n @ 5..=12) => ([15, 17, 18, 19, 20, 21, 23, 24][usize::from(n - 5)], '~'),
        _ => return None,
    };
    Some(match (parameter(held), last) {
        (1, '~') => format!("\x1b[{number}~"),
        (1, 'A'..='H') if !mode.contains(TermMode::APP_CURSOR) => format!("\x1b[{last}"),
        (1, _) => format!("\x1bO{last}"),
        (held, _) => format!("\x1b[{number};{held}{last}"),
    })
}

/// The keys that kitty's encoding tells apart. The others stay as they are in xterm's.
fn kitty_key(code: KeyCode, held: KeyModifiers) -> Option<String> {
    let number: u32 = match code {
        KeyCode::Esc if held.is_empty() => return Some("\x1b[27u".into()),
        KeyCode::Esc => 27,
        KeyCode::Enter if !held.is_empty() => 13,
        KeyCode::Tab if !held.is_empty() => 9,
        KeyCode::Backspace if !held.is_empty() => 127,
        // These stand for Ctrl with `\`, `]`, `^` and `_` when our own terminal is a plain one.
        KeyCode::Char('4'..='7') if held == KeyModifiers::CONTROL => return None,
        KeyCode::Char(c) if !(held - KeyModifiers::SHIFT).is_empty() => {
            c.to_lowercase().next()?.into()
        }
        _ => return None,
    };
    Some(format!("\x1b[{number};{}u", parameter(held)))
}

fn xterm_key(code: KeyCode, held: KeyModifiers) -> Option<String> {
    let [shift, control] = [KeyModifiers::SHIFT, KeyModifiers::CONTROL].map(|m| held.contains(m));
    let character = match code {
        // There is no Shift+Enter here. Agents take Alt+Enter for a new line, and Enter would submit.
        KeyCode::Enter if shift => return Some("\x1b\r".into()),
        KeyCode::Enter => '\r',
        KeyCode::Tab if shift => return Some("\x1b[Z".into()),
        KeyCode::Tab => '\t',
        KeyCode::Backspace if control => '\x08',
        KeyCode::Backspace => '\x7f',
        KeyCode::Esc => '\x1b',
        KeyCode::Char(_) if held.contains(KeyModifiers::SUPER) => return None,
        KeyCode::Char(c) if control => control_character(c),
        KeyCode::Char(c) => c,
        _ => return None,
    };
    let alt = if held.contains(KeyModifiers::ALT) { "\x1b" } else { "" };
    Some(format!("{alt}{character}"))
}

fn control_character(c: char) -> char {
    match c {
        '@'..='_' | 'a'..='z' => char::from(c as u8 & 0x1f),
        '3'..='7' => char::from(c as u8 - b'3' + 0x1b),
        ' ' | '2' => '\0',
        '/' | '-' => '\x1f',
        _ => c,
    }
}
