//! `paneteam lead`: the lead process of a team that `start`, `run` or `resume` runs elsewhere.

use paneteam_model::Result;
use paneteam_panes::Place;

use crate::cli::Global;
use crate::{launch, leading};

#[derive(clap::Args)]
pub struct Args {
    /// Run with no terminal, rather than in the first pane of a private tmux server
    #[arg(long)]
    headless: bool,
}

pub fn run(global: &Global, args: Args) -> Result<()> {
    if args.headless {
        // Fails only for a process that already leads a group, which no terminal would hang up on.
        let _ = nix::unistd::setsid();
    }
    let ops = global.connect()?;
    let layout = &ops.store.layout;
    let lead = || {
        let roster = ops.apply(|team, actor| {
            team.require_person(actor, "start a team").and_then(|()| team.roster())
        })?;
        let config = launch::load_config(&layout.home, &roster.project, None)?;
        let place = if args.headless { Place::Headless } else { Place::PrivateTmux };
        let lead = if roster.mirrored { super::join::lead } else { leading::lead_here };
        lead(&ops, place, config)
    };
    // Nobody sees this process's stderr, so the command that started it reads the file.
    lead().inspect_err(|error| {
        drop(std::fs::write(layout.lead_log(), format!("{error}\n{}\n", error.hint)))
    })
}
