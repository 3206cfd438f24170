//! Changes the files of a clean worktree, in a way that can be undone after a crash.
//!
//! Git rewrites files one by one and moves HEAD last. Killed on the way, it leaves a mixture of two commits in which
//! a file may be missing or cut short, and committing that would pass the damage off as the member's work. So each
//! move is recorded first. Undoing it restores only files that git could have left as they are, because the member
//! may have gone on editing since.

use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use paneteam_model::Error;

use crate::errors::removed;
use crate::git::{args, joined};
use crate::record::Move;
use crate::submodules;
use crate::worktree::{Held, is_real_dir};

const MERGE: [&str; 7] = [
    "merge",
    "--quiet",
    "--ff",
    "--no-edit",
    "--no-gpg-sign",
    "--no-stat",
    "--allow-unrelated-histories",
];

impl Held<'_> {
    /// Merges a commit. Returns the files that conflict, which are left marked for the member to resolve.
    pub fn merge(&mut self, commit: &str) -> Result<Vec<PathBuf>, Error> {
        if self.git().is_ancestor(commit, "HEAD")? {
            return Ok(Vec::new());
        }
        let message = format!("Merge the team's work into {}'s", self.tree.member);
        self.make_move(
            commit,
            &[&MERGE[..], &["--message", &message]].concat(),
            self.record.task.clone(),
        )
    }

    /// Brings in what `commit` changed as uncommitted work on `task`. Returns the files that conflict.
    pub fn inherit(&mut self, commit: &str, task: &str) -> Result<Vec<PathBuf>, Error> {
        self.make_move(commit, &[&MERGE[..], &["--squash"]].concat(), Some(task.to_owned()))
    }

    /// Points the member's branch and files at `commit`, with no task.
    pub fn start_over(&mut self, commit: &str) -> Result<(), Error> {
        self.make_move(commit, &["checkout", "--quiet", "-B", &self.tree.branch()], None).map(drop)
    }

    /// The record names `task` in the same write that says the move is over.
    fn make_move(
        &mut self,
        target: &str,
        command: &[&str],
        task: Option<String>,
    ) -> Result<Vec<PathBuf>, Error> {
        self.record.moving = Some(Move { from: self.head()?, target: target.to_owned() });
        self.save()?;
        let git = self.git().with_identity()?;
        let output = git.attempt(args(command, [target]))?;
        let mut conflicts = Vec::new();
        if !output.status.success() {
            conflicts.extend(
                git.changes()?.into_iter().filter(|it| it.is_conflicted()).map(|it| it.path),
            );
            if conflicts.is_empty() {
                return Err(git.failure(command[0], &output));
            }
        }
        submodules::check_out(&git, &self.tree.team.checkout)?;
        (self.record.moving, self.record.task) = (None, task);
        self.save()?;
        Ok(conflicts)
    }

    pub fn undo_unfinished_move(&mut self) -> Result<(), Error> {
        let Some(Move { from, target }) = self.record.moving.clone() else { return Ok(()) };
        let git = self.git();
        git.run(["reset", "--quiet"])?;
        if self.head()? == from {
            let (merged, _) = git.merged_tree("HEAD", &target)?;
            for change in self.changes()? {
                if self.is_as_git_left_it(&change.path, [&merged, &target, &from])? {
                    self.restore(&change.path, change.is_untracked())?;
                }
            }
        }
        submodules::check_out(&git, &self.tree.team.checkout)?;
        self.record.moving = None;
        self.save()
    }

    /// Whether `file` is missing, or is all or the start of what one of `trees` has for it.
    fn is_as_git_left_it(&self, file: &Path, trees: [&str; 3]) -> Result<bool, Error> {
        let path = self.tree.path().join(file);
        if is_real_dir(&path) {
            return Ok(false);
        }
        let link = fs::read_link(&path).map(|target| target.into_os_string().into_vec());
        let Ok(content) = link.or_else(|_| fs::read(&path)) else { return Ok(!path.exists()) };
        for tree in trees {
            let version = self
                .git()
                .attempt(args(&["cat-file", "--filters"], [joined(&format!("{tree}:"), file)]))?;
            if version.status.success() && version.stdout.starts_with(&content) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn restore(&self, file: &Path, is_untracked: bool) -> Result<(), Error> {
        if is_untracked {
            let path = self.tree.path().join(file);
            return removed(&path, fs::remove_file(&path));
        }
        self.git().run(args(&["checkout-index", "--force", "--"], [file])).map(drop)
    }
}
