//! What a program receives, by the modes that it set.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};

use super::*;
use crate::testing::press;

fn typed(name: &str, mode: TermMode) -> String {
    String::from_utf8(key(press(name), mode)).unwrap()
}

#[test]
fn keys_arrive_in_the_encoding_that_the_program_asked_for() {
    for (name, xterm, kitty) in [
        ("é", "é", "é"),
        ("shift+a", "A", "A"),
        ("enter", "\r", "\r"),
        ("shift+enter", "\x1b\r", "\x1b[13;2u"),
        ("alt+enter", "\x1b\r", "\x1b[13;3u"),
        ("esc", "\x1b", "\x1b[27u"),
        ("shift+tab", "\x1b[Z", "\x1b[9;2u"),
        ("backspace", "\x7f", "\x7f"),
        ("ctrl+c", "\x03", "\x1b[99;5u"),
        ("ctrl+space", "\0", "\x1b[32;5u"),
        ("ctrl+_", "\x1f", "\x1b[95;5u"),
        ("alt+b", "\x1bb", "\x1b[98;3u"),
        ("alt+shift+b", "\x1bB", "\x1b[98;4u"),
        ("up", "\x1b[A", "\x1b[A"),
        ("ctrl+left", "\x1b[1;5D", "\x1b[1;5D"),
        ("delete", "\x1b[3~", "\x1b[3~"),
        ("f1", "\x1bOP", "\x1bOP"),
        ("shift+f12", "\x1b[24;2~", "\x1b[24;2~"),
    ] {
        assert_eq!(typed(name, TermMode::NONE), xterm, "{name}");
        assert_eq!(typed(name, TermMode::DISAMBIGUATE_ESC_CODES), kitty, "{name}");
    }
    let plain_undo = KeyEvent::new(KeyCode::Char('7'), KeyModifiers::CONTROL);
    assert_eq!(key(plain_undo, TermMode::DISAMBIGUATE_ESC_CODES), b"\x1f");
    assert_eq!(typed("up", TermMode::APP_CURSOR), "\x1bOA");
}

#[test]
fn pasted_text_cannot_end_its_own_paste() {
    let pasted = paste("one\r\ntwo\x1b[201~\nrm\x03", TermMode::BRACKETED_PASTE);
    assert_eq!(pasted, b"\x1b[200~one\rtwo[201~\rrm\x1b[201~");
    assert_eq!(paste("one\ttwo\n", TermMode::NONE), b"one\ttwo\r");
}

#[test]
fn the_mouse_is_reported_only_as_far_as_the_program_asked() {
    let at = |kind, column| MouseEvent { kind, column, row: 2, modifiers: KeyModifiers::NONE };
    let (clicks, left) = (TermMode::MOUSE_REPORT_CLICK, MouseButton::Left);
    let sgr = clicks | TermMode::SGR_MOUSE;
    assert_eq!(mouse(at(MouseEventKind::Down(left), 4), TermMode::SGR_MOUSE), b"");
    assert_eq!(mouse(at(MouseEventKind::Drag(left), 4), sgr), b"");
    assert_eq!(mouse(at(MouseEventKind::Up(left), 4), sgr), b"\x1b[<0;5;3m");
    assert_eq!(mouse(at(MouseEventKind::ScrollUp, 300), sgr), b"\x1b[<64;301;3M");
    assert_eq!(mouse(at(MouseEventKind::Moved, 4), sgr | TermMode::MOUSE_MOTION), b"\x1b[<35;5;3M");
    assert_eq!(mouse(at(MouseEventKind::Up(left), 4), clicks), b"\x1b[M#%#");
    assert_eq!(mouse(at(MouseEventKind::Down(left), 300), clicks), b"");
}
