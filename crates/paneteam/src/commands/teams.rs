//! `paneteam teams`.

use paneteam_model::{Error, Result};
use paneteam_store::Home;

use crate::cli::Global;
use crate::output::{self, ago, table};

pub fn run(global: &Global) -> Result<()> {
    let readable =
        |team: Result<_>| team.inspect_err(|error: &Error| output::warn(error.with_hint())).ok();
    let teams: Vec<_> =
        paneteam_ops::summaries(&Home::from_env()?)?.into_iter().filter_map(readable).collect();
    global.show(&teams, || {
        if teams.is_empty() {
            return "There are no teams.".into();
        }
        let rows = teams.iter().map(|team| {
            let state = if team.running { "running" } else { "ended" };
            let started = format!("{} ago", ago(team.started));
            [
                team.team.to_string(),
                state.into(),
                team.members.to_string(),
                started,
                team.project.display().to_string(),
            ]
        });
        table(["TEAM", "STATE", "MEMBERS", "STARTED", "PROJECT"], rows)
    })
}
