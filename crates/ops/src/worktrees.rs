//! Isolated members: where their worktrees are, and when each step of [`paneteam_branches`] is taken.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::rc::Rc;
use std::time::Duration;

use paneteam_branches::{Begun, Branch, Branches, Preview, Worktree};
use paneteam_model::{
    Error, ErrorKind, Kind, Member, MemberSpec, Name, Phase, Result, Roster, Task, TaskId,
    TaskStatus, Team, prose, text,
};
use paneteam_process::bounded;
use paneteam_store::{Home, io_error};

use crate::Ops;

/// Installing a large project's dependencies can take this long.
const SET_UP_LIMIT: Duration = Duration::from_mins(30);
const FILES_NAMED: usize = 5;

/// Outside the team's directory, because unmerged work outlives the team.
pub(crate) fn root(home: &Home, label: &str) -> PathBuf {
    home.path().join("worktrees").join(label)
}

/// The team's name, numbered if an earlier team left work under it. No team's name has a dot.
fn free_label(home: &Home, roster: &Roster) -> Result<String> {
    let (mut label, mut number) = (roster.name.to_string(), 1);
    while !Branches::open(&roster.project, &root(home, &label), &label)?.is_unused()? {
        number += 1;
        label = format!("{}.{number}", roster.name);
    }
    Ok(label)
}

impl Ops {
    /// The team's branches, if it has ever had an isolated member.
    fn repository(&self, roster: &Roster) -> Result<Option<Branches>> {
        let open =
            |label| Branches::open(&roster.project, &root(&self.store.layout.home, label), label);
        roster.branch_label.as_deref().map(open).transpose()
    }

    fn find_repository(&self) -> Result<Option<Branches>> {
        self.repository(&*self.roster()?)
    }

    /// The caller and the team's branches, if the caller is isolated.
    fn own_repository(&self) -> Result<Option<(Member, Branches)>> {
        let roster = self.roster()?;
        let Some(member) = roster.find(&self.actor).filter(|member| member.worktree) else {
            return Ok(None);
        };
        Ok(self.repository(&roster)?.map(|branches| (member.clone(), branches)))
    }

    /// Moves the isolated ones among members that were just added into their worktrees, which are made later.
    pub(crate) fn isolate(&self, team: &mut Team, added: &[MemberSpec]) -> Result<()> {
        let is_new =
            |member: &Member| member.worktree && added.iter().any(|spec| spec.name == member.name);
        if !team.roster()?.members.iter().any(is_new) {
            return Ok(());
        }
        let roster = team.roster_mut()?;
        if roster.branch_label.is_none() {
            roster.branch_label = Some(free_label(&self.store.layout.home, roster)?);
        }
        let branches = self.repository(roster)?.expect("the team has a label");
        roster.checkout = Some(branches.checkout.clone());
        for member in roster.members.iter_mut().filter(|member| is_new(member)) {
            member.cwd = branches
                .worktree(member.name.as_str())
                .counterpart(&member.cwd)
                .ok_or_else(|| {
                    let message = format!(
                        "{} is outside the project's repository, so it is in no worktree",
                        member.cwd.display()
                    );
                    Error::refused(message, "give a directory inside it, or do without a worktree")
                })?;
        }
        Ok(())
    }

    /// Makes the worktrees of `external` members, which have no host to do it.
    pub(crate) fn prepare_externals(&self, added: &[MemberSpec]) -> Result<()> {
        let roster = self.roster()?;
        let members = added.iter().filter_map(|spec| roster.find(&spec.name));
        for member in members
            .filter(|member| member.worktree && member.wanted && member.kind == Kind::External)
        {
            let theirs = Self { store: self.store.clone(), actor: member.name.clone() };
            if let Err(error) = theirs.prepare_worktree() {
                theirs.request_stop(std::slice::from_ref(&member.name), true)?;
                return Err(error);
            }
        }
        Ok(())
    }

    /// Makes and sets up the caller's worktree, if it should have one and does not. Its agent must not be running.
    pub fn prepare_worktree(&self) -> Result<()> {
        let Some((member, branches)) = self.own_repository()? else { return Ok(()) };
        let settings = self.store.transact(|team| team.settings())?;
        let set_up = |dir: &Path| {
            settings.worktrees.setup.as_ref().map_or(Ok(()), |command| set_up(command, dir))
        };
        branches.start()?;
        branches.worktree(member.name.as_str()).ensure(&settings.worktrees.copy, set_up)?;
        std::fs::create_dir_all(&member.cwd).map_err(io_error("create", &member.cwd))
    }

