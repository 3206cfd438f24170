//! Where the mouse goes in in-process mode.

use std::time::Instant;

use alacritty_terminal::grid::Scroll;
use alacritty_terminal::term::TermMode;
use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use paneteam_model::Name;
use ratatui::layout::{Position, Rect};

use super::{InProcess, Page, Target};
use crate::encode;
use crate::view::Effect;

/// Lines scrolled by one notch of the wheel.
const NOTCH: i32 = 3;

impl InProcess {
    pub(super) fn point(&mut self, mouse: MouseEvent) -> Option<Effect> {
        let (area, target) = self.target_of(mouse)?;
        let click = mouse.kind == MouseEventKind::Down(MouseButton::Left);
        let lines = match mouse.kind {
            MouseEventKind::ScrollUp => NOTCH,
            MouseEventKind::ScrollDown => -NOTCH,
            _ => 0,
        };
        let has_keyboard =
            |name: &Name| self.picking.is_none() && self.current.as_ref() == Some(name);
        match target {
            // The click that moves the keyboard is not passed on: it could answer a dialog.
            Target::Screen(name) if lines != 0 || has_keyboard(&name) => {
                return self.point_into(&name, area, mouse, lines);
            }
            Target::Title(name) if click && has_keyboard(&name) => self.turn_to(Page::One),
            Target::Screen(name) | Target::Title(name) | Target::PanelEntry(name) if click => {
                self.visit(name);
            }
            Target::Tasks if lines != 0 => {
                self.tasks_top = Some(self.tasks_shown_from.saturating_add_signed(-lines as isize));
            }
            _ => return None,
        }
        Some(Effect::Draw)
    }

    /// What is under the pointer. A drag stays with the screen that has the keyboard.
    fn target_of(&self, mouse: MouseEvent) -> Option<(Rect, Target)> {
        let dragging = matches!(mouse.kind, MouseEventKind::Drag(_) | MouseEventKind::Up(_));
        let found = self.targets.iter().rfind(|(area, target)| match target {
            Target::Screen(name) if dragging => self.pressed.as_ref() == Some(name),
            _ => !dragging && area.contains(Position::new(mouse.column, mouse.row)),
        });
        found.cloned()
    }

    fn point_into(
        &mut self,
        name: &Name,
        area: Rect,
        mouse: MouseEvent,
        lines: i32,
    ) -> Option<Effect> {
        let screen = self.screen_of(name)?.clone();
        let mode = *screen.emulator().term().mode();
        if mode.intersects(TermMode::MOUSE_MODE) {
            let column = mouse.column.saturating_sub(area.x).min(area.width.saturating_sub(1));
            let row = mouse.row.saturating_sub(area.y).min(area.height.saturating_sub(1));
            screen.write(encode::mouse(MouseEvent { column, row, ..mouse }, mode));
            self.typed_at = Some(Instant::now());
            if let MouseEventKind::Down(_) | MouseEventKind::Up(_) = mouse.kind {
                self.pressed = matches!(mouse.kind, MouseEventKind::Down(_)).then(|| name.clone());
            }
            return None;
        }
        // Terminals turn the wheel into arrows on the alternate screen. In an agent those would
        // recall old prompts or move through a dialog, so only the scrollback moves here.
        screen.emulator().scroll(Scroll::Delta(lines));
        (lines != 0).then_some(Effect::Draw)
    }
}
