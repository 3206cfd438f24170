//! The teams in the state directory, and which one a command means.

use std::path::{Path, PathBuf};

use paneteam_model::{Error, ErrorKind, Mode, Name, Result, Timestamp, text};
use paneteam_store::{Home, Store, io_error};
use serde::Serialize;

use crate::Ops;

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TeamSummary {
    pub team: Name,
    pub running: bool,
    pub mode: Mode,
    pub project: PathBuf,
    pub started: Timestamp,
    pub members: usize,
    #[serde(skip)]
    store: Store,
}

fn summary(home: &Home, name: &Name) -> Result<TeamSummary> {
    let store = Store::open(home.team(name))?;
    let roster = store.transact(|team| team.roster())?;
    Ok(TeamSummary {
        team: name.clone(),
        running: store.layout.lead_life().is_held(),
        mode: roster.mode,
        project: roster.project.clone(),
        started: roster.started,
        members: roster.members.len(),
        store,
    })
}

/// Every team, or why it cannot be read.
pub fn summaries(home: &Home) -> Result<Vec<Result<TeamSummary>>> {
    Ok(home.teams()?.iter().map(|name| summary(home, name)).collect())
}

/// The teams of the project that `directory` is in. One that ran further up, as in the home
/// directory, is another project's.
fn of_nearest_project<'a>(directory: &Path, teams: &'a [TeamSummary]) -> Vec<&'a TeamSummary> {
    let of_project = |project: &Path| teams.iter().filter(|team| team.project == project).collect();
    directory
        .ancestors()
        .map(of_project)
        .find(|found: &Vec<_>| !found.is_empty())
        .unwrap_or_default()
}

/// The ended teams of the project that `directory` is in, and of projects that have gone.
pub fn ended_teams(home: &Home, directory: &Path) -> Result<Vec<Name>> {
    let teams: Vec<_> = summaries(home)?.into_iter().flatten().collect();
    let own = of_nearest_project(directory, &teams);
    let mut ended = Vec::new();
    for team in &teams {
        let is_own = own.iter().any(|own| own.team == team.team);
        if (is_own || !team.project.exists()) && Ops::as_person(team.store.clone()).has_ended()? {
            ended.push(team.team.clone());
        }
    }
    Ok(ended)
}

/// The team running in this directory or the nearest above it, else the latest that ran there.
pub(crate) fn of_this_project(home: &Home) -> Result<Store> {
    let here = std::env::current_dir().map_err(io_error("find", ".".as_ref()))?;
    let (running, ended): (Vec<_>, Vec<_>) =
        home.teams()?.into_iter().partition(|name| home.team(name).lead_life().is_held());
    let mut errors = Vec::new();
    let mut read = |names: &[Name]| -> Vec<_> {
        let readable = |name| summary(home, name).map_err(|error| errors.push(error)).ok();
        names.iter().filter_map(readable).collect()
    };
    match of_nearest_project(&here, &read(&running)).as_slice() {
        [] => {}
        [only] => return Ok(only.store.clone()),
        several => {
            let names = text::list(several.iter().map(|team| &team.team));
            return Err(Error::usage(
                format!("several teams are running here: {names}"),
                "choose one with --team",
            ));
        }
    }
    if let Some(latest) =
        of_nearest_project(&here, &read(&ended)).iter().max_by_key(|team| team.started)
    {
        return Ok(latest.store.clone());
    }
    // A team that cannot be read may be this project's.
    Err(errors.into_iter().find(|error| error.kind == ErrorKind::Failed).unwrap_or_else(|| {
        let hint =
            "start one with `paneteam`, or name one with --team; `paneteam teams` lists them";
        Error::not_found(format!("there is no team for {}", here.display()), hint)
    }))
}
