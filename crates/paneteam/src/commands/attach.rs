//! `paneteam attach`.

use paneteam_model::{Error, Result};
use paneteam_panes::tmux::surrounding_socket;

use crate::cli::Global;
use crate::{launch, output};

pub fn run(global: &Global) -> Result<()> {
    let ops = global.connect()?;
    ops.require_running()?;
    let status = ops.status()?;
    let socket = status.tmux_socket.ok_or_else(|| {
        let message = format!("team {} runs {}, not in tmux", status.team, status.mode);
        Error::failed(
            message,
            "`paneteam watch` shows the team, and `paneteam peek NAME` a member's screen",
        )
    })?;
    let pane =
        status.members.into_iter().find_map(|member| member.pane).map(paneteam_panes::PaneId);
    paneteam_panes::attach(&socket, pane.as_ref())?;
    if !launch::goes_on(&ops)? {
        output::note(format!("Team {} has stopped.", ops.name()));
    } else if surrounding_socket() != Some(socket) {
        launch::note_that_it_goes_on(&ops);
    }
    Ok(())
}
