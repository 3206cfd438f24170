//! `paneteam resume`.

use paneteam_model::{Error, Mode, Result};

use crate::cli::Global;
use crate::launch::{Display, Preparation};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    display: Display,
}

pub fn run(global: &Global, mut args: Args) -> Result<()> {
    let ops = global.connect()?;
    let roster = ops.apply(|team, actor| {
        team.require_person(actor, "resume a team").and_then(|()| team.roster())
    })?;
    if roster.mirrored {
        let message = format!("team {} is Claude Code's own", ops.name());
        return Err(Error::refused(message, "`paneteam join` adds a teammate to it again"));
    }
    if !ops.has_ended()? {
        let viewer = if roster.mode == Mode::Tmux { "attach" } else { "watch" };
        let hint = format!("`paneteam {viewer}` shows it");
        return Err(Error::refused(format!("team {} is running", ops.name()), hint));
    }
    // A team that ran unseen stays so. Any other is shown in whatever suits this terminal.
    let display = &mut args.display;
    display.teammate_mode = display
        .teammate_mode
        .or((roster.mode == Mode::Headless && display.detach).then_some(roster.mode));
    Preparation::new(roster.project.clone(), None, args.display)?.launch(global, &ops)
}
