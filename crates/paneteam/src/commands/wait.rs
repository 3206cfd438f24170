//! `paneteam wait`.

use std::io::IsTerminal;

use paneteam_model::{Error, Phase, Result};

use crate::cli::{Global, Patience};
use crate::output;

pub fn run(global: &Global, patience: Patience) -> Result<()> {
    let ops = global.connect()?;
    let (shows_progress, mut shown) = (!global.json && std::io::stderr().is_terminal(), None);
    let status = ops.wait_until("the board to finish", patience.timeout, |team| {
        let (outlook, board) = (team.outlook()?, team.board()?);
        if outlook.finished {
            return ops.status_in(team).map(Some);
        }
        if let Some(why) = outlook.stuck {
            return Err(Error::failed(
                format!("the team is stuck: {why}"),
                "`paneteam task list` shows the board",
            ));
        }
        if !ops.is_running() || team.roster()?.phase == Phase::Stopped {
            let why = team.desk()?.stuck.as_ref().map(|why| format!(": {why}")).unwrap_or_default();
            return Err(Error::failed(
                format!("the team stopped with work left{why}"),
                "`paneteam resume` starts it again",
            ));
        }
        let (done, all) = (board.completed.len(), board.all().len());
        if shows_progress && shown.replace(done * 20 / all.max(1)) != shown {
            output::note(format!("{done} of {all} tasks are completed"));
        }
        Ok(None)
    })?;
    global.show(&status, || format!("Every task is completed ({}).", status.tasks.completed))
}
