//! One member's worktree: making it, removing it, and holding it for a change.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use paneteam_model::Error;

use crate::errors::{cannot, listing, removed};
use crate::git::{self, Change, Git, args};
use crate::lock::Lock;
use crate::record::Record;
use crate::submodules;
use crate::team::{Branches, member_branch};

/// One member's worktree and branch.
#[derive(Clone, Debug)]
pub struct Worktree<'a> {
    pub(crate) team: &'a Branches,
    pub(crate) member: String,
}

/// A worktree that this process alone may change, with nothing left half done in it.
pub(crate) struct Held<'a> {
    pub tree: &'a Worktree<'a>,
    pub record: Record,
    lock: Lock,
}

impl<'a> Worktree<'a> {
    pub(crate) fn new(team: &'a Branches, member: &str) -> Self {
        Self { team, member: member.to_owned() }
    }

    /// The top of the worktree.
    pub fn path(&self) -> PathBuf {
        self.team.root.join(&self.member)
    }

    /// Where the member works: the place in the worktree that matches the team's place in the checkout.
    pub fn working_dir(&self) -> PathBuf {
        self.path().join(&self.team.subdirectory).components().collect()
    }

    /// The place in the worktree that matches `dir`, unless that is outside the person's checkout.
    pub fn counterpart(&self, dir: &Path) -> Option<PathBuf> {
        Some(self.path().join(dir.strip_prefix(&self.team.checkout).ok()?).components().collect())
    }

    /// The member's own branch.
    pub fn branch(&self) -> String {
        member_branch(&self.team.label, &self.member)
    }

    /// Makes the worktree unless it exists. Call it after [`Branches::start`] and while the member is not running.
    ///
    /// A new worktree gets the ignored files that match `copy`, which are git pathspecs relative to the team's
    /// directory. Then `set_up` is called with its [working directory](Self::working_dir).
    pub fn ensure(
        &self,
        copy: &[String],
        set_up: impl FnOnce(&Path) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut held = self.hold()?;
        if self.path().exists() && !held.record.disposable {
            // The member may have been killed in the middle of a git command of its own.
            return held.remove_git_locks();
        }
        held.remove()?;
        held.check_out()?;
        held.copy_ignored(copy)?;
        set_up(&self.working_dir())?;
        held.record.disposable = false;
        held.save()
    }

    pub(crate) fn hold(&self) -> Result<Held<'_>, Error> {
        let lock =
            Lock::take(&self.team.bookkeeping().join(format!("{}.member.lock", self.member)))?;
        let mut held = Held { tree: self, record: self.record()?, lock };
        if self.path().exists() && !held.record.disposable {
            if held.lock.last_holder_was_killed || held.record.moving.is_some() {
                held.remove_git_locks()?;
            }
            held.undo_unfinished_move()?;
        }
        Ok(held)
    }

    pub(crate) fn record(&self) -> Result<Record, Error> {
        Record::read(&self.record_path())
    }

    fn record_path(&self) -> PathBuf {
        self.team.bookkeeping().join(format!("{}.json", self.member))
    }

    pub(crate) fn branch_ref(&self) -> String {
        format!("refs/heads/{}", self.branch())
    }

    /// The member's uncommitted work.
    pub(crate) fn changes(&self, record: &Record) -> Result<Vec<Change>, Error> {
        let mut changes = Git::at(self.path()).changes()?;
        changes.retain(|change| !(change.is_untracked() && record.copied.contains(&change.path)));
        Ok(changes)
    }

    /// Where git keeps this worktree's index and HEAD.
    pub(crate) fn git_dir(&self) -> Option<PathBuf> {
        let link = fs::read(self.path().join(".git")).ok()?;
        Some(self.path().join(git::path(link.strip_prefix(b"gitdir: ")?.trim_ascii_end())))
    }
}

