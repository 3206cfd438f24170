//! Submodules in a worktree.
//!
//! Each is cloned from its copy in the person's checkout, which needs no network and no credentials, and commits made
//! in it are sent back there, so that other worktrees and the person can check them out. A submodule that the person
//! has not checked out stays empty, as theirs is.

use std::fs;
use std::path::{Path, PathBuf};

use paneteam_model::Error;
use tempfile::TempDir;

use crate::commit::commit_args;
use crate::errors::cannot;
use crate::git::{self, Change, Git, args};

struct Submodule {
    path: PathBuf,
    commit: String,
}

/// Puts each submodule at the commit that the index names. `source` is the person's copy of the same repository.
pub(crate) fn check_out(git: &Git, source: &Path) -> Result<(), Error> {
    for Submodule { path, commit } in declared(git)? {
        let (inner, source) = (git.inside(&path), source.join(&path));
        if !is_checked_out(&source) {
            continue;
        }
        if !is_checked_out(&inner.dir) {
            clone(git, &source, &inner.dir)?;
        }
        if inner.resolve(&commit)?.is_none() {
            inner.run(args(
                &["fetch", "--quiet", "--no-recurse-submodules"],
                [source.as_path(), commit.as_ref()],
            ))?;
        }
        inner.run(["checkout", "--quiet", "--detach", &commit])?;
        check_out(&inner, &source)?;
    }
    Ok(())
}

/// Commits the uncommitted work in those of `changes` that are submodules.
pub(crate) fn commit(git: &Git, changes: &[Change], message: &str) -> Result<(), Error> {
    for inner in changes
        .iter()
        .map(|change| git.inside(&change.path))
        .filter(|inner| is_checked_out(&inner.dir))
    {
        let changes = inner.changes()?;
        if !changes.is_empty() {
            commit(&inner, &changes, message)?;
            inner.run(["add", "--all"])?;
            inner.with_identity()?.run(commit_args(message))?;
        }
    }
    Ok(())
}

/// Sends the person's copy of each submodule the commit that the index names, under `refs/PREFIX`, if it lacks it.
pub(crate) fn publish(git: &Git, source: &Path, prefix: &str) -> Result<(), Error> {
    for Submodule { path, commit } in declared(git)? {
        let (inner, theirs) = (git.inside(&path), Git::at(source.join(&path)));
        if is_checked_out(&inner.dir)
            && is_checked_out(&theirs.dir)
            && theirs.resolve(&commit)?.is_none()
        {
            publish(&inner, &theirs.dir, prefix)?;
            let fetch = [
                "fetch",
                "--quiet",
                "--no-tags",
                "--no-write-fetch-head",
                "--no-recurse-submodules",
            ];
            theirs
                .run(args(&fetch, [inner.dir, format!("{commit}:refs/{prefix}{commit}").into()]))?;
        }
    }
    Ok(())
}

/// Counts the submodules, declared or not, that have commits which exist nowhere else.
pub(crate) fn with_own_commits(git: &Git, source: &Path) -> Result<usize, Error> {
    let mut count = 0;
    for Submodule { path, .. } in in_index(git)? {
        let (inner, theirs) = (git.inside(&path), Git::at(source.join(&path)));
        if !is_checked_out(&inner.dir) {
            continue;
        }
        for commit in inner.text(["rev-list", "--all", "--not", "--remotes", "--tags"])?.lines() {
            if !is_checked_out(&theirs.dir) || theirs.resolve(commit)?.is_none() {
                count += 1;
                break;
            }
        }
        count += with_own_commits(&inner, &theirs.dir)?;
    }
    Ok(count)
}

/// Reading the index takes time in a large repository, and most have no submodules.
fn declared(git: &Git) -> Result<Vec<Submodule>, Error> {
    if git.dir.join(".gitmodules").exists() { in_index(git) } else { Ok(Vec::new()) }
}

fn in_index(git: &Git) -> Result<Vec<Submodule>, Error> {
    let submodule = |entry: &[u8]| {
        let entry = entry.strip_prefix(b"160000 ")?;
        let (commit, rest) = entry.split_at(entry.iter().position(|byte| *byte == b' ')?);
        // Any stage but 0 is one side of a conflict.
        let path = git::path(rest.strip_prefix(b" 0\t")?);
        Some(Submodule { path, commit: String::from_utf8_lossy(commit).into_owned() })
    };
    Ok(git::fields(&git.run(["ls-files", "--stage", "-z"])?).filter_map(submodule).collect())
}

fn is_checked_out(dir: &Path) -> bool {
    dir.join(".git").exists()
}

/// Cloned elsewhere and then moved, so that a clone cut short is never taken for a submodule.
fn clone(git: &Git, source: &Path, place: &Path) -> Result<(), Error> {
    // A submodule's `.git` is a directory, and a worktree's is a file, so there the clone goes beside the worktree.
    let own = git.dir.join(".git");
    let out_of_sight = if own.is_dir() { &own } else { git.dir.parent().unwrap_or(&git.dir) };
    let scratch = TempDir::new_in(out_of_sight).map_err(cannot("clone", source))?;
    git.run(args(&["clone", "--quiet", "--"], [source, scratch.path()]))?;
    fs::rename(scratch.path(), place).map_err(cannot("create", place))
}
