//! `paneteam watch`.

use paneteam_model::{Error, Result};
use paneteam_tui::Seat;

use crate::cli::Global;
use crate::launch;

#[derive(clap::Args)]
pub struct Args {
    /// It is shown over the team's panes
    #[arg(long, hide = true)]
    popup: bool,
}

pub fn run(global: &Global, args: Args) -> Result<()> {
    let ops = global.look()?;
    if global.json || !launch::has_terminal() {
        return Err(Error::usage(
            "the dashboard needs a terminal, and has no JSON form",
            "use `paneteam status` or `paneteam log --follow`",
        ));
    }
    paneteam_tui::dashboard(&ops, if args.popup { Seat::Glancing } else { Seat::Watching })
}