impl Held<'_> {
    pub fn git(&self) -> Git<'_> {
        Git::at(self.tree.path()).holding(&self.lock.file)
    }

    pub fn save(&self) -> Result<(), Error> {
        self.record.write(&self.tree.record_path())
    }

    pub fn head(&self) -> Result<String, Error> {
        self.git().text(["rev-parse", "HEAD"])
    }

    pub fn changes(&self) -> Result<Vec<Change>, Error> {
        self.tree.changes(&self.record)
    }

    /// Removes the locks that a killed git leaves. Only for when no git can be running here.
    pub fn remove_git_locks(&self) -> Result<(), Error> {
        self.tree.team.unlock_ref(&self.tree.branch_ref())?;
        let files = self.tree.git_dir().into_iter().flat_map(fs::read_dir).flatten().flatten();
        let mut locks = files
            .map(|file| file.path())
            .filter(|file| file.extension().is_some_and(|end| end == "lock"));
        locks.try_for_each(|lock| removed(&lock, fs::remove_file(&lock)))
    }

    /// Removes the directory, whatever it holds. The branch stays.
    pub fn remove(&mut self) -> Result<(), Error> {
        self.record = Record { disposable: true, ..Record::default() };
        self.save()?;
        let (team, path) = (self.tree.team, self.tree.path());
        if !path.exists() {
            return Ok(());
        }
        removed(&path, fs::remove_dir_all(&path))?;
        // This fails if git never came to know of the directory, which is just as good.
        let names = team.lock_names()?;
        team.git()
            .holding(&names.file)
            .attempt(args(&["worktree", "remove", "--force", "--force"], [&path]))?;
        Ok(())
    }

    fn check_out(&self) -> Result<(), Error> {
        let (tree, team) = (self.tree, self.tree.team);
        {
            let names = team.lock_names()?;
            let git = team.git().holding(&names.file);
            team.unlock_ref(&tree.branch_ref())?;
            if git.resolve(&tree.branch_ref())?.is_none() {
                git.run(["update-ref", &tree.branch_ref(), &team.integration_tip()?])?;
            }
            // Forced twice to take the place of a worktree that was deleted, or whose making was cut short.
            let add = ["worktree", "add", "--quiet", "--no-checkout", "--force", "--force"];
            git.run(args(&add, [tree.path(), tree.branch().into()]))?;
        }
        self.git().run(["read-tree", "--reset", "-u", "HEAD"])?;
        submodules::check_out(&self.git(), &team.checkout)?;
        fs::create_dir_all(tree.working_dir()).map_err(cannot("create", &tree.working_dir()))
    }

    fn copy_ignored(&mut self, patterns: &[String]) -> Result<(), Error> {
        if patterns.is_empty() {
            return Ok(());
        }
        let team = self.tree.team;
        let untracked = args(&["ls-files", "-z", "--full-name", "--others", "--"], patterns);
        let files = Git::around(&team.checkout.join(&team.subdirectory)).paths(untracked)?;
        let files: Vec<_> =
            files.into_iter().filter(|file| !is_real_dir(&team.checkout.join(file))).collect();
        for file in &files {
            let source = team.checkout.join(file);
            copy_file(&source, &self.tree.path().join(file)).map_err(cannot("copy", &source))?;
        }
        let exposed: Vec<_> = self
            .changes()?
            .into_iter()
            .map(|change| change.path)
            .filter(|path| files.contains(path))
            .collect();
        if !exposed.is_empty() {
            return Err(Error::failed(
                format!(
                    "cannot copy {}: a teammate would commit what git does not ignore",
                    listing(&exposed)
                ),
                "list it in a committed .gitignore, or in .git/info/exclude",
            ));
        }
        self.record.copied = files;
        Ok(())
    }
}

/// Git lists a repository within the repository as one directory.
pub(crate) fn is_real_dir(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|found| found.is_dir())
}

fn copy_file(source: &Path, copy: &Path) -> std::io::Result<()> {
    fs::create_dir_all(copy.parent().unwrap_or(copy))?;
    match fs::read_link(source) {
        // A link out of the checkout must still point at the same file from the worktree.
        Ok(target) => symlink(source.parent().unwrap_or(source).join(target), copy),
        Err(_) => fs::copy(source, copy).map(drop),
    }
}
