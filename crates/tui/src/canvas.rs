//! One frame: the cells and the cursor, with the few strokes that every view is made of.

use crossterm::cursor::SetCursorStyle;
use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect};
use ratatui::style::Style;
use ratatui::text::Line;

use crate::look::{self, DIM};

/// What the terminal should show.
#[derive(Clone, PartialEq)]
pub struct Canvas {
    pub buffer: Buffer,
    /// Hidden when absent.
    pub cursor: Option<(Position, SetCursorStyle)>,
}

impl Canvas {
    pub fn new((width, height): (u16, u16)) -> Self {
        Self { buffer: Buffer::empty(Rect::new(0, 0, width, height)), cursor: None }
    }

    pub fn area(&self) -> Rect {
        self.buffer.area
    }

    /// Writes `line` on the first row of `area`, ending in an ellipsis if it does not fit.
    pub fn put<'a>(&mut self, area: Rect, line: impl Into<Line<'a>>) {
        let (area, line) = (area.intersection(self.area()), line.into());
        if area.is_empty() {
            return;
        }
        let cut = line.width() > usize::from(area.width) && {
            let text = line.to_string();
            Line::raw(text.trim_end()).width() > usize::from(area.width)
        };
        let (end, y) = self.buffer.set_line(area.x, area.y, &line, area.width - u16::from(cut));
        if cut {
            self.buffer.set_string(end, y, "…", DIM);
        }
    }

    /// Writes `left` and `right` at the two ends of a row. `left` gives way.
    pub fn put_apart<'a>(&mut self, area: Rect, left: Line<'a>, right: Line<'a>) {
        let width = area.width.min(right.width().try_into().unwrap_or(u16::MAX));
        self.put(Rect { width: area.width - width, ..area }, left);
        self.put(Rect { x: area.right() - width, width, ..area }, right);
    }

    /// A horizontal rule with a title near each end.
    pub fn rule(&mut self, area: Rect, style: Style, left: Line, right: Line) {
        self.put(area, Line::styled("─".repeat(area.width.into()), style));
        let spaced = |line: Line| -> Line<'static> {
            // Titles take none of the rule's own style.
            let plain = Style::reset().patch(line.style);
            let own = line.spans.into_iter().map(|span| {
                ratatui::text::Span::styled(span.content.into_owned(), plain.patch(span.style))
            });
            let mut line: Line = own.collect();
            if line.width() > 0 {
                line.spans.insert(0, " ".into());
                line.push_span(" ");
            }
            line
        };
        let inner = Rect { x: area.x + 1, width: area.width.saturating_sub(2), ..area };
        self.put_apart(inner, spaced(left), spaced(right));
    }

    /// A vertical rule down the first column of `area`.
    pub fn divider(&mut self, area: Rect) {
        area.rows().for_each(|row| self.put(row, Line::styled("│", DIM)));
    }

    /// Marks a row as the selected one, in one style so that it reads as a single bar.
    pub fn select(&mut self, row: Rect) {
        self.buffer.set_style(row, Style::reset().patch(look::SELECTED));
    }

    /// Blanks `area`, for something drawn over the rest.
    pub fn clear(&mut self, area: Rect) {
        ratatui::widgets::Widget::render(ratatui::widgets::Clear, area, &mut self.buffer);
    }
}

/// Cuts `rows` off the top of `area` and returns them.
pub fn take_top(area: &mut Rect, rows: u16) -> Rect {
    let top = Rect { height: rows.min(area.height), ..*area };
    *area = Rect { y: top.bottom(), height: area.height - top.height, ..*area };
    top
}

/// Cuts `rows` off the bottom of `area` and returns them.
pub fn take_bottom(area: &mut Rect, rows: u16) -> Rect {
    let top = take_top(area, area.height.saturating_sub(rows));
    std::mem::replace(area, top)
}

/// Cuts `columns` off the right of `area` and returns them.
pub fn take_right(area: &mut Rect, columns: u16) -> Rect {
    let width = columns.min(area.width);
    area.width -= width;
    Rect { x: area.right(), width, ..*area }
}

/// The first of `count` items to show in `room` rows: `from` if it can be, but with `keep` in view.
pub fn window(from: usize, keep: Option<usize>, room: usize, count: usize) -> usize {
    let from = keep.map_or(from, |keep| from.max((keep + 1).saturating_sub(room)).min(keep));
    from.min(count.saturating_sub(room))
}
