//! What models are told about work that is done in worktrees.

use crate::{Result, Roster, Task, Team, integration_branch, text};

/// For the brief of a member that has a worktree.
pub(super) const ISOLATED: &str = "\
- Your directory is a git worktree of your own: work only there, and do not switch branches. Completing a task commits \
your work and merges it with the team's; work outside a task lands with your next one. Conflicts come back to you.";

/// Tells the owner of `task` where the work that it builds on is, if that is not in the owner's directory.
pub fn isolated_work(team: &mut Team, task: &Task) -> Result<Option<String>> {
    let roster = team.roster()?;
    let isolated = |name: &Option<_>| {
        name.as_ref().and_then(|name| roster.find(name)).filter(|member| member.worktree)
    };
    let Some(branch) = roster.branch_label.as_deref().map(integration_branch) else {
        return Ok(None);
    };
    let has_worktree = isolated(&task.owner).is_some();
    let mut elsewhere = Vec::new();
    for &id in &task.blocked_by {
        let blocker = team.find_task(id)?;
        elsewhere
            .extend(blocker.filter(|it| isolated(&it.owner).is_some() != has_worktree).map(|_| id));
    }
    if has_worktree {
        return Ok((!elsewhere.is_empty()).then(|| {
            format!(
                "Task {} was done in the person's checkout, {}. Your worktree lacks any change that it made: read that there.",
                text::list(elsewhere.iter().take(20)),
                roster.project.display()
            )
        }));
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
