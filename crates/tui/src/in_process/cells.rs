//! Copies an emulated screen onto the canvas.

use alacritty_terminal::term::cell::{Cell, Flags};
use alacritty_terminal::term::point_to_viewport;
use alacritty_terminal::vte::ansi::{self, CursorShape, CursorStyle};
use crossterm::cursor::SetCursorStyle;
use paneteam_panes::builtin::Emulator;
use ratatui::layout::{Position, Rect};
use ratatui::style::{Color, Modifier};
use unicode_width::UnicodeWidthStr;

use crate::canvas::Canvas;

const MODIFIERS: [(Flags, Modifier); 7] = [
    (Flags::BOLD, Modifier::BOLD),
    (Flags::DIM, Modifier::DIM),
    (Flags::ITALIC, Modifier::ITALIC),
    (Flags::ALL_UNDERLINES, Modifier::UNDERLINED),
    (Flags::INVERSE, Modifier::REVERSED),
    (Flags::HIDDEN, Modifier::HIDDEN),
    (Flags::STRIKEOUT, Modifier::CROSSED_OUT),
];

/// Draws the part of the screen that is in view, and its cursor if it has the keyboard.
pub fn draw(canvas: &mut Canvas, area: Rect, emulator: &Emulator, has_keyboard: bool) {
    let content = emulator.term().renderable_content();
    let place = |point| {
        let point = point_to_viewport(content.display_offset, point)?;
        let (x, y) = (u16::try_from(point.column.0).ok()?, u16::try_from(point.line).ok()?);
        (x < area.width && y < area.height).then(|| Position::new(area.x + x, area.y + y))
    };
    if has_keyboard && content.cursor.shape != CursorShape::Hidden {
        let style = cursor_style(emulator.term().cursor_style());
        canvas.cursor = place(content.cursor.point).map(|at| (at, style));
    }
    for cell in content.display_iter {
        if let Some(at) = place(cell.point) {
            let cut = cell.flags.contains(Flags::WIDE_CHAR) && at.x + 1 == area.right();
            if !cut && !cell.flags.contains(Flags::WIDE_CHAR_SPACER) {
                copy(&cell, &mut canvas.buffer[at]);
            }
        }
    }
}

fn copy(cell: &Cell, to: &mut ratatui::buffer::Cell) {
    // The emulator leaves a tab in the cell where one began.
    to.set_char(if cell.c.is_control() { ' ' } else { cell.c });
    if let Some(marks) = cell.zerowidth().filter(|marks| !marks.is_empty()) {
        // A mark that would change the width, such as an emoji selector, would shift the whole row.
        let marked: String = to.symbol().chars().chain(marks.iter().copied()).collect();
        if marked.width() == to.symbol().width() {
            to.set_symbol(&marked);
        }
    }
    (to.fg, to.bg) = (colour(cell.fg), colour(cell.bg));
    if !cell.flags.is_empty() {
        let set = MODIFIERS.iter().filter(|(flags, _)| cell.flags.intersects(*flags));
        to.modifier = set.map(|(_, modifier)| *modifier).collect();
    }
}

/// Palette colours stay palette colours, so the person's theme applies.
fn colour(colour: ansi::Color) -> Color {
    match colour {
        ansi::Color::Spec(ansi::Rgb { r, g, b }) => Color::Rgb(r, g, b),
        ansi::Color::Indexed(index) => Color::Indexed(index),
        ansi::Color::Named(name) => {
            u8::try_from(name as usize).map_or(Color::Reset, Color::Indexed)
        }
    }
}

fn cursor_style(style: CursorStyle) -> SetCursorStyle {
    match (style.shape, style.blinking) {
        (CursorShape::Beam, true) => SetCursorStyle::BlinkingBar,
        (CursorShape::Beam, false) => SetCursorStyle::SteadyBar,
        (CursorShape::Underline, true) => SetCursorStyle::BlinkingUnderScore,
        (CursorShape::Underline, false) => SetCursorStyle::SteadyUnderScore,
        (_, true) => SetCursorStyle::BlinkingBlock,
        (_, false) => SetCursorStyle::DefaultUserShape,
    }
}
