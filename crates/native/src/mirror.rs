//! Copying Claude Code's members and tasks into a team of ours.

use std::collections::{BTreeMap, BTreeSet};

use paneteam_model::{Mirrored, Name, Result, State, Task, TaskId, TaskStatus, Team};
use paneteam_ops::{Founding, Ops};
use paneteam_store::Home;

use crate::files::{self, NativeTeam, Roster};

/// Where a task stands and whose it is: the two things about it that a teammate of ours changes.
pub(crate) type Standing = (TaskStatus, Option<Name>);

/// Makes the mirror of `native` under `home`, with the settings of `founding`.
pub fn found_mirror(native: &NativeTeam, home: &Home, founding: Founding) -> Result<Ops> {
    let roster = native.live_roster()?.ok_or_else(|| native.ended())?;
    let project = roster.project().map_or(founding.project.clone(), Into::into);
    let name = Some(native.mirror_name()?);
    let ops = paneteam_ops::found(home, Founding { name, project, ..founding })?;
    let tasks = native.tasks();
    ops.store.transact(|team| {
        team.roster_mut()?.mirrored = true;
        copy_members(team, &roster)?;
        copy_tasks(team, &tasks, &BTreeSet::new())
    })?;
    Ok(ops)
}

pub(crate) fn copy_members(team: &mut Team, roster: &Roster) -> Result<()> {
    let copy = |member: &files::Member| {
        let name = member.our_name()?;
        // An entry that we made stands for a member that is really here.
        member.paneteam_pid.is_none().then(|| Mirrored {
            name,
            cwd: member.cwd.clone(),
            colour: member.color.clone(),
            state: if member.is_active { State::Working } else { State::Idle },
            pane: Some(member.tmux_pane_id.clone()).filter(|pane| pane.starts_with('%')),
        })
    };
    team.mirror_members(&roster.members.iter().filter_map(copy).collect::<Vec<_>>())
}

/// Makes the board match `tasks`, but for those to `spare` and those whose file is damaged.
pub(crate) fn copy_tasks(
    team: &mut Team,
    tasks: &[(TaskId, Result<files::Task>)],
    spare: &BTreeSet<TaskId>,
) -> Result<()> {
    let ids: BTreeSet<_> = tasks.iter().map(|(id, _)| *id).collect();
    let readable = || tasks.iter().filter_map(|(id, task)| Some((*id, task.as_ref().ok()?)));
    let mut blocks: BTreeMap<TaskId, Vec<TaskId>> = BTreeMap::new();
    for (id, task) in readable() {
        task.blocked_by.iter().for_each(|blocker| blocks.entry(*blocker).or_default().push(id));
    }
    let copy = |(id, task): (TaskId, &files::Task)| Task {
        description: task.description.clone().filter(|text| !text.is_empty()),
        status: task.status,
        owner: task.owner.as_deref().and_then(|owner| Name::slug(owner, 64)),
        blocked_by: task.blocked_by.iter().copied().filter(|id| ids.contains(id)).collect(),
        blocks: blocks.remove(&id).unwrap_or_default(),
        ..Task::new(id, task.subject.clone(), Name::lead(), team.now)
    };
    let copies: Vec<_> = readable().filter(|(id, _)| !spare.contains(id)).map(copy).collect();
    team.mirror_tasks(copies, |id| ids.contains(&id))
}

/// The standing of every task on the board.
pub(crate) fn standings(team: &mut Team) -> Result<BTreeMap<TaskId, Standing>> {
    let ids = team.board()?.all();
    ids.iter().map(|id| team.task(id).map(|task| (id, (task.status, task.owner.clone())))).collect()
}
