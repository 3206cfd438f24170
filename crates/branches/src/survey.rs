//! Lists a team's branches with what is unmerged on each, and removes those that hold nothing unmerged.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use paneteam_model::Error;
use serde::Serialize;

use crate::errors::removed;
use crate::git::{Git, args};
use crate::submodules;
use crate::team::{Branches, member_branch, members_under};
use crate::worktree::Worktree;

const MOVES_READ: &str = "--max-count=1000";

/// One of a team's branches.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Branch {
    /// Its name in git.
    pub name: String,
    /// Whose work it holds.
    #[serde(skip)]
    pub holder: Holder,
    /// Its worktree, if it has one.
    pub worktree: Option<PathBuf>,
    /// Commits that are on none of the person's branches, nor (for any other branch) on the integration branch.
    pub unmerged_commits: usize,
    /// Files in its worktree that are changed or new.
    pub uncommitted_files: usize,
}

/// Whose work a branch holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Holder {
    /// The whole team's: this is the integration branch.
    Team,
    /// That of the member with this name.
    Member(String),
    /// What was set aside of the task with this id.
    Task(String),
}

impl Branch {
    /// Whether removing the branch and its worktree would lose nothing.
    pub fn is_merged(&self) -> bool {
        self.unmerged_commits == 0 && self.uncommitted_files == 0
    }
}

/// The worktrees under `root`, for a team whose repository git can no longer find. Each counts as one piece of work.
pub fn stranded(root: &Path, label: &str) -> Vec<Branch> {
    let branch = |member: String| Branch {
        name: member_branch(label, &member),
        worktree: Some(root.join(&member)),
        holder: Holder::Member(member),
        unmerged_commits: 0,
        uncommitted_files: 1,
    };
    members_under(root).map(branch).collect()
}

impl Branches {
    /// Every branch of the team, the integration branch first. Takes no lock and changes nothing.
    pub fn survey(&self) -> Result<Vec<Branch>, Error> {
        let (names, persons) = (self.names()?, self.persons_branches()?);
        names.into_iter().filter_map(|name| self.look_at(name, &persons).transpose()).collect()
    }

    /// Removes the worktrees and branches whose work is merged, and returns those that are kept.
    ///
    /// Call it only when no member is running. The integration branch stays while anything else does.
    pub fn tidy(&self) -> Result<Vec<Branch>, Error> {
        for tree in self.worktrees() {
            tree.tidy(|| true)?;
        }
        for branch in self.survey()? {
            if branch.holder != Holder::Team && branch.worktree.is_none() && branch.is_merged() {
                self.delete(&branch.name)?;
            }
        }
        let kept = self.survey()?;
        match kept.as_slice() {
            [] => {}
            [only]
                if only.holder == Holder::Team
                    && only.is_merged()
                    && self.delete(&only.name)? => {}
            _ => return Ok(kept),
        }
        self.git().run(["update-ref", "-d", &self.start_ref()])?;
        removed(&self.bookkeeping(), fs::remove_dir_all(self.bookkeeping()))?;
        // Anything else that is in the directory is not ours to remove.
        let _ = fs::remove_dir(&self.root);
        Ok(Vec::new())
    }

    /// Says whether it could: git will not delete a branch that the person has checked out.
    fn delete(&self, branch: &str) -> Result<bool, Error> {
        let names = self.lock_names()?;
        self.unlock_ref(&format!("refs/heads/{branch}"))?;
        Ok(self
            .git()
            .holding(&names.file)
            .attempt(["branch", "--delete", "--force", branch])?
            .status
            .success())
    }

    /// Includes the branch of each worktree, even if somebody deleted it.
    fn names(&self) -> Result<BTreeSet<String>, Error> {
        let list = [
            "for-each-ref",
            "--format=%(refname:strip=2)",
            &format!("refs/heads/{}", self.prefix()),
        ];
        let branches = self.git().text(list)?;
        Ok(branches
            .lines()
            .map(str::to_owned)
            .chain(self.worktrees().iter().map(Worktree::branch))
            .collect())
    }

