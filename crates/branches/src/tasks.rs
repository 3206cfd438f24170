//! A task's way through a worktree: begun from the integration branch, completed into it, or set aside.
//!
//! A worktree holds the work of one task at a time. Work on a task that was never completed is moved to a branch
//! named after the task, so it neither lands with the member's next task nor is lost to the task's next owner.

use std::path::{Path, PathBuf};

use paneteam_model::{Error, ErrorKind};

use crate::commit::conflict;
use crate::git::args;
use crate::submodules;
use crate::worktree::{Held, Worktree};

/// What a member should know about its worktree as it begins a task.
#[derive(Debug, Default)]
pub struct Begun {
    /// The worktree holds, uncommitted, what an earlier owner did on this task.
    pub inherited: bool,
    /// Files that are left with conflict markers.
    pub conflicts: Vec<PathBuf>,
    /// Why the worktree could not be brought up to date: earlier work in it cannot be committed as it is.
    pub obstacle: Option<Error>,
}

impl Worktree<'_> {
    /// Brings the worktree up to the integration branch, with whatever an earlier owner left of `task`.
    ///
    /// Work done outside any task stays, and lands with this one. `attempt` tells one start of the task from the next:
    /// beginning the same attempt again changes nothing.
    pub fn begin(&self, task: &str, attempt: &str) -> Result<Begun, Error> {
        for other in self.team.worktrees().iter().filter(|other| other.member != self.member) {
            if other.record()?.task.as_deref() == Some(task) {
                other.set_aside(task)?;
            }
        }
        let mut held = self.hold()?;
        match held.record.task.clone() {
            Some(current) if current == task && held.record.attempt == attempt => {
                return Ok(Begun::default());
            }
            Some(unfinished) => held.set_aside(&unfinished)?,
            None => {}
        }
        held.record.attempt = attempt.to_owned();
        let mut begun = Begun::default();
        match held.commit(&format!("Work by {} outside a task", self.member)) {
            Ok(()) => begun.conflicts = held.merge(&self.team.integration_tip()?)?,
            Err(refusal) if refusal.kind == ErrorKind::Refused => begun.obstacle = Some(refusal),
            Err(error) => return Err(error),
        }
        let is_clean = begun.conflicts.is_empty() && begun.obstacle.is_none();
        if is_clean && let Some(earlier) = self.team.git().resolve(&self.team.task_ref(task))? {
            begun.conflicts = held.inherit(&earlier, task)?;
            if begun.conflicts.is_empty() {
                // The earlier owner may have stopped in the middle of a conflict of its own.
                begun.conflicts = held.marked(&held.changes()?);
            }
            begun.inherited = true;
        }
        (held.record.task, held.record.inherited) = (Some(task.to_owned()), begun.inherited);
        held.save()?;
        Ok(begun)
    }

    /// Sets the work on `task` aside and begins it again from the integration branch alone. That work is kept.
    pub fn begin_afresh(&self, task: &str) -> Result<(), Error> {
        let mut held = self.hold()?;
        held.set_aside(task)?;
        (held.record.task, held.record.inherited) = (Some(task.to_owned()), false);
        held.save()
    }

    /// Commits the worktree, merges the integration branch into it, and advances that branch if `gate` then passes.
    /// Returns the commit that the branch is at.
    ///
    /// One member of a team does this at a time. `gate` is given the working directory. A conflict or a refusal by
    /// a commit hook is [`ErrorKind::Refused`]; whatever the error, the work stays in the worktree.
    pub fn complete(
        &self,
        task: &str,
        message: &str,
        gate: impl FnOnce(&Path) -> Result<(), Error>,
    ) -> Result<String, Error> {
        let mut held = self.hold()?;
        held.commit(message)?;
        let _turn = self.team.lock_completion()?;
        let tip = self.team.integration_tip()?;
        let mut conflicts = held.merge(&tip)?;
        if conflicts.is_empty() {
            // The member may have concluded a merge itself, markers and all.
            conflicts = held.marked_since(&tip)?;
        }
        if !conflicts.is_empty() {
            return Err(conflict(&conflicts));
        }
        let result = held.head()?;
        gate(&self.working_dir())?;
        submodules::publish(&held.git(), &self.team.checkout, &self.team.prefix())?;
        if result != tip {
            self.team.advance(&tip, &result)?;
        }
        if held.record.task.as_deref() == Some(task) && held.record.inherited {
            self.team.unlock_ref(&self.team.task_ref(task))?;
            held.git().run(["update-ref", "-d", &self.team.task_ref(task)])?;
        }
        (held.record.task, held.record.inherited) = (None, false);
        held.save()?;
        Ok(result)
    }

    /// Moves the unfinished work on `task`, if this worktree holds it, to where the task's next owner finds it.
    fn set_aside(&self, task: &str) -> Result<(), Error> {
        let mut held = self.hold()?;
        if held.record.task.as_deref() != Some(task) {
            return Ok(());
        }
        held.remove_git_locks()?;
        held.set_aside(task)
    }
}

impl Held<'_> {
    fn set_aside(&mut self, task: &str) -> Result<(), Error> {
        let (team, git) = (self.tree.team, self.git().with_identity()?);
        let (name, message) = (
            team.task_ref(task),
            format!("Unfinished work by {} on task {task}", self.tree.member),
        );
        // Detached, so that the snapshot lands on no branch that the member happened to have checked out.
        git.run(["update-ref", "--no-deref", "HEAD", "HEAD"])?;
        self.snapshot(&message)?;
        submodules::publish(&git, &team.checkout, &team.prefix())?;
        let tip = team.integration_tip()?;
        // The member's branch and an earlier owner's work become parents too, so that no commit is orphaned.
        let mut parents = Vec::new();
        for keep in ["HEAD", &self.tree.branch_ref(), &name] {
            parents.extend(
                git.resolve(keep)?.into_iter().flat_map(|commit| ["-p".to_owned(), commit]),
            );
        }
        if !git
            .text(["rev-list", "-1", "HEAD", &self.tree.branch_ref(), "--not", &tip, "--"])?
            .is_empty()
        {
            let kept = git.text(args(&["commit-tree", "-m", &message, "HEAD^{tree}"], parents))?;
            team.unlock_ref(&name)?;
            git.run(["update-ref", &name, &kept])?;
        }
        self.start_over(&tip)
    }
}
