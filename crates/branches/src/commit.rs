//! Commits what a member left uncommitted.
//!
//! These commits are never signed: nobody could answer a prompt for the key.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use paneteam_model::Error;
use paneteam_process::bounded;

use crate::errors::listing;
use crate::git::{Change, args, cannot_run, end_of, joined};
use crate::submodules;
use crate::worktree::{Held, is_real_dir};

const HOOK_LIMIT: Duration = Duration::from_secs(600);

impl Held<'_> {
    /// Commits finished work, past the hooks of the person's checkout. A refusal says what the member must mend.
    pub fn commit(&self, message: &str) -> Result<(), Error> {
        self.return_to_own_branch()?;
        let changes = self.changes()?;
        if changes.is_empty() && !self.is_merging() {
            return Ok(());
        }
        self.refuse_unfit(&changes)?;
        self.stage(&changes, message)?;
        if !self.is_merging()
            && self.git().answer(["diff-index", "--cached", "--quiet", "HEAD", "--"])?.is_some()
        {
            return Ok(());
        }
        let git = self.git().with_identity()?.with_hooks_from(&self.tree.team.hooks);
        let finished =
            bounded::run(git.command(commit_args(message)), b"", HOOK_LIMIT).map_err(cannot_run)?;
        if finished.succeeded() {
            return Ok(());
        }
        let said = end_of(format!("{}{}", finished.stdout, finished.stderr).as_bytes());
        let verdict = match finished.code {
            _ if finished.timed_out => "did not finish in ten minutes",
            Some(1) => "refused the work",
            _ => {
                return Err(Error::failed(
                    format!("git commit failed: {said}"),
                    "mend what git reports, then try again",
                ));
            }
        };
        Err(Error::refused(
            format!("the repository's commit hooks {verdict}:\n{said}"),
            "mend what they report, or commit with a message that they accept, then complete the task again",
        ))
    }

    /// Commits unfinished work as it stands, so that it can be kept.
    pub fn snapshot(&self, message: &str) -> Result<(), Error> {
        let changes = self.changes()?;
        let marked = self.marked(&changes);
        if changes.iter().any(|change| change.is_conflicted() && !marked.contains(&change.path)) {
            // Nothing would tell the next owner of a binary or deleted file's conflict, so it must meet that again.
            self.git().run(["merge", "--quit"])?;
        }
        if !changes.is_empty() || self.is_merging() {
            self.stage(&changes, message)?;
            self.git().with_identity()?.run(commit_args(message))?;
        }
        Ok(())
    }

    fn is_merging(&self) -> bool {
        self.tree.git_dir().is_some_and(|dir| dir.join("MERGE_HEAD").exists())
    }

    /// An agent may make a branch of its own. Its work is taken from there, but we never commit to that branch,
    /// which could as well be one of the person's.
    pub fn return_to_own_branch(&self) -> Result<(), Error> {
        let (git, own) = (self.git(), self.tree.branch());
        if git.current_branch()?.as_ref() == Some(&own) {
            return Ok(());
        }
        if git.resolve(&self.tree.branch_ref())?.is_some()
            && !git.is_ancestor(&self.tree.branch_ref(), "HEAD")?
        {
            return Err(Error::refused(
                format!(
                    "the worktree has left its branch {own}, and lacks some of that branch's commits"
                ),
                format!(
                    "end any rebase, bring the work onto {own} and check it out, then complete the task again"
                ),
            ));
        }
        git.run(["update-ref", &self.tree.branch_ref(), "HEAD"])?;
        git.run(["symbolic-ref", "HEAD", &self.tree.branch_ref()]).map(drop)
    }

    /// Those of `changes` that still hold conflict markers.
    pub fn marked(&self, changes: &[Change]) -> Vec<PathBuf> {
        those(changes, |change| {
            let file = self.tree.path().join(&change.path);
            !change.is_untracked()
                && fs::read(file).is_ok_and(|content| has_markers(&content, change.is_conflicted()))
        })
    }

    /// The files that the commits since `base` have left with the markers of one of our merges.
    pub fn marked_since(&self, base: &str) -> Result<Vec<PathBuf>, Error> {
        let touching_markers = ["diff-tree", "-r", "-z", "--name-only", "-G^>>>>>>> "];
        let mut files = self.git().paths(args(&touching_markers, [base, "HEAD"]))?;
        files.retain(|file| {
            fs::read(self.tree.path().join(file)).is_ok_and(|content| has_markers(&content, false))
        });
        Ok(files)
    }

    fn refuse_unfit(&self, changes: &[Change]) -> Result<(), Error> {
        let marked = self.marked(changes);
        if !marked.is_empty() {
            return Err(conflict(&marked));
        }
        let nested = those(changes, |change| {
            change.is_untracked() && is_real_dir(&self.tree.path().join(&change.path))
        });
        if !nested.is_empty() {
            return Err(Error::refused(
                format!(
                    "git would not record the files in {}, a repository of its own",
                    listing(&nested)
                ),
                "remove its .git, ignore it or add it as a submodule, then complete the task again",
            ));
        }
        Ok(())
    }

    fn stage(&self, changes: &[Change], message: &str) -> Result<(), Error> {
        let git = self.git();
        submodules::commit(&git, changes, message)?;
        git.run(["add", "--all"])?;
        if self.record.copied.is_empty() {
            return Ok(());
        }
        let added = git.paths([
            "diff-index",
            "--cached",
            "-z",
            "--name-only",
            "--diff-filter=A",
            "HEAD",
            "--",
        ])?;
        let secrets: Vec<_> =
            added.iter().filter(|file| self.record.copied.contains(file)).collect();
        for some in secrets.chunks(500) {
            git.run(args(
                &["rm", "--quiet", "--cached", "--"],
                some.iter().map(|file| joined(":(literal)", file)),
            ))?;
        }
        Ok(())
    }
}

fn those(changes: &[Change], test: impl Fn(&Change) -> bool) -> Vec<PathBuf> {
    changes.iter().filter(|change| test(change)).map(|change| change.path.clone()).collect()
}

pub(crate) fn commit_args(message: &str) -> [&str; 7] {
    [
        "commit",
        "--quiet",
        "--no-gpg-sign",
        "--allow-empty",
        "--cleanup=whitespace",
        "--message",
        message,
    ]
}

pub(crate) fn conflict(files: &[PathBuf]) -> Error {
    Error::refused(
        format!("the work conflicts with other work in {}", listing(files)),
        "edit each file to keep what both sides meant and remove the conflict markers (a binary or deleted file has none, and lands as you leave it), \
         then complete the task again",
    )
}

/// Our merges label their side with a whole commit id. Other markers count only in a file that git says is in
/// conflict, because tests and manuals contain them too.
fn has_markers(content: &[u8], is_conflicted: bool) -> bool {
    content.split(|byte| *byte == b'\n').any(|line| {
        match line.trim_ascii_end().strip_prefix(b">>>>>>> ") {
            Some(label) => {
                is_conflicted || (label.len() >= 40 && label.iter().all(u8::is_ascii_hexdigit))
            }
            None => is_conflicted && line.starts_with(b"<<<<<<< "),
        }
    })
}
