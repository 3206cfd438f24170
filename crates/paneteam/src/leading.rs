//! Being a team's lead process: its panes, and what this terminal shows meanwhile.

use std::thread;

use paneteam_config::Config;
use paneteam_lead::{Lead, Setup};
use paneteam_model::{Kind, Result};
use paneteam_ops::Ops;
use paneteam_panes::{Builtin, Iterm2, Panes, Place, Tmux};
use paneteam_store::EventReader;
use paneteam_tui::{Bindings, Seat};

use crate::launch::has_terminal;
use crate::progress;

/// The size of a pane that nobody is looking at.
const HEADLESS_SIZE: (u16, u16) = (120, 40);

/// Makes this process the team's lead process, until the team ends.
pub fn lead_here(ops: &Ops, place: Place, config: Config) -> Result<()> {
    let roster = ops.roster()?;
    let (mut tmux_socket, mut in_process) = (None, None);
    let panes: Box<dyn Panes> = match place {
        Place::SurroundingTmux | Place::PrivateTmux => {
            let tmux = Tmux::inside(ops.name().as_str())?;
            tmux_socket = Some(tmux.socket().to_owned());
            Box::new(tmux)
        }
        Place::Iterm2 => Box::new(Iterm2::connect()?),
        Place::InProcess => {
            let builtin = Builtin::new(crossterm::terminal::size().unwrap_or(HEADLESS_SIZE));
            in_process = Some((builtin.screens(), Bindings::new(&config.keys)?));
            Box::new(builtin)
        }
        Place::Headless => Box::new(Builtin::new(HEADLESS_SIZE)),
    };
    let interactive = has_terminal() && !(place == Place::Headless && roster.runs_to_end);
    let lead_here = interactive
        && in_process.is_none()
        && roster.lead().is_some_and(|lead| lead.kind != Kind::External);
    let log = EventReader::from_end(&ops.store.layout, 0);
    let (store, variants) = (ops.store.clone(), config.variants);
    let lead =
        Lead::take(Setup { store, mode: place.mode(), panes, tmux_socket, lead_here, variants })?;
    let running = thread::spawn(move || lead.run());
    let shown = match in_process {
        Some((screens, keys)) => paneteam_tui::in_process(ops, screens, keys),
        None if lead_here => Ok(()),
        None if interactive => paneteam_tui::dashboard(ops, Seat::Leading),
        None => progress::follow(ops, log, || running.is_finished()),
    };
    if !lead_here {
        // However its display ended, the team must not go on unseen.
        ops.store.transact(|team| team.stop_team())?;
    }
    let alive = running.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
    // Whoever waits for the team to stop is waiting for this process to be gone.
    std::mem::forget(alive);
    shown
}
