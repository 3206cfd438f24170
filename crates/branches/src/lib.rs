//! Git worktrees and the integration branch of a paneteam.
//!
//! A team's work converges on one integration branch. Each isolated member has a [`Worktree`] and a branch of its
//! own, [begins](Worktree::begin) a task from the integration branch and [completes](Worktree::complete) it by
//! advancing that branch. The person's checkout is only read, until they ask to [merge](Branches::merge).
//!
//! Every call blocks, runs the `git` command, may be made from any process, and may be killed at any moment: the
//! next call puts right what was left half done.

mod commit;
mod errors;
mod git;
mod lock;
mod merge;
mod moves;
mod record;
mod submodules;
mod survey;
mod tasks;
mod team;
#[cfg(test)]
mod tests;
mod worktree;

pub use git::REPOSITORY_VARIABLES;
pub use merge::Preview;
pub use survey::{Branch, Holder, stranded};
pub use tasks::Begun;
pub use team::{Branches, OLDEST_GIT};
pub use worktree::Worktree;
