//! Panes with no multiplexer: each program runs on a pseudo-terminal whose screen is emulated.
//!
//! Headless mode is this backend with nobody looking. In-process mode draws it through [`Screens`].

mod emulator;
mod screen;
mod screens;
#[cfg(test)]
mod tests;

use std::ffi::OsString;
use std::sync::Arc;
use std::time::Duration;

pub use emulator::{Effects, Emulator};
pub use screen::Screen;
pub use screens::{Change, Screens};

use crate::{Error, Label, PaneId, Panes, Result};

/// The built-in backend.
pub struct Builtin {
    screens: Screens,
    opened: u64,
}

impl Builtin {
    /// A backend whose panes start at `size`, as columns and rows.
    pub fn new(size: (u16, u16)) -> Self {
        Self { screens: Screens::new(size), opened: 0 }
    }

    /// A handle for whoever draws the panes. Only those opened after this call keep scrollback.
    pub fn screens(&self) -> Screens {
        self.screens.expect_viewer();
        self.screens.clone()
    }

    fn screen(&self, pane: &PaneId) -> Result<Arc<Screen>> {
        self.screens.get(pane).ok_or_else(|| Error::no_such_pane(pane))
    }
}

impl Panes for Builtin {
    fn home(&self) -> Option<PaneId> {
        None
    }

    fn open(
        &mut self,
        argv: &[OsString],
        label: &Label,
        _reported_in: &dyn Fn(Duration) -> bool,
    ) -> Result<PaneId> {
        self.opened += 1;
        let id = PaneId(format!("p{}", self.opened));
        Screen::open(id.clone(), argv, label.clone(), &self.screens).map_err(|error| {
            Error::new(
                format!("cannot open a pane for {}: {error}", label.name),
                "check that the program exists and that `ulimit -n` allows more open files",
            )
        })?;
        Ok(id)
    }

    fn label(&mut self, labels: &[(PaneId, Label)]) -> Result<()> {
        for (pane, label) in labels {
            if let Some(screen) = self.screens.get(pane) {
                screen.set_label(label.clone());
            }
        }
        self.screens.announce(Change::Panes);
        Ok(())
    }

    fn focus(&mut self, pane: &PaneId) -> Result<()> {
        self.screen(pane)?;
        self.screens.announce(Change::Focus(pane.clone()));
        Ok(())
    }

    fn read(&mut self, pane: &PaneId) -> Result<String> {
        Ok(self.screen(pane)?.emulator().text())
    }

    fn close(&mut self, pane: &PaneId) -> Result<()> {
        if let Some(screen) = self.screens.remove(pane) {
            screen.hang_up();
        }
        Ok(())
    }

    fn notify(&mut self, text: &str) -> Result<()> {
        self.screens.announce(Change::Notice(text.to_owned()));
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.screens.finish();
        Ok(())
    }
}

impl Drop for Builtin {
    /// A viewer must not outlive a lead that failed or panicked before it could finish.
    fn drop(&mut self) {
        self.screens.finish();
    }
}
