//! Tells the person's keys from a terminal's replies, and keeps Ctrl-Z from the agent.
//!
//! An agent that suspends itself would hang, because no shell is there to resume it. Parsers of
//! terminal output do not fit here: in input, Esc is also a key, and a paste is opaque.

use std::mem;

use super::TerminalEvent;

const ESC: u8 = 0x1b;
const CTRL_Z: u8 = 0x1a;
const PASTE_END: &[u8] = b"\x1b[201~";
/// Finishes a swallowed sequence whose start went out, as a "terminal is ready" report.
const HARMLESS: &[u8] = b"\x1b[0n";
const LONGEST_SEQUENCE: usize = 256;

// Modifier bits and key codes of the kitty and xterm encodings.
const CTRL: u32 = 4;
const LOCKS: u32 = 64 | 128;
const RELEASE: u32 = 3;
const MODIFIER_KEYS: std::ops::RangeInclusive<u32> = 57441..=57454;
const KEYPAD_ENTER: u32 = 57414;

#[derive(Clone, Copy, PartialEq)]
enum Input {
    Key,
    Enter,
    Suspend,
    /// A reply, a focus or mouse report, a key's release or a bare Esc.
    Other,
    /// Switches to reading a paste or a reply string, or back from one.
    Enters(Within),
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Within {
    #[default]
    Keys,
    Paste,
    ReplyString,
}

#[derive(Default)]
pub struct Keys {
    within: Within,
    /// A sequence that has not ended yet, and how much of it the agent already has.
    unfinished: Vec<u8>,
    passed: usize,
}

impl Keys {
    /// Appends to `to_agent` what it should get of `chunk`, and returns what the person did.
    pub fn scan(&mut self, chunk: &[u8], to_agent: &mut Vec<u8>) -> Vec<TerminalEvent> {
        let mut bytes = mem::take(&mut self.unfinished);
        bytes.extend(chunk);
        let mut rest = bytes.as_slice();
        let mut events = Vec::new();
        while let Some((length, input)) = self.next(rest) {
            let passed = self.passed.min(length);
            self.passed -= passed;
            match input {
                Input::Suspend if passed > 0 => to_agent.extend(&HARMLESS[passed..]),
                Input::Suspend => {}
                _ => to_agent.extend(&rest[passed..length]),
            }
            match input {
                Input::Key if events.last() != Some(&TerminalEvent::Typed) => {
                    events.push(TerminalEvent::Typed)
                }
                Input::Enter => events.push(TerminalEvent::Submitted),
                Input::Enters(within) => self.within = within,
                _ => {}
            }
            rest = &rest[length..];
        }
        // Esc and Alt-[ are whole keys and cannot wait. More than that may turn out to be Ctrl-Z.
        if self.within != Within::Keys || !matches!(rest, [ESC, b'[', _, ..]) {
            to_agent.extend(&rest[self.passed..]);
            self.passed = rest.len();
        }
        self.unfinished = rest.to_vec();
        events
    }

    /// Whether more bytes are expected at once. If none come, call [`Keys::give_up`].
    pub fn is_mid_sequence(&self) -> bool {
        match self.within {
            Within::Keys => !self.unfinished.is_empty(),
            Within::Paste => false,
            Within::ReplyString => true,
        }
    }

    /// Passes on a sequence that never ended, so that what follows is read afresh.
    pub fn give_up(&mut self, to_agent: &mut Vec<u8>) {
        to_agent.extend(&self.unfinished[self.passed..]);
        *self = Self::default();
    }

    /// The length and meaning of the input that `bytes` starts with; `None` if it is unfinished.
    fn next(&self, bytes: &[u8]) -> Option<(usize, Input)> {
        let back = Input::Enters(Within::Keys);
        Some(match (self.within, bytes) {
            (_, [] | [ESC]) => return None,
            (Within::Paste, _) if bytes.starts_with(PASTE_END) => (PASTE_END.len(), back),
            (Within::Paste, _) if PASTE_END.starts_with(bytes) => return None,
            (Within::Paste, [_, rest @ ..]) => {
                (1 + memchr::memchr(ESC, rest).unwrap_or(rest.len()), Input::Key)
            }
            (Within::ReplyString, [0x07, ..]) => (1, back),
            (Within::ReplyString, [ESC, b'\\', ..]) => (2, back),
            (Within::ReplyString, [..0x20, ..]) => (0, back),
            (Within::ReplyString, _) => (1, Input::Other),
            (_, [ESC, b'[', body @ ..]) => {
                control_sequence(body).map(|(length, input)| (2 + length, input))?
            }
            (_, [ESC, b']' | b'P' | b'_' | b'O']) => return None,
            (_, [ESC, b']' | b'P', b'0'..=b'9' | b'>' | b'!', ..] | [ESC, b'_', b'G', ..]) => {
                (2, Input::Enters(Within::ReplyString))
            }
            (_, [ESC, b'O', b'M', ..]) => (3, Input::Enter),
            (_, [ESC, ESC | CTRL_Z, ..]) => (1, Input::Other),
            (_, [ESC, _, ..]) => (2, Input::Key),
            (_, [CTRL_Z, ..]) => (1, Input::Suspend),
            (_, [b'\r', ..]) => (1, Input::Enter),
            _ => (1, Input::Key),
        })
    }
}

/// Reads what follows `ESC [`.
fn control_sequence(body: &[u8]) -> Option<(usize, Input)> {
    let end =
        body.iter().take(LONGEST_SEQUENCE).take_while(|byte| (0x20..0x40).contains(*byte)).count();
    let input = match (&body[..end], *body.get(end)?) {
        (_, ..0x40 | 0x7f..) => return Some((end, Input::Key)),
        // The oldest mouse encoding puts three raw bytes after the sequence.
        (b"", b'M') => return body.get(3).map(|_| (4, Input::Other)),
        ([b'<'..=b'?', ..], _) | (_, b'I' | b'O' | b'M' | b'R' | b'n' | b't' | b'y') => {
            Input::Other
        }
        (b"200", b'~') => Input::Enters(Within::Paste),
        (parameters, action) => encoded_key(parameters, action),
    };
    Some((end + 1, input))
}

/// Reads `code:alternates;modifiers:event u` (kitty), `27;modifiers;code ~` (xterm) or an older key.
fn encoded_key(parameters: &[u8], action: u8) -> Input {
    let parameters = String::from_utf8_lossy(parameters);
    let field = |index| -> Vec<u32> {
        parameters
            .split(';')
            .nth(index)
            .unwrap_or("")
            .split(':')
            .map(|number| number.parse().unwrap_or(0))
            .collect()
    };
    let codes = match action {
        b'u' => field(0),
        b'~' if field(0) == [27] => field(2),
        _ => vec![0],
    };
    let state = field(1);
    let modifiers = state[0].saturating_sub(1) & !LOCKS;
    // On a layout without a Z, kitty names the key as the last alternate.
    let letter = if codes[0] < 128 { codes[0] } else { codes[codes.len() - 1] };
    match codes[0] {
        _ if modifiers & CTRL != 0 && matches!(char::from_u32(letter), Some('z' | 'Z')) => {
            Input::Suspend
        }
        code if state.get(1) == Some(&RELEASE) || MODIFIER_KEYS.contains(&code) => Input::Other,
        27 if modifiers == 0 => Input::Other,
        13 | KEYPAD_ENTER if modifiers == 0 => Input::Enter,
        _ => Input::Key,
    }
}
