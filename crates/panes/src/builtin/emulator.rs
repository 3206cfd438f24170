//! A terminal in memory: bytes go in, and a grid of cells and the replies to queries come out.

use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Instant;

use alacritty_terminal::event::{Event, EventListener, WindowSize};
use alacritty_terminal::grid::{Dimensions, Scroll};
use alacritty_terminal::index::{Column, Line, Point};
use alacritty_terminal::term::test::TermSize;
use alacritty_terminal::term::{Config, MIN_COLUMNS, MIN_SCREEN_LINES, Term};
use alacritty_terminal::vte::ansi::Processor;

/// What a program's output asks of the world outside its screen.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Effects {
    /// Answers to its queries, to be written back to it.
    pub replies: String,
    /// It rang the bell.
    pub bell: bool,
    /// Text that it put on the clipboard.
    pub copied: Option<String>,
}

/// Collects the emulator's events until the bytes that caused them have been read.
pub struct Listener(Sender<Event>);

impl EventListener for Listener {
    fn send_event(&self, event: Event) {
        let _ = self.0.send(event);
    }
}

/// One emulated screen.
pub struct Emulator {
    term: Term<Listener>,
    parser: Processor,
    events: Receiver<Event>,
}

impl Emulator {
    /// A blank screen of `size` columns and rows that keeps `scrollback` lines above it.
    pub fn new(size: (u16, u16), scrollback: usize) -> Self {
        let (listener, events) = mpsc::channel();
        let config =
            Config { scrolling_history: scrollback, kitty_keyboard: true, ..Config::default() };
        let term = Term::new(config, &term_size(size), Listener(listener));
        Self { term, parser: Processor::new(), events }
    }

    /// The cells, cursor and modes.
    pub fn term(&self) -> &Term<Listener> {
        &self.term
    }

    /// Columns and rows.
    pub fn size(&self) -> (u16, u16) {
        (self.term.columns() as u16, self.term.screen_lines() as u16)
    }

    /// Takes in a program's output.
    pub fn feed(&mut self, bytes: &[u8]) -> Effects {
        self.parser.advance(&mut self.term, bytes);
        self.effects()
    }

    /// When to give up on a synchronized update that the program has begun and not ended.
    pub(super) fn update_deadline(&self) -> Option<Instant> {
        self.parser.sync_timeout().sync_timeout()
    }

    /// Shows what an unfinished synchronized update has drawn so far.
    pub(super) fn end_update(&mut self) -> Effects {
        self.parser.stop_sync(&mut self.term);
        self.effects()
    }

    pub(super) fn resize(&mut self, size: (u16, u16)) {
        self.term.resize(term_size(size));
    }

    /// Moves the view through the scrollback.
    pub fn scroll(&mut self, scroll: Scroll) {
        self.term.grid_mut().scroll_display(scroll);
    }

    /// The live screen as text, a line a row, wherever the view has been scrolled to.
    pub fn text(&self) -> String {
        let mut text = String::new();
        for line in (0..self.term.screen_lines()).map(Line::from) {
            let (first, last) = (Column(0), self.term.last_column());
            let row = self.term.bounds_to_string(Point::new(line, first), Point::new(line, last));
            text.push_str(row.trim_end());
            text.push('\n');
        }
        text.truncate(text.trim_end().len());
        text
    }

    fn effects(&mut self) -> Effects {
        let (num_cols, num_lines) = self.size();
        let mut effects = Effects::default();
        for event in self.events.try_iter() {
            match event {
                Event::PtyWrite(reply) => effects.replies += &reply,
                Event::TextAreaSizeRequest(reply) => {
                    let size = WindowSize { num_lines, num_cols, cell_width: 0, cell_height: 0 };
                    effects.replies += &reply(size);
                }
                // The real terminal's theme is unknown here, and a guess could make text unreadable.
                Event::ColorRequest(index, reply) => {
                    effects.replies.extend(self.term.colors()[index].map(|colour| reply(colour)));
                }
                Event::Bell => effects.bell = true,
                Event::ClipboardStore(_, text) => effects.copied = Some(text),
                _ => {}
            }
        }
        effects
    }
}

fn term_size((columns, rows): (u16, u16)) -> TermSize {
    TermSize::new(MIN_COLUMNS.max(columns.into()), MIN_SCREEN_LINES.max(rows.into()))
}
