//! What models are told about work that is done in worktrees.

use crate::{Result, Roster, Task, Team, integration_branch, text};

/// For the brief of a member that has a worktree.
pub(super) const ISOLATED: &str = "\
- Your directory is a git worktree of your own: work only there, and do not switch branches. Completing a task commits \
your work and merges it with the team's; work outside a task lands with your next one. Conflicts come back to you.";

/// Tells the owner of `task`, if it has no worktree, where the isolated work that the task builds on is.
pub fn isolated_work(team: &mut Team, task: &Task) -> Result<Option<String>> {
    let roster = team.roster()?;
    let isolated = |name: &Option<_>| {
        name.as_ref().and_then(|name| roster.find(name)).filter(|member| member.worktree)
    };
    let Some(branch) = roster
        .branch_label
        .as_deref()
        .map(integration_branch)
        .filter(|_| isolated(&task.owner).is_none())
    else {
        return Ok(None);
    };
    let mut elsewhere = Vec::new();
    for &id in &task.blocked_by {
        elsewhere.extend(
            team.find_task(id)?.filter(|blocker| isolated(&blocker.owner).is_some()).map(|_| id),
        );
    }
    let completed = (!elsewhere.is_empty()).then(|| {
        format!(
            "The work of task {} is not in your directory. {}",
            text::list(elsewhere.iter().take(20)),
            how_to_read(&branch)
        )
    });
    let unfinished = isolated(&task.begun_by).map(|earlier| {
        format!(
            "What {} left of task {} is in {}, or on a branch that `paneteam status` lists.",
            earlier.name,
            task.id,
            earlier.cwd.display()
        )
    });
    Ok(completed.into_iter().chain(unfinished).reduce(|first, second| format!("{first}\n{second}")))
}

/// For the lead, when the board is finished.
pub(super) fn where_results_are(roster: &Roster) -> Option<String> {
    let branch = integration_branch(roster.branch_label.as_ref()?);
    Some(format!(
        "Work done in worktrees is not in the checkout until the person runs `paneteam merge`. {}",
        how_to_read(&branch)
    ))
}

fn how_to_read(branch: &str) -> String {
    format!(
        "It is on the git branch {branch}: see `git diff HEAD...{branch}` and `git show {branch}:PATH`."
    )
}