    /// The branches that the person's checkout is or has been on. Any other may be one that an agent made.
    fn persons_branches(&self) -> Result<BTreeSet<String>, Error> {
        let git = self.git();
        // This fails, saying nothing, where there is no commit yet.
        let log = git.attempt(["reflog", "show", "--format=%gs", MOVES_READ, "HEAD", "--"])?.stdout;
        let (log, current) = (String::from_utf8_lossy(&log), git.current_branch()?);
        let moves = log.lines().filter_map(|line| line.strip_prefix("checkout: moving from "));
        let names = moves.flat_map(|ends| ends.split(" to ")).chain(current.as_deref());
        let own =
            names.filter(|name| !name.starts_with("paneteam/") && !name.contains(['~', '^', '{']));
        Ok(own.map(|name| format!("refs/heads/{name}")).collect())
    }

    fn look_at(&self, name: String, persons: &BTreeSet<String>) -> Result<Option<Branch>, Error> {
        let holder = match name[self.prefix().len()..].split_once('/') {
            Some(("member", member)) => return self.worktree(member).look(persons).map(Some),
            Some(("task", task)) => Holder::Task(task.to_owned()),
            None if name == self.integration() => Holder::Team,
            _ => return Ok(None),
        };
        let unmerged_commits = self.unmerged(&[format!("refs/heads/{name}")], &holder, persons)?;
        Ok(Some(Branch { name, holder, worktree: None, unmerged_commits, uncommitted_files: 0 }))
    }

    /// The person's HEAD does not count: detached to try the team's work, it has merged nothing.
    fn unmerged(
        &self,
        tips: &[String],
        holder: &Holder,
        persons: &BTreeSet<String>,
    ) -> Result<usize, Error> {
        let mut list = args(&["rev-list", "--parents", "--ignore-missing"], tips);
        list.extend(args(&["--not", &self.start_ref()], persons));
        list.extend((*holder != Holder::Team).then(|| self.integration_ref().into()));
        list.push("--".into());
        let commits = self.git().text(list)?;
        let is_merge = |commit: &&str| commit.split(' ').count() > 2;
        let (merges, others): (Vec<_>, Vec<_>) = commits.lines().partition(is_merge);
        // `merge` lists no merge commits, but one alone can still hold work.
        Ok(if others.is_empty() { merges.len() } else { others.len() })
    }
}

impl Worktree<'_> {
    /// Removes the worktree and its branch if their work is merged and the member `has_left`, which is asked while
    /// nobody else can make or change the worktree.
    pub fn tidy(&self, has_left: impl FnOnce() -> bool) -> Result<(), Error> {
        // A worktree that git cannot read is kept: nothing says that its work is merged.
        let Ok(mut held) = self.hold() else { return Ok(()) };
        let has_own_submodule_commits = || {
            self.path().exists()
                && !held.record.disposable
                && !submodules::with_own_commits(&held.git(), &self.team.checkout)
                    .is_ok_and(|count| count == 0)
        };
        if has_left()
            && self.look(&self.team.persons_branches()?)?.is_merged()
            && !has_own_submodule_commits()
        {
            held.remove()?;
            self.team.delete(&self.branch())?;
        }
        Ok(())
    }

    fn look(&self, persons: &BTreeSet<String>) -> Result<Branch, Error> {
        let (record, holder) = (self.record()?, Holder::Member(self.member.clone()));
        let worktree = Some(self.path()).filter(|path| path.exists());
        let (mut tips, mut uncommitted_files) = (vec![self.branch_ref()], 0);
        if let Some(path) = worktree.as_ref().filter(|_| !record.disposable) {
            tips.extend(Git::at(path).resolve("HEAD").ok().flatten());
            // Where git can no longer tell, the directory counts as one piece of uncommitted work.
            uncommitted_files = self.changes(&record).map_or(1, |changes| changes.len());
        }
        let unmerged_commits = self.team.unmerged(&tips, &holder, persons)?;
        Ok(Branch { name: self.branch(), holder, worktree, unmerged_commits, uncommitted_files })
    }
}
