//! The list of unmerged work that several commands end with.

use paneteam_model::{Name, text};
use paneteam_ops::{Branch, Holder};

use crate::output::{or_dash, table};

/// Each branch, with what exists only there.
pub fn branch_table(branches: &[Branch]) -> String {
    let rows = branches.iter().map(|branch| {
        let counts =
            [(branch.unmerged_commits, "commit"), (branch.uncommitted_files, "uncommitted file")];
        let counts = counts.iter().filter(|(count, _)| *count > 0);
        let counts: Vec<_> = counts.map(|(count, what)| text::plural(*count, what)).collect();
        let unmerged = or_dash(Some(counts.join(", ")).filter(|counts| !counts.is_empty()));
        [
            branch.name.clone(),
            unmerged,
            or_dash(branch.worktree.as_ref().map(|path| path.display())),
        ]
    });
    table(["BRANCH", "UNMERGED", "WORKTREE"], rows)
}

/// Lists what an ended team has kept, if anything. `command` is the one that merges its completed work.
pub fn kept(branches: &[Branch], command: impl Fn(&Branch) -> String) -> String {
    if branches.is_empty() {
        return String::new();
    }
    let completed =
        branches.iter().filter(|branch| branch.holder == Holder::Team && !branch.is_merged());
    let advice: String = completed
        .map(|branch| format!("\n`{}` brings in the completed tasks.", command(branch)))
        .collect();
    format!("\nUnmerged work is kept:\n{}{advice}", branch_table(branches))
}

/// [`kept`], for a team whose records are still there.
pub fn kept_by(team: &Name, branches: &[Branch]) -> String {
    kept(branches, |_| format!("paneteam merge --team {team}"))
}