    /// A warning for whoever spawned `names`, if some of them are isolated from uncommitted changes.
    pub fn unseen_changes(&self, names: &[Name]) -> Result<Option<String>> {
        let roster = self.roster()?;
        if !names.iter().any(|name| roster.find(name).is_some_and(|member| member.worktree)) {
            return Ok(None);
        }
        let files =
            self.repository(&roster)?.map_or(Ok(Vec::new()), |branches| branches.uncommitted())?;
        let named = text::list_some(files.iter().map(|file| file.display()), FILES_NAMED);
        Ok((!files.is_empty()).then(|| {
            format!("teammates in worktrees will not see the uncommitted changes to {named}")
        }))
    }

    /// Brings the caller's worktree up to date for a task that it has started. What it should know, or a failure,
    /// is sent to it as a notice.
    pub fn begin_task(&self, id: TaskId) -> Result<()> {
        let notice = self.try_begin_task(id).unwrap_or_else(|error| {
            Some(format!(
                "Your worktree could not be brought up to date for task {id}: {}",
                error.with_hint()
            ))
        });
        notice.map_or(Ok(()), |notice| self.apply(|team, name| team.notify(name, notice, false)))
    }

    /// Like [`Self::begin_task`], but returns the notice or the failure.
    pub fn try_begin_task(&self, id: TaskId) -> Result<Option<String>> {
        let Some((member, branches)) = self.own_repository()? else { return Ok(None) };
        let tree = branches.worktree(member.name.as_str());
        let begun = self.begin(&tree, id)?;
        let has_failed_work = begun.inherited && self.store.transact(|team| team.task(id))?.retried;
        if member.kind == Kind::Shell && (has_failed_work || !begun.conflicts.is_empty()) {
            // A command cannot resolve a conflict, and on top of its own output it would do its work twice.
            return tree.begin_afresh(&id.to_string()).map(|()| None);
        }
        Ok(describe(&begun, id))
    }

    fn begin(&self, tree: &Worktree, id: TaskId) -> Result<Begun> {
        let task = self.store.transact(|team| team.find_task(id))?;
        let is_own = |task: &Rc<Task>| {
            task.status == TaskStatus::InProgress && task.owner.as_ref() == Some(&self.actor)
        };
        let Some(task) = task.filter(is_own) else { return Ok(Begun::default()) };
        if !tree.path().exists() {
            self.prepare_worktree()?;
        }
        tree.begin(&id.to_string(), &task.since.to_string())
    }

    /// Follows a claim by a member that is given no assignment to read.
    pub(crate) fn note_claim(&self, id: TaskId) -> Result<()> {
        self.apply(|team, name| {
            let task = team.task(id)?;
            prose::isolated_work(team, &task)?
                .map_or(Ok(()), |notice| team.notify(name, notice, false))
        })?;
        self.begin_task(id)
    }

    /// Runs `gates` for a completion. An isolated caller's work is first committed and merged with the team's, and
    /// reaches the integration branch only if they pass. They are then given its copy of the project.
    pub(crate) fn landing(
        &self,
        task: &Task,
        gates: impl FnOnce(Option<&Path>) -> Result<()>,
    ) -> Result<()> {
        let Some((member, branches)) = self.own_repository()? else { return gates(None) };
        if task.status == TaskStatus::Pending {
            self.apply(|team, actor| team.claim(actor, Some(task.id)))?;
        }
        let message = format!(
            "{}\n\nTask {} of team {}, by {}.",
            text::headline(&task.subject, 200),
            task.id,
            self.name(),
            member.name
        );
        let tree = branches.worktree(member.name.as_str());
        let project = tree.counterpart(&self.roster()?.project);
        let mut gate_failed = false;
        let gate = |_: &Path| {
            // The task may have been taken away while the gates ran.
            let verdict = gates(project.as_deref())
                .and_then(|()| self.apply(|team, actor| team.check_complete(actor, task.id)));
            gate_failed = verdict.is_err();
            verdict.map(drop)
        };
        let landed = self
            .begin(&tree, task.id)
            .and_then(|_| tree.complete(&task.id.to_string(), &message, gate));
        landed.map(drop).map_err(|error| match gate_failed {
            true => error,
            false => Error {
                kind: ErrorKind::Refused,
                message: format!("task {} is not completed: {error}", task.id),
                ..error
            },
        })
    }

