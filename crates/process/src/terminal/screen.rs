//! Follows an agent's output for three things: the modes that it left on, its last lines of text,
//! and the queries that it would wait on for ever if there were no terminal to answer.

use std::collections::VecDeque;
use std::mem;

use vte::{Params, Parser, Perform};

const LINES_KEPT: usize = 12;
const LONGEST_LINE: usize = 1000;
/// The parser stores an unfinished string sequence whole, so it starts afresh after this much.
const LONGEST_SEQUENCE: usize = 256 << 10;

const ALTERNATE_SCREENS: [u16; 3] = [47, 1047, 1049];
/// Private modes that a shell expects to be off: cursor keys, origin, mouse, focus, paste,
/// synchronized output, and reports of theme and size.
const NORMALLY_OFF: [u16; 15] =
    [1, 6, 9, 1000, 1002, 1003, 1004, 1005, 1006, 1015, 1016, 2004, 2026, 2031, 2048];
/// Line wrapping and a visible cursor.
const NORMALLY_ON: [u16; 2] = [7, 25];

#[derive(Default)]
pub struct Screen {
    parser: Parser,
    seen: Seen,
}

impl Screen {
    /// Takes in more output, and returns what a terminal would answer to it.
    pub fn follow(&mut self, output: &[u8]) -> Vec<u8> {
        self.seen.bytes_without_text += output.len();
        self.parser.advance(&mut self.seen, output);
        if self.seen.bytes_without_text > LONGEST_SEQUENCE {
            self.parser = Parser::new();
            self.seen.bytes_without_text = 0;
        }
        mem::take(&mut self.seen.answers)
    }

    pub fn last_lines(&self) -> String {
        let lines = self.seen.lines.iter().chain([&self.seen.line]);
        lines.map(|line| line.trim_end()).collect::<Vec<_>>().join("\n").trim_end().to_owned()
    }

    /// The sequences that switch off what is still on. Empty after a tidy exit.
    pub fn undo_modes(&self) -> String {
        let Modes { private, alternate_screen, kitty_depth, settings } = &self.seen.modes;
        let pop_kitty =
            |depth: u16| if depth > 0 { format!("\x1b[<{depth}u") } else { String::new() };
        let mut undo = String::new();
        if let Some(mode) = alternate_screen {
            undo += &format!("{}\x1b[?{mode}l", pop_kitty(kitty_depth[1]));
        }
        undo += &pop_kitty(kitty_depth[0]);
        for mode in private {
            undo += &format!("\x1b[?{mode}{}", if NORMALLY_ON.contains(mode) { 'h' } else { 'l' });
        }
        undo + &settings.concat()
    }
}

#[derive(Default)]
struct Modes {
    /// Private modes that are not as a shell expects them.
    private: Vec<u16>,
    alternate_screen: Option<u16>,
    /// Kitty keyboard modes pushed on the main and on the alternate screen.
    kitty_depth: [u16; 2],
    /// Other changed settings, each as the sequence that resets it.
    settings: Vec<&'static str>,
}

impl Modes {
    fn set_private(&mut self, mode: u16, on: bool) {
        if ALTERNATE_SCREENS.contains(&mode) {
            self.alternate_screen = on.then_some(mode);
        } else if NORMALLY_OFF.contains(&mode) || NORMALLY_ON.contains(&mode) {
            note(&mut self.private, mode, on != NORMALLY_ON.contains(&mode));
        }
    }

    fn follow(&mut self, prefix: &[u8], params: &Params, action: char) {
        let mut numbers = params.iter().map(|param| param[0]);
        if let (b"?", 'h' | 'l') = (prefix, action) {
            return numbers.for_each(|mode| self.set_private(mode, action == 'h'));
        }
        let (first, second) = (numbers.next().unwrap_or(0), numbers.next().unwrap_or(0));
        let kitty_depth = &mut self.kitty_depth[usize::from(self.alternate_screen.is_some())];
        match (prefix, action) {
            (b">", 'u') => *kitty_depth = kitty_depth.saturating_add(1),
            (b"<", 'u') => *kitty_depth = kitty_depth.saturating_sub(first.max(1)),
            (b"=", 'u') => note(&mut self.settings, "\x1b[=0u", first != 0),
            (b">", 'm') if first == 4 => note(&mut self.settings, "\x1b[>4m", second != 0),
            (b" ", 'q') => note(&mut self.settings, "\x1b[0 q", first != 0),
            (b"", 'm') => note(&mut self.settings, "\x1b[m", first != 0 || second != 0),
            // Resetting the scrolling region moves the cursor, so that is saved around it.
            (b"", 'r') => note(&mut self.settings, "\x1b7\x1b[r\x1b8", first != 0 || second != 0),
            _ => {}
        }
    }
}

fn note<T: PartialEq>(changes: &mut Vec<T>, change: T, in_force: bool) {
    changes.retain(|other| *other != change);
    if in_force {
        changes.push(change);
    }
}

#[derive(Default)]
struct Seen {
    modes: Modes,
    lines: VecDeque<String>,
    line: String,
    /// After a carriage return, the next text replaces the line.
    overwriting: bool,
    answers: Vec<u8>,
    bytes_without_text: usize,
}

impl Seen {
    fn end_line(&mut self) {
        let line = mem::take(&mut self.line);
        if !line.trim().is_empty() {
            self.lines.push_back(line);
        }
        if self.lines.len() > LINES_KEPT {
            self.lines.pop_front();
        }
    }
}

impl Perform for Seen {
    fn print(&mut self, c: char) {
        self.bytes_without_text = 0;
        if mem::take(&mut self.overwriting) {
            self.line.clear();
        }
        if self.line.len() < LONGEST_LINE && !c.is_control() {
            self.line.push(c);
        }
    }

    fn execute(&mut self, byte: u8) {
        match byte {
            b'\n' => self.end_line(),
            b'\r' => self.overwriting = true,
            b'\t' => self.print(' '),
            _ => {}
        }
    }

    fn csi_dispatch(&mut self, params: &Params, prefix: &[u8], _overflowed: bool, action: char) {
        self.bytes_without_text = 0;
        let first = params.iter().next().map_or(0, |param| param[0]);
        match (prefix, action, first) {
            // Full-screen programs move the cursor where others print a space or a newline.
            (b"", 'C' | 'G', _) if !self.overwriting && !self.line.is_empty() => self.print(' '),
            (b"", 'A' | 'B' | 'E' | 'H' | 'd' | 'f', _) => self.end_line(),
            (b"", 'c', 0) => self.answers.extend(b"\x1b[?62;22c"),
            (b"", 'n', 6) => self.answers.extend(b"\x1b[1;1R"),
            _ => self.modes.follow(prefix, params, action),
        }
    }

    fn esc_dispatch(&mut self, prefix: &[u8], _overflowed: bool, byte: u8) {
        match (prefix, byte) {
            (b"", b'=' | b'>') => note(&mut self.modes.settings, "\x1b>", byte == b'='),
            (b"", b'c') => self.modes = Modes::default(),
            _ => {}
        }
    }
}
