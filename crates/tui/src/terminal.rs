//! The person's terminal: taken over, painted only where it changed, and always given back.

use std::io::{self, Write};
use std::sync::Mutex;

use crossterm::cursor::{Hide, MoveTo, SetCursorStyle, Show};
use crossterm::event::{
    DisableBracketedPaste, DisableFocusChange, DisableMouseCapture, EnableBracketedPaste,
    EnableFocusChange, EnableMouseCapture, KeyboardEnhancementFlags, PopKeyboardEnhancementFlags,
    PushKeyboardEnhancementFlags,
};
use crossterm::terminal::{
    BeginSynchronizedUpdate, Clear, ClearType, EndSynchronizedUpdate, EnterAlternateScreen,
    LeaveAlternateScreen, disable_raw_mode, enable_raw_mode,
};
use crossterm::{execute, queue};
use ratatui::backend::{Backend, CrosstermBackend};
use ratatui::style::{Color, Style};

use crate::canvas::Canvas;

/// Whether the terminal is ours. Held while writing, so that no frame follows its return.
static TAKEN: Mutex<bool> = Mutex::new(false);

/// The terminal in raw mode on its alternate screen, until this is dropped or any thread panics.
pub struct Terminal {
    shown: Canvas,
    colour: bool,
}

impl Terminal {
    /// Takes the terminal. After a panic has given it back, `on_panic` is called.
    pub fn take(on_panic: impl Fn() + Send + Sync + 'static) -> io::Result<Self> {
        let report = std::panic::take_hook();
        std::panic::set_hook(Box::new(move |panic| {
            give_back();
            report(panic);
            on_panic();
        }));
        enable_raw_mode()?;
        *taken() = true;
        let colour = std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        let terminal = Self { shown: Canvas::new((0, 0)), colour };
        // Shift+Enter differs from Enter only with these flags. Terminals without them ignore them.
        let keys = KeyboardEnhancementFlags::DISAMBIGUATE_ESCAPE_CODES
            | KeyboardEnhancementFlags::REPORT_ALTERNATE_KEYS;
        execute!(
            io::stdout(),
            EnterAlternateScreen,
            PushKeyboardEnhancementFlags(keys),
            EnableBracketedPaste,
            EnableMouseCapture,
            EnableFocusChange,
        )?;
        Ok(terminal)
    }

    /// Makes the terminal show `canvas`. If it does already, nothing is written.
    pub fn show(&mut self, mut canvas: Canvas) -> io::Result<()> {
        if !self.colour {
            let plain = Style::new().fg(Color::Reset).bg(Color::Reset);
            canvas.buffer.set_style(canvas.area(), plain.underline_color(Color::Reset));
        }
        let mut bytes = Vec::new();
        queue!(bytes, BeginSynchronizedUpdate, Hide)?;
        let resized = canvas.area() != self.shown.area();
        if resized {
            self.shown = Canvas::new((canvas.area().width, canvas.area().height));
            queue!(bytes, Clear(ClearType::All))?;
        }
        let changed = self.shown.buffer.diff(&canvas.buffer);
        if !resized && changed.is_empty() && canvas.cursor == self.shown.cursor {
            return Ok(());
        }
        CrosstermBackend::new(&mut bytes).draw(changed.into_iter())?;
        if let Some((at, style)) = canvas.cursor {
            queue!(bytes, MoveTo(at.x, at.y), style, Show)?;
        }
        queue!(bytes, EndSynchronizedUpdate)?;
        self.shown = canvas;
        self.write(&bytes)
    }

    /// Has the next frame painted whole, since a terminal moves its cells about as it resizes.
    pub fn forget(&mut self) {
        self.shown = Canvas::new((0, 0));
    }

    /// Writes control sequences that draw nothing. The next frame finds out if the terminal has gone.
    pub fn send(&self, sequences: &str) {
        let _ = self.write(sequences.as_bytes());
    }

    fn write(&self, bytes: &[u8]) -> io::Result<()> {
        let taken = taken();
        if *taken {
            let mut terminal = io::stdout().lock();
            terminal.write_all(bytes)?;
            terminal.flush()?;
        }
        Ok(())
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        give_back();
    }
}

fn taken() -> std::sync::MutexGuard<'static, bool> {
    TAKEN.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

/// Errors are ignored: they mean that the terminal has gone.
fn give_back() {
    if std::mem::take(&mut *taken()) {
        let _ = execute!(
            io::stdout(),
            DisableFocusChange,
            DisableMouseCapture,
            DisableBracketedPaste,
            PopKeyboardEnhancementFlags,
            LeaveAlternateScreen,
            SetCursorStyle::DefaultUserShape,
            Show,
        );
        let _ = disable_raw_mode();
    }
}

#[cfg(test)]
mod tests {
    use alacritty_terminal::term::TermMode;
    use paneteam_panes::Builtin;

    use super::*;
    use crate::testing::{open, wait_for_text};

    /// The test runs itself again in a pane, where this variable makes it the program under test.
    const INSIDE: &str = "PANETEAM_TEST_INSIDE_PANE";

    #[test]
    fn a_panic_on_any_thread_gives_the_terminal_back() {
        if std::env::var_os(INSIDE).is_some() {
            let terminal = Terminal::take(|| {}).unwrap();
            assert!(thread_panics());
            return std::mem::forget(terminal);
        }
        let program = std::env::current_exe().unwrap();
        let test = "terminal::tests::a_panic_on_any_thread_gives_the_terminal_back";
        let script = format!(
            "before=$(stty -g); {INSIDE}=1 '{}' --exact --nocapture {test}
             [ $before = $(stty -g) ] && echo same settings; cat",
            program.display()
        );
        let mut panes = Builtin::new((120, 40));
        let screen = open(&mut panes, "test", &script);
        wait_for_text(&screen, "same settings");
        assert!(screen.emulator().text().contains("on purpose"));
        assert_eq!(*screen.emulator().term().mode(), TermMode::default());
    }

    fn thread_panics() -> bool {
        std::thread::spawn(|| panic!("on purpose")).join().is_err()
    }
}
