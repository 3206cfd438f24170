//! The teams in the state directory, and which one a command means.

use std::path::PathBuf;

use paneteam_model::{Error, ErrorKind, Mode, Name, Result, Timestamp, text};
use paneteam_store::{Home, Store, io_error};
use serde::Serialize;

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

/// The team running in this directory or the nearest above it, else the latest that ran there.
pub(crate) fn of_this_project(home: &Home) -> Result<Store> {
    let here = std::env::current_dir().map_err(io_error("find", ".".as_ref()))?;
    let (running, ended): (Vec<_>, Vec<_>) =
        home.teams()?.into_iter().partition(|name| home.team(name).lead_life().is_held());
    let nearest = |names: &[Name]| {
        let found = names.iter().filter_map(|name| summary(home, name).ok());
        let mut found: Vec<_> = found.filter(|team| here.starts_with(&team.project)).collect();
        let deepest = found.iter().map(|team| team.project.components().count()).max();
        found.retain(|team| Some(team.project.components().count()) == deepest);
        found
    };
    let chosen = match nearest(&running).as_slice() {
        [] => nearest(&ended).into_iter().max_by_key(|team| team.started),
        [only] => Some(only.clone()),
        several => {
            let names = text::list(several.iter().map(|team| &team.team));
            return Err(Error::usage(
                format!("several teams are running here: {names}"),
                "choose one with --team",
            ));
        }
    };
    let none = || {
        let hint =
            "start one with `paneteam`, or name one with --team; `paneteam teams` lists them";
        Error::not_found(format!("there is no team for {}", here.display()), hint)
    };
    // A team that cannot be read may be this project's.
    let unreadable = || {
        let mut errors = summaries(home).ok()?.into_iter().filter_map(Result::err);
        errors.find(|error| error.kind == ErrorKind::Failed)
    };
    chosen.map(|team| team.store).ok_or_else(|| unreadable().unwrap_or_else(none))
}
