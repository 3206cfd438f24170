//! Making a new team: its records, first members and first tasks, all or none.

use std::path::PathBuf;

use paneteam_model::{
    Error, MemberSpec, Name, PermissionMode, Result, Roster, Settings, TaskDraft,
};
use paneteam_store::{Home, Store};

use crate::Ops;
use crate::members::locate;

/// Everything that the person asked for at the start.
#[derive(Debug, Clone, Default)]
pub struct Founding {
    /// A name that must be the team's.
    pub name: Option<Name>,
    /// Otherwise the team has this name, or the project's, numbered if it is taken.
    pub preferred_name: Option<Name>,
    pub project: PathBuf,
    pub settings: Settings,
    pub budget: Option<u64>,
    pub permission_mode: Option<PermissionMode>,
    pub delegate: bool,
    pub runs_to_end: bool,
    /// The lead first, if there is one.
    pub members: Vec<MemberSpec>,
    pub tasks: Vec<TaskDraft>,
}

/// Creates the team. It is not running until a lead process takes it.
pub fn found(home: &Home, founding: Founding) -> Result<Ops> {
    let members = locate(&founding.members, &founding.project)?;
    let ops = Ops::as_person(create(home, &founding)?);
    let founded = ops.apply(|team, person| {
        let roster = Roster {
            runs_to_end: founding.runs_to_end,
            delegate: founding.delegate,
            permission_mode: founding.permission_mode,
            ..Roster::new(ops.name().clone(), founding.project, team.now)
        };
        team.found(roster, founding.settings, founding.budget)?;
        team.spawn(person, &members)?;
        ops.isolate(team, &members)
    });
    let founded = founded.and_then(|()| ops.add_tasks(&founding.tasks, true));
    if let Err(error) = founded.and_then(|_| ops.prepare_externals(&members)) {
        let _ = ops.tidy_branches();
        ops.store.remove()?;
        return Err(error);
    }
    Ok(ops)
}

fn create(home: &Home, founding: &Founding) -> Result<Store> {
    if let Some(name) = &founding.name {
        return Store::create(home.team(name))?.ok_or_else(|| {
            let hint = if home.team(name).lead_life().is_held() {
                format!("it is running: use `paneteam attach --team {name}`, or choose another name")
            } else {
                format!("`paneteam resume --team {name}` brings it back, and `paneteam clean --team {name}` removes it")
            };
            Error::refused(format!("there is already a team called {name}"), hint)
        });
    }
    let directory = founding.project.file_name().unwrap_or_default().to_string_lossy();
    let base = founding.preferred_name.as_ref().map_or(&*directory, Name::as_str);
    let base = Name::slug(base, 56).map_or("team".into(), |name| name.to_string());
    let mut number = 1;
    loop {
        let name = if number == 1 { base.clone() } else { format!("{base}-{number}") };
        if let Some(store) = Store::create(home.team(&name.parse()?))? {
            return Ok(store);
        }
        number += 1;
    }
}
