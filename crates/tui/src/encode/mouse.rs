//! Mouse reports, for a program that asked for them.

use alacritty_terminal::term::TermMode;
use crossterm::event::{KeyModifiers, MouseButton, MouseEvent, MouseEventKind};

/// The report of an event whose position is within the program's screen; none if it is not wanted.
pub fn mouse(event: MouseEvent, mode: TermMode) -> Vec<u8> {
    let number = |button| match button {
        MouseButton::Left => 0,
        MouseButton::Middle => 1,
        MouseButton::Right => 2,
    };
    let (wanted_by, button): (TermMode, u32) = match event.kind {
        MouseEventKind::Down(button) | MouseEventKind::Up(button) => {
            (TermMode::MOUSE_MODE, number(button))
        }
        MouseEventKind::Drag(button) => {
            (TermMode::MOUSE_DRAG | TermMode::MOUSE_MOTION, 32 + number(button))
        }
        MouseEventKind::Moved => (TermMode::MOUSE_MOTION, 35),
        MouseEventKind::ScrollUp => (TermMode::MOUSE_MODE, 64),
        MouseEventKind::ScrollDown => (TermMode::MOUSE_MODE, 65),
        MouseEventKind::ScrollLeft => (TermMode::MOUSE_MODE, 66),
        MouseEventKind::ScrollRight => (TermMode::MOUSE_MODE, 67),
    };
    if !mode.intersects(wanted_by) {
        return Vec::new();
    }
    let bits = [(KeyModifiers::SHIFT, 4), (KeyModifiers::ALT, 8), (KeyModifiers::CONTROL, 16)];
    let held: u32 =
        bits.iter().filter(|(key, _)| event.modifiers.contains(*key)).map(|(_, bit)| bit).sum();
    let (x, y) = (u32::from(event.column) + 1, u32::from(event.row) + 1);
    let released = matches!(event.kind, MouseEventKind::Up(_));
    if mode.contains(TermMode::SGR_MOUSE) {
        let last = if released { 'm' } else { 'M' };
        return format!("\x1b[<{};{x};{y}{last}", button + held).into_bytes();
    }
    // The oldest encoding has one byte a number, and cannot name a cell beyond that.
    let numbers = [if released { 3 } else { button } + held, x, y];
    match numbers.map(|number| u8::try_from(number + 32)) {
        [Ok(button), Ok(x), Ok(y)] => vec![0x1b, b'[', b'M', button, x, y],
        _ => Vec::new(),
    }
}
