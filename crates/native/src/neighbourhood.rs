//! Finding the tmux window in which one of Claude Code's teams is shown.

use std::env;
use std::path::PathBuf;

use paneteam_panes::{PaneId, Tmux, tmux};
use paneteam_process::tree;

use crate::NativeTeam;

/// Panes that open beside the team's own, if its lead or its teammates are in a tmux that we can find.
pub fn panes_beside(native: &NativeTeam) -> Option<Tmux> {
    let roster = native.live_roster().ok()??;
    let lead = roster.lead_process.pid;
    let teammates: Vec<_> =
        roster.members.iter().map(|member| PaneId(member.tmux_pane_id.clone())).collect();
    let sockets = env::var_os("TMUX_TMPDIR").map_or("/tmp".into(), PathBuf::from);
    let sockets = sockets.join(format!("tmux-{}", nix::unistd::getuid()));

    // The roster has pane ids but no server. The lead's server is the one with a pane that runs it.
    let lineage = tree::lineage(lead);
    let mut usual = tmux::surrounding_socket().into_iter().chain([sockets.join("default")]);
    let with_lead = usual.find_map(|socket| Some((tmux::pane_running(&socket, &lineage)?, socket)));
    match with_lead {
        Some((pane, socket)) => Tmux::beside(&socket, pane, &teammates, native.name()).ok(),
        // A lead outside tmux keeps its teammates on a server that is named after it.
        None => {
            let socket = sockets.join(format!("claude-swarm-{lead}"));
            let beside =
                |pane: &PaneId| Tmux::beside(&socket, pane.clone(), &teammates, native.name()).ok();
            teammates.iter().find_map(beside)
        }
    }
}