    /// The team's branches and what is unmerged on each. It runs git, so keep it out of transactions.
    pub fn branches(&self) -> Result<Vec<Branch>> {
        self.find_repository()?.map_or(Ok(Vec::new()), |branches| branches.survey())
    }

    /// Removes the worktree of a member that was stopped, if its work is on the integration branch.
    pub(crate) fn tidy_worktree(&self, name: &Name) -> Result<()> {
        let has_left =
            || self.store.transact(|team| team.member(name)).is_ok_and(|member| !member.wanted);
        let Some(branches) = self.find_repository()? else { return Ok(()) };
        let tree = branches.worktree(name.as_str());
        if tree.path().exists() { tree.tidy(has_left) } else { Ok(()) }
    }

    /// Removes the worktrees and branches whose work is merged, and returns the rest. The caller holds the team's
    /// lead lock, and no host is left.
    pub fn tidy_branches(&self) -> Result<Vec<Branch>> {
        self.find_repository()?.map_or(Ok(Vec::new()), |branches| branches.tidy())
    }

    /// What is left of the team's worktrees, as far as can be told without git.
    pub(crate) fn stranded_worktrees(&self) -> Result<Vec<Branch>> {
        let roster = self.roster()?;
        let list =
            |label| paneteam_branches::stranded(&root(&self.store.layout.home, label), label);
        Ok(roster.branch_label.as_deref().map(list).unwrap_or_default())
    }

    /// What merging the team's work into the person's branch would do, and the means to do it.
    pub fn preview_merge(&self) -> Result<(Preview, Branches)> {
        let branches = self.find_repository()?.ok_or_else(|| {
            Error::not_found(
                format!("team {} has no branch to merge", self.name()),
                "only teammates with a worktree work on one",
            )
        })?;
        Ok((branches.preview()?, branches))
    }

    /// Brings the team's work into the person's branch. If the team has ended, what that merges is removed.
    pub fn merge(&self, branches: &Branches, preview: &Preview) -> Result<()> {
        if !self.actor.directs() {
            let hint = "complete your task; that brings your work to the team's branch";
            return Err(Error::refused(
                "only the person or the lead may change the person's checkout",
                hint,
            ));
        }
        branches.merge(preview)?;
        let has_stopped = self.roster()?.phase == Phase::Stopped;
        match self.store.layout.lead_life().take()? {
            Some(_alone) if has_stopped => branches.tidy().map(drop),
            _ => Ok(()),
        }
    }
}

fn set_up(command: &str, dir: &Path) -> Result<()> {
    let mut shell = Command::new("/bin/sh");
    shell.args(["-c", &format!("exec 2>&1\n{command}")]).current_dir(dir);
    let finished =
        bounded::run(shell, b"", SET_UP_LIMIT).map_err(io_error("run a command in", dir))?;
    if finished.succeeded() {
        return Ok(());
    }
    let how = if finished.timed_out { "did not finish in 30 minutes" } else { "failed" };
    Err(Error::failed(
        format!(
            "the worktree's set-up command `{command}` {how}: {}",
            text::tail(finished.stdout.trim(), 2000)
        ),
        "mend `setup` under [worktrees], or what it needs",
    ))
}

fn describe(Begun { inherited, conflicts, obstacle }: &Begun, id: TaskId) -> Option<String> {
    let files = || text::list_some(conflicts.iter().map(|file| file.display()), 50);
    let sentences = [
        inherited.then(|| format!("Your worktree holds the unfinished work on task {id}, uncommitted: `git diff HEAD` shows it.")),
        (!conflicts.is_empty()).then(|| format!("First resolve the conflict markers in {}.", files())),
        obstacle.as_ref().map(|error| format!("Your worktree lacks the team's latest work, because {error}")),
    ];
    Some(sentences.into_iter().flatten().collect::<Vec<_>>().join(" "))
        .filter(|notice| !notice.is_empty())
}
