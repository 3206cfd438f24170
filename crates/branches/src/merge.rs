//! Brings the integration branch into the person's branch: the one change ever made to their checkout.
//!
//! The merge is worked out apart from the checkout, which then only has to fast-forward to the result. So it
//! happens whole or not at all, and never leaves a conflict behind.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use paneteam_model::Error;

use crate::errors::listing;
use crate::git::{self, Git, args, complaint};
use crate::team::Branches;
use crate::worktree::is_real_dir;

/// Files by which git says that the person is in the middle of something, and what.
const UNDER_WAY: [(&str, &str); 5] = [
    ("MERGE_HEAD", "merge"),
    ("rebase-merge", "rebase"),
    ("rebase-apply", "rebase"),
    ("CHERRY_PICK_HEAD", "cherry-pick"),
    ("REVERT_HEAD", "revert"),
];

/// What merging the integration branch would do.
#[derive(Debug, Default)]
pub struct Preview {
    /// The person's branch, or none if their HEAD is detached.
    pub into: Option<String>,
    /// The abbreviated id and subject of each commit that would land, oldest first, merges aside.
    pub commits: Vec<String>,
    /// The files that would change.
    pub files: Vec<PathBuf>,
    /// The files that the person and the team changed in ways that conflict.
    pub conflicts: Vec<PathBuf>,
    /// The files that would change and that hold something uncommitted, untracked or ignored.
    pub in_the_way: Vec<PathBuf>,
    plan: Option<Plan>,
}

#[derive(Debug)]
struct Plan {
    head: Option<String>,
    tip: String,
    tree: String,
}

impl Preview {
    /// Whether the person's branch has all of the team's work already.
    pub fn is_empty(&self) -> bool {
        self.plan.is_none()
    }
}

impl Branches {
    /// Works out the merge, and changes nothing.
    pub fn preview(&self) -> Result<Preview, Error> {
        let git = self.git();
        let mut preview = Preview { into: git.current_branch()?, ..Preview::default() };
        let Some(tip) = git.resolve(&self.integration_ref())? else { return Ok(preview) };
        let head = git.resolve("HEAD")?;
        let known: Vec<_> = head.iter().cloned().chain(git.resolve(&self.start_ref())?).collect();
        if git.text(args(&["rev-list", "-1", &tip, "--not"], &known))?.is_empty() {
            return Ok(preview);
        }
        // If the person has changed branch since the start, commits from before it land too, and are listed.
        let log =
            ["rev-list", "--reverse", "--no-merges", "--min-parents=1", "--oneline", &tip, "--not"];
        preview.commits = git.text(args(&log, &head))?.lines().map(str::to_owned).collect();
        let (before, tree) = match &head {
            Some(head) => {
                let (tree, conflicts) = git.merged_tree(head, &tip)?;
                preview.conflicts = conflicts;
                (head.clone(), tree)
            }
            None => (git.empty_tree()?, tip.clone()),
        };
        let changed =
            |filter| git.paths(["diff-tree", "-r", "-z", "--name-only", filter, &before, &tree]);
        preview.files = changed("--diff-filter=ADMT")?;
        let added: HashSet<_> = changed("--diff-filter=A")?.into_iter().collect();
        let deleted: HashSet<_> = changed("--diff-filter=D")?.into_iter().collect();
        let local: HashSet<_> = self.uncommitted()?.into_iter().collect();
        let is_in_the_way = |file: &&PathBuf| {
            file.ancestors().any(|part| local.contains(part))
                || (added.contains(*file) && self.has_no_room_for(file, &deleted))
        };
        preview.in_the_way = preview.files.iter().filter(is_in_the_way).cloned().collect();
        preview.plan = Some(Plan { head, tip, tree });
        Ok(preview)
    }

    /// Whether a new file would displace something that the merge does not delete: a file in its
    /// place or in that of one of its directories, or a directory with any file in it.
    fn has_no_room_for(&self, file: &Path, deleted: &HashSet<PathBuf>) -> bool {
        let not_directories =
            file.ancestors().filter(|part| !is_real_dir(&self.checkout.join(part)));
        self.keeps_a_file_at(not_directories.last().unwrap_or(file), deleted)
    }

    fn keeps_a_file_at(&self, place: &Path, deleted: &HashSet<PathBuf>) -> bool {
        let path = self.checkout.join(place);
        if deleted.contains(place) {
            false
        } else if is_real_dir(&path) {
            let mut entries = fs::read_dir(path).into_iter().flatten().flatten();
            entries.any(|entry| self.keeps_a_file_at(&place.join(entry.file_name()), deleted))
        } else {
            path.symlink_metadata().is_ok()
        }
    }

    /// Does what `preview` showed, or refuses and changes nothing.
    pub fn merge(&self, preview: &Preview) -> Result<(), Error> {
        let Some(Plan { head, tip, tree }) = &preview.plan else { return Ok(()) };
        self.check(preview)?;
        let git = self.git().with_identity()?;
        let result = match head {
            Some(head) if !git.is_ancestor(head, tip)? => {
                let message = format!("Merge branch '{}'", self.integration());
                let sign = git
                    .answer(["config", "--type=bool", "commit.gpgSign"])?
                    .filter(|sign| sign == "true");
                let commit = ["commit-tree", "-m", &message, "-p", head, "-p", tip, tree];
                git.text(args(&commit, sign.map(|_| "--gpg-sign")))?
            }
            _ => tip.clone(),
        };
        let forward =
            ["merge", "--quiet", "--ff-only", "--no-squash", "--no-overwrite-ignore", &result];
        let output = git.with_repository_hooks().attempt(forward)?;
        match output.status.success() {
            true => Ok(()),
            false => Err(Error::refused(
                format!("git refused the merge: {}", complaint(&output)),
                "mend that and merge again",
            )),
        }
    }

    /// Refuses as [`Self::merge`] would.
    pub fn check(&self, preview: &Preview) -> Result<(), Error> {
        if preview.is_empty() {
            return Ok(());
        }
        if let Some(what) = under_way(&self.git())? {
            return Err(Error::refused(
                format!("a {what} is under way in your checkout"),
                "finish or abort it, then merge again",
            ));
        }
        if !preview.conflicts.is_empty() {
            return Err(Error::refused(
                format!("the team's work conflicts with yours in {}", listing(&preview.conflicts)),
                format!("run `git merge {}` and resolve the conflicts", self.integration()),
            ));
        }
        if !preview.in_the_way.is_empty() {
            return Err(Error::refused(
                format!(
                    "the merge would overwrite your uncommitted {}",
                    listing(&preview.in_the_way)
                ),
                "commit, stash or move that first, then merge again",
            ));
        }
        Ok(())
    }
}

fn under_way(git: &Git) -> Result<Option<&'static str>, Error> {
    let git_dir = git::path(git.run(["rev-parse", "--absolute-git-dir"])?.trim_ascii_end());
    Ok(UNDER_WAY.into_iter().find(|(file, _)| git_dir.join(file).exists()).map(|(_, what)| what))
}
