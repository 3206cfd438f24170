//! One team's place in one repository: the names of its branches, and the integration branch itself.

use std::fs;
use std::path::{Path, PathBuf};

use paneteam_model::{Error, integration_branch};

use crate::errors::{cannot, removed};
use crate::git::{self, Git, complaint};
use crate::lock::Lock;
use crate::worktree::Worktree;

/// The first release whose `merge-tree` can merge without a checkout.
pub const OLDEST_GIT: [u32; 2] = [2, 38];

/// The branches and worktrees of one team.
#[derive(Clone, Debug)]
pub struct Branches {
    /// The top of the person's checkout.
    pub checkout: PathBuf,
    /// The team's directory, relative to the checkout.
    pub(crate) subdirectory: PathBuf,
    /// Where the repository keeps what its worktrees share.
    pub(crate) common_dir: PathBuf,
    /// The hooks of the person's checkout, which no teammate's edit can change.
    pub(crate) hooks: PathBuf,
    pub(crate) root: PathBuf,
    pub(crate) label: String,
}

impl Branches {
    /// Finds the repository around `project`, and changes nothing.
    ///
    /// Branches are named `paneteam/LABEL/...` and worktrees are kept under `root`. Both must be this team's alone.
    pub fn open(project: &Path, root: &Path, label: &str) -> Result<Self, Error> {
        let places =
            ["--show-toplevel", "--show-prefix", "--git-common-dir", "--git-path", "hooks"];
        let output = Git::around(project)
            .with_repository_hooks()
            .attempt(["rev-parse", "--path-format=absolute"].into_iter().chain(places))?;
        let lines: Vec<_> = output.stdout.split(|byte| *byte == b'\n').map(git::path).collect();
        let (true, Ok([checkout, subdirectory, common_dir, hooks, _])) =
            (output.status.success(), <[_; 5]>::try_from(lines))
        else {
            let (project, reason) = (project.display(), complaint(&output));
            return Err(Error::failed(
                format!(
                    "a worktree needs a git repository, and {project} is not in one ({reason})"
                ),
                "run `git init` there, or do without worktrees",
            ));
        };
        let root = std::path::absolute(root).map_err(cannot("find", root))?;
        Ok(Self { checkout, subdirectory, common_dir, hooks, root, label: label.to_owned() })
    }

    /// The branch that holds every completed task.
    pub fn integration(&self) -> String {
        integration_branch(&self.label)
    }

    /// Whether no branch and no directory has this label. Fails if no label would do.
    pub fn is_unused(&self) -> Result<bool, Error> {
        self.require_no_branch("paneteam")?;
        let namesake = self.git().resolve(&format!("refs/heads/paneteam/{}", self.label))?;
        Ok(namesake.is_none() && !self.root.exists() && self.survey()?.is_empty())
    }

    /// Git keeps branches as paths, so it cannot have both `a` and `a/b`.
    fn require_no_branch(&self, name: &str) -> Result<(), Error> {
        if self.git().resolve(&format!("refs/heads/{name}"))?.is_none() {
            return Ok(());
        }
        Err(Error::refused(
            format!("your branch {name} keeps git from making the team's branches, {name}/..."),
            format!("rename it with `git branch -m {name} NEW-NAME`, or do without worktrees"),
        ))
    }

