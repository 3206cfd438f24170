//! `paneteam watch`.

use paneteam_model::{Error, Result};
use paneteam_tui::Seat;

use crate::cli::Global;
use crate::launch;

pub fn run(global: &Global) -> Result<()> {
    let ops = global.look()?;
    if global.json || !launch::has_terminal() {
        return Err(Error::usage(
            "the dashboard needs a terminal, and has no JSON form",
            "use `paneteam status` or `paneteam log --follow`",
        ));
    }
    paneteam_tui::dashboard(&ops, Seat::Watching)
}