    /// A member's worktree, whether or not it exists yet.
    pub fn worktree(&self, member: &str) -> Worktree<'_> {
        Worktree::new(self, member)
    }

    /// The files that the person has changed and not committed, which no worktree will hold.
    pub fn uncommitted(&self) -> Result<Vec<PathBuf>, Error> {
        Ok(self.git().changes()?.into_iter().map(|change| change.path).collect())
    }

    /// Starts the integration branch from the person's HEAD, unless it exists. Says whether it did.
    pub fn start(&self) -> Result<bool, Error> {
        let lock = self.lock_names()?;
        let git = self.git().holding(&lock.file);
        if git.resolve(&self.integration_ref())?.is_some() {
            return Ok(false);
        }
        require_recent(&git)?;
        self.require_no_branch("paneteam")?;
        self.require_no_branch(self.prefix().trim_end_matches('/'))?;
        let start = match git.resolve("HEAD")? {
            Some(head) => head,
            None => git.clone().with_identity()?.text([
                "commit-tree",
                "-m",
                "Start",
                &git.empty_tree()?,
            ])?,
        };
        git.run(["update-ref", &self.start_ref(), &start])?;
        git.run(["update-ref", &self.integration_ref(), &start])?;
        Ok(true)
    }

    pub(crate) fn git<'a>(&self) -> Git<'a> {
        Git::at(&self.checkout)
    }

    pub(crate) fn prefix(&self) -> String {
        format!("paneteam/{}/", self.label)
    }

    pub(crate) fn integration_ref(&self) -> String {
        format!("refs/heads/{}", self.integration())
    }

    /// Where the integration branch started: what lies behind it is not the team's work.
    pub(crate) fn start_ref(&self) -> String {
        format!("refs/{}start", self.prefix())
    }

    /// The branch that keeps a task's unfinished work between two owners.
    pub(crate) fn task_ref(&self, task: &str) -> String {
        format!("refs/heads/{}task/{task}", self.prefix())
    }

    pub(crate) fn integration_tip(&self) -> Result<String, Error> {
        self.git().resolve(&self.integration_ref())?.ok_or_else(|| {
            Error::failed(
                format!("the branch {} is gone", self.integration()),
                format!("make it again with `git branch {} COMMIT`", self.integration()),
            )
        })
    }

    /// Moves the integration branch from `from` to `to`, unless somebody else moved it or has it checked out.
    pub(crate) fn advance(&self, from: &str, to: &str) -> Result<(), Error> {
        let (lock, name) = (self.lock_names()?, self.integration());
        if self.integration_tip()? != from {
            return Err(Error::refused(
                format!("{name} was moved while the gates ran"),
                "complete the task again",
            ));
        }
        let output = self.git().holding(&lock.file).attempt([
            "branch",
            "--force",
            "--no-track",
            &name,
            to,
        ])?;
        match output.status.success() {
            true => Ok(()),
            false => Err(Error::failed(
                format!("cannot advance {name}: {}", complaint(&output)),
                "if it is checked out, run `git switch --detach` there; then complete the task again",
            )),
        }
    }

    /// Held for a moment, to change the integration branch or the list of worktrees. Git does not guard the latter.
    pub(crate) fn lock_names(&self) -> Result<Lock, Error> {
        let lock = Lock::take(&self.bookkeeping().join("names.lock"))?;
        if lock.last_holder_was_killed {
            self.unlock_ref(&self.integration_ref())?;
            self.unlock_ref(&self.start_ref())?;
        }
        Ok(lock)
    }

    /// Held by one completion at a time, from its merge through its gates to its advance.
    pub(crate) fn lock_completion(&self) -> Result<Lock, Error> {
        Lock::take(&self.bookkeeping().join("completion.lock"))
    }

    /// Removes the lock that a killed git left on one of our own references.
    pub(crate) fn unlock_ref(&self, name: &str) -> Result<(), Error> {
        let lock = self.common_dir.join(format!("{name}.lock"));
        if lock.exists() { removed(&lock, fs::remove_file(&lock)) } else { Ok(()) }
    }

    /// Locks and records. No member's name starts with a dot.
    pub(crate) fn bookkeeping(&self) -> PathBuf {
        self.root.join(".state")
    }

    /// The worktrees that exist.
    pub(crate) fn worktrees(&self) -> Vec<Worktree<'_>> {
        members_under(&self.root).map(|name| self.worktree(&name)).collect()
    }
}

pub(crate) fn members_under(root: &Path) -> impl Iterator<Item = String> {
    let entries = fs::read_dir(root).into_iter().flatten().flatten();
    let names = entries
        .filter(|entry| entry.path().is_dir())
        .filter_map(|entry| entry.file_name().into_string().ok());
    names.filter(|name| !name.starts_with('.'))
}

pub(crate) fn member_branch(label: &str, member: &str) -> String {
    format!("paneteam/{label}/member/{member}")
}

fn require_recent(git: &Git) -> Result<(), Error> {
    let version = git.text(["version"])?;
    let numbers: Vec<u32> =
        version.split([' ', '.']).filter_map(|part| part.parse().ok()).collect();
    if numbers.as_slice() >= OLDEST_GIT.as_slice() {
        return Ok(());
    }
    let [major, minor] = OLDEST_GIT;
    Err(Error::failed(
        format!("worktrees need git {major}.{minor} or later, and this is {version}"),
        "upgrade git",
    ))
}
